//! Fits generalised Büchi acceptance with any number of sets into the colours there are.

use crate::acceptance::{Acceptance, Colour, MAX_COLOURS, first_colours};
use crate::bdd::Bdd;
use crate::cycles::Components;
use crate::error::Result;
use crate::graph::{Arc, Graph, Numbering};
use crate::resources::Watch;

/// An edge that names the acceptance sets it is not in. A run is accepted if no set is missed by
/// all its edges from some point on.
pub(crate) struct WideArc {
    pub label: Bdd,
    pub target: usize,
    /// In rising order.
    pub missed: Vec<u32>,
}

/// Gives each set a colour, each component on its own if there are too many for that. If there are
/// still too many, the states count through the sets in turn, and one colour marks a full round.
pub(crate) fn fit_colours(
    initial: &[usize],
    arcs: &[Vec<WideArc>],
    watch: &Watch,
) -> Result<Graph> {
    let components = Components::of(arcs.len(), |state| arcs[state].iter().map(|arc| arc.target));
    let mut sets = vec![Vec::new(); components.count];
    for (state, arcs) in arcs.iter().enumerate() {
        let inner = arcs.iter().filter(|arc| components.together(state, arc.target));
        sets[components.of_state[state]].extend(inner.flat_map(|arc| &arc.missed));
    }
    let distinct = |sets: &mut Vec<u32>| {
        sets.sort_unstable();
        sets.dedup();
    };
    sets.iter_mut().for_each(distinct);
    let mut all_sets = sets.concat();
    distinct(&mut all_sets);
    let fits = |sets: &[u32]| sets.len() <= MAX_COLOURS as usize;
    let sets_of = |component: usize| if fits(&all_sets) { &all_sets } else { &sets[component] };
    let widths = (0..components.count).map(sets_of).map(|s| if fits(s) { s.len() } else { 1 });
    let count = widths.max().unwrap_or(0) as u32;

    let mut states = Numbering::new();
    let initial = initial.iter().map(|&state| states.number((state, 0))).collect();
    let mut graph = Graph { initial, arcs: Vec::new(), acceptance: Acceptance::all_of(count) };
    while let Some(&(state, level)) = states.values.get(graph.arcs.len()) {
        let sets = sets_of(components.of_state[state]);
        let copy = |arc: &WideArc| {
            watch.check()?;
            let missed = |index: &usize| arc.missed.binary_search(&sets[*index]).is_ok();
            let all = first_colours(count);
            let (level, colours) = if !components.together(state, arc.target) {
                (0, 0)
            } else if fits(sets) {
                let absent = (0..sets.len()).filter(missed);
                (0, absent.fold(all, |left, index| left & !Colour(index as u32).mask()))
            } else {
                (level..sets.len()).find(missed).map_or((0, all), |level| (level, 0))
            };
            Ok(Arc { label: arc.label, target: states.number((arc.target, level)), colours })
        };
        graph.arcs.push(arcs[state].iter().map(copy).collect::<Result<_>>()?);
    }
    Ok(graph)
}
