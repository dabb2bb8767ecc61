//! Terms, guards and updates as text.

use foldhash::HashMap;
use horolog_model::BinaryOp::{self, *};
use horolog_model::CellId;

use super::names::{Names, Scope};
use super::rule::{NOWHERE, Rule, Test};
use super::term::{ANY, Node, Term, opposite};
use super::{Converter, Target};

/// How tightly a text binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Sum,
    Product,
    Atom,
}

/// A part of an update that occurs twice gets a name from this size on.
const NAMED_SIZE: u32 = 12;

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide | DivideDown => "/",
        Remainder => "%",
        ShiftLeft => "<<",
        ShiftRight => ">>",
        BitAnd => "&",
        BitOr => "|",
        BitXor => "^",
        Less => "<",
        LessEqual => "<=",
        Equal => "==",
        NotEqual => "!=",
        GreaterEqual => ">=",
        Greater => ">",
        Power | Min | Max => unreachable!("these are rewritten for every target"),
    }
}

fn within(level: Level, needed: Level, text: String) -> String {
    if level < needed { format!("({text})") } else { text }
}

/// The statements of an update, in order.
pub(super) struct Update {
    /// New names, and their values.
    pub locals: Vec<(String, String)>,
    pub assignments: Vec<String>,
}

pub(super) struct Infix<'c, 'a> {
    c: &'c mut Converter<'a>,
    names: &'c Names,
    dialect: Target,
    locals: HashMap<Term, String>,
}

impl<'c, 'a> Infix<'c, 'a> {
    pub fn new(c: &'c mut Converter<'a>, names: &'c Names, dialect: Target) -> Self {
        Self { c, names, dialect, locals: HashMap::default() }
    }

    /// What has to be added to a variable of the target to get the original.
    fn shift(&self, cell: CellId) -> i64 {
        if self.c.target == Target::Munta { self.c.cells[cell.index()].initial } else { 0 }
    }

    pub fn number(&self, value: i64) -> String {
        match value {
            _ if value >= 0 || self.dialect == Target::Munta => value.to_string(),
            _ if value == ANY.0 => format!("({} - 1)", value + 1),
            _ => format!("({value})"),
        }
    }

    fn plus(text: String, amount: i64) -> String {
        match amount {
            0 => text,
            ..0 if amount > ANY.0 => format!("{text} - {}", -amount),
            _ => format!("{text} + {amount}"),
        }
    }

    pub fn integer(&self, term: Term) -> String {
        self.operand(term, Level::Sum)
    }

    fn choice(&self, condition: String, a: String, b: String) -> String {
        match self.dialect {
            Target::Munta => format!("({a} ? {condition} : {b})"),
            Target::Tchecker => format!("(if {condition} then {a} else {b})"),
            Target::Xta => format!("({condition} ? {a} : {b})"),
        }
    }

    fn operand(&self, term: Term, needed: Level) -> String {
        match self.c.terms[term].node {
            _ if let Some(name) = self.locals.get(&term) => name.clone(),
            Node::Const(value) => self.number(value),
            Node::Var(cell) | Node::Passed(cell) => {
                let (name, shift) = (self.names.cells[&cell].clone(), self.shift(cell));
                if shift == 0 { name } else { within(Level::Sum, needed, Self::plus(name, shift)) }
            }
            Node::Choice(condition, a, b) => {
                self.choice(self.condition(condition), self.integer(a), self.integer(b))
            }
            Node::Binary(op, a, b) if !op.is_comparison() => {
                let (level, left, right) = match op {
                    Add | Subtract => (Level::Sum, Level::Sum, Level::Product),
                    Multiply | Divide | DivideDown | Remainder => {
                        (Level::Product, Level::Product, Level::Atom)
                    }
                    _ => (Level::Or, Level::Atom, Level::Atom),
                };
                let (a, b) = (self.operand(a, left), self.operand(b, right));
                within(level, needed, format!("{a} {} {b}", symbol(op)))
            }
            _ => self.choice(self.condition(term), "1".into(), "0".into()),
        }
    }

    fn comparison(&self, op: BinaryOp, a: Term, b: Term) -> String {
        let terms = &self.c.terms;
        match (self.dialect, terms[a].node.cell(), terms.value(b)) {
            (Target::Munta, Some(cell), Some(value)) => {
                format!("{} {} {}", self.names.cells[&cell], symbol(op), value - self.shift(cell))
            }
            (dialect, ..) => {
                let needed = if dialect == Target::Munta { Level::Atom } else { Level::Sum };
                format!("{} {} {}", self.operand(a, needed), symbol(op), self.operand(b, needed))
            }
        }
    }

    fn either(&self, a: String, b: String, needed: Level) -> String {
        match self.dialect {
            Target::Tchecker => format!("(if {a} then 1 else (if {b} then 1 else 0)) == 1"),
            _ => within(Level::Or, needed, format!("{a} || {b}")),
        }
    }

    /// The condition if `positive`, otherwise its negation. Only locations are ever negated.
    fn formula(&self, term: Term, positive: bool, needed: Level) -> String {
        match self.c.terms[term].node {
            _ if let Some(name) = self.locals.get(&term) => {
                format!("{name} == {}", u8::from(positive))
            }
            Node::Not(inner) => self.formula(inner, !positive, needed),
            node @ (Node::And(a, b) | Node::Or(a, b)) => {
                let is_and = matches!(node, Node::And(..)) == positive;
                let level = if is_and { Level::And } else { Level::Or };
                let [a, b] = [a, b].map(|part| self.formula(part, positive, level));
                if is_and { format!("{a} && {b}") } else { self.either(a, b, needed) }
            }
            Node::At(process, location) => {
                let (names, process) = (self.names, process.index());
                let at = format!(
                    "{}.{}",
                    names.processes[process],
                    names.locations[process][location.index()]
                );
                if positive { at } else { format!("!({at})") }
            }
            Node::Binary(op, a, b) => match if positive { op } else { opposite(op) } {
                NotEqual if self.dialect == Target::Munta => {
                    self.either(self.comparison(Less, a, b), self.comparison(Greater, a, b), needed)
                }
                op => self.comparison(op, a, b),
            },
            _ => format!("{} == 1", u8::from((term == Term::TRUE) == positive)),
        }
    }

