//! The cells of an automaton with two variables, sampled for drawing.

use foldhash::HashMap;
use horolog_algebra::{CellId, PointId, Rational, RationalPoly, Stop, Var};
use horolog_model::pita::{Automaton, Column, Picture, Slice, StateId};
use horolog_search::Budget;

use crate::Failure;
use crate::condition::Compiler;
use crate::graph::Graph;
use crate::layout::Layout;
use crate::plan::Planner;
use crate::stage::Stage;

/// How many slices cross the whole width, about.
const SLICES: f64 = 240.0;

/// The plane of the two main clocks, or of the parameter and the one main clock, cut by all
/// polynomials of the automaton.
pub fn picture(automaton: &Automaton, budget: &Budget) -> Result<Picture, Failure> {
    let stop = Stop(&|| budget.check().is_err());
    let layout = Layout::new(automaton, &[]);
    if layout.order.len() != 2 {
        return Err(Failure::Unsupported(format!(
            "a picture of cells needs exactly two parameters and main clocks together, not {}",
            layout.order.len()
        )));
    }
    let draw = || -> Result<Picture, Failure> {
        let mut planner = Planner::new(Compiler::new(automaton, layout, stop), None, false)?;
        planner.explore(false);
        let plan = planner.finish()?;
        Graph::new(automaton, &plan, Stage::last(&plan), budget, stop)?.picture()
    };
    draw().map_err(|failure| failure.explained(budget))
}

/// The least interval that holds the values and 0, with a margin.
fn window(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let (low, high) = values.fold((0.0f64, 0.0f64), |(low, high), x| (low.min(x), high.max(x)));
    let margin = if high > low { (high - low) / 6.0 } else { 1.0 };
    [low - margin, high + margin]
}

impl Graph<'_> {
    /// The states in which each cell of the plane is reachable.
    fn reachable_cells(&mut self) -> Result<HashMap<CellId, Vec<StateId>>, Failure> {
        let starts = self.initial_nodes()?;
        let first = self.plan.layout.order[0];
        let mut states: HashMap<CellId, Vec<StateId>> = HashMap::default();
        for mut node in self.region(starts, |_, _| Ok(true))?.nodes {
            let control = &self.plan.controls[node.control.0];
            if control.values[first.0] != RationalPoly::variable(first) {
                return Err(Failure::Unsupported(format!(
                    "an edge of level 2 sets `{}`, so the reachable values are not made of cells",
                    self.name(Var(0))
                )));
            }
            self.climb(&mut node, control.level, self.plan.zeros.len())?;
            let states = states.entry(node.cell).or_default();
            if let Err(position) = states.binary_search(&control.state) {
                states.insert(position, control.state);
            }
        }
        Ok(states)
    }

    fn slice(&mut self, base: PointId) -> Result<Slice, Failure> {
        let sections = self.cells.sections(base)?;
        let points = self.cells.points();
        let curves = sections.iter().map(|section| points.approximate(section.point));
        Ok(Slice { curves: curves.collect::<Result<_, _>>()?, x: points.approximate(base)? })
    }

    /// Slices between `ends`, denser near them, where curves turn steep. `cuts` are the exact ends.
    fn slices(
        &mut self,
        ends: [f64; 2],
        cuts: [Option<PointId>; 2],
        count: usize,
    ) -> Result<Vec<Slice>, Failure> {
        let mut slices = Vec::new();
        for step in 0..=count {
            let share = (1.0 - (std::f64::consts::PI * step as f64 / count as f64).cos()) / 2.0;
            let x = ends[0] + (ends[1] - ends[0]) * share.clamp(1e-5, 1.0 - 1e-5);
            let Ok(x) = Rational::try_from(x) else { continue };
            let points = self.cells.points();
            let [low, high] = cuts.map(|cut| cut.map(|cut| points.compare_with(cut, &x)));
            if low.transpose()?.is_none_or(|order| order.is_lt())
                && high.transpose()?.is_none_or(|order| order.is_gt())
            {
                let base = points.extend(PointId::ORIGIN, x);
                slices.push(self.slice(base)?);
            }
        }
        Ok(slices)
    }

    fn picture(&mut self) -> Result<Picture, Failure> {
        let mut states = self.reachable_cells()?;
        let line = self.cells.stack(CellId::ROOT)?;
        let (mut cuts, mut on_cuts) = (Vec::new(), Vec::new());
        for section in self.cells.sections(PointId::ORIGIN)? {
            cuts.push(section.point);
            on_cuts.push(self.slice(section.point)?);
        }
        let across = window(on_cuts.iter().map(|slice| slice.x));
        let mut columns = Vec::new();
        for cell in line.cells() {
            let index = line.position(cell) / 2;
            let mut slices = Vec::new();
            if !line.is_section(cell) {
                let sides = [index.checked_sub(1), Some(index).filter(|&index| index < cuts.len())];
                let ends = [0, 1].map(|side| sides[side].map_or(across[side], |i| on_cuts[i].x));
                let count = SLICES * (ends[1] - ends[0]) / (across[1] - across[0]);
                slices =
                    self.slices(ends, sides.map(|s| s.map(|i| cuts[i])), 6 + count as usize)?;
            }
            if slices.is_empty() {
                let sample = self.cells.sample(cell)?;
                slices.push(self.slice(sample)?);
            }
            let cells = self.cells.stack(cell)?.cells();
            let cells = cells.map(|cell| states.remove(&cell).unwrap_or_default()).collect();
            columns.push(Column { slices, cells });
        }
        // The middle of a column shows the height of an arch, and is far from any asymptote.
        let middles = columns.iter().map(|column| &column.slices[column.slices.len() / 2]);
        let widths = (0..).map(|position: usize| match position % 2 {
            1 => f64::INFINITY,
            _ => {
                let end = |index: Option<usize>, side: usize| {
                    index.and_then(|index| on_cuts.get(index)).map_or(across[side], |slice| slice.x)
                };
                end(Some(position / 2), 1) - end((position / 2).checked_sub(1), 0)
            }
        });
        let wide = middles.zip(widths).filter(|(_, width)| *width > (across[1] - across[0]) / 10.0);
        let up = window(wide.flat_map(|(slice, _)| slice.curves.iter().copied()));
        if ![across, up].iter().all(|[low, high]| (high - low).is_finite()) {
            return Err(Failure::Unsupported("the cells lie too far out to be drawn".into()));
        }
        let axes = [0, 1].map(|coordinate| self.name(Var(coordinate)).to_owned());
        Ok(Picture { axes, window: [across, up], columns })
    }
}
