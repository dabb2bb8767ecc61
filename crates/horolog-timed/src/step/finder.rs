//! Finding the combinations of edges whose guards may hold in a state.
//!
//! A guard with a fault counts as the constraints before it, and spoils the moves that it is part of.

use std::ops::Range;

use horolog_search::Budget;
use horolog_zone::{Constraint, Zone};

use super::crowd::Crowd;
use super::moves::Moves;
use super::pieces::{meets, outside};
use super::shape::Shape;
use crate::code::{Failed, Fault, Machine};
use crate::program::{EdgeNo, LocationCode, Party, Program, Start};

/// The most moves from one state. Wide broadcasts with choices could otherwise fill the memory.
const MAX_MOVES: usize = 4_000_000;

/// The most partial moves that are tried for the sake of plans.
const MAX_EFFORT: u32 = 1 << 14;

/// The move that is being put together.
#[derive(Default)]
pub(crate) struct Partial {
    edges: Vec<EdgeNo>,
    atoms: Vec<Constraint>,
    /// Guards stop no clocks, so this stays empty.
    stopped: Vec<u16>,
    /// Those of its edges.
    faults: Vec<Fault>,
}

impl Partial {
    #[inline(always)]
    fn clear(&mut self) {
        self.edges.clear();
        self.truncate(0, 0);
    }

    #[inline(always)]
    fn truncate(&mut self, atoms: usize, faults: usize) {
        self.atoms.truncate(atoms);
        self.faults.truncate(faults);
    }

    #[inline(always)]
    fn add_to(&self, moves: &mut Moves, program: &Program<'_>, edges: &[EdgeNo], priority: i32) {
        moves.add(program, edges, &self.atoms, priority);
        self.faults.first().into_iter().for_each(|fault| moves.spoil_last(fault));
    }
}

/// Finds the moves of one state. While the machine is tracing, it ignores the zone, and says which
/// locations it looks at.
pub(crate) struct Finder<'s, 'a> {
    pub program: &'a Program<'a>,
    pub budget: &'s Budget,
    pub m: &'s mut Machine<'a>,
    pub shape: &'s Shape,
    pub zone: &'s Zone,
    pub scratch: &'s mut Zone,
    pub crowd: &'s Crowd<'a>,
    pub partial: &'s mut Partial,
    pub moves: &'s mut Moves,
    /// Whether guards that the zone rules out are dropped early. With priorities they are not, so
    /// that all zones of a state are cut by the same guards, and a larger zone's successors cover a
    /// smaller one's piece by piece.
    pub sieves: bool,
    /// The partial moves that were tried while tracing.
    pub effort: u32,
}

/// What the parties of a step have in common.
#[derive(Clone, Copy)]
struct Meeting {
    priority: i32,
    /// The process that sends, and so cannot receive.
    sender: u32,
    reversed: bool,
}

const NO_CHANNEL: Meeting = Meeting { priority: 0, sender: u32::MAX, reversed: false };

