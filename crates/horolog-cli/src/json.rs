//! Results as JSON.

use std::io::{self, Write};

use annotate_snippets::Level;
use horolog::{
    Assignment, Confirmation, Ending, Message, Move, Outcome, Reduction, Run, RunStep, Snapshot,
    Verdict,
};
use serde_json::{Value, json};

use crate::evidence::Filed;
use crate::messages::{self, Failure};
use crate::polynomial;

pub fn print(outcomes: &[Outcome], filed: &[Option<Filed>]) -> io::Result<()> {
    for outcome in outcomes {
        if let Verdict::Error(error) = &outcome.verdict {
            messages::print(Level::ERROR, error);
        }
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let results = outcomes.iter().zip(filed).map(|(one, filed)| outcome(one, filed.as_ref()));
    writeln!(out, "{}", json!({ "results": results.collect::<Value>() }))?;
    out.flush()
}

/// The object of a command that could not do its work, in which these `lists` are empty.
pub fn print_failure(lists: &[&str], failure: &Failure) {
    let mut object: Value = lists.iter().map(|&key| (key, json!([]))).collect();
    object["error"] = json!({ "reason": failure.text(), "place": failure.message().map(place) });
    if !matches!(failure, Failure::Output(_)) {
        // The failure itself is the one to report.
        let _ = writeln!(io::stdout(), "{object}");
    }
}

pub fn place(message: &Message) -> Value {
    json!({ "file": message.file, "line": message.line, "column": message.column })
}

pub fn outcome(outcome: &Outcome, filed: Option<&Filed>) -> Value {
    let mut result = json!({ "query": outcome.query, "verdict": outcome.verdict.name() });
    match &outcome.verdict {
        Verdict::Satisfied | Verdict::Violated => {}
        Verdict::Computed(values) => result["values"] = json!(values),
        Verdict::Unknown(reason) => result["reason"] = json!(reason),
        Verdict::Unsupported(message) | Verdict::Error(message) => {
            result["reason"] = json!(message.text);
            result["place"] = place(message);
        }
    }
    let (stats, seconds) = (outcome.stats, outcome.elapsed.as_secs_f64());
    result["stats"] =
        json!({ "visited": stats.visited, "stored": stats.stored, "seconds": seconds });
    let used: Value = outcome.reductions.used().map(Reduction::name).collect();
    let unused: Value = outcome.reductions.unused().map(|(one, why)| (one.name(), why)).collect();
    result["reductions"] = json!({ "used": used, "unused": unused });
    if let Some(trace) = &outcome.run {
        result["run"] = run(trace);
    }
    if let Some(warning) = &outcome.warning {
        result["warning"] = json!({ "text": warning.text, "run": warning.run.as_ref().map(run) });
    }
    if let Some(details) = &outcome.polynomial {
        polynomial::add_json(details, &mut result);
    }
    match &outcome.confirmation {
        Some(Confirmation::Confirmed(notes)) => {
            (result["confirmed"], result["notes"]) = (json!(true), json!(notes))
        }
        Some(Confirmation::Unconfirmed(reason)) => {
            (result["confirmed"], result["not_confirmed"]) = (json!(false), json!(reason))
        }
        None => {}
    }
    match filed {
        Some(Ok(path)) => result["evidence"] = json!(path.display().to_string()),
        Some(Err(reason)) => result["no_evidence"] = json!(reason),
        None => {}
    }
    result
}

fn assignments(list: &[Assignment]) -> Value {
    list.iter().map(|one| (one.name.as_str(), one.value.as_str())).collect()
}

fn snapshot(state: &Snapshot) -> Value {
    json!({
        "locations": assignments(&state.locations),
        "variables": assignments(&state.variables),
        "clocks": assignments(&state.clocks),
    })
}

fn moves(list: &[Move]) -> Value {
    let one = |one: &Move| {
        json!({
            "process": one.process,
            "source": one.source,
            "target": one.target,
            "label": one.label,
            "selected": assignments(&one.selected),
        })
    };
    list.iter().map(one).collect()
}

fn step(step: &RunStep) -> Value {
    match step {
        RunStep::Delay { amount, until } => {
            json!({ "delay": amount.to_string(), "until": until.to_string() })
        }
        RunStep::Action { moves: list, changes, constraints } => {
            let mut action = json!({ "moves": moves(list), "changes": assignments(changes) });
            if !constraints.is_empty() {
                action["constraints"] = json!(constraints);
            }
            action
        }
    }
}

pub fn run(run: &Run) -> Value {
    json!({
        "initial": snapshot(&run.initial),
        "steps": run.steps.iter().map(step).collect::<Value>(),
        "last": snapshot(&run.last),
        "ending": match &run.ending {
            Ending::Reached => json!({ "kind": "reached" }),
            Ending::Error(list) => json!({ "kind": "error", "moves": moves(list) }),
            Ending::Idle => json!({ "kind": "idle" }),
            Ending::Timelock => json!({ "kind": "timelock" }),
            Ending::Dead => json!({ "kind": "dead" }),
            Ending::Loop { start, fixed_delays } => json!({ "kind": "loop", "start": start, "fixed_delays": fixed_delays }),
        },
    })
}
