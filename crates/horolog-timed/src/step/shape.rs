//! Which clocks a state's zone is over, and under which bounds.
//!
//! A zone holds only the active clocks, numbered from 1 in the order of the model's. These are
//! *local* numbers; the model's own are *global*.

use horolog_search::ones;
use horolog_zone::{Bound, ClockBounds, Constraint};

use crate::entry::Entry;
use crate::program::EdgeNo;
use crate::system::System;

/// The local number of a clock that is not in the zone. Using it is out of every range.
pub(super) const ABSENT: u16 = u16::MAX;

/// A power of two above every clock's number, so that looking one up needs no test.
const MAX_CLOCKS: usize = 1 << 11;

/// The active clocks of one state, by local number.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Frame {
    /// Their global numbers, after 0.
    pub clocks: Vec<u16>,
    pub bounds: Vec<ClockBounds>,
    /// The upper bounds that the invariants put on them.
    pub ceilings: Vec<Constraint>,
    /// How many of those the entries gave.
    fixed_ceilings: usize,
}

impl Frame {
    pub fn position(&self, clock: u16) -> Option<u16> {
        self.clocks.binary_search(&clock).ok().map(|local| local as u16)
    }

    /// A constraint on active clocks, in local numbers.
    pub fn localise(&self, atom: Constraint) -> Constraint {
        atom.renamed(|clock| {
            self.position(clock).expect("the analysis keeps compared clocks active")
        })
    }

    pub fn globalise(&self, atom: Constraint) -> Constraint {
        atom.renamed(|clock| self.clocks[usize::from(clock)])
    }
}

/// For four clocks with these bits of activity, their places, and that of the next less its own bit.
const PLACES: [([u16; 4], u16); 16] = {
    let mut all = [([0; 4], 0); 16];
    let mut index = 0;
    while index < 64 {
        let (bits, clock) = (index / 4, index % 4);
        let active = (bits >> clock & 1) as u16;
        all[bits].0[clock] = all[bits].1 + active;
        all[bits].1 += 2 * active;
        index += 1;
    }
    all
};

/// Every clock's entry in the loaded state, which a step changes for a moment.
pub(crate) struct Shape {
    entries: Vec<Entry>,
    active: Vec<u64>,
    /// The entries that the present step has changed, as they were.
    saved: Vec<(u16, Entry)>,
    /// Each clock's place in the loaded state: twice the number of active clocks before it, plus 1
    /// if it is active itself.
    places: Box<[u16; MAX_CLOCKS]>,
}

impl Shape {
    pub fn new(clocks: usize) -> Self {
        assert!(clocks < MAX_CLOCKS, "readers limit the clocks");
        Self {
            entries: vec![Entry::BLANK; clocks + 1],
            active: vec![0; clocks / 64 + 1],
            saved: Vec::new(),
            places: Box::new([0; MAX_CLOCKS]),
        }
    }

    #[inline]
    fn put(&mut self, clock: u16, entry: Entry) {
        let clock = usize::from(clock);
        self.entries[clock] = entry;
        let (word, bit) = (&mut self.active[clock / 64], clock % 64);
        *word = *word & !(1 << bit) | u64::from(entry.is_active()) << bit;
    }

    /// Takes on the entries that these clocks have in the state in `cells`.
    #[inline(always)]
    pub fn load(&mut self, system: &System<'_>, clocks: impl Iterator<Item = u16>, cells: &[i64]) {
        for clock in clocks {
            self.put(clock, system.entry(clock, cells));
        }
    }

    /// Makes the present shape the loaded one.
    #[inline(always)]
    pub fn number(&mut self) {
        let (mut before, fours) = (0, self.places.as_chunks_mut::<4>().0);
        for (index, four) in fours[..self.entries.len().div_ceil(4)].iter_mut().enumerate() {
            let bits = self.active[index / 16] >> (index % 16 * 4);
            let (within, total) = PLACES[bits as usize % 16];
            // Four sums at once, none of which carries.
            *four = bytemuck::cast(bytemuck::cast::<_, u64>(within) + before);
            before += u64::from(total) * 0x0001_0001_0001_0001;
        }
    }

    /// The places of up to four clocks in the loaded state, in one word. Clock 0 comes after all others.
    #[inline(always)]
    pub fn places(&self, clocks: [u16; 4]) -> u64 {
        let [a, b, c, d] = clocks;
        let place = |clock: u16| u64::from(self.places[usize::from(clock) % MAX_CLOCKS]);
        let two = place(a) << 16 | place(b);
        if c == 0 { two } else { two << 32 | place(c) << 16 | place(d) }
    }

    /// A clock's local number in the loaded state, or [`ABSENT`].
    #[inline(always)]
    pub fn local(&self, clock: u16) -> u16 {
        let place = self.places[usize::from(clock) % MAX_CLOCKS];
        std::hint::select_unpredictable(place % 2 == 1, place / 2, ABSENT)
    }

    /// Takes on the shape of the state in `cells`, to which these edges have led.
    #[inline]
    pub fn enter(&mut self, system: &System<'_>, edges: &[EdgeNo], cells: &[i64]) {
        for &edge in edges {
            for &clock in system.touched(edge) {
                self.saved.push((clock, self.entries[usize::from(clock)]));
                self.put(clock, system.entry(clock, cells));
            }
        }
    }

