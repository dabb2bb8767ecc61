//! A query compiled for each control, and the edges and polynomials that it can need.

use foldhash::HashMap;
use horolog_algebra::{Poly, RationalPoly};
use horolog_model::pita::{self, Formula, Quantifier, Relation};

use crate::Failure;
use crate::condition::{Compiler, Condition, PolyId};
use crate::control::{Control, ControlId, Source, unfold};
use crate::layout::Layout;

/// A temporal operator. The lists have an entry for each control.
pub(crate) struct Until {
    pub runs: Quantifier,
    pub hold: Vec<Condition>,
    pub goal: Vec<Condition>,
    /// False where no path of controls leads to the goal, so that the operator fails on all cells.
    pub possible: Vec<bool>,
}

/// Everything that a search reads.
pub(crate) struct Plan {
    pub layout: Layout,
    /// Without the transitions that the query cannot need.
    pub controls: Vec<Control>,
    pub untils: Vec<Until>,
    /// For each control, whether the signs along the current stack decide all that can follow.
    /// That is so where the run stays on the last level, and clocks do not share levels.
    pub confined: Vec<bool>,
    /// For each level from 1, its main clock.
    pub zeros: Vec<PolyId>,
    /// For each parameter in the order of the layout, the tests for its range.
    pub ranges: Vec<Vec<(PolyId, Relation)>>,
    /// By their ids.
    pub polys: Vec<Poly>,
    /// For each control, the polynomials that the query can test on its nodes and their steps.
    pub needs: Vec<Vec<PolyId>>,
}

