//! What is legal in a model but is likely a mistake.
//!
//! Each check gives its flaws, or the finding that kept it from an answer. A search that does not
//! end claims nothing about what it has not seen.

mod coverage;
mod naming;
mod partners;
mod timelock;
mod zeno;

use horolog_model::{Diagnostic, Network, Span};
use horolog_search::Budget;

use super::{Finding, Options, with_checker};
use crate::run::Run;

/// A kind of flaw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lint {
    /// An edge waits for a synchronisation that no other process offers.
    NoPartner,
    /// A location is never reached, or an edge is never taken.
    Unreachable,
    /// The premise of `p --> q` never holds.
    Vacuous,
    /// A state allows no step, and time cannot go on for ever.
    Timelock,
    /// Infinitely many steps fit into a finite time.
    Zeno,
}

impl Lint {
    /// All kinds, the cheapest to look for first.
    pub const ALL: [Self; 5] =
        [Self::NoPartner, Self::Unreachable, Self::Vacuous, Self::Timelock, Self::Zeno];

    /// Its name in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoPartner => "no-partner",
            Self::Unreachable => "unreachable",
            Self::Vacuous => "vacuous",
            Self::Timelock => "timelock",
            Self::Zeno => "zeno",
        }
    }
}

/// A flaw of a model.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// What is wrong, and where.
    pub diagnostic: Diagnostic,
    /// A run that shows it.
    pub run: Option<Run>,
}

impl Flaw {
    /// One that no run shows.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { diagnostic: Diagnostic::new(span, message), run: None }
    }

    /// The edge at `span`, which the network lacks because its guard is false in every copy.
    pub fn dropped_edge(network: &Network, span: Span) -> Self {
        let edge = naming::transition(network, span).unwrap_or("this edge".into());
        Self::new(span, format!("{edge} has a guard that is always false"))
    }
}

/// The flaws of one kind, in no order. A network alone has none that is [`Lint::Vacuous`].
pub fn lint(
    network: &Network,
    kind: Lint,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Flaw>, Finding> {
    // A reduction may skip the very states and steps that are asked about.
    let options = &Options { reductions: false, evidence: false, ..*options };
    Ok(match kind {
        Lint::Vacuous => Vec::new(),
        Lint::Timelock if network.rules.untimed => Vec::new(),
        // Where nothing measures time, every loop would be one.
        Lint::Zeno if network.clocks.is_empty() => Vec::new(),
        Lint::Zeno => zeno::zeno_loops(network, options, budget)?,
        _ => with_checker(network, &[], options, budget, |checker| match kind {
            Lint::NoPartner => Ok(partners::unmatched(checker.program)),
            Lint::Unreachable => checker.unreachable(),
            _ => checker.timelocks(),
        })??,
    })
}

/// The first copy of each place in the text all of whose copies are flawed. Instances of a template
/// and values of `select` make copies, and it is normal that only some have a use.
fn in_every_copy<T>(copies: impl Iterator<Item = (Span, Option<T>)>) -> Vec<(Span, T)> {
    let mut places = foldhash::HashMap::<Span, Option<T>>::default();
    for (span, flaw) in copies {
        match flaw {
            Some(flaw) => _ = places.entry(span).or_insert(Some(flaw)),
            None => _ = places.insert(span, None),
        }
    }
    places.into_iter().filter_map(|(span, flaw)| Some((span, flaw?))).collect()
}
