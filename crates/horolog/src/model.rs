//! Loading models.

use std::path::Path;

use horolog_model::Sources;
use horolog_read::Document;

use crate::{Error, Message, Options, Outcome, Queries};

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
    ];

    /// The format of files with this extension, in upper or lower case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let known =
            Self::EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
        known.map(|&(_, format)| format)
    }
}

/// A model that is read and found well-formed.
#[derive(Debug)]
pub struct Model {
    pub(crate) sources: Sources,
    pub(crate) document: Document,
}

/// The text of a file. A byte-order mark picks the encoding; without one it is UTF-8.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Model {
    /// Reads a file in the format that its extension names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let format =
            path.extension().and_then(|extension| Format::from_extension(extension.to_str()?));
        Self::load_as(path, format.ok_or_else(|| Error::UnknownFormat(path.into()))?)
    }

    /// Reads a file in a given format.
    pub fn load_as(path: impl AsRef<Path>, format: Format) -> Result<Self, Error> {
        Self::parse(&path.as_ref().display().to_string(), &read_text(path.as_ref())?, format)
    }

    /// Reads a text. Messages call it `name`.
    pub fn parse(name: &str, text: &str, format: Format) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text.strip_prefix('\u{feff}').unwrap_or(text));
        let format = match format {
            Format::Tchecker => horolog_read::Format::Tchecker,
            Format::UppaalXml => horolog_read::Format::UppaalXml,
            Format::UppaalXta => horolog_read::Format::UppaalXta,
            Format::Munta => horolog_read::Format::Munta,
            Format::Pnml => horolog_read::Format::Pnml,
        };
        let document = horolog_read::read(format, &sources, file)
            .map_err(|error| Message::new(&sources, &error))?;
        Ok(Self { sources, document })
    }

    /// What looks like a mistake in the model, but has a meaning.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = Message> {
        self.document.warnings.iter().map(|warning| Message::new(&self.sources, warning))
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
