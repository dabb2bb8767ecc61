//! Projection in stages: a control's polynomials come in once a search has reached it.
//!
//! A search goes no further at a control whose polynomials are missing. If it meets none, its
//! answer is exact; otherwise the next stage starts afresh with theirs added.

use horolog_algebra::Poly;

use crate::condition::PolyId;
use crate::control::ControlId;
use crate::plan::Plan;

/// Stages repeat work, so the one with this number takes all that is left.
const LAST_STAGE: usize = 6;

pub(crate) struct Stage {
    number: usize,
    /// The polynomials to project.
    pub polys: Vec<Poly>,
    /// For each [`PolyId`], its index among those.
    pub columns: Vec<Option<usize>>,
    /// For each control, whether it has all that it needs.
    ready: Vec<bool>,
    /// For each control, whether a search came to it although it is not ready.
    missed: Vec<bool>,
}

impl Stage {
    /// With what the initial control needs.
    pub fn first(plan: &Plan) -> Self {
        let mut missed = vec![false; plan.controls.len()];
        missed[0] = true;
        let columns = vec![None; plan.polys.len()];
        Self { number: 0, polys: Vec::new(), columns, ready: Vec::new(), missed }.next(plan)
    }

    /// With all that the plan needs.
    pub fn last(plan: &Plan) -> Self {
        Self { number: LAST_STAGE, ..Self::first(plan) }.next(plan)
    }

    /// With what the controls that were missed need.
    pub fn next(mut self, plan: &Plan) -> Self {
        self.number += 1;
        let all = self.number >= LAST_STAGE;
        let wanted = plan.needs.iter().zip(&self.missed).filter(|&(_, &missed)| missed || all);
        let ranges = plan.ranges.iter().flatten().map(|test| &test.0);
        for &PolyId(id) in plan.zeros.iter().chain(ranges).chain(wanted.flat_map(|pair| pair.0)) {
            self.columns[id].get_or_insert_with(|| {
                self.polys.push(plan.polys[id].clone());
                self.polys.len() - 1
            });
        }
        let has_all = |needs: &Vec<PolyId>| needs.iter().all(|id| self.columns[id.0].is_some());
        self.ready = plan.needs.iter().map(has_all).collect();
        self.missed.fill(false);
        self
    }

    /// Whether a search may go on at `control`. If not, that is remembered.
    pub fn admits(&mut self, control: ControlId) -> bool {
        self.missed[control.0] |= !self.ready[control.0];
        self.ready[control.0]
    }

    /// Whether no search was cut short.
    pub fn sufficed(&self) -> bool {
        !self.missed.contains(&true)
    }
}
