//! *Paced* edges: they wait for a clock which their process has reset since their last turn.

use horolog_model::{Interval, Process};

use super::clock_writes::PossibleWrite;

/// Finding the edges that wait for a clock takes a pass for each. A process that waits for more
/// clocks than this counts as having no paced edge.
const MAX_CLOCKS: usize = 16;

/// Those of the `chosen` edges that lie on a cycle of them, or between two.
pub(crate) fn cyclic(process: &Process, chosen: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut left: Vec<_> = (0..process.edges.len()).map(chosen).collect();
    let ends = |edge: usize| [process.edges[edge].source, process.edges[edge].target];
    for side in [0, 1] {
        let mut leaving = vec![Vec::new(); process.locations.len()];
        let mut entering = vec![0; leaving.len()];
        for edge in (0..left.len()).filter(|&edge| left[edge]) {
            leaving[ends(edge)[side].index()].push(edge);
            entering[ends(edge)[1 - side].index()] += 1;
        }
        let mut open: Vec<_> = (0..leaving.len()).filter(|&at| entering[at] == 0).collect();
        while let Some(at) = open.pop() {
            for &edge in &leaving[at] {
                let next = ends(edge)[1 - side].index();
                left[edge] = false;
                entering[next] -= 1;
                open.extend((entering[next] == 0).then_some(next));
            }
        }
    }
    left
}

/// For each edge of a process, whether it is paced. `writes` are those of each edge, and
/// `awaited` gives the clocks that an edge waits for.
pub(crate) fn paced<I: Iterator<Item = u16>>(
    process: &Process,
    writes: &[Vec<PossibleWrite>],
    awaited: impl Fn(usize) -> I,
) -> Vec<bool> {
    let mut paced = vec![false; process.edges.len()];
    let mut clocks: Vec<_> = (0..paced.len()).flat_map(&awaited).collect();
    clocks.sort_unstable();
    clocks.dedup();
    for &clock in clocks.iter().filter(|_| clocks.len() <= MAX_CLOCKS) {
        let sets = |write: &&PossibleWrite| write.targets.contains(&clock);
        let zeroes = |write: &PossibleWrite| !write.is_copy() && write.offset == Interval::point(0);
        if writes.iter().flatten().filter(sets).all(zeroes) {
            let spares = |edge: usize| !writes[edge].iter().filter(sets).any(|write| write.certain);
            for (edge, cyclic) in cyclic(process, spares).into_iter().enumerate() {
                paced[edge] |= !cyclic && awaited(edge).any(|awaited| awaited == clock);
            }
        }
    }
    paced
}
