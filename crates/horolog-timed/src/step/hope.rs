//! Showing that there is no deadlock without looking at a zone.
//!
//! To find deadlocks, a search needs equal lower and upper bounds, which can mean ten times the zones.
//! But most models without deadlocks are so in a plain way: whichever invariant ends a delay, some
//! step is possible just then. That depends on the discrete state alone, and a search with the
//! usual bounds reaches the same discrete states. So a search may *hope* that it is so in each of
//! them, and has to start again with equal bounds if that hope is dashed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use horolog_search::{Colours, Limit, Successors};
use horolog_zone::{Bound, Constraint};
use smallvec::SmallVec;

use super::Stepper;
use super::plans::{Details, FRESH};
use crate::code::Failed;
use crate::program::Program;

/// Its clones are dashed together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hope(Arc<AtomicBool>);

impl Hope {
    /// A new one, unless it would gain nothing or be dashed at once.
    pub fn of(program: &Program<'_>) -> Option<Self> {
        let is_plain = !program.has_priorities && program.with_invariant_code.is_empty();
        (is_plain && !program.network.clocks.is_empty()).then(Self::default)
    }

    /// If so, the search was abandoned, and says nothing.
    pub fn is_dashed(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl Stepper<'_> {
    /// Appends the successors of a state in which every valuation leads to a step.
    #[inline(never)]
    pub(super) fn successors_in_hope(
        &mut self,
        hope: &Hope,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        // Stubborn sets choose among moves without picking any, and would leave another state's.
        self.plans.picks.clear();
        self.plans.forget_if_full();
        self.wants_enablings = false;
        let result = self.successors(colours, out);
        self.wants_enablings = true;
        result?;
        let mut is_lively = !self.is_stuck() && self.is_lively()?;
        if !is_lively && !self.is_stuck() {
            // Twins and the zone may have kept moves out of the picks. Plans ignore the zone.
            self.plans.insists |= self.plans.picks.iter().any(|&pick| pick >= FRESH);
            self.pick_moves()?;
            is_lively = self.is_lively()?;
        }
        if !is_lively {
            hope.0.store(true, Relaxed);
            return self.m.heed(Err(Limit::Abandoned));
        }
        self.enablings.push([]);
        Ok(())
    }

    /// Puts all that a pick takes of the clocks into `spare`, in global numbers, if that is known.
    /// A fresh move may leave out what the zone implies of a weak party's guard. Those constants are
    /// lower and upper bounds, so every valuation that the zone simulates agrees.
    fn list_condition(&mut self, pick: u32) -> bool {
        self.spare.clear();
        let Some(index) = pick.checked_sub(FRESH) else {
            let Details { guard, precondition, .. } = &self.plans.details[pick as usize];
            self.spare.extend(guard.iter().chain(precondition.iter().flatten()));
            return precondition.is_some();
        };
        let moves = std::mem::take(&mut self.moves);
        let (edges, guard) = moves.parts(&moves.list[index as usize]);
        // A step that fails shows nothing here. If it can be taken, it has been reported.
        let exists = self.update(edges, guard).map_err(|failed| self.m.take_fault(failed));
        let is_plain = matches!(exists, Ok(Some(_))) && self.m.sign_checks.is_empty();
        let precondition = is_plain.then(|| self.fixed_precondition(edges)).flatten();
        self.m.undo();
        self.spare.extend(guard.iter().map(|&atom| self.source.frame.globalise(atom)));
        self.spare.extend(precondition.iter().flatten());
        self.moves = moves;
        precondition.is_some()
    }

    /// Whether the picks show that every valuation within the invariants leads to a step.
    fn is_lively(&mut self) -> Result<bool, Failed> {
        let mut plans = self.plans.picks.iter().filter_map(|&at| self.plans.all.get(at as usize));
        if plans.any(|plan| plan.is_unconditional) {
            return Ok(true);
        }
        let mut may_delay = self.crowd.urgent == 0;
        if !self.system.has_plain_timing {
            self.target.evaluate(self.system, &mut self.m, self.crowd.urgent)?;
            may_delay = self.target.may_delay;
        }
        let scale = self.system.scale.view();
        // Whether some step only has to wait, and the clocks at whose ceilings one has done so.
        let (mut only_waits, mut ripe) = (false, SmallVec::<[u16; 16]>::new());
        for index in 0..self.plans.picks.len() {
            if !self.list_condition(self.plans.picks[index]) {
                continue;
            }
            let ceiling = |clock: u16| scale.ceiling(self.shape.entry(clock));
            let is_given = |atom: &&Constraint| atom.right == 0 && ceiling(atom.left) <= atom.bound;
            let mut open = self.spare.iter().filter(|atom| !is_given(atom));
            let Some(first) = open.clone().next() else { return Ok(true) };
            if open.clone().all(|atom| atom.left == 0) {
                only_waits = true;
                let top = ceiling(first.right);
                let is_met = |atom: &Constraint| {
                    atom.right == first.right && top.is_finite() && top + atom.bound >= Bound::ZERO
                };
                ripe.extend(open.all(is_met).then_some(first.right));
            }
        }
        let mut all_ripe = true;
        self.shape.for_each_active(|clock, entry| {
            all_ripe &= !entry.has_ceiling() || ripe.contains(&clock);
        });
        Ok(may_delay && only_waits && all_ripe)
    }
}
