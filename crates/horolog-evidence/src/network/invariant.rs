//! Checking that an invariant holds the initial states and covers its own successors.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::fault::{Fault, Result, Stop};
use super::graph::{Graph, Setting};
use super::model::Model;
use super::question::Question;
use super::store::{Cover, Store};

/// The discrete states that a thread takes at a time.
const BATCH: usize = 16;
/// A thread has at least so many discrete states to itself.
const SHARE: usize = 64;
/// Moves are found by a recursion over the processes. Only touched pages take memory.
const STACK: usize = 64 << 20;

/// Checks every node. Of several faults, the one at the first discrete state is reported.
pub(crate) fn check(
    store: &Store,
    (model, question): (&Model<'_>, &Question),
    threads: usize,
    stop: Stop<'_>,
) -> Result<()> {
    let Store { layout, case, period, .. } = store;
    let setting = Setting { model, question, case: *case, layout, period: *period, stop };
    Graph::start(setting, &mut Cover::new(store, model, None, stop))
        .map_err(|fault| fault.at("at the start"))?;
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(store.buckets.len()));
    let work = || {
        let mut graph = Graph::new(setting);
        loop {
            let first = next.fetch_add(BATCH, Relaxed);
            let batch = first..end.load(Relaxed).min(first + BATCH);
            if batch.is_empty() {
                return None;
            }
            for at in batch {
                if let Err(fault) = check_state(store, setting, &mut graph, at) {
                    end.fetch_min(at, Relaxed);
                    return Some((at, fault));
                }
            }
        }
    };
    let faults: Vec<(usize, Box<Fault>)> = thread::scope(|scope| {
        // The share of a thread that the system refuses falls to the others.
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok();
        let others: Vec<_> =
            (1..threads.min(store.buckets.len() / SHARE)).filter_map(spawn).collect();
        let own = work();
        let others =
            others.into_iter().map(|other| other.join().expect("the checker does not panic"));
        others.chain([own]).flatten().collect()
    });
    faults.into_iter().min_by_key(|&(at, _)| at).map_or(Ok(()), |(_, fault)| Err(fault))
}

fn check_state(
    store: &Store,
    setting: Setting<'_>,
    graph: &mut Graph<'_>,
    at: usize,
) -> Result<()> {
    let (key, bucket) = (store.keys.get(at), &store.buckets[at]);
    for node in &bucket.nodes {
        let mut cover = Cover::new(store, setting.model, Some(node), setting.stop);
        let result = graph.expand(key, store.frame(bucket), &store.class(node).zone, &mut cover);
        result.map_err(|fault| {
            graph.m.undo();
            fault.at(&format!("in the state ({})", setting.model.describe_state(&graph.m.cells)))
        })?;
    }
    Ok(())
}
