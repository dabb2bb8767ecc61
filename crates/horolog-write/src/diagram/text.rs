//! Labels as lines of text, and the room that these need.

use horolog_model::{Label, Point};
use unicode_width::UnicodeWidthStr;

use super::scene::point;

/// The height of a line of text, and a generous mean for the width of its letters.
pub(super) const LINE: f64 = 15.0;
const LETTER: f64 = 7.2;
/// The room around a text.
pub(super) const GAP: f64 = 7.0;
/// Where the user has given a text no place, its lines are broken to about this many letters.
const COLUMNS: usize = 32;

/// The kinds of label that are drawn. Others, such as test code, show only in tooltips.
const KINDS: [&str; 9] = [
    "name",
    "invariant",
    "select",
    "guard",
    "synchronisation",
    "assignment",
    "probability",
    "exponentialrate",
    "note",
];

/// One line.
pub(super) struct Text {
    pub kind: &'static str,
    pub content: String,
    /// The top left corner, or the middle of the top if `centred`.
    pub at: Point,
    pub centred: bool,
}

pub(super) fn text_width(text: &str) -> f64 {
    LETTER * text.width() as f64
}

/// `line` in parts of about [`COLUMNS`] letters. A clause is broken only if it is longer than that.
fn broken(line: &str) -> Vec<String> {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut previous = ' ';
    let clauses = line.split_inclusive(|letter| {
        let pair = (std::mem::replace(&mut previous, letter), letter);
        matches!(pair, (_, ',' | ';') | ('&', '&') | ('|', '|'))
    });
    let pieces = clauses.flat_map(|clause| {
        let is_long = clause.trim().width() > COLUMNS;
        clause.split_inclusive(move |letter| is_long && letter == ' ')
    });
    let mut parts: Vec<String> = Vec::new();
    for piece in pieces {
        match parts.last_mut() {
            Some(open) if open.trim_start().width() + piece.trim_end().width() <= COLUMNS => {
                *open += piece;
            }
            _ => parts.push(piece.into()),
        }
    }
    parts.iter().map(|part| part.trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

/// Lines of text, each with its kind.
pub(super) struct Block(pub Vec<(&'static str, String)>);

impl Block {
    /// The labels one below the other, with long lines broken.
    pub fn wrapped<'l>(labels: impl IntoIterator<Item = &'l Label>) -> Self {
        let mut lines = Vec::new();
        for label in labels {
            let Some(kind) = KINDS.into_iter().find(|&kind| kind == label.kind) else { continue };
            lines.extend(label.text.lines().flat_map(broken).map(|line| (kind, line)));
        }
        Self(lines)
    }

    /// A label with the user's own line breaks.
    pub fn verbatim(label: &Label) -> Self {
        let kind = KINDS.into_iter().chain(["comments"]).find(|&kind| kind == label.kind);
        Self(label.text.lines().filter_map(|line| Some((kind?, line.trim().to_owned()))).collect())
    }

    pub fn width(&self) -> f64 {
        self.0.iter().map(|(_, line)| text_width(line)).fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        LINE * self.0.len() as f64
    }

    pub fn place(self, at: Point, centred: bool) -> impl Iterator<Item = Text> {
        self.0.into_iter().zip(0..).map(move |((kind, content), row)| Text {
            kind,
            content,
            at: point(at.x, at.y + LINE * f64::from(row)),
            centred,
        })
    }
}
