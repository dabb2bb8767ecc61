//! Checking polynomial interrupt timed automata.

use std::time::Instant;

use horolog_evidence::{Claim, Evidence, Proof};
use horolog_model::pita::{self, Formula, Quantifier, Query};
use horolog_model::{Diagnostic, Sources};
use horolog_polita::{Answer, Failure, describe};
use horolog_read::QueryText;
use horolog_read::pita::Document;
use horolog_search::Budget;

use crate::pita::Details;
use crate::{Message, Options, Outcome, Verdict, Zeno};

pub(crate) fn polita_options(options: &Options) -> horolog_polita::Options {
    horolog_polita::Options { order: options.search, reductions: options.reductions }
}

/// Whether the answer to `query` depends on which runs count as maximal.
fn has_all_runs(query: &Query) -> bool {
    let is_all = |part: &Formula| matches!(part, Formula::Until(u) if u.runs == Quantifier::Forall);
    matches!(query, Query::Holds { formula, .. } if formula.parts().any(is_all))
}

/// The queries of one check on a `.pita` model.
pub(crate) struct Session<'a> {
    pub document: &'a Document,
    /// The text of the model.
    pub model: &'a str,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub budget: &'a Budget,
}

impl Session<'_> {
    pub fn answer(&self, texts: &[QueryText], report: &mut dyn FnMut(usize, Outcome)) {
        let queries: Vec<_> = texts.iter().map(|text| self.document.query(text)).collect();
        // A stored query that is ill-formed makes the file so, and must not go unreported.
        let is_reported = |error: &&Diagnostic| queries.iter().any(|q| q.as_ref() == Err(*error));
        let unreported = self.document.stored_errors().find(|error| !is_reported(error));
        for (index, (text, query)) in texts.iter().zip(&queries).enumerate() {
            let outcome = match unreported.map_or(query.as_ref(), Err) {
                Ok(query) if self.options.zeno == Some(Zeno::Exclude) && has_all_runs(query) => {
                    self.unsupported(text, "Zeno runs of a `.pita` model cannot be excluded")
                }
                Ok(query) => self.outcome(text, query),
                Err(error) => {
                    Outcome::new(text.text(), Verdict::Error(Message::new(self.sources, error)))
                }
            };
            report(index, outcome);
        }
    }

    fn unsupported(&self, text: &QueryText, reason: &str) -> Outcome {
        let reason = Message::new(self.sources, &Diagnostic::new(text.span(), reason));
        Outcome::new(text.text(), Verdict::Unsupported(reason))
    }

    fn outcome(&self, text: &QueryText, query: &Query) -> Outcome {
        let (automaton, start) = (&self.document.automaton, Instant::now());
        let horolog_polita::Outcome { answer, work } =
            horolog_polita::check(automaton, query, &polita_options(self.options), self.budget);
        let mut details = Details { stacks: work.stacks, ..Details::default() };
        let mut evidence = Err("one run cannot show a computed value");
        let verdict = match answer {
            Ok(Answer::Verdict { holds, witness }) => {
                let claim = if holds { Claim::Satisfied } else { Claim::Violated };
                details.run = witness.as_ref().map(|run| describe(automaton, run));
                evidence = self.evidence(text, query, claim, witness.as_ref());
                details.path = witness;
                if holds { Verdict::Satisfied } else { Verdict::Violated }
            }
            Ok(Answer::Parameters(set)) => {
                Verdict::Computed(vec![details.parameters.insert(set).to_string()])
            }
            Ok(Answer::Language(language)) => Verdict::Computed(vec![language.to_string()]),
            Err(Failure::Limit(limit)) => Verdict::Unknown(limit.to_string()),
            Err(Failure::Unsupported(reason)) => return self.unsupported(text, &reason),
        };
        let mut outcome = Outcome::new(text.text(), verdict);
        if outcome.verdict.is_decided() {
            outcome.evidence = evidence;
        }
        Outcome {
            polynomial: Some(details),
            stats: work.nodes,
            elapsed: start.elapsed(),
            ..outcome
        }
    }

    fn evidence(
        &self,
        text: &QueryText,
        query: &Query,
        claim: Claim,
        witness: Option<&pita::Run>,
    ) -> Result<Box<Evidence>, &'static str> {
        let automaton = &self.document.automaton;
        horolog_evidence::pita::obstacle(automaton, query, claim).map_or(Ok(()), Err)?;
        let run = witness.ok_or("a limit was reached before the run had its exact values")?;
        let proof = Proof::PitaRun(horolog_evidence::pita::Run::new(automaton, run));
        Ok(Box::new(Evidence::new(self.model, text.text(), claim, proof)))
    }
}