    /// Goes back to the loaded shape.
    #[inline]
    pub fn leave(&mut self) {
        while let Some((clock, entry)) = self.saved.pop() {
            self.put(clock, entry);
        }
    }

    #[inline]
    pub fn entry(&self, clock: u16) -> Entry {
        self.entries[usize::from(clock)]
    }

    /// The active clocks as bits, if one word holds them.
    #[inline]
    pub fn active_word(&self) -> Option<u64> {
        if let [word] = self.active[..] { Some(word) } else { None }
    }

    /// The clocks whose entries the present step may have changed, with the new entries.
    #[inline]
    pub fn changes(&self) -> impl Iterator<Item = (u16, Entry)> {
        self.saved.iter().map(|&(clock, _)| (clock, self.entries[usize::from(clock)]))
    }

    /// A clock's local number in the present shape, or [`ABSENT`].
    #[inline]
    pub fn position(&self, clock: u16) -> u16 {
        let (word, bit) = (usize::from(clock) / 64, clock % 64);
        let before: u32 = self.active[..word].iter().map(|bits| bits.count_ones()).sum();
        let bits = self.active[word];
        let position = (before + (bits & ((1 << bit) - 1)).count_ones()) as u16;
        std::hint::select_unpredictable(bits >> bit & 1 == 1, position, ABSENT)
    }

    #[inline(always)]
    pub fn for_each_active(&self, mut visit: impl FnMut(u16, Entry)) {
        for (index, &word) in self.active.iter().enumerate() {
            for clock in ones(word).map(|bit| 64 * index + bit) {
                visit(clock as u16, self.entries[clock]);
            }
        }
    }

    /// Appends the entries of the active clocks.
    #[inline]
    pub fn spell(&self, words: &mut Vec<u64>) {
        self.for_each_active(|_, entry| words.push(entry.0));
    }

    /// Writes the present shape out.
    #[inline(never)]
    pub fn describe(&self, system: &System<'_>, frame: &mut Frame) {
        let count = self.active.iter().map(|bits| bits.count_ones() as usize).sum();
        frame.clocks.resize(count, 0);
        frame.bounds.resize(count, ClockBounds::ZERO);
        frame.ceilings.resize(count, Constraint::upper(0, Bound::INFINITE));
        let (clocks, bounds) = (&mut frame.clocks[..count], &mut frame.bounds[..count]);
        let (ceilings, scale) = (&mut frame.ceilings[..count], system.scale.view());
        let (mut local, mut bounded) = (0, 0);
        self.for_each_active(|clock, entry| {
            (clocks[local], bounds[local]) = (clock, scale.bounds(entry));
            ceilings[bounded] = Constraint::upper(local as u16, scale.ceiling(entry));
            bounded += usize::from(entry.has_ceiling());
            local += 1;
        });
        frame.ceilings.truncate(bounded);
        frame.fixed_ceilings = bounded;
    }

    /// The same, given the loaded shape's frame, of which a step changes little.
    #[inline]
    pub fn describe_beside(&self, system: &System<'_>, loaded: &Frame, frame: &mut Frame) {
        /// With fewer clocks, patching saves nothing.
        const MANY: usize = 8;
        let stays_active =
            |(clock, entry): (u16, Entry)| entry.is_active() && self.local(clock) != ABSENT;
        let is_alike = loaded.clocks.len() >= MANY && self.changes().all(stays_active);
        let Some(ceilings) = loaded.ceilings.get(..loaded.fixed_ceilings).filter(|_| is_alike)
        else {
            return self.describe(system, frame);
        };
        frame.clocks.clone_from(&loaded.clocks);
        frame.bounds.clone_from(&loaded.bounds);
        ceilings.clone_into(&mut frame.ceilings);
        let scale = system.scale.view();
        for (clock, entry) in self.changes() {
            let local = self.local(clock);
            frame.bounds[usize::from(local)] = scale.bounds(entry);
            let at = frame.ceilings.partition_point(|ceiling| ceiling.left < local);
            let had_one = frame.ceilings.get(at).is_some_and(|ceiling| ceiling.left == local);
            match (had_one, entry.has_ceiling()) {
                (true, true) => frame.ceilings[at].bound = scale.ceiling(entry),
                (true, false) => _ = frame.ceilings.remove(at),
                (false, true) => {
                    frame.ceilings.insert(at, Constraint::upper(local, scale.ceiling(entry)))
                }
                (false, false) => {}
            }
        }
        frame.fixed_ceilings = frame.ceilings.len();
        debug_assert!({
            let mut whole = Frame::default();
            self.describe(system, &mut whole);
            whole == *frame
        });
    }

    /// A constraint on the loaded state's clocks, in local numbers.
    #[inline]
    pub fn localise(&self, atom: Constraint) -> Constraint {
        let (left, right) = (self.local(atom.left), self.local(atom.right));
        assert!(left.max(right) != ABSENT, "the analysis keeps compared clocks active");
        Constraint { left, right, bound: atom.bound }
    }
}
