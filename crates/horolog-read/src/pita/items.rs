//! Declarations and edges.

use horolog_algebra::{Rational, Var};
use horolog_model::pita::{
    Automaton, Edge, Formula, Level, Query, Range, RangeEnd, Role, State, StateId, Update, Variable,
};
use horolog_model::{Diagnostic, Span};

use super::formula::Context;
use super::lexer::Kind;
use super::limits;
use super::parser::{Meaning, Parser, Result};
use super::{StoredQuery, rules};
use crate::Constant;

/// What has been read, besides the variables.
#[derive(Default)]
struct Items {
    constants: Vec<(String, Rational)>,
    declarations: Vec<Constant>,
    states: Vec<State>,
    edges: Vec<Edge>,
    initial: Option<StateId>,
    queries: Vec<StoredQuery>,
    /// The level of each clock, and where it is written.
    levels: Vec<(Level, Span)>,
}

impl<'a> Parser<'a> {
    pub(super) fn file(mut self) -> Result<(Automaton, Vec<Constant>, Vec<StoredQuery>)> {
        let mut items = Items::default();
        while self.peek().kind != Kind::End {
            self.item(&mut items)?;
            self.expect(";")?;
        }
        for &(level, span) in &items.levels {
            if let Some(gap) = (1..=level).find(|&level| self.main_clock(level).is_none()) {
                let message = format!(
                    "level {gap} has no main clock; levels run from 1 without a gap, and each has one"
                );
                return Err(Diagnostic::new(span, message));
            }
        }
        let Items { constants, declarations, states, edges, initial, queries, .. } = items;
        let initial = initial.ok_or_else(|| {
            Diagnostic::new(self.peek().span, "no state is `initial`; exactly one has to be")
        })?;
        let automaton = Automaton { constants, variables: self.variables, states, edges, initial };
        Ok((automaton, declarations, queries))
    }

    fn item(&mut self, items: &mut Items) -> Result<()> {
        if self.eat("const") {
            let name = self.new_name()?;
            self.expect("=")?;
            let start = self.peek().span;
            let value = self.rational("constants")?;
            items.declarations.push(Constant { name: name.into(), value: self.since(start) });
            self.names.insert(name, Meaning::Constant(value.clone()));
            items.constants.push((name.into(), value));
        } else if self.eat("param") {
            let name = self.new_variable()?;
            let range = if self.eat("in") { self.range()? } else { Range::default() };
            self.declare(name, Role::Parameter(range));
        } else if matches!(self.peek().text, "clock" | "aux") {
            items.levels.push(self.clock()?);
        } else if self.eat("state") {
            self.state(items)?;
        } else if self.eat("query") {
            items.queries.push(self.stored_query()?);
        } else if self.peek().kind == Kind::Name && self.ahead(1).kind != Kind::Name {
            limits::EDGES.check(items.edges.len() + 1, self.peek().span)?;
            items.edges.push(self.edge(&items.states)?);
        } else {
            return Err(
                self.expected("`const`, `param`, `clock`, `aux`, `state`, `query` or an edge")
            );
        }
        Ok(())
    }

