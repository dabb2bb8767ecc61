//! Where a process has to stay if a predicate is to hold again and again.

use horolog_model::{Expr, Network, Predicate, ProcessId};

use crate::closure::closure;

/// Locations of one process.
pub(super) struct Haunt {
    pub process: ProcessId,
    /// Whether each location is among them.
    pub locations: Vec<bool>,
}

impl Haunt {
    /// Sets that every cycle through a state with the predicate keeps within, as far as the
    /// predicate's form shows. None has all locations, and none splits a cycle of its process.
    pub fn all_of(predicate: &Predicate, network: &Network) -> Vec<Self> {
        let Predicate::Holds(expr) = predicate else { return Vec::new() };
        let parts = if let Expr::And(parts) = expr { parts } else { std::slice::from_ref(expr) };
        let haunts = parts.iter().filter_map(|part| Self::around(part, network));
        haunts.filter(|haunt| haunt.locations.contains(&false)).collect()
    }

    /// The locations on the ways between those that `expr` offers a choice of, if that is all it does.
    fn around(expr: &Expr, network: &Network) -> Option<Self> {
        let choices = if let Expr::Or(parts) = expr { parts } else { std::slice::from_ref(expr) };
        let &Expr::At(process, _) = choices.first()? else { return None };
        let location = |choice: &Expr| match *choice {
            Expr::At(owner, location) if owner == process => Some(location.index()),
            _ => None,
        };
        let goals: Vec<_> = choices.iter().map(location).collect::<Option<_>>()?;
        let automaton = &network.processes[process.index()];
        let [after, before] = [0, 1].map(|from| {
            let mut next = vec![Vec::new(); automaton.locations.len()];
            for edge in &automaton.edges {
                let ends = [edge.source.index(), edge.target.index()];
                next[ends[from]].push(ends[1 - from]);
            }
            closure(goals.iter().copied(), |at| std::mem::take(&mut next[at]))
        });
        let is_between = |at| after.contains(&at) && before.contains(&at);
        let locations = (0..automaton.locations.len()).map(is_between).collect();
        Some(Self { process, locations })
    }
}
