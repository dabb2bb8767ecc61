//! Small sets of processes.

use std::ops::{BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ProcessSet<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for ProcessSet<WORDS> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<const WORDS: usize> ProcessSet<WORDS> {
    pub const CAPACITY: usize = 64 * WORDS;
    pub const NONE: Self = Self([0; WORDS]);

    #[inline]
    pub fn of(process: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == process / 64) << (process % 64)))
    }

    #[inline]
    pub fn contains(&self, process: usize) -> bool {
        self.0[process / 64] >> (process % 64) & 1 == 1
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self - other != self
    }

    #[inline]
    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || self.first().inspect(|&first| self = self - Self::of(first)))
    }

    /// The least superset that holds `next` of each member.
    #[inline]
    pub fn closure(mut self, mut next: impl FnMut(usize) -> Self) -> Self {
        let mut done = Self::NONE;
        while let Some(process) = (self - done).first() {
            done |= Self::of(process);
            self |= next(process);
        }
        self
    }
}

impl<const WORDS: usize> BitOr for ProcessSet<WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const WORDS: usize> BitOrAssign for ProcessSet<WORDS> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const WORDS: usize> Sub for ProcessSet<WORDS> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

/// The union.
impl<const WORDS: usize> FromIterator<Self> for ProcessSet<WORDS> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}
