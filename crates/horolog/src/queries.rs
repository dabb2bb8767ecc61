//! A list of queries on one model, and checking it.

use std::path::{Path, PathBuf};

use horolog_model::{Diagnostic, Query, Sources};
use horolog_read::{QueryText, query_file};
use horolog_search::Budget;

use crate::model::{Content, read_text};
use crate::polynomial::Session;
use crate::temporal;
use crate::watch::watched;
use crate::{Error, Message, Model, Observer, Options, Outcome, Verdict};

/// Queries that are checked together, so that they can share searches.
#[derive(Clone, Debug)]
pub struct Queries<'a> {
    pub(crate) model: &'a Model,
    pub(crate) sources: Sources,
    pub(crate) texts: Vec<QueryText>,
}

impl<'a> Queries<'a> {
    /// An empty list.
    pub fn new(model: &'a Model) -> Self {
        Self { model, sources: model.sources.clone(), texts: Vec::new() }
    }

    /// Adds one query.
    pub fn add(&mut self, query: &str) {
        let file = self.sources.add(format!("query {}", self.texts.len() + 1), query);
        self.texts.push(QueryText::whole(&self.sources, file));
    }

    /// Adds the queries of a file that has one on each line.
    pub fn add_file(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = self.sources.add(path.as_ref().display().to_string(), read_text(path.as_ref())?);
        self.texts.extend(
            query_file(&self.sources, file).map_err(|error| Message::new(&self.sources, &error))?,
        );
        Ok(())
    }

    /// Adds the queries that are stored in the model, except the empty ones.
    pub fn add_stored(&mut self) {
        self.texts.extend_from_slice(self.model.stored_queries());
    }

    /// The number of queries.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether there is no query.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Each query as a message: its text on one line, and where it stands.
    pub fn places(&self) -> impl Iterator<Item = Message> {
        let place = |query: &QueryText| Diagnostic::new(query.span(), query.text());
        self.texts.iter().map(move |query| Message::new(&self.sources, &place(query)))
    }

    /// The files that checking will read: the automata that `never` queries name.
    pub fn files(&self) -> Vec<PathBuf> {
        let Content::Network(document) = &self.model.content else { return Vec::new() };
        // Other queries may take long to read.
        let candidates = self.texts.iter().filter(|query| query.text().starts_with("never"));
        let named = |query| match document.query(query) {
            Ok(Query::Never(path, _)) => Some(PathBuf::from(path)),
            _ => None,
        };
        candidates.filter_map(named).collect()
    }

    /// Keeps the queries whose index, from 0, passes the test.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let mut indices = 0..;
        self.texts.retain(|_| indices.next().is_some_and(&mut keep));
    }

    /// Answers the queries, and returns the outcomes in their order. Pass `&mut ()` to observe
    /// nothing.
    pub fn check(&self, options: &Options, observer: &mut dyn Observer) -> Vec<Outcome> {
        watched(self.len(), options, observer, |budget, report| {
            self.answer(options, budget, &mut |index, outcome| {
                report(index, self.confirmed(index, outcome, options, budget))
            })
        })
    }

    fn answer(&self, options: &Options, budget: &Budget, report: &mut dyn FnMut(usize, Outcome)) {
        let document = match &self.model.content {
            Content::Network(document) => document,
            Content::Polynomial(document) => {
                let (model, sources) = (self.model.text(), &self.sources);
                let session = Session { document, model, sources, options, budget };
                return session.answer(&self.texts, &mut |index, mut outcome| {
                    if outcome.polynomial.iter().any(|details| details.run.is_some()) {
                        let reason = "runs of `.pita` models are shown as found";
                        outcome.warning = options.trace.map(|trace| trace.in_doubt(reason));
                    }
                    report(index, outcome)
                });
            }
        };
        let (mut parsed, mut claims) = (Vec::new(), Vec::new());
        for (index, text) in self.texts.iter().enumerate() {
            match document.query(text) {
                Ok(query @ (Query::Temporal(..) | Query::Never(..))) => claims.push((index, query)),
                Ok(query) => parsed.push((index, query)),
                Err(error) => report(
                    index,
                    Outcome::new(text.text(), Verdict::Error(Message::new(&self.sources, &error))),
                ),
            }
        }
        let optimised = |query: &Query, mut finding| {
            if let Some(trace) = options.trace {
                horolog_timed::optimise(&document.network, query, trace, budget, &mut finding);
            }
            finding
        };
        let queries: Vec<_> = parsed.iter().map(|(_, query)| query).collect();
        horolog_timed::check(
            &document.network,
            &queries,
            &options.for_searches(),
            budget,
            &mut |query, finding| {
                let (index, finding) = (parsed[query].0, optimised(queries[query], finding));
                report(index, self.outcome(index, (finding, &self.sources), options, budget));
            },
        );
        for (index, query) in claims {
            let mut sources = self.sources.clone();
            let finding = temporal::check(document, &query, &mut sources, options, budget);
            let finding = optimised(&query, finding);
            report(index, self.outcome(index, (finding, &sources), options, budget));
        }
    }
}
