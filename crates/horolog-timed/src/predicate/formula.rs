//! The clock constraints that are left of a predicate, and the parts of a zone that meet them.

use std::ops::ControlFlow;

use horolog_search::{Budget, Limit};
use horolog_zone::{Constraint, Union, Zone};

use crate::code::Failed;
use crate::step::Stepper;

/// What is left of a [`Test`](super::Test) in one discrete state, in local clocks.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Const(bool),
    Clock(Constraint),
    Deadlock(bool),
    Junction(bool, Vec<Formula>),
}

/// A convex part of a zone in which a formula holds.
pub(crate) struct Piece<'z> {
    pub zone: &'z Zone,
    /// The formula's constraints that make it; all that do, unless `deadlock` is involved.
    pub atoms: &'z [Constraint],
    /// The deadlocks of the whole zone.
    pub dead: &'z [Zone],
}

type Visitor<'v> = dyn FnMut(Piece<'_>) -> ControlFlow<()> + 'v;

impl Formula {
    pub fn for_each_atom(&self, visit: &mut impl FnMut(Constraint)) {
        match self {
            Self::Clock(atom) => visit(*atom),
            Self::Junction(_, parts) => parts.iter().for_each(|part| part.for_each_atom(visit)),
            Self::Const(_) | Self::Deadlock(_) => {}
        }
    }

    /// Its value in a zone that straddles none of its constraints. It has no `deadlock`.
    pub fn holds_in(&self, zone: &Zone) -> bool {
        self.decided(zone, &[]) == Some(true)
    }

    /// Whether it holds for ever from all of a zone, if time can pass for ever. It may not know.
    pub fn survives_waiting(&self, zone: &Zone, dead: &[Zone]) -> bool {
        match self {
            Self::Const(value) => *value,
            Self::Deadlock(wanted) => *wanted && dead.iter().any(|dead| dead.includes(zone)),
            Self::Clock(atom) => atom.right != 0 && zone.implies(*atom),
            Self::Junction(true, parts) => {
                parts.iter().all(|part| part.survives_waiting(zone, dead))
            }
            Self::Junction(false, parts) => {
                parts.iter().any(|part| part.survives_waiting(zone, dead))
            }
        }
    }

    /// Its value, if a look at each atom shows that to be the same throughout the zone.
    fn decided(&self, zone: &Zone, dead: &[Zone]) -> Option<bool> {
        match self {
            Self::Const(value) => Some(*value),
            Self::Clock(atom) if zone.implies(*atom) => Some(true),
            Self::Clock(atom) => (!zone.admits(*atom)).then_some(false),
            Self::Deadlock(wanted) => dead.is_empty().then_some(!wanted),
            Self::Junction(all, parts) => {
                let mut value = Some(*all);
                for part in parts {
                    match part.decided(zone, dead) {
                        Some(known) if known != *all => return Some(known),
                        Some(_) => {}
                        None => value = None,
                    }
                }
                value
            }
        }
    }

    /// Visits pieces whose union is the part of `zone` in which the formula holds, until `visit`
    /// has had enough. `dead` are the zone's deadlocks. Returns whether a bound has overflowed.
    #[inline]
    pub fn for_each_piece(
        &self,
        zone: &Zone,
        dead: &[Zone],
        budget: &Budget,
        visit: &mut Visitor<'_>,
    ) -> Result<bool, Limit> {
        match self.decided(zone, dead) {
            Some(false) => Ok(false),
            Some(true) => {
                let _ = visit(Piece { zone, atoms: &[], dead });
                Ok(false)
            }
            None => {
                let mut search = PieceSearch { dead, budget, visit, overflowed: false };
                let _ = search.descend(vec![self], zone.clone(), Vec::new());
                budget.check().map(|()| search.overflowed)
            }
        }
    }
}

impl Stepper<'_> {
    /// [`Formula::for_each_piece`] in the loaded state, whose deadlocks are found if they matter.
    #[inline]
    pub fn for_each_piece(
        &mut self,
        formula: &Formula,
        visit: &mut Visitor<'_>,
    ) -> Result<(), Failed> {
        if matches!(formula, Formula::Deadlock(true)) && self.deadlocks.zones().is_empty() {
            return Ok(());
        }
        self.open_zone();
        let overflowed =
            formula.for_each_piece(&self.zone, self.deadlocks.zones(), self.budget, visit);
        self.overflowed |= self.m.heed(overflowed)?;
        Ok(())
    }
}

struct PieceSearch<'s, 'v> {
    dead: &'s [Zone],
    budget: &'s Budget,
    visit: &'s mut Visitor<'v>,
    overflowed: bool,
}

impl PieceSearch<'_, '_> {
    fn constrain(&mut self, zone: &mut Zone, atoms: &[Constraint]) -> bool {
        let non_empty = zone.constrain(atoms);
        self.overflowed |= zone.overflowed();
        non_empty
    }

    fn descend(
        &mut self,
        mut todo: Vec<&Formula>,
        mut zone: Zone,
        mut atoms: Vec<Constraint>,
    ) -> ControlFlow<()> {
        if self.budget.check().is_err() {
            return ControlFlow::Break(());
        }
        // Whatever needs no choice comes first, and may settle the choices.
        let mut choices = Vec::new();
        while let Some(formula) = todo.pop() {
            match (formula.decided(&zone, self.dead), formula) {
                (Some(true), _) => {}
                (None, Formula::Junction(true, parts)) => todo.extend(parts),
                (None, Formula::Clock(atom)) if self.constrain(&mut zone, &[*atom]) => {
                    atoms.push(*atom)
                }
                (None, Formula::Junction(false, _) | Formula::Deadlock(_)) => choices.push(formula),
                _ => return ControlFlow::Continue(()),
            }
        }
        match choices.pop() {
            Some(Formula::Junction(_, parts)) => parts.iter().try_for_each(|part| {
                self.descend([&choices[..], &[part]].concat(), zone.clone(), atoms.clone())
            }),
            Some(Formula::Deadlock(wanted)) => {
                let parts = self.by_deadlock(&zone, *wanted);
                parts
                    .into_iter()
                    .try_for_each(|part| self.descend(choices.clone(), part, atoms.clone()))
            }
            _ => (self.visit)(Piece { zone: &zone, atoms: &atoms, dead: self.dead }),
        }
    }

    fn by_deadlock(&mut self, zone: &Zone, wanted: bool) -> Vec<Zone> {
        if wanted {
            let all = self.dead;
            let within = |dead: &Zone| {
                let mut part = zone.clone();
                self.constrain(&mut part, &dead.constraints().collect::<Vec<_>>()).then_some(part)
            };
            return all.iter().filter_map(within).collect();
        }
        let mut live = Union::default();
        live.reset(zone);
        self.dead.iter().for_each(|dead| live.subtract(dead));
        self.overflowed |= live.overflowed();
        live.zones().to_vec()
    }
}
