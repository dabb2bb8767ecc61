//! The states that are yet to be expanded, and the order in which they are.

use std::collections::VecDeque;

use super::SearchOrder;
use crate::store::Stored;

/// Why a state should not wait for its turn.
#[derive(Clone, Copy)]
pub(crate) enum Urgency {
    /// Nothing can cover it.
    Greatest,
    /// It covers a state that is already expanded.
    Overtakes,
    None,
}

/// A queue for each distance from the initial states, and two that go before them all.
pub(crate) struct Waiting {
    order: SearchOrder,
    greatest: VecDeque<(Stored, u32)>,
    stack: Vec<(Stored, u32)>,
    levels: VecDeque<VecDeque<Stored>>,
    /// The depth of `levels[0]`, which is not empty if it exists.
    depth: u32,
    len: usize,
}

impl Waiting {
    pub fn new(order: SearchOrder) -> Self {
        Self {
            order,
            greatest: VecDeque::new(),
            stack: Vec::new(),
            levels: VecDeque::new(),
            depth: 0,
            len: 0,
        }
    }

    /// Counts displaced states too.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The depth of the next state, or `None` if that goes first whatever its depth.
    #[inline]
    pub fn level(&self) -> Option<u32> {
        (self.greatest.is_empty() && self.stack.is_empty() && !self.levels.is_empty())
            .then_some(self.depth)
    }

    #[inline]
    pub fn push(&mut self, state: Stored, depth: u32, urgency: Urgency) {
        self.len += 1;
        match (self.order, urgency) {
            (SearchOrder::Auto, Urgency::Greatest) => {
                return self.greatest.push_back((state, depth));
            }
            (SearchOrder::Auto, Urgency::Overtakes) | (SearchOrder::DepthFirst, _) => {
                return self.stack.push((state, depth));
            }
            (SearchOrder::Auto, Urgency::None) | (SearchOrder::BreadthFirst, _) => {}
        }
        if self.levels.is_empty() {
            self.depth = depth;
        }
        // A latecomer from another thread joins the lowest level.
        let level = depth.saturating_sub(self.depth) as usize;
        if self.levels.len() <= level {
            self.levels.resize_with(level + 1, VecDeque::new);
        }
        self.levels[level].push_back(state);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(Stored, u32)> {
        self.len = self.len.checked_sub(1)?;
        if let Some(first) = self.greatest.pop_front().or_else(|| self.stack.pop()) {
            return Some(first);
        }
        let next = (self.levels[0].pop_front()?, self.depth);
        while self.levels.front().is_some_and(VecDeque::is_empty) {
            self.levels.pop_front();
            self.depth += 1;
        }
        Some(next)
    }
}
