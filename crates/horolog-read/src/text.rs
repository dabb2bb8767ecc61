//! Decoded pieces of a file that remember where each of their bytes came from.

use std::borrow::Cow;
use std::ops::Range;

use horolog_model::{FileId, Span};

use crate::syntax::tree::Name;

/// A piece of a file, with escapes resolved.
#[derive(Clone, Debug)]
pub(crate) struct Text<'a> {
    content: Cow<'a, str>,
    origin: Span,
    /// Rising pairs of an offset in `content` and its offset in the file. Between two pairs, and
    /// before the first, the content is a verbatim copy.
    jumps: Vec<(u32, u32)>,
}

impl<'a> Text<'a> {
    /// The bytes `range` of a file, as they stand.
    pub fn verbatim(file: FileId, source: &'a str, range: Range<usize>) -> Self {
        Self {
            content: Cow::Borrowed(&source[range.clone()]),
            origin: Span::new(file, range),
            jumps: Vec::new(),
        }
    }

    /// A text with no place of its own: every part of it maps to `blame`.
    pub fn detached(content: Cow<'a, str>, blame: Span) -> Self {
        Self { content, origin: blame, jumps: vec![DETACHED] }
    }

    /// Appends `piece`, which the file spells as the bytes `range`: verbatim, or as one escape.
    pub fn push(&mut self, piece: Cow<'a, str>, range: Range<usize>) {
        if self.content.is_empty() {
            self.origin.start = range.start as u32;
            self.content = piece;
        } else {
            self.jumps.push((self.content.len() as u32, range.start as u32));
            self.content.to_mut().push_str(&piece);
        }
        self.origin.end = range.end as u32;
    }

    pub fn into_owned(self) -> Text<'static> {
        let content = Cow::Owned(self.content.into_owned());
        Text { content, origin: self.origin, jumps: self.jumps }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn as_name(&self) -> Name<'_> {
        Name { text: &self.content, span: self.origin }
    }

    /// The bytes `range` of the content.
    pub fn slice(&self, range: Range<usize>) -> Text<'_> {
        let passed = |at: usize| self.jumps.partition_point(|&(from, _)| from as usize <= at);
        let inside = &self.jumps[passed(range.start)..passed(range.end)];
        Text {
            content: Cow::Borrowed(&self.content[range.clone()]),
            jumps: inside.iter().map(|&(from, to)| (from - range.start as u32, to)).collect(),
            origin: self.span(range),
        }
    }

    /// The text for display: trimmed, and with plain line ends.
    pub fn shown(&self) -> String {
        let text = self.content.trim();
        if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.to_owned()
        }
    }

    /// Where the whole text stands.
    pub fn origin(&self) -> Span {
        self.origin
    }

    /// Where the bytes `range` of the content stand.
    #[inline]
    pub fn span(&self, range: Range<usize>) -> Span {
        if self.jumps.first() == Some(&DETACHED) {
            return self.origin;
        }
        Span { start: self.offset(range.start), end: self.offset(range.end), ..self.origin }
    }

    #[inline]
    fn offset(&self, at: usize) -> u32 {
        if at == self.content.len() {
            return self.origin.end;
        }
        let passed = self.jumps.partition_point(|&(from, _)| from as usize <= at);
        let (from, to) = self.jumps[..passed].last().copied().unwrap_or((0, self.origin.start));
        to + (at as u32 - from)
    }
}

const DETACHED: (u32, u32) = (u32::MAX, u32::MAX);
