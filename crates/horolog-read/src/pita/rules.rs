//! What atoms and updates may read. These rules keep every query decidable.

use horolog_algebra::{RationalPoly, Var};
use horolog_model::pita::{Level, Role, Update, Variable};

use super::formula::Context;

/// Whether `variable` is a parameter or the main clock of a level under `level`.
fn is_below(variable: &Variable, level: Level) -> bool {
    !matches!(variable.role, Role::Auxiliary(_)) && variable.level() < level
}

/// Checks a comparison, given as its left side minus its right side.
pub(super) fn atom(
    variables: &[Variable],
    difference: &RationalPoly,
    context: Context,
) -> Result<(), String> {
    let vars = difference.numerator().variables();
    let mut read = vars.iter().map(|var| &variables[var.0]);
    if let Context::Condition(place, level) = context
        && let Some(above) = read.clone().find(|variable| variable.level() > level)
    {
        return Err(format!(
            "`{}` is a clock of level {}, but {place} reads no clock above its state's level, {level}",
            above.name,
            above.level()
        ));
    }
    let is_auxiliary = |variable: &&Variable| matches!(variable.role, Role::Auxiliary(_));
    let Some(auxiliary) = read.clone().find(is_auxiliary) else { return Ok(()) };
    let level = auxiliary.level();
    let minus = |a: Var, b: Var| RationalPoly::variable(a) - RationalPoly::variable(b);
    if let [a, b] = vars[..]
        && variables[a.0].level() == variables[b.0].level()
        && [minus(a, b), minus(b, a)].contains(difference)
    {
        return Ok(());
    }
    match read.find(|other| other.name != auxiliary.name && !is_below(other, level)) {
        None => Ok(()),
        Some(other) => Err(format!(
            "this joins the auxiliary clock `{}` with `{}`; it may only be compared directly with \
             another clock of level {level}, or be joined with parameters and lower main clocks",
            auxiliary.name, other.name
        )),
    }
}

/// Checks an update on an edge whose lesser level is `lesser`.
pub(super) fn update(variables: &[Variable], update: &Update, lesser: Level) -> Result<(), String> {
    let clock = &variables[update.clock.0];
    let (name, level) = (&clock.name, clock.level());
    if level > lesser && update.value != RationalPoly::ZERO {
        return Err(format!(
            "`{name}` lies above level {lesser}, the lesser of this edge's two levels, so it can \
             only be set to 0"
        ));
    }
    let copied = update.value.as_variable().filter(|var| variables[var.0].level() == level);
    if let Some(copied) = copied {
        if copied == update.clock || level == lesser || clock.role == Role::Auxiliary(level) {
            return Ok(());
        }
        return Err(format!(
            "the main clock `{name}` lies below both states of this edge, so it cannot be set to \
             another clock of its level"
        ));
    }
    let mut read = update.value.numerator().variables().into_iter().map(|var| &variables[var.0]);
    match read.find(|other| !is_below(other, level)) {
        None => Ok(()),
        Some(other) => Err(format!(
            "this reads `{}`, but `{name}` can only be set to a clock of level {level}, or to a \
             polynomial in parameters and the main clocks of lower levels",
            other.name
        )),
    }
}
