//! Whether a graph has a run that decides a query: a witness or a counterexample.

use crate::digraph::{Colours, Digraph};
use crate::model::{Formula, Query};
use crate::region::{Arc, Graph, Node};

const STEP: Colours = 1;
const TICK: Colours = 2;

/// With `diverging`, only runs on which time diverges count.
pub fn has_witness(graph: &Graph, query: &Query, diverging: bool) -> bool {
    let time = if diverging { TICK } else { 0 };
    let starts = |nodes: Vec<bool>| nodes[..graph.initial].contains(&true);
    match query {
        Query::Possibly(p) => graph.marked(p, true).contains(&true),
        Query::Invariantly(p) => graph.marked(p, false).contains(&true),
        Query::PotentiallyAlways(p) => starts(staying(graph, &graph.marked(p, true), time)),
        Query::Eventually(p) => starts(staying(graph, &graph.marked(p, false), time)),
        Query::LeadsTo(p, q) => {
            let avoiding = staying(graph, &graph.marked(q, false), time);
            graph.nodes.iter().zip(avoiding).any(|(node, avoids)| avoids && graph.holds(node, p))
        }
        Query::Buchi(all) => {
            let met = |node| marks(all.iter().map(|p| graph.holds(&graph.nodes[node], p)));
            let arcs = graph.arcs.iter().map(|arc| (arc.from, arc.to, colours(arc) | met(arc.to)));
            let wanted = STEP | time | marks(all.iter().map(|_| true));
            Digraph::new(graph.nodes.len(), arcs).on_cycles(wanted).contains(&true)
        }
        Query::Ltl(formula) => Tableau::new(graph, formula).refutes(formula, time),
        Query::Values(..) => unreachable!("values have no witness"),
    }
}

fn colours(arc: &Arc) -> Colours {
    Colours::from(arc.is_step) * STEP + Colours::from(arc.ticks) * TICK
}

/// One further colour for each condition that holds.
fn marks(conditions: impl Iterator<Item = bool>) -> Colours {
    conditions.zip(2..).map(|(holds, bit)| Colours::from(holds) << bit).sum()
}

/// The nodes that start a maximal run within a set.
fn staying(graph: &Graph, within: &[bool], time: Colours) -> Vec<bool> {
    let arcs = graph.arcs.iter().filter(|arc| within[arc.from] && within[arc.to]);
    let part = Digraph::new(within.len(), arcs.map(|arc| (arc.from, arc.to, colours(arc))));
    let mut ends = part.on_cycles(time);
    for (index, node) in graph.nodes.iter().enumerate() {
        ends[index] |= within[index] && (node.idles || node.time_lock && time == 0);
    }
    part.leading_to(ends)
}

/// The product with all guesses at which temporal subformulas hold from the next letter on.
struct Tableau<'a> {
    graph: &'a Graph<'a>,
    /// Bit `i` of a guess is about the operand of entry `i` if that is `X`, else about the entry.
    temporal: Vec<&'a Formula>,
}

impl<'a> Tableau<'a> {
    fn new(graph: &'a Graph<'a>, formula: &'a Formula) -> Self {
        let (mut temporal, mut open) = (Vec::new(), vec![formula]);
        while let Some(formula) = open.pop() {
            match formula {
                Formula::Letter(_) => {}
                Formula::Not(inner) | Formula::Next(inner) => open.push(inner),
                Formula::Or(parts) | Formula::Until(parts) => open.extend(parts.iter()),
            }
            temporal
                .extend(matches!(formula, Formula::Next(_) | Formula::Until(_)).then_some(formula));
        }
        Self { graph, temporal }
    }

