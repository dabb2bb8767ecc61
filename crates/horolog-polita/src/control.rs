//! The automaton unfolded so that no edge sets a clock below its own levels.
//!
//! Such an update would move the base from under the higher cells, so it is deferred. A *control*
//! is a state with the true value of each variable as a polynomial in the stored values. A clock's
//! true value is stored when the run comes down to its level.

use foldhash::HashMap;
use horolog_algebra::{RationalPoly, Var};
use horolog_model::EdgeId;
use horolog_model::pita::{Level, StateId};

use crate::Failure;
use crate::condition::{Compiler, Condition, PolyId};

/// A node's key has room for no more.
pub(crate) const MAX_CONTROLS: usize = 1 << 24;

/// An index into the list of controls. The initial one is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ControlId(pub usize);

/// The new value of a stored clock.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// The old value of another clock of its level.
    Clock(Var),
    /// The root of a linear polynomial.
    Root(PolyId),
}

/// An edge between controls.
pub(crate) struct Transition {
    pub edge: EdgeId,
    pub target: ControlId,
    pub guard: Condition,
    /// The lesser of the two levels.
    pub level: Level,
    /// The clocks of that level that change.
    pub stores: Vec<(Var, Source)>,
}

pub(crate) struct Control {
    pub state: StateId,
    pub level: Level,
    /// Whether the state is final, and the word, if there is one, has been read.
    pub accepting: bool,
    /// The true value of each variable.
    pub values: Vec<RationalPoly>,
    pub invariant: Condition,
    pub transitions: Vec<Transition>,
}

/// A state, the number of letters read, and the true values.
type Key = (StateId, usize, Vec<RationalPoly>);

/// All controls that edges lead to. With a `word`, only the paths that spell it are kept.
pub(crate) fn unfold(
    compiler: &mut Compiler,
    word: Option<&[String]>,
) -> Result<Vec<Control>, Failure> {
    let automaton = compiler.automaton;
    let outgoing = automaton.outgoing();
    let stored = |var: Var, level: Level| match automaton.variable(var).level() <= level {
        true => RationalPoly::variable(var),
        false => RationalPoly::ZERO,
    };
    let level = automaton.state(automaton.initial).level;
    let mut keys: Vec<Key> =
        vec![(automaton.initial, 0, automaton.vars().map(|var| stored(var, level)).collect())];
    let mut ids = HashMap::from_iter([(keys[0].clone(), ControlId(0))]);
    let mut controls = Vec::new();
    while let Some(key) = keys.get_mut(controls.len()) {
        let (id, read, values) = (key.0, key.1, std::mem::take(&mut key.2));
        let state = automaton.state(id);
        let mut transitions = Vec::new();
        for &edge_id in &outgoing[id.0] {
            compiler.stop.check()?;
            let edge = automaton.edge(edge_id);
            let read = match (word, &edge.label) {
                (Some(word), Some(label)) if word.get(read) == Some(label) => read + 1,
                (Some(_), Some(_)) => continue,
                _ => read,
            };
            let guard = compiler.compile_plain(&edge.guard, &values)?;
            if guard == Condition::FALSE {
                continue;
            }
            let target_level = automaton.state(edge.target).level;
            let level = state.level.min(target_level);
            let mut next = values.clone();
            for update in &edge.updates {
                next[update.clock.0] = compiler.substitute(&update.value, &values)?;
            }
            let mut stores = Vec::new();
            for var in automaton.vars().filter(|&var| automaton.variable(var).level() >= level) {
                let value = std::mem::replace(&mut next[var.0], stored(var, target_level));
                if automaton.variable(var).level() == level && value != next[var.0] {
                    stores.push((var, source(compiler, var, value)?));
                }
            }
            let target = *ids.entry((edge.target, read, next)).or_insert_with_key(|key| {
                keys.push(key.clone());
                ControlId(keys.len() - 1)
            });
            transitions.push(Transition { edge: edge_id, target, guard, level, stores });
        }
        if keys.len() > MAX_CONTROLS {
            return Err(Failure::Unsupported(format!(
                "the automaton unfolds into more than {MAX_CONTROLS} states, which is the limit"
            )));
        }
        controls.push(Control {
            state: id,
            level: state.level,
            accepting: state.is_final && word.is_none_or(|word| read == word.len()),
            invariant: compiler.compile_plain(&state.invariant, &values)?,
            values,
            transitions,
        });
    }
    Ok(controls)
}

fn source(compiler: &mut Compiler, clock: Var, value: RationalPoly) -> Result<Source, Failure> {
    let level = |var| compiler.automaton.variable(var).level();
    match value.as_variable() {
        Some(other) if level(other) == level(clock) => Ok(Source::Clock(other)),
        _ => Ok(Source::Root(compiler.difference(clock, value)?)),
    }
}
