//! The semantics of polynomial interrupt timed automata, on exact values.
//!
//! Each irrational number of a run becomes a new coordinate of a point, and the values of the
//! variables are polynomials in these coordinates.

use std::collections::BTreeMap;

use horolog_algebra::{PointId, Points, Poly, RationalPoly, Root, Roots, Stop};
use horolog_model::EdgeId;
use horolog_model::pita::{Automaton, Edge, Formula, StateId};

use super::{Exact, Halt, require};

#[derive(Clone)]
pub(super) struct Configuration {
    pub state: StateId,
    values: Vec<RationalPoly>,
    point: PointId,
}

pub(super) struct Replay<'a> {
    automaton: &'a Automaton,
    outgoing: Vec<Vec<EdgeId>>,
    points: Points<'a>,
    stop: Stop<'a>,
}

impl<'a> Replay<'a> {
    pub fn new(automaton: &'a Automaton, stop: Stop<'a>) -> Self {
        Self { automaton, outgoing: automaton.outgoing(), points: Points::new(stop), stop }
    }

    fn adjoin(&mut self, base: PointId, value: &Exact) -> Result<PointId, Halt> {
        self.points.adjoin(base, &value.number()?)?.ok_or_else(|| {
            Halt::Rejected("the interval of a number does not hold exactly one root".into())
        })
    }

    /// The last coordinate of `point`, which lies above `base`, and the point that it needs.
    fn value_of(&self, point: PointId, base: PointId) -> (RationalPoly, PointId) {
        match self.points.rational(point) {
            Some(value) => (value.clone().into(), base),
            None => (RationalPoly::variable(self.points.next_var(base)), point),
        }
    }

    /// The initial configuration for these parameters.
    pub fn start(&mut self, parameters: &BTreeMap<String, Exact>) -> Result<Configuration, Halt> {
        let mut values = vec![RationalPoly::ZERO; self.automaton.variables.len()];
        let mut base = PointId::ORIGIN;
        for (var, range) in self.automaton.parameters() {
            let name = &self.automaton.variable(var).name;
            let missing = || Halt::Rejected(format!("the parameter `{name}` has no value"));
            let point = self.adjoin(base, parameters.get(name).ok_or_else(missing)?)?;
            for (end, inward) in [(&range.low, 1), (&range.high, -1)] {
                let Some(end) = end else { continue };
                let side = self.points.compare_with(point, &end.value)? as i8;
                require(side == inward || side == 0 && end.closed, || {
                    format!("the value of `{name}` lies outside its range")
                })?;
            }
            (values[var.0], base) = self.value_of(point, base);
        }
        require(parameters.len() == self.automaton.parameters().count(), || {
            "the run gives a value to something that is no parameter".into()
        })?;
        Ok(Configuration { state: self.automaton.initial, values, point: base })
    }

    /// A polynomial in the coordinates with the sign that `poly` has in `at`.
    fn evaluate(&self, poly: &Poly, at: &Configuration) -> Result<Poly, Halt> {
        Ok(poly.substitute(&|var| at.values[var.0].clone(), self.stop)?.numerator().clone())
    }

