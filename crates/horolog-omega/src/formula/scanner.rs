//! The spellings of the operators, and a position in the text of a formula.

use std::ops::Range;

use super::Counts;
use crate::error::{Result, invalid};
use crate::proposition::skip_blanks;

/// The largest number in brackets, as in `X[n]` or `[*n]`.
const MAX_COUNT: u32 = 10_000;

/// Ways to write one thing. None is a prefix of a later one.
pub(super) type Spellings = &'static [&'static str];

pub(super) const NOT: Spellings = &["!", "~", "¬"];
/// Between regular expressions, this is the intersection with equal lengths.
pub(super) const AND: Spellings = &["&&", "/\\", "∧", "∩"];
pub(super) const OR: Spellings = &["||", "|", "\\/", "+", "∨", "∪"];
pub(super) const XOR: Spellings = &["^", "⊕"];
pub(super) const EQUIVALENT: Spellings = &["<->", "<-->", "<=>", "↔", "⇔"];
pub(super) const ARROW: Spellings = &["->", "-->", "→", "⟶"];
pub(super) const DOUBLE_ARROW: Spellings = &["=>", "⇒", "⟹"];
pub(super) const CIRCLE: Spellings = &["()", "○", "◯", "Ⓧ"];
pub(super) const DIAMOND: Spellings = &["<>", "◇", "⋄", "♢"];
pub(super) const BOX: Spellings = &["[]", "□", "⬜", "◻"];

/// Always stands at the start of a token, or at the end.
pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the last token ended.
    pub end: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Ok(Self { text, at: skip_blanks(text, 0)?, end: 0 })
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, length: usize) -> Result<()> {
        self.end = self.at + length;
        self.at = skip_blanks(self.text, self.end)?;
        Ok(())
    }

    pub fn eat(&mut self, spellings: Spellings) -> Result<bool> {
        let length = prefix_length(self.rest(), spellings);
        length.map(|length| self.advance(length)).transpose().map(|found| found.is_some())
    }

    /// The name or number that starts here, if any.
    pub fn word(&self) -> &'a str {
        let inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
        &self.rest()[..self.rest().bytes().take_while(inside).count()]
    }

    /// The bytes from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.end
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let token = &self.rest()[..self.rest().ceil_char_boundary(self.word().len().max(1))];
        let found = match token {
            "" => "the end of the formula".to_owned(),
            "“" | "”" | "„" | "'" => {
                format!("`{token}`; a proposition goes in plain double quotes")
            }
            _ => format!("`{token}`"),
        };
        invalid(format!("expected {what}, found {found}"), self.at..self.at + token.len())
    }

    pub fn close(&mut self, bracket: Spellings) -> Result<()> {
        if self.eat(bracket)? { Ok(()) } else { self.expected(&format!("`{}`", bracket[0])) }
    }

    pub fn count(&mut self) -> Result<Option<u32>> {
        let (start, length) = (self.at, self.rest().bytes().take_while(u8::is_ascii_digit).count());
        if length == 0 {
            return Ok(None);
        }
        match self.rest()[..length].parse() {
            Ok(count @ 0..=MAX_COUNT) => self.advance(length).map(|()| Some(count)),
            _ => invalid(format!("a count can be at most {MAX_COUNT}"), start..start + length),
        }
    }

    /// If the separator of a range follows, its upper end, which may be open.
    pub fn upper_end(&mut self) -> Result<Option<Option<u32>>> {
        if !self.eat(&["..", ":", ",", "to"])? {
            return Ok(None);
        }
        Ok(Some(if self.eat(&["$", "inf"])? { None } else { self.count()? }))
    }

    /// Reads a range and its closing bracket. `default` is meant if there is only the bracket, and
    /// gives a lower end that is left out.
    pub fn counts(&mut self, default: Counts) -> Result<Counts> {
        let start = self.at;
        let counts = match (self.count()?, self.upper_end()?) {
            (None, None) => default,
            (Some(count), None) => Counts::exactly(count),
            (min, Some(max)) => Counts { min: min.unwrap_or(default.min), max },
        };
        if counts.max.is_some_and(|max| max < counts.min) {
            return invalid("this range ends before it starts", self.since(start));
        }
        self.close(&["]"]).map(|()| counts)
    }
}

/// The length of the spelling that `text` starts with.
pub(super) fn prefix_length(text: &str, spellings: Spellings) -> Option<usize> {
    spellings.iter().find(|spelling| text.starts_with(**spelling)).map(|spelling| spelling.len())
}
