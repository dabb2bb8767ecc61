//! The grammar of expressions, by precedence climbing.

use horolog_model::{BinaryOp, Diagnostic, Quantifier};

use super::tree::{Binder, Junction, Kind, Name, Node};
use super::{Dialect, Parser, TokenKind};
use crate::{Result, limits};

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Assign(Option<BinaryOp>),
    Conditional,
    Junction(Junction),
    Imply,
    Xor,
    Binary(BinaryOp),
}

const ASSIGNMENT: u8 = 1;
const CONDITIONAL: u8 = 2;
const EQUALITY: u8 = 8;
const SUM: u8 = 12;
const PREFIX: u8 = 15;

/// Sums with more terms than this are grouped as a balanced tree.
const LONG_SUM: usize = 32;

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Result<Node<'a>> {
        self.climb(ASSIGNMENT)
    }

    /// Expressions with commas between them.
    pub fn expression_list(&mut self) -> Result<Node<'a>> {
        let start = self.token.span;
        let first = self.expression()?;
        if !self.eat(",") {
            return Ok(first);
        }
        let mut parts = vec![first, self.expression()?];
        while self.eat(",") {
            parts.push(self.expression()?);
        }
        Ok(Node::new(Kind::Comma(parts), self.since(start)))
    }

    /// The next token as an infix operator, with its precedence.
    fn infix(&self) -> Option<(u8, Infix)> {
        use BinaryOp::*;
        let assign = |op| (ASSIGNMENT, Infix::Assign(Some(op)));
        let binary = |level, op| (level, Infix::Binary(op));
        Some(match self.token.text {
            "&&" => (4, Infix::Junction(Junction::And)),
            "==" => binary(EQUALITY, Equal),
            "!=" => binary(EQUALITY, NotEqual),
            "<" => binary(9, Less),
            "<=" | "=<" => binary(9, LessEqual),
            ">=" | "=>" => binary(9, GreaterEqual),
            ">" => binary(9, Greater),
            "+" => binary(SUM, Add),
            "-" => binary(SUM, Subtract),
            "*" => binary(13, Multiply),
            "/" => binary(13, Divide),
            "%" => binary(13, Remainder),
            _ if self.dialect() == Dialect::Tchecker => return None,
            "=" | ":=" => (ASSIGNMENT, Infix::Assign(None)),
            "+=" => assign(Add),
            "-=" => assign(Subtract),
            "*=" => assign(Multiply),
            "/=" => assign(Divide),
            "%=" => assign(Remainder),
            "&=" => assign(BitAnd),
            "|=" => assign(BitOr),
            "^=" => assign(BitXor),
            "<<=" => assign(ShiftLeft),
            ">>=" => assign(ShiftRight),
            // A question mark at the end of a label receives on a channel.
            "?" if !matches!(self.peek(1).text, "" | ";") => (CONDITIONAL, Infix::Conditional),
            "||" | "or" => (3, Infix::Junction(Junction::Or)),
            "imply" => (3, Infix::Imply),
            "xor" => (3, Infix::Xor),
            "and" => (4, Infix::Junction(Junction::And)),
            "|" => binary(5, BitOr),
            "^" => binary(6, BitXor),
            "&" => binary(7, BitAnd),
            "<?" => binary(10, Min),
            ">?" => binary(10, Max),
            "<<" => binary(11, ShiftLeft),
            ">>" => binary(11, ShiftRight),
            "**" => binary(14, Power),
            _ => return None,
        })
    }

    /// An expression whose infix operators have at least the precedence `least`.
    fn climb(&mut self, least: u8) -> Result<Node<'a>> {
        self.nested(|parser| {
            let mut left = parser.prefixed()?;
            loop {
                limits::NESTING.check(left.height as usize, parser.previous)?;
                match parser.infix() {
                    Some((level, infix)) if level >= least => {
                        left = parser.extend(left, level, infix)?;
                    }
                    _ => return Ok(left),
                }
            }
        })
    }

    fn extend(&mut self, left: Node<'a>, level: u8, infix: Infix) -> Result<Node<'a>> {
        if level == SUM {
            return self.sum(left);
        }
        self.advance();
        let right = self.climb(if level <= CONDITIONAL { ASSIGNMENT } else { level + 1 })?;
        Ok(match infix {
            Infix::Assign(op) => Node::assign(op, left, right),
            Infix::Conditional => {
                self.expect(":")?;
                let otherwise = self.expression()?;
                let span = left.span.to(otherwise.span);
                Node::new(Kind::Conditional(Box::new([left, right, otherwise])), span)
            }
            Infix::Junction(junction) => left.join(junction, right),
            Infix::Imply => left.negated().join(Junction::Or, right),
            Infix::Xor => Node::binary(BinaryOp::NotEqual, left.negated(), right.negated()),
            Infix::Binary(op) if self.dialect() == Dialect::Tchecker && op.is_comparison() => {
                self.chained_comparison(op, left, right)?
            }
            Infix::Binary(op) => Node::binary(op, left, right),
        })
    }

    /// TChecker reads `a < b <= c` as `a < b && b <= c`, and has no other chain.
    fn chained_comparison(
        &mut self,
        first: BinaryOp,
        left: Node<'a>,
        middle: Node<'a>,
    ) -> Result<Node<'a>> {
        let rising = |op| matches!(op, BinaryOp::Less | BinaryOp::LessEqual);
        let chain = match self.infix() {
            Some((_, Infix::Binary(second))) if rising(first) && rising(second) => {
                self.advance();
                let upper = Node::binary(second, middle.clone(), self.climb(SUM)?);
                Node::binary(first, left, middle).join(Junction::And, upper)
            }
            _ => Node::binary(first, left, middle),
        };
        // A comparison as an operand would be copied again at each level.
        let operands = match &chain.kind {
            Kind::Junction(_, parts) => &parts[..],
            _ => std::slice::from_ref(&chain),
        };
        let is_condition = |node: &Node| match node.kind {
            Kind::Binary(op, _) => op.is_comparison(),
            _ => matches!(node.kind, Kind::Junction(..)),
        };
        let nests = |part: &Node| matches!(&part.kind, Kind::Binary(_, pair) if pair.iter().any(is_condition));
        if operands.iter().any(nests) {
            let message = "comparisons can be chained only as in `1 < x <= 3`";
            return Err(Diagnostic::new(chain.span, message));
        }
        Ok(chain)
    }

    fn sum(&mut self, first: Node<'a>) -> Result<Node<'a>> {
        let mut rest = Vec::new();
        while let Some((SUM, Infix::Binary(op))) = self.infix() {
            self.advance();
            rest.push((op, self.climb(SUM + 1)?));
        }
        Ok(Node::sum(first, rest))
    }

    fn prefixed(&mut self) -> Result<Node<'a>> {
        let start = self.token.span;
        let tchecker = self.dialect() == Dialect::Tchecker;
        let kind = match self.token.text {
            "-" if self.peek(1).text == "2147483648" => {
                self.advance();
                Kind::Integer(self.integer(true)?.into())
            }
            "-" => Kind::Negate(Box::new(self.operand(PREFIX)?)),
            "+" => return self.operand(PREFIX),
            // TChecker's `!` takes a whole comparison.
            "!" => Kind::Not(Box::new(self.operand(if tchecker { EQUALITY } else { PREFIX })?)),
            "not" if !tchecker => Kind::Not(Box::new(self.operand(PREFIX)?)),
            sign @ ("++" | "--") => {
                let one = Node::new(Kind::Integer(1), start);
                return Ok(Node::assign(Some(step(sign)), self.operand(PREFIX)?, one));
            }
            "forall" if self.at_binder() => self.quantified(Quantifier::All)?,
            "exists" if self.at_binder() => self.quantified(Quantifier::Any)?,
            "sum" if self.at_binder() => self.quantified(Quantifier::Sum)?,
            "spawn" if self.peek(1).kind == TokenKind::Word && self.peek(2).text == "(" => {
                self.operand(PREFIX)?;
                Kind::Dynamic
            }
            _ => return self.postfixed(),
        };
        Ok(Node::new(kind, self.since(start)))
    }

    /// Skips a prefix operator and reads its operand.
    fn operand(&mut self, least: u8) -> Result<Node<'a>> {
        self.advance();
        self.climb(least)
    }

    /// Whether the next word is followed by `(name :`.
    pub fn at_binder(&self) -> bool {
        self.peek(1).text == "(" && self.peek(3).text == ":"
    }

    pub fn binder(&mut self) -> Result<Binder<'a>> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Binder { name, domain: self.type_name()? })
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Result<Kind<'a>> {
        self.advance();
        let binder = self.between(["(", ")"], Self::binder)?;
        Ok(Kind::Quantified(quantifier, Box::new((binder, self.expression()?))))
    }

    /// A name or other primary expression, with its indices, fields and arguments.
    pub fn postfixed(&mut self) -> Result<Node<'a>> {
        let start = self.token.span;
        let mut node = self.primary()?;
        loop {
            let kind = match self.token.text {
                "[" => Kind::Index(Box::new([node, self.between(["[", "]"], Self::expression)?])),
                "(" => {
                    Kind::Call(Box::new(node), self.parenthesised_list(Self::expression)?.into())
                }
                "." => {
                    self.advance();
                    Kind::Field(Box::new((node, self.field_name()?)))
                }
                "'" => {
                    self.advance();
                    Kind::Rate(Box::new(node))
                }
                "++" | "--" => Kind::Postfix(step(self.advance().text), Box::new(node)),
                _ => return Ok(node),
            };
            node = Node::new(kind, self.since(start));
            limits::NESTING.check(node.height as usize, self.previous)?;
        }
    }

    /// Outside UPPAAL, what follows a dot may be a number.
    pub fn field_name(&mut self) -> Result<Name<'a>> {
        if matches!(self.token.kind, TokenKind::Integer | TokenKind::Real) {
            let token = self.advance();
            return Ok(Name { text: token.text, span: token.span });
        }
        self.name()
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        let token = self.token;
        let tchecker = self.dialect() == Dialect::Tchecker;
        let kind = match (token.kind, token.text) {
            (TokenKind::Integer, _) => {
                return Ok(Node::new(Kind::Integer(self.integer(false)?.into()), token.span));
            }
            (TokenKind::Real, digits) => {
                Kind::Real(digits.parse().map_err(|_| self.expected("a number"))?)
            }
            (TokenKind::String, _) => Kind::String,
            (_, "true" | "false") if !tchecker => Kind::Boolean(token.text == "true"),
            (_, "A" | "E") if self.dialect() == Dialect::Query && self.at_path_operator() => {
                return Err(Diagnostic::new(token.span, "path quantifiers cannot be nested"));
            }
            (_, "deadlock") if self.dialect() == Dialect::Query => Kind::Deadlock,
            (TokenKind::Word | TokenKind::Quoted, _) => {
                return Ok(Node::new(Kind::Name(self.name()?.text), token.span));
            }
            (_, "(") => {
                let conditional = tchecker && self.peek(1).text == "if";
                let rule = if conditional { Self::if_then_else } else { Self::expression };
                let inner = self.between(["(", ")"], rule)?;
                return Ok(Node { span: self.since(token.span), ..inner });
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(Node::new(kind, token.span))
    }

    /// Whether the next word is followed by `<>` or `[]`.
    fn at_path_operator(&self) -> bool {
        matches!([self.peek(1).text, self.peek(2).text], ["<>", _] | ["[", "]"])
    }

    fn if_then_else(&mut self) -> Result<Node<'a>> {
        let start = self.token.span;
        let condition = self.between(["if", "then"], Self::expression)?;
        let then = self.expression()?;
        self.expect("else")?;
        let parts = Box::new([condition, then, self.expression()?]);
        Ok(Node::new(Kind::Conditional(parts), self.since(start)))
    }
}

fn step(sign: &str) -> BinaryOp {
    if sign == "++" { BinaryOp::Add } else { BinaryOp::Subtract }
}

impl<'a> Node<'a> {
    /// `first`, and then each term added or subtracted. The tree of a long sum stays shallow.
    pub fn sum(first: Self, mut rest: Vec<(BinaryOp, Self)>) -> Self {
        if rest.len() < LONG_SUM {
            return rest.into_iter().fold(first, |sum, (op, term)| Self::binary(op, sum, term));
        }
        let mut tail = rest.split_off(rest.len() / 2);
        let (op, head) = tail.remove(0);
        if op == BinaryOp::Subtract {
            for (sign, _) in &mut tail {
                *sign = if *sign == BinaryOp::Add { BinaryOp::Subtract } else { BinaryOp::Add };
            }
        }
        Self::binary(op, Self::sum(first, rest), Self::sum(head, tail))
    }
}
