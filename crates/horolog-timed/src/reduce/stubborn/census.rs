//! Which processes read, write and wait for what.

use foldhash::HashMap;
use horolog_model::{Action, CellId, Conjunct, Edge, EventId, Location, ProcessId};
use horolog_zone::{Bound, Constraint};

use super::ProcessSet;
use crate::program::Program;
use crate::reduce::footprint::{Footprint, Survey};

/// Who has to do with a cell. For a channel, the receivers read and the senders write.
#[derive(Clone, Copy, Default)]
pub(super) struct Users {
    pub readers: ProcessSet,
    pub writers: ProcessSet,
    /// The readers whose invariants read it.
    pub wardens: ProcessSet,
}

pub(super) struct EdgeFacts {
    pub guard: Footprint,
    pub update: Footprint,
    pub channels: Vec<(CellId, horolog_model::Channel)>,
}

/// The footprints of a whole network, and who uses what.
pub(super) struct Census<'a> {
    pub survey: Survey<'a>,
    pub invariants: Vec<Vec<Footprint>>,
    pub edges: Vec<Vec<EdgeFacts>>,
    pub users: HashMap<CellId, Users>,
    /// The other parties in the vectors of an event, and whether the process is weak in one.
    events: HashMap<(ProcessId, EventId), (ProcessSet, bool)>,
}

impl<'a> Census<'a> {
    pub fn new(program: &Program<'a>) -> Self {
        let network = program.network;
        let mut survey = Survey::new(network, program.values.clone(), &network.cells);
        let (mut invariants, mut edges) = (Vec::new(), Vec::new());
        let mut users = HashMap::<_, Users>::default();
        for (index, process) in network.processes.iter().enumerate() {
            let (me, locations) = (ProcessSet::of(index), process.locations.iter());
            let own: &Vec<_> =
                invariants.push_mut(locations.map(|at| survey.invariant(&at.invariant)).collect());
            for &cell in own.iter().flat_map(|invariant: &Footprint| &invariant.reads) {
                let users = users.entry(cell).or_default();
                users.readers |= me;
                users.wardens |= me;
            }
            let facts = |edge: &Edge| {
                let (guard, update) = (survey.guard(edge), survey.update(&edge.update));
                let channels = survey.channels(edge);
                let on = |sends| {
                    let is_so = matches!(edge.action, Action::Send(_)) == sends;
                    channels.iter().filter(move |_| is_so).map(|(cell, _)| cell)
                };
                for &cell in guard.reads.iter().chain(&update.reads).chain(on(false)) {
                    users.entry(cell).or_default().readers |= me;
                }
                for &cell in update.writes.iter().chain(on(true)) {
                    users.entry(cell).or_default().writers |= me;
                }
                EdgeFacts { guard, update, channels }
            };
            edges.push(process.edges.iter().map(facts).collect());
        }
        let mut events = HashMap::<_, (ProcessSet, bool)>::default();
        for parties in network.vectors.iter().map(|vector| &vector.participants) {
            let all = parties.iter().map(|party| ProcessSet::of(party.process.index())).collect();
            for party in parties {
                let known = events.entry((party.process, party.event)).or_default();
                *known = (known.0 | all, known.1 | party.weak);
            }
        }
        Self { survey, invariants, edges, users, events }
    }

    pub fn writers(&self, cells: &[CellId]) -> ProcessSet {
        cells.iter().map(|cell| self.users[cell].writers).collect()
    }

    pub fn is_set_only_by(&self, clock: u16, process: usize) -> bool {
        let Some(clock) = usize::from(clock).checked_sub(1) else { return true };
        let users = self.users.get(&self.survey.network.clocks[clock]);
        users.is_none_or(|users| users.writers - ProcessSet::of(process) == ProcessSet::NONE)
    }

    /// Who may take part in a step with an edge, and whether the others go on without it.
    pub fn partners(&self, process: usize, index: usize) -> (ProcessSet, bool) {
        let channels = self.edges[process][index].channels.iter();
        let (all, weak) = match self.survey.network.processes[process].edges[index].action {
            Action::Internal => Default::default(),
            Action::Event(event) => {
                self.events.get(&(ProcessId::new(process), event)).copied().unwrap_or_default()
            }
            Action::Send(_) => {
                (channels.map(|(cell, _)| self.users[cell].readers).collect(), false)
            }
            Action::Receive(_) => channels.fold(Default::default(), |(all, weak), (cell, kind)| {
                let Users { readers, writers, .. } = self.users[cell];
                let company = if kind.broadcast { readers } else { ProcessSet::NONE };
                (all | writers | company, weak | kind.broadcast)
            }),
        };
        (all - ProcessSet::of(process), weak)
    }

    /// The upper bounds that an invariant may put on clocks, if that is all that it does.
    pub fn ceilings(&mut self, location: &Location) -> Option<Vec<Constraint>> {
        let ceiling = |part: &Conjunct| {
            let Conjunct::Clock(atom) = part else { return None };
            let clock = atom.left.as_ref().filter(|_| atom.right.is_none())?;
            let &[clock] = &self.survey.values.clocks(clock)[..] else { return None };
            let least = self.survey.values.of(&atom.bound).low;
            let least = i32::try_from(least).ok()?.into();
            Some(Constraint::upper(clock, Bound::new(least, atom.strict)))
        };
        location.invariant.iter().map(ceiling).collect()
    }
}
