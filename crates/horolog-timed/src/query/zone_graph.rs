//! The whole zone graph of a small network, in the user's names, for people to look at.

use horolog_model::Network;
use horolog_search::Budget;
use horolog_zone::{Bound, Zone};

use super::plain::Plain;
use super::{Checker, Finding, Options, Setback, Verdict, persist, with_checker};
use crate::analysis::clock_bounds::Demand;
use crate::replay::Narrator;
use crate::run::{Move, Snapshot};
use crate::space::Space;
use crate::step::StepKind;

/// A node of a zone graph.
#[derive(Clone, Debug)]
pub struct ZoneNode {
    /// The locations and variables; it has no clocks.
    pub discrete: Snapshot,
    /// The constraints on the clocks that matter here, up to the constants that matter.
    pub zone: Vec<String>,
    /// Whether runs start here.
    pub initial: bool,
    /// Each step, with the index of its target.
    pub steps: Vec<(Vec<Move>, usize)>,
}

/// The reachable symbolic states in breadth-first order, without subsumption or reductions.
///
/// # Errors
/// With what a query would come to, if the search cannot end or finds more than `most` states.
pub fn zone_graph(
    network: &Network,
    most: usize,
    budget: &Budget,
) -> Result<Vec<ZoneNode>, Verdict> {
    let graph = with_checker(network, &[], &Options::default(), budget, |checker| {
        persist(|| checker.zone_graph(most))
    });
    graph.map_err(Verdict::Unsupported)?.map_err(|finding| finding.verdict)
}

impl Checker<'_> {
    fn zone_graph(&self, most: usize) -> Result<Vec<ZoneNode>, Setback> {
        // With equal bounds the zones are those of the textbook's extrapolation.
        let system = self.system(&Demand { exact: true, ..Demand::default() })?;
        let space = Space { system: &system, mode: &Plain::default(), budget: self.budget };
        let (mut narrator, mut nodes, mut starts) = (Narrator::new(&system), Vec::new(), 0);
        self.visit_whole_graph(space, |state, transitions, stepper| {
            let furthest = transitions.iter().map(|one| one.target).max().unwrap_or(0);
            if furthest > most {
                let reason = format!("the zone graph has more than {most} states");
                return Err(Finding::unknown(reason).into());
            }
            let Some(state) = state else {
                starts = furthest;
                return Ok(());
            };
            let (discrete, clocks) = (narrator.load(state.key), &stepper.source.frame.clocks);
            let names: Vec<_> = clocks.iter().map(|&clock| narrator.clock_name(clock)).collect();
            let steps = transitions.iter().map(|one| match &one.step.kind {
                StepKind::Edges(edges) => (narrator.moves(edges), one.target - 1),
                _ => (Vec::new(), one.target - 1),
            });
            let (steps, zone) = (steps.collect(), conjuncts(&stepper.zone, &names));
            nodes.push(ZoneNode { discrete, zone, initial: nodes.len() < starts, steps });
            Ok(())
        })?;
        Ok(nodes)
    }
}

/// A zone as people write it: equations first, and no difference that the ranges imply. `names`
/// has one entry for each local clock, from clock 0 on.
fn conjuncts(zone: &Zone, names: &[Option<&str>]) -> Vec<String> {
    let term = |clock: u16, base: u16| {
        let parts: Vec<_> = [clock, base].iter().filter_map(|&c| names[usize::from(c)]).collect();
        parts.join(" - ")
    };
    let (mut parts, mut free) = (Vec::new(), vec![0]);
    for clock in 1..names.len() as u16 {
        let distance = |base: u16| {
            let above = zone.bound(clock, base);
            let is_fixed =
                above.is_finite() && zone.bound(base, clock) == Bound::weak(-above.constant());
            is_fixed.then(|| (base, above.constant()))
        };
        match free.iter().find_map(|&base| distance(base)) {
            Some((base @ 1.., 0)) => parts.push(format!("{} == {}", term(clock, 0), term(base, 0))),
            Some((base, distance)) => parts.push(format!("{} == {distance}", term(clock, base))),
            None => free.push(clock),
        }
    }
    let needed = |left: u16, right: u16| {
        let (bound, up, down) =
            (zone.bound(left, right), zone.bound(left, 0), zone.bound(0, right));
        let is_implied = match (left, right) {
            (0, _) => bound == Bound::ZERO,
            (_, 0) => false,
            _ => {
                let strict = up.is_strict() || down.is_strict();
                up.is_finite() && Bound::new(up.constant() + down.constant(), strict) <= bound
            }
        };
        let sign = if bound.is_strict() { "" } else { "=" };
        (bound.is_finite() && !is_implied).then(|| (bound.constant(), sign))
    };
    for (index, &base) in free.iter().enumerate() {
        for &clock in &free[index + 1..] {
            let term = term(clock, base);
            parts.push(match (needed(base, clock), needed(clock, base)) {
                (Some((low, a)), Some((high, b))) => format!("{} <{a} {term} <{b} {high}", -low),
                (Some((low, sign)), None) => format!("{term} >{sign} {}", -low),
                (None, Some((high, sign))) => format!("{term} <{sign} {high}"),
                (None, None) => continue,
            });
        }
    }
    parts
}
