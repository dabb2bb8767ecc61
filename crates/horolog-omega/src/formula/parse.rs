//! Parses the Boolean and temporal operators, by precedence climbing.

use hashbrown::HashMap;

use super::scanner::{
    AND, ARROW, BOX, CIRCLE, DIAMOND, DOUBLE_ARROW, EQUIVALENT, NOT, OR, Scanner, Spellings, XOR,
    prefix_length,
};
use super::{Counts, Formula, Node, NodeId, Sere};
use crate::error::{Result, invalid, unsupported};
use crate::proposition::{Proposition, unquote};
use crate::resources::with_stack;

/// How deep parentheses, prefix operators and right-associative operators may nest.
const MAX_NESTING: usize = 2000;

/// How tightly operators bind, the loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Concatenation,
    Fusion,
    Delay,
    Implication,
    Or,
    Xor,
    And,
    Until,
    Prefix,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Infix {
    Implies,
    Equivalent,
    Or,
    Xor,
    And,
    /// `&`, which between regular expressions lets the lengths differ.
    LooseAnd,
    Until,
    WeakUntil,
    Release,
    StrongRelease,
}

impl Infix {
    /// The level of the operator, and the loosest one inside its right operand.
    pub fn levels(self) -> (Level, Level) {
        match self {
            Self::Implies | Self::Equivalent => (Level::Implication, Level::Implication),
            Self::Or => (Level::Or, Level::Xor),
            Self::Xor => (Level::Xor, Level::And),
            Self::And | Self::LooseAnd => (Level::And, Level::Until),
            _ => (Level::Until, Level::Until),
        }
    }
}

const INFIXES: [(Spellings, Infix); 11] = [
    (AND, Infix::And),
    (&["&", "*"], Infix::LooseAnd),
    (OR, Infix::Or),
    (ARROW, Infix::Implies),
    (DOUBLE_ARROW, Infix::Implies),
    (&["U"], Infix::Until),
    (&["W"], Infix::WeakUntil),
    (&["R", "V"], Infix::Release),
    (&["M"], Infix::StrongRelease),
    (EQUIVALENT, Infix::Equivalent),
    (XOR, Infix::Xor),
];

pub(super) struct Parser<'a> {
    pub scanner: Scanner<'a>,
    pub formula: Formula,
    indices: HashMap<String, u32>,
    depth: usize,
}

impl Formula {
    /// Parses a formula of LTL or PSL in Spot's syntax.
    pub fn parse(text: &str) -> Result<Self> {
        with_stack(text.len().min(2 * MAX_NESTING), || {
            let formula =
                Self { propositions: vec![], nodes: vec![], seres: vec![], root: NodeId(0) };
            let scanner = Scanner::new(text)?;
            let mut parser = Parser { scanner, formula, indices: HashMap::new(), depth: 0 };
            parser.formula.root = parser.temporal(Level::Implication)?;
            if !parser.scanner.rest().is_empty() {
                return parser.scanner.expected("an operator");
            }
            Ok(parser.formula)
        })
    }

    pub(super) fn infix(&mut self, operator: Infix, a: NodeId, b: NodeId) -> NodeId {
        match operator {
            Infix::And | Infix::LooseAnd => self.add(Node::And(a, b)),
            Infix::Xor => self.add(Node::Xor(a, b)),
            Infix::Until => self.add(Node::Until(a, b)),
            Infix::WeakUntil => self.add(Node::WeakUntil(a, b)),
            Infix::Or => self.dual(Node::And, a, b),
            Infix::Release => self.dual(Node::Until, a, b),
            Infix::StrongRelease => self.dual(Node::WeakUntil, a, b),
            Infix::Implies | Infix::Equivalent => {
                let a = self.not(a);
                self.infix(if operator == Infix::Implies { Infix::Or } else { Infix::Xor }, a, b)
            }
        }
    }

    /// `operator` on `operand`, or if `universal` its dual.
    fn quantified(
        &mut self,
        universal: bool,
        operator: impl FnOnce(NodeId) -> Node,
        operand: NodeId,
    ) -> NodeId {
        let operand = if universal { self.not(operand) } else { operand };
        let node = self.add(operator(operand));
        if universal { self.not(node) } else { node }
    }
}

