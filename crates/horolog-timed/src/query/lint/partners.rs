//! Synchronisations that no other process offers, whatever the state.

use foldhash::HashMap;
use horolog_model::{Action, EventId, Network, Place, ProcessId, Spread};

use super::{Flaw, in_every_copy, naming};
use crate::program::Program;

/// Who offers one side of a channel.
#[derive(Clone, Copy, PartialEq)]
enum Offered {
    Never,
    By(ProcessId),
    BySeveral,
}

/// The name of a channel or of its array.
fn channel_name(network: &Network, addresses: Spread) -> &str {
    let mut names = addresses.iter().map(|address| network.cells[address].name.as_str());
    let first = names.next().unwrap_or_default();
    if names.next().is_some() { first.split('[').next().unwrap_or(first) } else { first }
}

pub(super) fn unmatched(program: &Program<'_>) -> Vec<Flaw> {
    let (network, mut values) = (program.network, program.values.clone());
    let edges = || {
        let processes = network.processes.iter().zip((0..).map(ProcessId));
        processes.flat_map(|(process, id)| process.edges.iter().map(move |edge| (id, edge)))
    };
    let mut side = |action: &Action| {
        let mut of = |place: &Place, sends| Some((values.addresses(place), sends));
        match action {
            Action::Send(place) => of(place, true),
            Action::Receive(place) => of(place, false),
            Action::Internal | Action::Event(_) => None,
        }
    };
    let uses: foldhash::HashSet<_> =
        edges().filter_map(|(process, edge)| Some((process, side(&edge.action)?))).collect();
    let mut offers = vec![[Offered::Never; 2]; network.cells.len()];
    for &(process, (addresses, sends)) in &uses {
        for address in addresses.iter() {
            let known = &mut offers[address][usize::from(sends)];
            let is_alone = *known == Offered::Never || *known == Offered::By(process);
            *known = if is_alone { Offered::By(process) } else { Offered::BySeveral };
        }
    }
    let lonely_events = lonely_events(network);

    let complaints = edges().map(|(process, edge)| {
        let on_channel = side(&edge.action).and_then(|(addresses, sends)| {
            let is_answered = |address: usize| {
                let kind = program.channel(address).kind;
                // An urgent broadcast that nobody hears is the usual way to hurry an edge.
                sends && kind.broadcast && kind.urgent
                    || ![Offered::Never, Offered::By(process)]
                        .contains(&offers[address][usize::from(!sends)])
            };
            let verb = if sends { "receives" } else { "sends" };
            // An index that is always out of range is an error, which the searches report.
            (addresses.iter().next().is_some() && !addresses.iter().any(is_answered)).then(|| {
                format!("no other process {verb} on `{}`", channel_name(network, addresses))
            })
        });
        let on_event = || match edge.action {
            Action::Event(event) => lonely_events.get(&(process, event)).cloned().flatten(),
            _ => None,
        };
        (edge.span, on_channel.or_else(on_event).map(|text| (process, edge, text)))
    });
    let flaws = in_every_copy(complaints).into_iter().map(|(span, (process, edge, why))| {
        let edge = naming::edge(network, process.index(), edge);
        Flaw::new(span, format!("{edge} has no partner: {why}"))
    });
    flaws.collect()
}

/// For each event of a process that vectors name, a complaint if each of them needs an edge that
/// another process does not have.
fn lonely_events(network: &Network) -> HashMap<(ProcessId, EventId), Option<String>> {
    let mut labelled = foldhash::HashSet::default();
    for (process, id) in network.processes.iter().zip((0..).map(ProcessId)) {
        labelled.extend(process.edges.iter().filter_map(|edge| match edge.action {
            Action::Event(event) => Some((id, event)),
            _ => None,
        }));
    }
    let mut complaints = HashMap::default();
    for vector in &network.vectors {
        let mut needed = vector.participants.iter().filter(|part| !part.weak);
        let complaint =
            needed.find(|part| !labelled.contains(&(part.process, part.event))).map(|part| {
                let (process, event) = (part.process.index(), part.event.index());
                let (process, event) = (&network.processes[process].name, &network.events[event]);
                format!("`{process}` has no edge with the event `{event}`")
            });
        for part in &vector.participants {
            let known = complaints.entry((part.process, part.event)).or_insert(complaint.clone());
            *known = known.take().filter(|_| complaint.is_some());
        }
    }
    complaints
}
