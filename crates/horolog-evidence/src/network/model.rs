//! A network with its cells and edges indexed.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use horolog_model::{Action, CellKind, Channel, Edge, Network, Spread, Storage};

use super::symmetry::Symmetry;

/// A process, and one of its edges; both count from 0.
pub type EdgeRef = (usize, usize);

/// What is known of a cell.
pub struct Slot {
    /// The values that it may hold.
    pub range: RangeInclusive<i64>,
    /// Its first value.
    pub initial: i64,
    /// Whether it is part of a discrete state.
    pub in_state: bool,
    /// The clock's number from 1, if it is one.
    pub(crate) clock: usize,
}

/// One process's part in a step with others. A *signal* is a channel's address, or an event
/// numbered after all cells.
#[derive(Clone, Copy)]
pub(crate) struct Party {
    pub process: usize,
    pub signal: usize,
    /// It stays behind if it has no enabled edge.
    pub weak: bool,
}

/// The edges that leave a location.
#[derive(Clone, Default)]
pub(crate) struct Exits {
    /// Those that move alone or send.
    pub leading: Vec<usize>,
    /// Those that send on a channel that may be urgent.
    pub urgent: Vec<usize>,
    /// The others, with the signals that they may wait for.
    pub following: Vec<(Spread, usize)>,
    /// The vectors whose first strong party can be one of them.
    pub vectors: Vec<usize>,
}

/// A network, ready to be interpreted.
pub struct Model<'a> {
    /// The network.
    pub network: &'a Network,
    /// The network's cells, each process's location, the [`stuck_cell`](Self::stuck_cell) and the
    /// [`watch_cell`](Self::watch_cell).
    pub slots: Vec<Slot>,
    pub(crate) exits: Vec<Vec<Exits>>,
    /// By address, the processes that may receive on a channel, in their order.
    pub(crate) listeners: Vec<Vec<Party>>,
    pub(crate) vectors: Vec<Vec<Party>>,
    /// The vectors without a strong party.
    pub(crate) leaderless: Vec<usize>,
    pub(crate) has_priorities: bool,
    pub(crate) symmetry: Symmetry,
}

impl<'a> Model<'a> {
    /// Indexes a network whose watcher has so many states.
    pub fn new(network: &'a Network, watch_states: usize) -> Self {
        let cells = network.cells.iter().map(|cell| Slot {
            range: cell.kind.range().0..=cell.kind.range().1,
            initial: cell.initial,
            in_state: matches!(cell.storage, Storage::State | Storage::Meta),
            clock: if let CellKind::Clock(clock) = cell.kind { clock.index() + 1 } else { 0 },
        });
        let counts = network.processes.iter().map(|p| p.locations.len()).chain([2, watch_states]);
        let added =
            counts.map(|n| Slot { range: 0..=n as i64 - 1, initial: 0, in_state: true, clock: 0 });
        let party = |one: &horolog_model::Participant| Party {
            process: one.process.index(),
            signal: network.cells.len() + one.event.index(),
            weak: one.weak,
        };
        let vectors =
            network.vectors.iter().map(|all| all.participants.iter().map(party).collect());
        let mut model = Self {
            network,
            slots: cells.chain(added).collect(),
            exits: Vec::new(),
            listeners: vec![Vec::new(); network.cells.len()],
            vectors: vectors.collect(),
            leaderless: Vec::new(),
            symmetry: Symmetry::default(),
            has_priorities: network
                .processes
                .windows(2)
                .any(|two| two[0].priority != two[1].priority),
        };
        model.has_priorities |= (0..network.cells.len()).any(|at| model.channel(at).priority != 0);
        model.index_edges();
        model
    }

