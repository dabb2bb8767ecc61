//! Tests of the readers through their public interface.

mod constants;
mod formats;
mod limits;
mod messages;
mod outline;
mod queries;
mod saved;
mod trim;
mod uppaal;

use horolog_model::{Diagnostic, Query, Sources};
use horolog_read::{Document, Format, QueryText, read};

/// A model that has been read, with its text.
struct Model {
    sources: Sources,
    document: Document,
}

/// `line:column: message <the text blamed>`
fn describe(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let at = sources.position(diagnostic.span);
    let blamed: String = sources.text(diagnostic.span).chars().take(60).collect();
    format!("{}:{}: {} <{blamed}>", at.line, at.column, diagnostic.message)
}

impl Model {
    fn try_new(format: Format, text: &str) -> Result<Self, String> {
        let mut sources = Sources::default();
        let file = sources.add("model", text);
        let document = read(format, &sources, file).map_err(|error| describe(&sources, &error))?;
        Ok(Self { sources, document })
    }

    fn new(format: Format, text: &str) -> Self {
        Self::try_new(format, text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    fn xta(text: &str) -> Self {
        Self::new(Format::UppaalXta, text)
    }

    fn query(&self, text: &str) -> Result<Query, String> {
        let mut sources = self.sources.clone();
        let file = sources.add("query", text);
        let query = self.document.query(&QueryText::whole(&sources, file));
        query.map_err(|error| describe(&sources, &error))
    }

    /// The query as the engine gets it, or the message about it.
    fn answer(&self, text: &str) -> String {
        self.query(text)
            .map_or_else(|error| error, |query| outline::query(&self.document.network, &query))
    }

    fn edges(&self) -> Vec<String> {
        outline::edges(&self.document.network)
    }
}

/// A model with these declarations, and one edge with these labels.
fn one_edge(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations}\nprocess P() {{ state a; init a; trans a -> a {{ {labels} }}; }}\nsystem P;"
    )
}