impl<'a> Finder<'_, 'a> {
    /// Lists all moves.
    pub fn find(&mut self) -> Result<(), Failed> {
        self.moves.clear();
        for location in &self.crowd.current {
            if location.committed || self.crowd.all_may_lead() {
                self.leads(location, 0..location.leads.len())?;
            }
        }
        self.leaderless()
    }

    /// Adds the moves that start with some of a location's leads.
    pub fn leads(&mut self, location: &LocationCode, leads: Range<usize>) -> Result<(), Failed> {
        let may_lead = location.committed || self.crowd.committed == 0;
        for lead in &location.leads[leads] {
            if (lead.partner as usize) < self.crowd.current.len() {
                self.at(lead.partner);
            }
            if !self.crowd.may_start(lead) {
                continue;
            }
            self.m.refuel();
            match lead.start {
                Start::Alone(edge) if may_lead => self.alone(edge)?,
                Start::Send(edge) => self.send(edge, may_lead)?,
                Start::Pair(edge, party, reversed)
                    if self.may_follow(&party)
                        && (may_lead || self.at(party.process).committed) =>
                {
                    if self.begin(edge)? && self.may_hold(&self.partial.atoms) {
                        self.pair(edge, party, Meeting { reversed, ..NO_CHANNEL })?;
                    }
                }
                Start::Vector(vector) => self.vector(vector)?,
                Start::Alone(_) | Start::Pair(..) => {}
            }
        }
        self.m.refuel();
        Ok(())
    }

    /// Adds the moves that no location leads.
    pub fn leaderless(&mut self) -> Result<(), Failed> {
        self.program.leaderless.iter().try_for_each(|&vector| self.vector(vector))
    }

    /// Whether the moves cannot be found without the zone, or not with reasonable effort.
    pub fn has_given_up(&self) -> bool {
        self.effort >= MAX_EFFORT
    }

    /// Tells whether the data allow an edge, and adds its clock guard to the partial move's.
    #[inline(always)]
    fn guard(&mut self, edge: EdgeNo) -> Result<bool, Failed> {
        let Partial { atoms, stopped, .. } = self.partial;
        let first = atoms.len();
        match self.program.edge(edge).guard.run(self.m, atoms, stopped) {
            Ok(true) => {}
            Ok(false) => {
                atoms.truncate(first);
                return Ok(false);
            }
            Err(failed) => self.defer(failed)?,
        }
        self.partial.atoms[first..].iter_mut().for_each(|atom| *atom = self.shape.localise(*atom));
        Ok(true)
    }

    /// The address of an edge's channel, unless that has a fault.
    #[inline(always)]
    fn address(&mut self, edge: EdgeNo) -> Result<Option<usize>, Failed> {
        match self.program.edge(edge).channel.run(self.m) {
            Ok(address) => Ok(Some(address as usize)),
            Err(failed) => self.defer(failed).map(|()| None),
        }
    }

    /// Makes a fault one of the partial move. Plans have no room for that.
    #[cold]
    fn defer(&mut self, failed: Failed) -> Result<(), Failed> {
        if self.m.is_tracing() {
            return Err(failed);
        }
        self.partial.faults.push(self.m.take_fault(failed));
        self.m.undo();
        self.m.heed(self.budget.check())
    }

    /// A cheap filter.
    #[inline(always)]
    fn may_hold(&self, atoms: &[Constraint]) -> bool {
        atoms.iter().all(|&atom| self.zone.admits(atom)) || !self.sieves
    }

    #[inline(always)]
    fn alone(&mut self, edge: EdgeNo) -> Result<(), Failed> {
        if self.begin(edge)? && self.may_hold(&self.partial.atoms) {
            self.partial.add_to(self.moves, self.program, &[edge], 0);
        }
        Ok(())
    }

    #[inline]
    fn may_follow(&mut self, party: &Party) -> bool {
        self.at(party.process).signals & party.signal.bit() != 0
    }

    #[inline(always)]
    fn at(&mut self, process: u32) -> &'a LocationCode {
        self.m.depend_on(self.program.location_cell(process));
        self.crowd.current[process as usize]
    }

    /// Whether one of the parties may be the committed process that the step needs.
    fn may_commit(&mut self, parties: &[Party]) -> bool {
        parties.iter().any(|party| self.at(party.process).committed && self.may_follow(party))
    }

    fn send(&mut self, edge: EdgeNo, may_lead: bool) -> Result<(), Failed> {
        let code = self.program.edge(edge);
        if let (false, &crate::code::Code::Const(address)) = (may_lead, &code.channel)
            && !self.may_commit(&self.program.channel(address as usize).listeners)
        {
            return Ok(());
        }
        if !self.begin(edge)? {
            return Ok(());
        }
        let address = if self.partial.faults.is_empty() { self.address(edge)? } else { None };
        match address {
            _ if !self.may_hold(&self.partial.atoms) => Ok(()),
            Some(address) => self.send_on(address, edge, may_lead),
            None => self.send_anywhere(edge, may_lead),
        }
    }

    /// A sender with a fault may go alone, or with the receivers of any channel that it can name.
    #[cold]
    fn send_anywhere(&mut self, edge: EdgeNo, may_lead: bool) -> Result<(), Failed> {
        if may_lead {
            self.partial.add_to(self.moves, self.program, &[edge], 0);
            // Receivers could only narrow that move down.
            if !self.program.has_priorities {
                return Ok(());
            }
        }
        let mut addresses = self.program.edge(edge).addresses.iter();
        addresses.try_for_each(|address| self.send_on(address, edge, may_lead))
    }

    #[inline(always)]
    fn send_on(&mut self, address: usize, edge: EdgeNo, may_lead: bool) -> Result<(), Failed> {
        let (code, channel) = (self.program.edge(edge), self.program.channel(address));
        let mut meeting =
            Meeting { priority: channel.kind.priority, sender: code.process, reversed: false };
        if channel.kind.broadcast {
            self.partial.edges.clear();
            self.partial.edges.push(edge);
            return self.join(&channel.listeners, meeting);
        }
        meeting.reversed = self.program.network.rules.receiver_first;
        for &party in &channel.listeners {
            if self.may_follow(&party)
                && party.process != code.process
                && (may_lead || self.may_commit(&[party]))
            {
                self.pair(edge, party, meeting)?;
            }
        }
        Ok(())
    }

    /// Whether the clock constraints that come before a costly part of a guard rule it out.
    #[inline(always)]
    fn is_hopeless(&self, edge: EdgeNo) -> bool {
        let early = self.program.edge(edge).guard.early();
        early.iter().any(|&atom| !self.zone.admits(self.shape.localise(atom))) && self.sieves
    }

    /// Starts a partial move with an edge's guard, and tells whether the data allow it.
    #[inline(always)]
    fn begin(&mut self, edge: EdgeNo) -> Result<bool, Failed> {
        if self.is_hopeless(edge) {
            return Ok(false);
        }
        self.partial.clear();
        self.guard(edge)
    }

    /// Calls `visit` for each edge of the party that the data allow, with its clock guard at the
    /// end of the partial move's, from the given index on.
    #[inline(always)]
    fn for_each_edge(
        &mut self,
        party: Party,
        mut visit: impl FnMut(&mut Self, EdgeNo, usize) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        let (program, location) = (self.program, self.at(party.process));
        let (first, faults) = (self.partial.atoms.len(), self.partial.faults.len());
        for edge in location.following(party.signal) {
            if self.guard(edge)? {
                visit(self, edge, first)?;
                self.partial.truncate(first, faults);
            }
        }
        for edge in program.maybe_following(location, party.signal) {
            if self.guard(edge)?
                && (self.partial.faults.len() > faults
                    || self.address(edge)?.is_none_or(|at| at == party.signal.0 as usize))
            {
                visit(self, edge, first)?;
            }
            self.partial.truncate(first, faults);
        }
        Ok(())
    }

    /// The moves of the edge that has begun with one of the party's. One of them is committed if
    /// need be.
    #[inline]
    fn pair(&mut self, leader: EdgeNo, party: Party, meeting: Meeting) -> Result<(), Failed> {
        self.for_each_edge(
            party,
            #[inline(always)]
            |this, edge, first| {
                if this.may_hold(&this.partial.atoms[first..]) {
                    let edges = if meeting.reversed { [edge, leader] } else { [leader, edge] };
                    this.partial.add_to(this.moves, this.program, &edges, meeting.priority);
                }
                Ok(())
            },
        )
    }

    #[inline]
    fn vector(&mut self, vector: u32) -> Result<(), Failed> {
        let parties = &self.program.vectors[vector as usize];
        if parties.iter().any(|party| !party.weak && !self.may_follow(party))
            || (self.crowd.committed > 0 && !self.may_commit(parties))
        {
            return Ok(());
        }
        self.partial.clear();
        self.join(parties, NO_CHANNEL)
    }

    /// Extends the partial move in every way that the parties can, and leaves it as it was.
    fn join(&mut self, parties: &[Party], meeting: Meeting) -> Result<(), Failed> {
        if self.m.is_tracing() {
            self.effort = self.effort.saturating_add(1);
            if self.has_given_up() {
                return Ok(());
            }
        }
        let mut absent = |party: &Party| {
            party.weak && (party.process == meeting.sender || !self.may_follow(party))
        };
        let Some(next) = parties.iter().position(|party| !absent(party)) else {
            return self.finish(meeting);
        };
        let (party, rest) = (parties[next], &parties[next + 1..]);
        let first = self.partial.atoms.len();
        // The clock guards that must all fail for a weak party to stay behind.
        let (mut guards, mut may_stay) = (Vec::new(), party.weak);
        self.for_each_edge(party, |this, edge, first| {
            let atoms = &this.partial.atoms;
            let mut possible = this.may_hold(&atoms[first..]);
            may_stay &= atoms.len() > first;
            if party.weak && atoms.len() > first && this.m.is_tracing() {
                this.effort = MAX_EFFORT;
            } else if party.weak && atoms.len() > first {
                guards.push(atoms[first..].to_vec());
                possible = possible && meets(this.zone, atoms, this.scratch);
            }
            if possible {
                this.partial.edges.push(edge);
                this.join(rest, meeting)?;
                this.partial.edges.pop();
            }
            Ok(())
        })?;
        if may_stay && guards.is_empty() {
            self.join(rest, meeting)?;
        } else if may_stay {
            let pieces = outside(
                self.zone,
                &self.partial.atoms,
                guards.iter().map(Vec::as_slice),
                self.scratch,
                self.budget,
            );
            for piece in self.m.heed(pieces)? {
                self.partial.atoms.extend(&piece[first..]);
                self.join(rest, meeting)?;
                self.partial.atoms.truncate(first);
            }
        }
        Ok(())
    }

    #[inline]
    fn finish(&mut self, meeting: Meeting) -> Result<(), Failed> {
        self.m.heed(self.budget.check())?;
        let edges = &self.partial.edges;
        let allowed =
            |&edge: &EdgeNo| self.crowd.committed == 0 || self.program.edge(edge).committed;
        if self.moves.list.len() + self.moves.faulty.len() >= MAX_MOVES {
            return Err(self
                .m
                .fail(Fault::Undecided(format!("a state has more than {MAX_MOVES} steps"))));
        } else if edges.iter().any(allowed) {
            self.partial.add_to(self.moves, self.program, edges, meeting.priority);
        }
        Ok(())
    }
}
