//! The names behind the numbers of an `.xtr` file.

use std::fmt::Write;

use horolog_model::{Drawing, Network, Storage};

use super::{label, location_name};
use crate::NoXtr;
use crate::xtr::integer_cells;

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
            layout.push(format!("location:{flag}:{}", location_name(at)));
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
