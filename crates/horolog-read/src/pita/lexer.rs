//! The tokens of the `.pita` format.

use horolog_model::Span;

const KEYWORDS: [&str; 30] = [
    "A", "E", "U", "accepts", "and", "aux", "clock", "const", "deadlock", "do", "exists", "false",
    "final", "forall", "imply", "in", "inf", "initial", "language", "level", "not", "on", "or",
    "param", "query", "runs", "state", "true", "when", "while",
];

/// Each symbol comes before its prefixes.
const SYMBOLS: [&str; 26] = [
    "-->", "->", ":=", "<=", ">=", "==", "!=", "<>", "&&", "||", "<", ">", "=", "!", "+", "-", "*",
    "/", "^", "(", ")", "[", "]", ",", ";", ".",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Keyword,
    Symbol,
    Number,
    /// Text in double quotes, with the quotes.
    Quoted,
    /// A character that starts no token.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// All tokens of `text`, which starts at `origin`, and one of the kind [`Kind::End`].
pub(super) fn tokens(origin: Span, text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    loop {
        rest = rest.trim_start();
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| !matches!(c, '\n' | '\r'));
            continue;
        }
        let (kind, len) = first_token(rest);
        let start = origin.start as usize + text.len() - rest.len();
        tokens.push(Token {
            kind,
            text: &rest[..len],
            span: Span::new(origin.file, start..start + len),
        });
        if kind == Kind::End {
            return tokens;
        }
        rest = &rest[len..];
    }
}

fn first_token(text: &str) -> (Kind, usize) {
    let run = |from: usize, test: fn(char) -> bool| {
        text.len() - text[from..].trim_start_matches(test).len()
    };
    match text.chars().next() {
        None => (Kind::End, 0),
        Some('0'..='9') => {
            let whole = run(0, |c| c.is_ascii_digit());
            let point = usize::from(text[whole..].starts_with('.'));
            let end = run(whole + point, |c| c.is_ascii_digit());
            (Kind::Number, if end > whole + point { end } else { whole })
        }
        Some('A'..='Z' | 'a'..='z' | '_') => {
            let len = run(0, |c| c.is_ascii_alphanumeric() || c == '_');
            (if KEYWORDS.contains(&&text[..len]) { Kind::Keyword } else { Kind::Name }, len)
        }
        Some('"') => text[1..].find('"').map_or((Kind::Stray, 1), |len| (Kind::Quoted, len + 2)),
        Some(other) => match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => (Kind::Symbol, symbol.len()),
            None => (Kind::Stray, other.len_utf8()),
        },
    }
}
