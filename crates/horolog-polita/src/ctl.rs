//! Temporal operators and deadlock, evaluated where they are asked for.

use foldhash::HashMap;
use horolog_model::pita::Quantifier;

use crate::Failure;
use crate::control::Transition;
use crate::graph::{Graph, Node};

/// A part of the cell graph, with numbered nodes.
#[derive(Default)]
pub(crate) struct Region<'a> {
    pub nodes: Vec<Node>,
    /// A source, a transition unless time passes, and a target; in the order of the sources.
    pub steps: Vec<(usize, Option<&'a Transition>, usize)>,
}

impl<'a> Graph<'a> {
    pub fn is_deadlock(&mut self, node: &Node) -> Result<bool, Failure> {
        let mut later = Some(node.clone());
        while let Some(node) = later {
            self.budget.check()?;
            for transition in &self.plan.controls[node.control.0].transitions {
                if self.take(&node, transition)?.is_some() {
                    return Ok(false);
                }
            }
            later = self.delay(&node)?;
        }
        Ok(true)
    }

    /// The nodes reached from the distinct `starts`, which come first. `expand` is asked once for
    /// each node, in the order of their numbers, whether to go on from it.
    pub fn region(
        &mut self,
        starts: Vec<Node>,
        mut expand: impl FnMut(&mut Self, &Node) -> Result<bool, Failure>,
    ) -> Result<Region<'a>, Failure> {
        let mut numbers: HashMap<Node, usize> = starts.iter().cloned().zip(0..).collect();
        let mut region = Region { nodes: starts, steps: Vec::new() };
        let mut successors = Vec::new();
        let mut source = 0;
        while let Some(node) = region.nodes.get(source) {
            self.budget.check()?;
            if expand(self, node)? {
                self.budget.add_visited(1);
                self.stats.visited += 1;
                self.stats.stored += 1;
                self.successors(node, |_| true, &mut successors)?;
            }
            for (transition, next) in successors.drain(..) {
                let target = *numbers.entry(next).or_insert_with_key(|next| {
                    region.nodes.push(next.clone());
                    region.nodes.len() - 1
                });
                region.steps.push((source, transition, target));
            }
            source += 1;
        }
        Ok(region)
    }

    /// The value of an operator, if `node` itself decides it.
    pub fn until_at_once(&mut self, index: usize, node: &Node) -> Result<Option<bool>, Failure> {
        let (until, control) = (&self.plan.untils[index], node.control.0);
        Ok(if !until.possible[control] || !self.stage.admits(node.control) {
            Some(false)
        } else if self.holds(&until.goal[control], node)? {
            Some(true)
        } else {
            (!self.holds(&until.hold[control], node)?).then_some(false)
        })
    }

    /// The value of an operator, as a least fixpoint over the nodes that leave it open.
    pub fn until(&mut self, index: usize, start: &Node) -> Result<bool, Failure> {
        if let Some(&value) = self.known[index].get(start) {
            return Ok(value);
        }
        let all = self.plan.untils[index].runs == Quantifier::Forall;
        let mut values = Vec::new();
        let region = self.region(vec![start.clone()], |graph, node| {
            let value = match graph.known[index].get(node) {
                Some(&value) => Some(value),
                None => graph.until_at_once(index, node)?,
            };
            values.push(value == Some(true));
            // A maximal run may stay where time diverges, and ends where nothing follows.
            Ok(value.is_none() && !(all && graph.diverges(node)?))
        })?;
        let mut sources = vec![Vec::new(); values.len()];
        let mut missing = vec![0usize; values.len()];
        for &(source, _, target) in &region.steps {
            sources[target].push(source);
            missing[source] += 1;
        }
        let mut pending: Vec<usize> = (0..values.len()).filter(|&node| values[node]).collect();
        while let Some(target) = pending.pop() {
            self.budget.check()?;
            for &source in &sources[target] {
                missing[source] -= 1;
                if (!all || missing[source] == 0) && !std::mem::replace(&mut values[source], true) {
                    pending.push(source);
                }
            }
        }
        self.known[index].extend(region.nodes.into_iter().zip(values.iter().copied()));
        Ok(values[0])
    }
}
