//! A program set up for one search: its clock bounds as tables, its key layout and its lane.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use horolog_model::Diagnostic;
use horolog_search::{Comparison, Order};
use horolog_zone::{Bound, ClockBounds, Constraint, Kernels, Lane};

use crate::analysis::clock_bounds::Demand;
use crate::analysis::needs::{Needs, PRESENT};
use crate::code::Layout;
use crate::firing::Firing;
use crate::program::{EdgeNo, Program};

/// How much room bounds and values get. A search that finds it too little starts again with more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widths {
    pub lane: Lane,
    pub elastic_bits: u32,
}

impl Default for Widths {
    fn default() -> Self {
        Self { lane: Lane::I8, elastic_bits: 1 }
    }
}

/// What the locations say about one clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub bounds: ClockBounds,
    /// The tightest constant upper bound among the invariants.
    pub ceiling: Bound,
}

impl Entry {
    pub const BLANK: Self = Self { bounds: ClockBounds::INACTIVE, ceiling: Bound::INFINITE };
}

/// Who cares about one clock.
#[derive(Clone)]
struct Users {
    everywhere: Entry,
    /// A process's location cell, and where its entries start in [`System::entries`].
    processes: Vec<(u32, u32)>,
}

/// The cuts on one difference of clocks, and the two cells of the key that say between which of
/// them a zone lies: each holds a position in `cuts` from 1, or 0 for none.
pub(crate) struct Pair {
    pub cuts: Vec<Constraint>,
    pub holds_cell: usize,
    pub fails_cell: usize,
}

/// A cut, as its pair and its position there.
pub(crate) type CutId = (u32, u32);

pub(crate) struct System<'a> {
    pub program: &'a Program<'a>,
    pub layout: Layout,
    pub kernels: Kernels,
    /// The quick way to the successors of a net.
    pub firing: Option<Firing>,
    /// 1 in an initial state that breaks an invariant and cannot wait until it holds.
    pub stuck_cell: usize,
    users: Vec<Users>,
    entries: Vec<Entry>,
    /// For each edge, the clocks whose entry it changes.
    touched: Vec<Range<u32>>,
    touched_clocks: Vec<u16>,
    pub pairs: Vec<Pair>,
    /// The cuts that matter at each location of each process, and everywhere.
    pub cuts_at: Vec<Vec<Vec<CutId>>>,
    pub cuts_everywhere: Vec<CutId>,
    /// Set once a stopped clock has made some zone larger than the truth.
    pub approximate: AtomicBool,
}

impl<'a> System<'a> {
    pub fn new(
        program: &'a Program<'a>,
        demand: &Demand,
        widths: Widths,
    ) -> Result<Self, Diagnostic> {
        let network = program.network;
        let mut needs = program.clock_facts.solve(demand)?;
        let mut magnitude = 0;
        let mut cuts = std::collections::BTreeSet::new();
        for needs in needs.at.iter_mut().flatten().chain([&mut needs.everywhere]) {
            for cut in needs.cuts.clone() {
                needs.bound(cut.left, PRESENT);
                needs.bound(cut.right, PRESENT);
                magnitude = magnitude.max(cut.bound.constant().abs());
                cuts.insert(cut);
            }
            for bounds in needs.bounds.values_mut() {
                let larger = bounds.lower.max(bounds.upper);
                magnitude = magnitude.max(larger);
                *bounds = if demand.exact { ClockBounds::both(larger) } else { *bounds };
            }
        }
        let Some(lane) = Lane::for_constant(magnitude) else {
            let message = format!(
                "a clock is compared with {magnitude}; the limit is {}",
                Lane::I64.max_constant()
            );
            return Err(Diagnostic::new(network.processes[0].span, message));
        };

        let mut layout = Layout::new(network, &program.values, widths.elastic_bits);
        let kept = network.rules.broken_start == horolog_model::BrokenStart::Kept;
        let stuck_cell = layout.add(1 + usize::from(kept));
        let cuts: Vec<_> = cuts.into_iter().collect();
        let pairs: Vec<_> = (cuts.chunk_by(|a, b| (a.left, a.right) == (b.left, b.right)))
            .map(|cuts| Pair {
                cuts: cuts.to_vec(),
                holds_cell: layout.add(cuts.len() + 1),
                fails_cell: layout.add(cuts.len() + 1),
            })
            .collect();
        let cut_ids = |needs: &Needs| -> Vec<CutId> {
            let id = |cut: &Constraint| {
                let pair = pairs.partition_point(|pair| pair.cuts[0] <= *cut) - 1;
                (pair as u32, pairs[pair].cuts.partition_point(|known| known < cut) as u32)
            };
            needs.cuts.iter().map(id).collect()
        };

        // A search may watch the model with clocks of its own, numbered after the model's.
        let last = needs.everywhere.bounds.keys().last().map_or(0, |&clock| usize::from(clock));
        let blank = Users { everywhere: Entry::BLANK, processes: Vec::new() };
        let mut system = Self {
            program,
            kernels: Kernels::new(lane.max(widths.lane)),
            firing: Firing::new(network, &layout),
            stuck_cell,
            users: vec![blank; network.clocks.len().max(last) + 1],
            entries: Vec::new(),
            touched: Vec::new(),
            touched_clocks: Vec::new(),
            cuts_at: needs.at.iter().map(|at| at.iter().map(cut_ids).collect()).collect(),
            cuts_everywhere: cut_ids(&needs.everywhere),
            pairs,
            layout,
            approximate: AtomicBool::new(false),
        };
        for (&clock, &bounds) in &needs.everywhere.bounds {
            system.users[usize::from(clock)].everywhere.bounds = bounds;
        }
        for (at, process) in needs.at.iter().zip(0..) {
            system.tabulate(process, at);
        }
        Ok(system)
    }

