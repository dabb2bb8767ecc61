//! `horolog check --evidence DIR --evidence-format munta`

use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;
use horolog::{MuntaClaim, Options, Outcome, Queries};

use crate::evidence::{EvidenceFolder, Filed};
use crate::files;
use crate::messages::{self, Failure};
use crate::progress::Spinner;

/// Whom evidence is written for.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum EvidenceFormat {
    Horolog,
    Munta,
}

/// Writes the files of one query, and gives the path of the certificate.
fn write(own: &Path, evidence: &horolog::MuntaEvidence) -> Result<Filed, Failure> {
    let [model, renaming, certificate] =
        ["muntax", "renaming.json", "cert"].map(|extension| own.with_extension(extension));
    files::write(&model, &evidence.model)?;
    files::write(&renaming, &evidence.renaming)?;
    files::write(&certificate, &evidence.certificate)?;
    let weaker = match evidence.claim {
        MuntaClaim::DeadlockFree => {
            "; it looks for deadlocks only just after a step, not after waiting"
        }
        _ => "",
    };
    messages::print_note(&format!(
        "muntac checks {} with `{}`, the model {} and the renaming {}{weaker}",
        certificate.display(),
        evidence.claim.options(),
        model.display(),
        renaming.display(),
    ));
    Ok(Ok(certificate))
}

/// Answers the queries, and then hands each outcome to `show` with what became of its evidence.
/// The time limit is for all of that together.
pub fn check(
    queries: &Queries,
    options: &Options,
    folder: &mut EvidenceFolder,
    mut show: impl FnMut(usize, &Outcome, Filed),
) -> Vec<Outcome> {
    let (start, mut rest) = (Instant::now(), options.clone());
    // horolog's own evidence is not what is asked for.
    rest.evidence = false;
    let outcomes = queries.check(&rest, &mut Spinner::default());
    for (index, outcome) in outcomes.iter().enumerate() {
        rest.time_limit = options.time_limit.map(|limit| limit.saturating_sub(start.elapsed()));
        let evidence = (outcome.verdict.is_decided()).then(|| {
            queries.munta_evidence(index, &outcome.verdict, &rest, &mut Spinner::default())
        });
        let filed = match evidence {
            Some(Ok(evidence)) => write(&folder.paths[index], &evidence)
                .unwrap_or_else(|failure| Err(folder.failure.get_or_insert(failure).text())),
            Some(Err(reason)) => Err(reason.to_string()),
            None => Err("the query has no answer".into()),
        };
        show(index, outcome, filed);
    }
    outcomes
}
