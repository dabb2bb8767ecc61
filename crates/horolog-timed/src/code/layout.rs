//! Where each cell of the state lies in a packed key.

use horolog_model::{CellKind, Interval, Network, OutOfRange, Storage};

use crate::analysis::values::Values;

/// One cell's bits. A cell that is outside the state, or never changes, has none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    /// The value that all-zero bits stand for.
    pub zero: i64,
}

impl Field {
    /// The cell's value, given the word of the key that it lies in.
    #[inline]
    pub fn read(&self, word: u64) -> i64 {
        self.zero.wrapping_add((word >> self.shift & self.mask) as i64)
    }
}

/// What the machine knows of a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// The declared range.
    pub range: Interval,
    pub in_state: bool,
    /// The clock's number from 1, if it is one.
    pub clock: u16,
    pub field: Field,
}

/// The cells in one word of a key.
#[derive(Debug)]
struct Word {
    fields: Vec<(u32, Field)>,
    /// For each bit, the index of its field.
    owners: [u8; 64],
}

impl Word {
    const NEW: Self = Self { fields: Vec::new(), owners: [0; 64] };
}

/// The machine's cells are the network's, then each process's location, then the engine's own.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(super) slots: Vec<Slot>,
    pub initial: Vec<i64>,
    words: Vec<Word>,
    /// How many bits of the last word are taken.
    taken: u32,
}

impl Layout {
    /// Where ranges are no promise of the user's, as with a net's places, a cell gets at most
    /// `elastic_bits`, and the search starts again with more if that is too few.
    pub fn new(network: &Network, values: &Values<'_>, elastic_bits: u32) -> Self {
        let mut layout =
            Self { slots: Vec::new(), initial: Vec::new(), words: vec![Word::NEW], taken: 0 };
        for (index, cell) in network.cells.iter().enumerate() {
            let (low, high) = cell.kind.range();
            let in_state = matches!(cell.storage, Storage::State | Storage::Meta);
            let mut used = values.of_cell(horolog_model::CellId::new(index));
            if !in_state {
                used = Interval::point(0);
            } else if network.rules.out_of_range == OutOfRange::Limit {
                let room = (cell.initial - used.low).max((1 << elastic_bits) - 1);
                used.high = used.high.min(used.low + room);
            }
            let clock = if let CellKind::Clock(clock) = cell.kind { clock.0 as u16 + 1 } else { 0 };
            let field = layout.field(used);
            layout.slots.push(Slot { range: Interval::new(low, high), in_state, clock, field });
            layout.initial.push(cell.initial);
        }
        for process in &network.processes {
            layout.add(process.locations.len());
        }
        layout
    }

    /// Adds a cell to the state that holds one of so many values, from 0 up, and gives its address.
    pub fn add(&mut self, values: usize) -> usize {
        let range = Interval::new(0, values as i64 - 1);
        let field = self.field(range);
        self.slots.push(Slot { range, in_state: true, clock: 0, field });
        self.initial.push(0);
        self.slots.len() - 1
    }

    fn field(&mut self, used: Interval) -> Field {
        let bits = u64::BITS - used.high.abs_diff(used.low).leading_zeros();
        if bits == 0 {
            return Field { word: 0, shift: 0, mask: 0, zero: used.low };
        }
        if self.taken + bits > u64::BITS {
            self.words.push(Word::NEW);
            self.taken = 0;
        }
        let word = self.words.len() - 1;
        let mask = u64::MAX >> (u64::BITS - bits);
        let field = Field { word: word as u32, shift: self.taken, mask, zero: used.low };
        let Word { fields, owners, .. } = &mut self.words[word];
        owners[self.taken as usize..][..bits as usize].fill(fields.len() as u8);
        fields.push((self.slots.len() as u32, field));
        self.taken += bits;
        field
    }

    pub fn initial_key(&self) -> Vec<u64> {
        let bits = |&(cell, field): &(u32, Field)| {
            (self.initial[cell as usize].wrapping_sub(field.zero) as u64) << field.shift
        };
        self.words.iter().map(|word| word.fields.iter().map(bits).sum()).collect()
    }

    /// Makes `old` the `new` key, and gives `changed` each cell that differs, with its new value.
    #[inline(always)]
    pub fn update(&self, old: &mut [u64], new: &[u64], mut changed: impl FnMut(usize, i64)) {
        for ((old, &new), word) in old.iter_mut().zip(new).zip(&self.words) {
            let mut differences = std::mem::replace(old, new) ^ new;
            while differences != 0 {
                let owner = word.owners[differences.trailing_zeros() as usize % 64];
                let (cell, field) = &word.fields[usize::from(owner)];
                differences &= !(field.mask << field.shift);
                changed(*cell as usize, field.read(new));
            }
        }
    }

    #[inline]
    pub fn field_of(&self, cell: usize) -> Field {
        self.slots[cell].field
    }

    /// The value of one cell of a packed state.
    pub fn read(&self, key: &[u64], cell: usize) -> i64 {
        let field = &self.slots[cell].field;
        field.read(key[field.word as usize])
    }

    /// A cell's field, if every value that fits it is in the cell's range.
    pub fn closed_field(&self, cell: usize) -> Option<Field> {
        let Slot { range, field, .. } = self.slots[cell];
        (field.zero.saturating_add_unsigned(field.mask) <= range.high).then_some(field)
    }

    /// Changes one cell of a packed state to a value that its field can hold.
    #[inline]
    pub fn write(&self, key: &mut [u64], cell: usize, value: i64) {
        let Field { word, shift, mask, zero } = self.slots[cell].field;
        let word = &mut key[word as usize];
        *word = *word & !(mask << shift) | ((value - zero) as u64) << shift;
    }

    /// For each word of a key, the bits that the cells so far take.
    pub fn taken_bits(&self) -> Vec<u64> {
        let bits = |(_, field): &(u32, Field)| field.mask << field.shift;
        self.words.iter().map(|word| word.fields.iter().map(bits).sum()).collect()
    }

    pub fn key_words(&self) -> usize {
        self.words.len()
    }
}
