//! A group set up for one system: what its exchanges do to the cells of a key and to the clocks.

use horolog_model::symmetry::{Renaming, Start, Transfer, prologue};
use horolog_model::{CellId, EdgeId, ProcessId};
use horolog_zone::Constraint;

use super::{Group, is_in_state, moved_clocks};
use crate::analysis::clock_bounds::{Demand, LocationNeeds};
use crate::analysis::needs::Needs;
use crate::cuts::cut_id;
use crate::program::{EdgeNo, Program};
use crate::system::System;

/// An exchange of two neighbours in a class. Pairs have the lower number first.
pub(super) struct Exchange {
    /// Over the machine's cells, in the order in which they decide between two states.
    pub cells: Vec<Transfer>,
    pub clocks: Vec<(u16, u16)>,
    pub processes: Vec<(u32, u32)>,
    pub edges: Vec<(EdgeNo, EdgeNo)>,
}

/// The exchanges of each class.
pub(crate) struct Exchanges {
    pub(super) classes: Vec<Vec<Exchange>>,
    /// The cells of locations, each with a value at which no exchange applies yet.
    pub(super) prologue: Vec<(usize, i64)>,
}

impl Exchanges {
    /// Those of the classes whose members get the same clock bounds, if there are any. The analysis
    /// may favour one member, as when it ties a query's clock to the first location it sees.
    pub fn new(group: &Group, system: &System<'_>, demand: &Demand) -> Option<Self> {
        let program = system.program;
        let needs = program.clock_facts.solve(demand).ok()?;
        let even =
            |class: &&super::Class| class.generators.iter().all(|g| keeps(program, g, &needs));
        let exchanges = |class: &super::Class| {
            class.exchanges.iter().map(|renaming| Exchange::new(renaming, system)).collect()
        };
        let classes: Vec<_> = group.classes.iter().filter(even).map(exchanges).collect();
        let processes = program.network.processes.iter().zip(0..);
        let prologue =
            processes.filter(|_| group.start == Start::AfterPrologue).flat_map(|(process, at)| {
                prologue(process).into_iter().map(move |l| (program.location_cell(at), l.0.into()))
            });
        (!classes.is_empty()).then(|| Self { classes, prologue: prologue.collect() })
    }
}

/// The image of each of so many numbers.
fn dense<T: Copy + Into<u64>>(len: usize, moved: impl Iterator<Item = (T, T)>) -> Vec<usize> {
    let mut image: Vec<_> = (0..len).collect();
    moved.for_each(|(from, to)| image[from.into() as usize] = to.into() as usize);
    image
}

/// A cut between other clocks, with the lower one on the left again.
fn image_of_cut(cut: Constraint, clock: impl Fn(u16) -> u16) -> Constraint {
    let image = cut.renamed(clock);
    if image.left < image.right { image } else { image.complement() }
}

/// Whether a symmetry maps the needs to themselves.
pub(super) fn keeps(program: &Program<'_>, renaming: &Renaming, needs: &LocationNeeds) -> bool {
    let clocks = dense(program.network.clocks.len() + 1, moved_clocks(program.network, renaming));
    let clock = |clock: u16| clocks.get(usize::from(clock)).map_or(clock, |&image| image as u16);
    let maps = |(from, to): (&Needs, &Needs)| {
        from.bounds.iter().all(|(&x, bounds)| to.bounds.get(&clock(x)) == Some(bounds))
            && from.cuts.iter().all(|&cut| to.cuts.contains(&image_of_cut(cut, clock)))
    };
    let processes = dense(needs.at.len(), renaming.processes.iter().map(|(p, q)| (p.0, q.0)));
    maps((&needs.everywhere, &needs.everywhere))
        && needs
            .at
            .iter()
            .zip(processes)
            .all(|(at, image)| at.iter().zip(&needs.at[image]).all(maps))
}

fn transfer(from: usize, to: usize, values: Vec<(i64, i64)>) -> Transfer {
    Transfer { from: CellId::new(from), to: CellId::new(to), values }
}

impl Exchange {
    fn new(renaming: &Renaming, system: &System<'_>) -> Self {
        let (program, network) = (system.program, system.program.network);
        let location = |process: ProcessId| program.location_cell(process.0);
        let locations = renaming.processes.iter();
        let mut cells: Vec<_> =
            locations.map(|&(p, q)| transfer(location(p), location(q), Vec::new())).collect();
        cells.extend(renaming.cells.iter().filter(|one| is_in_state(network, one.from)).cloned());
        // What does not depend on the other members' places decides first.
        cells.sort_by_key(|one| {
            let identities = (!one.values.is_empty()).then_some(one.from != one.to);
            (identities, one.to.index() < network.cells.len(), one.to)
        });
        let clocks: Vec<_> = moved_clocks(network, renaming).collect();
        cells.extend(sides_of_cuts(system, &clocks));
        let edge = |(process, edge): (ProcessId, EdgeId)| {
            EdgeNo(program.edges.partition_point(|code| code.process < process.0) as u32 + edge.0)
        };
        Self {
            cells,
            clocks: pairs(clocks.into_iter()),
            processes: pairs(renaming.processes.iter().map(|(p, q)| (p.0, q.0))),
            edges: pairs(renaming.edges.iter().map(|&[from, to]| (edge(from), edge(to)))),
        }
    }
}

fn pairs<T: Ord>(moved: impl Iterator<Item = (T, T)>) -> Vec<(T, T)> {
    moved.filter(|(from, to)| from < to).collect()
}

/// Where the cells go that say between which cuts a zone lies.
fn sides_of_cuts(system: &System<'_>, clocks: &[(u16, u16)]) -> Vec<Transfer> {
    let clock = |x| clocks.iter().find(|pair| pair.0 == x).map_or(x, |pair| pair.1);
    let mut cells = Vec::new();
    for pair in &system.pairs {
        let (left, right) = (pair.cuts[0].left, pair.cuts[0].right);
        if (clock(left), clock(right)) == (left, right) {
            continue;
        }
        let cut = image_of_cut(pair.cuts[0], clock);
        let image = &system.pairs[cut_id(&system.pairs, cut).0 as usize];
        // Seen from the other clock, the cuts come in reverse, and what held fails.
        let (len, turned) = (pair.cuts.len() as i64, clock(left) > clock(right));
        let values: Vec<_> = (1..=len).filter(|_| turned).map(|at| (at, len + 1 - at)).collect();
        let mut targets = [image.holds_cell, image.fails_cell];
        targets.rotate_left(turned.into());
        let sources = [pair.holds_cell, pair.fails_cell].into_iter();
        cells.extend(sources.zip(targets).map(|(from, to)| transfer(from, to, values.clone())));
    }
    cells
}
