//! The successor generator: from one symbolic state to the next ones.
//!
//! A state's zone is closed under the delays that its locations allow.

mod answers;
mod arrive;
mod clock_colours;
mod confine;
mod crowd;
mod cutting;
mod deadlock;
mod depart;
mod finder;
mod follow;
mod hope;
mod journal;
mod load;
mod memo;
mod moves;
mod pieces;
mod plans;
mod pruning;
mod routes;
mod shape;
mod start;
mod timing;
mod trees;
mod twins;
mod urgency;

use horolog_search::{Budget, Colours, State, Successors};
use horolog_zone::{Constraint, Zone};

pub(crate) use self::answers::Knowledge;
pub(crate) use self::clock_colours::ClockColours;
use self::crowd::Crowd;
pub(crate) use self::deadlock::Deadlocks;
use self::finder::{Finder, Partial};
pub(crate) use self::hope::Hope;
pub(crate) use self::journal::{Journal, Taken};
use self::memo::Memo;
use self::moves::Moves;
pub(crate) use self::pieces::Conjunctions;
use self::pieces::outside;
use self::plans::Plans;
use self::routes::Routes;
pub(crate) use self::shape::Frame;
use self::shape::Shape;
pub(crate) use self::timing::Timing;
use crate::code::{Failed, Machine};
use crate::predicate::Test;
use crate::program::EdgeNo;
use crate::reduce::symmetry::Twins;
use crate::schedule::{ClockWrite, Leg};
use crate::system::System;

/// No move has a lower priority.
const LOWEST: (i32, i32) = (i32::MIN, i32::MIN);

/// What kind of transition leads to a successor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepKind {
    /// These edges move.
    Edges(Vec<EdgeNo>),
    /// Nothing that the user sees: the start, or a step of the search's own.
    Silent,
    /// The run ends by waiting for ever.
    Idle,
    /// The run ends where neither time nor an edge can go on.
    Timelock,
}

/// A transition in full, as a replay needs it. Its clocks are global.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub leg: Leg,
    /// The machine's cells that change, with their new values.
    pub changes: Vec<(usize, i64)>,
}

/// An extra clock that a search watches time with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticker {
    pub clock: u16,
    /// A tick is possible once the clock has reached this, and resets it.
    pub period: i64,
    /// A clock of the model: a step that sets it sets the ticker's too, and gets these colours.
    pub shadows: Option<(u16, Colours)>,
}

/// One thread's successor generator.
pub(crate) struct Stepper<'a> {
    pub system: &'a System<'a>,
    pub budget: &'a Budget,
    pub m: Machine<'a>,
    /// The loaded state's zone.
    pub zone: Zone,
    /// Only its frame is valid before [`settle`](Self::settle).
    pub source: Timing,
    /// Set by a mode that calls [`open_zone`](Self::open_zone) before it reads `zone` or `source`.
    /// Most states whose steps the memo knows then never have their zone worked out.
    pub defers_zone: bool,
    is_zone_open: bool,
    /// If set, successors are cut down to where it holds, and time passes only within it.
    pub confinement: Option<&'a Test>,
    pub ticker: Option<Ticker>,
    /// By global clock, the colours of the steps that use it; empty if no step gets any.
    pub clock_colours: &'a [ClockColours],
    /// The same by edge.
    pub edge_colours: &'a [Colours],
    /// The conditions under which each move is possible, invariants of its target included, in
    /// local clocks. They are collected with priorities, or if `wants_enablings`.
    pub enablings: Conjunctions,
    pub wants_enablings: bool,
    pub deadlocks: Deadlocks,
    /// The boxes that time leads into from a confined state, within its invariants.
    pub crossings: Conjunctions,
    /// The symmetries of the loaded state.
    pub twins: Twins<'a>,
    /// Set to take the moves outside a stubborn set too.
    pub is_thorough: bool,
    /// If present, gets one entry for each successor.
    pub record: Option<Vec<Step>>,
    /// If present, notes each move that is taken.
    pub journal: Option<Journal>,
    /// The move that failed with a fault, and its guard in global clocks.
    pub attempt: Option<(Vec<EdgeNo>, Vec<Constraint>)>,
    /// Set where a zone that is not kept here has overflowed.
    pub overflowed: bool,
    shape: Shape,
    memo: Memo<'a>,
    plans: Plans,
    routes: Routes,
    crowd: Crowd<'a>,
    local_guard: Vec<Constraint>,
    moves: Moves,
    partial: Partial,
    target: Timing,
    origins: Vec<u16>,
    /// What the target's invariants ask of the source's clocks; `None` if there is no target.
    precondition: Option<Vec<Constraint>>,
    spare: Vec<Constraint>,
    guarded: Zone,
    next: Zone,
    key: Vec<u64>,
}

