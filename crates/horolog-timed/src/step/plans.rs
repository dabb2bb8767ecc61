//! Remembering which moves the data allow, and what they write.
//!
//! The moves that start at a location depend on few cells of the state. So they are worked out once
//! for each combination of values, whatever the zone, and kept as *plans* in a decision tree. A
//! location whose tree grows too fast gets one for each of its leads, and a lead whose tree does
//! goes without for a while.

use std::ops::Range;

use foldhash::HashMap;
use horolog_search::{Colours, ones};
use horolog_zone::{Bound, Constraint};

use super::Stepper;
use super::memo::spell;
use super::trees::{Cube, Forest, Leaf, Tree};
use crate::code::Failed;
use crate::program::{EdgeNo, LocationCode};
use crate::schedule::ClockWrite;

/// One thread forgets all its plans when they have grown to this.
const MAX_BYTES: usize = 16 << 20;
/// The most steps that get a number of their own for the memo.
const MAX_STEPS: usize = 1 << 16;
/// A tree is judged after so many misses. It has to have had so many times more uses.
const WINDOW: u32 = 192;
const LOCATION_USES: u32 = 16;
const LEAD_USES: u32 = 2;
const LONGEST_PAUSE: u32 = 1 << 20;

/// A move with its updates done, as far as most steps need to know it.
pub(super) struct Plan {
    /// What it writes into the key.
    pub writes: Cube,
    /// How it changes the number of processes in urgent locations.
    pub urgency: i32,
    /// A number for all that it does to clocks, or 0 if that depends on more of the state.
    pub step: u32,
    /// The clocks that it has to do with, filled up with 0; `None` if they are more.
    pub clocks: Option<[u16; 4]>,
    /// It is possible from every valuation.
    pub is_unconditional: bool,
    pub colours: Colours,
}

/// The rest of a plan. Its clocks are global.
pub(super) struct Details {
    pub edges: Box<[EdgeNo]>,
    pub guard: Box<[Constraint]>,
    /// What it takes of the clocks beside the guard, if that is always the same.
    pub precondition: Option<Box<[Constraint]>>,
    pub cells: Box<[(u32, i64)]>,
    pub clock_writes: Box<[ClockWrite]>,
}

/// Consecutive plans, or with [`FRESH`] added, moves that were just found.
pub(super) type Picks = Range<u32>;

pub(super) const FRESH: u32 = 1 << 31;
/// In place of plans: the moves depend on the zone, or looking for them fails.
const UNPLANNED: Picks = FRESH..FRESH + 1;

/// What is known of some leads of a location, while some process is committed or while none is.
#[derive(Clone)]
struct Unit {
    /// The leaf that was used last.
    last: Leaf<Picks>,
    tree: Tree,
    uses: u32,
    misses: u32,
    /// The uses still to skip, and the length of the latest pause.
    skip: u32,
    pause: u32,
    /// Where the units of its single leads start, once it has been split.
    parts: Option<u32>,
}

impl Unit {
    const NEW: Self = Self {
        last: Leaf { cube: Cube::NONE, result: 0..0 },
        tree: Tree::EMPTY,
        uses: 0,
        misses: 0,
        skip: 0,
        pause: 0,
        parts: None,
    };
}

#[derive(Default)]
pub(super) struct Plans {
    /// Two for each location, and then those of single leads.
    units: Vec<Unit>,
    pub forest: Forest<Picks>,
    pub all: Vec<Plan>,
    pub details: Vec<Details>,
    detail_bytes: usize,
    steps: HashMap<Vec<u64>, u32>,
    /// The moves of the loaded state.
    pub picks: Vec<u32>,
    /// Set to have plans even where they do not pay.
    pub insists: bool,
    /// Plans were added since their size was last looked at.
    has_grown: bool,
}

#[inline(always)]
fn pick(picks: &mut Vec<u32>, Picks { start, end }: Picks) {
    // Up to two without a branch, which could not be predicted.
    let len = picks.len() + (end - start) as usize;
    picks.extend_from_slice(&[start, start + 1]);
    if len > picks.len() {
        picks.extend(start + 2..end);
    }
    picks.truncate(len);
}

impl Plans {
    /// Picks the plans of one unit after another, up to one that has none for the key.
    #[inline(always)]
    fn pick_known<T>(
        &mut self,
        key: &[u64],
        units: &mut impl Iterator<Item = (usize, T)>,
    ) -> Option<(usize, T)> {
        let (forest, all, picks) = (&self.forest, &mut self.units[..], &mut self.picks);
        for (index, owner) in units {
            let unit = &mut all[index];
            if !unit.last.cube.contains(key, &forest.bits) {
                match forest.find(unit.tree, key) {
                    Some(leaf) => unit.last = leaf.clone(),
                    None => return Some((index, owner)),
                }
            }
            if unit.last.result.start == FRESH {
                return Some((index, owner));
            }
            unit.uses = unit.uses.wrapping_add(1);
            pick(picks, unit.last.result.clone());
        }
        None
    }

