//! Zeroed memory for tables that are read at random.

use memmap2::MmapMut;
use self_cell::{MutBorrow, self_cell};

use crate::Limit;

const HUGE_PAGE: usize = 2 << 20;

/// Zeroed words. Many of them ask for huge pages, since a TLB miss costs as much as the cache miss
/// that it comes with, and go back to the system when they are dropped.
pub(super) enum Memory {
    Small(Box<[u64]>),
    Mapped(MmapMut),
}

impl Memory {
    /// About so many words.
    pub fn zeroed(words: usize) -> Result<Self, Limit> {
        let mut bytes = 8 * words;
        if bytes < 1 << 16 {
            return Ok(Self::Small(vec![0; words].into()));
        }
        if bytes > HUGE_PAGE * 3 / 4 {
            bytes = (bytes + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE;
        }
        let map = MmapMut::map_anon(bytes).map_err(|_| Limit::Memory)?;
        // Only a hint: a kernel that refuses it gives ordinary pages.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    pub fn words(&mut self) -> &mut [u64] {
        match self {
            Self::Small(words) => words,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

type Words<'a> = &'a mut [u64];

self_cell! {
    /// Memory that can be read without asking which kind it is.
    pub(super) struct Pages {
        owner: MutBorrow<Memory>,
        #[covariant]
        dependent: Words,
    }
}

impl Pages {
    /// As many words as [`Memory::zeroed`] gives.
    pub fn zeroed(words: usize) -> Result<Self, Limit> {
        Ok(Self::new(MutBorrow::new(Memory::zeroed(words)?), |memory| memory.borrow_mut().words()))
    }

    /// A few words.
    pub fn small(words: usize) -> Self {
        Self::zeroed(words).expect("only mapping fails")
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        self.borrow_dependent()
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        self.with_dependent_mut(|_, words| &mut **words)
    }
}
