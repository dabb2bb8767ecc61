//! Zeroed memory for tables that are read at random.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use crate::Limit;

const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array. A large one asks for huge pages, since a TLB miss costs as much as the cache
/// miss that it comes with, and goes back to the system when it is dropped.
pub(crate) enum Pages<T> {
    Small(Box<[T]>),
    Mapped(MmapMut),
}

impl<T: Pod> Pages<T> {
    /// About `len` elements, whose size is a power of two.
    pub fn zeroed(len: usize) -> Result<Self, Limit> {
        let mut bytes = len * size_of::<T>();
        if bytes < 1 << 16 {
            return Ok(Self::Small(vec![T::zeroed(); len].into()));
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
}

impl<T: Pod> std::ops::Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Small(elements) => elements,
            Self::Mapped(map) => cast_slice(map),
        }
    }
}

impl<T: Pod> std::ops::DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(elements) => elements,
            Self::Mapped(map) => cast_slice_mut(map),
        }
    }
}
