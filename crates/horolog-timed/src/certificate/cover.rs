//! The maximal states of a complete reachability search, kept after its end.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use hashbrown::HashTable;
use horolog_search::{End, Name, ReachOptions, Reached, State, reach, reach_listing};
use horolog_zone::{ClockBounds, Constraint, Kernels, Zone};

use super::ClockFrame;
use crate::entry::Entry;
use crate::space::Space;
use crate::system::System;

/// How profiles are read. Frames over different clocks often share this, and so their zones.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    bounds: Vec<ClockBounds>,
    /// The sides of the cuts, in local clocks.
    walls: Vec<Constraint>,
}

/// Rows of words, each with a tag, numbered from 0.
#[derive(Default)]
struct Rows {
    words: Vec<u64>,
    /// Each row's tag, and where it ends.
    ends: Vec<(u32, usize)>,
    numbers: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Rows {
    #[inline]
    fn get(&self, number: usize) -> (u32, &[u64]) {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before].1);
        (self.ends[number].0, &self.words[start..self.ends[number].1])
    }

    #[inline]
    fn add(&mut self, tag: u32, row: &[u64]) -> u32 {
        // The table holds the hashes, so that growing it reads no row.
        let hash = self.hasher.hash_one((tag, row)) as u32;
        let spread = |&(hash, _): &(u32, u32)| u64::from(hash) << 32 | u64::from(hash);
        let same = |&(it, at): &(u32, u32)| {
            it == hash && {
                let known = self.get(at as usize);
                known.0 == tag && known.1.iter().eq(row)
            }
        };
        let new = (hash, self.ends.len() as u32);
        if let Some(&(_, known)) = self.numbers.find(spread(&new), same) {
            return known;
        }
        self.words.extend_from_slice(row);
        self.ends.push((tag, self.words.len()));
        self.numbers.insert_unique(spread(&new), new, spread);
        new.1
    }
}

/// Symbolic states that hold the initial ones and cover their own successors.
pub struct Cover {
    /// For each cell that has one, its field in a key: the word, the lowest bit, the number of bits
    /// and the value of all-zero bits. After the network's cells come the processes' locations,
    /// and the cell that is 1 in an initial state that breaks an invariant for good.
    pub fields: Vec<(usize, (usize, u32, u32, i64))>,
    /// The length of a key.
    pub key_words: usize,
    /// The key of each state, one after the other.
    pub keys: Vec<u64>,
    /// The numbers of each state's frame and zone.
    pub states: Vec<(u32, u32)>,
    /// The frames.
    pub frames: Vec<ClockFrame>,
    kernels: Kernels,
    shapes: Vec<Shape>,
    /// Tagged with their shapes.
    profiles: Rows,
}

impl std::fmt::Debug for Cover {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a cover of {} states", self.states.len())
    }
}

impl Cover {
    /// Visits the zones in the order of their numbers.
    ///
    /// # Errors
    /// With the first error of `visit`.
    pub fn for_each_zone<E>(&self, mut visit: impl FnMut(&Zone) -> Result<(), E>) -> Result<(), E> {
        let mut zone = Zone::origin(self.kernels, 0);
        (0..self.profiles.ends.len()).try_for_each(|number| {
            let (shape, profile) = self.profiles.get(number);
            let Shape { bounds, walls } = &self.shapes[shape as usize];
            zone.read_profile(bounds, profile);
            let non_empty = zone.constrain(walls);
            debug_assert!(non_empty, "the search has loaded this zone");
            visit(&zone)
        })
    }
}

/// Makes a [`Cover`] of the states that it is given.
struct Collector<'a> {
    cover: Cover,
    system: &'a System<'a>,
    /// Only those after the network's are read from a key.
    cells: Vec<i64>,
    /// The bits of a key that are no variable's. They decide its shape.
    mask: Vec<u64>,
    /// Keys under that mask, and their frames and shapes.
    controls: Rows,
    control_shapes: Vec<(u32, u32)>,
    control: Vec<u64>,
    last_control: usize,
    /// By number in the cover, as the entries of all clocks, and then the cuts.
    frames: Rows,
    /// The shape of each frame, if there are no cuts.
    frame_shapes: Vec<u32>,
    shapes: HashMap<Shape, u32>,
    /// The zone of each name that has been met. A name stands for a shape too.
    named: Vec<Option<u32>>,
}

