//! The symmetries that a file names, checked, and the representatives that they give to states.
//!
//! An edge of the graph may lead to any image of its target, since that has the image of its runs.
//! So the check and [`Exchange::apply`] have to be right, but not the choice of exchanges.

use std::cmp::Ordering;

use horolog_model::symmetry::{
    Description, Observation, Point, Renaming, Start, Transfer, prologue,
};
use horolog_model::{CellId, CellKind, ProcessId};
use serde::{Deserialize, Serialize};

use super::bound::Write;
use super::fault::{Result, rejected};
use super::frame::Frame;
use super::machine::Machine;
use super::model::Model;
use super::question::Question;
use super::zone::Zone;

/// Classes of interchangeable processes, as a file claims them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symmetries {
    /// Whether they hold only once every process has left its [`prologue`].
    pub after_prologue: bool,
    /// Each class's size, what an exchange of its first two members moves, and what the rotation of
    /// all does. Each point comes with its image, both as [`Symmetries::code`] writes them.
    pub classes: Vec<(usize, [Vec<[PointCode; 2]>; 2])>,
}

type PointCode = (u8, u32, i64);

impl Symmetries {
    /// A point in a file.
    pub fn code(point: Point) -> PointCode {
        match point {
            Point::Process(process) => (0, process.0, 0),
            Point::Edge(process, edge) => (1, process.0, edge.0.into()),
            Point::Cell(cell) => (2, cell.0, 0),
            Point::Event(event) => (3, event.0, 0),
            Point::Value(cell, value) => (4, cell.0, value.into()),
        }
    }
}

/// A symmetry, over the machine's cells and the clocks.
struct Exchange {
    cells: Vec<Transfer>,
    /// Each with its image.
    clocks: Vec<(usize, usize)>,
}

/// Checked symmetries. By default there are none.
#[derive(Default)]
pub(crate) struct Symmetry {
    /// For each class, the exchanges of neighbours.
    classes: Vec<Vec<Exchange>>,
    /// Cells, each with a value at which no exchange applies.
    prologue: Vec<(usize, i64)>,
}

impl Model<'_> {
    /// Checks that these map the network and the question to themselves, and lets the edges of the
    /// graph lead to representatives from now on.
    pub fn adopt(&mut self, claim: &Symmetries, question: &Question) -> Result<()> {
        let broken = || rejected("a permutation is no symmetry of the model and the query");
        let observed: Vec<_> = question.predicates().into_iter().map(Observation::Truth).collect();
        let start = if claim.after_prologue { Start::AfterPrologue } else { Start::AnyIdentities };
        let description = Description::new(self.network, &observed, start).ok_or_else(broken)?;
        let points = description.points().iter().map(|&point| Symmetries::code(point));
        let numbers: foldhash::HashMap<_, u32> = points.zip(0..).collect();
        let image = |moved: &[[PointCode; 2]]| {
            let mut image: Vec<_> = (0..numbers.len() as u32).collect();
            for [from, to] in moved {
                image[*numbers.get(from)? as usize] = *numbers.get(to)?;
            }
            Some(image)
        };
        let processes = &self.network.processes;
        let class = |(size, [swap, rotation]): &(usize, [Vec<_>; 2])| {
            let count =
                size.checked_sub(1).filter(|&count| count < processes.len().max(self.ticker()))?;
            let all = description.conjugates(&image(swap)?, &image(rotation)?, count)?;
            Some(all.into_iter().map(|renaming| Exchange::new(renaming, self)).collect())
        };
        let classes = claim.classes.iter().map(class).collect::<Option<_>>().ok_or_else(broken)?;
        let mut symmetry = Symmetry { classes, prologue: Vec::new() };
        for (at, process) in processes.iter().enumerate().filter(|_| claim.after_prologue) {
            let locations = prologue(process).into_iter();
            symmetry.prologue.extend(locations.map(|it| (self.location_cell(at), it.0.into())));
        }
        self.symmetry = symmetry;
        Ok(())
    }
}

impl Exchange {
    fn new(renaming: Renaming, model: &Model<'_>) -> Self {
        let location = |process: ProcessId| CellId::new(model.location_cell(process.index()));
        let moves = |&(p, q): &_| Transfer { from: location(p), to: location(q), values: vec![] };
        let mut this =
            Self { cells: renaming.processes.iter().map(moves).collect(), clocks: vec![] };
        for one in renaming.cells {
            let (from, to) = (&model.slots[one.from.index()], &model.slots[one.to.index()]);
            match model.network.cells[one.from.index()].kind {
                CellKind::Clock(_) => this.clocks.push((from.clock, to.clock)),
                _ => this.cells.extend(from.in_state.then_some(one)),
            }
        }
        this.cells.sort_by_key(|it| (!it.values.is_empty(), it.to < location(ProcessId(0)), it.to));
        this
    }

    /// Makes the step that the machine has taken end in the image of its target.
    fn apply(&self, m: &mut Machine<'_>) {
        let value = |it: &Transfer| (it.to.index(), it.image(m.cells[it.from.index()]));
        let values: Vec<_> = self.cells.iter().map(value).collect();
        values.into_iter().for_each(|(cell, value)| m.set(cell, value));
        let write = |&(from, clock): &_| Write { clock, ..Write::of(from, &m.writes) };
        let writes: Vec<_> = self.clocks.iter().map(write).collect();
        m.writes.retain(|old| writes.iter().all(|new| new.clock != old.clock));
        m.writes.extend(writes);
    }

    /// Whether the image comes first: by its cells, and then by how far ahead its clocks can be.
    fn improves(&self, m: &Machine<'_>, source: Option<(&Frame, &Zone)>) -> bool {
        let cell = |it: &Transfer| it.image(m.cells[it.from.index()]).cmp(&m.cells[it.to.index()]);
        let clock = |&(low, high): &(usize, usize)| {
            let (frame, zone) = source.filter(|_| low < high)?;
            let (low, high) = (Write::of(low, &m.writes), Write::of(high, &m.writes));
            let (x, y) = (frame.local(low.source)?, frame.local(high.source)?);
            Some(zone.get(y, x).cmp(&zone.get(x, y)).then(high.offset.cmp(&low.offset)))
        };
        let mut orders = self.cells.iter().map(cell).chain(self.clocks.iter().filter_map(clock));
        orders.find(|order| order.is_ne()) == Some(Ordering::Greater)
    }
}

impl Symmetry {
    /// Sorts the members of each class in the target of the machine's step, and tells whether that
    /// has changed anything. Clocks have a say if the valuations before the step are given.
    pub fn represent(&self, m: &mut Machine<'_>, source: Option<(&Frame, &Zone)>) -> bool {
        let mut changed = false;
        if self.prologue.iter().any(|&(cell, location)| m.cells[cell] == location) {
            return false;
        }
        for class in &self.classes {
            for sorted in 0..class.len() {
                for exchange in class[..=sorted].iter().rev() {
                    if !exchange.improves(m, source) {
                        break;
                    }
                    exchange.apply(m);
                    changed = true;
                }
            }
        }
        changed
    }
}
