//! Turns a path of cells into a run with exact values.
//!
//! Clocks that share a sector need values in the order that the path records, so values are chosen
//! as the run goes, and the sections are found again above each choice.

use horolog_algebra::{CellId, PointId, Section, Var};
use horolog_model::pita::{Level, Run, Step};

use crate::Failure;
use crate::control::Source;
use crate::graph::{Graph, Node, Successor};

struct Tracer<'g, 'a> {
    graph: &'g mut Graph<'a>,
    /// For each stored clock up to the current level, a point that ends in its value.
    values: Vec<PointId>,
    /// For each level up to the current one, the point that it stands on and its sections.
    stacks: Vec<(PointId, Vec<Section>)>,
    parameters: PointId,
}

impl Tracer<'_, '_> {
    fn clocks(&self, level: Level) -> Vec<Var> {
        let automaton = self.graph.automaton;
        automaton.vars().filter(|&var| automaton.variable(var).level() == level).collect()
    }

    /// A value for `clock` that fits its place in `node` and the values of the other clocks.
    fn choose(&mut self, node: &Node, clock: Var) -> Result<PointId, Failure> {
        let level = self.graph.automaton.variable(clock).level();
        let (base, sections) = &self.stacks[level - 1];
        let place = self.graph.place(node, clock);
        let stack = self.graph.cells.stack_of(place.cell);
        let index = stack.position(place.cell) / 2;
        if stack.is_section(place.cell) {
            return Ok(sections[index].point);
        }
        let others = self.clocks(level).into_iter().filter(|&other| other != clock);
        let others = others.map(|other| (self.graph.place(node, other), self.values[other.0]));
        let mut others: Vec<_> = others.filter(|(other, _)| other.cell == place.cell).collect();
        others.sort_by_key(|&(other, _)| other);
        let (below, above) = others.split_at(others.partition_point(|(other, _)| *other < place));
        if let Some(&(_, value)) = above.first().filter(|(other, _)| *other == place) {
            return Ok(value);
        }
        let section = |index: usize| sections.get(index).map(|section| section.point);
        let low = below.last().map(|other| other.1).or(index.checked_sub(1).and_then(section));
        let high = above.first().map(|other| other.1).or(section(index));
        Ok(self.graph.cells.points().between(*base, low, high)?)
    }

    /// Enters the levels above `level` up to that of `node`, whose clocks are 0.
    fn climb(&mut self, node: &Node, level: Level) -> Result<(), Failure> {
        let plan = self.graph.plan;
        self.stacks.truncate(level);
        for level in level + 1..=plan.controls[node.control.0].level {
            let base = match level - 1 {
                0 => self.parameters,
                below => self.values[plan.layout.main_clock(below).0],
            };
            self.stacks.push((base, self.graph.cells.sections(base)?));
            for clock in self.clocks(level) {
                self.values[clock.0] = self.choose(node, clock)?;
            }
        }
        Ok(())
    }
}

impl Graph<'_> {
    /// A run that follows `path` from the initial node above the parameters' `cell`.
    pub fn witness(&mut self, cell: CellId, path: &[Successor]) -> Result<Run, Failure> {
        let (automaton, plan) = (self.automaton, self.plan);
        let mut run = Run::default();
        let parameters = self.cells.sample(cell)?;
        for (index, &var) in plan.layout.order[..plan.layout.parameters].iter().enumerate() {
            let points = self.cells.points();
            run.parameters.push((var, points.number(points.prefix(parameters, Var(index)))?));
        }
        let start = self.initial(cell)?;
        let values = vec![PointId::ORIGIN; automaton.variables.len()];
        let mut tracer = Tracer { graph: self, values, stacks: Vec::new(), parameters };
        tracer.climb(&start, 0)?;
        // Consecutive delays become one.
        for steps in path.chunk_by(|a, b| a.0.is_none() && b.0.is_none()) {
            let (transition, node) = &steps[steps.len() - 1];
            let Some(transition) = transition else {
                let clock = automaton.state(plan.controls[node.control.0].state).runs;
                let value = tracer.choose(node, clock)?;
                let old = std::mem::replace(&mut tracer.values[clock.0], value);
                let points = tracer.graph.cells.points();
                run.steps
                    .push(Step::Delay { from: points.number(old)?, to: points.number(value)? });
                continue;
            };
            let old = tracer.values.clone();
            for &(clock, source) in &transition.stores {
                tracer.values[clock.0] = match source {
                    Source::Clock(other) => old[other.0],
                    Source::Root(_) => tracer.choose(node, clock)?,
                };
            }
            tracer.climb(node, transition.level)?;
            run.steps.push(Step::Edge(transition.edge));
        }
        Ok(run)
    }
}