    fn tabulate(&mut self, process: u32, at: &[Needs]) {
        let program = self.program;
        let mut starts = std::collections::BTreeMap::new();
        for (location, needs) in at.iter().enumerate() {
            for (&clock, &bounds) in &needs.bounds {
                let start = *starts.entry(clock).or_insert_with(|| {
                    let (cell, start) = (program.location_cell(process), self.entries.len());
                    self.users[usize::from(clock)].processes.push((cell as u32, start as u32));
                    self.entries.resize(start + at.len(), Entry::BLANK);
                    start
                });
                self.entries[start + location].bounds = bounds;
            }
            for ceiling in &program.locations[process as usize][location].ceilings {
                let entry = &mut self.entries[starts[&ceiling.left] + location];
                entry.ceiling = entry.ceiling.min(ceiling.bound);
            }
        }
        for edge in &program.network.processes[process as usize].edges {
            let first = self.touched_clocks.len() as u32;
            let (source, target) = (edge.source.index(), edge.target.index());
            let differs =
                |start: usize| self.entries[start + source] != self.entries[start + target];
            let clocks = starts.iter().filter(|&(_, &start)| differs(start));
            self.touched_clocks.extend(clocks.map(|(&clock, _)| clock));
            self.touched.push(first..self.touched_clocks.len() as u32);
        }
    }

    /// Keeps a clock of the search's own below a bound in every state.
    pub fn cap_everywhere(&mut self, ceiling: Constraint) {
        self.users[usize::from(ceiling.left)].everywhere.ceiling = ceiling.bound;
    }

    /// The number of clocks, without clock 0.
    pub fn clocks(&self) -> usize {
        self.users.len() - 1
    }

    /// What the locations in `cells` say about a clock.
    #[inline]
    pub fn entry(&self, clock: u16, cells: &[i64]) -> Entry {
        let users = &self.users[usize::from(clock)];
        users.processes.iter().fold(users.everywhere, |all, &(cell, start)| {
            let one = &self.entries[start as usize + cells[cell as usize] as usize];
            Entry { bounds: all.bounds.join(one.bounds), ceiling: all.ceiling.min(one.ceiling) }
        })
    }

    #[inline]
    pub fn touched(&self, edge: EdgeNo) -> &[u16] {
        let range = &self.touched[edge.0 as usize];
        &self.touched_clocks[range.start as usize..range.end as usize]
    }
}

impl Order for System<'_> {
    #[inline]
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        let (below, above) = self.kernels.compare(a, b);
        Comparison { below, above }
    }

    fn signature(&self, extent: &[u64]) -> u128 {
        self.kernels.signature(extent)
    }
}
