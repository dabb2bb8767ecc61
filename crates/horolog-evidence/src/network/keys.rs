//! Discrete states, packed into keys.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::fault::{Result, rejected, require};
use super::machine::Machine;
use super::model::Model;
use super::record::{Field, Opening};

/// Where each cell of the state lies in a key. No two fields overlap.
pub struct Layout {
    /// By cell.
    fields: Vec<Field>,
    state_cells: Vec<usize>,
    /// For each word, the bits of those cells.
    masks: Vec<u64>,
}

#[inline]
fn mask(field: &Field) -> u64 {
    u64::MAX.unbounded_shr(u64::BITS - field.bits)
}

impl Layout {
    /// The layout of an invariant. Fields of cells that are no part of the state are passed over.
    pub fn new(opening: &Opening, model: &Model<'_>) -> Result<Self> {
        const UNFIT: &str = "the fields of the keys do not fit the model, or overlap";
        require((1..=model.slots.len()).contains(&opening.key_words), UNFIT)?;
        let constant = |slot: &super::model::Slot| Field { zero: slot.initial, ..Field::default() };
        let mut fields: Vec<_> = model.slots.iter().map(constant).collect();
        for &(cell, field) in &opening.fields {
            let fits = field.shift < u64::BITS && field.bits <= u64::BITS - field.shift;
            require(fits && field.word < opening.key_words, UNFIT)?;
            *fields.get_mut(cell).ok_or_else(|| rejected(UNFIT))? = field;
        }
        let state_cells: Vec<_> =
            (0..fields.len()).filter(|&at| model.slots[at].in_state).collect();
        let mut masks = vec![0; opening.key_words];
        for field in state_cells.iter().map(|&cell| &fields[cell]) {
            require(masks[field.word] & mask(field) << field.shift == 0, UNFIT)?;
            masks[field.word] |= mask(field) << field.shift;
        }
        Ok(Self { fields, state_cells, masks })
    }

    /// The length of a key.
    pub fn words(&self) -> usize {
        self.masks.len()
    }

    /// Clears the bits that belong to no cell.
    pub(crate) fn tidy(&self, key: &mut [u64]) {
        key.iter_mut().zip(&self.masks).for_each(|(word, mask)| *word &= mask);
    }

    /// Puts a machine that has no changes to take back into the state of a key.
    pub(crate) fn unpack(&self, key: &[u64], m: &mut Machine<'_>) -> Result<()> {
        for &cell in &self.state_cells {
            let field = &self.fields[cell];
            let value =
                field.zero.wrapping_add((key[field.word] >> field.shift & mask(field)) as i64);
            require(m.model.slots[cell].range.contains(&value), "a key has a value out of range")?;
            m.cells[cell] = value;
        }
        Ok(())
    }

    /// Writes the machine's state into `key`, and tells whether it fits. `loaded` is the key from
    /// before its changes, if it has one.
    #[inline]
    pub(crate) fn pack(&self, m: &Machine<'_>, loaded: Option<&[u64]>, key: &mut [u64]) -> bool {
        loaded.inspect(|loaded| key.copy_from_slice(loaded));
        let mut put = |cell: usize| {
            let field = &self.fields[cell];
            let bits = m.cells[cell].wrapping_sub(field.zero) as u64;
            let others = key[field.word] & !(mask(field) << field.shift);
            key[field.word] = others | (bits & mask(field)) << field.shift;
            bits <= mask(field)
        };
        match loaded {
            Some(_) => m.log.iter().all(|&(cell, _)| put(cell)),
            None => self.state_cells.iter().all(|&cell| put(cell)),
        }
    }
}

/// Distinct keys, numbered from 0.
pub struct Keys {
    words: usize,
    all: Vec<u64>,
    numbers: HashTable<usize>,
    hasher: foldhash::fast::RandomState,
}

impl Keys {
    /// For keys of this length.
    pub fn new(words: usize) -> Self {
        Self { words, all: Vec::new(), numbers: HashTable::new(), hasher: Default::default() }
    }

    /// The key with a number.
    #[inline]
    pub fn get(&self, number: usize) -> &[u64] {
        &self.all[number * self.words..][..self.words]
    }

    /// The number of a key.
    #[inline]
    pub fn find(&self, key: &[u64]) -> Option<usize> {
        self.numbers
            .find(self.hasher.hash_one(key), |&known| self.get(known).iter().eq(key))
            .copied()
    }

    /// The number of a key, which is the next one if the key is new.
    pub fn add(&mut self, key: &[u64]) -> usize {
        self.find(key).unwrap_or_else(|| {
            let Self { words, all, numbers, hasher } = self;
            all.extend_from_slice(key);
            let (next, hash) =
                (numbers.len(), |&at: &usize| hasher.hash_one(&all[at * *words..][..*words]));
            numbers.insert_unique(hash(&next), next, hash);
            next
        })
    }
}
