//! Splits a HOA file into tokens.

use std::ops::Range;

use crate::error::{Result, invalid, unsupported};
use crate::proposition::{Proposition, skip_blanks, unquote};

/// How deep parentheses may nest.
pub(super) const MAX_NESTING: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name with a colon, given without it.
    Header(&'a str),
    Name(&'a str),
    Alias(&'a str),
    Number(u32),
    String,
    /// Punctuation, `--BODY--` or `--END--`.
    Symbol(&'a str),
    EndOfFile,
}

/// The tokens of one automaton, and a position in them.
pub(super) struct Tokens<'a> {
    text: &'a str,
    /// The last is the end of the file.
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    /// How many of the tokens are strings.
    pub strings: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut tokens = Vec::new();
        let (mut start, mut finished) = (skip_blanks(text, 0)?, 0);
        while start < text.len() {
            let (token, length) = token_at(text, start)?;
            let span = start..start + length;
            start = skip_blanks(text, span.end)?;
            tokens.push((token, span.clone()));
            match token {
                Token::Symbol("--END--") => finished = tokens.len(),
                Token::Symbol("--ABORT--") if finished == 0 && start == text.len() => {
                    return invalid("the writer of this automaton aborted it", span);
                }
                Token::Symbol("--ABORT--") => tokens.truncate(finished),
                _ => {}
            }
        }
        tokens.push((Token::EndOfFile, text.len()..text.len()));
        let strings = tokens.iter().filter(|token| token.0 == Token::String).count() as u32;
        Ok(Self { text, tokens, at: 0, strings })
    }

    /// A bound on the levels of recursion that the expressions and their labels need.
    pub fn depth(&self) -> usize {
        let parentheses = self.tokens.iter().filter(|token| token.0 == Token::Symbol("("));
        (self.strings as usize) + 2 * parentheses.take(MAX_NESTING).count()
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.at].0
    }

    /// The bytes of the next token.
    pub fn span(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    /// Passes the next token, which is not the end of the file.
    pub fn advance(&mut self) {
        self.at += 1;
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek() == Token::Symbol(symbol);
        self.at += usize::from(found);
        found
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek() {
            Token::EndOfFile => "the end of the file".to_owned(),
            Token::String => "a string".to_owned(),
            _ => format!("`{}`", &self.text[self.span()]),
        };
        invalid(format!("expected {what}, found {found}"), self.span())
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    pub fn number(&mut self, what: &str) -> Result<u32> {
        let Token::Number(number) = self.peek() else { return self.expected(what) };
        self.advance();
        Ok(number)
    }

    /// The number of a `thing`, of which there are `count` if that is known.
    pub fn index(&mut self, thing: &str, count: Option<u32>) -> Result<u32> {
        let span = self.span();
        let Token::Number(index) = self.peek() else {
            return self.expected(&format!("the number of some {thing}"));
        };
        self.advance();
        check_index(thing, index, count, span)
    }

    /// A state to start in or go to.
    pub fn target(&mut self, count: Option<u32>) -> Result<u32> {
        let state = self.index("state", count)?;
        if self.peek() == Token::Symbol("&") {
            return unsupported("alternating automata are not supported", self.span());
        }
        Ok(state)
    }

    pub fn string(&mut self) -> Result<Option<Proposition>> {
        if self.peek() != Token::String {
            return Ok(None);
        }
        let start = self.span().start;
        self.advance();
        unquote(self.text, start).map(Some)
    }
}

pub(super) fn check_index(
    thing: &str,
    index: u32,
    count: Option<u32>,
    span: Range<usize>,
) -> Result<u32> {
    match count {
        Some(count) if index >= count => {
            invalid(format!("there is no {thing} {index}: the header declares {count}"), span)
        }
        _ => Ok(index),
    }
}

/// The token that starts at `start`, and its length.
fn token_at(text: &str, start: usize) -> Result<(Token<'_>, usize)> {
    const SYMBOLS: [&str; 12] =
        ["[", "]", "&", "!", "|", "{", "}", "(", ")", "--BODY--", "--END--", "--ABORT--"];
    let rest = &text[start..];
    let run = |from: usize, inside: fn(&u8) -> bool| {
        &rest[..from + rest.bytes().skip(from).take_while(inside).count()]
    };
    let name = || run(1, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte));
    Ok(match rest.as_bytes()[0] {
        b'"' => (Token::String, unquote(text, start)?.span.end + 1 - start),
        b'@' if name().len() > 1 => (Token::Alias(name()), name().len()),
        b'0'..=b'9' => {
            let digits = run(0, u8::is_ascii_digit);
            let Ok(number) = digits.parse() else {
                return invalid("this number is too large", start..start + digits.len());
            };
            (Token::Number(number), digits.len())
        }
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => match name() {
            name if rest[name.len()..].starts_with(':') => (Token::Header(name), name.len() + 1),
            name => (Token::Name(name), name.len()),
        },
        _ => match SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            Some(symbol) => (Token::Symbol(symbol), symbol.len()),
            None => {
                let stray = &rest[..rest.ceil_char_boundary(1)];
                return invalid(
                    format!("unexpected character {stray:?}"),
                    start..start + stray.len(),
                );
            }
        },
    })
}
