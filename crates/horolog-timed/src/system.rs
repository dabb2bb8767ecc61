//! A program set up for one search: its clock bounds as tables, its key layout and its lane.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use horolog_model::Diagnostic;
use horolog_search::{Comparison, Order};
use horolog_zone::{Constraint, Kernels, Lane};

use crate::analysis::clock_bounds::{Demand, LocationNeeds};
use crate::analysis::needs::Needs;
use crate::code::Layout;
use crate::cuts::{CutId, Pair, cut_ids};
use crate::entry::{Entry, Scale};
use crate::firing::Firing;
use crate::program::{EdgeNo, Program};
use crate::reduce::stubborn::Stubborn;
use crate::reduce::symmetry::Exchanges;
use crate::step::{Hope, Knowledge};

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

/// A process's entries for one clock: its location cell, and where they start in
/// [`System::entries`].
#[derive(Clone, Copy)]
struct Column {
    cell: u32,
    start: u32,
}

/// Who cares about one clock. Most clocks belong to one process.
#[derive(Clone)]
struct Users {
    /// The first one's entries also hold what is needed everywhere.
    first: Column,
    others: Vec<Column>,
}

pub(crate) struct System<'a> {
    pub program: &'a Program<'a>,
    pub layout: Layout,
    pub kernels: Kernels,
    /// The quick way to the successors of a net.
    pub firing: Option<Firing>,
    /// Which steps may be left out, if any.
    pub stubborn: Option<Stubborn>,
    /// 1 in an initial state that breaks an invariant and cannot wait until it holds.
    pub stuck_cell: usize,
    pub scale: Scale,
    users: Vec<Users>,
    entries: Vec<Entry>,
    /// For each edge, the clocks whose entry it changes.
    touched: Vec<Range<u32>>,
    touched_clocks: Vec<u16>,
    /// For each edge, whether its effect on the shape is always the same.
    pub steady: Vec<bool>,
    /// For each process, the clocks whose entries depend on its location.
    pub clocks_of: Vec<Vec<u16>>,
    /// Whether a state's locations alone say how time passes in it, and no diagonal cuts its zone.
    pub has_plain_timing: bool,
    pub knowledge: Knowledge,
    pub hope: Option<Hope>,
    pub pairs: Vec<Pair>,
    /// The cuts that matter at each location of each process, and everywhere.
    pub cuts_at: Vec<Vec<Vec<CutId>>>,
    pub cuts_everywhere: Vec<CutId>,
    /// Set once a stopped clock has made some zone larger than the truth.
    pub approximate: AtomicBool,
    /// If there are any, searches see only the representatives of states.
    pub exchanges: Option<Exchanges>,
}

/// The first lane to try, or why none will do.
fn narrowest_lane(needs: &LocationNeeds) -> Result<Lane, String> {
    let magnitude = needs.iter().map(Needs::magnitude).fold(0, i64::max);
    Lane::for_constant(magnitude).ok_or_else(|| {
        format!("a clock is compared with {magnitude}; the limit is {}", Lane::I64.max_constant())
    })
}

/// Ranks all bounds and ceilings that occur, or says why it cannot.
fn scale(program: &Program<'_>, needs: &LocationNeeds, demand: &Demand) -> Result<Scale, String> {
    let bounds = needs.iter().flat_map(|needs| needs.bounds.values());
    let constants = bounds.flat_map(|bounds| [bounds.lower, bounds.upper]);
    let ceilings = program.locations.iter().flatten().flat_map(|at| &at.ceilings);
    let ceilings = ceilings.chain(&demand.ceilings).map(|ceiling| ceiling.bound);
    Scale::new(constants.collect(), ceilings.collect())
        .ok_or_else(|| "clocks are compared with more than 2,000,000 different constants".into())
}

