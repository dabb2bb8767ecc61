//! The run of a network as a trace for the writers.

use std::collections::HashMap;

use horolog_write::{Delay, Sequel, Step, Trace, Value, ValueKind};

use crate::{Ending, Move, Run, RunStep};

pub(super) fn trace(run: &Run) -> Trace {
    let clocks = run.initial.clocks.iter().map(|clock| (clock, ValueKind::Clock));
    let all = clocks.chain(run.initial.variables.iter().map(|one| (one, ValueKind::Variable)));
    let numbers: HashMap<_, _> = all.clone().map(|(one, _)| &one.name).zip(0..).collect();
    let steps = run.steps.iter().enumerate().map(|(index, step)| match step {
        RunStep::Delay { amount, until } => {
            let stopped = run.stopped.get(&index).into_iter().flatten();
            let stopped = stopped.map(|clock| clock.index()).collect();
            let delay = Delay { amount: amount.to_string(), until: until.to_string(), stopped };
            Step { delay: Some(delay), ..Step::default() }
        }
        RunStep::Action { moves: list, changes, constraints } => Step {
            delay: None,
            moves: moves(list),
            changes: changes.iter().map(|one| (numbers[&one.name], one.value.clone())).collect(),
            constraints: constraints.clone(),
        },
    });
    let values =
        all.map(|(one, kind)| Value { name: one.name.clone(), initial: one.value.clone(), kind });
    Trace {
        locations: run.initial.location_ids.clone(),
        values: values.collect(),
        steps: steps.collect(),
        sequel: match &run.ending {
            Ending::Reached => Sequel::Reached,
            Ending::Error(list) => Sequel::Error(moves(list)),
            Ending::Idle => Sequel::Idle,
            Ending::Timelock => Sequel::Timelock,
            Ending::Dead => Sequel::Dead,
            &Ending::Loop { start, fixed_delays } => Sequel::Loop(start, fixed_delays),
        },
    }
}

fn moves(list: &[Move]) -> Vec<horolog_write::Move> {
    let one = |one: &Move| horolog_write::Move {
        process: one.process_id,
        edge: one.edge_id(),
        target: one.target_id,
        label: one.label.clone(),
        selected: one.selected.iter().map(|at| (at.name.clone(), at.value.clone())).collect(),
    };
    list.iter().map(one).collect()
}
