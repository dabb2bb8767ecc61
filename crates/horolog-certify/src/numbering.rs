//! Numbered invariants, which show that no cycle is accepting.
//!
//! A search with full subsumption comes first. In its graph, an edge leads to the node that covers
//! the successor, and a component that lacks a needed colour is numbered as it is. The others get a
//! depth-first search that matches only equal zones, but skips what a numbered node covers. If that
//! finds an accepting cycle, it may be a Zeno one: the states of those components then get the extra
//! clock, and all starts again.

use foldhash::HashSet;
use horolog_evidence::network::{
    Case, Colours, Fault, Field, Graph, Layout, Model, Nodes, Opening, Question, Record, STEP,
    Setting, Watch,
};
use horolog_model::OutOfRange;
use horolog_timed::Frames;

use crate::components::{Components, Walk};
use crate::exploration::{Arrival, Exploration, Node};
use crate::{Job, Lack, Part, symmetry};

/// The nodes that a first attempt with the extra clock may make.
const FIRST_RATION: usize = 2_000;

/// Why an attempt gave no invariant.
enum Setback {
    Fault(Box<Fault>),
    /// It has made more nodes than it may.
    Spent,
    /// A cycle is accepting.
    Cycle,
}

impl From<Box<Fault>> for Setback {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

/// The graph of the search with full subsumption.
#[derive(Default)]
struct Covering {
    /// Those without a colour that has to die out.
    edges: Vec<Vec<(usize, Colours)>>,
    /// For each node, itself or one that covers it.
    covers: Vec<usize>,
    /// With the colours inside, each after all that it leads to.
    components: Vec<(Vec<usize>, Colours)>,
}

impl Walk for Covering {
    type Edge = (usize, Colours);
    type Error = Setback;

    fn edges(&mut self, node: usize) -> Result<Vec<Self::Edge>, Setback> {
        Ok(std::mem::take(&mut self.edges[node]))
    }

    fn follow(&mut self, (mut node, colours): Self::Edge) -> Result<Option<Self::Edge>, Setback> {
        while self.covers[node] != node {
            self.covers[node] = self.covers[self.covers[node]];
            node = self.covers[node];
        }
        Ok(Some((node, colours)))
    }

    fn cycle(&mut self, _: Colours) -> Result<(), Setback> {
        Ok(())
    }

    fn component(&mut self, nodes: &[usize], colours: Colours) {
        self.components.push((nodes.to_vec(), colours));
    }
}

/// One try to number all nodes.
struct Attempt<'a> {
    seen: Exploration<'a>,
    graph: Graph<'a>,
    case: Case,
    ration: usize,
    /// The components that have been numbered.
    count: u64,
    /// The states of the accepting components of the covering graph.
    suspects: Vec<usize>,
}

impl Attempt<'_> {
    fn add(&mut self, node: Node) -> Result<usize, Setback> {
        if self.seen.nodes.len() < self.ration {
            Ok(self.seen.add(node))
        } else {
            Err(Setback::Spent)
        }
    }

    /// The node that covers an arrival. A new one drops those that it covers.
    fn absorb(&mut self, arrival: &Arrival, covers: &mut Vec<usize>) -> Result<usize, Setback> {
        if let Some(known) = self.seen.cover(arrival, |_| Ok(true))? {
            return Ok(known);
        }
        let (node, number) = (self.seen.node(arrival)?, covers.len());
        covers.push(number);
        for other in std::mem::take(&mut self.seen.states[arrival.state].nodes) {
            match self.seen.includes(&node, &self.seen.nodes[other])? {
                true => covers[other] = number,
                false => self.seen.states[arrival.state].nodes.push(other),
            }
        }
        self.add(node)
    }

    fn covering(&mut self) -> Result<Covering, Setback> {
        let mut found = Covering::default();
        for arrival in self.seen.start()? {
            self.absorb(&arrival, &mut found.covers)?;
        }
        while found.edges.len() < found.covers.len() {
            let (node, mut edges) = (found.edges.len(), Vec::new());
            if found.covers[node] == node {
                for arrival in self.seen.expand(&mut self.graph, node)? {
                    let edge = (self.absorb(&arrival, &mut found.covers)?, arrival.colours);
                    edges.extend((arrival.colours & self.case.fin == 0).then_some(edge));
                }
            }
            found.edges.push(edges);
        }
        let mut components = Components::default();
        for node in 0..found.covers.len() {
            if found.covers[node] == node {
                components.walk(&mut found, node)?;
            }
        }
        Ok(found)
    }

    fn accepts(&self, colours: Colours) -> bool {
        self.case.inf & !colours == 0
    }

    fn number(&mut self) -> Result<(), Setback> {
        let components = self.covering()?.components;
        let accepting = components.iter().filter(|(_, colours)| self.accepts(*colours));
        let nodes = accepting.flat_map(|(nodes, _)| nodes);
        self.suspects = nodes.map(|&node| self.seen.nodes[node].state).collect();
        let mut closer_look = Components::default();
        for (nodes, colours) in components {
            if !self.accepts(colours) {
                self.component(&nodes, colours);
            }
            for node in nodes {
                if self.seen.nodes[node].number.is_none() {
                    closer_look.walk(self, node)?;
                }
            }
        }
        Ok(())
    }
}

