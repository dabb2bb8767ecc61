//! Loading models.

use std::path::Path;

use horolog_model::{FileId, Sources};
use horolog_read::{Document, QueryText, pita};

use crate::{Error, Message, ModelText, Options, Outcome, Queries};

/// A language that models are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// TChecker's `.tck`.
    Tchecker,
    /// UPPAAL's `.xml`.
    UppaalXml,
    /// UPPAAL's `.xta` and `.ta`.
    UppaalXta,
    /// Munta's `.muntax`.
    Munta,
    /// Place/transition nets in `.pnml`.
    Pnml,
    /// Polynomial interrupt timed automata in `.pita`.
    Pita,
}

impl Format {
    /// Each extension, without its dot, and its format.
    pub const EXTENSIONS: &[(&str, Self)] = &[
        ("tck", Self::Tchecker),
        ("xml", Self::UppaalXml),
        ("xta", Self::UppaalXta),
        ("ta", Self::UppaalXta),
        ("muntax", Self::Munta),
        ("pnml", Self::Pnml),
        ("pita", Self::Pita),
    ];

    /// The format of files with this extension, in upper or lower case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let known =
            Self::EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
        known.map(|&(_, format)| format)
    }

    /// The format that the extension of a file stands for.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }

    /// The reader of networks that takes it; `None` for polynomial automata.
    pub(crate) fn of_networks(self) -> Option<horolog_read::Format> {
        Some(match self {
            Self::Tchecker => horolog_read::Format::Tchecker,
            Self::UppaalXml => horolog_read::Format::UppaalXml,
            Self::UppaalXta => horolog_read::Format::UppaalXta,
            Self::Munta => horolog_read::Format::Munta,
            Self::Pnml => horolog_read::Format::Pnml,
            Self::Pita => return None,
        })
    }
}

/// A model that is read and found well-formed.
#[derive(Debug)]
pub struct Model {
    pub(crate) sources: Sources,
    pub(crate) content: Content,
    /// The constants that were given other values, each as `N=8`.
    pub(crate) settings: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum Content {
    Network(Box<Document>),
    Polynomial(Box<pita::Document>),
}

/// A byte-order mark picks the encoding; without one it is UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The text of a file, decoded as models are.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
    Ok(decode(&bytes))
}

impl Model {
    /// Reads a file in the format that its extension names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        ModelText::load(path, None)?.parse()
    }

    /// Reads a file in a given format.
    pub fn load_as(path: impl AsRef<Path>, format: Format) -> Result<Self, Error> {
        ModelText::load(path, Some(format))?.parse()
    }

    /// Reads a text. Messages call it `name`.
    pub fn parse(name: &str, text: &str, format: Format) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text.strip_prefix('\u{feff}').unwrap_or(text));
        let invalid = |error| Message::new(&sources, &error);
        let content = match format.of_networks() {
            Some(format) => horolog_read::read(format, &sources, file)
                .map(|document| Content::Network(document.into())),
            None => pita::read(file, &sources.file(file).text)
                .map(|document| Content::Polynomial(document.into())),
        };
        let content = content.map_err(invalid)?;
        Ok(Self { sources, content, settings: Vec::new() })
    }

    /// The text that was read.
    pub(crate) fn text(&self) -> &str {
        &self.sources.file(FileId(0)).text
    }

    pub(crate) fn stored_queries(&self) -> &[QueryText] {
        match &self.content {
            Content::Network(document) => &document.stored_queries,
            Content::Polynomial(document) => &document.stored_queries,
        }
    }

    /// What looks like a mistake in the model, but has a meaning.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = Message> {
        let warnings = match &self.content {
            Content::Network(document) => &document.warnings[..],
            Content::Polynomial(_) => &[],
        };
        warnings.iter().map(|warning| Message::new(&self.sources, warning))
    }

    /// Answers the queries, in their order. An ill-formed one gets [`Verdict::Error`](crate::Verdict).
    pub fn check(
        &self,
        queries: impl IntoIterator<Item = impl AsRef<str>>,
        options: &Options,
    ) -> Vec<Outcome> {
        let mut list = Queries::new(self);
        queries.into_iter().for_each(|query| list.add(query.as_ref()));
        list.check(options, &mut ())
    }
}
