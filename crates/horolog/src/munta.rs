//! Evidence for `muntac`, Munta's checker of certificates, which is verified in Isabelle.

use horolog_model::{Diagnostic, Network, Predicate, Query, Span};
use horolog_search::Budget;
use horolog_timed::{Aim, Uncovered, ZoneList, cover};
use horolog_write::{MuntaCertificate, Question, Target, munta_renaming, with_observer};

use crate::convert::Searches;
use crate::watch::watched_task;
use crate::{Message, Observer, Options, Queries, Verdict};

/// What `muntac` confirms when it accepts a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MuntaClaim {
    /// No reachable state meets the predicate of the model's formula.
    Unreachable,
    /// No run meets it infinitely often.
    FinitelyOften,
    /// After each step, some delay leads to another. That is weaker than `A[] not deadlock`, which
    /// also speaks of the states that waiting leads to.
    DeadlockFree,
}

impl MuntaClaim {
    /// The options that make `muntac` check this claim.
    pub fn options(self) -> &'static str {
        match self {
            Self::Unreachable => "-i 3",
            Self::FinitelyOften => "-i 4",
            Self::DeadlockFree => "-i 3 -dc",
        }
    }
}

/// The files for `muntac -m MODEL -r RENAMING -c CERTIFICATE`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MuntaEvidence {
    /// What they show.
    pub claim: MuntaClaim,
    /// The converted model.
    pub model: String,
    /// The numbers of its processes, locations, variables and clocks.
    pub renaming: String,
    /// Its zones.
    pub certificate: Vec<u8>,
}

/// Whether the predicate is `deadlock`, or its negation if not `positive`.
fn is_deadlock(predicate: &Predicate, positive: bool) -> bool {
    match predicate {
        Predicate::Not(inner) => is_deadlock(inner, !positive),
        _ => positive && matches!(predicate, Predicate::Deadlock(_)),
    }
}

/// What a verdict claims, and the goals that it says are not met.
fn claim(
    query: Query,
    verdict: &Verdict,
    span: Span,
) -> Result<(MuntaClaim, Vec<Predicate>), Diagnostic> {
    let goal = match (query, verdict) {
        (Query::Possibly(goal), Verdict::Violated) => goal,
        (Query::Invariantly(rule), Verdict::Satisfied) => Predicate::Not(rule.into()),
        (Query::Buchi(goals), Verdict::Violated) => return Ok((MuntaClaim::FinitelyOften, goals)),
        _ => {
            let message =
                "Munta checks only a satisfied `A[]`, a violated `E<>` or a violated `buchi`";
            return Err(Diagnostic::new(span, message));
        }
    };
    Ok(match is_deadlock(&goal, true) {
        true => (MuntaClaim::DeadlockFree, Vec::new()),
        false => (MuntaClaim::Unreachable, vec![goal]),
    })
}

fn certificate(network: &Network, claim: MuntaClaim, cover: ZoneList) -> Vec<u8> {
    let mut file = MuntaCertificate::new(network, claim == MuntaClaim::FinitelyOften, cover.len());
    let clocks = 0..=network.clocks.len() as u16;
    for state in cover {
        file.state(&state.discrete, state.zones.len());
        for (zone, number) in &state.zones {
            let rows =
                clocks.clone().flat_map(|row| clocks.clone().map(move |at| zone.bound(row, at)));
            file.zone(rows.map(|b| b.is_finite().then(|| (b.constant(), b.is_strict()))), *number);
        }
    }
    file.finish()
}

fn export(
    original: &Network,
    (claim, goals): (MuntaClaim, Vec<Predicate>),
    span: Span,
    options: &Options,
    budget: &Budget,
) -> Result<MuntaEvidence, Diagnostic> {
    let mut is_plain = goals.len() <= 1;
    for goal in &goals {
        goal.for_each_atom(&mut |atom| is_plain &= matches!(atom, Predicate::Holds(_)));
    }
    let observed = (!is_plain)
        .then(|| with_observer(original, &goals, claim == MuntaClaim::FinitelyOften, span));
    let observed = observed.transpose()?;
    let (network, goal) = match &observed {
        Some((network, goal)) => (network, Some(goal)),
        None => (original, goals.first()),
    };
    let query = goal.cloned().map(Query::Possibly);
    let questions: Vec<_> = query.iter().map(|query| Question { query, span }).collect();
    let (converted, model) =
        Searches::new(original, options, budget).convert(network, &questions, Target::Munta)?;
    converted.queries.into_iter().try_for_each(|query| query.map(drop))?;

    // The search runs on what Munta will read. Places in that text mean nothing to the user.
    let here = |text: String| Diagnostic::new(span, text);
    let document = model.convertible()?;
    let formula =
        document.query(&document.stored_queries[0]).map_err(|error| here(error.message))?;
    let aim = match (claim, &formula) {
        (MuntaClaim::Unreachable, Query::Possibly(Predicate::Holds(goal))) => Aim::Never(goal),
        (MuntaClaim::FinitelyOften, Query::Possibly(Predicate::Holds(goal))) => {
            Aim::FinitelyOften(goal)
        }
        (MuntaClaim::DeadlockFree, _) => Aim::Faithful,
        _ => unreachable!("the formula is `E<>` and has no clocks"),
    };
    let cover = cover(&document.network, aim, budget).map_err(|failure| {
        here(match failure {
            Uncovered::Limit(limit) => limit.to_string(),
            Uncovered::Beyond(reason) => reason.message,
            Uncovered::Refuted if claim == MuntaClaim::FinitelyOften => {
                "the verdict rests on leaving out Zeno runs, which Munta counts".into()
            }
            Uncovered::Refuted => {
                "the converted model contradicts the verdict; this is a bug".into()
            }
        })
    })?;
    let (renaming, certificate) =
        (munta_renaming(&document.network), certificate(&document.network, claim, cover));
    Ok(MuntaEvidence { claim, model: converted.text, renaming, certificate })
}

impl Queries<'_> {
    /// Evidence that `muntac` can check, for the `verdict` that the query at `index` got. It takes
    /// a search of its own, within the limits of `options`.
    ///
    /// # Errors
    /// If Munta cannot check such a verdict, or cannot say the model with the same meaning.
    ///
    /// # Panics
    /// If there is no query at `index`.
    pub fn munta_evidence(
        &self,
        index: usize,
        verdict: &Verdict,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<MuntaEvidence, Message> {
        let (text, span) = (&self.texts[index], self.texts[index].span());
        let work = |budget: &Budget| {
            let document = self.model.convertible()?;
            export(
                &document.network,
                claim(document.query(text)?, verdict, span)?,
                span,
                options,
                budget,
            )
        };
        watched_task(options, observer, work).map_err(|reason| Message::new(&self.sources, &reason))
    }
}
