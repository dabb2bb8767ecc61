//! Noticing that a verdict holds only because the model has no run that counts.

use horolog_search::Emptiness;

use super::Zeno;
use crate::analysis::clock_bounds::Demand;
use crate::predicate::Test;
use crate::query::maximal::Stay;
use crate::query::{Checker, Cost, Finding, Options, Verdict};
use crate::run::Run;

/// The look for any run at all may visit so many states more than twice the query's own.
const RATION: u64 = 10_000;

/// Why a verdict says less than it seems to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// What is wrong.
    pub text: String,
    /// A run that shows how.
    pub run: Option<Run>,
}

impl Checker<'_> {
    /// The finding of a query that has found no run at this `cost`, with a warning if a short look
    /// shows that the model has none to offer.
    pub(in crate::query) fn for_lack_of_runs(
        &self,
        verdict: Verdict,
        zeno: Zeno,
        cost: &Cost,
    ) -> Finding {
        let finding = Finding::new(verdict, None);
        if self.program.network.rules.untimed {
            return finding;
        }
        // The other searches pass over a state more than once, and each pass counts.
        let mut options = Options::default();
        options.emptiness.algorithm = Emptiness::Couvreur;
        let checker = Checker { options: &options, widths: self.widths.clone(), ..*self };
        let (within, ration) =
            (&Test::Junction(true, Vec::new()), Some(RATION + 2 * cost.stats.visited));
        let any_run = |stay| checker.confined_run(stay, Demand::default(), &mut Cost::default());
        let counting = Stay { trigger: None, within, zeno, timelocks: false, ration };
        if !matches!(any_run(counting), Ok(None)) {
            return finding;
        }
        let text =
            "the model has no run on which time diverges, so this verdict says nothing about it";
        let maximal = Stay { zeno: Zeno::Include, timelocks: true, ..counting };
        let run = any_run(maximal).ok().flatten();
        Finding { warning: Some(Box::new(Warning { text: text.into(), run })), ..finding }
    }
}
