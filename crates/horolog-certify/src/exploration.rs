//! The nodes of the checker's graph, as a search meets them.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use horolog_evidence::network::{
    Class, ClockBounds, Colours, Fault, Frame, FrameRecord, Graph, Keys, Nodes, Record, Result,
    Setting, Targets, Watch, Zone,
};
use horolog_timed::Frames;

use crate::cover::frame_record;

/// An edge, with the number of its target's key.
pub(crate) struct Arrival {
    pub state: usize,
    pub zone: Zone,
    pub colours: Colours,
}

pub(crate) struct Node {
    pub state: usize,
    pub class: Class,
    signature: u64,
    /// Set once all that it leads to has a number.
    pub number: Option<u64>,
}

pub(crate) struct State {
    frame: usize,
    /// Its nodes, but for those that were dropped for a larger one.
    pub nodes: Vec<usize>,
}

pub(crate) struct Exploration<'a> {
    setting: Setting<'a>,
    bounds: &'a Frames,
    /// The keys of the states that keep the extra clock.
    timed: &'a HashSet<Vec<u64>>,
    pub keys: Keys,
    pub states: Vec<State>,
    pub nodes: Vec<Node>,
    frames: Vec<Rc<Frame>>,
    frame_numbers: HashMap<FrameRecord, usize>,
    /// By the locations, whether the run rests and whether the extra clock is kept.
    frames_at: HashMap<(Vec<i64>, bool, bool), usize>,
    target: usize,
    arrivals: Vec<Arrival>,
    /// Set when a value was too large for its field.
    pub is_narrow: bool,
}

impl<'a> Exploration<'a> {
    pub fn new(setting: Setting<'a>, bounds: &'a Frames, timed: &'a HashSet<Vec<u64>>) -> Self {
        Self {
            setting,
            bounds,
            timed,
            keys: Keys::new(setting.layout.words()),
            states: Vec::new(),
            nodes: Vec::new(),
            frames: Vec::new(),
            frame_numbers: HashMap::default(),
            frames_at: HashMap::default(),
            target: 0,
            arrivals: Vec::new(),
            is_narrow: false,
        }
    }

    pub fn start(&mut self) -> Result<Vec<Arrival>> {
        Graph::start(self.setting, self)?;
        Ok(std::mem::take(&mut self.arrivals))
    }

    pub fn expand(&mut self, graph: &mut Graph<'_>, node: usize) -> Result<Vec<Arrival>> {
        let Node { state, class, .. } = &self.nodes[node];
        let (key, zone) = (self.keys.get(*state).to_vec(), class.zone.clone());
        let frame = self.frames[self.states[*state].frame].clone();
        graph.expand(&key, &frame, &zone, self)?;
        Ok(std::mem::take(&mut self.arrivals))
    }

    fn frame_of(&self, state: usize) -> &Frame {
        &self.frames[self.states[state].frame]
    }

    /// The newest node that covers an arrival and is `wanted`.
    pub fn cover(
        &self,
        it: &Arrival,
        wanted: impl Fn(&Node) -> Result<bool>,
    ) -> Result<Option<usize>> {
        let frame = self.frame_of(it.state);
        let needs = frame.signature(&it.zone)?;
        for &number in self.states[it.state].nodes.iter().rev() {
            let node = &self.nodes[number];
            if needs & !node.signature == 0 && node.class.covers(frame, &it.zone)? && wanted(node)?
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// The node that an arrival would make.
    pub fn node(&self, it: &Arrival) -> Result<Node> {
        let class = Class::new(self.frame_of(it.state), it.zone.clone())?;
        Ok(Node { state: it.state, signature: class.signature(), class, number: None })
    }

    /// Whether one node covers another of its state.
    pub fn includes(&self, larger: &Node, smaller: &Node) -> Result<bool> {
        larger.class.covers(self.frame_of(larger.state), &smaller.class.zone)
    }

    pub fn add(&mut self, node: Node) -> usize {
        self.states[node.state].nodes.push(self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn frame_number(&mut self, key: &[u64], cells: &[i64]) -> Result<usize> {
        let Setting { model, question, period, .. } = self.setting;
        let rests =
            matches!(question.watch, Watch::Automaton(..)) && cells[model.watch_cell()] % 2 == 1;
        let locations = &cells[model.location_cell(0)..model.stuck_cell()];
        let sort = (locations.to_vec(), rests, self.timed.contains(key));
        if let Some(&known) = self.frames_at.get(&sort) {
            return Ok(known);
        }
        let mut record = FrameRecord::default();
        if !rests {
            record = frame_record(&self.bounds.at(locations.iter().map(|&at| at as usize)));
            let ticker = (model.ticker(), ClockBounds { lower: period, upper: -1 });
            record.clocks.extend(sort.2.then_some(ticker));
        }
        if !self.frame_numbers.contains_key(&record) {
            self.frames.push(Frame::new(&record, model.ticker())?.into());
        }
        let number = *self.frame_numbers.entry(record).or_insert(self.frames.len() - 1);
        self.frames_at.insert(sort, number);
        Ok(number)
    }

    /// The frames, zones and nodes, once all nodes have numbers. A state without nodes gets the
    /// empty zone, so that the checker finds its frame.
    pub fn records(self) -> Vec<Record> {
        let mut frames = Vec::from_iter(self.frame_numbers);
        frames.sort_unstable_by_key(|&(_, number)| number);
        let mut records: Vec<_> =
            frames.into_iter().map(|(frame, _)| Record::Frame(frame)).collect();
        let (mut zones, mut batch) = (HashMap::default(), Nodes::default());
        for (number, state) in self.states.iter().enumerate() {
            let nodes = state.nodes.iter().map(|&node| &self.nodes[node]);
            let nodes =
                nodes.map(|it| (it.class.zone.entries(), it.number.expect("all are numbered")));
            for (entries, rank) in nodes.chain(state.nodes.is_empty().then_some((&[][..], 0))) {
                let next = zones.len() as u32;
                batch.zones.push(*zones.entry(entries).or_insert_with(|| {
                    let codes = entries.iter().map(|bound| bound.encode()).collect();
                    records.push(Record::Zone(codes));
                    next
                }));
                batch.keys.extend(self.keys.get(number));
                batch.frames.push(state.frame as u32);
                batch.numbers.push(rank);
            }
            if batch.zones.len() >= Nodes::BATCH || number + 1 == self.states.len() {
                records.push(Record::Nodes(std::mem::take(&mut batch)));
            }
        }
        records
    }
}

impl Targets for Exploration<'_> {
    fn frame(&mut self, key: Option<&[u64]>, cells: &[i64]) -> Result<&Frame> {
        self.is_narrow = key.is_none();
        let key = key.ok_or_else(|| Fault::Unsupported("a value does not fit its field".into()))?;
        self.target = self.keys.add(key);
        if self.target == self.states.len() {
            let frame = self.frame_number(key, cells)?;
            self.states.push(State { frame, nodes: Vec::new() });
        }
        Ok(self.frame_of(self.target))
    }

    fn take(&mut self, zone: Zone, colours: Colours) -> Result<()> {
        self.arrivals.push(Arrival { state: self.target, zone, colours });
        Ok(())
    }
}
