//! The user's text, such that markup and graph languages show it rather than obey it.

use std::borrow::Cow;

/// `text` without the characters that XML forbids even as references.
fn printable(text: &str) -> String {
    let is_forbidden = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_forbidden, "\u{fffd}")
}

/// For the content of an element or a quoted attribute, in XML or HTML.
pub(crate) fn markup(text: &str) -> Cow<'static, str> {
    quick_xml::escape::escape(printable(text))
}

/// A string of DOT with its quotes. Graphviz expands entities and backslashes in labels.
pub(crate) fn dot_string(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\n', "\\n"))
}
