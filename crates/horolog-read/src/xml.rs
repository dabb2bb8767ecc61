//! XML as a tree whose texts know their place in the file. A DOCTYPE is skipped, never obeyed.

use std::borrow::Cow;
use std::ops::Range;

use horolog_model::{Diagnostic, FileId, Span};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::syntax::tree::Name;
use crate::text::Text;
use crate::{Result, limits};

pub(crate) struct Element<'a> {
    /// The name, without any namespace prefix.
    pub name: &'a str,
    /// The start tag.
    pub span: Span,
    pub children: Vec<Element<'a>>,
    /// Whether more than white space stands before, between or after the children.
    pub has_text: bool,
    attributes: Vec<(&'a str, Text<'a>)>,
    text: Text<'a>,
}

impl<'a> Element<'a> {
    pub fn attribute(&self, key: &str) -> Option<Name<'_>> {
        self.attributes.iter().find(|(own, _)| *own == key).map(|(_, value)| value.as_name())
    }

    pub fn required_attribute(&self, key: &str) -> Result<Name<'_>> {
        let missing = || format!("this `{}` lacks the attribute `{key}`", self.name);
        self.attribute(key).ok_or_else(|| Diagnostic::new(self.span, missing()))
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The child of this name, of which there may be only one.
    pub fn child(&self, name: &str) -> Result<Option<&Self>> {
        let mut found = self.children.iter().filter(|child| child.name == name);
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(Diagnostic::new(
                second.span,
                format!("a `{}` can have only one `{name}`", self.name),
            )),
            (first, None) => Ok(first),
        }
    }

    pub fn required_child(&self, name: &str) -> Result<&Self> {
        let missing = || format!("this `{}` has no `{name}`", self.name);
        self.child(name)?.ok_or_else(|| Diagnostic::new(self.span, missing()))
    }

    /// The content of an element that holds only text.
    pub fn text(&self) -> Result<&Text<'a>> {
        match self.children.first() {
            Some(child) => {
                Err(Diagnostic::new(child.span, "expected text; in XML, `<` is written `&lt;`"))
            }
            None => Ok(&self.text),
        }
    }
}

struct Builder<'a> {
    file: FileId,
    source: &'a str,
    /// The elements that are open, under a nameless one for the whole file.
    open: Vec<Element<'a>>,
}

/// The root element, which must have one of these names.
pub(crate) fn parse<'a>(file: FileId, source: &'a str, roots: &[&str]) -> Result<Element<'a>> {
    let mut builder = Builder { file, source, open: Vec::new() };
    builder.open.push(builder.element("", 0..0));
    let mut reader = Reader::from_str(source);
    // The reader skips a second byte-order mark, and leaves it out of its positions.
    let shift = source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len();
    loop {
        let start = reader.buffer_position() as usize + shift;
        let event = reader.read_event();
        let range = start..reader.buffer_position() as usize + shift;
        match event
            .map_err(|error| builder.malformed(reader.error_position() as usize + shift, error))?
        {
            Event::Start(tag) => builder.start(&tag, range)?,
            Event::Empty(tag) => builder.start(&tag, range).map(|()| builder.end())?,
            Event::End(_) => builder.end(),
            Event::Text(_) => builder.push(source[range.clone()].into(), range),
            Event::CData(_) => {
                let inside = range.start + "<![CDATA[".len()..range.end - "]]>".len();
                builder.push(source[inside.clone()].into(), inside);
            }
            Event::GeneralRef(_) => builder.push(builder.unescape(range.clone())?, range),
            Event::Eof => return builder.finish(roots),
            _ => {}
        }
    }
}

impl<'a> Builder<'a> {
    fn malformed(&self, at: usize, error: impl std::error::Error) -> Diagnostic {
        let start = self.source.floor_char_boundary(at);
        let span = Span::new(self.file, start..self.source.ceil_char_boundary(start + 1));
        let detail = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        let detail: String = detail.chars().filter(|c| !c.is_control()).take(200).collect();
        Diagnostic::new(span, format!("malformed XML: {detail}"))
    }

    fn element(&self, name: &'a str, tag: Range<usize>) -> Element<'a> {
        let text = Text::verbatim(self.file, self.source, tag.end..tag.end);
        Element {
            name,
            span: Span::new(self.file, tag),
            children: Vec::new(),
            has_text: false,
            attributes: Vec::new(),
            text,
        }
    }

    /// Where a slice that the reader borrowed from the source lies in it.
    fn locate(&self, slice: impl AsRef<[u8]>) -> Range<usize> {
        let start = slice.as_ref().as_ptr().addr() - self.source.as_ptr().addr();
        start..start + slice.as_ref().len()
    }

    fn unescape(&self, range: Range<usize>) -> Result<Cow<'a, str>> {
        let raw = &self.source[range.clone()];
        match raw
            .strip_prefix('&')
            .and_then(|rest| escape::resolve_xml_entity(rest.strip_suffix(';')?))
        {
            Some(character) => Ok(character.into()),
            None => escape::unescape(raw).map_err(|_| self.unknown_entity(range)),
        }
    }

    fn unknown_entity(&self, range: Range<usize>) -> Diagnostic {
        let message = "this is none of XML's own entities; `&` itself is written `&amp;`";
        Diagnostic::new(Span::new(self.file, range), message)
    }

    fn start(&mut self, tag: &BytesStart, range: Range<usize>) -> Result<()> {
        let name = &self.source[self.locate(tag.local_name().into_inner())];
        let mut element = self.element(name, range.clone());
        limits::NESTING.check(self.open.len(), element.span)?;
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| self.malformed(range.start, error))?;
            let value = self.locate(&*attribute.value);
            let normal = attribute.normalized_value(XmlVersion::Implicit1_0);
            let text = match normal.map_err(|_| self.unknown_entity(value.clone()))? {
                Cow::Borrowed(_) => Text::verbatim(self.file, self.source, value),
                Cow::Owned(changed) => Text::detached(changed.into(), Span::new(self.file, value)),
            };
            element.attributes.push((&self.source[self.locate(attribute.key.into_inner())], text));
        }
        self.open.push(element);
        Ok(())
    }

    /// The reader has checked that the tags match.
    fn end(&mut self) {
        if let (Some(element), Some(parent)) = (self.open.pop(), self.open.last_mut()) {
            parent.children.push(element);
        }
    }

    fn push(&mut self, piece: Cow<'a, str>, range: Range<usize>) {
        let Some(element) = self.open.last_mut() else { return };
        element.has_text = element.has_text || !piece.trim().is_empty();
        if element.children.is_empty() {
            element.text.push(piece, range);
        }
    }

    fn finish(mut self, roots: &[&str]) -> Result<Element<'a>> {
        let mut innermost = self.open.pop().expect("the file's own element is never closed");
        if !self.open.is_empty() {
            return Err(Diagnostic::new(
                innermost.span,
                format!("this `{}` is never closed", innermost.name),
            ));
        }
        if let Some(second) = innermost.children.get(1) {
            return Err(Diagnostic::new(second.span, "an XML file has only one root element"));
        }
        match innermost.children.pop() {
            Some(root) if roots.contains(&root.name) => Ok(root),
            other => {
                let span = other.map_or(innermost.span, |root| root.span);
                Err(Diagnostic::new(span, format!("expected the XML element `{}`", roots[0])))
            }
        }
    }
}
