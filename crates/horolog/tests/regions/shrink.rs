//! Makes a failing case small.

use crate::compare::Case;
use crate::model::*;

/// Simplifies the case for as long as it keeps failing.
pub fn shrink(mut case: Case, fails: impl Fn(&Case) -> bool) -> Case {
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        let mut number = 0;
        while let Some(simpler) = simplified(&case, number) {
            if fails(&simpler) {
                (case, has_shrunk) = (simpler, true);
            } else {
                number += 1;
            }
        }
    }
    case
}

/// Counts the possible simplifications down to the one that is to be made.
struct Countdown(isize);

impl Countdown {
    fn is_due(&mut self) -> bool {
        self.0 -= 1;
        self.0 == -1
    }

    fn remove<T>(&mut self, items: &mut Vec<T>) {
        items.retain(|_| !self.is_due());
    }

    fn reset<T: PartialEq>(&mut self, value: &mut T, plain: T) {
        if *value != plain && self.is_due() {
            *value = plain;
        }
    }

    fn predicate(&mut self, predicate: &mut Predicate) {
        for index in 0..predicate.parts().len() {
            if self.is_due() {
                *predicate = predicate.parts()[index].clone();
                return;
            }
        }
        predicate.parts().iter_mut().for_each(|part| self.predicate(part));
    }
}

fn simplified(case: &Case, number: isize) -> Option<Case> {
    let (mut case, mut countdown) = (case.clone(), Countdown(number));
    countdown.remove(&mut case.queries);
    countdown.reset(&mut case.network.scale, 1);
    countdown.remove(&mut case.network.vectors);
    for process in &mut case.network.processes {
        countdown.remove(&mut process.edges);
        for edge in &mut process.edges {
            countdown.remove(&mut edge.guard);
            countdown.remove(&mut edge.updates);
            countdown.reset(&mut edge.action, Action::Internal);
        }
        for (index, location) in process.locations.iter_mut().enumerate() {
            countdown.remove(&mut location.invariant);
            countdown.reset(&mut location.urgent, false);
            countdown.reset(&mut location.committed, false);
            countdown.reset(&mut location.initial, index == 0);
        }
    }
    for channel in &mut case.network.channels {
        countdown.reset(&mut channel.urgent, false);
        countdown.reset(&mut channel.priority, 0);
    }
    case.queries.iter_mut().flat_map(Query::predicates).for_each(|p| countdown.predicate(p));
    (countdown.0 < 0).then_some(case)
}
