//! The arguments that the commands share: a model, and limits.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use horolog::{Format, Model, Options};

use crate::messages::{self, Failure};

#[derive(clap::Args)]
pub struct ModelFile {
    /// The model; its extension picks the format
    pub model: PathBuf,
    /// Read the model in this format, whatever its extension
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::EXTENSIONS.iter().map(|&(extension, _)| extension))
        .try_map(|extension| Format::from_extension(&extension).ok_or("no such format"))
}

impl ModelFile {
    pub fn is_net(&self) -> bool {
        let named = || Format::from_extension(self.model.extension()?.to_str()?);
        self.format.or_else(named) == Some(Format::Pnml)
    }

    /// Reads the model, and prints its warnings.
    pub fn load(&self) -> Result<Model, Failure> {
        let model = match self.format {
            Some(format) => Model::load_as(&self.model, format)?,
            None => Model::load(&self.model)?,
        };
        messages::print_warnings(model.warnings());
        Ok(model)
    }
}

#[derive(clap::Args)]
pub struct Limits {
    /// Leave what is still open after this time as unknown
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The same for memory, such as 500MB or 4GiB [default: most of what is free]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Limits {
    /// The default options with these limits.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.time_limit = self.time_limit;
        options.memory_limit = self.memory_limit.map(|size| size.as_u64());
        options
    }
}
