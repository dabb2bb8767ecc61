//! Cuts a `.tck` file into the fields and attributes of its declarations.

use std::ops::Range;

use horolog_model::{Diagnostic, FileId, Span};

use crate::Result;
use crate::syntax::tree::Name;

pub(super) struct Scanner<'a> {
    file: FileId,
    source: &'a str,
    at: usize,
}

/// `key:value`, where the value is a range of the file.
pub(super) struct Attribute<'a> {
    pub key: Name<'a>,
    pub value: Range<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(file: FileId, source: &'a str) -> Self {
        Self { file, source, at: 0 }
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Name<'a> {
        let start = self.at;
        self.at += self.source.as_bytes()[start..].iter().take_while(|&&b| wanted(b)).count();
        Name { text: &self.source[start..self.at], span: Span::new(self.file, start..self.at) }
    }

    /// Skips blanks and comments, and line ends too if `across_lines`.
    fn skip(&mut self, across_lines: bool) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\n' | b'\r') if across_lines => self.at += 1,
                Some(b'#') => _ = self.take_while(|byte| !matches!(byte, b'\n' | b'\r')),
                _ => return,
            }
        }
    }

    /// From `start` to here.
    pub fn since(&self, start: Span) -> Span {
        Span::new(self.file, start.start as usize..self.source[..self.at].trim_end().len())
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let (found, len) = match self.source[self.at..].chars().next() {
            None => ("the end of the file".into(), 0),
            Some('\n' | '\r') => ("the end of the line".into(), 0),
            Some(found) => (format!("`{}`", found.escape_debug()), found.len_utf8()),
        };
        let span = Span::new(self.file, self.at..self.at + len);
        Diagnostic::new(span, format!("expected {what}, found {found}"))
    }

    /// Moves to the next declaration, if there is one.
    pub fn next_declaration(&mut self) -> bool {
        self.skip(true);
        self.peek().is_some()
    }

    pub fn eat(&mut self, symbol: u8) -> bool {
        self.skip(false);
        let found = self.peek() == Some(symbol);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", symbol as char))) }
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        self.skip(false);
        if !self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            return Err(self.expected("a name"));
        }
        Ok(self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')))
    }

    /// `:name`
    pub fn name_field(&mut self) -> Result<Name<'a>> {
        self.expect(b':')?;
        self.name()
    }

    /// `:number`
    pub fn number_field(&mut self) -> Result<(i32, Span)> {
        self.expect(b':')?;
        self.skip(false);
        let number = self.take_while(|byte| byte.is_ascii_digit() || matches!(byte, b'+' | b'-'));
        match number.text.parse() {
            Ok(value) => Ok((value, number.span)),
            Err(_) if number.text.is_empty() => Err(self.expected("a number")),
            Err(_) => Err(Diagnostic::new(number.span, "expected a number that fits in 32 bits")),
        }
    }

    /// The rest of a declaration: its attributes, if any, and the end of the line.
    pub fn attributes(&mut self) -> Result<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        if self.eat(b'{') {
            let brace = Span::new(self.file, self.at - 1..self.at);
            self.skip(true);
            let unclosed = || Diagnostic::new(brace, "this `{` is never closed");
            while !self.eat(b'}') {
                if !attributes.is_empty() && !self.eat(b':') || self.peek().is_none() {
                    return Err(unclosed());
                }
                attributes.push(self.attribute().map_err(|error| {
                    // Without its brace, the list has swallowed the start of the next declaration.
                    let rest = self.source[self.at..].split('{').next().unwrap_or("");
                    if rest.contains('}') { error } else { unclosed() }
                })?);
            }
        }
        self.skip(false);
        match self.peek() {
            None | Some(b'\n' | b'\r') => Ok(attributes),
            _ => Err(self.expected("the end of the line")),
        }
    }

    fn attribute(&mut self) -> Result<Attribute<'a>> {
        self.skip(true);
        let key = self.name()?;
        self.skip(true);
        self.expect(b':')?;
        let start = self.at;
        loop {
            self.take_while(|byte| !matches!(byte, b':' | b'{' | b'}' | b'#'));
            if self.peek() != Some(b'#') {
                return Ok(Attribute { key, value: start..self.at });
            }
            self.skip(true);
        }
    }
}
