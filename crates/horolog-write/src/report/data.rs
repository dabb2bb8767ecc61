//! What the scripts of the page read, as JSON. `script/data.js` declares its types.

use serde_json::{Value as Json, json};

use crate::Automata;
use crate::trace::{Move, Sequel, Step, Trace, Value, ValueKind};

pub(super) fn page<'t>(automata: &Automata<'_>, traces: impl Iterator<Item = &'t Trace>) -> Json {
    let locations = automata
        .diagrams
        .iter()
        .map(|diagram| diagram.nodes.iter().map(|node| &*node.name).collect::<Json>());
    let processes =
        automata.processes.iter().map(|(name, index)| json!({ "name": name, "diagram": index }));
    json!({
        "isNet": automata.is_net(),
        "locations": locations.collect::<Json>(),
        "processes": processes.collect::<Json>(),
        "traces": traces.map(|one| trace(automata, one)).collect::<Json>(),
    })
}

fn trace(automata: &Automata<'_>, trace: &Trace) -> Json {
    let sequel = match &trace.sequel {
        Sequel::Reached => json!({ "kind": "reached" }),
        Sequel::Error(list) => json!({ "kind": "error", "moves": moves(automata, list) }),
        Sequel::Idle => json!({ "kind": "idle" }),
        Sequel::Timelock => json!({ "kind": "timelock" }),
        Sequel::Dead => json!({ "kind": "dead" }),
        Sequel::Loop(start, true) => json!({ "kind": "loop", "start": start }),
        Sequel::Loop(start, false) => json!({ "kind": "openLoop", "start": start }),
    };
    json!({
        "locations": trace.locations.iter().map(|location| location.0).collect::<Json>(),
        "values": trace.values.iter().map(value).collect::<Json>(),
        "steps": trace.steps.iter().map(|one| step(automata, one)).collect::<Json>(),
        "sequel": sequel,
    })
}

fn value(Value { name, initial, kind }: &Value) -> Json {
    let kind = match kind {
        ValueKind::Clock => "clock",
        ValueKind::InterruptClock => "interruptClock",
        ValueKind::Variable => "variable",
    };
    json!({ "name": name, "initial": initial, "kind": kind })
}

fn step(automata: &Automata<'_>, step: &Step) -> Json {
    let mut json = json!({ "moves": moves(automata, &step.moves), "changes": step.changes });
    if let Some(delay) = &step.delay {
        json["delay"] =
            json!({ "amount": delay.amount, "until": delay.until, "stopped": delay.stopped });
    }
    if !step.constraints.is_empty() {
        json["constraints"] = json!(step.constraints);
    }
    json
}

fn moves(automata: &Automata<'_>, list: &[Move]) -> Json {
    let one = |one: &Move| {
        let mut json = json!({
            "process": one.process.0,
            "target": one.target.0,
            "arrows": automata.arrows(one.process, one.edge),
            "label": one.label,
        });
        if !one.selected.is_empty() {
            json["selected"] = json!(one.selected);
        }
        json
    };
    list.iter().map(one).collect()
}
