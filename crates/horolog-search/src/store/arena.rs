//! Words that are handed out in runs, and never move.

use super::pages::Pages;
use crate::Limit;

/// The words of a huge page.
const CHUNK: usize = 1 << 18;
/// The words of the first chunk, which is all that a small search needs.
const FIRST: usize = 1 << 15;

/// An address is the number of a chunk, times [`CHUNK`], plus a position within it. A run that is
/// longer than a chunk starts one of its own, and the numbers that it covers are left blank.
#[derive(Default)]
pub(super) struct Arena {
    chunks: Vec<Pages>,
    /// The addresses that the last chunk still has.
    free: std::ops::Range<usize>,
}

impl Arena {
    /// About the memory in use.
    pub fn bytes(&self) -> usize {
        8 * self.free.start
    }

    /// The address of so many new zeros.
    #[inline]
    pub fn allocate(&mut self, words: usize) -> Result<usize, Limit> {
        if self.free.len() < words {
            let start = self.chunks.len() * CHUNK;
            let len =
                if start == 0 && words <= FIRST { FIRST } else { words.next_multiple_of(CHUNK) };
            self.chunks.push(Pages::zeroed(len)?);
            self.chunks.resize_with((start + len).div_ceil(CHUNK), || Pages::small(0));
            // No other run may start in a chunk whose number is blank.
            self.free = start..start + if words > CHUNK { words } else { len };
        }
        self.free.start += words;
        Ok(self.free.start - words)
    }

    /// The words from an address on.
    #[inline(always)]
    pub fn at(&self, address: usize) -> &[u64] {
        &self.chunks[address / CHUNK].words()[address % CHUNK..]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, address: usize) -> &mut [u64] {
        &mut self.chunks[address / CHUNK].words_mut()[address % CHUNK..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_any_length_stay_apart() {
        let mut arena = Arena::default();
        let lengths = [3, FIRST, 5, 2 * CHUNK + 1, 7, CHUNK, CHUNK - 1, 1, 1];
        let addresses = lengths.map(|words| arena.allocate(words).unwrap());
        for (&address, words) in addresses.iter().zip(lengths) {
            arena.at_mut(address)[..words].fill(address as u64);
        }
        for (&address, words) in addresses.iter().zip(lengths) {
            assert!(arena.at(address)[..words].iter().all(|&word| word == address as u64));
        }
    }
}