    fn holds(&self, formula: &Formula, node: &Node, guess: usize) -> bool {
        let holds = |part| self.holds(part, node, guess);
        let guessed = || {
            let mut bits = self.temporal.iter().zip(0..);
            bits.any(|(&entry, bit)| std::ptr::eq(entry, formula) && guess >> bit & 1 == 1)
        };
        match formula {
            Formula::Letter(predicate) => self.graph.holds(node, predicate),
            Formula::Not(inner) => !holds(inner),
            Formula::Or(parts) => parts.iter().any(holds),
            Formula::Next(_) => guessed(),
            Formula::Until(parts) => holds(&parts[1]) || holds(&parts[0]) && guessed(),
        }
    }

    /// The only guess one letter earlier that fits, and the colours of the promises not left open.
    fn earlier(&self, node: &Node, guess: usize) -> (usize, Colours) {
        let holds = |formula| self.holds(formula, node, guess);
        let bits = self.temporal.iter().zip(0..).map(|(&entry, bit)| match entry {
            Formula::Next(inner) => usize::from(holds(inner)) << bit,
            _ => usize::from(holds(entry)) << bit,
        });
        let kept = self.temporal.iter().map(|&entry| match entry {
            Formula::Until(parts) => !holds(entry) || holds(&parts[1]),
            _ => true,
        });
        (bits.sum(), marks(kept))
    }

    fn refutes(&self, formula: &Formula, time: Colours) -> bool {
        let Graph { nodes, initial, .. } = self.graph;
        let guesses = 1 << self.temporal.len();
        let all_kept = marks(self.temporal.iter().map(|_| true));
        let id = |node: usize, guess: usize| node * guesses + guess;
        let (mut arcs, mut idling) = (Vec::new(), vec![false; nodes.len() * guesses]);
        for guess in 0..guesses {
            let earlier: Vec<_> = nodes.iter().map(|node| self.earlier(node, guess)).collect();
            for arc in &self.graph.arcs {
                let (before, kept) = if arc.is_step { earlier[arc.to] } else { (guess, 0) };
                arcs.push((id(arc.from, before), id(arc.to, guess), colours(arc) | kept));
            }
            // Where the last letter repeats for ever, every suffix of the word is the same.
            for (index, node) in nodes.iter().enumerate() {
                idling[id(index, guess)] = node.idles && earlier[index] == (guess, all_kept);
            }
        }
        let product = Digraph::new(idling.len(), arcs);
        let cycling = product.on_cycles(STEP | time | all_kept);
        let live = product.leading_to(cycling.iter().zip(idling).map(|(a, b)| a | b).collect());
        (0..initial * guesses)
            .any(|at| live[at] && !self.holds(formula, &nodes[at / guesses], at % guesses))
    }
}

/// The tableau against the other searches, which share none of its logic.
#[test]
fn formulas_agree_with_the_queries_that_they_restate() {
    use crate::generate::{Family, Generator};
    use crate::model::{Format, Predicate};
    use crate::region::Precision;

    let mut witnesses = 0;
    for seed in 0..200 {
        let mut generator = Generator::new(seed, Format::Xta);
        let (buchi, ltl) = (generator.query(Family::Buchi), generator.query(Family::Ltl));
        let (Query::Buchi(all), Query::Ltl(formula)) = (&buchi, &ltl) else { unreachable!() };
        let precision = Precision { ticks: true, ..Precision::of(generator.network(), &ltl) };
        let Some(graph) = Graph::explore(generator.network(), precision) else { continue };
        let has = |query: &Query| has_witness(&graph, query, true);
        let refuted = |formula: Formula| has(&Query::Ltl(formula));
        let letter = Formula::Letter(all[0].clone());

        assert_eq!(refuted(letter.clone().finally()), has(&Query::Eventually(all[0].clone())));
        assert!(!has(&buchi) || refuted(letter.negated().globally().finally()));
        let diverges = has(&Query::PotentiallyAlways(Predicate::True));
        assert_eq!(has(&ltl) || refuted(formula.clone().negated()), diverges);
        witnesses += usize::from(has(&buchi));
    }
    assert!((20..180).contains(&witnesses), "{witnesses}");
}
