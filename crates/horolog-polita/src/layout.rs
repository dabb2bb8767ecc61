//! Where each variable of the automaton lies in the decomposition and in a node.

use std::ops::Range;

use horolog_algebra::{RationalPoly, Var};
use horolog_model::pita::{Automaton, Level, Quantifier, Role};

pub(crate) struct Layout {
    /// The variable of each coordinate: free parameters, quantified ones, then main clocks.
    pub order: Vec<Var>,
    /// How many of those are parameters.
    pub parameters: usize,
    /// For each variable, its coordinate. An auxiliary clock has that of its level's main clock.
    coordinates: Vec<Var>,
    /// The clocks of the levels that have auxiliary ones, by level, the main one first. A node
    /// holds a place for each, and an index into this list is a *slot*.
    pub shared: Vec<Var>,
    /// For each level from 0, its slots.
    slots: Vec<Range<usize>>,
}

impl Layout {
    pub fn new(automaton: &Automaton, quantifiers: &[(Quantifier, Var)]) -> Self {
        let with_role =
            |role| automaton.vars().filter(move |&v| automaton.variable(v).role == role);
        let bound: Vec<Var> = quantifiers.iter().map(|&(_, var)| var).collect();
        let free = automaton.parameters().map(|(var, _)| var).filter(|var| !bound.contains(var));
        let mut order: Vec<Var> = free.chain(bound.iter().copied()).collect();
        let parameters = order.len();
        let (mut shared, mut slots) = (Vec::new(), vec![Range::default()]);
        while let Some(main) = with_role(Role::Main(slots.len())).next() {
            order.push(main);
            let start = shared.len();
            shared.extend(with_role(Role::Auxiliary(slots.len())));
            if shared.len() > start {
                shared.insert(start, main);
            }
            slots.push(start..shared.len());
        }
        let coordinate = |var| match automaton.variable(var).level() {
            0 => Var(order.iter().position(|&other| other == var).expect("it is a parameter")),
            level => Var(parameters + level - 1),
        };
        let coordinates = automaton.vars().map(coordinate).collect();
        Self { order, parameters, coordinates, shared, slots }
    }

    /// The number of coordinates of the cells of `level`.
    pub fn dimension(&self, level: Level) -> usize {
        self.parameters + level
    }

    pub fn main_clock(&self, level: Level) -> Var {
        self.order[self.dimension(level) - 1]
    }

    /// The coordinate of `var`, as a polynomial.
    pub fn coordinate(&self, var: Var) -> RationalPoly {
        RationalPoly::variable(self.coordinates[var.0])
    }

    /// The slots of `level`; none if it has only its main clock.
    pub fn slots(&self, level: Level) -> Range<usize> {
        self.slots[level].clone()
    }

    pub fn slot(&self, var: Var) -> Option<usize> {
        self.shared.iter().position(|&other| other == var)
    }
}
