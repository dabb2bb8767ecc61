//! Checking evidence against a model.

use std::path::Path;

use horolog_algebra::Stop;
use horolog_evidence::{Claim, Evidence, Rejection};

use crate::model::{Content, read_text};
use crate::watch::watched_task;
use crate::{Error, Model, Observer, Options, Verdict};

/// What became of a piece of evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verification {
    /// It proves this verdict of this query.
    Accepted {
        /// The query.
        query: String,
        /// [`Verdict::Satisfied`] or [`Verdict::Violated`].
        verdict: Verdict,
    },
    /// It proves nothing about this model, for this reason.
    Rejected(String),
    /// A limit ended the check, as this says.
    Unknown(String),
}

impl Model {
    /// Checks the text of an evidence file, such as [`crate::Outcome::evidence`] gives, without
    /// the code that found it.
    pub fn verify(
        &self,
        json: &str,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Verification {
        let evidence = match Evidence::read(json, self.text()) {
            Ok(evidence) => evidence,
            Err(Rejection(reason)) => return Verification::Rejected(reason),
        };
        let Content::Polynomial(document) = &self.content else {
            return Verification::Rejected("this kind of evidence is about `.pita` models".into());
        };
        watched_task(options, observer, |budget| {
            let stop = Stop(&|| budget.check().is_err());
            match horolog_evidence::pita::verify(document, &evidence, stop) {
                Ok(Ok(())) => Verification::Accepted {
                    query: evidence.query,
                    verdict: match evidence.verdict {
                        Claim::Satisfied => Verdict::Satisfied,
                        Claim::Violated => Verdict::Violated,
                    },
                },
                Ok(Err(Rejection(reason))) => Verification::Rejected(reason),
                Err(_) => {
                    Verification::Unknown(budget.check().expect_err("it stopped").to_string())
                }
            }
        })
    }

    /// Reads an evidence file and checks it as [`verify`](Self::verify) does.
    pub fn verify_file(
        &self,
        path: impl AsRef<Path>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Verification, Error> {
        Ok(self.verify(&read_text(path.as_ref())?, options, observer))
    }
}
