//! The untimed language: the cell graph, determinised and minimised.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use horolog_model::pita::{Language, LanguageState};
use horolog_search::Budget;

use crate::Failure;
use crate::graph::Graph;
use crate::plan::backward_closure;

/// A state of a deterministic automaton: whether it accepts, and its edges in label order.
type Row<'a> = (bool, Vec<(&'a str, usize)>);

/// Numbers things in the order in which they are first seen.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

impl<'a> Graph<'a> {
    pub fn language(&mut self) -> Result<Language, Failure> {
        let rows = self.determinise()?;
        if rows.is_empty() {
            return Ok(Language::default());
        }
        let classes = equivalence_classes(&rows, self.budget)?;
        let members: HashMap<usize, &Row> = classes.iter().copied().zip(&rows).collect();
        let mut order = Numbering::new();
        order.number(classes[0]);
        let mut states = Vec::new();
        while let Some(class) = order.items.get(states.len()) {
            let (accepting, edges) = members[class];
            let edges = edges.iter().map(|&(label, to)| (label.into(), order.number(classes[to])));
            states.push(LanguageState { accepting: *accepting, edges: edges.collect() });
        }
        Ok(Language { states })
    }

    /// The subset construction over the nodes from which a word can be finished.
    fn determinise(&mut self) -> Result<Vec<Row<'a>>, Failure> {
        let starts = self.initial_nodes()?;
        let start_count = starts.len();
        let region = self.region(starts, |_, _| Ok(true))?;
        let accepting: Vec<bool> =
            region.nodes.iter().map(|node| self.plan.controls[node.control.0].accepting).collect();
        let live = backward_closure(accepting.clone(), region.steps.iter().map(|s| (s.0, s.2)));
        let mut silent = vec![Vec::new(); live.len()];
        let mut labelled = vec![Vec::new(); live.len()];
        for &(source, transition, target) in region.steps.iter().filter(|step| live[step.2]) {
            match transition.and_then(|t| self.automaton.edge(t.edge).label.as_deref()) {
                Some(label) => labelled[source].push((label, target)),
                None => silent[source].push(target),
            }
        }
        let closure = |mut pending: Vec<usize>| {
            let mut seen = HashSet::default();
            while let Some(node) = pending.pop() {
                if seen.insert(node) {
                    pending.extend(&silent[node]);
                }
            }
            let mut nodes: Vec<usize> = seen.into_iter().collect();
            nodes.retain(|&node| accepting[node] || !labelled[node].is_empty());
            nodes.sort_unstable();
            nodes
        };
        let mut subsets = Numbering::new();
        let first = closure((0..start_count).collect());
        if !first.is_empty() {
            subsets.number(first);
        }
        let mut rows = Vec::new();
        while let Some(subset) = subsets.items.get(rows.len()) {
            self.budget.check()?;
            let accepts = subset.iter().any(|&node| accepting[node]);
            let mut targets: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
            for &(label, target) in subset.iter().flat_map(|&node| &labelled[node]) {
                targets.entry(label).or_default().push(target);
            }
            let edges = targets.into_iter().map(|(label, to)| (label, subsets.number(closure(to))));
            rows.push((accepts, edges.collect()));
        }
        Ok(rows)
    }
}

/// Moore's refinement. No state is dead, so a missing edge differs from every other.
fn equivalence_classes(rows: &[Row], budget: &Budget) -> Result<Vec<usize>, Failure> {
    let mut classes = vec![0; rows.len()];
    loop {
        let mut signatures = Numbering::new();
        let mut finer = Vec::with_capacity(rows.len());
        for (accepting, edges) in rows {
            budget.check()?;
            let edges: Vec<_> = edges.iter().map(|&(label, to)| (label, classes[to])).collect();
            finer.push(signatures.number((*accepting, edges)));
        }
        if finer == classes {
            return Ok(classes);
        }
        classes = finer;
    }
}