    #[cold]
    fn forget(&mut self) {
        (self.forest, self.all, self.details, self.detail_bytes) = Default::default();
        for unit in &mut self.units {
            (unit.last, unit.tree) = (Unit::NEW.last, Tree::EMPTY);
        }
    }

    /// Forgets all plans if they take too much room. No pick may be in use.
    #[inline(always)]
    pub fn forget_if_full(&mut self) {
        if std::mem::take(&mut self.has_grown)
            && self.forest.bytes() + self.detail_bytes > MAX_BYTES
        {
            self.forget();
        }
    }
}

impl<'a> Stepper<'a> {
    /// Lists the moves of the loaded state in `plans.picks`, in the order of [`Finder::find`].
    ///
    /// [`Finder::find`]: super::finder::Finder::find
    #[inline(always)]
    pub(super) fn pick_moves(&mut self) -> Result<(), Failed> {
        let program = self.system.program;
        if self.plans.units.is_empty() {
            self.plans.units.resize(2 * program.location_count, Unit::NEW);
        }
        self.plans.picks.clear();
        self.moves.clear();
        let committed = usize::from(self.crowd.committed > 0);
        let all_lead = self.crowd.all_may_lead();
        for word in 0..self.crowd.leading.len() {
            let mut leaders = ones(self.crowd.leading[word]);
            loop {
                let current = &self.crowd.current[64 * word..];
                let locations = leaders.by_ref().map(|process| current[process]);
                let units = locations.filter(|location| all_lead || location.committed);
                let mut units = units.map(|at| (2 * at.number as usize + committed, at));
                match self.plans.pick_known(self.m.key(), &mut units) {
                    Some((index, location)) => self.pick_otherwise(index, location)?,
                    None => break,
                }
            }
        }
        if !program.leaderless.is_empty() {
            self.pick_fresh(|finder| finder.leaderless())?;
        }
        Ok(())
    }

    #[inline(never)]
    fn pick_otherwise(&mut self, index: usize, location: &'a LocationCode) -> Result<(), Failed> {
        let leads = location.leads.len();
        let Some(parts) = self.plans.units[index].parts else {
            return self.pick_unplanned(index, location, 0..leads);
        };
        let mut leads = location.leads.iter().enumerate();
        loop {
            let possible = leads.by_ref().filter(|(_, lead)| self.crowd.may_start(lead));
            let mut units = possible.map(|(number, _)| (parts as usize + number, number));
            match self.plans.pick_known(self.m.key(), &mut units) {
                Some((index, lead)) => self.pick_unplanned(index, location, lead..lead + 1)?,
                None => return Ok(()),
            }
        }
    }

    /// Picks the moves of a unit that has no plans for the loaded state, and makes some if that pays.
    #[inline(never)]
    fn pick_unplanned(
        &mut self,
        index: usize,
        location: &'a LocationCode,
        leads: Range<usize>,
    ) -> Result<(), Failed> {
        let unit = &mut self.plans.units[index];
        let mut picks = UNPLANNED;
        if unit.skip > 0 && !self.plans.insists {
            unit.skip -= 1;
        } else if unit.last.cube.contains(self.m.key(), &self.plans.forest.bits) {
            // The other leads need not go without plans because one has to.
            if leads.len() > 1 {
                self.split(index, leads.len());
            }
        } else {
            picks = self.plan(index, location, leads.clone());
        }
        if picks.start == FRESH {
            return self.pick_fresh(|finder| finder.leads(location, leads));
        }
        pick(&mut self.plans.picks, picks);
        Ok(())
    }

    #[inline]
    fn pick_fresh(
        &mut self,
        find: impl FnOnce(&mut super::Finder<'_, 'a>) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        let first = FRESH + self.moves.list.len() as u32;
        find(&mut self.finder())?;
        pick(&mut self.plans.picks, first..FRESH + self.moves.list.len() as u32);
        Ok(())
    }

    fn split(&mut self, index: usize, leads: usize) {
        let units = &mut self.plans.units;
        units[index] = Unit { parts: Some(units.len() as u32), ..Unit::NEW };
        units.resize(units.len() + leads, Unit::NEW);
    }

    /// Adds a leaf for the loaded state to a unit's tree.
    #[cold]
    fn plan(&mut self, index: usize, location: &'a LocationCode, leads: Range<usize>) -> Picks {
        self.plans.has_grown = true;
        let (first, mark) = (self.plans.all.len(), self.moves.mark());
        self.m.start_tracing(self.system.program.location_cell(location.process));
        let planned = self.plan_moves(location, leads.clone());
        let planned = planned.map_err(|failed| self.m.take_fault(failed));
        self.m.undo();
        self.moves.truncate(mark);
        let reads = self.m.stop_tracing();

        let Plans { units, forest, all, .. } = &mut self.plans;
        let picks = if planned == Ok(true) { first as u32..all.len() as u32 } else { UNPLANNED };
        let unit = &mut units[index];
        unit.last = forest.insert(&mut unit.tree, self.m.key(), &reads, picks.clone()).clone();
        // A failure may have run for long, and many plans take much room.
        let weight = if planned.is_ok() { 1 + (all.len() - first) as u32 / 16 } else { WINDOW / 4 };
        unit.misses += weight;
        if unit.misses >= WINDOW {
            let ratio = std::mem::take(&mut unit.uses) / std::mem::take(&mut unit.misses);
            if leads.len() > 1 && ratio < LOCATION_USES {
                self.split(index, leads.len());
            } else if ratio + 1 < LEAD_USES {
                // What it has is unlikely to be of use, and looking costs time.
                let pause = (4 * unit.pause).clamp(4 * WINDOW, LONGEST_PAUSE);
                *unit = Unit { skip: pause, pause, ..Unit::NEW };
            }
        }
        picks
    }