    fn index_edges(&mut self) {
        let network = self.network;
        // For each party of a vector, the vectors in which it is the first strong one.
        let mut leads = foldhash::HashMap::<_, Vec<usize>>::default();
        for (vector, parties) in self.vectors.iter().enumerate() {
            parties.iter().for_each(|one| _ = leads.entry((one.process, one.signal)).or_default());
            match parties.iter().find(|party| !party.weak) {
                Some(first) => leads.entry((first.process, first.signal)).or_default().push(vector),
                None => self.leaderless.push(vector),
            }
        }
        for (process, automaton) in network.processes.iter().enumerate() {
            let mut exits = vec![Exits::default(); automaton.locations.len()];
            let mut heard = foldhash::HashSet::default();
            for (number, edge) in automaton.edges.iter().enumerate() {
                let exits = &mut exits[edge.source.index()];
                match &edge.action {
                    Action::Internal => exits.leading.push(number),
                    Action::Send(place) => {
                        exits.leading.push(number);
                        let urgent = place
                            .spread(network.cells.len())
                            .iter()
                            .any(|at| self.channel(at).urgent);
                        exits.urgent.extend(urgent.then_some(number));
                    }
                    Action::Receive(place) => {
                        let all = place.spread(network.cells.len());
                        heard.insert(all);
                        exits.following.push((all, number));
                    }
                    Action::Event(event) => {
                        let signal = network.cells.len() + event.index();
                        let Some(vectors) = leads.get(&(process, signal)) else {
                            exits.leading.push(number);
                            continue;
                        };
                        exits.following.push((Spread::single(signal), number));
                        exits.vectors.extend(vectors);
                    }
                }
            }
            for exits in &mut exits {
                exits.vectors.sort_unstable();
                exits.vectors.dedup();
            }
            for signal in BTreeSet::from_iter(heard.into_iter().flat_map(Spread::iter)) {
                let weak = self.channel(signal).broadcast;
                self.listeners[signal].push(Party { process, signal, weak });
            }
            self.exits.push(exits);
        }
    }

    pub(crate) fn channel(&self, address: usize) -> Channel {
        match self.network.cells[address].kind {
            CellKind::Channel(channel) => channel,
            _ => Channel::default(),
        }
    }

    #[inline]
    pub(crate) fn edge(&self, (process, edge): EdgeRef) -> &'a Edge {
        &self.network.processes[process].edges[edge]
    }

    /// The cell that holds a process's location.
    #[inline]
    pub fn location_cell(&self, process: usize) -> usize {
        self.network.cells.len() + process
    }

    /// The cell that is 1 in an initial state that breaks an invariant for good.
    pub fn stuck_cell(&self) -> usize {
        self.slots.len() - 2
    }

    /// The cell that holds the state of what watches the runs for a query.
    pub fn watch_cell(&self) -> usize {
        self.slots.len() - 1
    }

    /// The number of the clock that the checker adds to measure time.
    pub fn ticker(&self) -> usize {
        self.network.clocks.len() + 1
    }

    /// Edges in the user's names.
    pub(crate) fn describe_step(&self, edges: &[EdgeRef]) -> String {
        let name = |&(process, edge): &EdgeRef| {
            let process = self.network.processes.get(process)?;
            let edge = process.edges.get(edge)?;
            let [from, to] =
                [edge.source, edge.target].map(|at| &process.locations[at.index()].name);
            Some(format!("{}: {from} -> {to}", process.name))
        };
        let names = edges.iter().map(|edge| name(edge).unwrap_or_else(|| "an unknown edge".into()));
        names.collect::<Vec<_>>().join(", ")
    }

    /// A discrete state in the user's names, without the variables that are 0.
    pub(crate) fn describe_state(&self, cells: &[i64]) -> String {
        let processes = self.network.processes.iter().zip(&cells[self.location_cell(0)..]);
        let locations =
            processes.map(|(p, &at)| format!("{}.{}", p.name, p.locations[at as usize].name));
        let variables = self.network.cells.iter().zip(&self.slots).zip(cells);
        let variables = variables.filter(|&((_, slot), &value)| slot.in_state && value != 0);
        let variables = variables.map(|((cell, _), value)| format!("{} = {value}", cell.name));
        locations.chain(variables).collect::<Vec<_>>().join(", ")
    }
}
