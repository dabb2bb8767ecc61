//! Local time against the region graph, on networks whose processes share little.

use fastrand::Rng;
use horolog::{Options, Reduction, Usage};

use crate::campaign::seeds;
use crate::compare::{Case, Tally, parsed};
use crate::generate::Family;
use crate::model::*;
use crate::probe::{lively, probes};

/// Takes out what local time refuses, and most of what ties processes together.
fn loosen(network: &mut Network, rng: &mut Rng) {
    let is_munta = network.format == Format::Muntax;
    // The horizon ties all clocks to one process, and only it keeps decrements decidable.
    let plain = |assignment: &Assignment| !matches!(assignment, Assignment::Clock { source: Some(_), offset, .. } if offset.constant < 0);
    (network.horizon, network.clocks) = (None, network.clocks.max(network.processes.len()));
    network.channels.iter_mut().for_each(|one| (one.urgent, one.priority) = (false, 0));
    let sharing = [0, 10, 30][rng.usize(..3)];
    for (index, process) in network.processes.iter_mut().enumerate() {
        let mut localise = |clock: &mut Clock| {
            if rng.u32(..100) >= sharing {
                *clock = Clock::Fixed(index);
            }
        };
        process.priority = 0;
        process.locations.iter_mut().for_each(|at| at.urgent |= is_munta && at.committed);
        let invariants = process.locations.iter_mut().flat_map(|at| &mut at.invariant);
        for atom in invariants.chain(process.edges.iter_mut().flat_map(|edge| &mut edge.guard)) {
            if let Atom::Time(comparison) | Atom::Either(_, comparison) = atom {
                localise(&mut comparison.left);
                if comparison.right.take().is_some() {
                    comparison.bound.constant = comparison.bound.constant.abs();
                }
            }
        }
        for edge in &mut process.edges {
            edge.updates.retain(|update| plain(&update.assignment));
            for update in &mut edge.updates {
                if let Assignment::Clock { clock, .. } = &mut update.assignment {
                    localise(clock);
                }
            }
        }
        if network.format == Format::Xta {
            process.locations[0].invariant.clear();
        }
    }
}

/// The states stored by a complete search, if it has used local time just as it was told to.
fn stored(network: &Network, local: bool) -> Option<u64> {
    let mut options = Options::default();
    (options.reductions, options.eager_local_time) = (local, local);
    let model = parsed(&network.text(), network.format).ok()?;
    let outcome = model.check(["A[] not deadlock || deadlock"], &options).pop()?;
    let used = outcome.reductions.usage(Reduction::LocalTime) == Some(Usage::Used);
    (used == local).then_some(outcome.stats.stored)
}

#[test]
fn local_time_keeps_states_deadlocks_values_and_runs() {
    let (mut tally, mut cases, mut used, mut smaller) = (Tally::new(), 0, 0, 0);
    for seed in seeds(120) {
        let format = [Format::Tck, Format::Xta, Format::Muntax][seed as usize % 5 / 2];
        let mut generator = lively(seed, format, [5, 10][seed as usize % 2]);
        let mut network = generator.network().clone();
        if network.processes.len() == 1 {
            continue;
        }
        loosen(&mut network, &mut Rng::with_seed(seed));
        let mut queries = probes(&network);
        let families = [Family::Reachability, Family::Reachability, Family::Values];
        queries.extend(families.map(|family| generator.query(family)));
        let mut options = Options::default();
        options.eager_local_time = true;
        let case = Case { network, queries, diverging: false, options };
        if let Err(complaint) = case.compare(&mut tally) {
            panic!("seed {seed}: {complaint}\n{}", case.network.text());
        }
        cases += 1;
        if let Some(local) = stored(&case.network, true) {
            used += 1;
            smaller += usize::from(Some(local) < stored(&case.network, false));
        }
    }
    println!("{tally:?}: of {cases} networks, {used} used it and {smaller} got smaller");
    assert!(2 * used > cases && 10 * smaller > cases);
}
