//! Errors and warnings on standard error, with the line that they are about.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, Title};
use horolog::{Format, Message};

/// Past so many, warnings hide the results.
const MAX_WARNINGS: usize = 10;

/// Why a command could not do its work.
pub enum Failure {
    Input(horolog::Error),
    Usage(String),
    Output(io::Error),
    File(PathBuf, io::Error),
}

/// Whether standard output took the results. A reader that has left does not change them.
pub fn delivered(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::Output(error)),
        _ => Ok(()),
    }
}

impl From<horolog::Error> for Failure {
    fn from(error: horolog::Error) -> Self {
        Self::Input(error)
    }
}

impl Failure {
    pub fn message(&self) -> Option<&Message> {
        if let Self::Input(horolog::Error::Invalid(message)) = self { Some(message) } else { None }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Input(horolog::Error::Invalid(message)) => message.text.clone(),
            Self::Input(error @ horolog::Error::UnknownFormat(path)) => {
                let is_queries = path.extension().is_some_and(|extension| extension == "q");
                let hint =
                    if is_queries { "the model comes first" } else { "name it with --format" };
                format!("{error}; {hint}")
            }
            Self::Input(error @ horolog::Error::Io { path, cause })
                if cause.kind() == io::ErrorKind::NotFound =>
            {
                format!("{error}{}", similar_file(path).unwrap_or_default())
            }
            Self::Input(error) => error.to_string(),
            Self::Usage(text) => text.clone(),
            Self::Output(error) => format!("cannot write the results: {error}"),
            Self::File(path, error) => format!("cannot write {}: {error}", path.display()),
        }
    }
}

/// A question that offers the file beside the missing one whose name is nearest.
fn similar_file(missing: &Path) -> Option<String> {
    let entries = Path::new(".").join(missing.parent()?).read_dir().ok()?;
    let names: Vec<_> = entries.filter_map(|e| e.ok()?.file_name().into_string().ok()).collect();
    let (typed, names) = (missing.file_name()?.to_str()?, names.iter().map(String::as_str));
    let lacks_extension = |name: &&str| {
        let path = Path::new(name);
        path.file_stem().is_some_and(|stem| stem == typed) && Format::from_path(path).is_some()
    };
    Some(match names.clone().filter(lacks_extension).min() {
        Some(name) => format!("; did you mean `{name}`?"),
        None => horolog::did_you_mean(typed, names),
    })
}

fn emit(text: &str) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{text}");
}

fn emit_title(title: Title<'_>) {
    emit(&Renderer::styled().render(&[Group::with_title(title)]));
}

/// The title over the text that a message points at, in colour.
pub fn render<'a>(title: Title<'a>, message: &'a Message) -> String {
    let place = AnnotationKind::Primary.span(message.range.clone());
    let text = Snippet::source(&*message.content).path(&message.file).annotation(place);
    Renderer::styled().render(&[title.element(text)])
}

pub fn print(level: Level<'_>, message: &Message) {
    emit(&render(level.primary_title(&message.text), message));
}

pub fn print_failure(failure: &Failure) {
    match failure.message() {
        Some(message) => print(Level::ERROR, message),
        None => emit_title(Level::ERROR.primary_title(failure.text())),
    }
}

pub fn warn(text: &str) {
    emit_title(Level::WARNING.primary_title(text));
}

pub fn print_note(text: &str) {
    emit_title(Level::NOTE.primary_title(text));
}

pub fn print_warnings(warnings: impl ExactSizeIterator<Item = Message>) {
    let more = warnings.len().saturating_sub(MAX_WARNINGS);
    warnings.take(MAX_WARNINGS).for_each(|warning| print(Level::WARNING, &warning));
    if more > 0 {
        warn(&format!("and {more} more"));
    }
}
