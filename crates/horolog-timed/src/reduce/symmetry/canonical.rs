//! The representative of a state: the members of each class sorted by their locations, their
//! variables, the identities that name them, and then by their clocks.
//!
//! It is reached by exchanges alone, so it is equivalent however well they sort.

use std::cmp::Ordering;

use horolog_model::symmetry::Transfer;
use horolog_search::{State, Successor, Successors};

use super::exchanges::{Exchange, Exchanges};
use crate::code::Layout;
use crate::program::{EdgeNo, Program};
use crate::system::System;

/// The place of a clock that is not in the zone.
const ABSENT: u16 = u16::MAX;

/// One thread's scratch space for rewriting states.
pub(crate) struct Canonicaliser<'a> {
    system: &'a System<'a>,
    exchanges: &'a Exchanges,
    /// Only the locations are filled in.
    cells: Vec<i64>,
    /// For each clock, where its bounds are in the profile as it came. Empty until it is needed.
    places: Vec<u16>,
    dim: usize,
    /// By place, and empty likewise.
    weights: Vec<i32>,
    origins: Vec<u16>,
    pairs: Vec<(u16, u16)>,
    key: Vec<u64>,
    words: Vec<u64>,
}

/// The exchanges that leave the loaded state as it is. Of the moves that they map to each other,
/// one is enough.
#[derive(Default)]
pub(crate) struct Twins<'a> {
    /// For each process, one that exchanges it with a lower one. Empty if there is none at all.
    of: Vec<Option<&'a Exchange>>,
    /// Room for the stepper's list of moves.
    pub picks: Vec<u32>,
}

impl Twins<'_> {
    #[inline]
    pub fn exist(&self) -> bool {
        !self.of.is_empty()
    }

    /// Whether an exchange lowers some of a move's processes and raises none. That cannot go on for
    /// ever, so it ends at a move that is kept.
    #[inline]
    pub fn spare(&self, program: &Program<'_>, edges: &[EdgeNo]) -> bool {
        let processes = || edges.iter().map(|&edge| program.edge(edge).process);
        processes().filter_map(|process| self.of[process as usize]).any(|exchange| {
            processes().all(|process| exchange.processes.iter().all(|pair| pair.0 != process))
        })
    }
}

