//! From a path among representatives to the run of the model that it stands for.

use horolog_model::symmetry::Transfer;
use horolog_model::{Action, CellId, Participant};
use horolog_search::{Lasso, Limit, State, StateSpace, Successors};

use super::canonical::Canonicaliser;
use super::exchanges::Exchange;
use crate::program::{EdgeNo, Program};
use crate::space::Space;
use crate::step::{Step, StepKind};
use crate::system::System;

/// The symmetry that takes the representative at the end of a path to the state that is reached.
pub(crate) struct Unfolding<'a> {
    program: &'a Program<'a>,
    canonicaliser: Canonicaliser<'a>,
    images: Images,
}

/// Where each of the machine's cells, each clock and each edge goes.
struct Images {
    cells: Vec<Transfer>,
    clocks: Vec<u16>,
    edges: Vec<EdgeNo>,
}

impl Images {
    /// Makes the exchange come first. It is its own inverse, so this undoes it.
    fn precede(&mut self, exchange: &Exchange) {
        let compose = |first: &Transfer| {
            let second = &self.cells[first.to.index()];
            let changed = first.values.iter().chain(&second.values).map(|pair| pair.0);
            let mut values: Vec<_> =
                changed.map(|old| (old, second.image(first.image(old)))).collect();
            values.retain(|(old, new)| old != new);
            values.sort_unstable();
            values.dedup();
            Transfer { from: first.from, to: second.to, values }
        };
        for one in exchange.cells.iter().map(compose).collect::<Vec<_>>() {
            let cell = one.from.index();
            self.cells[cell] = one;
        }
        exchange.clocks.iter().for_each(|&(a, b)| self.clocks.swap(a.into(), b.into()));
        exchange.edges.iter().for_each(|(a, b)| self.edges.swap(a.0 as usize, b.0 as usize));
    }
}

impl<'a> Unfolding<'a> {
    /// For the empty path. There is none if the system has no exchanges.
    pub fn new(system: &'a System<'a>) -> Option<Self> {
        let canonicaliser = Canonicaliser::new(system)?;
        let cells = (0..system.layout.initial.len()).map(CellId::new);
        let images = Images {
            cells: cells.map(|from| Transfer { from, to: from, values: Vec::new() }).collect(),
            clocks: (0..=system.clocks() as u16).collect(),
            edges: (0..system.program.edges.len() as u32).map(EdgeNo).collect(),
        };
        Some(Self { program: system.program, canonicaliser, images })
    }

    /// Goes on to a successor as the stepper made it, which becomes its representative.
    pub fn enter(&mut self, key: &mut [u64], extent: &mut [u64]) {
        self.canonicaliser.represent(key, extent, |exchange| self.images.precede(exchange));
    }

    /// Turns the last representative into the state that is reached.
    pub fn restore(&mut self, key: &mut [u64], extent: &mut [u64]) {
        let changes = |one: &&Transfer| one.from != one.to || !one.values.is_empty();
        let cells: Vec<_> = self.images.cells.iter().filter(changes).cloned().collect();
        self.canonicaliser.apply(&cells, &self.images.clocks, key, extent);
    }

    /// Turns a step from the last representative into one from the state that is reached.
    pub fn translate(&self, step: &mut Step) {
        let Images { cells, clocks, edges } = &self.images;
        let leg = &mut step.leg;
        let atoms = leg.guard.iter_mut().chain(&mut leg.entry).chain(&mut leg.stay);
        let writes = leg.writes.iter_mut().flat_map(|write| [&mut write.clock, &mut write.source]);
        let named = atoms.flat_map(|atom| [&mut atom.left, &mut atom.right]).chain(writes);
        named.chain(&mut leg.stopped).for_each(|clock| *clock = clocks[usize::from(*clock)]);
        for (cell, value) in &mut step.changes {
            (*cell, *value) = (cells[*cell].to.index(), cells[*cell].image(*value));
        }
        if let StepKind::Edges(taken) = &mut step.kind {
            taken.iter_mut().for_each(|edge| *edge = edges[edge.0 as usize]);
            put_in_order(self.program, taken);
        }
    }
}

/// An exchange may have reordered updates that commute. A run lists them as the model does.
fn put_in_order(program: &Program<'_>, edges: &mut [EdgeNo]) {
    let network = program.network;
    let action = |edge: EdgeNo| {
        let code = program.edge(edge);
        &network.processes[code.process as usize].edges[code.index as usize].action
    };
    match *edges {
        [] | [_] => {}
        [first, ..] if matches!(action(first), Action::Event(_)) => {
            let plays = |party: &Participant, edge: EdgeNo| {
                party.process.0 == program.edge(edge).process
                    && matches!(action(edge), Action::Event(event) if *event == party.event)
            };
            let positions = network.vectors.iter().filter_map(|vector| {
                let parties = &vector.participants;
                let position = |&edge: &EdgeNo| parties.iter().position(|party| plays(party, edge));
                let positions: Vec<_> = edges.iter().map(position).collect::<Option<_>>()?;
                let present =
                    |(at, party): (usize, &Participant)| party.weak || positions.contains(&at);
                parties.iter().enumerate().all(present).then_some(positions)
            });
            let positions = positions.min_by_key(|positions| !positions.is_sorted());
            let mut sorted: Vec<_> = positions.into_iter().flatten().zip(edges.to_vec()).collect();
            sorted.sort_unstable();
            edges.iter_mut().zip(sorted).for_each(|(edge, (_, next))| *edge = next);
        }
        _ => edges[1..].sort_unstable(),
    }
}

/// The lasso with its cycle repeated until the state that is reached comes round too.
pub(crate) fn unrolled(space: Space<'_>, mut lasso: Lasso) -> Result<Lasso, Limit> {
    let Some(mut unfolding) = Unfolding::new(space.system) else { return Ok(lasso) };
    let (mut walker, mut out) = (space.walker(), Successors::new(space.key_words()));
    let mut at = None::<(Vec<u64>, Vec<u64>)>;
    let mut follow = |path: &[u32]| {
        for &index in path {
            out.clear();
            let from = at.as_ref().map(|(key, extent)| State { key, extent });
            // The search has taken these steps, so nothing but a limit stops them.
            let stepped = walker.plain_step(from, &mut out);
            stepped.map_err(|_| space.budget.check().err().unwrap_or(Limit::Capacity))?;
            let next = out.get(index as usize).state;
            let (key, extent) = at.insert((next.key.to_vec(), next.extent.to_vec()));
            unfolding.enter(key, extent);
        }
        let mut reached = at.clone();
        reached.iter_mut().for_each(|(key, extent)| unfolding.restore(key, extent));
        space.budget.check().map(|()| reached)
    };
    let (start, round) = (follow(&lasso.stem)?, lasso.cycle.clone());
    while follow(&round)? != start {
        lasso.cycle.extend(&round);
    }
    Ok(lasso)
}
