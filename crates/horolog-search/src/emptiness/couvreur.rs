//! Couvreur's search for an accepting strongly connected component, with subsumption.
//!
//! States are numbered as they are entered. There is no frame for each state: a partial component
//! is one root, with the edges that still leave it.
//!
//! When a component closes, each of its states is below another or has only successors that are
//! dead or below a member, by an edge with no colour that the component lacks. So no run from it
//! accepts. Under `Fin` conditions fewer colours may be better, so there every edge is followed
//! to its true target and logged, and the log is searched.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;

use super::emerson_lei::Knots;
use super::graph::{Edge, Graph, MAX_NODES};
use super::lasso::{Region, Witness};
use super::seeding::CycleSearch;
use super::{Fence, Finding, Problem, shuffled};
use crate::store::{ExtentId, Handle, Hash, KeyId, Marks, VACANT};
use crate::{Colours, Explorer, Limit, State, Stats, Successors};

/// In a mark: the state, which has no extent, is not entered yet, and the rest is the number of
/// the last state with a pending edge to it.
const AWAITED: u32 = MAX_NODES;
/// Stands for no state; it is never dead and never in a component.
const NOBODY: u32 = 0;
/// How many pending edges of each component are sifted when it merges into an older one.
const SIFTED: usize = 64;
/// A component with more pending edges than this follows the oldest first. Any order is right, and
/// this one keeps fewer edges waiting and meets large extents sooner.
const WIDE: usize = 1 << 13;
/// The same without extents, where going deep costs only memory and finds far cycles sooner.
const WIDE_PLAIN: usize = 1 << 19;
/// How far down a queue the table is prefetched.
const LOOK_AHEAD: usize = 6;

/// An edge that is yet to be followed.
#[derive(Clone, Copy)]
struct Pending {
    target: Handle,
    /// With [`AWAITED`], not the source but an older state with a pending edge to the same target.
    source: u32,
    colours: Colours,
}

/// A partial component: the live states from `number` up to the next root.
struct Root {
    number: u32,
    /// Whether it has an edge inside.
    cyclic: bool,
    /// Where its pending edges start.
    pending: usize,
    /// The colours of the edge into it.
    entry: Colours,
    /// The colours of the edges inside it.
    inner: Colours,
}

/// What is known of a successor that has to be entered.
struct Fresh {
    /// The youngest live state above it.
    cover: u32,
    /// Whether any state is below it.
    covers: bool,
}

pub(super) struct Couvreur<'a> {
    problem: Problem<'a>,
    /// Whether the condition has no `Fin`.
    monotone: bool,
    /// Whether a successor below a member of the topmost component may be skipped.
    skips_covered: bool,
    marks: Marks<'a>,
    /// The number of the next state.
    next: u32,
    forgotten: u64,
    dead: FixedBitSet,
    live: Vec<Range<u32>>,
    roots: Vec<Root>,
    pending: Vec<Pending>,
    /// More pending edges, of the component that holds the state with each number.
    queues: Vec<(u32, VecDeque<Pending>)>,
    /// For a state with an extent, a larger state, if one is known.
    larger: Vec<u32>,
    /// The live states below the successor that was last looked up.
    smaller: Vec<u32>,
    /// Those of the latest successors.
    hashes: Vec<Hash>,
    /// The live states that make others redundant when they die.
    prunes: BTreeMap<u32, KeyId>,
    /// Under `Fin` conditions, the edges between live states, with their sources.
    log: Vec<(u32, Edge)>,
    /// The log is searched whenever it has doubled, since a component may take long to close.
    log_limit: usize,
    /// The accepting states, if they are not the whole topmost component.
    knot: Option<FixedBitSet>,
}

