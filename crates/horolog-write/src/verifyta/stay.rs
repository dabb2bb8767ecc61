//! A trace as the stays between its steps.

use horolog_algebra::Rational;
use horolog_model::{LocationId, Network};

use super::full_name;
use crate::trace::{Move, Trace, Value, ValueKind};
use crate::xtr::fraction;

/// Clock 0 is always 0, and this one is the time since the start.
pub(super) const TIME: usize = 1;
/// The model's clocks are numbered from here.
pub(super) const FIRST_CLOCK: usize = 2;

/// The time from one step to the next.
pub(super) struct Stay<'t> {
    locations: Vec<LocationId>,
    /// Names and values, with 0 and 1 for truth values.
    pub variables: Vec<(&'t str, &'t str)>,
    /// The clocks when it begins.
    pub entry: Vec<Rational>,
    /// The clocks when it ends.
    pub exit: Vec<Rational>,
    /// The step that ends it, unless it is the last.
    pub moves: Option<&'t [Move]>,
}

/// The model's clocks, and its variables.
pub(super) fn clocks_and_variables(trace: &Trace) -> (&[Value], &[Value]) {
    trace.values.split_at(trace.values.partition_point(|value| value.kind == ValueKind::Clock))
}

fn number(value: &str) -> &str {
    value.parse().map_or(value, |truth: bool| if truth { "1" } else { "0" })
}

pub(super) fn stays(trace: &Trace) -> impl Iterator<Item = Stay<'_>> {
    let (clocks, variables) = clocks_and_variables(trace);
    let mut locations = trace.locations.clone();
    let mut variables: Vec<_> =
        variables.iter().map(|one| (&*one.name, number(&one.initial))).collect();
    let mut now = vec![Rational::ZERO; FIRST_CLOCK];
    now.extend(clocks.iter().map(|clock| fraction(&clock.initial)));
    let mut entry = now.clone();
    trace.steps.iter().map(Some).chain([None]).filter_map(move |step| {
        if let Some(delay) = step.and_then(|step| step.delay.as_ref()) {
            let amount = fraction(&delay.amount);
            let running = (0..clocks.len()).filter(|clock| !delay.stopped.contains(clock));
            running.for_each(|clock| now[FIRST_CLOCK + clock] += &amount);
            now[TIME] += amount;
            return None;
        }
        let stay = Stay {
            locations: locations.clone(),
            variables: variables.clone(),
            entry: std::mem::take(&mut entry),
            exit: now.clone(),
            moves: step.map(|step| &step.moves[..]),
        };
        for step in step.into_iter() {
            step.moves.iter().for_each(|one| locations[one.process.index()] = one.target);
            for (index, value) in &step.changes {
                match index.checked_sub(clocks.len()) {
                    Some(variable) => variables[variable].1 = number(value),
                    None => now[FIRST_CLOCK + index] = fraction(value),
                }
            }
        }
        entry.clone_from(&now);
        Some(stay)
    })
}

impl Stay<'_> {
    /// Where each process is, with a space after each.
    pub fn places(&self, network: &Network) -> String {
        let places = network.processes.iter().zip(&self.locations);
        places.map(|(process, &at)| full_name(process, at) + " ").collect()
    }

    /// The least integer bound on `left - right` that holds throughout, and whether it is strict.
    pub fn bound(&self, left: usize, right: usize) -> (Rational, bool) {
        let [first, last] = [&self.entry, &self.exit].map(|clocks| &clocks[left] - &clocks[right]);
        let most = first.max(last);
        (most.ceil().into(), !most.is_int())
    }
}
