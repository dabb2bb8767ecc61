//! Outcomes come as they are found, and are shown in the order of their queries.

use std::collections::BTreeMap;

use horolog::Outcome;

#[derive(Default)]
pub struct InOrder {
    waiting: BTreeMap<usize, Outcome>,
    next: usize,
}

impl InOrder {
    /// Takes the outcome of a query, and gives those whose turn has come, with their indices.
    pub fn add(&mut self, index: usize, outcome: &Outcome) -> Vec<(usize, Outcome)> {
        self.waiting.insert(index, outcome.clone());
        let mut due = Vec::new();
        while let Some(entry) = self.waiting.remove_entry(&self.next) {
            due.push(entry);
            self.next += 1;
        }
        due
    }
}