impl Parser<'_> {
    /// Runs `inner` one level deeper.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let message = format!("the formula nests more than {MAX_NESTING} deep");
            return invalid(message, self.scanner.at..self.scanner.text.len());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// The operator that follows, and its length.
    pub fn peek_infix(&self) -> Option<(Infix, usize)> {
        if self.scanner.word() == "xor" {
            return Some((Infix::Xor, "xor".len()));
        }
        let rest = self.scanner.rest();
        INFIXES
            .iter()
            .find_map(|&(spellings, infix)| Some((infix, prefix_length(rest, spellings)?)))
    }

    /// A formula whose outermost operators bind at least as tightly as `loosest`.
    fn temporal(&mut self, loosest: Level) -> Result<NodeId> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some((operator, length)) = parser.peek_infix()
                && operator.levels().0 >= loosest
            {
                parser.scanner.advance(length)?;
                let right = parser.temporal(operator.levels().1)?;
                left = parser.formula.infix(operator, left, right);
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Result<NodeId> {
        let start = self.scanner.at;
        if self.scanner.eat(NOT)? {
            let operand = self.temporal(Level::Prefix)?;
            Ok(self.formula.not(operand))
        } else if let Some((counts, universal)) = self.temporal_prefix()? {
            let operand = self.temporal(Level::Prefix)?;
            Ok(self.formula.quantified(universal, |f| Node::After(counts, f), operand))
        } else if self.scanner.eat(&["("])? {
            let inner = self.temporal(Level::Implication)?;
            self.scanner.close(&[")"]).map(|()| inner)
        } else if self.scanner.eat(&["{"])? {
            self.braces()
        } else if self.scanner.eat(&["\\forall", "\\exists", "∀", "∃"])? {
            unsupported("quantifiers are not supported", self.scanner.since(start))
        } else {
            self.atom("a formula")
        }
    }

    /// Reads an `X`, `F` or `G`: the steps it looks ahead, and whether it asks for all of them.
    fn temporal_prefix(&mut self) -> Result<Option<(Counts, bool)>> {
        let scanner = &mut self.scanner;
        let letter = match scanner.word().as_bytes() {
            [_, b'0'..=b'9', ..] => return Ok(None),
            word if word.eq_ignore_ascii_case(b"false") => return Ok(None),
            &[letter @ (b'X' | b'F' | b'G'), ..] => scanner.advance(1).map(|()| letter)?,
            _ if scanner.eat(CIRCLE)? => b'X',
            _ if scanner.eat(DIAMOND)? => b'F',
            _ if scanner.eat(BOX)? => b'G',
            _ => return Ok(None),
        };
        let mut counts = if letter == b'X' { Counts::exactly(1) } else { Counts::at_least(0) };
        if !scanner.rest().starts_with("[]") && scanner.eat(&["["])? {
            counts = match (letter, scanner.count()?) {
                (b'X', None) if scanner.rest().starts_with('!') => counts,
                (_, None) => return scanner.expected("a number"),
                (b'X', Some(steps)) => Counts::exactly(steps),
                (_, Some(a)) => match scanner.upper_end()? {
                    None => return scanner.expected("a range such as `1:3`"),
                    Some(None) => Counts::at_least(a),
                    Some(Some(b)) => Counts { min: a.min(b), max: Some(a.max(b)) },
                },
            };
            // Strong and weak steps differ only on finite words.
            scanner.close(&["]", "!]"])?;
        }
        Ok(Some((counts, letter == b'G')))
    }

    /// A regular expression after its opening brace, with what binds it to a formula.
    fn braces(&mut self) -> Result<NodeId> {
        let mut sere = self.sere(Level::Concatenation)?;
        self.scanner.close(&["}"])?;
        let (universal, next, operand) = if self.scanner.eat(&["!"])? {
            (false, false, self.formula.add(Node::True))
        } else if let Some((universal, next)) = self.suffix_arrow()? {
            (universal, next, self.temporal(Level::Implication)?)
        } else if self.scanner.rest().starts_with('(') {
            (true, false, self.temporal(Level::Prefix)?)
        } else {
            return Ok(self.formula.add(Node::Closure(sere)));
        };
        if next {
            let any = self.any_letters(Counts::exactly(1));
            sere = self.formula.add_sere(Sere::Concatenation(sere, any));
        }
        Ok(self.formula.quantified(universal, |f| Node::Exists(sere, f), operand))
    }

    /// Reads a suffix implication: whether it is universal, and whether it skips a step.
    fn suffix_arrow(&mut self) -> Result<Option<(bool, bool)>> {
        let rest = self.scanner.rest();
        for (spelling, next) in [(&["↦"], false), (&["⤇"], true)] {
            if self.scanner.eat(spelling)? {
                return Ok(Some((true, next)));
            }
        }
        for (marker, universal) in [(BOX, true), (&["|"], true), (DIAMOND, false)] {
            for (arrow, next) in [(ARROW, false), (DOUBLE_ARROW, true)] {
                if let Some(first) = prefix_length(rest, marker)
                    && let Some(second) = prefix_length(&rest[first..], arrow)
                {
                    return self.scanner.advance(first + second).map(|()| Some((universal, next)));
                }
            }
        }
        Ok(None)
    }

    /// A constant or a proposition. `wanted` names what could have stood here.
    pub fn atom(&mut self, wanted: &str) -> Result<NodeId> {
        let (start, word) = (self.scanner.at, self.scanner.word());
        for (value, digit, name) in [(true, "1", "true"), (false, "0", "false")] {
            if word == digit || word.eq_ignore_ascii_case(name) {
                self.scanner.advance(word.len())?;
                let node = self.formula.add(Node::True);
                return Ok(if value { node } else { self.formula.not(node) });
            }
        }
        let reserved = match word.as_bytes() {
            [b'F' | b'G' | b'X', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_digit),
            [] | [b'0'..=b'9', ..] | [b'U' | b'W' | b'R' | b'V' | b'M'] => true,
            _ => ["xor", "first_match"].contains(&word),
        };
        let proposition = if self.scanner.rest().starts_with('"') {
            let proposition = unquote(self.scanner.text, start)?;
            self.scanner.advance(proposition.span.len() + 2)?;
            proposition
        } else if reserved {
            return self.scanner.expected(wanted);
        } else {
            self.scanner.advance(word.len())?;
            Proposition { text: word.to_owned(), span: self.scanner.since(start) }
        };
        let known = &mut self.formula.propositions;
        let index = *self.indices.entry(proposition.text.clone()).or_insert_with(|| {
            known.push(proposition);
            known.len() as u32 - 1
        });
        let node = self.formula.add(Node::Proposition(index));
        if self.scanner.eat(&["=0", "\u{305}", "\u{304}"])? {
            return Ok(self.formula.not(node));
        }
        self.scanner.eat(&["=1"]).map(|_| node)
    }
}
