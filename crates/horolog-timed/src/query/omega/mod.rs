//! Queries about infinite runs: `buchi`, formulas and automata, and the divergence of time.

mod decomposition;
mod divergence;
mod guessing;
mod haunts;
mod pacing;
mod product;
mod rationed;
mod recurrence;
mod ticking;
mod vacuity;
mod watched;

use horolog_model::symmetry::Observation;
use horolog_model::{Network, Predicate};
use horolog_omega::Automaton;
use horolog_search::{Acceptance, Budget, Colours, Successors};

pub use self::vacuity::Warning;
use super::reducing::{Answer, answer_simplified};
use super::{Checker, Cost, Finding, Options, Verdict};
use crate::analysis::clock_bounds::Demand;
use crate::code::Layout;
use crate::predicate::{Test, TestCompiler};
use crate::reduce::Interest;
use crate::space::Mode;
use crate::step::Stepper;

/// The colour of a step of the model, and of the loop that stands for the end of a run.
pub(super) const STEP: Colours = 1;
/// The colour of that loop alone.
pub(super) const END: Colours = 2;
/// The colour that shows time passing.
const TIME: Colours = 4;
/// A query's own colours start at this bit, and those of the clocks follow.
pub(super) const FIRST_OWN: u32 = 3;

/// Whether runs with infinitely many steps in a finite time count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zeno {
    /// They do.
    Include,
    /// Only runs on which time diverges count.
    Exclude,
}

/// How Zeno runs are left out. A model that sets clocks to anything but 0, compares two of them or
/// stops one gets the extra clock wherever a construction is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Divergence {
    /// The colours of `Acceptance` if they fit, but no set and no extra clock until a Zeno cycle
    /// shows the need.
    #[default]
    Auto,
    /// An extra clock has to reach a constant again and again.
    Clock,
    /// States hold the clocks that may still be 0, and each cycle found is checked for clocks that
    /// block it. Only the clocks that have spoilt a cycle are watched.
    Guess,
    /// The same graph, with a pair of colours in the acceptance condition for every bounded clock.
    Acceptance,
}

/// Whether an automaton is split into its terminal, weak and strong parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decompose {
    /// As `Off`: the parts would explore much of the model more than once.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never.
    Off,
}

/// An automaton for the runs that must not exist.
#[derive(Clone, Debug)]
pub struct Claim {
    /// It reads one letter for each state of a run.
    pub automaton: Automaton,
    /// The meaning of each of its propositions. None mentions a clock.
    pub propositions: Vec<Predicate>,
    /// It is known not to tell words apart that differ only in how often a letter repeats.
    pub ignores_repetition: bool,
}

/// The runs that a search looks for.
pub(super) struct Runs<'r> {
    /// Makes the graph whose accepting cycles they are, and adds the cells that this needs.
    pub mode: &'r dyn Fn(&mut Layout) -> Box<dyn Mode + 'r>,
    pub demand: Demand,
    pub acceptance: Acceptance,
    /// Every accepting cycle has a step with all these colours.
    pub gate: Colours,
    /// How many colours of its own the mode uses.
    pub colours: u32,
    pub zeno: Zeno,
    /// The most states that a search may visit.
    pub ration: Option<u64>,
}

impl Checker<'_> {
    /// Which runs a query is about, given what its kind does by default.
    pub(super) fn zeno(&self, default: Zeno) -> Zeno {
        if self.program.network.rules.untimed {
            Zeno::Include
        } else {
            self.options.zeno.unwrap_or(default)
        }
    }
}

impl Stepper<'_> {
    /// Appends a copy of a successor, with `tail` after its extent, and gives its index.
    #[inline]
    fn copy_successor(&mut self, index: usize, tail: &[u64], out: &mut Successors) -> usize {
        out.push_copy(index, tail);
        if let Some(record) = &mut self.record {
            record.push(record[index].clone());
        }
        out.len() - 1
    }
}

/// The tests of predicates without clocks.
fn letters(compiler: &mut TestCompiler<'_, '_>, all: &[Predicate]) -> Result<Vec<Test>, Finding> {
    all.iter().map(|predicate| Ok(compiler.compile(predicate, true)?)).collect()
}

/// Looks for a run that the claim accepts. The verdict is `Satisfied` if there is none.
pub fn refute(network: &Network, claim: &Claim, options: &Options, budget: &Budget) -> Finding {
    let (interest, mut found) = (Interest::of_letters(&claim.propositions), None);
    let letters = claim.ignores_repetition.then_some(&interest.predicates[..]);
    let answer: &Answer<'_> = &|checker, _, report| {
        let checker = Checker { letters, widths: checker.widths.clone(), ..*checker };
        let mut cost = Cost::default();
        let group =
            checker.group(&Vec::from_iter(claim.propositions.iter().map(Observation::Truth)));
        let finding = checker.under(group.as_ref()).refuted(claim, &mut cost);
        report(0, finding.unwrap_or_else(|finding| finding).costing(cost))
    };
    let report = &mut |_, finding| found = Some(finding);
    answer_simplified(network, (&interest, vec![0]), (options, budget), answer, report);
    found.expect("every query gets a finding")
}

impl Checker<'_> {
    fn refuted(&self, claim: &Claim, cost: &mut Cost) -> Result<Finding, Finding> {
        let tests = letters(&mut TestCompiler::new(self.program), &claim.propositions)?;
        Ok(match self.accepted_by_parts(&claim.automaton, &tests, cost)? {
            Some(run) => Finding::new(Verdict::Violated, Some(run)),
            None => self.for_lack_of_runs(Verdict::Satisfied, self.zeno(Zeno::Exclude), cost),
        })
    }
}