impl<'a> Couvreur<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self {
            problem,
            monotone: problem.acceptance.fins() == 0,
            skips_covered: problem.skips_covered(),
            marks: Marks::new(problem.space.key_words(), problem.order()),
            next: VACANT + 1,
            forgotten: 0,
            dead: FixedBitSet::new(),
            live: Vec::new(),
            roots: Vec::new(),
            pending: Vec::new(),
            queues: Vec::new(),
            larger: Vec::new(),
            smaller: Vec::new(),
            hashes: Vec::new(),
            prunes: BTreeMap::new(),
            log: Vec::new(),
            log_limit: 64,
            knot: None,
        }
    }

    #[inline]
    fn is_dead(&self, number: u32) -> bool {
        self.dead.contains(number as usize)
    }

    /// The first number and the colours of the topmost component.
    #[inline]
    fn top(&self) -> (u32, Colours) {
        self.roots.last().map_or((u32::MAX, 0), |root| (root.number, root.inner))
    }

    /// Takes an edge from the topmost component to a live state.
    #[inline]
    fn link(&mut self, source: u32, target: u32, colours: Colours) -> Result<(), Finding> {
        if !self.monotone {
            self.log.push((source, Edge::new(target, colours, false)));
        }
        match self.roots.last() {
            Some(top) if top.number <= target && top.cyclic && colours & !top.inner == 0 => Ok(()),
            _ => self.merge(target, colours),
        }
    }

    fn merge(&mut self, target: u32, mut colours: Colours) -> Result<(), Finding> {
        let mut sift = self.pending.len();
        while let Some(root) = self.roots.pop_if(|root| root.number > target) {
            colours |= root.entry | root.inner;
            sift = root.pending.max(sift.saturating_sub(SIFTED));
        }
        let top = self.roots.last_mut().expect("a live state has a root");
        if !top.cyclic || colours & !top.inner != 0 {
            top.cyclic = true;
            top.inner |= colours;
            if self.problem.acceptance.holds(top.inner) {
                return Err(Finding::Cycle(top.inner));
            }
        }
        // One edge from a component to a state is enough.
        let mut kept = sift;
        for at in sift..self.pending.len() {
            let edge = self.pending[at];
            self.pending[kept] = edge;
            kept +=
                usize::from(edge.source < AWAITED + top.number || edge.colours & !top.inner != 0);
        }
        self.pending.truncate(kept);
        Ok(())
    }

    /// Takes an edge to a state with an extent as far as the known states allow.
    fn look_up(
        &mut self,
        source: u32,
        hash: Hash,
        state: State<'_>,
        colours: Colours,
    ) -> Result<Option<Fresh>, Finding> {
        let skips = self.skips_covered;
        let absorbs = |(first, inner): (u32, Colours), cover: u32| {
            skips && cover >= first && colours & !inner == 0
        };
        let top = self.top();
        let mut fresh = Fresh { cover: NOBODY, covers: false };
        let (mut settled, mut equal) = (false, None);
        self.smaller.clear();
        self.marks.scan(hash, state, |comparison, number| {
            let dead = self.dead.contains(number as usize);
            if !comparison.below {
                fresh.covers = true;
                self.smaller.extend((!dead).then_some(number));
            } else if dead || comparison.above || absorbs(top, number) {
                equal = (!dead && comparison.above).then_some(number);
                settled = true;
                return ControlFlow::Break(());
            } else {
                fresh.cover = fresh.cover.max(number);
            }
            ControlFlow::Continue(())
        });
        // Whatever a smaller state can do, the successor can, so that counts as a successor too.
        if let Some(target) = equal.or(self.smaller.iter().copied().min()) {
            self.link(source, target, colours)?;
        }
        Ok((!settled && !absorbs(self.top(), fresh.cover)).then_some(fresh))
    }

    /// Follows an edge to a state with an extent, and tells whether that is to be entered.
    fn admit(&mut self, edge: Pending, state: State<'_>) -> Result<bool, Finding> {
        let larger = self.larger.get(edge.source as usize).copied().unwrap_or(NOBODY);
        let superseded = self.is_dead(larger) || (self.monotone && larger >= self.top().0);
        let hash = Hash::of(state.key);
        let fresh =
            if superseded { None } else { self.look_up(edge.source, hash, state, edge.colours)? };
        let Some(Fresh { cover, covers }) = fresh else {
            self.marks.release(edge.target);
            return Ok(false);
        };
        self.marks.mark(hash, state.key, edge.target, self.next)?;
        if cover != NOBODY || !self.smaller.is_empty() {
            self.larger.resize(self.next as usize, NOBODY);
            self.larger.push(cover);
            self.smaller.iter().for_each(|&small| self.larger[small as usize] = self.next);
        }
        for (number, prunes) in [(cover, cover != NOBODY), (self.next, covers)] {
            if prunes {
                self.prunes.insert(number, edge.target.key);
            }
        }
        Ok(true)
    }

    /// The same for a state without an extent.
    #[inline]
    fn admit_plain(&mut self, edge: Pending, key: &[u64]) -> Result<bool, Finding> {
        let mark = self.marks.entry(Hash::of(key), key)?.1;
        let number = *mark as u32;
        if number == VACANT || number >= AWAITED {
            *mark = self.next.into();
            return Ok(true);
        }
        if !self.is_dead(number) {
            self.link(edge.source, number, edge.colours)?;
        }
        Ok(false)
    }

    /// Makes the next state a component of its own.
    #[inline]
    fn open(&mut self, edge: Pending) -> Result<u32, Finding> {
        let number = self.next;
        self.next += 1;
        if self.next == MAX_NODES {
            return Err(Limit::Capacity.into());
        }
        self.problem.tick(number.into())?;
        if !self.monotone && edge.source != NOBODY {
            if self.log.len() >= self.log_limit {
                self.log_limit = 2 * self.log.len();
                self.search_log(0)?;
            }
            self.log.push((edge.source, Edge::new(number, edge.colours, false)));
        }
        match self.live.last_mut() {
            Some(span) if span.end == number => span.end += 1,
            _ => self.live.push(number..number + 1),
        }
        let pending = self.pending.len();
        self.roots.push(Root { number, cyclic: false, pending, entry: edge.colours, inner: 0 });
        Ok(number)
    }

    /// Takes an edge of the state just entered if its target is known, and else puts it off.
    #[inline]
    fn offer(
        &mut self,
        mut source: u32,
        hash: Hash,
        state: State<'_>,
        colours: Colours,
    ) -> Result<(), Finding> {
        if !state.extent.is_empty() {
            if self.look_up(source, hash, state, colours)?.is_some() {
                let target = self.marks.hold(hash, state)?;
                self.pending.push(Pending { target, source, colours });
            }
            return Ok(());
        }
        let (first, inner) = self.top();
        let (key, mark) = self.marks.entry(hash, state.key)?;
        let known = *mark as u32;
        if known != VACANT && known < AWAITED {
            return if self.is_dead(known) { Ok(()) } else { self.link(source, known, colours) };
        }
        if self.monotone {
            if known >= AWAITED + first && colours & !inner == 0 {
                return Ok(());
            }
            *mark = (AWAITED + source).into();
            source = source.max(known);
        }
        let target = Handle { key, extent: ExtentId::EMPTY };
        self.pending.push(Pending { target, source, colours });
        Ok(())
    }

    /// An edge that leaves the topmost component, after closing those that have none.
    #[inline]
    fn next_edge(&mut self) -> Result<Option<Pending>, Finding> {
        while let Some(&Root { number, pending, .. }) = self.roots.last() {
            let mut queue = self.queues.last_mut().filter(|(first, _)| *first >= number);
            let segment = &self.pending[pending..];
            let plain = || { segment[segment.len() - 1].target.extent } == ExtentId::EMPTY;
            if queue.is_none() && segment.len() > WIDE && (segment.len() > WIDE_PLAIN || !plain()) {
                queue = Some(self.queues.push_mut((number, VecDeque::new())));
            }
            if let Some((_, queue)) = queue {
                queue.extend(self.pending.drain(pending..));
                if let Some(soon) = queue.get(LOOK_AHEAD) {
                    self.marks.prefetch(self.marks.hash(soon.target.key));
                }
                match queue.pop_front() {
                    None => _ = self.queues.pop(),
                    edge => return Ok(edge),
                }
            } else if self.pending.len() > pending {
                break;
            } else {
                self.close()?;
            }
        }
        Ok(self.pending.pop())
    }

    /// Declares the topmost component dead, unless a part of it accepts.
    fn close(&mut self) -> Result<(), Finding> {
        let (first, inner) = self.top();
        if !self.monotone {
            let older = self.log.iter().rposition(|(_, edge)| edge.target() < first);
            let start = older.map_or(0, |at| at + 1);
            if self.log.len() > start + 1 && self.problem.acceptance.may_hold_within(inner) {
                self.search_log(start)?;
            }
            self.log.truncate(start);
        }
        self.roots.pop();
        if self.dead.len() < self.next as usize {
            self.dead.grow(2 * self.next as usize);
        }
        while let Some(span) = self.live.pop_if(|span| span.end > first) {
            self.dead.insert_range(span.start.max(first) as usize..span.end as usize);
            self.live.extend((span.start < first).then_some(span.start..first));
        }
        while let Some(last) = self.prunes.last_entry().filter(|last| *last.key() >= first) {
            let (number, key) = last.remove_entry();
            self.forgotten += self.marks.prune(key, number, |n| self.dead.contains(n as usize));
        }
        Ok(())
    }

    /// Looks for an accepting cycle among the logged edges from `start` on.
    fn search_log(&mut self, start: usize) -> Result<(), Finding> {
        let log = &self.log[start..];
        // The live states that these edges can lead to, renumbered without gaps.
        let first = log.iter().map(|(_, edge)| edge.target()).min().unwrap_or(self.next);
        let mut count = 0;
        let spans: Vec<(u32, u32)> = (self.live.iter())
            .skip(self.live.partition_point(|span| span.end <= first))
            .map(|span| {
                let (start, place) = (span.start.max(first), count);
                count += span.end - start;
                (start, place)
            })
            .collect();
        let place = |number: u32| {
            let (start, place) = spans[spans.partition_point(|span| span.0 <= number) - 1];
            place + number - start
        };
        let edges = log.iter().filter(|(source, _)| *source >= first).map(|&(source, edge)| {
            (place(source), Edge::new(place(edge.target()), edge.colours, false))
        });
        let graph = Graph::gather(count as usize, edges);
        let knot =
            Knots::new(&graph, &|_| true, self.problem.budget).any(self.problem.acceptance)?;
        let Some(knot) = knot else { return Ok(()) };
        let numbers = knot.nodes.iter().map(|&node| {
            let (start, place) = spans[spans.partition_point(|span| span.1 <= node) - 1];
            (start + node - place) as usize
        });
        self.knot = Some(numbers.collect());
        Err(Finding::Cycle(knot.colours))
    }
}

