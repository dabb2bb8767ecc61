//! A list of queries on one model, and checking it.

use std::path::Path;

use horolog_model::{Query, Sources};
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
    model: &'a Model,
    sources: Sources,
    texts: Vec<QueryText>,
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

    /// Keeps the queries whose index, from 0, passes the test.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let mut indices = 0..;
        self.texts.retain(|_| indices.next().is_some_and(&mut keep));
    }

    /// Answers the queries, and returns the outcomes in their order. Pass `&mut ()` to observe
    /// nothing.
    pub fn check(&self, options: &Options, observer: &mut dyn Observer) -> Vec<Outcome> {
        watched(self.len(), options, observer, |budget, report| {
            self.answer(options, budget, report)
        })
    }

    fn answer(&self, options: &Options, budget: &Budget, report: &mut dyn FnMut(usize, Outcome)) {
        let document = match &self.model.content {
            Content::Network(document) => document,
            Content::Polynomial(document) => {
                let (model, sources) = (self.model.text(), &self.sources);
                let session = Session { document, model, sources, options, budget };
                return session.answer(&self.texts, report);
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
        let queries: Vec<_> = parsed.iter().map(|(_, query)| query).collect();
        horolog_timed::check(
            &document.network,
            &queries,
            &options.for_searches(),
            budget,
            &mut |query, finding| {
                let index = parsed[query].0;
                report(
                    index,
                    Outcome::from_finding(self.texts[index].text(), finding, &self.sources),
                );
            },
        );
        for (index, query) in claims {
            let mut sources = self.sources.clone();
            let finding = temporal::check(document, &query, &mut sources, options, budget);
            report(index, Outcome::from_finding(self.texts[index].text(), finding, &sources));
        }
    }
}
