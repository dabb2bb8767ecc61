//! The search for an accepting cycle in an explicit graph, under any acceptance condition.
//!
//! A component that fails as a whole is searched again without the edges of some `Fin` colour.
//! Streett and Rabin conditions always show which colour must go, and take polynomial time; others
//! may have to try both ways.

use super::Acceptance;
use super::graph::{Components, Edge, Graph};
use crate::{Budget, Colours, Limit};

/// Nodes that edges with just these accepting colours connect strongly.
pub(super) struct Knot {
    pub nodes: Vec<u32>,
    pub colours: Colours,
}

/// Looks for knots component by component.
pub(super) struct Knots<'a> {
    graph: &'a Graph,
    keep: &'a dyn Fn(Edge) -> bool,
    budget: &'a Budget,
    pub components: Components,
    /// Each node's place in its component, for the components that were cut out.
    places: Vec<u32>,
}

impl<'a> Knots<'a> {
    /// Only the edges that it should `keep` count.
    pub fn new(graph: &'a Graph, keep: &'a dyn Fn(Edge) -> bool, budget: &'a Budget) -> Self {
        Self { graph, keep, budget, components: graph.components(keep), places: Vec::new() }
    }

    /// A knot in any component.
    pub fn any(&mut self, acceptance: &Acceptance) -> Result<Option<Knot>, Limit> {
        let components = 0..self.components.colours.len() as u32;
        components.map(|at| self.within(at, acceptance)).find_map(Result::transpose).transpose()
    }

    /// A knot in one component.
    pub fn within(&mut self, at: u32, acceptance: &Acceptance) -> Result<Option<Knot>, Limit> {
        let Components { of, members, colours } = &self.components;
        let colours = colours[at as usize].filter(|&all| acceptance.may_hold_within(all));
        let (Some(colours), members) = (colours, members.row(at)) else { return Ok(None) };
        if acceptance.holds(colours) {
            return Ok(Some(Knot { nodes: members.to_vec(), colours }));
        }
        self.places.resize(of.len(), 0);
        (0..).zip(members).for_each(|(place, &node)| self.places[node as usize] = place);
        let mut inside = Graph::new();
        for &node in members {
            let edges = self.graph.row(node).iter().copied();
            let edges = edges.filter(|&e| (self.keep)(e) && of[e.target() as usize] == at);
            inside
                .push(edges.map(|e| Edge::new(self.places[e.target() as usize], e.colours, false)));
        }
        let mut knot = shrink(&inside, colours, &acceptance.restrict(colours, 0), self.budget)?;
        for node in knot.iter_mut().flat_map(|knot| &mut knot.nodes) {
            *node = members[*node as usize];
        }
        Ok(knot)
    }
}

/// A knot in a strongly connected graph whose `colours` together fail the restricted condition.
fn shrink(
    graph: &Graph,
    colours: Colours,
    acceptance: &Acceptance,
    budget: &Budget,
) -> Result<Option<Knot>, Limit> {
    budget.check()?;
    if let Acceptance::Or(parts) = acceptance {
        let knots = parts.iter().map(|part| shrink(graph, colours, part, budget));
        return knots.filter_map(Result::transpose).next().transpose();
    }
    let without = |removed: Colours| {
        Knots::new(graph, &|edge| edge.colours & removed == 0, budget).any(acceptance)
    };
    match (acceptance.forbidden(), acceptance.culprit(colours)) {
        (_, None) => Ok(None),
        (0, Some(culprit)) => match without(culprit)? {
            None => shrink(graph, colours, &acceptance.restrict(colours, culprit), budget),
            knot => Ok(knot),
        },
        (forbidden, _) => without(forbidden),
    }
}
