//! States on levels, clocks, parameters and edges.

use horolog_algebra::{Rational, RationalPoly, Var};

use super::Formula;
use crate::EdgeId;

/// An index into [`Automaton::states`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub usize);

/// An interrupt level, counted from 1. Parameters lie on level 0.
pub type Level = usize;

/// A finite end of a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeEnd {
    /// Where it lies.
    pub value: Rational,
    /// Whether it belongs to the range.
    pub closed: bool,
}

/// An interval that is not empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Range {
    /// The lower end, unless it is infinite.
    pub low: Option<RangeEnd>,
    /// The upper end, unless it is infinite.
    pub high: Option<RangeEnd>,
}

/// What a variable is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It keeps one value from the range for ever.
    Parameter(Range),
    /// The main clock of a level.
    Main(Level),
    /// A further clock of a level.
    Auxiliary(Level),
}

/// A parameter or a clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// What it is.
    pub role: Role,
}

impl Variable {
    /// The level of a clock, or 0.
    pub fn level(&self) -> Level {
        match self.role {
            Role::Parameter(_) => 0,
            Role::Main(level) | Role::Auxiliary(level) => level,
        }
    }
}

/// A control state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// Its name.
    pub name: String,
    /// Its level. Clocks of higher levels are 0 in it.
    pub level: Level,
    /// Whether words may end in it.
    pub is_final: bool,
    /// The clock of its level that time advances.
    pub runs: Var,
    /// A Boolean combination of atoms.
    pub invariant: Formula,
}

/// An assignment, which reads the values before the edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Update {
    /// The clock that is set.
    pub clock: Var,
    /// A polynomial in parameters and lower main clocks, or a clock of the same level.
    pub value: RationalPoly,
}

/// A discrete step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Where it starts.
    pub source: StateId,
    /// Where it ends.
    pub target: StateId,
    /// Its letter, unless it is silent.
    pub label: Option<String>,
    /// A Boolean combination of atoms.
    pub guard: Formula,
    /// At most one for each clock.
    pub updates: Vec<Update>,
}

/// A well-formed automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    /// The named constants, which queries may use.
    pub constants: Vec<(String, Rational)>,
    /// The parameters and clocks, in the order of their declarations.
    pub variables: Vec<Variable>,
    /// The states.
    pub states: Vec<State>,
    /// The edges.
    pub edges: Vec<Edge>,
    /// Where runs start, with all clocks at 0.
    pub initial: StateId,
}

impl Automaton {
    /// The variable with this id.
    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.0]
    }

    /// The state with this id.
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0]
    }

    /// The edge with this id.
    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.edges[id.index()]
    }

    /// The ids of all variables.
    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.variables.len()).map(Var)
    }

    /// The parameters with their ranges.
    pub fn parameters(&self) -> impl Iterator<Item = (Var, &Range)> {
        self.vars().filter_map(|var| match &self.variable(var).role {
            Role::Parameter(range) => Some((var, range)),
            _ => None,
        })
    }

    /// For each state, the edges that start in it.
    pub fn outgoing(&self) -> Vec<Vec<EdgeId>> {
        let mut outgoing = vec![Vec::new(); self.states.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            outgoing[edge.source.0].push(EdgeId::new(index));
        }
        outgoing
    }

    /// An edge as the model writes it, up to its label.
    pub fn edge_name(&self, id: EdgeId) -> String {
        let Edge { source, target, label, .. } = self.edge(id);
        let label = label.as_ref().map(|label| format!(" on {label}")).unwrap_or_default();
        format!("{} -> {}{label}", self.state(*source).name, self.state(*target).name)
    }
}
