//! Two texts of UPPAAL's `verifyta`: a concrete trace, and the names behind the numbers of an
//! `.xtr` file.

use std::fmt::Write;

use horolog_algebra::Rational;
use horolog_model::{Drawing, Network, Process, Storage};

use crate::NoXtr;
use crate::trace::{Trace, ValueKind};
use crate::xtr::{fraction, integer_cells};

/// The label of this kind on one line, without its comments, or else `blank`.
fn label(drawing: &Drawing, kind: &str, blank: &str) -> String {
    let mut rest = drawing.labels.iter().find(|label| label.kind == kind).map_or("", |l| &l.text);
    let mut words = Vec::new();
    while !rest.is_empty() {
        let comments =
            [("//", "\n"), ("/*", "*/")].map(|(open, close)| Some((rest.find(open)?, close)));
        let (start, close) = comments.into_iter().flatten().min().unwrap_or((rest.len(), ""));
        words.extend(rest[..start].split_whitespace());
        rest =
            rest.get(start + 2..).and_then(|inside| inside.split_once(close)).map_or("", |it| it.1);
    }
    // Readers take all before the `!` or `?` for the channel's name.
    let between = if kind == "synchronisation" { "" } else { " " };
    if words.is_empty() { blank.into() } else { words.join(between) }
}

fn location(process: &Process, index: usize) -> String {
    format!("{}.{}", process.name, process.locations[index].name)
}

/// States, delays and transitions. Of a loop it has one round.
pub fn trace_verifyta(network: &Network, trace: &Trace) -> String {
    let mut locations = trace.locations.clone();
    let mut values: Vec<_> = trace.values.iter().map(|value| value.initial.clone()).collect();
    let (mut text, mut depth) = (String::new(), 0);
    for step in trace.steps.iter().map(Some).chain([None]) {
        let places = network.processes.iter().zip(&locations);
        let places: String =
            places.map(|(process, at)| location(process, at.index()) + " ").collect();
        let _ = write!(text, "State:\n( {places})\n");
        for (known, value) in trace.values.iter().zip(&values) {
            let bit = value.parse::<bool>().map(|truth| u8::from(truth).to_string());
            let _ = write!(text, "{}={} ", known.name, bit.as_ref().unwrap_or(value));
        }
        let _ = writeln!(text, "#depth={depth}");
        let Some(step) = step else { break };
        if let Some(delay) = &step.delay {
            let _ = writeln!(text, "\nDelay: {}", delay.amount);
            let amount: Rational = fraction(&delay.amount);
            for (index, value) in values.iter_mut().enumerate() {
                if trace.values[index].kind == ValueKind::Clock && !delay.stopped.contains(&index) {
                    *value = (fraction(value) + &amount).to_string();
                }
            }
        } else {
            text += "\nTransitions:\n";
            depth += 1;
        }
        for one in &step.moves {
            let process = &network.processes[one.process.index()];
            let edge = &process.edges[one.edge.index()];
            let [source, target] =
                [edge.source, edge.target].map(|at| location(process, at.index()));
            let [guard, update] =
                ["guard", "assignment"].map(|kind| label(&edge.drawing, kind, "1"));
            let action = one.label.as_deref().unwrap_or("tau");
            let _ = writeln!(text, "  {source}->{target} {{ {guard}, {action}, {update} }}");
            locations[one.process.index()] = one.target;
        }
        step.changes.iter().for_each(|(index, value)| values[*index].clone_from(value));
        text.push('\n');
    }
    text
}

/// UPPAAL's intermediate format without its instructions: all that its published `tracer` needs to
/// read the `.xtr` files of release 4.1. Each section ends with an empty line.
///
/// # Errors
/// If the network has no such files.
pub fn xtr_legend(network: &Network) -> Result<String, NoXtr> {
    let mut templates = vec![None; network.processes.len()];
    for template in &network.templates {
        if !template.branch_points.is_empty() {
            return Err(NoXtr::BranchPoints(template.name.clone()));
        }
        template.processes.iter().for_each(|process| templates[process.index()] = Some(template));
    }
    let clocks = network.clocks.iter().map(|cell| network.cells[cell.index()].name.as_str());
    let clocks = ["t(0)"].into_iter().chain(clocks).zip(0..);
    let mut layout: Vec<_> =
        clocks.map(|(name, number)| format!("clock:{number}:{name}")).collect();
    layout.extend(integer_cells(network).zip(0..).map(|(cell, number)| {
        let kind = if cell.storage == Storage::Meta { "meta" } else { "var" };
        let (min, max) = cell.kind.range();
        format!("{kind}:{min}:{max}:{}:{number}:{}", cell.initial, cell.name)
    }));

    let (mut processes, mut locations, mut edges) = (Vec::new(), String::new(), String::new());
    let mut expressions = Vec::new();
    let mut expression = |drawing: &Drawing, kind, blank| {
        expressions.push(format!("::{}", label(drawing, kind, blank)));
        expressions.len() - 1
    };
    for (number, (process, template)) in network.processes.iter().zip(templates).enumerate() {
        let first = layout.len();
        processes.push(format!("{}:{}", process.initial[0].index(), process.name));
        for at in &process.locations {
            let invariant = expression(&at.drawing, "invariant", "1");
            let _ = writeln!(locations, "{}:{number}:{invariant}", layout.len());
            let flag = if at.committed {
                "committed"
            } else if at.urgent {
                "urgent"
            } else {
                ""
            };
            layout.push(format!("location:{flag}:{}", at.name));
        }
        for arrow in &template.ok_or(NoXtr::OtherFormat)?.transitions {
            let [guard, action, update] =
                [("guard", "1"), ("synchronisation", "0"), ("assignment", "1")]
                    .map(|(kind, blank)| expression(&arrow.drawing, kind, blank));
            let (source, target) = (first + arrow.source, first + arrow.target);
            let _ = writeln!(edges, "{number}:{source}:{target}:{guard}:{action}:{update}");
        }
    }
    let [layout, processes, expressions] = [layout, processes, expressions].map(|lines| {
        lines.iter().zip(0..).map(|(line, index)| format!("{index}:{line}\n")).collect::<String>()
    });
    Ok(format!(
        "layout\n{layout}\ninstructions\n\nprocesses\n{processes}\nlocations\n{locations}\n\
         edges\n{edges}\nexpressions\n{expressions}"
    ))
}
