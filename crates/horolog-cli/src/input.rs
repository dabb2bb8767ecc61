//! The arguments that the commands share: a model, limits and threads.

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use horolog::{Format, Model, ModelText, Options};

use crate::files;
use crate::messages::{self, Failure};

#[derive(clap::Args)]
pub struct ModelFile {
    /// The model; its extension picks the format. With `-` and --format, standard input
    pub model: PathBuf,
    /// Read the model in this format, whatever its extension
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
    /// Give a constant another value, as in N=8 or Train.delay=5; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, such as N=8")?;
    Ok((name.trim().into(), value.into()))
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::EXTENSIONS.iter().map(|&(extension, _)| extension))
        .try_map(|extension| Format::from_extension(&extension).ok_or("no such format"))
}

impl ModelFile {
    pub fn format(&self) -> Option<Format> {
        self.format.or_else(|| Format::from_path(&self.model))
    }

    pub fn is_net(&self) -> bool {
        self.format() == Some(Format::Pnml)
    }

    pub fn is_standard_input(&self) -> bool {
        self.model.as_os_str() == "-"
    }

    fn text(&self) -> Result<ModelText, Failure> {
        if !self.is_standard_input() {
            // That a file is missing matters more than that its name tells no format.
            let missing = |cause| horolog::Error::Io { path: self.model.clone(), cause };
            self.model.metadata().map_err(missing)?;
            return Ok(ModelText::load(files::input(&self.model), self.format)?);
        }
        let format = self.format.ok_or_else(|| {
            Failure::Usage("a model on standard input needs --format, such as --format xml".into())
        })?;
        Ok(ModelText::read("<stdin>", io::stdin(), format)?)
    }

    /// Reads the model, and prints its warnings.
    pub fn load(&self) -> Result<Model, Failure> {
        let mut text = self.text()?;
        self.set.iter().try_for_each(|(name, value)| text.set(name, value))?;
        let model = text.parse()?;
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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 60 or 0.5")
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

#[derive(clap::Args)]
pub struct Threads {
    /// The threads for a large model [default: all cores]
    #[arg(long = "threads", value_name = "N", value_parser = positive)]
    pub count: Option<NonZero<usize>>,
}

pub fn positive(text: &str) -> Result<NonZero<usize>, &'static str> {
    text.trim().parse().map_err(|_| "expected a whole number from 1 up")
}