    /// Whether a formula without temporal operators holds.
    pub fn holds(&mut self, formula: &Formula, at: &Configuration) -> Result<bool, Halt> {
        Ok(match formula {
            Formula::Constant(value) => *value,
            Formula::State(state) => *state == at.state,
            Formula::Final => self.automaton.state(at.state).is_final,
            Formula::Deadlock => self.is_deadlock(at)?,
            Formula::Atom(atom) => {
                let poly = self.evaluate(&atom.poly, at)?;
                atom.relation.admits(self.points.sign(&poly, at.point)?)
            }
            Formula::Not(inner) => !self.holds(inner, at)?,
            Formula::And(parts) | Formula::Or(parts) => {
                let decisive = matches!(formula, Formula::Or(_));
                for part in parts {
                    if self.holds(part, at)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Formula::Until(_) => unreachable!("such queries are refused before the replay"),
        })
    }

    fn keeps_invariant(&mut self, at: &Configuration) -> Result<bool, Halt> {
        self.holds(&self.automaton.state(at.state).invariant, at)
    }

    /// The configuration after `edge`, whether or not it may be taken.
    fn after(&self, edge: &Edge, at: &Configuration) -> Result<Configuration, Halt> {
        let mut next = Configuration { state: edge.target, ..at.clone() };
        for update in &edge.updates {
            let old = |var: horolog_algebra::Var| at.values[var.0].clone();
            next.values[update.clock.0] = update.value.substitute(&old, self.stop)?;
        }
        let level = self.automaton.state(edge.target).level;
        for (value, variable) in next.values.iter_mut().zip(&self.automaton.variables) {
            if variable.level() > level {
                *value = RationalPoly::ZERO;
            }
        }
        Ok(next)
    }

    /// Takes the edge with this number and name.
    pub fn follow(
        &mut self,
        at: &Configuration,
        number: usize,
        name: &str,
    ) -> Result<(&'a Edge, Configuration), Halt> {
        let automaton = self.automaton;
        let id = self.outgoing[at.state.0].iter().find(|id| id.index() + 1 == number);
        let Some(&id) = id.filter(|&&id| automaton.edge_name(id) == name) else {
            let state = &automaton.state(at.state).name;
            return Err(Halt::Rejected(format!(
                "no edge number {number}, {name:?}, leaves `{state}`"
            )));
        };
        let edge = automaton.edge(id);
        require(self.holds(&edge.guard, at)?, || format!("the guard of `{name}` does not hold"))?;
        let next = self.after(edge, at)?;
        require(self.keeps_invariant(&next)?, || {
            format!("`{name}` breaks its target's invariant")
        })?;
        Ok((edge, next))
    }

    /// Lets `clock` run up to `until`. Returns instants from the first to the last that show all
    /// values which `watched` has on the way.
    pub fn wait(
        &mut self,
        at: &Configuration,
        clock: &str,
        until: &Exact,
        watched: &Formula,
    ) -> Result<Vec<Configuration>, Halt> {
        let state = self.automaton.state(at.state);
        require(self.automaton.variable(state.runs).name == clock, || {
            format!("{clock:?} is not the clock that runs in `{}`", state.name)
        })?;
        let end = self.adjoin(at.point, until)?;
        let instants = self.instants(at, watched, Some(end))?;
        require(!instants.is_empty(), || format!("`{clock}` would have to run backwards"))?;
        // A delay of 0 is always allowed.
        for instant in instants.iter().filter(|_| instants.len() > 1) {
            require(self.keeps_invariant(instant)?, || {
                format!("the invariant of `{}` does not hold throughout the delay", state.name)
            })?;
        }
        Ok(instants)
    }

    fn is_deadlock(&mut self, at: &Configuration) -> Result<bool, Halt> {
        for (index, instant) in self.instants(at, &Formula::Deadlock, None)?.iter().enumerate() {
            let allowed = self.keeps_invariant(instant)?;
            if index > 0 && !allowed {
                break;
            }
            for id in self.outgoing[at.state.0].clone() {
                let edge = self.automaton.edge(id);
                let next = self.after(edge, instant)?;
                if self.holds(&edge.guard, instant)? && self.keeps_invariant(&next)? {
                    return Ok(false);
                }
            }
            if !allowed {
                break;
            }
        }
        Ok(true)
    }

    /// The polynomials on whose signs the invariant and `watched` depend in `at`.
    fn polys(&self, at: &Configuration, watched: &Formula) -> Result<Vec<Poly>, Halt> {
        let invariant = |at: &Configuration| &self.automaton.state(at.state).invariant;
        let mut formulas = vec![(invariant(at), at.clone()), (watched, at.clone())];
        if watched.parts().any(|part| *part == Formula::Deadlock) {
            for &id in &self.outgoing[at.state.0] {
                let edge = self.automaton.edge(id);
                let next = self.after(edge, at)?;
                formulas.extend([(&edge.guard, at.clone()), (invariant(&next), next)]);
            }
        }
        let mut polys = Vec::new();
        for (formula, at) in formulas {
            for part in formula.parts() {
                if let Formula::Atom(atom) = part {
                    polys.push(self.evaluate(&atom.poly, &at)?);
                }
            }
        }
        Ok(polys)
    }

    /// The instants from `at` until the running clock reaches `end`, or for ever: both ends, each
    /// root of the [`polys`](Self::polys), and one in each gap. None if `end` lies in the past.
    fn instants(
        &mut self,
        at: &Configuration,
        watched: &Formula,
        end: Option<PointId>,
    ) -> Result<Vec<Configuration>, Halt> {
        const START: usize = 0;
        const END: usize = 1;
        let (clock, base) = (self.automaton.state(at.state).runs.0, at.point);
        let mut moving = at.clone();
        moving.values[clock] = RationalPoly::variable(self.points.next_var(base));
        let elapsed = moving.values[clock].clone() - at.values[clock].clone();
        let start = self.points.roots(elapsed.numerator(), base)?;
        let ends = end.into_iter().map(|point| Root { point, multiplicity: 1 }).collect();
        let mut lists = vec![start.clone(), Roots { roots: ends, ..start }];
        for poly in self.polys(&moving, watched)? {
            if poly.var() == Some(self.points.next_var(base)) {
                lists.push(self.points.roots(&poly, base)?);
            }
        }
        let mut roots = self.points.merge(&lists)?;
        let position = |list| roots.iter().position(|root| root.owners.iter().any(|o| o.0 == list));
        let first = position(START).expect("a linear polynomial has a root");
        roots.truncate(position(END).map_or(roots.len(), |last| last + 1));
        let mut times = Vec::new();
        for (index, root) in roots.iter().enumerate().skip(first) {
            times.extend((index > first).then_some(root.point));
            let next = roots.get(index + 1).map(|next| next.point);
            if next.is_some() || end.is_none() {
                times.push(self.points.between(base, Some(root.point), next)?);
            }
        }
        let later = times.into_iter().map(|time| {
            let mut instant = at.clone();
            (instant.values[clock], instant.point) = self.value_of(time, base);
            instant
        });
        Ok((first < roots.len()).then(|| at.clone()).into_iter().chain(later).collect())
    }
}
