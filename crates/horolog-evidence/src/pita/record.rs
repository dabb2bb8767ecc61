//! Runs and exact numbers as they stand in a file.

use std::collections::BTreeMap;

use horolog_algebra::{Integer, Natural, Number, Rational};
use horolog_model::pita::{self, Automaton};
use serde::{Deserialize, Serialize};

use super::{Halt, require};

/// Far above the degree of any number that a check arrives at.
const MAX_DEGREE: usize = 10_000;

/// A real algebraic number. Integers and fractions are strings, since they have any length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Exact {
    /// An integer or a fraction, such as `-3/2`.
    Rational(String),
    /// The only root of a polynomial in an open interval.
    Root {
        /// Integer coefficients by rising power.
        polynomial: Vec<String>,
        /// Two integers or fractions.
        interval: [String; 2],
    },
}

impl From<&Number> for Exact {
    fn from(number: &Number) -> Self {
        match number {
            Number::Rational(value) => Exact::Rational(value.to_string()),
            Number::Root { coefficients, low, high } => Exact::Root {
                polynomial: coefficients.iter().map(Integer::to_string).collect(),
                interval: [low.to_string(), high.to_string()],
            },
        }
    }
}

fn fraction(text: &str) -> Result<Rational, Halt> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    match (numerator.parse(), denominator.parse::<Natural>()) {
        (Ok(numerator), Ok(denominator)) if !denominator.is_zero() => {
            Ok(Rational::from_parts(numerator, denominator))
        }
        _ => Err(Halt::Rejected(format!("{text:?} is no integer or fraction"))),
    }
}

impl Exact {
    pub(super) fn number(&self) -> Result<Number, Halt> {
        let (polynomial, [low, high]) = match self {
            Exact::Rational(text) => return fraction(text).map(Number::Rational),
            Exact::Root { polynomial, interval } => (polynomial, interval),
        };
        require(polynomial.len() <= MAX_DEGREE + 1, || {
            format!("a number has a degree above {MAX_DEGREE}, which is the limit")
        })?;
        let integer = |text: &String| {
            text.parse().map_err(|_| Halt::Rejected(format!("{text:?} is no integer")))
        };
        let coefficients = polynomial.iter().map(integer).collect::<Result<_, _>>()?;
        Ok(Number::Root { coefficients, low: fraction(low)?, high: fraction(high)? })
    }
}

/// One step of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Step {
    /// Time passes.
    Wait {
        /// The name of the running clock.
        clock: String,
        /// Its value afterwards.
        until: Exact,
    },
    /// An edge is taken.
    Edge {
        /// Its place among the model's edges, from 1.
        number: usize,
        /// Its states and its label, as in `a -> b on go`.
        name: String,
    },
}

/// A finite run from the initial configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// A value for each parameter, by name.
    pub parameters: BTreeMap<String, Exact>,
    /// The steps in order.
    pub steps: Vec<Step>,
}

impl Run {
    /// The record of a run of `automaton`.
    pub fn new(automaton: &Automaton, run: &pita::Run) -> Self {
        let name = |var| automaton.variable(var).name.clone();
        let mut state = automaton.initial;
        let steps = run.steps.iter().map(|step| match step {
            pita::Step::Delay { to, .. } => {
                Step::Wait { clock: name(automaton.state(state).runs), until: to.into() }
            }
            pita::Step::Edge(edge) => {
                state = automaton.edge(*edge).target;
                Step::Edge { number: edge.index() + 1, name: automaton.edge_name(*edge) }
            }
        });
        let parameters = run.parameters.iter().map(|(var, value)| (name(*var), value.into()));
        Self { steps: steps.collect(), parameters: parameters.collect() }
    }
}
