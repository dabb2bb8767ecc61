//! The run into that part of a found state where a goal holds.

use std::ops::ControlFlow;

use horolog_search::Limit;

use crate::predicate::Formula;
use crate::replay::Replay;
use crate::run::{Ending, Run};

/// A run along the replay into the part of its last state where the formula holds.
pub(super) fn witness(
    replay: &Replay<'_>,
    formula: &Formula,
    asks_deadlock: bool,
) -> Result<Option<Run>, Limit> {
    let stepper = &replay.walker.stepper;

    // The model's own constraints can be met if the state's zone meets them. A deadlock's are
    // derived, and have to come from the valuations that are really reached.
    let exact = match asks_deadlock.then(|| replay.exact_zone()) {
        Some(None) => return Ok(None),
        other => other.flatten(),
    };
    let deadlocks = exact.as_ref().map(|exact| replay.deadlocks(exact));
    let dead = deadlocks.as_ref().map_or(&[][..], |deadlocks| deadlocks.zones());
    let mut result = Ok(None);
    formula.for_each_piece(
        exact.as_ref().unwrap_or(&stepper.zone),
        dead,
        stepper.budget,
        &mut |piece| {
            result = match asks_deadlock {
                true => replay.run_to(piece.zone.constraints(), Ending::Reached),
                false => replay.run_to(piece.atoms.iter().copied(), Ending::Reached),
            };
            if matches!(result, Ok(None)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        },
    )?;
    result
}
