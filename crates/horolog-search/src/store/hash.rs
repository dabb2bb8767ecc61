//! How tables find a run of words: its hash, and which bits of that choose what.
//!
//! It has no random seed, so that a search on one thread is the same every time.

/// A 64-bit hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash(pub u64);

/// Digits of pi and of the golden ratio: any odd constants with mixed bits would do.
const SEEDS: [u64; 3] = [0x243F_6A88_85A3_08D3, 0x9E37_79B9_7F4A_7C15, 0xA409_3822_299F_31D1];

#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

impl Hash {
    #[inline(always)]
    pub fn of(words: &[u64]) -> Self {
        let (fours, words) = words.as_chunks::<4>();
        let (pairs, rest) = words.as_chunks::<2>();
        let mut state = SEEDS[0];
        if !fours.is_empty() {
            // Two chains, so that neither waits for the other's multiplication.
            let mut other = SEEDS[1];
            for [a, b, c, d] in fours {
                (state, other) = (fold(a ^ state, b ^ SEEDS[2]), fold(c ^ other, d ^ SEEDS[2]));
            }
            state = fold(state ^ SEEDS[1], SEEDS[2]) ^ other;
        }
        for [a, b] in pairs {
            state = fold(a ^ state, b ^ SEEDS[2]);
        }
        if let [last] = rest {
            state = fold(last ^ state, SEEDS[2]);
        }
        Self(fold(state, SEEDS[1]))
    }

    /// The half that places an entry within a table.
    #[inline]
    pub fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Which of so many partitions owns the key.
    #[inline]
    pub fn partition(self, partitions: usize) -> usize {
        (usize::from(self.0 as u16) * partitions) >> 16
    }

    /// Which of so many segments of a partition's table holds the key.
    #[inline]
    pub fn segment(self, segments: usize) -> usize {
        (self.0 >> 16) as usize % segments
    }
}

/// The slot, of so many, where the search for an entry with this half of a hash starts.
#[inline]
pub(super) fn home(high: u32, slots: usize) -> usize {
    ((u64::from(high) * slots as u64) >> 32) as usize
}

/// Spreads half a hash over the bits that `HashTable` looks at.
pub(super) fn spread(high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(high)
}

/// Equality without a call, for runs that are nearly always equal.
#[inline]
pub(super) fn same_words(a: &[u64], b: &[u64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}