pub(crate) struct Planner<'a> {
    compiler: Compiler<'a>,
    controls: Vec<Control>,
    /// Whether to skip the controls from which no path leads to a goal.
    prune: bool,
    untils: Vec<Until>,
    /// The operators compiled so far, by their address.
    indices: HashMap<*const pita::Until, usize>,
    /// For each control, which of its transitions are needed.
    needed: Vec<Vec<bool>>,
    needs: Vec<Vec<PolyId>>,
    /// For each operator, the controls at which it may be evaluated.
    seen: Vec<Vec<bool>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        mut compiler: Compiler<'a>,
        word: Option<&[String]>,
        prune: bool,
    ) -> Result<Self, Failure> {
        let controls = unfold(&mut compiler, word)?;
        Ok(Self {
            needed: controls.iter().map(|c| vec![false; c.transitions.len()]).collect(),
            needs: vec![Vec::new(); controls.len()],
            compiler,
            controls,
            prune,
            untils: Vec::new(),
            indices: HashMap::default(),
            seen: Vec::new(),
        })
    }

    /// Prepares the evaluation of `formula` at the initial control.
    pub fn ask(&mut self, formula: &Formula) -> Result<Condition, Failure> {
        // Inner operators come later among the parts.
        for part in formula.parts().collect::<Vec<_>>().into_iter().rev() {
            if let Formula::Until(until) = part {
                self.add_until(until)?;
            }
        }
        let condition = self.compile(formula, ControlId(0))?;
        let mut pending = Vec::new();
        self.need(&condition, ControlId(0), &mut pending);
        if let Some((until, _)) = formula.as_reachability() {
            pending.push((self.index(until), ControlId(0)));
        }
        while let Some((index, control)) = pending.pop() {
            self.compiler.stop.check()?;
            self.need_until(index, control, &mut pending);
        }
        Ok(condition)
    }

    /// Prepares a search of all runs, or only of those that can still be accepted.
    pub fn explore(&mut self, accepted_only: bool) {
        let accepting = self.controls.iter().map(|control| control.accepting || !accepted_only);
        let useful = self.leading_to(accepting.collect(), |_| true);
        for control in (0..useful.len()).filter(|&control| control == 0 || useful[control]) {
            self.need_steps(ControlId(control), |_, target| useful[target.0]);
        }
    }

    /// The index of an operator of the formula that was asked.
    pub fn index(&self, until: &pita::Until) -> usize {
        self.indices[&std::ptr::from_ref(until)]
    }

    fn compile(&mut self, formula: &Formula, id: ControlId) -> Result<Condition, Failure> {
        self.compiler.stop.check()?;
        let control = &self.controls[id.0];
        self.compiler.compile(formula, &control.values, &|formula| match formula {
            Formula::State(state) => Condition::Constant(*state == control.state),
            Formula::Final => Condition::Constant(control.accepting),
            Formula::Until(until) => {
                let index = self.indices[&std::ptr::from_ref(&**until)];
                match &self.untils[index] {
                    until if until.goal[id.0] == Condition::TRUE => Condition::TRUE,
                    until if !until.possible[id.0] => Condition::FALSE,
                    _ => Condition::Until(index),
                }
            }
            _ => Condition::Deadlock,
        })
    }

    fn add_until(&mut self, until: &pita::Until) -> Result<(), Failure> {
        let mut everywhere = |formula| -> Result<Vec<_>, Failure> {
            (0..self.controls.len()).map(|id| self.compile(formula, ControlId(id))).collect()
        };
        let (hold, goal) = (everywhere(&until.hold)?, everywhere(&until.goal)?);
        let goals = goal.iter().map(|goal| *goal != Condition::FALSE).collect();
        let possible = self.leading_to(goals, |control| hold[control] != Condition::FALSE);
        self.indices.insert(until, self.untils.len());
        self.untils.push(Until { runs: until.runs, hold, goal, possible });
        self.seen.push(vec![false; self.controls.len()]);
        Ok(())
    }

    /// The controls with a path through `passable` ones to one of the `goals`.
    fn leading_to(&self, goals: Vec<bool>, passable: impl Fn(usize) -> bool) -> Vec<bool> {
        if !self.prune {
            return vec![true; goals.len()];
        }
        backward_closure(goals, arcs(&self.controls).filter(|&(source, _)| passable(source)))
    }

    fn need_until(&mut self, index: usize, id: ControlId, pending: &mut Vec<(usize, ControlId)>) {
        let until = &self.untils[index];
        if std::mem::replace(&mut self.seen[index][id.0], true) || !until.possible[id.0] {
            return;
        }
        let (runs, hold, goal) = (until.runs, until.hold[id.0].clone(), until.goal[id.0].clone());
        self.need(&goal, id, pending);
        if goal == Condition::TRUE || hold == Condition::FALSE {
            return;
        }
        self.need(&hold, id, pending);
        pending.extend(self.controls[id.0].transitions.iter().map(|t| (index, t.target)));
        self.need_steps(id, |planner, target| {
            runs == Quantifier::Forall || planner.untils[index].possible[target.0]
        });
    }

    /// Needs the delays of a control, and its transitions to the `wanted` targets.
    fn need_steps(&mut self, id: ControlId, wanted: impl Fn(&Self, ControlId) -> bool) {
        let control = &self.controls[id.0];
        let mut polys = Vec::new();
        leaves(&control.invariant, &mut |leaf| polys.extend(poly_of(leaf)));
        for (index, transition) in control.transitions.iter().enumerate() {
            if self.needed[id.0][index] || !wanted(self, transition.target) {
                continue;
            }
            self.needed[id.0][index] = true;
            for condition in [&transition.guard, &self.controls[transition.target.0].invariant] {
                leaves(condition, &mut |leaf| polys.extend(poly_of(leaf)));
            }
            for (_, source) in &transition.stores {
                if let Source::Root(poly) = source {
                    polys.push(*poly);
                }
            }
        }
        self.needs[id.0].extend(polys);
    }

    fn need(
        &mut self,
        condition: &Condition,
        id: ControlId,
        pending: &mut Vec<(usize, ControlId)>,
    ) {
        leaves(condition, &mut |leaf| match leaf {
            Condition::Deadlock => self.need_steps(id, |_, _| true),
            Condition::Until(index) => pending.push((*index, id)),
            _ => self.needs[id.0].extend(poly_of(leaf)),
        });
    }

    pub fn finish(self) -> Result<Plan, Failure> {
        let Self { mut compiler, mut controls, untils, needed, needs, prune, .. } = self;
        for (control, needed) in controls.iter_mut().zip(needed) {
            let mut needed = needed.into_iter();
            control.transitions.retain(|_| needed.next() == Some(true));
        }
        let (mut zeros, mut ranges) = (Vec::new(), Vec::new());
        for var in compiler.layout.order.clone() {
            let pita::Role::Parameter(range) = &compiler.automaton.variable(var).role else {
                zeros.push(compiler.difference(var, RationalPoly::ZERO)?);
                continue;
            };
            let mut tests = Vec::new();
            for (end, greater) in [(&range.low, true), (&range.high, false)] {
                if let Some(end) = end {
                    let relation = Relation { less: !greater, equal: end.closed, greater };
                    tests.push((compiler.difference(var, end.value.clone().into())?, relation));
                }
            }
            ranges.push(tests);
        }
        let mut confined = vec![false; controls.len()];
        if prune && compiler.layout.shared.is_empty() {
            let lower = controls.iter().map(|control| control.level < zeros.len()).collect();
            confined = backward_closure(lower, arcs(&controls)).iter().map(|down| !down).collect();
        }
        let Compiler { layout, polys, .. } = compiler;
        Ok(Plan { layout, controls, untils, confined, zeros, ranges, polys, needs })
    }
}

/// The source and the target of each transition.
fn arcs(controls: &[Control]) -> impl Iterator<Item = (usize, usize)> {
    controls.iter().enumerate().flat_map(|(source, control)| {
        control.transitions.iter().map(move |transition| (source, transition.target.0))
    })
}

fn leaves(condition: &Condition, visit: &mut impl FnMut(&Condition)) {
    match condition {
        Condition::Not(inner) => leaves(inner, visit),
        Condition::Junction { parts, .. } => parts.iter().for_each(|part| leaves(part, visit)),
        leaf => visit(leaf),
    }
}

fn poly_of(leaf: &Condition) -> Option<PolyId> {
    match leaf {
        Condition::Sign { poly, .. } => Some(*poly),
        _ => None,
    }
}

/// Adds to the `marked` vertices those with a path to one.
pub(crate) fn backward_closure(
    mut marked: Vec<bool>,
    edges: impl Iterator<Item = (usize, usize)>,
) -> Vec<bool> {
    let mut sources = vec![Vec::new(); marked.len()];
    edges.for_each(|(source, target)| sources[target].push(source));
    let mut pending: Vec<usize> = (0..marked.len()).filter(|&vertex| marked[vertex]).collect();
    while let Some(target) = pending.pop() {
        let new = |source: &&usize| !std::mem::replace(&mut marked[**source], true);
        pending.extend(sources[target].iter().filter(new));
    }
    marked
}
