//! A network compiled for stepping: code for every edge, indexed by location and channel.

use horolog_model::{Action, CellKind, Channel, Diagnostic, Expr, Network};
use horolog_zone::Constraint;

use crate::analysis::clock_bounds::ClockFacts;
use crate::analysis::values::{Addresses, Values};
use crate::code::{Code, Compiler, GuardCode, UpdateCode};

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
    /// The address of its channel, if it has one.
    pub channel: Code,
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
    pub computed_follows: Vec<EdgeNo>,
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

    /// Whether some edge may wait for a signal. Its bit alone may stand for another.
    #[inline]
    pub fn awaits(&self, signal: Signal) -> bool {
        self.signals & signal.bit() != 0
            && (!self.computed_follows.is_empty() || self.following(signal).next().is_some())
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

impl<'a> Program<'a> {
    /// `observed` are the expressions of all the queries that will be asked.
    pub fn new(network: &'a Network, observed: &[&Expr]) -> Result<Self, Diagnostic> {
        let mut values = Values::new(network, observed);
        let mut channels = vec![ChannelCode::default()];
        let channel_index = (network.cells.iter())
            .map(|cell| match cell.kind {
                CellKind::Channel(kind) => {
                    channels.push(ChannelCode { kind, listeners: Vec::new() });
                    channels.len() as u32 - 1
                }
                _ => 0,
            })
            .collect();
        let has_priorities = has_priorities(network);
        let mut program = Self {
            network,
            clock_facts: ClockFacts::new(network, &mut values, has_priorities)?,
            values,
            compiler: Compiler::new(network),
            edges: Vec::new(),
            locations: Vec::new(),
            location_count: 0,
            leaders: Vec::new(),
            channel_index,
            channels,
            vectors: Vec::new(),
            leaderless: Vec::new(),
            with_invariant_code: Vec::new(),
            with_urgent_sends: Vec::new(),
            has_priorities,
        };
        let led = program.add_vectors();
        for process in 0..network.processes.len() as u32 {
            program.add_process(process, &led);
        }
        program.name_partners();
        Ok(program)
    }

    #[inline]
    pub fn channel(&self, address: usize) -> &ChannelCode {
        &self.channels[self.channel_index[address] as usize]
    }

    #[inline]
    pub fn edge(&self, edge: EdgeNo) -> &EdgeCode {
        &self.edges[edge.0 as usize]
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

    fn event_signal(&self, event: horolog_model::EventId) -> Signal {
        Signal(self.network.cells.len() as u32 + event.0)
    }

    /// Gives, for each process and event that some vector names, the vectors that it leads.
    fn add_vectors(&mut self) -> Led {
        let (mut led, mut uses) = (Led::default(), foldhash::HashMap::<_, usize>::default());
        for vector in &self.network.vectors {
            let parties: Vec<_> = (vector.participants.iter())
                .map(|p| Party {
                    process: p.process.0,
                    signal: self.event_signal(p.event),
                    weak: p.weak,
                })
                .collect();
            for party in &parties {
                *uses.entry((party.process, party.signal.0)).or_default() += 1;
                led.entry((party.process, party.signal.0)).or_default();
            }
            self.vectors.push(parties);
        }
        for (parties, index) in self.vectors.iter().zip(0..) {
            // The leader is the one least likely to be ready, so that few vectors are tried.
            let rarity = |party: &&Party| {
                let locations = self.network.processes[party.process as usize].locations.len();
                (std::cmp::Reverse(locations), uses[&(party.process, party.signal.0)])
            };
            match parties.iter().filter(|party| !party.weak).min_by_key(rarity) {
                Some(leader) => {
                    led.entry((leader.process, leader.signal.0)).or_default().push(index)
                }
                None => self.leaderless.push(index),
            }
        }
        led
    }

    fn lead(&self, partner: Option<Party>, start: Start) -> Lead {
        let anyone = Lead { partner: self.network.processes.len() as u32, signals: 1, start };
        partner.map_or(anyone, |party| Lead {
            partner: party.process,
            signals: party.signal.bit(),
            start,
        })
    }

    /// Gives a quick test to the sends on a binary channel that only one process listens to.
    fn name_partners(&mut self) {
        for lead in self.locations.iter_mut().flatten().flat_map(|location| &mut location.leads) {
            if let Start::Send(edge) = lead.start
                && let code = &self.edges[edge.0 as usize]
                && let Code::Const(address) = code.channel
                && let [only] =
                    self.channels[self.channel_index[address as usize] as usize].listeners[..]
                && !only.weak
                && code.guard.cannot_fail()
            {
                (lead.partner, lead.signals) = (only.process, only.signal.bit());
            }
        }
    }

    fn add_process(&mut self, index: u32, led: &Led) {
        let process = &self.network.processes[index as usize];
        let mut locations: Vec<_> = (process.locations.iter())
            .map(|location| {
                let mut invariant = self.compiler.guard(&location.invariant);
                let ceilings = invariant.fixed.extract_if(.., |atom| atom.right == 0).collect();
                let (urgent, committed) = (location.urgent, location.committed);
                let number = self.location_count as u32;
                self.location_count += 1;
                LocationCode {
                    process: index,
                    number,
                    ceilings,
                    invariant,
                    urgent,
                    committed,
                    ..LocationCode::default()
                }
            })
            .collect();
        let mut seen = SeenChannels::default();
        for (edge, position) in process.edges.iter().zip(0..) {
            let number = EdgeNo(self.edges.len() as u32);
            let target_urgent = locations[edge.target.index()].urgent;
            let source = &mut locations[edge.source.index()];
            let mut channel = Code::Const(0);
            match &edge.action {
                Action::Internal => source.leads.push(self.lead(None, Start::Alone(number))),
                Action::Event(event) => match self.event_signal(*event) {
                    signal if led.contains_key(&(index, signal.0)) => {
                        source.follows.push((signal, number))
                    }
                    _ => source.leads.push(self.lead(None, Start::Alone(number))),
                },
                Action::Send(place) => {
                    channel = self.compiler.address(place);
                    source.leads.push(self.lead(None, Start::Send(number)));
                    let all = self.values.addresses(place);
                    if *seen
                        .urgent
                        .entry(all)
                        .or_insert_with(|| all.iter().any(|at| self.channel(at).kind.urgent))
                    {
                        source.urgent_sends.push(number);
                    }
                }
                Action::Receive(place) => {
                    channel = self.compiler.address(place);
                    match place.fixed() {
                        Some(cell) => source.follows.push((Signal(cell.0), number)),
                        None => source.computed_follows.push(number),
                    }
                    let all = self.values.addresses(place);
                    source.signals |=
                        *seen.signals.entry(all).or_insert_with(|| self.listen(index, all));
                }
            }
            self.edges.push(EdgeCode {
                process: index,
                index: position,
                target: edge.target.0,
                committed: source.committed,
                urgency: i32::from(target_urgent) - i32::from(source.urgent),
                priority: process.priority,
                guard: self.compiler.guard(&edge.guard),
                update: self.compiler.update(&edge.update),
                channel,
            });
        }
        for location in &mut locations {
            location.follows.sort_unstable();
            for group in location.follows.chunk_by(|a, b| a.0 == b.0) {
                let signal = group[0].0;
                location.signals |= signal.bit();
                let vectors = led.get(&(index, signal.0)).into_iter().flatten();
                for &vector in vectors {
                    let parties = &self.vectors[vector as usize];
                    let partner =
                        parties.iter().copied().find(|party| !party.weak && party.process != index);
                    match partner.filter(|_| parties.len() == 2) {
                        Some(other) => location.leads.extend(group.iter().map(|&(_, edge)| {
                            self.lead(partner, Start::Pair(edge, other, other == parties[0]))
                        })),
                        None => location.leads.push(self.lead(partner, Start::Vector(vector))),
                    }
                }
            }
        }
        if locations.iter().any(|location| !location.leads.is_empty()) {
            self.leaders.push(index);
        }
        if locations.iter().any(|location| !location.invariant.is_empty()) {
            self.with_invariant_code.push(index);
        }
        if locations.iter().any(|location| !location.urgent_sends.is_empty()) {
            self.with_urgent_sends.push(index);
        }
        self.locations.push(locations);
    }

    /// Makes a process a listener of these channels, and gives their signals' bits.
    fn listen(&mut self, process: u32, addresses: Addresses) -> u64 {
        let mut signals = 0;
        for address in addresses.iter().filter(|&at| self.channel_index[at] != 0) {
            let channel = &mut self.channels[self.channel_index[address] as usize];
            let party =
                Party { process, signal: Signal(address as u32), weak: channel.kind.broadcast };
            signals |= party.signal.bit();
            if channel.listeners.last() != Some(&party) {
                channel.listeners.push(party);
            }
        }
        signals
    }
}

/// What a process has found out about arrays of channels, which many of its edges may name.
#[derive(Default)]
struct SeenChannels {
    urgent: foldhash::HashMap<Addresses, bool>,
    signals: foldhash::HashMap<Addresses, u64>,
}

type Led = foldhash::HashMap<(u32, u32), Vec<u32>>;
