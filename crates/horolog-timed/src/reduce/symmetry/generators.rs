//! Symmetries for a search outside this crate, which has to check them again.

use horolog_model::symmetry::{Observation, Point, Start};
use horolog_model::{Network, Predicate};

use super::exchanges::keeps;
use crate::predicate::{demand_of, expressions};
use crate::program::Program;

/// Permutations that generate symmetries.
pub struct Generators {
    /// Whether they are those of [`Start::AfterPrologue`], and not of [`Start::AnyIdentities`].
    pub after_prologue: bool,
    /// Each class's size, the exchange of its first two members, and the rotation of all; as the
    /// points that move, each with its image.
    pub classes: Vec<(usize, [Vec<[Point; 2]>; 2])>,
}

/// The symmetries of a network, of some predicates, and of the [`Frames`](crate::Frames) for them.
pub fn generators(network: &Network, predicates: &[&Predicate]) -> Option<Generators> {
    let program = Program::new(network, &expressions(predicates.iter().copied())).ok()?;
    let observations: Vec<_> = predicates.iter().copied().map(Observation::Truth).collect();
    let group = super::Group::find(&program, &observations).ok()?;
    let needs = program.clock_facts.solve(&demand_of(&program, predicates).ok()?).ok()?;
    let even = |class: &super::Class| class.generators.iter().all(|it| keeps(&program, it, &needs));
    let classes = group.classes.into_iter().filter(even);
    let classes: Vec<_> = classes.map(|class| (class.exchanges.len() + 1, class.moved)).collect();
    let after_prologue = group.start == Start::AfterPrologue;
    (!classes.is_empty()).then_some(Generators { after_prologue, classes })
}
