//! JSON with the place of every value. As in Munta, a string may hold control characters.

use horolog_model::{Diagnostic, FileId, Span};

use crate::text::Text;
use crate::{Result, limits};

pub(super) struct Json<'a> {
    shape: Shape<'a>,
    /// A whole number or string, or an opening bracket.
    pub span: Span,
}

enum Shape<'a> {
    /// A number, `true`, `false` or `null`.
    Word(&'a str),
    String(Text<'a>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Text<'a>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn parse(file: FileId, source: &'a str) -> Result<Self> {
        let mut scanner = Scanner { file, source, at: 0 };
        let json = scanner.value(0)?;
        if scanner.next().is_some() {
            Err(scanner.expected("the end of the file"))
        } else {
            Ok(json)
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.span, format!("expected {what}"))
    }

    pub fn optional(&self, key: &str) -> Result<Option<&Self>> {
        let Shape::Object(members) = &self.shape else { return Err(self.expected("an object")) };
        let mut found = members.iter().filter(|(own, _)| own.as_str() == key);
        match (found.next(), found.next()) {
            (_, Some((again, _))) => {
                Err(Diagnostic::new(again.origin(), format!("`{key}` is given twice")))
            }
            (first, None) => Ok(first.map(|(_, value)| value)),
        }
    }

    pub fn member(&self, key: &str) -> Result<&Self> {
        self.optional(key)?
            .ok_or_else(|| Diagnostic::new(self.span, format!("this object lacks `{key}`")))
    }

    pub fn items(&self) -> Result<&[Self]> {
        if let Shape::Array(items) = &self.shape { Ok(items) } else { Err(self.expected("a list")) }
    }

    /// The items of a list that may be left out.
    pub fn optional_items(&self, key: &str) -> Result<&[Self]> {
        self.optional(key)?.map_or(Ok(&[]), Self::items)
    }

    pub fn text(&self) -> Result<&Text<'a>> {
        if let Shape::String(text) = &self.shape {
            Ok(text)
        } else {
            Err(self.expected("a string"))
        }
    }

    pub fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T> {
        match self.shape {
            Shape::Word(digits) if let Ok(number) = digits.parse() => Ok(number),
            _ => Err(self.expected(what)),
        }
    }
}

struct Scanner<'a> {
    file: FileId,
    source: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Skips blanks, and gives the byte after them.
    fn next(&mut self) -> Option<u8> {
        self.at = self.source.len() - self.source[self.at..].trim_start().len();
        self.source.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, symbol: u8) -> bool {
        let found = self.next() == Some(symbol);
        self.at += usize::from(found);
        found
    }

    fn here(&self) -> Span {
        Span::new(self.file, self.at..self.source.ceil_char_boundary(self.at + 1))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::new(self.here(), format!("malformed JSON: expected {what}"))
    }

    fn value(&mut self, depth: usize) -> Result<Json<'a>> {
        let first = self.next();
        let span = self.here();
        limits::NESTING.check(depth, span)?;
        let shape = match first {
            Some(b'[') => Shape::Array(self.list(b']', |scanner| scanner.value(depth + 1))?),
            Some(b'{') => Shape::Object(self.list(b'}', |scanner| {
                let key = scanner.string()?;
                if scanner.eat(b':') {
                    Ok((key, scanner.value(depth + 1)?))
                } else {
                    Err(scanner.expected("`:`"))
                }
            })?),
            Some(b'"') => Shape::String(self.string()?),
            _ => {
                let rest = &self.source[self.at..];
                let mut words =
                    rest.split(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
                let is_value = |word: &&str| {
                    matches!(*word, "true" | "false" | "null") || word.parse::<f64>().is_ok()
                };
                let word = words.next().filter(is_value).ok_or_else(|| self.expected("a value"))?;
                self.at += word.len();
                Shape::Word(word)
            }
        };
        let end = if matches!(first, Some(b'[' | b'{')) { span.end } else { self.at as u32 };
        Ok(Json { shape, span: Span { end, ..span } })
    }

    fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", close as char)));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn string(&mut self) -> Result<Text<'a>> {
        if self.next() != Some(b'"') {
            return Err(self.expected("a string"));
        }
        let unclosed = self.here();
        self.at += 1;
        let mut text = Text::verbatim(self.file, self.source, self.at..self.at);
        loop {
            let rest = &self.source[self.at..];
            let plain = rest.find(['"', '\\', '\n']).filter(|&end| !rest[end..].starts_with('\n'));
            let plain =
                plain.ok_or_else(|| Diagnostic::new(unclosed, "this string is never closed"))?;
            text.push(rest[..plain].into(), self.at..self.at + plain);
            self.at += plain;
            // Munta has no escapes, but other programs that write its files do.
            let (character, len) = match rest.as_bytes()[plain..] {
                [b'"', ..] => break,
                [_, b'n' | b'r' | b't', ..] => (' ', 2),
                [_, quoted @ (b'"' | b'\\' | b'/'), ..] => (quoted.into(), 2),
                [_, b'u', ..] if let Some(escape) = unicode_escape(&rest[plain..]) => escape,
                _ => ('\\', 1),
            };
            text.push(character.to_string().into(), self.at..self.at + len);
            self.at += len;
        }
        self.at += 1;
        Ok(text)
    }
}

/// The character that `text` starts to spell as `\uXXXX`, or as two of those, and their length.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    const LEN: usize = r"\uXXXX".len();
    let unit = |at| u16::from_str_radix(text.get(at..at + LEN)?.strip_prefix(r"\u")?, 16).ok();
    let character = char::decode_utf16([0, LEN].into_iter().map_while(unit)).next()?.ok()?;
    Some((character, LEN * character.len_utf16()))
}
