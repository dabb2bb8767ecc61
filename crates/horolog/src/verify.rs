//! Checking evidence against a model.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use horolog_algebra::Stop;
use horolog_evidence::network::{self, Answer, Fault, Statement, Subject};
use horolog_evidence::{Claim, Evidence, Rejection};
use horolog_read::{Document, pita};
use horolog_search::Budget;

use crate::model::{Content, decode};
use crate::temporal::never_file;
use crate::watch::watched_task;
use crate::{Error, Model, Observer, Options, Verdict};

/// What became of a piece of evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verification {
    /// It proves this verdict of this query.
    Accepted {
        /// The query.
        query: String,
        /// A verdict that [is decided](Verdict::is_decided).
        verdict: Verdict,
        /// Which runs count, if the file says so, and what is trusted beyond the checker.
        notes: Vec<&'static str>,
    },
    /// It proves nothing about this model, for this reason.
    Rejected(String),
    /// A limit ended the check, or the checker cannot tell, as this says.
    Unknown(String),
}

fn stopped(budget: &Budget) -> Verification {
    Verification::Unknown(budget.check().expect_err("it stopped").to_string())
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
        self.verify_stream(json.as_bytes(), options, observer)
    }

    /// Checks the bytes of any evidence file, such as [`crate::EvidenceFile`] writes.
    pub fn verify_stream(
        &self,
        file: impl BufRead + Send,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Verification {
        watched_task(options, observer, |budget| self.verify_within(file, options, budget))
    }

    /// Reads an evidence file and checks it as [`verify_stream`](Self::verify_stream) does.
    pub fn verify_file(
        &self,
        path: impl AsRef<Path>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Verification, Error> {
        let failure = |cause| Error::Io { path: path.as_ref().into(), cause };
        let mut file = BufReader::new(File::open(&path).map_err(failure)?);
        // A folder can be opened, and fails only when it is read.
        file.fill_buf().map_err(failure)?;
        Ok(self.verify_stream(file, options, observer))
    }

    pub(crate) fn verify_within(
        &self,
        mut file: impl BufRead,
        options: &Options,
        budget: &Budget,
    ) -> Verification {
        match &self.content {
            Content::Network(document) => self.verify_network(document, &mut file, options, budget),
            Content::Polynomial(document) => self.verify_polynomial(document, &mut file, budget),
        }
    }

    fn verify_network(
        &self,
        document: &Document,
        file: &mut dyn BufRead,
        options: &Options,
        budget: &Budget,
    ) -> Verification {
        let (threads, stop) = (options.for_searches().reach.threads, &|| budget.check().is_err());
        let subject = Subject { document, text: self.text(), files: &never_file, threads, stop };
        match network::verify(subject, file).map_err(|fault| *fault) {
            Ok((Statement { query, answer, .. }, notes)) => {
                let verdict = match answer {
                    Answer::Satisfied => Verdict::Satisfied,
                    Answer::Violated => Verdict::Violated,
                    Answer::Computed(values) => Verdict::Computed(values),
                };
                Verification::Accepted { query, verdict, notes }
            }
            Err(Fault::Rejected(reason) | Fault::Error(reason)) => Verification::Rejected(reason),
            Err(Fault::Unsupported(reason)) => Verification::Unknown(reason),
            Err(Fault::Stopped) => stopped(budget),
        }
    }

    fn verify_polynomial(
        &self,
        document: &pita::Document,
        file: &mut dyn BufRead,
        budget: &Budget,
    ) -> Verification {
        let mut bytes = Vec::new();
        let read = file.read_to_end(&mut bytes).map_err(|error| Rejection(error.to_string()));
        let evidence = match read.and_then(|_| Evidence::read(&decode(&bytes), self.text())) {
            Ok(evidence) => evidence,
            Err(Rejection(reason)) => return Verification::Rejected(reason),
        };
        match horolog_evidence::pita::verify(document, &evidence, Stop(&|| budget.check().is_err()))
        {
            Ok(Ok(())) => Verification::Accepted {
                query: evidence.query,
                verdict: match evidence.verdict {
                    Claim::Satisfied => Verdict::Satisfied,
                    Claim::Violated => Verdict::Violated,
                },
                notes: Vec::new(),
            },
            Ok(Err(Rejection(reason))) => Verification::Rejected(reason),
            Err(_) => stopped(budget),
        }
    }
}
