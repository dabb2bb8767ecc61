//! Looking for likely mistakes in a model and its queries.

use std::collections::HashSet;

use horolog_model::{Diagnostic, Query};
use horolog_read::Document;
use horolog_search::Budget;
use horolog_timed::{Finding, Verdict as Found};

use crate::model::Content;
use crate::watch::watched_task;
use crate::{Lint, Message, Observer, Options, Outcome, Queries, Run};

/// Something that is legal but is likely a mistake.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flaw {
    /// Its kind.
    pub kind: Lint,
    /// What is wrong, and where.
    pub message: Message,
    /// A run that shows it.
    pub run: Option<Run>,
}

/// What [`Queries::lint`] has found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lints {
    /// The flaws, by kind and then by place. Each is certain.
    pub flaws: Vec<Flaw>,
    /// The checks that did not finish. The outcome is named after the check, and has a verdict of
    /// `Unknown`, `Unsupported` or `Error`.
    pub unfinished: Vec<Outcome>,
}

impl Queries<'_> {
    /// Looks for flaws of these kinds. The queries matter only to [`Lint::Vacuous`].
    pub fn lint(&self, kinds: &[Lint], options: &Options, observer: &mut dyn Observer) -> Lints {
        let mut lints = Lints::default();
        watched_task(options, observer, |budget| {
            for kind in Lint::ALL.into_iter().filter(|kind| kinds.contains(kind)) {
                self.look_for(kind, options, budget, &mut lints);
            }
        });
        lints.flaws.sort_by_key(|flaw| match flaw.kind {
            // These are in the order of their queries, each of which may have a text of its own.
            Lint::Vacuous => (flaw.kind, 0, String::new()),
            _ => (flaw.kind, flaw.message.range.start, flaw.message.text.clone()),
        });
        lints
    }

    fn look_for(&self, kind: Lint, options: &Options, budget: &Budget, lints: &mut Lints) {
        let unfinished = |found| Outcome::from_finding(kind.name().into(), found, &self.sources);
        let Content::Network(document) = &self.model.content else {
            let reason = "a `.pita` model cannot be linted, only timed automata and nets";
            return lints
                .unfinished
                .push(unfinished(Diagnostic::new(Default::default(), reason).into()));
        };
        let options = &options.for_searches();
        let results = match kind {
            Lint::Vacuous => self.vacuous(document, options, budget),
            _ => match horolog_timed::lint(&document.network, kind, options, budget) {
                Ok(flaws) => flaws.into_iter().map(Ok).collect(),
                Err(finding) => vec![Err(finding)],
            },
        };
        let dropped = document.dropped_edges.iter().filter(|_| kind == Lint::Unreachable);
        let dropped =
            dropped.map(|&span| Ok(horolog_timed::Flaw::dropped_edge(&document.network, span)));
        // An edge without a partner is never taken, and one message says enough.
        let lonely = lints.flaws.iter().filter(|flaw| flaw.kind == Lint::NoPartner);
        let lonely: HashSet<_> = lonely.map(|flaw| flaw.message.range.clone()).collect();
        for result in dropped.chain(results) {
            match result {
                Ok(flaw) => {
                    let message = Message::new(&self.sources, &flaw.diagnostic);
                    if kind != Lint::Unreachable || !lonely.contains(&message.range) {
                        lints.flaws.push(Flaw { kind, message, run: flaw.run });
                    }
                }
                Err(finding) => lints.unfinished.push(unfinished(finding)),
            }
        }
    }

    /// The queries `p --> q` whose `p` never holds.
    fn vacuous(
        &self,
        document: &Document,
        options: &horolog_timed::Options,
        budget: &Budget,
    ) -> Vec<Result<horolog_timed::Flaw, Finding>> {
        let (mut results, mut premises, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for text in &self.texts {
            match document.query(text) {
                Ok(Query::LeadsTo(premise, _)) => {
                    premises.push(Query::Possibly(premise));
                    spans.push(text.span());
                }
                Ok(_) => {}
                Err(error) => results.push(Err(Finding::new(Found::Error(error), None))),
            }
        }
        let mut findings = Vec::new();
        let mut report = |index, finding| findings.push((index, finding));
        horolog_timed::check(
            &document.network,
            &Vec::from_iter(&premises),
            options,
            budget,
            &mut report,
        );
        findings.sort_by_key(|&(index, _)| index);
        let text = "the left side of `-->` never holds, so the query is satisfied whatever happens";
        results.extend(findings.into_iter().filter_map(|(index, finding)| match finding.verdict {
            Found::Satisfied => None,
            Found::Violated => Some(Ok(horolog_timed::Flaw::new(spans[index], text))),
            _ => Some(Err(finding)),
        }));
        results
    }
}