    pub fn condition(&self, term: Term) -> String {
        self.formula(term, true, Level::Or)
    }

    pub fn clock(&self, address: Term) -> &str {
        self.names.clock(&self.c.terms, address)
    }

    pub fn test(&mut self, test: Test) -> String {
        let (op, bound) = match (test.left == NOWHERE, test.strict) {
            (true, strict) => {
                (if strict { Greater } else { GreaterEqual }, self.c.terms.negate(test.bound))
            }
            (false, strict) => (if strict { Less } else { LessEqual }, test.bound),
        };
        self.compared(test, op, bound)
    }

    fn compared(&self, test: Test, op: BinaryOp, bound: Term) -> String {
        let clocks = [test.left, test.right].into_iter().filter(|&clock| clock != NOWHERE);
        let clocks = clocks.map(|clock| self.clock(clock)).collect::<Vec<_>>().join(" - ");
        self.only_if(test.when, format!("{clocks} {} {}", symbol(op), self.integer(bound)))
    }

    pub fn only_if(&self, when: Term, text: String) -> String {
        match when {
            Term::TRUE => text,
            _ => format!("({} || {text})", self.formula(when, false, Level::Or)),
        }
    }

    /// The parts of a guard or an invariant, but for rates.
    pub fn conjuncts(&mut self, rule: &Rule) -> Vec<String> {
        let data = (rule.guard != Term::TRUE).then(|| self.formula(rule.guard, true, Level::And));
        let (mut parts, mut tests) = (Vec::from_iter(data), rule.tests.iter().peekable());
        while let Some(&test) = tests.next() {
            // Readers make an upper and a lower bound of an equality.
            let lower = Test { strict: false, ..test.opposite(&mut self.c.terms) };
            let may_pair = !test.strict && test.when == Term::TRUE && test.left != NOWHERE;
            parts.push(match tests.next_if(|next| may_pair && **next == lower) {
                Some(_) => self.compared(test, Equal, test.bound),
                None => self.test(test),
            });
        }
        parts
    }

    /// The parts of an update that are computed once, before all assignments.
    fn shared(&self, rule: &Rule, tangled: &[CellId]) -> Vec<Term> {
        let terms = &self.c.terms;
        let (mut parts, mut uses) =
            (terms.parts(rule.effects()), HashMap::<Term, usize>::default());
        let operands = parts.iter().flat_map(|&part| terms[part].node.operands());
        operands.chain(rule.effects()).for_each(|part| *uses.entry(part).or_default() += 1);
        parts.retain(|&part| {
            let entry = &terms[part];
            (uses[&part] > 1 && entry.size >= NAMED_SIZE && !entry.may_fail)
                || entry.node.cell().is_some_and(|cell| tangled.contains(&cell))
        });
        parts
    }

    /// `pool` makes and keeps the names of locals, of which Munta has none.
    pub fn update(&mut self, rule: &Rule, pool: &mut (Scope, Vec<String>)) -> Update {
        let ((order, tangled), mut locals) = (rule.write_order(&self.c.terms), Vec::new());
        if self.dialect != Target::Munta {
            for (number, part) in self.shared(rule, &tangled).into_iter().enumerate() {
                let (scope, made) = pool;
                made.extend((number == made.len()).then(|| scope.fresh("t", None)));
                locals.push((made[number].clone(), self.integer(part)));
                self.locals.insert(part, made[number].clone());
            }
        }
        let (sign, mut assignments) =
            (if self.dialect == Target::Munta { ":=" } else { "=" }, Vec::new());
        for setting in &rule.settings {
            let value = match (setting.source, setting.value) {
                (NOWHERE, value) => self.integer(value),
                (source, Term::FALSE) => self.clock(source).into(),
                (source, value) => format!("{} + {}", self.integer(value), self.clock(source)),
            };
            assignments.push(format!("{} {sign} {value}", self.clock(setting.clock)));
        }
        for cell in order.iter().chain(&tangled) {
            let (term, shift) = (rule.writes[cell], self.shift(*cell));
            let value = match self.c.terms.value(term) {
                Some(value) => self.number((value - shift).clamp(ANY.0, ANY.1)),
                None => Self::plus(self.integer(term), -shift),
            };
            assignments.push(format!("{} {sign} {value}", self.names.cells[cell]));
        }
        self.locals.clear();
        Update { locals, assignments }
    }

    /// Whether the text of an update would pass a size, even with its locals.
    pub fn is_larger(c: &Converter<'_>, rule: &Rule, limit: u64) -> bool {
        let mut sizes = HashMap::<Term, u64>::default();
        for part in c.terms.parts(rule.effects()) {
            let own = |operand: Term| match c.terms[operand] {
                entry if entry.may_fail => sizes[&operand],
                entry => entry.size.min(NAMED_SIZE).into(),
            };
            sizes.insert(part, c.terms[part].node.operands().map(own).fold(1, u64::saturating_add));
        }
        sizes.values().any(|&size| size > limit)
    }
}
