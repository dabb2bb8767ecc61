//! The texts of queries, and files of them.

use horolog_model::{Diagnostic, FileId, Sources, Span};

use crate::syntax::{Dialect, Parser, TokenKind};
use crate::text::Text;
use crate::{Result, source_text};

/// The text of one query, with the map back into its file.
#[derive(Clone, Debug)]
pub struct QueryText {
    pub(crate) text: Text<'static>,
    pub(super) dialect: Dialect,
}

impl QueryText {
    /// All of a text, such as a query from the command line.
    pub fn whole(sources: &Sources, file: FileId) -> Self {
        let source = &sources.file(file).text;
        let text = Text::verbatim(file, source, 0..source.len()).into_owned();
        Self { text, dialect: Dialect::Query }
    }

    /// A query that a model holds, unless it has nothing but blanks and comments.
    pub(crate) fn stored(text: Text, dialect: Dialect) -> Option<Self> {
        let blank = Parser::new(&text, dialect).at_end();
        (!blank).then(|| Self { text: text.into_owned(), dialect })
    }

    /// The query on one line, with one space wherever blanks or comments part its tokens.
    pub fn text(&self) -> String {
        let (text, mut parser) = (&self.text, Parser::new(&self.text, self.dialect));
        let mut line = String::new();
        let mut end = parser.token.offset;
        while !parser.at_end() {
            let token = parser.advance();
            if token.offset > end {
                line.push(' ');
            }
            let unclosed = token.kind == TokenKind::Unclosed;
            line.push_str(if unclosed {
                text.as_str()[token.offset..].trim_end()
            } else {
                token.text
            });
            end = token.offset + token.text.len();
        }
        line.replace(['\n', '\r'], " ")
    }

    /// The query with blanks for its comments and continuations, so that no token moves.
    pub(crate) fn blanked(&self) -> String {
        let mut parser = Parser::new(&self.text, self.dialect);
        let mut blanked = String::new();
        while !parser.at_end() {
            let token = parser.advance();
            blanked.extend(std::iter::repeat_n(' ', token.offset - blanked.len()));
            if token.kind == TokenKind::Unclosed {
                return blanked + &self.text.as_str()[token.offset..];
            }
            blanked.push_str(token.text);
        }
        blanked
    }

    /// Where the query stands, without the comments around it.
    pub fn span(&self) -> Span {
        let mut parser = Parser::new(&self.text, self.dialect);
        let start = parser.token.span;
        while !parser.at_end() {
            parser.advance();
        }
        parser.since(start)
    }
}

/// The queries of a `.q` file: one on each line, which a backslash at its end continues.
///
/// # Errors
/// If a comment is never closed, or the file is too large.
pub fn query_file(sources: &Sources, file: FileId) -> Result<Vec<QueryText>> {
    let source = source_text(sources, file)?;
    let whole = Text::verbatim(file, source, 0..source.len());
    let mut queries = Vec::new();
    let mut line_start = 0;
    while line_start < source.len() {
        let line_end = line_start
            + logical_line(&source[line_start..]).map_err(|comment| {
                let start = line_start + comment;
                Diagnostic::new(whole.span(start..start + 2), "this comment is never closed")
            })?;
        let line = Text::verbatim(file, source, line_start..line_end);
        queries.extend(QueryText::stored(line, Dialect::Query));
        line_start = line_end + 1;
    }
    Ok(queries)
}

/// The length of the first line, through comments and continuations, or where an endless comment
/// starts.
fn logical_line(text: &str) -> std::result::Result<usize, usize> {
    let mut at = 0;
    loop {
        let Some(skipped) = text[at..].find(['\n', '\r', '\\', '/', '"', '`']) else {
            return Ok(text.len());
        };
        at += skipped;
        let rest = &text[at..];
        let line = || &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        at += match rest.as_bytes() {
            [b'\n' | b'\r', ..] => return Ok(at),
            [b'/', b'/', ..] => return Ok(at + line().len()),
            [b'/', b'*', ..] => rest[2..].find("*/").ok_or(at)? + 4,
            [b'\\', ..] => {
                let after = rest[1..].trim_start_matches([' ', '\t']);
                let next = after.strip_prefix("\r\n").or(after.strip_prefix(['\n', '\r']));
                next.map_or(1, |next| rest.len() - next.len())
            }
            [quote @ (b'"' | b'`'), ..] => match rest[1..].find([char::from(*quote), '\n', '\r']) {
                Some(inside) if rest.as_bytes()[inside + 1] == *quote => inside + 2,
                _ => 1,
            },
            _ => 1,
        };
    }
}