impl Exchange {
    /// How the image of a key compares with it.
    #[inline]
    fn compare(&self, layout: &Layout, key: &[u64]) -> Ordering {
        for one in &self.cells {
            let new = one.image(layout.read(key, one.from.index()));
            let order = new.cmp(&layout.read(key, one.to.index()));
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}

impl<'a> Canonicaliser<'a> {
    pub fn new(system: &'a System<'a>) -> Option<Self> {
        Some(Self {
            system,
            exchanges: system.exchanges.as_ref()?,
            cells: system.layout.initial.clone(),
            places: Vec::new(),
            dim: 0,
            weights: Vec::new(),
            origins: Vec::new(),
            pairs: Vec::new(),
            key: Vec::new(),
            words: Vec::new(),
        })
    }

    /// Forgets the last state, and tells whether exchanges apply to this one.
    fn begin(&mut self, key: &[u64]) -> bool {
        self.places.clear();
        self.weights.clear();
        self.exchanges.prologue.iter().all(|&(cell, at)| self.system.layout.read(key, cell) != at)
    }

    /// Finds the clocks' places. The key must not have changed since `begin`.
    fn locate_clocks(&mut self, key: &[u64]) {
        if !self.places.is_empty() {
            return;
        }
        let (system, program) = (self.system, self.system.program);
        for cell in (0..program.locations.len()).map(|at| program.location_cell(at as u32)) {
            self.cells[cell] = system.layout.read(key, cell);
        }
        let mut dim = 0;
        self.places.extend((0..=system.clocks() as u16).map(|clock| {
            let active = system.entry(clock, &self.cells).is_active();
            dim += u16::from(active);
            if active { dim - 1 } else { ABSENT }
        }));
        self.dim = dim.into();
    }

    /// How the image of a zone compares with it, where the key stays as it is.
    #[inline]
    fn compare_clocks(&mut self, exchange: &Exchange, key: &[u64], extent: &[u64]) -> Ordering {
        if extent.is_empty() || exchange.clocks.is_empty() {
            return Ordering::Equal;
        }
        self.locate_clocks(key);
        for &(low, high) in &exchange.clocks {
            let (low, high) = (self.places[usize::from(low)], self.places[usize::from(high)]);
            if low == ABSENT {
                continue;
            } else if self.weights.is_empty() {
                self.weights.resize(self.dim, 0);
                self.system.kernels.weigh_clocks(extent, &mut self.weights);
            }
            let order = self.weights[usize::from(high)].cmp(&self.weights[usize::from(low)]);
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }

    #[inline]
    fn transfer(&mut self, cells: &[Transfer], key: &mut [u64]) {
        let layout = &self.system.layout;
        self.words.clear();
        self.words.extend_from_slice(key);
        for one in cells {
            let value = one.image(layout.read(&self.words, one.from.index()));
            layout.write(key, one.to.index(), value);
            debug_assert_eq!(layout.read(key, one.to.index()), value, "an image fits its field");
        }
    }

    /// Writes an extent with the clocks' bounds where `places` says, if it says anything.
    #[inline]
    fn permute(&mut self, source: &[u64], target: &mut [u64]) {
        target.copy_from_slice(source);
        self.origins.clear();
        self.origins.extend(self.places.iter().filter(|&&place| place != ABSENT));
        if !self.origins.is_sorted() {
            self.system.kernels.permute_profile(source, &self.origins, target);
        }
    }

    /// Appends the representative of each state.
    pub fn rewrite(&mut self, states: &Successors, out: &mut Successors) {
        let mut key = std::mem::take(&mut self.key);
        for (index, Successor { state, colours }) in states.iter().enumerate() {
            state.key.clone_into(&mut key);
            let mut changed = false;
            self.sort(&mut key, state.extent, |_| changed = true);
            if !changed {
                out.push_from(states, index);
                continue;
            }
            out.push_with(&key, colours, state.extent.len(), |room| {
                self.permute(state.extent, room);
                room.len()
            });
            out.mark_greatest(states.is_greatest(index));
        }
        self.key = key;
    }

    /// Makes a state its representative, and tells each exchange in turn.
    pub(super) fn represent(
        &mut self,
        key: &mut [u64],
        extent: &mut [u64],
        tell: impl FnMut(&Exchange),
    ) {
        let source = extent.to_vec();
        self.sort(key, &source, tell);
        self.permute(&source, extent);
    }

    /// Sorts the key and the `places`. The greatest member comes first: a process tends to move on
    /// to a later location, and the first of several twins then stays where it is.
    #[inline]
    fn sort(&mut self, key: &mut [u64], extent: &[u64], mut tell: impl FnMut(&Exchange)) {
        if !self.begin(key) {
            return;
        }
        for class in &self.exchanges.classes {
            for sorted in 0..class.len() {
                for exchange in class[..=sorted].iter().rev() {
                    let order = exchange.compare(&self.system.layout, key);
                    if order.then_with(|| self.compare_clocks(exchange, key, extent)).is_le() {
                        break;
                    }
                    if !extent.is_empty() {
                        self.locate_clocks(key);
                        exchange
                            .clocks
                            .iter()
                            .for_each(|&(a, b)| self.places.swap(a.into(), b.into()));
                    }
                    if order.is_ne() {
                        self.transfer(&exchange.cells, key);
                    }
                    tell(exchange);
                }
            }
        }
    }

    /// Applies a product of exchanges, given by all it does to cells and the image of each clock.
    pub(super) fn apply(
        &mut self,
        cells: &[Transfer],
        clocks: &[u16],
        key: &mut [u64],
        extent: &mut [u64],
    ) {
        self.begin(key);
        self.locate_clocks(key);
        for (place, &image) in self.places.clone().into_iter().zip(clocks) {
            self.places[usize::from(image)] = place;
        }
        self.transfer(cells, key);
        let source = extent.to_vec();
        self.permute(&source, extent);
    }

    /// Finds the exchanges that leave a state as it is.
    pub fn find_twins(&mut self, state: State<'_>, twins: &mut Twins<'a>) {
        twins.of.clear();
        // With priorities every move is needed, to know what it blocks.
        if self.system.program.has_priorities || !self.begin(state.key) {
            return;
        }
        for exchange in
            self.exchanges.classes.iter().flatten().filter(|it| !it.processes.is_empty())
        {
            if exchange.compare(&self.system.layout, state.key).is_eq()
                && self.keeps_zone(exchange, state)
            {
                twins.of.resize(self.system.program.locations.len(), None);
                exchange
                    .processes
                    .iter()
                    .for_each(|pair| twins.of[pair.1 as usize] = Some(exchange));
            }
        }
    }

    fn keeps_zone(&mut self, exchange: &Exchange, state: State<'_>) -> bool {
        if state.extent.is_empty() {
            return true;
        } else if self.places.is_empty() {
            self.locate_clocks(state.key);
            self.origins.clear();
            self.origins.extend(0..self.dim as u16);
        }
        let place = |clock: u16| self.places[usize::from(clock)];
        let pairs = exchange.clocks.iter().map(|&(a, b)| (place(a), place(b)));
        self.pairs.clear();
        self.pairs.extend(pairs.filter(|pair| pair.0 != ABSENT));
        self.pairs.iter().for_each(|&(a, b)| self.origins.swap(a.into(), b.into()));
        let kept = self.system.kernels.is_profile_fixed(state.extent, &self.pairs, &self.origins);
        self.pairs.iter().for_each(|&(a, b)| self.origins.swap(a.into(), b.into()));
        kept
    }
}