    fn new_name(&mut self) -> Result<&'a str> {
        let token = self.take(Kind::Name, "a name")?;
        if self.names.contains_key(token.text) {
            return Err(self.misused(token, "is declared again; a name is declared only once"));
        }
        Ok(token.text)
    }

    fn new_variable(&mut self) -> Result<&'a str> {
        limits::VARIABLES.check(self.variables.len() + 1, self.peek().span)?;
        self.new_name()
    }

    fn declare(&mut self, name: &'a str, role: Role) {
        self.names.insert(name, Meaning::Variable(Var(self.variables.len())));
        self.variables.push(Variable { name: name.into(), role });
    }

    fn main_clock(&self, level: Level) -> Option<Var> {
        self.variables.iter().position(|variable| variable.role == Role::Main(level)).map(Var)
    }

    fn range(&mut self) -> Result<Range> {
        let start = self.peek().span;
        let closed = self.eat("[");
        if !closed && !self.eat("(") {
            return Err(self.expected("`[` or `(`"));
        }
        let low = if !closed && self.ahead(1).text == "inf" && self.eat("-") {
            self.advance();
            None
        } else {
            Some(RangeEnd { value: self.rational("the ends of a range")?, closed })
        };
        self.expect(",")?;
        let value =
            if self.eat("inf") { None } else { Some(self.rational("the ends of a range")?) };
        let closed = value.is_some() && self.eat("]");
        if !closed && !self.eat(")") {
            return Err(self.expected(if value.is_some() { "`]` or `)`" } else { "`)`" }));
        }
        let high = value.map(|value| RangeEnd { value, closed });
        if let (Some(low), Some(high)) = (&low, &high)
            && (low.value > high.value || low.value == high.value && !(low.closed && high.closed))
        {
            return Err(Diagnostic::new(self.since(start), "this range is empty"));
        }
        Ok(Range { low, high })
    }

    fn level(&mut self) -> Result<(Level, Span)> {
        self.expect("level")?;
        let (level, span) = self.natural("the number of a level")?;
        if level == 0 {
            return Err(Diagnostic::new(span, "levels are counted from 1"));
        }
        limits::VARIABLES.check(level, span)?;
        Ok((level, span))
    }

    fn clock(&mut self) -> Result<(Level, Span)> {
        let is_main = self.advance().text == "clock";
        let name = self.new_variable()?;
        let (level, span) = self.level()?;
        if is_main && let Some(other) = self.main_clock(level) {
            let message = format!(
                "level {level} already has the main clock `{}`; declare further ones with `aux`",
                self.variables[other.0].name
            );
            return Err(Diagnostic::new(span, message));
        }
        self.declare(name, if is_main { Role::Main(level) } else { Role::Auxiliary(level) });
        Ok((level, span))
    }

    fn state(&mut self, items: &mut Items) -> Result<()> {
        let name = self.new_name()?;
        let id = StateId(items.states.len());
        self.names.insert(name, Meaning::State(id));
        let (level, span) = self.level()?;
        let mut runs = self.main_clock(level).ok_or_else(|| {
            let message =
                format!("the main clock of level {level} must be declared before its states");
            Diagnostic::new(span, message)
        })?;
        let span = self.peek().span;
        if self.eat("initial")
            && let Some(other) = items.initial.replace(id)
        {
            let other = &items.states[other.0].name;
            let message = format!("`{other}` is already initial; exactly one state is");
            return Err(Diagnostic::new(span, message));
        }
        let is_final = self.eat("final");
        if self.eat("runs") {
            runs = match self.known("a clock")? {
                (Meaning::Variable(var), _) if self.variables[var.0].level() == level => var,
                (_, token) => {
                    let rule = format!("`runs` needs a clock of this state's level, {level}");
                    return Err(self.misused(token, &rule));
                }
            };
        }
        let invariant = self.condition("while", Context::Condition("an invariant", level))?;
        items.states.push(State { name: name.into(), level, is_final, runs, invariant });
        Ok(())
    }

    fn condition(&mut self, keyword: &str, context: Context) -> Result<Formula> {
        if self.eat(keyword) { self.formula(context) } else { Ok(Formula::Constant(true)) }
    }

    fn edge_end(&mut self) -> Result<StateId> {
        match self.known("a state")? {
            (Meaning::State(id), _) => Ok(id),
            (_, token) => Err(self.misused(token, "an edge joins two states")),
        }
    }

    fn edge(&mut self, states: &[State]) -> Result<Edge> {
        let source = self.edge_end()?;
        self.expect("->")?;
        let target = self.edge_end()?;
        let label = self.eat("on").then(|| self.take(Kind::Name, "a label")).transpose()?;
        let level = states[source.0].level;
        let guard = self.condition("when", Context::Condition("a guard", level))?;
        let mut updates: Vec<Update> = Vec::new();
        while self.eat(if updates.is_empty() { "do" } else { "," }) {
            let (clock, token) = match self.known("a clock")? {
                (Meaning::Variable(var), token) if self.variables[var.0].level() > 0 => {
                    (var, token)
                }
                (_, token) => return Err(self.misused(token, "an edge sets only clocks")),
            };
            if updates.iter().any(|update| update.clock == clock) {
                let message = format!("`{}` is set twice on this edge", token.text);
                return Err(Diagnostic::new(token.span, message));
            }
            self.expect(":=")?;
            let update = Update { clock, value: self.poly()? };
            rules::update(&self.variables, &update, level.min(states[target.0].level))
                .map_err(|message| Diagnostic::new(self.since(token.span), message))?;
            updates.push(update);
        }
        Ok(Edge { source, target, label: label.map(|token| token.text.into()), guard, updates })
    }

    fn stored_query(&mut self) -> Result<StoredQuery> {
        let start = self.peek().span;
        if matches!(self.peek().text, ";" | "/") {
            return Err(self.expected("a query"));
        }
        let mut query = self.query();
        if !matches!(query, Err(_) | Ok(Query::Unsupported(_))) && self.peek().text != ";" {
            query = Err(self.expected("`;`"));
        }
        while self.peek().text != ";" {
            // Without its semicolon, the query would swallow the next item.
            let next = self.advance();
            let starts_item = matches!(next.text, "const" | "param" | "clock" | "aux" | "state");
            if starts_item || next.kind == Kind::End || matches!(next.text, "query" | "->") {
                let (Err(error) | Ok(Query::Unsupported(error))) = query else {
                    unreachable!("a well-formed query ends at its semicolon")
                };
                return Err(error);
            }
        }
        Ok(StoredQuery { span: self.since(start), query })
    }
}