    /// Makes a plan of each move that the data allow, or tells that they depend on the zone too.
    fn plan_moves(&mut self, location: &LocationCode, leads: Range<usize>) -> Result<bool, Failed> {
        let first = self.moves.list.len();
        let mut finder = self.finder();
        finder.leads(location, leads)?;
        if finder.has_given_up() {
            return Ok(false);
        }
        for index in first..self.moves.list.len() {
            let (edges, guard) = self.moves.parts(&self.moves.list[index]);
            let (edges, guard): (Box<[_]>, Vec<_>) = (edges.into(), guard.to_vec());
            let urgent = self.update(&edges, &guard)?;
            if !self.m.sign_checks.is_empty() {
                return Ok(false);
            } else if let Some(urgent) = urgent {
                self.m.pack(&mut self.key)?;
                self.add_plan(edges, &guard, urgent);
            }
            self.m.undo();
        }
        Ok(true)
    }

    /// Makes a plan of the step whose updates have just run, and whose key is packed.
    fn add_plan(&mut self, edges: Box<[EdgeNo]>, guard: &[Constraint], urgent: i32) {
        let system = self.system;
        let details = Details {
            guard: guard.iter().map(|&atom| self.source.frame.globalise(atom)).collect(),
            precondition: self.fixed_precondition(&edges),
            cells: self.m.writes().collect(),
            clock_writes: self.m.clock_writes[..].into(),
            edges,
        };
        let Details { edges, clock_writes, .. } = &details;
        let mut clocks: Vec<_> = (edges.iter().flat_map(|&edge| system.touched(edge)).copied())
            .chain(details.guard.iter().flat_map(|atom| [atom.left, atom.right]))
            .chain(clock_writes.iter().flat_map(|write| [write.clock, write.source]))
            .filter(|&clock| clock != 0)
            .collect();
        clocks.sort_unstable();
        clocks.dedup();
        clocks.resize(clocks.len().max(4), 0);

        let mut step = 0;
        if edges.iter().all(|edge| system.steady[edge.0 as usize]) {
            let words = [edges.len() as u64, guard.len() as u64].into_iter();
            let words = (words.chain(edges.iter().map(|edge| edge.0.into())))
                .chain(details.guard.iter().map(|&atom| spell(atom.left, atom.right, atom)))
                .chain(clock_writes.iter().flat_map(|write| {
                    [u64::from(write.clock) << 16 | u64::from(write.source), write.offset as u64]
                }));
            let (steps, words) = (&mut self.plans.steps, words.collect::<Vec<_>>());
            let next = steps.len() as u32 + 1;
            if steps.len() < MAX_STEPS || steps.contains_key(&words) {
                step = *steps.entry(words).or_insert(next);
            }
        }
        let fields = details.cells.iter().map(|&(cell, _)| system.layout.field_of(cell as usize));
        let plan = Plan {
            writes: Cube::new(fields, &self.key, &mut self.plans.forest.bits),
            urgency: urgent - self.crowd.urgent,
            step,
            clocks: clocks.try_into().ok(),
            is_unconditional: guard.is_empty() && details.precondition.as_deref() == Some(&[]),
            colours: self.colours_of_step(edges, guard),
        };
        self.plans.all.push(plan);
        self.plans.detail_bytes += 256 + 16 * (details.cells.len() + details.edges.len());
        self.plans.details.push(details);
    }

    /// What the target's invariants ask of the source's clocks beyond the source's own, if the edges
    /// and the writes decide that. They do if all invariants are constant ceilings, which a reset
    /// cannot break.
    pub(super) fn fixed_precondition(&self, edges: &[EdgeNo]) -> Option<Box<[Constraint]>> {
        let program = self.system.program;
        if !program.with_invariant_code.is_empty()
            || self.ticker.is_some()
            || self.m.clock_writes.iter().any(|write| write.source != 0 || write.offset != 0)
        {
            return None;
        }
        let mut atoms = Vec::new();
        for code in edges.iter().map(|&edge| program.edge(edge)) {
            let source = self.crowd.current[code.process as usize];
            for &ceiling in &program.location(code.process, &self.m.cells).ceilings {
                let implies =
                    |old: &Constraint| old.left == ceiling.left && old.bound <= ceiling.bound;
                if ceiling.bound < Bound::ZERO {
                    return None;
                } else if self.m.written(ceiling.left).source != 0
                    && !source.ceilings.iter().any(implies)
                {
                    atoms.push(ceiling);
                }
            }
        }
        Some(atoms.into())
    }
}