impl CycleSearch for Couvreur<'_> {
    fn search(
        &mut self,
        explorer: &mut dyn Explorer,
        seed: State<'_>,
        fence: Fence<'_>,
        scratch: &mut (Vec<u64>, Successors),
    ) -> Result<(), Finding> {
        let (words, successors) = scratch;
        let target = self.marks.hold(Hash::of(seed.key), seed)?;
        self.pending.push(Pending { target, source: NOBODY, colours: 0 });
        loop {
            let Some(edge) = self.next_edge()? else { return Ok(()) };
            let state = self.marks.load(edge.target, words);
            let enters = match state.extent {
                [] => self.admit_plain(edge, state.key)?,
                _ => self.admit(edge, state)?,
            };
            if !enters {
                continue;
            }
            let source = self.open(edge)?;
            successors.clear();
            Finding::of(explorer.expand(state, None, successors))?;
            self.marks.prefetch_all(successors, &mut self.hashes);
            for at in shuffled(successors.len(), source.into()) {
                let next = successors.get(at);
                if !fence.is_some_and(|fence| fence(next.state)) {
                    self.offer(source, self.hashes[at], next.state, next.colours)?;
                }
            }
        }
    }

    fn stats(&self) -> Stats {
        let visited = u64::from(self.next - VACANT - 1);
        Stats { visited, stored: visited - self.forgotten }
    }
}

impl Witness for Couvreur<'_> {
    fn below(&self, state: State<'_>, region: Region) -> Option<Vec<u64>> {
        self.marks.below(state, |number| {
            let live = number < AWAITED && !self.is_dead(number);
            live && match (region, &self.knot) {
                (Region::Approach, _) => true,
                (Region::Component, Some(knot)) => knot.contains(number as usize),
                (Region::Component, None) => number >= self.top().0,
            }
        })
    }
}
