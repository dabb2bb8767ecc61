//! What the prompt shows of the present state.

use horolog::{Assignment, Choice, Simulation, Snapshot};

use crate::text;

/// The time, and a line each for the locations, the clocks and the variables.
pub fn state(simulation: &Simulation<'_>, is_net: bool) -> Vec<String> {
    let mut parts: [Snapshot; 3] = Default::default();
    let state = simulation.state();
    (parts[0].locations, parts[1].clocks, parts[2].variables) =
        (state.locations, state.clocks, state.variables);
    let parts = parts.map(|part| text::state(&part, is_net));
    let parts = parts.iter().filter(|part| !part.is_empty()).map(|part| format!("  {part}"));
    let title = if is_net { "marking".into() } else { format!("time {}", simulation.now()) };
    [title].into_iter().chain(parts).collect()
}

/// Up to `limit` steps with their numbers, or why there is none.
pub fn choices(simulation: &mut Simulation<'_>, is_net: bool, limit: usize) -> Vec<String> {
    let (choices, mut lines) = (simulation.choices(), Vec::new());
    for (Choice { moves, window, .. }, number) in choices.iter().zip(1..).take(limit) {
        let when = match window.to_string() {
            _ if is_net => String::new(),
            at_once if at_once == "[0, 0]" => "  now".into(),
            window => format!("  after {window}"),
        };
        lines.push(format!("{number:5}  {}{when}", text::moves(moves, is_net)));
    }
    if let Some(more @ 1..) = choices.len().checked_sub(limit) {
        lines.push(format!("       and {more} more, which `list` shows"));
    }
    if simulation.obstacle().is_some() {
        lines.push("A step from this state fails.".into());
    } else if choices.is_empty() {
        let delays = simulation.delays();
        lines.push(match is_net || delays.is_endless() {
            true => "No step is possible any more.".into(),
            false => format!("A time-lock: no step is possible, and only delays in {delays}."),
        });
    }
    lines
}

/// All that the process, array or record of this name holds, if there is one.
pub fn members(state: Snapshot, name: &str) -> Option<String> {
    let is_member = |one: &Assignment| {
        one.name.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    let mut part = state;
    part.locations.retain(|process| process.name == name);
    part.clocks.retain(is_member);
    part.variables.retain(is_member);
    Some(text::state(&part, false)).filter(|text| !text.is_empty())
}
