//! Compiling a network's edges, and choosing which party leads each step.

use horolog_model::{Action, CellKind, Diagnostic, Expr, Network, Spread};

use super::{
    ChannelCode, EdgeCode, EdgeNo, Lead, LocationCode, Party, Program, Signal, Start,
    has_priorities,
};
use crate::analysis::clock_bounds::ClockFacts;
use crate::analysis::values::Values;
use crate::code::{Code, Compiler};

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
            let (channel, addresses) = match &edge.action {
                Action::Send(place) | Action::Receive(place) => {
                    (self.compiler.address(place), place.spread(self.network.cells.len()))
                }
                Action::Internal | Action::Event(_) => (Code::Const(0), Spread::NONE),
            };
            match &edge.action {
                Action::Internal => source.leads.push(self.lead(None, Start::Alone(number))),
                Action::Event(event) => match self.event_signal(*event) {
                    signal if led.contains_key(&(index, signal.0)) => {
                        source.follows.push((signal, number))
                    }
                    _ => source.leads.push(self.lead(None, Start::Alone(number))),
                },
                Action::Send(_) => {
                    source.leads.push(self.lead(None, Start::Send(number)));

                    let is_urgent = || addresses.iter().any(|at| self.channel(at).kind.urgent);
                    if *seen.urgent.entry(addresses).or_insert_with(is_urgent) {
                        source.urgent_sends.push(number);
                    }
                }
                Action::Receive(place) => {
                    match place.fixed() {
                        Some(cell) => source.follows.push((Signal(cell.0), number)),
                        None => source.computed_follows.push(number),
                    }

                    source.signals |= *seen
                        .signals
                        .entry(addresses)
                        .or_insert_with(|| self.listen(index, addresses));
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
                addresses,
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
    fn listen(&mut self, process: u32, addresses: Spread) -> u64 {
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
    urgent: foldhash::HashMap<Spread, bool>,
    signals: foldhash::HashMap<Spread, u64>,
}

/// By process and signal, the vectors that it leads.
type Led = foldhash::HashMap<(u32, u32), Vec<u32>>;
