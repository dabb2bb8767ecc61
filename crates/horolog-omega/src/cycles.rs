//! Strongly connected components, and the search for a cycle that meets an acceptance condition.

use crate::acceptance::{Acceptance, Colour, Colours};
use crate::error::Result;
use crate::graph::Numbering;
use crate::resources::Watch;

/// The strongly connected components of a graph. No edge leads to one with a higher number.
pub(crate) struct Components {
    pub of_state: Vec<usize>,
    pub count: usize,
}

/// An edge without its label.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub source: usize,
    pub target: usize,
    pub colours: Colours,
}

impl Components {
    /// The path-based algorithm, without recursion.
    pub fn of<I: Iterator<Item = usize>>(states: usize, successors: impl Fn(usize) -> I) -> Self {
        const NONE: usize = usize::MAX;
        let mut result = Self { of_state: vec![NONE; states], count: 0 };
        let mut position = vec![NONE; states];
        let (mut live, mut roots) = (Vec::new(), Vec::new());
        let mut path: Vec<(usize, I)> = Vec::new();
        let mut starts = 0..states;
        loop {
            let next = match path.last_mut() {
                Some((_, rest)) => rest.next(),
                None => starts.next(),
            };
            match next {
                Some(state) if position[state] == NONE => {
                    position[state] = live.len();
                    roots.push(live.len());
                    live.push(state);
                    path.push((state, successors(state)));
                }
                Some(state) if result.of_state[state] == NONE => {
                    while roots.pop_if(|root| *root > position[state]).is_some() {}
                }
                Some(_) => {}
                None => {
                    let Some((state, _)) = path.pop() else { return result };
                    if let Some(root) = roots.pop_if(|root| *root == position[state]) {
                        live.drain(root..).for_each(|done| result.of_state[done] = result.count);
                        result.count += 1;
                    }
                }
            }
        }
    }

    pub fn together(&self, a: usize, b: usize) -> bool {
        self.of_state[a] == self.of_state[b]
    }

    /// For each component, the steps that stay in it.
    pub fn inner(&self, steps: impl Iterator<Item = Step>) -> Vec<Vec<Step>> {
        let mut inner = vec![Vec::new(); self.count];
        for step in steps.filter(|step| self.together(step.source, step.target)) {
            inner[self.of_state[step.source]].push(step);
        }
        inner
    }
}

/// The colours of some cycle of `steps` that meets `condition`.
pub(crate) fn find_cycle(
    steps: impl Iterator<Item = Step>,
    condition: &Acceptance,
    watch: &Watch,
) -> Result<Option<Colours>> {
    let mut states = Numbering::new();
    let mut number = |state| states.number(state);
    let mut steps: Vec<Step> = steps
        .map(|step| Step { source: number(step.source), target: number(step.target), ..step })
        .collect();
    steps.sort_unstable_by_key(|step| step.source);
    let components = Components::of(states.values.len(), |state| {
        let from_here = steps[steps.partition_point(|step| step.source < state)..].iter();
        from_here.take_while(move |step| step.source == state).map(|step| step.target)
    });
    for inner in components.inner(steps.into_iter()) {
        if let Some(colours) = find_cycle_in_component(&inner, condition, watch)? {
            return Ok(Some(colours));
        }
    }
    Ok(None)
}

/// [`find_cycle`] for steps that are strongly connected: the generic check of Baier, Blahoudek,
/// Duret-Lutz, Klein, Müller and Strejček. Each level of recursion settles a `Fin` or splits an `Or`.
pub(crate) fn find_cycle_in_component(
    steps: &[Step],
    condition: &Acceptance,
    watch: &Watch,
) -> Result<Option<Colours>> {
    watch.check()?;
    let somewhere = steps.iter().fold(0, |all, step| all | step.colours);
    let everywhere = steps.iter().fold(somewhere, |all, step| all & step.colours);
    if !steps.is_empty() && condition.accepts(somewhere) {
        return Ok(Some(somewhere));
    } else if somewhere == everywhere {
        return Ok(None);
    }
    let condition = condition.map(false, &|colour, fin| {
        if (somewhere & !everywhere) & colour.mask() != 0 {
            Acceptance::atom(colour, fin)
        } else {
            Acceptance::constant((everywhere & colour.mask() != 0) != fin)
        }
    });
    if let Acceptance::Or(cases) = &condition {
        let mut found = cases.iter().map(|case| find_cycle_in_component(steps, case, watch));
        return found.find_map(Result::transpose).transpose();
    }
    let without_fin = |seen: Colour| {
        condition.map(false, &|colour, fin| match fin && colour == seen {
            true => Acceptance::constant(false),
            false => Acceptance::atom(colour, fin),
        })
    };
    // A colour that has to be avoided leaves only one case, which keeps Streett polynomial.
    let candidates = Colour::all_in(condition.colours().1);
    let forced = candidates.clone().find(|&c| without_fin(c) == Acceptance::constant(false));
    let Some(colour) = forced.or(candidates.min()) else { return Ok(None) };
    let avoiding = steps.iter().copied().filter(|step| step.colours & colour.mask() == 0);
    match find_cycle(avoiding.collect::<Vec<_>>().into_iter(), &condition, watch)? {
        None => find_cycle_in_component(steps, &without_fin(colour), watch),
        found => Ok(found),
    }
}
