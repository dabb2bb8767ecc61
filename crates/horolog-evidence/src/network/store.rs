//! The nodes of an invariant, and the search for those that cover a successor.

use smallvec::SmallVec;

use super::bound::Bound;
use super::fault::{Result, Stop, heed, rejected, require};
use super::frame::Frame;
use super::graph::Targets;
use super::keys::{Keys, Layout};
use super::model::Model;
use super::question::{Case, Colours};
use super::record::{Nodes, Opening, Record};
use super::simulation::Class;
use super::zone::Zone;

/// A symbolic state of the invariant.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    signature: u64,
    number: u64,
    class: usize,
}

/// The nodes of one discrete state.
pub(crate) struct Bucket {
    frame: usize,
    pub nodes: SmallVec<[Node; 1]>,
}

/// An invariant.
pub(crate) struct Store {
    pub layout: Layout,
    pub case: Option<Case>,
    pub period: i64,
    pub keys: Keys,
    /// By the number of their key.
    pub buckets: Vec<Bucket>,
    frames: Vec<Frame>,
    classes: Vec<Class>,
    /// For each zone of the file that is not empty, its node under a frame without cuts.
    zones: Vec<Option<Node>>,
    /// The same by frame and zone, for the other frames.
    walled: foldhash::HashMap<(usize, usize), Node>,
}

impl Store {
    pub fn new(opening: &Opening, model: &Model<'_>, case: Option<Case>) -> Result<Self> {
        require(opening.period > 0, "the period of the extra clock is not positive")?;
        let layout = Layout::new(opening, model)?;
        let keys = Keys::new(layout.words());
        let (buckets, frames, classes, zones, walled) = Default::default();
        Ok(Self {
            layout,
            case,
            period: opening.period,
            keys,
            buckets,
            frames,
            classes,
            zones,
            walled,
        })
    }

    /// The numbers of the longest list of nodes: a batch, and then the rest of one discrete state,
    /// which has each zone at most once.
    pub fn room_for_nodes(&self) -> usize {
        (Nodes::BATCH + self.zones.len()) * (self.layout.words() + 3)
    }

    /// Takes in a record, or gives it back if it is no part of an invariant.
    pub fn absorb(&mut self, record: Record, model: &Model<'_>) -> Result<Option<Record>> {
        match record {
            Record::Frame(frame) => self.frames.push(Frame::new(&frame, model.ticker())?),
            Record::Zone(codes) => self.add_zone(&codes, model)?,
            Record::Nodes(nodes) => self.add_nodes(nodes)?,
            other => return Ok(Some(other)),
        }
        Ok(None)
    }

    fn add_class(&mut self, class: Class) -> Node {
        let node = Node { signature: class.signature(), number: 0, class: self.classes.len() };
        self.classes.push(class);
        node
    }

    fn add_zone(&mut self, codes: &[i64], model: &Model<'_>) -> Result<()> {
        let dim = codes.len().isqrt();
        require(dim * dim == codes.len(), "a zone's matrix is not square")?;
        // Closing a matrix takes cubic time, and cannot be stopped.
        require(dim <= model.ticker() + 1, "a zone has more clocks than the model")?;
        let entries = codes.iter().map(|&code| Bound::decode(code)).collect::<Result<_>>()?;
        let zone = Zone::closed(dim, entries)?.filter(|_| dim > 0);
        let node = zone.map(|zone| self.add_class(Class::uncut(zone)));
        self.zones.push(node);
        Ok(())
    }

    /// The node of a zone under a frame, unless the zone is empty.
    fn node(&mut self, frame: usize, zone: usize) -> Result<Option<Node>> {
        let known = self.frames.get(frame).zip(self.zones.get(zone));
        let (shape, &node) = known.ok_or_else(|| rejected("a node's frame or zone is unknown"))?;
        let Some(node) = node else { return Ok(None) };
        let matrix = &self.classes[node.class].zone;
        require(matrix.entries().len() == shape.dim().pow(2), "a zone does not fit its frame")?;
        if shape.cuts.is_empty() {
            return Ok(Some(node));
        }
        if !self.walled.contains_key(&(frame, zone)) {
            let node = self.add_class(Class::new(shape, matrix.clone())?);
            self.walled.insert((frame, zone), node);
        }
        Ok(Some(self.walled[&(frame, zone)]))
    }

