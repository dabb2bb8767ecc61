//! The evidence of outcomes, and confirming verdicts with it.

use std::io::{self, Write};
use std::sync::Arc;

use horolog_certify::{Certificate, Job, Lack};
use horolog_evidence::network::{self, Answer, Statement};
use horolog_model::{Diagnostic, FileId, Sources};
use horolog_search::Budget;
use horolog_timed::{Finding, Zeno};

use crate::model::Content;
use crate::temporal::never_file;
use crate::{Message, Options, Outcome, Queries, Verdict, Verification};

/// A file that [`Model::verify_file`](crate::Model::verify_file) accepts as proof of a verdict.
///
/// ```
/// use horolog::{Format, Model, Options, Verification};
///
/// let text = "clock x; process P() { state a { x <= 3 }; init a; } system P;";
/// let model = Model::parse("short.xta", text, Format::UppaalXta)?;
/// let mut options = Options::default();
/// options.evidence = true;
/// let outcomes = model.check(["A[] x < 4"], &options);
///
/// let mut file = Vec::new();
/// outcomes[0].evidence_file().unwrap().write_to(&mut file).unwrap();
/// let verification = model.verify_stream(&file[..], &options, &mut ());
/// assert!(matches!(verification, Verification::Accepted { .. }));
/// # Ok::<(), horolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EvidenceFile(Source);

#[derive(Clone, Debug)]
enum Source {
    Json(String),
    /// With the text of the model.
    Network(Arc<Certificate>, Arc<str>),
}

impl EvidenceFile {
    /// The extension that its name should have, without the dot.
    pub fn extension(&self) -> &'static str {
        match self.0 {
            Source::Json(_) => "json",
            Source::Network(..) => "evidence",
        }
    }

    /// Writes it piece by piece.
    pub fn write_to(&self, mut sink: impl Write) -> io::Result<()> {
        match &self.0 {
            Source::Json(text) => sink.write_all(text.as_bytes()),
            Source::Network(certificate, model) => certificate.write(model, &mut sink),
        }
    }
}

/// What [`Options::certify`] has made of a verdict. One that the checker rejects is not given at
/// all: the outcome is a [`Verdict::Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confirmation {
    /// The checker accepts its evidence, with these notes on which runs count and what is trusted.
    Confirmed(Vec<&'static str>),
    /// It is neither confirmed nor refuted, for this reason.
    Unconfirmed(String),
}

impl Outcome {
    /// The evidence for the verdict, or why there is none. Timed automata and nets have it only with
    /// [`Options::evidence`].
    pub fn evidence_file(&self) -> Result<EvidenceFile, String> {
        let json = || Ok(EvidenceFile(Source::Json(self.evidence()?)));
        self.certificate.clone().unwrap_or_else(json)
    }
}

impl Queries<'_> {
    /// The outcome of a finding on a network, with its evidence if that is wanted.
    pub(crate) fn outcome(
        &self,
        index: usize,
        (finding, sources): (Finding, &Sources),
        options: &Options,
        budget: &Budget,
    ) -> Outcome {
        let query = self.texts[index].text();
        let answer = match &finding.verdict {
            _ if !(options.evidence || options.certify) => None,
            horolog_timed::Verdict::Satisfied => Some(Answer::Satisfied),
            horolog_timed::Verdict::Violated => Some(Answer::Violated),
            horolog_timed::Verdict::Computed(values) => Some(Answer::Computed(values.clone())),
            _ => None,
        };
        let (Some(answer), Content::Network(document)) = (answer, &self.model.content) else {
            return Outcome::from_finding(query, finding, sources);
        };
        let zeno = options.zeno.map(|zeno| match zeno {
            Zeno::Include => network::Zeno::Include,
            Zeno::Exclude => network::Zeno::Exclude,
        });
        let stored = self.texts[index].span().file == FileId(0);
        let job = Job { document, files: &never_file, options: &options.for_searches(), budget };
        let certificate =
            job.certificate(Statement { query: query.clone(), stored, answer, zeno }, &finding);
        let (outcome, text) =
            (Outcome::from_finding(query, finding, sources), &sources.file(FileId(0)).text);
        let certificate = match certificate {
            Ok(certificate) => Ok(EvidenceFile(Source::Network(certificate.into(), text.clone()))),
            Err(Lack::Unavailable(reason)) => Err(reason),
            Err(Lack::Contradiction(reason)) => return self.withdrawn(index, outcome, &reason),
        };
        Outcome { certificate: Some(certificate), ..outcome }
    }

    /// The outcome once the checker has had its say, if that is wanted.
    pub(crate) fn confirmed(
        &self,
        index: usize,
        mut outcome: Outcome,
        options: &Options,
        budget: &Budget,
    ) -> Outcome {
        if !options.certify || !outcome.verdict.is_decided() {
            return outcome;
        }
        let mut bytes = Vec::new();
        let write = |file: EvidenceFile| file.write_to(&mut bytes).map_err(|why| why.to_string());
        let verification = match outcome.evidence_file().and_then(write) {
            Ok(()) => self.model.verify_within(&bytes[..], options, budget),
            Err(reason) => Verification::Unknown(reason),
        };
        outcome.confirmation = Some(match verification {
            Verification::Accepted { verdict, notes, .. } if verdict == outcome.verdict => {
                Confirmation::Confirmed(notes)
            }
            Verification::Accepted { .. } => {
                return self.withdrawn(index, outcome, "the evidence is for another verdict");
            }
            Verification::Rejected(reason) => return self.withdrawn(index, outcome, &reason),
            Verification::Unknown(reason) => Confirmation::Unconfirmed(reason),
        });
        if !options.evidence {
            outcome.certificate = None;
        }
        outcome
    }

    /// What is left of an outcome that the checker disagrees with.
    fn withdrawn(&self, index: usize, outcome: Outcome, reason: &str) -> Outcome {
        let text = format!(
            "this is a bug in horolog, please report it: the search and the checker disagree, so \
             there is no verdict. The checker says: {reason}"
        );
        let message = Message::new(&self.sources, &Diagnostic::new(self.texts[index].span(), text));
        let Outcome { query, stats, elapsed, .. } = outcome;
        Outcome { stats, elapsed, ..Outcome::new(query, Verdict::Error(message)) }
    }
}
