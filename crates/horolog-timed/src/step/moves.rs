//! The moves of one state, in flat buffers.

use std::ops::Range;

use horolog_zone::Constraint;

use crate::code::Fault;
use crate::program::{EdgeNo, Program};

/// Edges that move together, in the order of their updates, and their guard in local clocks.
#[derive(Clone)]
pub(crate) struct Move {
    edges: Range<u32>,
    guard: Range<u32>,
    /// That of the channel, then that of the highest process.
    pub priority: (i32, i32),
}

/// The moves of the loaded state.
#[derive(Default)]
pub(crate) struct Moves {
    pub list: Vec<Move>,
    /// Those with a guard or channel that has no value. Their guards end at the fault.
    pub faulty: Vec<(Move, Fault)>,
    edges: Vec<EdgeNo>,
    atoms: Vec<Constraint>,
}

impl Moves {
    #[inline]
    pub fn clear(&mut self) {
        self.truncate([0; 3]);
        self.faulty.clear();
    }

    /// How far it is filled.
    pub fn mark(&self) -> [usize; 3] {
        [self.list.len(), self.edges.len(), self.atoms.len()]
    }

    #[inline]
    pub fn truncate(&mut self, [moves, edges, atoms]: [usize; 3]) {
        self.list.truncate(moves);
        self.edges.truncate(edges);
        self.atoms.truncate(atoms);
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        program: &Program<'_>,
        edges: &[EdgeNo],
        atoms: &[Constraint],
        priority: i32,
    ) {
        let (first_edge, first_atom) = (self.edges.len() as u32, self.atoms.len() as u32);
        edges.iter().for_each(|&edge| self.edges.push(edge));
        atoms.iter().for_each(|&atom| self.atoms.push(atom));
        let highest = || edges.iter().map(|&edge| program.edge(edge).priority).max().unwrap_or(0);
        let priority = if program.has_priorities { (priority, highest()) } else { (0, 0) };
        self.list.push(Move {
            edges: first_edge..self.edges.len() as u32,
            guard: first_atom..self.atoms.len() as u32,
            priority,
        });
    }

    /// Says that the latest move has a fault.
    #[cold]
    pub fn spoil_last(&mut self, fault: &Fault) {
        self.faulty.extend(self.list.pop().map(|one| (one, fault.clone())));
    }

    /// Keeps the moves whose edges pass a test.
    pub fn retain(&mut self, keeps: impl Fn(&[EdgeNo]) -> bool) {
        self.list
            .retain(|one| keeps(&self.edges[one.edges.start as usize..one.edges.end as usize]));
    }

    #[inline]
    pub fn parts(&self, of: &Move) -> (&[EdgeNo], &[Constraint]) {
        let edges = &self.edges[of.edges.start as usize..of.edges.end as usize];
        (edges, &self.atoms[of.guard.start as usize..of.guard.end as usize])
    }
}
