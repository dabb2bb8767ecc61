//! Where a model's text gives its constants their values.

use horolog_model::{FileId, Sources, Span};

use crate::{Format, Result, read, source_text, uppaal};

/// The declaration of a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    /// Its name; that of a template's own is `Template.name`.
    pub name: String,
    /// The text of its value.
    pub value: Span,
}

/// The constants of the model in `file`, outside its functions. No value is computed, so it may be
/// one that makes the model too large to read.
///
/// # Errors
/// If the text is ill-formed.
pub fn constants(format: Format, sources: &Sources, file: FileId) -> Result<Vec<Constant>> {
    let source = source_text(sources, file)?;
    let found = match format {
        Format::UppaalXml => uppaal::constants::of_xml(file, source),
        Format::UppaalXta => uppaal::constants::of_xta(file, source),
        Format::Tchecker | Format::Munta | Format::Pnml => Some(Vec::new()),
    };
    // Reading knows best which of several complaints to make.
    found.map_or_else(|| read(format, sources, file).map(|_| Vec::new()), Ok)
}