impl<'a> System<'a> {
    pub fn new(
        program: &'a Program<'a>,
        demand: &Demand,
        widths: Widths,
    ) -> Result<Self, Diagnostic> {
        let network = program.network;
        let mut needs = program.clock_facts.solve(demand)?;
        needs.iter_mut().for_each(|needs| needs.complete(demand.exact && demand.hope.is_none()));
        let refuse = |message| Diagnostic::new(network.processes[0].span, message);
        let lane = narrowest_lane(&needs).map_err(refuse)?;
        let scale = scale(program, &needs, demand).map_err(refuse)?;

        let mut layout = Layout::new(network, &program.values, widths.elastic_bits);
        let kept = network.rules.broken_start == horolog_model::BrokenStart::Kept;
        let stuck_cell = layout.add(1 + usize::from(kept));
        let pairs = Pair::all(&needs, &mut layout);
        let cut_ids = |needs: &Needs| cut_ids(&pairs, needs);

        // A search may watch the model with clocks of its own, numbered after the model's.
        let last = needs.everywhere.bounds.keys().last().map_or(0, |&clock| usize::from(clock));
        // A clock that no process cares about has the same entry whatever the stuck cell holds.
        let nobody =
            Users { first: Column { cell: stuck_cell as u32, start: 0 }, others: Vec::new() };
        let mut system = Self {
            program,
            kernels: Kernels::new(lane.max(widths.lane)),
            firing: Firing::new(network, &layout),
            stubborn: None,
            stuck_cell,
            scale,
            users: vec![nobody; network.clocks.len().max(last) + 1],
            entries: vec![Entry::BLANK; 2],
            touched: Vec::new(),
            touched_clocks: Vec::new(),
            steady: Vec::new(),
            clocks_of: Vec::new(),
            has_plain_timing: program.with_invariant_code.is_empty()
                && program.with_urgent_sends.is_empty()
                && pairs.is_empty(),
            knowledge: Knowledge::default(),
            hope: demand.hope.clone(),
            cuts_at: needs.at.iter().map(|at| at.iter().map(cut_ids).collect()).collect(),
            cuts_everywhere: cut_ids(&needs.everywhere),
            pairs,
            layout,
            approximate: AtomicBool::new(false),
            exchanges: None,
        };
        system.tabulate_all(&needs, &demand.ceilings);
        Ok(system)
    }

    /// Fills in the entries, and what each edge does to them. `ceilings` hold everywhere.
    fn tabulate_all(&mut self, needs: &LocationNeeds, ceilings: &[Constraint]) {
        let mut everywhere = vec![Entry::BLANK; self.users.len()];
        everywhere[0] = Entry::ZERO;
        self.enter(&needs.everywhere, ceilings, |clock, entry| {
            everywhere[usize::from(clock)] = everywhere[usize::from(clock)].join(entry);
        });
        for (at, process) in needs.at.iter().zip(0..) {
            self.tabulate(process, at, &everywhere);
        }
        for (users, entry) in
            self.users.iter_mut().zip(everywhere).filter(|(users, _)| users.first.start == 0)
        {
            users.first.start = self.entries.len() as u32;
            self.entries.extend([entry; 2]);
        }
        let own = |&clock: &u16| self.users[usize::from(clock)].others.is_empty();
        let steady = |edge| self.touched(EdgeNo(edge)).iter().all(own);
        self.steady = (0..self.program.edges.len() as u32).map(steady).collect();
    }

    fn enter(&self, needs: &Needs, ceilings: &[Constraint], mut add: impl FnMut(u16, Entry)) {
        needs.bounds.iter().for_each(|(&clock, &bounds)| add(clock, self.scale.of_bounds(bounds)));
        ceilings.iter().for_each(|ceiling| add(ceiling.left, self.scale.of_ceiling(ceiling.bound)));
    }

    fn tabulate(&mut self, process: u32, at: &[Needs], everywhere: &[Entry]) {
        let program = self.program;
        let mut columns = std::collections::BTreeMap::new();
        for (location, needs) in at.iter().enumerate() {
            self.enter(
                needs,
                &program.locations[process as usize][location].ceilings,
                |clock, entry| {
                    let column = columns
                        .entry(clock)
                        .or_insert_with(|| vec![everywhere[usize::from(clock)]; at.len()]);
                    column[location] = column[location].join(entry);
                },
            );
        }
        for edge in &program.network.processes[process as usize].edges {
            let first = self.touched_clocks.len() as u32;
            let changed =
                columns.iter().filter(|(_, at)| at[edge.source.index()] != at[edge.target.index()]);
            self.touched_clocks.extend(changed.map(|(&clock, _)| clock));
            self.touched.push(first..self.touched_clocks.len() as u32);
        }
        let varying = columns.iter().filter(|(_, at)| at.iter().any(|&entry| entry != at[0]));
        self.clocks_of.push(varying.map(|(&clock, _)| clock).collect());
        for (clock, entries) in columns {
            let column = Column {
                cell: program.location_cell(process) as u32,
                start: self.entries.len() as u32,
            };
            self.entries.extend(entries);
            match &mut self.users[usize::from(clock)] {
                users if users.first.start == 0 => users.first = column,
                users => users.others.push(column),
            }
        }
    }

    /// The number of clocks, without clock 0.
    pub fn clocks(&self) -> usize {
        self.users.len() - 1
    }

    /// What the locations in `cells` say about a clock.
    #[inline(always)]
    pub fn entry(&self, clock: u16, cells: &[i64]) -> Entry {
        let users = &self.users[usize::from(clock)];
        let of = |column: &Column| {
            self.entries[column.start as usize + cells[column.cell as usize] as usize]
        };
        let mut entry = of(&users.first);
        for other in &users.others {
            entry = entry.join(of(other));
        }
        entry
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

    fn signature_beside(&self, extent: &[u64], pivot: &[u64]) -> u128 {
        self.kernels.signature_beside(extent, pivot)
    }
}
