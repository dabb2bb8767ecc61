//! Zeroed pages that threads share as atomic words.

use std::sync::atomic::AtomicU64;

use crossbeam_utils::CachePadded;
use self_cell::{MutBorrow, self_cell};
use zerocopy::FromBytes;

use super::pages::Memory;
use crate::Limit;

type Words<'a> = &'a [AtomicU64];

self_cell! {
    /// Words that start as 0, on huge pages if they are many.
    pub struct Atomics {
        // Padded, as every access reads the cell and nothing written may share its cache line.
        owner: MutBorrow<CachePadded<Memory>>,
        #[covariant]
        dependent: Words,
    }
}

impl Atomics {
    /// About so many words; exactly, if that is a power of two.
    pub fn zeroed(len: usize) -> Result<Self, Limit> {
        Ok(Self::new(MutBorrow::new(Memory::zeroed(len)?.into()), |memory| {
            let bytes = bytemuck::cast_slice_mut(memory.borrow_mut().words());
            <[AtomicU64]>::mut_from_bytes(bytes).expect("these are whole, aligned words")
        }))
    }
}

impl std::ops::Deref for Atomics {
    type Target = [AtomicU64];

    #[inline]
    fn deref(&self) -> &[AtomicU64] {
        self.borrow_dependent()
    }
}