impl<'a> Collector<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        let (program, key_words) = (system.program, system.layout.key_words());
        let (variables, processes) = (program.location_cell(0), program.network.processes.len());
        let mut mask = vec![if system.clocks() == 0 { 0 } else { u64::MAX }; key_words];
        let mut fields = Vec::new();
        for (number, cell) in (0..variables + processes).chain([system.stuck_cell]).enumerate() {
            let field = system.layout.field_of(cell);
            if cell < variables {
                mask[field.word as usize] &= !(field.mask << field.shift);
            }
            if field.mask != 0 {
                let bits = field.mask.count_ones();
                fields.push((number, (field.word as usize, field.shift, bits, field.zero)));
            }
        }
        let (keys, states, frames, shapes, profiles) = Default::default();
        let kernels = system.kernels;
        Self {
            cover: Cover { fields, key_words, keys, states, frames, kernels, shapes, profiles },
            system,
            cells: system.layout.initial.clone(),
            mask,
            controls: Rows::default(),
            control_shapes: Vec::new(),
            control: Vec::new(),
            last_control: 0,
            frames: Rows::default(),
            frame_shapes: Vec::new(),
            shapes: HashMap::default(),
            named: Vec::new(),
        }
    }

    #[inline]
    pub fn add(&mut self, state: State<'_>, name: Option<Name>) {
        // The states of one key come together.
        if !self
            .cover
            .keys
            .rchunks(state.key.len())
            .next()
            .is_some_and(|last| last.iter().eq(state.key))
        {
            self.control.clear();
            self.control.extend(state.key.iter().zip(&self.mask).map(|(word, mask)| word & mask));
            self.last_control = self.controls.add(0, &self.control) as usize;
            if self.last_control == self.control_shapes.len() {
                let shape = self.shape(state.key);
                self.control_shapes.push(shape);
            }
        }
        state.key.iter().for_each(|&word| self.cover.keys.push(word));
        let (frame, shape) = self.control_shapes[self.last_control];
        let mut number = || self.cover.profiles.add(shape, state.extent);
        let zone = match name.map(|name| name.number() as usize) {
            Some(at) => {
                self.named.resize(self.named.len().max(at + 1), None);
                *self.named[at].get_or_insert_with(number)
            }
            None => number(),
        };
        self.cover.states.push((frame, zone));
    }

    /// The frame and the shape of a key.
    fn shape(&mut self, key: &[u64]) -> (u32, u32) {
        let Self { system, cells, control: words, cover, .. } = self;
        let first = system.program.location_cell(0);
        (first..cells.len()).for_each(|cell| cells[cell] = system.layout.read(key, cell));
        words.clear();
        words.extend((1..=system.clocks() as u16).map(|clock| system.entry(clock, cells).0));
        let cuts = system.cuts_in(cells);
        words.extend(cuts.iter().map(|&(pair, at)| u64::from(pair) << 32 | u64::from(at)));
        let number = self.frames.add(0, words);
        if let Some(&shape) = self.frame_shapes.get(number as usize) {
            return (number, shape);
        }
        if number as usize == cover.frames.len() {
            let entries = (1..=system.clocks() as u16).zip(words.iter().map(|&word| Entry(word)));
            let active = entries.filter(|(_, entry)| entry.is_active());
            let clocks = active.map(|(clock, entry)| (clock, system.scale.view().bounds(entry)));
            let cuts = cuts.iter().map(|&id| system.cut(id));
            cover.frames.push(ClockFrame { clocks: clocks.collect(), cuts: cuts.collect() });
        }
        let clocks = &cover.frames[number as usize].clocks;
        let local = |clock| clocks.partition_point(|active| active.0 <= clock) as u16;
        let walls = system.pairs.iter().flat_map(|pair| pair.walls(cells));
        let walls = walls.map(|wall| wall.renamed(local)).collect();
        let bounds = [ClockBounds::ZERO].into_iter().chain(clocks.iter().map(|it| it.1)).collect();
        let shape = *self.shapes.entry(Shape { bounds, walls }).or_insert_with_key(|shape| {
            cover.shapes.push(shape.clone());
            cover.shapes.len() as u32 - 1
        });
        self.frame_shapes.extend(system.pairs.is_empty().then_some(shape));
        (number, shape)
    }
}

/// A reachability search. If it is complete, the states that it leaves go to `cover`.
pub(crate) fn reach_covering(
    space: Space<'_>,
    options: &ReachOptions,
    cover: Option<&mut Option<Arc<Cover>>>,
) -> Reached {
    // The checker would not find these representatives from its own successors.
    let cover = cover.filter(|_| space.system.exchanges.is_none());
    let Some(cover) = cover else { return reach(&space, options, space.budget) };
    let mut collector = Collector::new(space.system);
    let reached =
        reach_listing(&space, options, space.budget, &mut |state, name| collector.add(state, name));
    *cover = (reached.end == End::Exhausted).then(|| collector.cover.into());
    reached
}
