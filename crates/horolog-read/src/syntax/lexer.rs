//! Splits a text into tokens.

use horolog_model::Span;

use crate::text::Text;

/// The languages that share the lexer and the expression parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Uppaal,
    /// UPPAAL's syntax up to version 3.
    Uppaal3,
    Query,
    Tchecker,
    Munta,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A name or a keyword.
    Word,
    /// A name in backquotes.
    Quoted,
    Integer,
    Real,
    String,
    /// An operator, or any other character.
    Symbol,
    /// The opening of a comment, string or quoted name that never ends.
    Unclosed,
    End,
}

/// A token. Its text includes any quotes, so that no quoted name equals a keyword.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// Where it starts in the decoded text.
    pub offset: usize,
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    pub text: &'a Text<'a>,
    pub dialect: Dialect,
    content: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a Text<'a>, dialect: Dialect) -> Self {
        Self { text, dialect, content: text.as_str(), at: 0 }
    }

    pub fn next_token(&mut self) -> Token<'a> {
        self.skip_blanks();
        let start = self.at;
        let rest = &self.content[start..];
        let (kind, len) = self.measure(rest);
        self.at = if kind == TokenKind::Unclosed { self.content.len() } else { start + len };
        Token { kind, text: &rest[..len], span: self.text.span(start..start + len), offset: start }
    }

    fn skip_blanks(&mut self) {
        let c_comments = !matches!(self.dialect, Dialect::Tchecker | Dialect::Munta);
        loop {
            let rest = &self.content[self.at..];
            let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
            self.at += match rest.as_bytes() {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'#', ..] if self.dialect == Dialect::Tchecker => line(),
                [b'/', b'/', ..] if c_comments => line(),
                [b'/', b'*', ..] if c_comments => match rest[2..].find("*/") {
                    Some(inside) => inside + 4,
                    None => return,
                },
                [b'\\', ..] if c_comments && rest[1..line()].trim().is_empty() => 1,
                [0x80..=0xff, ..] => match rest.chars().next() {
                    Some(blank) if blank.is_whitespace() => blank.len_utf8(),
                    _ => return,
                },
                _ => return,
            };
        }
    }

    fn measure(&self, rest: &str) -> (TokenKind, usize) {
        let bytes = rest.as_bytes();
        let Some(first) = rest.chars().next() else { return (TokenKind::End, 0) };
        let enclosed = |kind| match rest[1..].find(first) {
            Some(inside) => (kind, inside + 2),
            None => (TokenKind::Unclosed, 1),
        };
        match first {
            'a'..='z' | 'A'..='Z' | '_' => (TokenKind::Word, self.word(bytes)),
            '$' if self.dialect == Dialect::Tchecker => (TokenKind::Word, self.word(bytes)),
            '0'..='9' => self.number(bytes),
            '"' => enclosed(TokenKind::String),
            '`' if self.dialect == Dialect::Query => enclosed(TokenKind::Quoted),
            '/' if rest.starts_with("/*") => (TokenKind::Unclosed, 2),
            _ => (TokenKind::Symbol, self.operator(bytes).unwrap_or(first.len_utf8())),
        }
    }

    fn word(&self, bytes: &[u8]) -> usize {
        let extra = match self.dialect {
            Dialect::Tchecker => [b'.', b'$'],
            Dialect::Munta => [b'-', b'-'],
            _ => [b'#', b'$'],
        };
        let inside = |b: &&u8| b.is_ascii_alphanumeric() || **b == b'_' || extra.contains(b);
        let len = bytes.iter().take_while(inside).count();
        // The dashes of an arrow belong to the arrow.
        let dashes = bytes[..len].iter().rev().take(2).take_while(|&&b| b == b'-').count();
        if bytes.get(len) == Some(&b'>') { len - dashes } else { len }
    }

    fn number(&self, bytes: &[u8]) -> (TokenKind, usize) {
        let digits = |from: usize| bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
        let whole = digits(0);
        let mut len = whole;
        match self.dialect {
            Dialect::Munta if matches!(bytes.get(len), Some(b'a'..=b'z' | b'A'..=b'Z' | b'_')) => {
                return (TokenKind::Word, self.word(bytes));
            }
            Dialect::Munta | Dialect::Tchecker => return (TokenKind::Integer, len),
            _ => {}
        }
        if let [b'.', b'0'..=b'9', ..] = bytes[len..] {
            len += 1 + digits(len + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            bytes[len..]
        {
            len += 2 + digits(len + 2);
        }
        (if len == whole { TokenKind::Integer } else { TokenKind::Real }, len)
    }

    /// The length of the operator, if it has several characters.
    fn operator(&self, bytes: &[u8]) -> Option<usize> {
        let dialect = self.dialect;
        Some(match bytes {
            [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            _ if dialect == Dialect::Tchecker => return None,
            [b'-', b'-', b'>', ..] if matches!(dialect, Dialect::Query | Dialect::Munta) => 3,
            [b'-', b'>', ..] | [b':', b'=', ..] | [b'<', b'>', ..] => 2,
            _ if dialect == Dialect::Munta => return None,
            [b'-', b'u', b'-', b'>', ..] => 4,
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'|' | b'&' | b'^', b'=', ..] => 2,
            [b'<' | b'>', b'?', ..] => 2,
            [a @ (b'+' | b'-' | b'*' | b'<' | b'>'), b, ..] if a == b => 2,
            [b'=', b'<' | b'>', ..] if dialect == Dialect::Uppaal3 => 2,
            _ => return None,
        })
    }
}
