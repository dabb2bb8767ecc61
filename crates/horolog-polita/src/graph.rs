//! The cell graph: nodes of a control and a cell, joined by delays and edges.

use std::cmp::Ordering;

use foldhash::HashMap;
use horolog_algebra::{CellId, Decomposition, Stack, Stop, Var};
use horolog_model::pita::{Automaton, Level};
use horolog_search::{Budget, Stats};

use crate::Failure;
use crate::condition::{Condition, PolyId};
use crate::control::{ControlId, Source, Transition};
use crate::plan::Plan;
use crate::stage::Stage;

/// Where a clock lies in the stack of its level. Places compare as the clocks' values do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub cell: CellId,
    /// The number of smaller clocks in the same cell.
    pub rank: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub control: ControlId,
    /// The cell of the parameters and the main clocks up to the control's level.
    pub cell: CellId,
    /// One for each slot of the layout; those of higher levels are the default.
    pub places: Vec<Place>,
}

/// A step out of a node: a transition, or else a delay.
pub(crate) type Successor<'a> = (Option<&'a Transition>, Node);

pub(crate) struct Graph<'a> {
    pub automaton: &'a Automaton,
    pub plan: &'a Plan,
    pub stage: Stage,
    pub cells: Decomposition<'a>,
    pub budget: &'a Budget,
    pub stats: Stats,
    /// For each temporal operator, the nodes where its value is known.
    pub known: Vec<HashMap<Node, bool>>,
}

impl<'a> Graph<'a> {
    /// Projects the stage's polynomials.
    pub fn new(
        automaton: &'a Automaton,
        plan: &'a Plan,
        stage: Stage,
        budget: &'a Budget,
        stop: Stop<'a>,
    ) -> Result<Self, Failure> {
        let cells = Decomposition::new(plan.layout.order.len(), &stage.polys, stop)?;
        let known = vec![HashMap::default(); plan.untils.len()];
        Ok(Self { automaton, plan, stage, cells, budget, stats: Stats::default(), known })
    }

    #[inline]
    pub fn sign(&self, poly: PolyId, cell: CellId) -> Ordering {
        self.cells.sign(self.stage.columns[poly.0].expect("the stage has the polynomial"), cell)
    }

