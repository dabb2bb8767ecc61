//! The states that are yet to be expanded, and the order in which they are.

use std::collections::VecDeque;

use super::SearchOrder;
use crate::store::Stored;

/// A level with so many states is expanded in the order of their keys.
const SORTED: usize = 512;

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
    /// The states of this depth, which is empty only if the later ones are, and of each next depth.
    front: VecDeque<Stored>,
    next: Vec<Stored>,
    later: VecDeque<Vec<Stored>>,
    depth: u32,
    len: usize,
    /// The bits of a key's name that say something of the key, or of when it was first seen.
    sort_mask: u64,
}

impl Waiting {
    pub fn new(order: SearchOrder, key_words: usize) -> Self {
        Self {
            sort_mask: if key_words == 1 { !0 } else { u32::MAX.into() },
            order,
            greatest: VecDeque::new(),
            stack: Vec::new(),
            front: VecDeque::new(),
            next: Vec::new(),
            later: VecDeque::new(),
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
        (self.greatest.is_empty() && self.stack.is_empty() && !self.front.is_empty())
            .then_some(self.depth)
    }

    #[inline(always)]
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
        if self.front.is_empty() {
            self.depth = depth;
        }
        // A latecomer from another thread joins the lowest level.
        match depth.saturating_sub(self.depth) as usize {
            1 => self.next.push(state),
            0 => self.front.push_back(state),
            level => {
                if self.later.len() < level - 1 {
                    self.later.resize_with(level - 1, Vec::new);
                }
                self.later[level - 2].push(state);
            }
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Stored, u32)> {
        self.len = self.len.checked_sub(1)?;
        if let Some(first) = self.greatest.pop_front().or_else(|| self.stack.pop()) {
            return Some(first);
        }
        let first = (self.front.pop_front()?, self.depth);
        if self.front.is_empty() {
            self.advance();
        }
        Some(first)
    }

    /// Goes on to the next level that has states.
    #[cold]
    fn advance(&mut self) {
        while self.front.is_empty() && !(self.next.is_empty() && self.later.is_empty()) {
            let spare = std::mem::replace(&mut self.front, std::mem::take(&mut self.next).into());
            self.next = self.later.pop_front().unwrap_or(spare.into());
            self.depth += 1;
        }
        // States with like keys have like steps and like successors, which are then in the caches.
        if self.front.len() >= SORTED {
            let mask = self.sort_mask;
            self.front.make_contiguous().sort_unstable_by_key(|state| state.key.0 & mask);
        }
    }
}
