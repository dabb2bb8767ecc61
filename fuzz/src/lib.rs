//! What must hold of each reader, whatever its input.
//!
//! No input may cause a panic. A message points at whole characters of the text, and a text that
//! is accepted means the same with Windows line ends.

mod evidence;
mod meaning;

use horolog_model::{Diagnostic, FileId, Query, Sources, Span};
use horolog_omega::{Automaton, Error, Formula};
use horolog_read::{Document, QueryText, pita, query_file, read};

pub use evidence::evidence;
pub use horolog_read::Format;
use meaning::Meaning;

/// Runs `reader` on the text and, if it accepts that, on the text with CRLF.
fn saved_both_ways(bytes: &[u8], reader: impl Fn(&str) -> Option<Meaning>) {
    let text = String::from_utf8_lossy(bytes);
    let meaning = reader(&text);
    if meaning.is_some() && text.contains('\n') && !text.contains('\r') {
        assert_eq!(meaning, reader(&text.replace('\n', "\r\n")), "CRLF changes the meaning");
    }
}

fn sources_of(text: &str) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let file = sources.add("input", text);
    (sources, file)
}

/// Looks up the place of a message, as showing it does.
fn locate(sources: &Sources, message: &Diagnostic) {
    sources.text(message.span);
    sources.position(message.span);
}

fn accepted<T>(sources: &Sources, result: Result<T, Diagnostic>) -> Option<T> {
    result.inspect_err(|error| locate(sources, error)).ok()
}

fn add_queries(meaning: &mut Meaning, sources: &Sources, model: &Document, texts: &[QueryText]) {
    for text in texts {
        text.text();
        sources.text(text.span());
        match accepted(sources, model.query(text)) {
            // These hold the user's text with its line ends, for another reader.
            Some(Query::Temporal(_, raw, _) | Query::Never(raw, _)) => {
                raw.split_whitespace().for_each(|word| meaning.add(&word))
            }
            query => meaning.add(&query),
        }
    }
}

/// A text as a model and, after a form feed, a file of queries about it.
fn model_and_queries(text: &str) -> Option<(Sources, FileId, Vec<QueryText>)> {
    let (model, queries) = text.split_once('\x0c').unwrap_or((text, ""));
    let (mut sources, file) = sources_of(model);
    let queries = sources.add("queries", queries);
    let queries = accepted(&sources, query_file(&sources, queries))?;
    Some((sources, file, queries))
}

/// A network and its queries.
pub fn network(format: Format, bytes: &[u8]) {
    saved_both_ways(bytes, |text| {
        let (sources, file, queries) = model_and_queries(text)?;
        let document = accepted(&sources, read(format, &sources, file))?;
        document.warnings.iter().for_each(|warning| locate(&sources, warning));
        let mut meaning = Meaning::of(&document.network);
        add_queries(&mut meaning, &sources, &document, &document.stored_queries);
        add_queries(&mut meaning, &sources, &document, &queries);
        Some(meaning)
    });
}

/// A polynomial automaton and its queries.
pub fn polynomial(bytes: &[u8]) {
    saved_both_ways(bytes, |text| {
        let (sources, file, queries) = model_and_queries(text)?;
        let document = accepted(&sources, pita::read(file, &sources.file(file).text))?;
        let mut meaning = Meaning::of(&document.automaton);
        for text in document.stored_queries.iter().chain(&queries) {
            text.text();
            meaning.add(&accepted(&sources, document.query(text)));
        }
        Some(meaning)
    });
}

thread_local! {
    /// The model that queries ask about. It has a name of every kind.
    static SUBJECT: (Sources, Document) = {
        let (sources, file) = sources_of(include_str!("subject.xta"));
        let document = read(Format::UppaalXta, &sources, file).expect("the model is well-formed");
        (sources, document)
    };
}

/// A text as a query file, as one query, as a proposition, and as a formula of LTL or PSL.
pub fn queries(bytes: &[u8]) {
    SUBJECT.with(|(sources, document)| {
        saved_both_ways(bytes, |text| {
            let mut sources = sources.clone();
            let file = sources.add("queries", text);
            let whole = QueryText::whole(&sources, file);
            let mut meaning =
                Meaning::of(&accepted(&sources, document.predicate(text, whole.span())));
            if let Some(formula) = accepted_in(text, Formula::parse(text)) {
                for one in formula.propositions() {
                    let place = Span::new(file, one.span.clone());
                    meaning.add(&accepted(&sources, document.predicate(&one.text, place)));
                }
            }
            add_queries(&mut meaning, &sources, document, &[whole]);
            let lines = accepted(&sources, query_file(&sources, file))?;
            add_queries(&mut meaning, &sources, document, &lines);
            Some(meaning)
        });
    });
}

fn accepted_in<T>(text: &str, result: Result<T, Error>) -> Option<T> {
    if let Err(Error::Invalid { span, .. } | Error::Unsupported { span, .. }) = &result {
        assert!(text.get(span.clone()).is_some(), "{span:?} is no place in the text");
    }
    result.ok()
}

/// An automaton in the HOA format. What is written of it can be read again.
pub fn hoa(bytes: &[u8]) {
    saved_both_ways(bytes, |text| {
        let automaton = accepted_in(text, Automaton::from_hoa(text, &|| false))?;
        // A line end inside the name of a proposition is a part of that name.
        let written = automaton.to_hoa(None).replace('\r', "");
        let again = Automaton::from_hoa(&written, &|| false).expect("the written form is valid");
        assert_eq!(again.states().len(), automaton.states().len());
        Some(Meaning::of(&written))
    });
}
