//! Local zones, in which each process has a time of its own.
//!
//! The first variables of such a matrix, from 0 on, are *references*: each plays the part of clock
//! 0 for one process. The clocks follow them, and the value of a clock for a process is its
//! difference from that process's reference. Constraints, resets and copies work as in any zone.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::lane::{Element, with_element};
use crate::zone::with_columns;
use crate::{Bound, Zone};

impl Zone {
    /// Lets any amount of time pass for one reference alone.
    pub fn advance(&mut self, reference: u16) {
        let (reference, stride) = (usize::from(reference), self.stride());
        with_element!(self.kernels.lane, E => {
            let column = &mut cast_slice_mut::<_, E>(&mut self.blocks)[reference * stride..];
            column[..stride].fill(E::MAX);
            column[reference] = E::wrap(Bound::ZERO.0);
        });
    }

    /// Becomes the ordinary zone of those valuations of a local one in which all of its
    /// `references` agree. Returns whether there are any.
    #[must_use]
    pub fn synchronise_from(&mut self, local: &Zone, references: usize) -> bool {
        self.reshape(local.dim - references + 1);
        self.overflowed |= local.overflowed;
        let (dim, stride) = (self.dim, self.stride());
        with_element!(self.kernels.lane, E => {
            let sources = cast_slice::<_, E>(&local.blocks).chunks_exact(local.stride());
            let lanes = &mut cast_slice_mut::<_, E>(&mut self.blocks)[..dim * stride];
            lanes.fill(E::MAX);
            for (index, source) in sources.take(local.dim).enumerate() {
                let column = &mut lanes[(index + 1).saturating_sub(references) * stride..];
                let (times, clocks) = source[..local.dim].split_at(references);
                column[0] = times.iter().copied().fold(column[0], Ord::min);
                for (lane, &bound) in column[1..].iter_mut().zip(clocks) {
                    *lane = bound.min(*lane);
                }
            }
        });
        // The local zone is closed, so a shortest path enters the merged references at most once.
        let non_empty = self.bound(0, 0) >= Bound::ZERO;
        if non_empty {
            with_columns!(self, columns => columns.pivot(0, !0));
        }
        non_empty
    }

    /// The matrix itself, for a zone that has to be kept exactly.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &cast_slice(&self.blocks)[..self.dim * self.stride() * self.kernels.lane.bytes() / 8]
    }

    /// Becomes the zone over so many variables, the one numbered 0 included, that had these
    /// [`words`](Self::words).
    #[inline]
    pub fn read_words(&mut self, variables: usize, words: &[u64]) {
        self.reshape(variables);
        cast_slice_mut(&mut self.blocks)[..words.len()].copy_from_slice(words);
    }
}
