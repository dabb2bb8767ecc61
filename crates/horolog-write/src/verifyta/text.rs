//! The traces that `verifyta` shows on standard error. Of a loop they have one round.

use std::fmt::Write;

use horolog_algebra::Rational;
use horolog_model::Network;

use super::stay::{FIRST_CLOCK, Stay, TIME, clocks_and_variables, stays};
use super::{full_name, label};
use crate::trace::Trace;

/// Readers take times for floating-point numbers.
fn decimal(time: &Rational) -> f64 {
    time.to_f64().value()
}

fn variables(stay: &Stay<'_>) -> impl Iterator<Item = String> {
    stay.variables.iter().map(|(name, value)| format!("{name}={value}"))
}

/// The step that ends the stay, if there is one.
fn transitions(network: &Network, stay: &Stay<'_>) -> String {
    let Some(moves) = stay.moves else { return String::new() };
    let mut text = String::from("\nTransitions:\n");
    for one in moves {
        let process = &network.processes[one.process.index()];
        let edge = &process.edges[one.edge.index()];
        let [source, target] = [edge.source, edge.target].map(|at| full_name(process, at));
        let [guard, update] = ["guard", "assignment"].map(|kind| label(&edge.drawing, kind, "1"));
        let action = one.label.as_deref().unwrap_or("tau");
        let _ = writeln!(text, "  {source}->{target} {{ {guard}, {action}, {update} }}");
    }
    text + "\n"
}

/// States with the values of their clocks, delays and transitions.
pub fn trace_verifyta(network: &Network, trace: &Trace) -> String {
    let (mut text, (clocks, _)) = (String::new(), clocks_and_variables(trace));
    for (depth, stay) in stays(trace).enumerate() {
        let state = |values: &[Rational]| {
            let clocks = clocks.iter().zip(&values[FIRST_CLOCK..]);
            let clocks = clocks.map(|(clock, value)| format!("{}={}", clock.name, decimal(value)));
            let values: String = clocks.chain(variables(&stay)).map(|one| one + " ").collect();
            format!("State:\n( {})\n{values}#depth={depth}\n", stay.places(network))
        };
        text += &state(&stay.entry);
        let delay = &stay.exit[TIME] - &stay.entry[TIME];
        if !delay.is_zero() {
            let _ = write!(text, "\nDelay: {}\n\n{}", decimal(&delay), state(&stay.exit));
        }
        text += &transitions(network, &stay);
    }
    text
}

/// States with bounds on their clocks, and transitions. Each zone is the least that holds what the
/// run passes there.
pub fn trace_verifyta_symbolic(network: &Network, trace: &Trace) -> String {
    let (mut text, (clocks, _)) = (String::new(), clocks_and_variables(trace));
    let clocks = || clocks.iter().map(|clock| &clock.name).zip(FIRST_CLOCK..);
    let or_equal = |is_strict| if is_strict { "" } else { "=" };
    for stay in stays(trace) {
        let at_most = |left, right| {
            let (most, is_strict) = stay.bound(left, right);
            format!("<{}{most}", or_equal(is_strict))
        };
        let mut facts = Vec::new();
        for (name, clock) in clocks() {
            let (negated, is_strict) = stay.bound(0, clock);
            facts.push(format!("{name}>{}{}", or_equal(is_strict), -negated));
            facts.push(format!("{name}{}", at_most(clock, 0)));
            let others = clocks().filter(|&(_, other)| other != clock);
            facts.extend(
                others.map(|(less, other)| format!("{name}-{less}{}", at_most(clock, other))),
            );
        }
        facts.extend(variables(&stay));
        let _ = writeln!(text, "State\n( {})\n{}", stay.places(network), facts.join(", "));
        text += &transitions(network, &stay);
    }
    text
}