    /// The section of a polynomial that is linear and rises along `stack`.
    fn root(&self, poly: PolyId, stack: Stack) -> CellId {
        let (mut low, mut high) = (stack.first.0, stack.last.0);
        loop {
            let middle = low.midpoint(high);
            match self.sign(poly, CellId(middle)) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return CellId(middle),
                Ordering::Greater => high = middle - 1,
            }
        }
    }

    /// Where `clock` lies in `node`, whose level is not lower than the clock's.
    pub fn place(&self, node: &Node, clock: Var) -> Place {
        let layout = &self.plan.layout;
        layout.slot(clock).map(|slot| node.places[slot]).unwrap_or_else(|| {
            let dimension = layout.dimension(self.automaton.variable(clock).level());
            Place { cell: self.cells.project(node.cell, dimension), rank: 0 }
        })
    }

    /// Raises `node` from level `from` to level `to`, where all clocks in between are 0.
    pub fn climb(&mut self, node: &mut Node, from: Level, to: Level) -> Result<(), Failure> {
        for level in from + 1..=to {
            let stack = self.cells.stack(node.cell)?;
            node.cell = self.root(self.plan.zeros[level - 1], stack);
            node.places[self.plan.layout.slots(level)].fill(Place { cell: node.cell, rank: 0 });
        }
        Ok(())
    }

    /// The initial node above a cell of all parameters.
    pub fn initial(&mut self, cell: CellId) -> Result<Node, Failure> {
        let places = vec![Place::default(); self.plan.layout.shared.len()];
        let mut node = Node { control: ControlId(0), cell, places };
        self.climb(&mut node, 0, self.plan.controls[0].level)?;
        Ok(node)
    }

    /// Makes the ranks of `level` canonical again, and the node's cell that of the main clock.
    fn settle(&self, node: &mut Node, level: Level) {
        let places = &mut node.places[self.plan.layout.slots(level)];
        let old = places.to_vec();
        for place in places.iter_mut() {
            let smaller = |other: &&Place| other.cell == place.cell && other.rank < place.rank;
            place.rank = old.iter().filter(smaller).count();
        }
        node.cell = places[0].cell;
    }

    /// The next node that time reaches if no invariant holds it up; none if it stays for ever.
    fn next_in_time(&self, node: &Node) -> Option<Node> {
        let control = &self.plan.controls[node.control.0];
        let stack = self.cells.stack_of(node.cell);
        let after = |cell: CellId| (cell < stack.last).then_some(CellId(cell.0 + 1));
        let slots = self.plan.layout.slots(control.level);
        if slots.is_empty() {
            return Some(Node { cell: after(node.cell)?, ..node.clone() });
        }
        let running = self.plan.layout.slot(self.automaton.state(control.state).runs)?;
        let mut next = node.clone();
        // Odd ranks leave room below, between and above the clocks of a sector.
        next.places[slots.clone()].iter_mut().for_each(|place| place.rank = 2 * place.rank + 1);
        let here = next.places[running];
        let ahead = slots.filter(|&slot| slot != running).map(|slot| next.places[slot]);
        next.places[running] = match ahead.filter(|&p| p.cell == here.cell && p >= here).min() {
            _ if stack.is_section(here.cell) => Place { cell: after(here.cell)?, rank: 0 },
            Some(tied) if tied == here => Place { rank: here.rank + 1, ..here },
            Some(other) => other,
            None => Place { cell: after(here.cell)?, rank: 1 },
        };
        self.settle(&mut next, control.level);
        Some(next)
    }

    fn keeps_invariant(&mut self, node: &Node) -> Result<bool, Failure> {
        self.holds(&self.plan.controls[node.control.0].invariant, node)
    }

    /// The node that a delay leads to.
    pub fn delay(&mut self, node: &Node) -> Result<Option<Node>, Failure> {
        let Some(next) = self.next_in_time(node) else { return Ok(None) };
        Ok((self.keeps_invariant(node)? && self.keeps_invariant(&next)?).then_some(next))
    }

    /// Whether time can pass in `node` for ever.
    pub fn diverges(&mut self, node: &Node) -> Result<bool, Failure> {
        Ok(self.next_in_time(node).is_none() && self.keeps_invariant(node)?)
    }

    /// The node that `transition` leads to, if it can be taken.
    pub fn take(&mut self, node: &Node, transition: &Transition) -> Result<Option<Node>, Failure> {
        if !self.holds(&transition.guard, node)? {
            return Ok(None);
        }
        let (layout, level) = (&self.plan.layout, transition.level);
        let cell = self.cells.project(node.cell, layout.dimension(level));
        let mut next = Node { control: transition.target, cell, places: node.places.clone() };
        let slots = layout.slots(level);
        next.places[slots.end..].fill(Place::default());
        for &(clock, source) in &transition.stores {
            let place = match source {
                Source::Clock(other) => self.place(node, other),
                Source::Root(poly) => {
                    Place { cell: self.root(poly, *self.cells.stack_of(cell)), rank: 0 }
                }
            };
            match layout.slot(clock) {
                Some(slot) => next.places[slot] = place,
                None => next.cell = place.cell,
            }
        }
        if !slots.is_empty() {
            self.settle(&mut next, level);
        }
        self.climb(&mut next, level, self.plan.controls[transition.target.0].level)?;
        Ok(self.keeps_invariant(&next)?.then_some(next))
    }

    /// Appends the steps out of `node` to the `wanted` controls, always in the same order.
    pub fn successors(
        &mut self,
        node: &Node,
        wanted: impl Fn(ControlId) -> bool,
        out: &mut Vec<Successor<'a>>,
    ) -> Result<(), Failure> {
        for transition in &self.plan.controls[node.control.0].transitions {
            if wanted(transition.target) {
                out.extend(self.take(node, transition)?.map(|next| (Some(transition), next)));
            }
        }
        out.extend(self.delay(node)?.map(|next| (None, next)));
        Ok(())
    }

    /// Whether `condition` holds in `node`.
    pub fn holds(&mut self, condition: &Condition, node: &Node) -> Result<bool, Failure> {
        Ok(match condition {
            Condition::Constant(value) => *value,
            Condition::Sign { poly, slot, relation } => {
                let cell = slot.map_or(node.cell, |slot| node.places[slot].cell);
                relation.admits(self.sign(*poly, cell))
            }
            Condition::Order { slots: [a, b], relation } => {
                relation.admits(node.places[*a].cmp(&node.places[*b]))
            }
            Condition::Not(inner) => !self.holds(inner, node)?,
            Condition::Junction { decisive, parts } => {
                for part in parts {
                    if self.holds(part, node)? == *decisive {
                        return Ok(*decisive);
                    }
                }
                !decisive
            }
            Condition::Deadlock => self.is_deadlock(node)?,
            Condition::Until(index) => self.until(*index, node)?,
        })
    }
}