/// The closer look.
impl Walk for Attempt<'_> {
    type Edge = Arrival;
    type Error = Setback;

    fn edges(&mut self, node: usize) -> Result<Vec<Arrival>, Setback> {
        Ok(self.seen.expand(&mut self.graph, node)?)
    }

    fn follow(&mut self, arrival: Arrival) -> Result<Option<(usize, Colours)>, Setback> {
        let seen = &self.seen;
        // An edge with a colour that dies out may lead to any cover, and the maximal nodes have one.
        if arrival.colours & self.case.fin != 0
            || seen.cover(&arrival, |it| Ok(it.number.is_some()))?.is_some()
        {
            return Ok(None);
        }
        let node = seen.node(&arrival)?;
        let target = match seen.cover(&arrival, |known| seen.includes(&node, known))? {
            Some(equal) => equal,
            None => self.add(node)?,
        };
        Ok(Some((target, arrival.colours)))
    }

    fn cycle(&mut self, colours: Colours) -> Result<(), Setback> {
        if self.accepts(colours) { Err(Setback::Cycle) } else { Ok(()) }
    }

    fn component(&mut self, nodes: &[usize], colours: Colours) {
        self.count += 1;
        let number = 64 * self.count + u64::from((self.case.inf & !colours).trailing_zeros());
        nodes.iter().for_each(|&node| _ = self.seen.nodes[node].number.get_or_insert(number));
    }
}

/// Fields for all cells of the state. A net's place gets at most `place_bits`.
fn opening(model: &Model<'_>, place_bits: u32, period: i64) -> Opening {
    let (mut fields, mut word, mut taken) = (Vec::new(), 0, 0);
    for (cell, slot) in model.slots.iter().enumerate().filter(|(_, slot)| slot.in_state) {
        let (zero, last) = slot.range.clone().into_inner();
        let mut bits = u64::BITS - last.abs_diff(zero).leading_zeros();
        if model.network.rules.out_of_range == OutOfRange::Limit && cell < model.location_cell(0) {
            bits =
                bits.min(place_bits.max(u64::BITS - slot.initial.abs_diff(zero).leading_zeros()));
        }
        if taken + bits.max(1) > u64::BITS {
            (word, taken) = (word + 1, 0);
        }
        fields.push((cell, Field { word, shift: taken, bits, zero }));
        taken += bits;
    }
    Opening { fields, key_words: word + 1, period }
}

/// The records of one invariant.
fn invariant(
    job: &Job<'_>,
    model: &Model<'_>,
    question: &Question,
    wanted: Option<Case>,
    bounds: &Frames,
) -> Result<Vec<Record>, Lack> {
    let stop = &|| job.budget.check().is_err();
    // Steps towards a goal have no colour, so no cycle accepts and the numbers can go.
    let case = wanted.unwrap_or(Case { inf: STEP, fin: 0 });
    let (mut timed, mut place_bits) = (HashSet::default(), 1);
    // A short period takes a zone for each tick of a long wait, and a long one a zone for each round
    // of a quick loop. So the two take turns, with ever more room.
    let (mut period, mut ration, long) = (1, FIRST_RATION, bounds.largest_constant());
    loop {
        let opening = opening(model, place_bits, period);
        let layout = &Layout::new(&opening, model).map_err(|fault| job.lack(*fault))?;
        let setting = Setting { model, question, case: wanted, layout, period, stop };
        let mut attempt = Attempt {
            seen: Exploration::new(setting, bounds, &timed),
            graph: Graph::new(setting),
            case,
            ration: if timed.is_empty() || long == 1 { usize::MAX } else { ration },
            count: 0,
            suspects: Vec::new(),
        };
        let found = match attempt.number() {
            Ok(()) => {
                let records =
                    [Record::Invariant(opening)].into_iter().chain(attempt.seen.records());
                let trimmed = |record| match record {
                    Record::Nodes(nodes) if wanted.is_none() => {
                        Record::Nodes(Nodes { numbers: Vec::new(), ..nodes })
                    }
                    other => other,
                };
                return Ok(records.map(trimmed).collect());
            }
            Err(Setback::Fault(_)) if attempt.seen.is_narrow => {
                place_bits *= 2;
                continue;
            }
            Err(Setback::Spent) => {
                (period, ration) = if period == 1 { (long, ration) } else { (1, 4 * ration) };
                continue;
            }
            Err(Setback::Cycle) => {
                let keys =
                    attempt.suspects.iter().map(|&state| attempt.seen.keys.get(state).to_vec());
                let (keys, known) = (Vec::from_iter(keys), timed.len());
                timed.extend(keys);
                if question.diverges && timed.len() > known {
                    continue;
                }
                Fault::Rejected("the checker's graph has an accepting cycle".into())
            }
            Err(Setback::Fault(fault)) => *fault,
        };
        return Err(match job.lack(found) {
            Lack::Contradiction(_) if model.network.has_stopwatches() => Lack::Unavailable(
                "stopwatches are over-approximated too coarsely for a proof".into(),
            ),
            lack => lack,
        });
    }
}

/// One numbered invariant for each way in which a run in question could be accepted, or a plain one
/// for a goal.
pub(crate) fn invariants(job: &Job<'_>, question: &Question) -> Result<Vec<Part>, Lack> {
    let network = question.trim(&job.document.network);
    let mut model = Model::new(&network, question.watch_states());
    let timelocks = matches!(question.watch, Watch::Stay { .. }) && !question.diverges;
    let bounds = Frames::new(
        &network,
        &question.predicates(),
        timelocks || (question.reads_clocks() && !matches!(question.watch, Watch::Reach(_))),
    )
    .map_err(|reason| Lack::Unavailable(reason.message))?;
    let mut parts = Vec::new();
    if let Some(symmetries) = symmetry::find(job, &network, question) {
        model.adopt(&symmetries, question).map_err(|fault| job.lack(*fault))?;
        parts.push(Part::Record(Record::Symmetries(symmetries)));
    }
    for case in question.cases().map_err(|fault| job.lack(*fault))? {
        parts
            .extend(invariant(job, &model, question, case, &bounds)?.into_iter().map(Part::Record));
    }
    Ok(parts)
}
