//! Atomic propositions, and the quoting and comments that formulas and HOA files share.

use std::ops::Range;

use crate::error::{Result, invalid};

/// An atomic proposition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposition {
    /// The text, without quotes and escapes.
    pub text: String,
    /// The bytes of its first occurrence, quotes excluded.
    pub span: Range<usize>,
}

/// Whether proposition `index` holds in `letter`. Words that are left off count as zero.
#[inline]
pub(crate) fn holds(letter: &[u64], index: u32) -> bool {
    letter.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
}

/// Reads the string whose opening quote is at `start`. A backslash protects the next character.
pub(crate) fn unquote(source: &str, start: usize) -> Result<Proposition> {
    let mut text = String::new();
    let mut characters = source[start + 1..].char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '"' => return Ok(Proposition { text, span: start + 1..start + 1 + offset }),
            '\\' => text.extend(characters.next().map(|(_, protected)| protected)),
            _ => text.push(character),
        }
    }
    invalid("this string has no closing quote", start..source.len())
}

/// The inverse of [`unquote`]. DOT quotes in the same way.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The first position from `at` on that is in no white space and no comment. Comments nest.
pub(crate) fn skip_blanks(source: &str, mut at: usize) -> Result<usize> {
    loop {
        let rest = source[at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = source.len() - rest.len();
        if !rest.starts_with("/*") {
            return Ok(start);
        }
        at = start + 2;
        let mut depth = 1;
        while depth > 0 {
            match source.as_bytes()[at..] {
                [] => return invalid("this comment has no closing `*/`", start..start + 2),
                [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
                _ => at += 1,
            }
        }
    }
}
