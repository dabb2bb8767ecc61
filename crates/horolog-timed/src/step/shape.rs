//! Which clocks a state's zone is over, and under which bounds.
//!
//! A zone holds only the active clocks, numbered from 1 in the order of the model's. These are
//! *local* numbers; the model's own are *global*.

use horolog_zone::{ClockBounds, Constraint};

use crate::program::EdgeNo;
use crate::system::{Entry, System};

/// The local number of a clock that is not in the zone. Using it is out of every range.
const ABSENT: u16 = u16::MAX;

/// The active clocks of one state, by local number.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    /// Their global numbers, after 0.
    pub clocks: Vec<u16>,
    pub bounds: Vec<ClockBounds>,
    /// The upper bounds that the invariants put on them.
    pub ceilings: Vec<Constraint>,
}

impl Frame {
    pub fn position(&self, clock: u16) -> Option<u16> {
        self.clocks.binary_search(&clock).ok().map(|local| local as u16)
    }

    /// A constraint on active clocks, in local numbers.
    pub fn localise(&self, atom: Constraint) -> Constraint {
        let local =
            |clock| self.position(clock).expect("the analysis keeps compared clocks active");
        Constraint { left: local(atom.left), right: local(atom.right), bound: atom.bound }
    }

    pub fn globalise(&self, atom: Constraint) -> Constraint {
        let global = |clock: u16| self.clocks[usize::from(clock)];
        Constraint { left: global(atom.left), right: global(atom.right), bound: atom.bound }
    }
}

/// Every clock's entry in the loaded state, which a step changes for a moment.
pub(crate) struct Shape {
    entries: Vec<Entry>,
    active: Vec<u64>,
    saved: Vec<(u16, Entry)>,
    /// Each clock's local number in the loaded state.
    pub local: Vec<u16>,
}

impl Shape {
    pub fn new(clocks: usize) -> Self {
        let mut shape = Self {
            entries: vec![Entry::BLANK; clocks + 1],
            active: vec![0; clocks / 64 + 1],
            saved: Vec::new(),
            local: vec![0; clocks + 1],
        };
        shape.put(0, Entry { bounds: ClockBounds::ZERO, ..Entry::BLANK });
        shape
    }

    #[inline]
    fn put(&mut self, clock: u16, entry: Entry) {
        let clock = usize::from(clock);
        self.entries[clock] = entry;
        let (word, bit) = (&mut self.active[clock / 64], clock % 64);
        *word = *word & !(1 << bit) | u64::from(entry.bounds.is_active()) << bit;
    }

    /// Takes on the shape of the state in `cells`, and describes it in `frame`.
    #[inline]
    pub fn load(&mut self, system: &System<'_>, cells: &[i64], frame: &mut Frame) {
        self.saved.clear();
        for clock in 1..self.entries.len() as u16 {
            self.put(clock, system.entry(clock, cells));
        }
        self.describe(frame);
        self.local.fill(ABSENT);
        for (&clock, local) in frame.clocks.iter().zip(0..) {
            self.local[usize::from(clock)] = local;
        }
    }

    /// Describes in `frame` the state in `cells`, to which these edges have led.
    #[inline]
    pub fn after(
        &mut self,
        system: &System<'_>,
        edges: &[EdgeNo],
        cells: &[i64],
        frame: &mut Frame,
    ) {
        for &edge in edges {
            for &clock in system.touched(edge) {
                self.saved.push((clock, self.entries[usize::from(clock)]));
                self.put(clock, system.entry(clock, cells));
            }
        }
        self.describe(frame);
        while let Some((clock, entry)) = self.saved.pop() {
            self.put(clock, entry);
        }
    }

    #[inline]
    fn describe(&self, frame: &mut Frame) {
        frame.clocks.clear();
        for (&word, base) in self.active.iter().zip((0u16..).step_by(64)) {
            let mut rest = word;
            frame.clocks.extend((0..word.count_ones()).map(|_| {
                let bit = rest.trailing_zeros() as u16;
                rest &= rest - 1;
                base + bit
            }));
        }
        let entries = frame.clocks.iter().map(|&clock| &self.entries[usize::from(clock)]);
        frame.bounds.clear();
        frame.bounds.extend(entries.clone().map(|entry| entry.bounds));
        // Every candidate is written, and only the finite ones are counted: no branch to mispredict.
        frame.ceilings.clear();
        frame
            .ceilings
            .extend(entries.zip(0..).map(|(entry, local)| Constraint::upper(local, entry.ceiling)));
        let (ceilings, mut count) = (&mut frame.ceilings[..], 0);
        for index in 0..ceilings.len() {
            let ceiling = ceilings[index];
            ceilings[count] = ceiling;
            count += usize::from(ceiling.bound.is_finite());
        }
        frame.ceilings.truncate(count);
    }

    /// A constraint on the loaded state's clocks, in local numbers.
    #[inline]
    pub fn localise(&self, atom: Constraint) -> Constraint {
        let (left, right) =
            (self.local[usize::from(atom.left)], self.local[usize::from(atom.right)]);
        assert!(left.max(right) != ABSENT, "the analysis keeps compared clocks active");
        Constraint { left, right, bound: atom.bound }
    }
}
