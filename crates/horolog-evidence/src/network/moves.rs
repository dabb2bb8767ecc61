//! The combinations of edges that the data allow in a state.

use horolog_model::{Action, Location, Spread};
use smallvec::SmallVec;

use super::fault::{Fault, Result, Stop, heed};
use super::frame::Frame;
use super::machine::{Atoms, Machine};
use super::model::{EdgeRef, Exits, Party};
use super::zone::Zone;

/// Edges that move together. Its constraints are in local numbers.
#[derive(Clone, Default)]
pub(crate) struct Move {
    /// In the order of their updates.
    pub edges: SmallVec<[EdgeRef; 2]>,
    pub guard: Atoms,
    /// The guards of weak parties that stay behind. None of them may hold.
    pub holes: Vec<Atoms>,
    /// That of the channel, then that of the highest process.
    pub priority: (i32, i32),
    /// The run-time error in a guard or channel. `guard` has the constraints before it.
    pub error: Option<Box<Fault>>,
}

impl<'a> Machine<'a> {
    #[inline]
    pub(crate) fn place(&self, process: usize) -> &'a Location {
        &self.model.network.processes[process].locations[self.location(process)]
    }

    #[inline]
    fn exits(&self, process: usize) -> &'a Exits {
        &self.model.exits[process][self.location(process)]
    }

    /// The edges by which a party may follow.
    #[inline]
    fn candidates(&self, party: Party) -> impl Iterator<Item = EdgeRef> + use<'a> {
        let all = self.exits(party.process).following.iter();
        all.filter(move |(signals, _)| signals.contains(party.signal))
            .map(move |&(_, edge)| (party.process, edge))
    }

    /// `None` if the data rule an edge out, and otherwise the address of its channel, if it has
    /// one. The constraints of its guard are appended.
    #[inline]
    fn offer(&mut self, edge: EdgeRef, atoms: &mut Atoms) -> Result<Option<Option<usize>>> {
        let edge = self.model.edge(edge);
        if !self.conjuncts(&edge.guard, atoms, &mut Vec::new())? {
            return Ok(None);
        }
        Ok(Some(match &edge.action {
            Action::Send(place) | Action::Receive(place) => Some(self.address(place)?),
            Action::Internal | Action::Event(_) => None,
        }))
    }

    /// Whether the guards of a synchronisation on an urgent channel hold. One with an error stops
    /// time and spoils a move of this state. A priority could hide that, so there it counts at once.
    pub(crate) fn is_hurried(&mut self) -> Result<bool> {
        match self.has_urgent_offer() {
            Err(error) if !self.model.has_priorities => error.of_model().map(|_| true),
            result => result,
        }
    }

    /// The channel of an edge that the data allow. One with a clock guard is on no urgent channel.
    fn untimed_offer(&mut self, edge: EdgeRef) -> Result<Option<usize>> {
        let mut atoms = Atoms::new();
        let offer = self.offer(edge, &mut atoms);
        if atoms.is_empty() { offer.map(Option::flatten) } else { Ok(None) }
    }

    fn has_urgent_offer(&mut self) -> Result<bool> {
        let (model, mut found) = (self.model, false);
        for sender in 0..model.exits.len() {
            for &edge in &self.exits(sender).urgent {
                let offer = self.untimed_offer((sender, edge))?;
                let Some(address) = offer.filter(|&at| model.channel(at).urgent) else { continue };
                if model.channel(address).broadcast {
                    found = true;
                    continue;
                }
                for &party in model.listeners[address].iter().filter(|p| p.process != sender) {
                    for edge in self.candidates(party) {
                        found |= self.untimed_offer(edge)? == offer;
                    }
                }
            }
        }
        Ok(found)
    }

    /// Whether some transition of a net is enabled.
    pub(crate) fn can_fire(&mut self) -> Result<bool> {
        for process in 0..self.model.exits.len() {
            for &edge in &self.exits(process).leading {
                if self.offer((process, edge), &mut Atoms::new())?.is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// All moves whose guard some valuation of `probe` may meet, the highest priority first.
    pub(crate) fn moves(
        &mut self,
        frame: &Frame,
        probe: &Zone,
        stop: Stop<'_>,
    ) -> Result<Vec<Move>> {
        let model = self.model;
        if self.cells[model.stuck_cell()] != 0 {
            return Ok(Vec::new());
        }
        let committed = (0..model.exits.len()).any(|process| self.place(process).committed);
        let (partial, moves) = Default::default();
        let mut finder = Finder { m: self, frame, probe, stop, committed, partial, moves };
        for process in 0..model.exits.len() {
            let exits = finder.m.exits(process);
            exits.leading.iter().try_for_each(|&edge| finder.lead((process, edge)))?;
            exits.vectors.iter().try_for_each(|&vector| finder.vector(vector))?;
        }
        model.leaderless.iter().try_for_each(|&vector| finder.vector(vector))?;
        if model.has_priorities {
            finder.moves.sort_by_key(|one| std::cmp::Reverse(one.priority));
        }
        Ok(finder.moves)
    }
}

struct Finder<'f, 'a> {
    m: &'f mut Machine<'a>,
    frame: &'f Frame,
    probe: &'f Zone,
    stop: Stop<'f>,
    /// Whether some process is in a committed location.
    committed: bool,
    /// The move that is being put together.
    partial: Move,
    moves: Vec<Move>,
}

impl Finder<'_, '_> {
    /// Goes on with `rest` while an edge with these global constraints is part of the move.
    #[inline]
    fn with(
        &mut self,
        edge: EdgeRef,
        atoms: &Atoms,
        error: Option<Box<Fault>>,
        rest: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let known = self.partial.guard.len();
        for &atom in atoms {
            self.partial.guard.push(self.frame.admit(atom, self.m.model.has_priorities)?);
        }
        if self.partial.guard[known..].iter().all(|&atom| self.probe.admits(atom)) {
            let earlier = self.partial.error.clone();
            self.partial.error = earlier.clone().or(error);
            self.partial.edges.push(edge);
            rest(self)?;
            self.partial.edges.pop();
            self.partial.error = earlier;
        }
        self.partial.guard.truncate(known);
        Ok(())
    }

    /// The moves in which an edge goes alone or sends.
    #[inline]
    fn lead(&mut self, edge: EdgeRef) -> Result<()> {
        let (model, mut atoms) = (self.m.model, Atoms::new());
        let error = match self.m.offer(edge, &mut atoms) {
            Ok(None) => return Ok(()),
            Ok(Some(channel)) => return self.lead_on(channel, edge, &atoms, None),
            Err(error) => error.of_model()?,
        };
        // A sender without a value may be part of any step on any of its channels, and so have that
        // step's priority and committed receivers.
        let channels = match &model.edge(edge).action {
            Action::Send(place) => place.spread(model.network.cells.len()),
            _ => Spread::NONE,
        };
        let mut all = channels.iter().map(Some).chain([None]);
        all.try_for_each(|channel| self.lead_on(channel, edge, &atoms, Some(error.clone())))
    }

    /// Those on one channel, or on none.
    #[inline]
    fn lead_on(
        &mut self,
        channel: Option<usize>,
        edge: EdgeRef,
        atoms: &Atoms,
        error: Option<Box<Fault>>,
    ) -> Result<()> {
        let model = self.m.model;
        self.partial.priority.0 = channel.map_or(0, |address| model.channel(address).priority);
        self.with(edge, atoms, error, |this| {
            let Some(address) = channel else { return this.finish(false) };
            let others = model.listeners[address].iter().filter(|party| party.process != edge.0);
            if model.channel(address).broadcast {
                return this.join(&others.copied().collect::<SmallVec<[_; 16]>>(), false);
            }
            others
                .copied()
                .try_for_each(|one| this.join(&[one], model.network.rules.receiver_first))
        })
    }

    #[inline]
    fn vector(&mut self, vector: usize) -> Result<()> {
        let parties = &self.m.model.vectors[vector];
        if parties.iter().any(|&party| !party.weak && self.m.candidates(party).next().is_none()) {
            return Ok(());
        }
        self.partial.priority.0 = 0;
        self.join(parties, false)
    }

    /// Extends the move in every way that the parties can.
    fn join(&mut self, parties: &[Party], reversed: bool) -> Result<()> {
        let absent = |party: &&Party| party.weak && self.m.candidates(**party).next().is_none();
        let skipped = parties.iter().take_while(absent).count();
        let Some((&party, rest)) = parties[skipped..].split_first() else {
            return self.finish(reversed);
        };
        heed(self.stop)?;
        let mut holes = Vec::new();
        for edge in self.m.candidates(party) {
            let mut atoms = Atoms::new();
            let error = match self.m.offer(edge, &mut atoms) {
                Ok(Some(channel)) if channel.is_none_or(|at| at == party.signal) => None,
                Ok(_) => continue,
                Err(error) => Some(error.of_model()?),
            };
            self.with(edge, &atoms, error, |this| this.join(rest, reversed))?;
            if party.weak {
                let local = atoms.iter().map(|&atom| self.frame.admit(atom, true));
                holes.push(local.collect::<Result<Atoms>>()?);
            }
        }
        let fills = |hole: &Atoms| hole.iter().all(|&atom| self.probe.implies(atom));
        if party.weak && !holes.iter().any(fills) {
            let known = self.partial.holes.len();
            self.partial.holes.extend(holes);
            self.join(rest, reversed)?;
            self.partial.holes.truncate(known);
        }
        Ok(())
    }

    fn finish(&mut self, reversed: bool) -> Result<()> {
        let processes = || self.partial.edges.iter().map(|&(process, _)| process);
        if processes().any(|process| !self.committed || self.m.place(process).committed) {
            let mut found = self.partial.clone();
            let priority = |process: usize| self.m.model.network.processes[process].priority;
            found.priority.1 = processes().map(priority).max().unwrap_or(0);
            if reversed {
                found.edges.reverse();
            }
            self.moves.push(found);
        }
        Ok(())
    }
}
