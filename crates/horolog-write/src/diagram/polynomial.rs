//! The diagram of a polynomial interrupt timed automaton.

use horolog_algebra::{Integer, Poly};
use horolog_model::pita::{Automaton, Formula, Relation};

use super::{Arrow, Automata, Diagram, Node, label};

impl<'a> Automata<'a> {
    /// One process with this `name`.
    pub fn of_polynomial(name: &'a str, automaton: &Automaton) -> Self {
        let condition = |kind, formula: &Formula| match formula {
            Formula::Constant(true) => label(kind, ""),
            _ => label(kind, text(automaton, formula)),
        };
        let nodes = automaton.states.iter().enumerate().map(|(index, state)| {
            let note =
                format!("level {}{}", state.level, if state.is_final { ", final" } else { "" });
            Node {
                name: state.name.clone(),
                initial: index == automaton.initial.0,
                labels: vec![
                    label("name", &state.name),
                    condition("invariant", &state.invariant),
                    label("note", note),
                ],
                ..Node::default()
            }
        });
        let variable = |var| automaton.variable(var).name.as_str();
        let arrows = automaton.edges.iter().map(|edge| {
            let mut labels = vec![
                label("synchronisation", edge.label.clone().unwrap_or_default()),
                condition("guard", &edge.guard),
            ];
            labels.extend(edge.updates.iter().map(|update| {
                let (clock, value) = (variable(update.clock), update.value.to_text(&variable));
                label("assignment", format!("{clock} := {value}"))
            }));
            Arrow { source: edge.source.0, target: edge.target.0, bends: Vec::new(), labels }
        });
        let diagram =
            Diagram { title: name.into(), nodes: nodes.collect(), arrows: arrows.collect() };
        Self { diagrams: vec![diagram], processes: vec![(name, 0)], network: None }
    }
}

fn positive_terms(poly: &Poly) -> Poly {
    match poly.var() {
        Some(var) => Poly::new(var, poly.coefficients().iter().map(positive_terms).collect()),
        None if poly.constant() > Some(&Integer::ZERO) => poly.clone(),
        None => Poly::ZERO,
    }
}

/// A guard or an invariant, with its polynomials expanded and no term negative.
fn text(automaton: &Automaton, formula: &Formula) -> String {
    let joined = |parts: &[Formula], connective| {
        let parts = parts.iter().map(|part| match part {
            Formula::And(_) | Formula::Or(_) => format!("({})", text(automaton, part)),
            _ => text(automaton, part),
        });
        parts.collect::<Vec<_>>().join(connective)
    };
    match formula {
        Formula::Constant(value) => value.to_string(),
        Formula::Atom(atom) => {
            let Relation { less, equal, greater } = atom.relation;
            let sign = match (less, equal, greater) {
                (true, false, false) => "<",
                (true, true, false) => "<=",
                (false, true, false) => "==",
                (false, true, true) => ">=",
                (false, false, true) => ">",
                (true, false, true) => "!=",
                _ => return equal.to_string(),
            };
            let side =
                |poly: &Poly| positive_terms(poly).to_text(&|var| &automaton.variable(var).name);
            format!(
                "{} {sign} {}",
                side(&atom.poly),
                side(&atom.poly.clone().scaled(&Integer::NEG_ONE))
            )
        }
        Formula::Not(inner) => format!("!({})", text(automaton, inner)),
        Formula::And(parts) => joined(parts, " && "),
        Formula::Or(parts) => joined(parts, " || "),
        Formula::State(_) | Formula::Final | Formula::Deadlock | Formula::Until(_) => {
            unreachable!("only queries have these")
        }
    }
}
