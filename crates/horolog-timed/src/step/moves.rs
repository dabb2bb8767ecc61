//! The combinations of edges whose guards may hold in a state.

use std::ops::Range;

use horolog_search::Limit;
use horolog_zone::{Constraint, Zone};

use super::pieces::{meets, outside};
use super::shape::Shape;
use crate::code::{Failed, Fault, Machine};
use crate::program::{EdgeNo, Lead, LocationCode, Party, Program};

/// The most moves from one state. Wide broadcasts with choices could otherwise fill the memory.
const MAX_MOVES: usize = 4_000_000;

/// Edges that move together, in the order of their updates, and their guard in local clocks.
#[derive(Clone)]
pub(crate) struct Move {
    edges: Range<u32>,
    guard: Range<u32>,
    /// That of the channel, then that of the highest process.
    pub priority: (i32, i32),
}

/// The moves of the loaded state.
#[derive(Default)]
pub(crate) struct Moves {
    pub list: Vec<Move>,
    edges: Vec<EdgeNo>,
    atoms: Vec<Constraint>,
}

impl Moves {
    #[inline]
    pub fn parts(&self, of: &Move) -> (&[EdgeNo], &[Constraint]) {
        let edges = &self.edges[of.edges.start as usize..of.edges.end as usize];
        (edges, &self.atoms[of.guard.start as usize..of.guard.end as usize])
    }
}

/// The move that is being put together.
#[derive(Default)]
pub(crate) struct Partial {
    edges: Vec<EdgeNo>,
    atoms: Vec<Constraint>,
    /// Guards stop no clocks, so this stays empty.
    stopped: Vec<u16>,
}

/// Finds the moves of one state.
pub(crate) struct Finder<'s, 'a> {
    pub program: &'a Program<'a>,
    pub m: &'s mut Machine<'a>,
    pub shape: &'s Shape,
    pub zone: &'s Zone,
    pub scratch: &'s mut Zone,
    pub current: &'s [&'a LocationCode],
    pub partial: &'s mut Partial,
    pub moves: &'s mut Moves,
    pub any_committed: bool,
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

impl Finder<'_, '_> {
    #[inline]
    pub fn find(&mut self) -> Result<(), Failed> {
        self.moves.list.clear();
        self.moves.edges.clear();
        self.moves.atoms.clear();
        let listening =
            self.any_committed && self.current.iter().any(|at| at.committed && !at.is_deaf());
        for location in self.current {
            let may_lead = location.committed || !self.any_committed;
            if !may_lead && !listening {
                continue;
            }
            for &lead in &location.leads {
                match lead {
                    Lead::Alone(edge) if may_lead => self.alone(edge)?,
                    Lead::Alone(_) => {}
                    Lead::Send(edge) => self.send(edge, may_lead)?,
                    Lead::Vector(vector) => self.vector(vector)?,
                }
            }
        }
        self.program.leaderless.iter().try_for_each(|&vector| self.vector(vector))
    }

    /// Tells whether the data allow an edge, and adds its clock guard to `atoms` in local numbers.
    #[inline(always)]
    fn guard(
        m: &mut Machine<'_>,
        shape: &Shape,
        program: &Program<'_>,
        edge: EdgeNo,
        atoms: &mut Vec<Constraint>,
        stopped: &mut Vec<u16>,
    ) -> Result<bool, Failed> {
        let first = atoms.len();
        if !program.edge(edge).guard.run(m, atoms, stopped)? {
            atoms.truncate(first);
            return Ok(false);
        }
        atoms[first..].iter_mut().for_each(|atom| *atom = shape.localise(*atom));
        Ok(true)
    }

    /// A cheap filter. With priorities there is none, so that all zones of a state are cut by the
    /// same guards, and a larger zone's successors cover a smaller one's piece by piece.
    #[inline(always)]
    fn may_hold(&self, atoms: &[Constraint]) -> bool {
        atoms.iter().all(|&atom| self.zone.admits(atom)) || self.program.has_priorities
    }

    #[inline(always)]
    fn alone(&mut self, edge: EdgeNo) -> Result<(), Failed> {
        let first = self.moves.atoms.len();
        if !Self::guard(
            self.m,
            self.shape,
            self.program,
            edge,
            &mut self.moves.atoms,
            &mut self.partial.stopped,
        )? {
            return Ok(());
        }
        if self.may_hold(&self.moves.atoms[first..]) {
            let at = self.moves.edges.len() as u32;
            self.moves.edges.push(edge);
            let guard = first as u32..self.moves.atoms.len() as u32;
            self.moves.list.push(Move {
                edges: at..at + 1,
                guard,
                priority: (0, self.program.edge(edge).priority),
            });
        }
        Ok(())
    }

    fn may_follow(&self, party: &Party) -> bool {
        self.current[party.process as usize].may_follow(party.signal)
    }

    /// Whether one of the parties may be the committed process that the step needs.
    fn may_commit(&self, parties: &[Party]) -> bool {
        parties
            .iter()
            .any(|party| self.current[party.process as usize].committed && self.may_follow(party))
    }

