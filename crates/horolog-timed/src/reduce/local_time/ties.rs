//! Whose times must agree for each edge, and what rules local time out altogether.

use foldhash::HashMap;
use horolog_model::{Action, CellKind, Edge, EventId, Network, ProcessId, Spread};

use crate::program::EdgeNo;
use crate::reduce::footprint::{Footprint, Survey};
use crate::reduce::process_set::ProcessSet;
use crate::system::System;

pub(super) type Group = ProcessSet<1>;

/// For each edge, the processes whose times must agree when it is taken.
pub(super) struct Ties {
    edges: Vec<Group>,
    pub everyone: Group,
}

/// Why local time cannot serve a search, as far as a glance tells.
pub(super) fn obstacle(system: &System<'_>) -> Option<&'static str> {
    let (program, processes) = (system.program, &system.program.network.processes);
    let locations = || processes.iter().flat_map(|process| &process.locations);

    Some(if system.clocks() == 0 {
        "the model has no clocks"
    } else if processes.len() > Group::CAPACITY {
        "the model has more than 64 processes"
    } else if system.exchanges.is_some() {
        "symmetry is used instead"
    } else if program.has_priorities {
        "priorities compare the steps of all processes at one instant"
    } else if !program.with_urgent_sends.is_empty() {
        "an urgent channel stops the time of all processes"
    } else if !system.pairs.is_empty() {
        "diagonal constraints cut the zones"
    } else if program.network.has_stopwatches() {
        "the model has stopwatches"
    } else if locations().any(|location| location.committed && !location.urgent) {
        "time passes in committed locations"
    } else {
        return None;
    })
}

impl Ties {
    /// The system has no [`obstacle`].
    pub fn new(system: &System<'_>) -> Result<Self, &'static str> {
        let network = system.program.network;
        let everyone = (0..network.processes.len()).map(Group::of).collect();
        let mut survey = Survey::new(network, system.program.values.clone(), &network.cells);

        let (mut users, mut written) = (vec![Group::default(); network.cells.len()], Vec::new());
        for (index, process) in network.processes.iter().enumerate() {
            let mut note = |Footprint { reads, writes, .. }| {
                reads.iter().chain(&writes).for_each(|at| users[at.index()] |= Group::of(index));
                writes
            };
            process.locations.iter().for_each(|at| _ = note(survey.invariant(&at.invariant)));
            for edge in &process.edges {
                written.push([survey.guard(edge), survey.update(&edge.update)].map(&mut note));
            }
        }
        survey.check()?;

        let mut bystanders = Bystanders::new(network, everyone);
        let edges: Vec<_> = (edges(network).zip(written))
            .map(|((process, edge), written)| {
                let mut group: Group =
                    written.iter().flatten().map(|cell| users[cell.index()]).collect();
                group |= Group::of(process);
                group |= bystanders.of(process, edge);
                group
            })
            .collect();
        if edges.iter().all(|&group| group == everyone) {
            return Err("every step concerns all processes");
        }
        Ok(Self { edges, everyone })
    }

    /// The processes whose times must agree when these edges move together.
    #[inline]
    pub fn of(&self, edges: &[EdgeNo]) -> Group {
        edges.iter().map(|edge| self.edges[edge.0 as usize]).collect()
    }
}

/// All edges with their processes, in the order of [`EdgeNo`].
fn edges(network: &Network) -> impl Iterator<Item = (usize, &Edge)> {
    let processes = network.processes.iter().enumerate();
    processes.flat_map(|(index, process)| process.edges.iter().map(move |edge| (index, edge)))
}

/// The processes that a step may leave behind: it depends on their not being able to join.
struct Bystanders {
    by_event: HashMap<(ProcessId, EventId), Group>,
    by_channel: Vec<Group>,
    by_array: HashMap<Spread, Group>,
}

impl Bystanders {
    fn new(network: &Network, everyone: Group) -> Self {
        // Where a clock guard must fail, a move says so only as far as the ordinary zone does not
        // imply it. Such a move is right for that zone alone.
        let (mut events, mut arrays) = (HashMap::default(), HashMap::default());
        for (process, edge) in edges(network) {
            let timed = edge.has_clock_guard();
            let group: &mut Group = match &edge.action {
                Action::Event(event) => events.entry((process, *event)).or_default(),
                Action::Receive(channel) => {
                    arrays.entry(channel.spread(network.cells.len())).or_default()
                }
                Action::Internal | Action::Send(_) => continue,
            };
            *group |= if timed { everyone } else { Group::of(process) };
        }
        let mut by_channel = vec![Group::default(); network.cells.len()];
        for (addresses, group) in arrays {
            let is_broadcast = |&cell: &usize| matches!(network.cells[cell].kind, CellKind::Channel(kind) if kind.broadcast);
            addresses.iter().filter(is_broadcast).for_each(|cell| by_channel[cell] |= group);
        }
        let mut by_event = HashMap::<_, Group>::default();
        for parts in network.vectors.iter().map(|vector| &vector.participants) {
            let weak = parts.iter().filter(|part| part.weak);
            let group: Group = weak
                .filter_map(|part| events.get(&(part.process.index(), part.event)).copied())
                .collect();
            for part in parts {
                *by_event.entry((part.process, part.event)).or_default() |= group;
            }
        }
        Self { by_event, by_channel, by_array: HashMap::default() }
    }

    fn of(&mut self, process: usize, edge: &Edge) -> Group {
        match &edge.action {
            Action::Event(event) => {
                self.by_event.get(&(ProcessId::new(process), *event)).copied().unwrap_or_default()
            }
            Action::Send(channel) => *(self.by_array.entry(channel.spread(self.by_channel.len())))
                .or_insert_with_key(|all| all.iter().map(|cell| self.by_channel[cell]).collect()),
            Action::Internal | Action::Receive(_) => Group::default(),
        }
    }
}
