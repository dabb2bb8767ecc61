//! The states that are yet to be expanded, and the order in which they are.

use std::collections::VecDeque;

use super::SearchOrder;
use crate::store::Stored;

/// A queue for each distance from the initial states, and a stack that goes before them all.
pub(crate) struct Waiting {
    order: SearchOrder,
    first: Vec<(Stored, u32)>,
    levels: VecDeque<VecDeque<Stored>>,
    /// The depth of `levels[0]`, which is not empty if it exists.
    depth: u32,
    len: usize,
}

impl Waiting {
    pub fn new(order: SearchOrder) -> Self {
        Self { order, first: Vec::new(), levels: VecDeque::new(), depth: 0, len: 0 }
    }

    /// Counts displaced states too.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The depth of the next state, or `None` if that goes first whatever its depth.
    #[inline]
    pub fn level(&self) -> Option<u32> {
        (self.first.is_empty() && !self.levels.is_empty()).then_some(self.depth)
    }

    /// `overtakes` says that the state covers one that is already expanded.
    #[inline]
    pub fn push(&mut self, state: Stored, depth: u32, overtakes: bool) {
        self.len += 1;
        match self.order {
            SearchOrder::DepthFirst => return self.first.push((state, depth)),
            SearchOrder::Auto if overtakes => return self.first.push((state, depth)),
            SearchOrder::Auto | SearchOrder::BreadthFirst => {}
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
        if let Some(first) = self.first.pop() {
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