    fn add_nodes(&mut self, Nodes { mut keys, frames, zones, numbers }: Nodes) -> Result<()> {
        let numbered = if self.case.is_some() { zones.len() } else { 0 };
        let fits = keys.len() == zones.len() * self.layout.words() && numbers.len() == numbered;
        require(fits && frames.len() == zones.len(), "the lists of the nodes differ in length")?;
        for (at, (key, &zone)) in keys.chunks_mut(self.layout.words()).zip(&zones).enumerate() {
            let frame = frames[at] as usize;
            let node = self.node(frame, zone as usize)?;
            let number = numbers.get(at).copied().unwrap_or(0);
            let is_needed = self.case.is_none_or(|case| case.inf & lacking(number) != 0);
            require(is_needed, "a node's number names a colour that acceptance does not need")?;
            self.layout.tidy(key);
            let bucket = self.keys.add(key);
            if bucket == self.buckets.len() {
                self.buckets.push(Bucket { frame, nodes: SmallVec::new() });
            }
            require(self.buckets[bucket].frame == frame, "a discrete state has two frames")?;
            self.buckets[bucket].nodes.extend(node.map(|node| Node { number, ..node }));
        }
        Ok(())
    }

    pub fn frame(&self, bucket: &Bucket) -> &Frame {
        &self.frames[bucket.frame]
    }

    pub fn class(&self, node: &Node) -> &Class {
        &self.classes[node.class]
    }
}

/// The colour that no edge between two nodes with this number has.
fn lacking(number: u64) -> Colours {
    1 << (number % 64)
}

/// Demands that the invariant covers the edges that leave one node.
pub(crate) struct Cover<'s> {
    store: &'s Store,
    model: &'s Model<'s>,
    /// `None` before the initial states.
    source: Option<&'s Node>,
    target: Option<&'s Bucket>,
    stop: Stop<'s>,
}

impl<'s> Cover<'s> {
    pub fn new(
        store: &'s Store,
        model: &'s Model<'s>,
        source: Option<&'s Node>,
        stop: Stop<'s>,
    ) -> Self {
        Self { store, model, source, target: None, stop }
    }

    /// Whether the numbering lets an edge with these colours lead to a node. Along edges without a
    /// colour that has to die out, numbers never rise, and stay only where a needed one is lacking.
    #[inline]
    fn may_enter(&self, node: &Node, colours: Colours) -> bool {
        let (Some(case), Some(source)) = (self.store.case, self.source) else { return true };
        colours & case.fin != 0
            || node.number < source.number
            || node.number == source.number && colours & lacking(node.number) == 0
    }

    /// Whether the bucket's nodes that may be entered simulate all of a zone, alone or together.
    fn covers(&self, bucket: &Bucket, zone: Zone, colours: Colours) -> Result<bool> {
        let frame = self.store.frame(bucket);
        // Pieces that are still to be covered, each with the first node that may cut it further.
        let mut open = SmallVec::<[_; 1]>::from_buf([(zone, 0)]);
        'pieces: while let Some((zone, first)) = open.pop() {
            let needs = if bucket.nodes.len() > 4 { frame.signature(&zone)? } else { 0 };
            for node in &bucket.nodes {
                if needs & !node.signature == 0
                    && self.may_enter(node, colours)
                    && self.store.class(node).covers(frame, &zone)?
                {
                    continue 'pieces;
                }
            }
            heed(self.stop)?;
            let rest = bucket.nodes.iter().enumerate().skip(first);
            for (at, node) in rest.filter(|(_, node)| self.may_enter(node, colours)) {
                let escapes = self.store.class(node).escapes(frame, &zone)?;
                if !escapes.contains(&zone) {
                    open.extend(escapes.into_iter().map(|piece| (piece, at + 1)));
                    continue 'pieces;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }
}

/// This is the one place where a successor is looked up.
impl Targets for Cover<'_> {
    #[inline]
    fn frame(&mut self, key: Option<&[u64]>, cells: &[i64]) -> Result<&Frame> {
        self.target =
            key.and_then(|key| self.store.keys.find(key)).map(|at| &self.store.buckets[at]);
        let state = || self.model.describe_state(cells);
        let lack = || rejected(format!("the invariant lacks the state ({})", state()));
        Ok(self.store.frame(self.target.ok_or_else(lack)?))
    }

    #[inline]
    fn take(&mut self, zone: Zone, colours: Colours) -> Result<()> {
        let bucket = self.target.expect("a frame comes before its zones");
        let lack = match self.store.case {
            Some(_) => "no node with a fit number covers the clock values that are reached",
            None => "the invariant does not cover the clock values that are reached",
        };
        require(self.covers(bucket, zone, colours)?, lack)
    }
}
