//! Runs as users see them, with names in place of ids.

use horolog_model::pita::{self, Automaton};

use crate::Number;

/// One step of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Time passes.
    Delay {
        /// The running clock.
        clock: String,
        /// Its value before.
        from: Number,
        /// Its value afterwards.
        to: Number,
        /// How long it takes: a fraction if both values are, or else `~` and six decimals, of
        /// which the last may be off by one.
        duration: String,
    },
    /// An edge is taken.
    Edge {
        /// The state before.
        source: String,
        /// The state afterwards.
        target: String,
        /// Its label, unless it is silent.
        label: Option<String>,
        /// Its updates, such as `x2 := x1^2 - 1`.
        updates: Vec<String>,
    },
}

/// A run of a `.pita` model, with exact values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The initial state, in which all clocks are 0.
    pub initial: String,
    /// The value of each parameter.
    pub parameters: Vec<(String, Number)>,
    /// The steps in order.
    pub steps: Vec<Step>,
}

/// A `run` of `automaton`, in the names of the model.
pub fn describe(automaton: &Automaton, run: &pita::Run) -> Run {
    let name = |var| automaton.variable(var).name.as_str();
    let update = |update: &pita::Update| {
        format!("{} := {}", name(update.clock), update.value.to_text(&name))
    };
    let mut state = automaton.state(automaton.initial);
    let initial = state.name.clone();
    let steps = run.steps.iter().map(|step| match step.clone() {
        pita::Step::Delay { from, to } => Step::Delay {
            clock: name(state.runs).into(),
            duration: to.excess_to_text(&from),
            from: Number(from),
            to: Number(to),
        },
        pita::Step::Edge(edge) => {
            let edge = automaton.edge(edge);
            let source = std::mem::replace(&mut state, automaton.state(edge.target));
            Step::Edge {
                source: source.name.clone(),
                target: state.name.clone(),
                label: edge.label.clone(),
                updates: edge.updates.iter().map(update).collect(),
            }
        }
    });
    let parameters = run.parameters.iter().map(|(var, at)| (name(*var).into(), Number(at.clone())));
    Run { initial, steps: steps.collect(), parameters: parameters.collect() }
}
