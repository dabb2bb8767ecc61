//! The runs and parameter sets of `.pita` models, as text and as JSON.

use horolog::pita::{Bound, BoundValue, Details, Number, ParameterSet, Run, Step};
use serde_json::{Value, json};

pub fn lines(run: &Run) -> Vec<String> {
    let values = run.parameters.iter().map(|(name, value)| format!(", {name} = {value}"));
    let mut lines = vec![format!("start  {}{}", run.initial, values.collect::<String>())];
    let mut edges = 0;
    for step in &run.steps {
        match step {
            Step::Delay { clock, to, duration, .. } => {
                lines.push(format!(" wait  {duration}, until {clock} = {to}"));
            }
            Step::Edge { source, target, label, updates } => {
                edges += 1;
                let label = label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
                lines.push(format!("{edges:5}  {source} -> {target}{label}"));
                if !updates.is_empty() {
                    lines.push(format!("         {}", updates.join(", ")));
                }
            }
        }
    }
    lines
}

/// Adds the details to the JSON `result` of a query.
pub fn add_json(details: &Details, result: &mut Value) {
    result["stats"]["stacks"] = json!(details.stacks);
    if let Some(set) = &details.parameters {
        result["exact"] = parameter_set(set);
    }
    if let Some(run) = &details.run {
        let parameters = run.parameters.iter().map(|(name, value)| (name, number(value)));
        result["run"] = json!({
            "initial": run.initial,
            "parameters": parameters.collect::<Value>(),
            "steps": run.steps.iter().map(step).collect::<Value>(),
        });
    }
}

fn number(number: &Number) -> Value {
    let mut exact = json!({ "value": number.to_string() });
    if let Some((polynomial, interval)) = number.polynomial().zip(number.interval()) {
        (exact["polynomial"], exact["interval"]) = (json!(polynomial), json!(interval));
    }
    exact
}

fn step(step: &Step) -> Value {
    match step {
        Step::Delay { clock, from, to, duration } => {
            json!({ "delay": duration, "clock": clock, "from": number(from), "until": number(to) })
        }
        Step::Edge { source, target, label, updates } => {
            json!({ "source": source, "target": target, "label": label, "updates": updates })
        }
    }
}

fn bound(bound: &Bound) -> Value {
    let mut end = match &bound.value {
        BoundValue::Number(value) => number(value),
        BoundValue::Expression(text) => json!({ "expression": text }),
    };
    end["closed"] = json!(bound.closed);
    end
}

fn parameter_set(set: &ParameterSet) -> Value {
    let intervals = set.intervals.iter().map(|interval| {
        let (low, high) = (interval.low.as_ref().map(bound), interval.high.as_ref().map(bound));
        let mut ends = json!({ "low": low, "high": high });
        if let Some(then) = &interval.then {
            ends["then"] = parameter_set(then);
        }
        ends
    });
    json!({ "parameter": set.parameter, "intervals": intervals.collect::<Value>() })
}
