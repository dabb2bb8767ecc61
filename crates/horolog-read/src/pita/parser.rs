//! The parser's position in the tokens, and the names declared so far.

use foldhash::HashMap;
use horolog_algebra::{Rational, Var};
use horolog_model::pita::{Automaton, StateId, Variable};
use horolog_model::{Diagnostic, Span};

use super::lexer::{Kind, Token, tokens};
use super::limits;
use crate::spelling;
use crate::syntax::tree::Name;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// What a name stands for.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Constant(Rational),
    Variable(Var),
    State(StateId),
}

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    /// For each `(` that is closed, the index of its `)`.
    partners: HashMap<usize, usize>,
    at: usize,
    depth: usize,
    pub names: HashMap<&'a str, Meaning>,
    pub variables: Vec<Variable>,
}

impl<'a> Parser<'a> {
    /// A parser that knows the names of `automaton`, if one is given.
    pub fn new(origin: Span, text: &'a str, automaton: Option<&'a Automaton>) -> Result<Self> {
        limits::BYTES.check(text.len(), origin)?;
        let tokens = tokens(origin, text);
        let (mut partners, mut open) = (HashMap::default(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            match token.text {
                "(" => open.push(index),
                ")" => partners.extend(open.pop().map(|start| (start, index))),
                ";" => open.clear(),
                _ => {}
            }
        }
        let (mut names, mut variables) = (HashMap::default(), Vec::new());
        if let Some(automaton) = automaton {
            for (name, value) in &automaton.constants {
                names.insert(name.as_str(), Meaning::Constant(value.clone()));
            }
            for var in automaton.vars() {
                names.insert(&automaton.variable(var).name, Meaning::Variable(var));
            }
            for (index, state) in automaton.states.iter().enumerate() {
                names.insert(&state.name, Meaning::State(StateId(index)));
            }
            variables.clone_from(&automaton.variables);
        }
        Ok(Self { tokens, partners, at: 0, depth: 0, names, variables })
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    /// The token after the next one, where a pair of parentheses counts as one.
    pub fn after_group(&self) -> Token<'a> {
        self.ahead(self.partners.get(&self.at).map_or(0, |end| end - self.at) + 1)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    /// From `start` to the last token that was consumed.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.start), ..start }
    }

    /// Consumes this keyword or symbol, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span } = self.peek();
        let found = match kind {
            Kind::End => "the end of the text".into(),
            Kind::Keyword => format!("the keyword `{text}`"),
            Kind::Quoted => "text in quotes".into(),
            Kind::Stray if text == "\"" => "a quote that is not closed".into(),
            Kind::Stray => format!("the character `{}`", text.escape_debug()),
            _ => format!("`{text}`"),
        };
        Diagnostic::new(span, format!("expected {what}, found {found}"))
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// A natural number; one that is too large for any purpose becomes `usize::MAX`.
    pub fn natural(&mut self, what: &str) -> Result<(usize, Span)> {
        if self.peek().text.contains('.') {
            return Err(self.expected(what));
        }
        let token = self.take(Kind::Number, what)?;
        Ok((token.text.parse().unwrap_or(usize::MAX), token.span))
    }

    /// A name that has been declared.
    pub fn known(&mut self, what: &str) -> Result<(Meaning, Token<'a>)> {
        let token = self.take(Kind::Name, what)?;
        let meaning = self.names.get(token.text).ok_or_else(|| {
            let name = Name { text: token.text, span: token.span };
            let complaint = "is not declared; names are declared before use";
            spelling::unknown(name, complaint, self.names.keys().copied())
        })?;
        Ok((meaning.clone(), token))
    }

    /// The complaint that `token` is used as something that it is not.
    pub fn misused(&self, token: Token, rule: &str) -> Diagnostic {
        let what = match &self.names[token.text] {
            Meaning::Constant(_) => "a constant",
            Meaning::State(_) => "a state",
            Meaning::Variable(var) if self.variables[var.0].level() == 0 => "a parameter",
            Meaning::Variable(_) => "a clock",
        };
        Diagnostic::new(token.span, format!("`{}` is {what}, but {rule}", token.text))
    }

    /// Parses one level deeper, within the limit that keeps recursion off the stack's end.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::NESTING.check(self.depth + 1, self.peek().span)?;
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
