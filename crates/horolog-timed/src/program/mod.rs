//! A network compiled for stepping: code for every edge, indexed by location and channel.

mod build;

use horolog_model::{CellKind, Channel, Network, Spread};
use horolog_zone::Constraint;

use crate::analysis::clock_bounds::ClockFacts;
use crate::analysis::values::Values;
use crate::code::{Code, Compiler, Failed, GuardCode, Machine, UpdateCode};

/// An edge, numbered across all processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EdgeNo(pub u32);

/// What an edge waits for when another takes the lead: a channel's address, or an event numbered
/// after all cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Signal(pub u32);

impl Signal {
    #[inline]
    pub fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

pub(crate) struct EdgeCode {
    pub process: u32,
    /// Its index within the process.
    pub index: u32,
    pub target: u32,
    /// Whether its source is committed.
    pub committed: bool,
    /// How it changes the number of processes in urgent locations.
    pub urgency: i32,
    pub priority: i32,
    pub guard: GuardCode,
    pub update: UpdateCode,
    /// The address of its channel, if it has one, and all that this can be.
    pub channel: Code,
    pub addresses: Spread,
}

/// A way to start a step from a location.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Alone(EdgeNo),
    Send(EdgeNo),
    /// An edge in a vector of two strong parties, the other one, and whether that updates first.
    Pair(EdgeNo, Party, bool),
    Vector(u32),
}

/// A start with a test that rules most out at once: `partner` must have one of these `signals`.
/// The process after the last has them all.
#[derive(Clone, Copy)]
pub(crate) struct Lead {
    pub partner: u32,
    pub signals: u64,
    pub start: Start,
}

#[derive(Default)]
pub(crate) struct LocationCode {
    pub process: u32,
    /// Its number among the locations of all processes.
    pub number: u32,
    pub leads: Vec<Lead>,
    /// The edges that wait for a fixed signal, sorted.
    follows: Vec<(Signal, EdgeNo)>,
    /// The edges that receive on a channel that depends on the state.
    computed_follows: Vec<EdgeNo>,
    /// A bit for every signal that some edge may wait for.
    pub signals: u64,
    pub urgent_sends: Vec<EdgeNo>,
    /// The constant upper bounds of the invariant, and the rest of it.
    pub ceilings: Vec<Constraint>,
    pub invariant: GuardCode,
    pub urgent: bool,
    pub committed: bool,
}

impl LocationCode {
    /// Appends the whole invariant in the machine's state, and tells whether the data meet it.
    #[inline(always)]
    pub fn list_invariant(
        &self,
        m: &mut Machine<'_>,
        atoms: &mut Vec<Constraint>,
    ) -> Result<bool, Failed> {
        atoms.extend_from_slice(&self.ceilings);
        self.invariant.run(m, atoms, &mut Vec::new())
    }

    #[inline]
    pub fn following(&self, signal: Signal) -> impl Iterator<Item = EdgeNo> {
        let skipped = if self.follows.len() > 4 {
            self.follows.partition_point(|&(known, _)| known < signal)
        } else {
            0
        };
        self.follows[skipped..]
            .iter()
            .take_while(move |&&(known, _)| known <= signal)
            .filter(move |&&(known, _)| known == signal)
            .map(|&(_, edge)| edge)
    }
}

/// One process's part in a step with others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Party {
    pub process: u32,
    pub signal: Signal,
    /// It stays behind if it has no enabled edge.
    pub weak: bool,
}

/// A channel with the processes that may receive on it.
#[derive(Clone, Default)]
pub(crate) struct ChannelCode {
    pub kind: Channel,
    pub listeners: Vec<Party>,
}

pub(crate) struct Program<'a> {
    pub network: &'a Network,
    pub values: Values<'a>,
    pub compiler: Compiler<'a>,
    pub clock_facts: ClockFacts,
    pub edges: Vec<EdgeCode>,
    pub locations: Vec<Vec<LocationCode>>,
    pub location_count: usize,
    /// The processes with a lead in some location.
    pub leaders: Vec<u32>,
    /// Each cell's index in `channels`, which starts with a blank for the other cells.
    channel_index: Vec<u32>,
    channels: Vec<ChannelCode>,
    pub vectors: Vec<Vec<Party>>,
    /// The vectors without a strong participant, which no location leads.
    pub leaderless: Vec<u32>,
    /// The processes with more in some invariant than constant upper bounds.
    pub with_invariant_code: Vec<u32>,
    pub with_urgent_sends: Vec<u32>,
    pub has_priorities: bool,
}

/// Whether some steps can block others.
pub(crate) fn has_priorities(network: &Network) -> bool {
    let is_ranked = |kind| matches!(kind, CellKind::Channel(channel) if channel.priority != 0);
    network.cells.iter().any(|cell| is_ranked(cell.kind))
        || network.processes.windows(2).any(|pair| pair[0].priority != pair[1].priority)
}

impl Program<'_> {
    #[inline]
    pub fn channel(&self, address: usize) -> &ChannelCode {
        &self.channels[self.channel_index[address] as usize]
    }

    #[inline]
    pub fn edge(&self, edge: EdgeNo) -> &EdgeCode {
        &self.edges[edge.0 as usize]
    }

    /// The edges of a location that receive on a computed channel, which may be this signal's.
    #[inline]
    pub fn maybe_following(
        &self,
        location: &LocationCode,
        signal: Signal,
    ) -> impl Iterator<Item = EdgeNo> {
        let may_name = move |&edge: &EdgeNo| self.edge(edge).addresses.contains(signal.0 as usize);
        location.computed_follows.iter().copied().filter(may_name)
    }

    /// The machine's cell for the location of a process.
    #[inline]
    pub fn location_cell(&self, process: u32) -> usize {
        self.network.cells.len() + process as usize
    }

    /// Where a process is in the state that `cells` hold.
    #[inline]
    pub fn location(&self, process: u32, cells: &[i64]) -> &LocationCode {
        &self.locations[process as usize][cells[self.location_cell(process)] as usize]
    }

    /// The number of a clock that a search adds to the model's.
    pub fn extra_clock(&self) -> u16 {
        self.network.clocks.len() as u16 + 1
    }
}