    fn send(&mut self, edge: EdgeNo, may_lead: bool) -> Result<(), Failed> {
        let code = self.program.edge(edge);
        if let (false, &crate::code::Code::Const(address)) = (may_lead, &code.channel)
            && !self.may_commit(&self.program.channel(address as usize).listeners)
        {
            return Ok(());
        }
        let Partial { edges, atoms, stopped } = self.partial;
        edges.clear();
        atoms.clear();
        if !Self::guard(self.m, self.shape, self.program, edge, atoms, stopped)? {
            return Ok(());
        }
        let channel = self.program.channel(code.channel.run(self.m)? as usize);
        if !self.may_hold(&self.partial.atoms) {
            return Ok(());
        }
        self.partial.edges.push(edge);
        let mut meeting =
            Meeting { priority: channel.kind.priority, sender: code.process, reversed: false };
        if channel.kind.broadcast {
            return self.join(&channel.listeners, meeting);
        }
        meeting.reversed = self.program.network.rules.receiver_first;
        for party in &channel.listeners {
            if party.process != code.process && self.may_follow(party) {
                self.join(std::slice::from_ref(party), meeting)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn vector(&mut self, vector: u32) -> Result<(), Failed> {
        let parties = &self.program.vectors[vector as usize];
        if parties.iter().any(|party| !party.weak && !self.may_follow(party))
            || (self.any_committed && !self.may_commit(parties))
        {
            return Ok(());
        }
        self.partial.edges.clear();
        self.partial.atoms.clear();
        self.join(parties, NO_CHANNEL)
    }

    /// Extends the partial move in every way that the parties can, and leaves it as it was.
    fn join(&mut self, parties: &[Party], meeting: Meeting) -> Result<(), Failed> {
        let absent = |party: &Party| {
            party.weak && (party.process == meeting.sender || !self.may_follow(party))
        };
        let Some(next) = parties.iter().position(|party| !absent(party)) else {
            return self.finish(meeting);
        };
        let (party, rest) = (parties[next], &parties[next + 1..]);
        let location = self.current[party.process as usize];
        let first = self.partial.atoms.len();
        // The clock guards that must all fail for a weak party to stay behind.
        let (mut guards, mut may_stay) = (Vec::new(), party.weak);
        let fixed = location.following(party.signal).map(|edge| (edge, false));
        for (edge, computed) in
            fixed.chain(location.computed_follows.iter().map(|&edge| (edge, true)))
        {
            let Partial { atoms, stopped, .. } = self.partial;
            if Self::guard(self.m, self.shape, self.program, edge, atoms, stopped)?
                && (!computed
                    || self.program.edge(edge).channel.run(self.m)? == i64::from(party.signal.0))
            {
                let atoms = &self.partial.atoms;
                let mut possible = self.may_hold(&atoms[first..]);
                may_stay &= atoms.len() > first;
                if party.weak && atoms.len() > first {
                    guards.push(atoms[first..].to_vec());
                    possible = possible && meets(self.zone, atoms, self.scratch);
                }
                if possible {
                    self.partial.edges.push(edge);
                    if rest.is_empty() { self.finish(meeting) } else { self.join(rest, meeting) }?;
                    self.partial.edges.pop();
                }
            }
            self.partial.atoms.truncate(first);
        }
        if may_stay && guards.is_empty() {
            self.join(rest, meeting)?;
        } else if may_stay {
            for piece in outside(
                self.zone,
                &self.partial.atoms,
                guards.iter().map(Vec::as_slice),
                self.scratch,
            ) {
                self.partial.atoms.extend(&piece[first..]);
                self.join(rest, meeting)?;
                self.partial.atoms.truncate(first);
            }
        }
        Ok(())
    }

    #[inline]
    fn finish(&mut self, meeting: Meeting) -> Result<(), Failed> {
        let Moves { list, edges, atoms } = self.moves;
        let codes = self.partial.edges.iter().map(|&edge| self.program.edge(edge));
        let Some(highest) = codes.clone().map(|edge| edge.priority).max() else { return Ok(()) };
        if self.any_committed && !codes.clone().any(|edge| edge.committed) {
            return Ok(());
        }
        if list.len() >= MAX_MOVES {
            return Err(self.m.fail(Fault::Limit(Limit::Capacity)));
        }
        let (first_edge, first_atom) = (edges.len(), atoms.len());
        self.partial.edges.iter().for_each(|&edge| edges.push(edge));
        self.partial.atoms.iter().for_each(|&atom| atoms.push(atom));
        if meeting.reversed {
            edges[first_edge..].reverse();
        }
        list.push(Move {
            edges: first_edge as u32..edges.len() as u32,
            guard: first_atom as u32..atoms.len() as u32,
            priority: (meeting.priority, highest),
        });
        Ok(())
    }
}

/// Whether the guards of a synchronisation on an urgent channel hold in the machine's state.
pub(crate) fn urgent_synchronisation(
    program: &Program<'_>,
    m: &mut Machine<'_>,
) -> Result<bool, Failed> {
    let enabled = |m: &mut Machine<'_>, edge: EdgeNo| -> Result<Option<usize>, Failed> {
        let code = program.edge(edge);
        let holds = code.guard.run(m, &mut Vec::new(), &mut Vec::new())?;
        holds.then(|| code.channel.run(m).map(|address| address as usize)).transpose()
    };
    for &process in &program.with_urgent_sends {
        for &send in &program.location(process, &m.cells).urgent_sends {
            let Some(address) = enabled(m, send)? else { continue };
            let channel = program.channel(address);
            if !channel.kind.urgent {
                continue;
            } else if channel.kind.broadcast {
                return Ok(true);
            }
            for party in channel.listeners.iter().filter(|party| party.process != process) {
                let location = program.location(party.process, &m.cells);
                for receive in location
                    .following(party.signal)
                    .chain(location.computed_follows.iter().copied())
                {
                    if enabled(m, receive)? == Some(address) {
                        return Ok(true);
                    }
                }
            }
        }
    }
    Ok(false)
}
