//! States and edges in the user's names.

use dashu::rational::RBig;
use horolog_model::{Action, Cell, CellKind, LocationId, Network, ProcessId, Storage};

use crate::run::{Assignment, Move, Snapshot};

pub(crate) fn assignment(name: &str, value: impl ToString) -> Assignment {
    Assignment { name: name.to_owned(), value: value.to_string() }
}

/// A variable of the model's state with its value; `None` for any other cell.
pub(crate) fn describe_variable(cell: &Cell, value: i64) -> Option<Assignment> {
    matches!(cell.storage, Storage::State | Storage::Meta).then(|| match cell.kind {
        CellKind::Boolean => assignment(&cell.name, value != 0),
        CellKind::Real => assignment(&cell.name, f64::from_bits(value as u64)),
        _ => assignment(&cell.name, value),
    })
}

/// An edge of a process, with the address of its channel if it has one.
pub(crate) fn describe_move(
    network: &Network,
    (owner, index): (usize, usize),
    channel: Option<usize>,
) -> Move {
    let process = &network.processes[owner];
    let edge = &process.edges[index];
    let channel = |mark: char| Some(format!("{}{mark}", network.cells[channel?].name));
    Move {
        process: process.name.clone(),
        source: process.locations[edge.source.index()].name.clone(),
        target: process.locations[edge.target.index()].name.clone(),
        label: match edge.action {
            Action::Internal => None,
            Action::Send(_) => channel('!'),
            Action::Receive(_) => channel('?'),
            Action::Event(event) => Some(network.events[event.index()].clone()),
        },
        selected: edge.selected.iter().map(|(name, value)| assignment(name, value)).collect(),
        edge: index,
        process_id: ProcessId::new(owner),
        source_id: edge.source,
        target_id: edge.target,
        span: edge.span,
    }
}

/// A state. `clocks` go by their global numbers, and may be none. The cells and clocks that the
/// engine adds to the network's are left out.
pub(crate) fn describe_state(
    network: &Network,
    location_ids: Vec<LocationId>,
    cells: &[i64],
    clocks: &[RBig],
) -> Snapshot {
    let processes = network.processes.iter().zip(&location_ids);
    let cells = network.cells.iter().zip(cells);
    let names = network.clocks.iter().map(|cell| &network.cells[cell.index()].name);
    Snapshot {
        locations: processes
            .map(|(process, at)| assignment(&process.name, &process.locations[at.index()].name))
            .collect(),
        location_ids,
        variables: cells.filter_map(|(cell, &value)| describe_variable(cell, value)).collect(),
        clocks: names.zip(clocks.iter().skip(1)).map(|(name, now)| assignment(name, now)).collect(),
    }
}