impl<'a> Stepper<'a> {
    pub fn new(system: &'a System<'a>, budget: &'a Budget) -> Self {
        let zone = Zone::origin(system.kernels, 0);
        let mut stepper = Self {
            defers_zone: false,
            is_zone_open: true,
            system,
            budget,
            deadlocks: Deadlocks::new(system.kernels),
            m: Machine::new(system.program.network, &system.layout),
            source: Timing::default(),
            confinement: None,
            ticker: None,
            clock_colours: &[],
            edge_colours: &[],
            enablings: Conjunctions::default(),
            wants_enablings: false,
            crossings: Conjunctions::default(),
            twins: Twins::default(),
            is_thorough: false,
            record: None,
            journal: None,
            attempt: None,
            overflowed: false,
            shape: Shape::new(system.clocks()),
            memo: Memo::new(&system.knowledge, budget),
            plans: Plans::default(),
            routes: Routes::default(),
            crowd: Crowd::new(system.program),
            local_guard: Vec::new(),
            moves: Moves::default(),
            partial: Partial::default(),
            target: Timing::default(),
            origins: Vec::new(),
            precondition: None,
            spare: Vec::new(),
            guarded: zone.clone(),
            next: zone.clone(),
            zone,
            key: vec![0; system.layout.key_words()],
        };
        stepper.place_all();
        stepper
    }

    /// Whether some bound did not fit the lane, so that nothing computed since can be trusted.
    #[inline]
    pub fn has_overflowed(&self) -> bool {
        self.overflowed
            | (self.wants_enablings && self.deadlocks.overflowed())
            | self.zone.overflowed()
            | self.guarded.overflowed()
            | self.next.overflowed()
    }

    fn is_stuck(&self) -> bool {
        self.m.cells[self.system.stuck_cell] != 0
    }

    /// Appends the successors by the model's own steps.
    #[inline]
    pub fn successors(&mut self, colours: Colours, out: &mut Successors) -> Result<(), Failed> {
        if self.wants_enablings
            && self.record.is_none()
            && let Some(hope) = &self.system.hope
        {
            return self.successors_in_hope(hope, colours, out);
        }
        self.enablings.clear();
        out.use_dictionary(&self.system.knowledge.contexts);
        if self.is_stuck() {
            return Ok(());
        }
        if let Some(firing) = &self.system.firing
            && (self.record.is_none() && self.confinement.is_none() && !self.wants_enablings)
            && self.fire(firing, colours, out)?
        {
            return Ok(());
        }
        let stubborn = self.system.stubborn.as_ref().filter(|&sets| self.may_prune(sets));
        if self.system.program.has_priorities || self.record.is_some() || stubborn.is_some() {
            self.finder().find()?;
            self.heed_faults()?;
            let all = self.moves.list.len();
            stubborn.map_or(Ok(()), |stubborn| self.prune(stubborn))?;
            // The move that stands for a spared one may have been pruned.
            if self.twins.exist() && self.moves.list.len() == all {
                return self.take_sparing(colours, out);
            }
            let mut moves = std::mem::take(&mut self.moves);
            let result = self.take_by_priority(&mut moves, colours, out);
            self.moves = moves;
            return result;
        }
        self.plans.forget_if_full();
        self.pick_moves()?;
        self.heed_faults()?;
        if self.twins.exist() {
            self.follow_picks_sparing(colours, out)
        } else {
            self.follow_picks(colours, out)
        }
    }

