//! A cursor over tokens, with the steps that all grammars share.

use horolog_model::{Diagnostic, Span};

use super::lexer::{Dialect, Lexer, Token, TokenKind};
use super::tree::Name;
use crate::text::Text;
use crate::{Result, limits};

/// Cloning a parser is how it looks ahead.
#[derive(Clone)]
pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The next token.
    pub token: Token<'a>,
    /// The last token that was taken.
    pub previous: Span,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a Text<'a>, dialect: Dialect) -> Self {
        let mut lexer = Lexer::new(text, dialect);
        let token = lexer.next_token();
        Self { lexer, token, previous: token.span, depth: 0 }
    }

    /// Parses all of `text` with `rule`.
    pub fn whole<T>(
        text: &'a Text<'a>,
        dialect: Dialect,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Self::new(text, dialect);
        let parsed = rule(&mut parser)?;
        parser.finish()?;
        Ok(parsed)
    }

    /// The same, where a text without tokens gives `None`.
    pub fn unless_blank<T>(
        text: &'a Text<'a>,
        dialect: Dialect,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        Self::whole(text, dialect, |parser| (!parser.at_end()).then(|| rule(parser)).transpose())
    }

    pub fn text(&self) -> &'a Text<'a> {
        self.lexer.text
    }

    pub fn dialect(&self) -> Dialect {
        self.lexer.dialect
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.previous = self.token.span;
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    /// The token so many places after the next one.
    pub fn peek(&self, distance: usize) -> Token<'a> {
        let mut lexer = self.lexer.clone();
        (0..distance).fold(self.token, |_, _| lexer.next_token())
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub fn at_end(&self) -> bool {
        self.token.kind == TokenKind::End
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    /// Takes all of these tokens, or none.
    pub fn eat_all(&mut self, texts: &[&str]) -> bool {
        let found = texts.iter().enumerate().all(|(at, text)| self.peek(at).text == *text);
        found && texts.iter().all(|text| self.eat(text))
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn finish(&self) -> Result<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("the end")) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span, .. } = self.token;
        match kind {
            TokenKind::End => {
                Diagnostic::new(self.previous, format!("expected {what}, but the text ends"))
            }
            TokenKind::Unclosed if text == "/*" => {
                Diagnostic::new(span, "this comment is never closed")
            }
            TokenKind::Unclosed => Diagnostic::new(span, "this quote is never closed"),
            TokenKind::Symbol if text.starts_with(char::is_alphabetic) => {
                Diagnostic::new(span, format!("a name can have only ASCII letters, not `{text}`"))
            }
            _ => {
                let shown: String = text.chars().take(40).collect();
                let shown = shown.replace(char::is_control, "\u{fffd}");
                Diagnostic::new(span, format!("expected {what}, found `{shown}`"))
            }
        }
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        let Token { kind, text, span, .. } = self.token;
        let text = match kind {
            TokenKind::Word => text,
            TokenKind::Quoted => &text[1..text.len() - 1],
            _ => return Err(self.expected("a name")),
        };
        self.advance();
        Ok(Name { text, span })
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous)
    }

    /// Runs a rule that may call itself, within the limit on nesting.
    #[inline]
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth, self.token.span)?;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    /// One or more items with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What `rule` reads between two brackets.
    pub fn between<T>(
        &mut self,
        [open, close]: [&str; 2],
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let parsed = rule(self)?;
        self.expect(close)?;
        Ok(parsed)
    }

    /// Any number of items in parentheses, with commas between them.
    pub fn parenthesised_list<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.between(
            ["(", ")"],
            |p| if p.at(")") { Ok(Vec::new()) } else { p.separated(",", item) },
        )
    }

    /// Takes digits, as a number that has 32 bits once it has its sign.
    pub fn integer(&mut self, negative: bool) -> Result<i32> {
        if self.token.kind != TokenKind::Integer {
            return Err(self.expected("a number"));
        }
        let Token { text, span, .. } = self.advance();
        let value = text.parse::<i64>().ok().map(|value| if negative { -value } else { value });
        value
            .and_then(|value| i32::try_from(value).ok())
            .ok_or_else(|| Diagnostic::new(span, "this number does not fit in 32 bits"))
    }
}
