//! The text of a model before it is read, in which constants can be given other values.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use horolog_model::Sources;
use horolog_read::{Constant, did_you_mean, pita};

use crate::model::{decode, read_text};
use crate::{Error, Format, Message, Model};

/// A model's text with its name and format.
///
/// ```
/// use horolog::{Format, ModelText, Options, Verdict};
///
/// let text = "const int N = 2; process P(const int[1, N] i) { state s; init s; } system P;";
/// let mut text = ModelText::new("ring.xta", text, Format::UppaalXta);
/// text.set("N", "8")?;
/// let outcomes = text.parse()?.check(["E<> P(8).s"], &Options::default());
/// assert_eq!(outcomes[0].verdict, Verdict::Satisfied);
/// # Ok::<(), horolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelText {
    name: String,
    text: String,
    format: Format,
    settings: Vec<String>,
}

impl ModelText {
    /// A text that messages call `name`.
    pub fn new(name: &str, text: impl Into<String>, format: Format) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self { name: name.into(), text, format, settings: Vec::new() }
    }

    /// The text of a file. Without a `format`, its extension names one.
    pub fn load(path: impl AsRef<Path>, format: Option<Format>) -> Result<Self, Error> {
        let path = path.as_ref();
        let named = || Format::from_path(path);
        let format = format.or_else(named).ok_or_else(|| Error::UnknownFormat(path.into()))?;
        Ok(Self::new(&path.display().to_string(), read_text(path)?, format))
    }

    /// All that a stream holds, decoded as a file would be.
    pub fn read(name: &str, mut stream: impl Read, format: Format) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(|cause| Error::Io { path: name.into(), cause })?;
        Ok(Self::new(name, decode(&bytes), format))
    }

    /// Reads the model.
    pub fn parse(&self) -> Result<Model, Error> {
        let model = Model::parse(&self.name, &self.text, self.format)?;
        Ok(Model { settings: self.settings.clone(), ..model })
    }

    /// Writes `value` into the declaration of a constant, as an editor would. So messages, exports
    /// and evidence are all about the text with the new value. Lines keep their numbers.
    ///
    /// A template's own constant is `Template.name`, or its bare name if no other has that.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let refuse = |reason| Error::Constant { name: name.into(), reason };
        let constants = self.constants()?;
        let index = find(&constants, name).map_err(refuse)?;
        let (value, Range { start, end }) = (value.trim(), constants[index].value.range());
        let lines = "\n".repeat(self.text[start..end].matches('\n').count());
        let text = [&self.text[..start], value, &lines, &self.text[end..]].concat();
        let edited = Self::new(&self.name, text, self.format);

        // The value has to be all of the initialiser, and nothing more.
        let written = match edited.constants() {
            Ok(constants) => constants.get(index).map(|constant| constant.value.range()),
            // A `.pita` model is checked while it is parsed, so the value may be fine as such.
            Err(error) if self.format == Format::Pita => return Err(error),
            Err(_) => None,
        };
        if written != Some(start..start + value.len()) {
            return Err(refuse(format!("`{value}` is not a value that can stand there")));
        }
        self.text = edited.text;
        self.settings.push(format!("{name}={value}"));
        Ok(())
    }

    fn constants(&self) -> Result<Vec<Constant>, Error> {
        let mut sources = Sources::default();
        let file = sources.add(&self.name, self.text.as_str());
        let constants = match self.format.of_networks() {
            Some(format) => horolog_read::constants(format, &sources, file),
            None => pita::read(file, &self.text).map(|document| document.constants),
        };
        Ok(constants.map_err(|error| Message::new(&sources, &error))?)
    }
}

/// The position of the constant that `name` means, or why there is none.
fn find(constants: &[Constant], name: &str) -> Result<usize, String> {
    let names = || constants.iter().map(|constant| constant.name.as_str());
    if let Some(index) = names().position(|known| known == name) {
        return Ok(index);
    }
    let is_own = |known: &str| known.split_once('.').is_some_and(|(_, own)| own == name);
    let own: Vec<_> = names().enumerate().filter(|(_, known)| is_own(known)).collect();
    match own[..] {
        [(index, _)] => Ok(index),
        [(_, first), (_, second), ..] => Err(format!("it may be `{first}` or `{second}`")),
        [] if constants.is_empty() => Err("the model declares no constants".into()),
        [] => {
            let mut hint = did_you_mean(name, names());
            if hint.is_empty() {
                let listed: Vec<_> = names().take(12).collect();
                let more = if listed.len() < constants.len() { ", ..." } else { "" };
                hint = format!("; it has {}{more}", listed.join(", "));
            }
            Err(format!("the model has no such constant{hint}"))
        }
    }
}