    #[inline]
    fn finder(&mut self) -> Finder<'_, 'a> {
        self.open_zone();
        Finder {
            program: self.system.program,
            budget: self.budget,
            sieves: !self.system.program.has_priorities && !self.m.is_tracing(),
            m: &mut self.m,
            shape: &self.shape,
            zone: &self.zone,
            scratch: &mut self.guarded,
            crowd: &self.crowd,
            partial: &mut self.partial,
            moves: &mut self.moves,
            effort: 0,
        }
    }

    /// Without priorities, nothing but the zone can keep a fault in a guard from counting.
    #[inline(always)]
    fn heed_faults(&mut self) -> Result<(), Failed> {
        if self.moves.faulty.is_empty() || self.system.program.has_priorities {
            return Ok(());
        }
        let moves = std::mem::take(&mut self.moves);
        let result = self.blame_guards(&moves, LOWEST);
        self.moves = moves;
        self.moves.faulty.clear();
        result
    }

    /// Takes each move where none of higher priority is possible.
    fn take_by_priority(
        &mut self,
        moves: &mut Moves,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let has_priorities = self.system.program.has_priorities;
        if has_priorities {
            moves.list.sort_by_key(|one| std::cmp::Reverse(one.priority));
        }
        // Once a move is possible in the whole zone, no other adds to what is enabled.
        let mut all_enabled = !has_priorities && !self.wants_enablings;
        for level in moves.list.chunk_by(|a, b| a.priority == b.priority) {
            self.blame_guards(moves, level[0].priority)?;
            let higher = self.enablings.len();
            for one in level {
                let (edges, guard) = moves.parts(one);
                self.noting_enabling(guard, (all_enabled, &mut all_enabled), |this| {
                    if higher == 0 {
                        return this.take(edges, guard, colours, out);
                    }
                    let blocking = this.enablings.iter().take(higher);
                    let pieces =
                        outside(&this.zone, guard, blocking, &mut this.guarded, this.budget);
                    // A move that is not taken at all blocks nothing that is not blocked already.
                    let pieces = this.m.heed(pieces)?;
                    pieces.iter().try_fold(true, |_, piece| this.take(edges, piece, colours, out))
                })?;
            }
            if all_enabled {
                return Ok(());
            }
        }
        self.blame_guards(moves, LOWEST)
    }

    /// A step of the search's own, from the part of the zone that meets `guard` in local clocks.
    /// The caller has made its writes in the machine.
    pub fn silent(
        &mut self,
        guard: &[Constraint],
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        self.open_zone();
        out.use_dictionary(&self.system.knowledge.contexts);
        let result = self.take(&[], guard, colours, out);
        self.m.undo();
        result.map(drop)
    }

    /// The ticker's step.
    pub fn tick(&mut self, colours: Colours, out: &mut Successors) -> Result<(), Failed> {
        let Some(Ticker { clock, period, .. }) = self.ticker else { return Ok(()) };
        self.m.write_clock(ClockWrite { clock, source: 0, offset: 0 });
        self.silent(&[self.shape.localise(Constraint::lower(clock, period, false))], colours, out)
    }

    /// Appends the loaded state itself, as the end of a finite run.
    pub fn end(
        &mut self,
        state: State<'_>,
        kind: StepKind,
        colours: Colours,
        out: &mut Successors,
    ) {
        out.push(state, colours);
        if let Some(record) = &mut self.record {
            record.push(Step { kind, leg: Leg::default(), changes: Vec::new() });
        }
    }
}
