//! The cell graph as a state space, for searches that stop at the first hit.

use std::sync::{Mutex, MutexGuard};

use horolog_algebra::CellId;
use horolog_search::{
    End, Equality, Explorer, Halt, Name, Order, ReachOptions, SearchOrder, State, StateSpace,
    Successors, reach,
};

use crate::Failure;
use crate::control::{ControlId, MAX_CONTROLS};
use crate::graph::{Graph, Node, Place, Successor};

/// Packs a cell with a control or a rank. No memory holds enough cells to overflow the word.
fn pack(cell: CellId, small: usize) -> u64 {
    cell.0 as u64 * MAX_CONTROLS as u64 + small as u64
}

fn unpack(word: u64) -> (CellId, usize) {
    (CellId((word / MAX_CONTROLS as u64) as usize), (word % MAX_CONTROLS as u64) as usize)
}

struct Search<'g, 'a> {
    graph: &'g mut Graph<'a>,
    until: usize,
    start: &'g Node,
    key: Vec<u64>,
    successors: Vec<Successor<'a>>,
    failure: Option<Failure>,
}

impl Search<'_, '_> {
    fn push(key: &mut Vec<u64>, node: &Node, out: &mut Successors) {
        key.clear();
        key.push(pack(node.cell, node.control.0));
        key.extend(node.places.iter().map(|place| pack(place.cell, place.rank)));
        out.push(State { key, extent: &[] }, 0);
    }

    /// Collects the successors of `node`, unless it is a goal.
    fn visit(&mut self, node: &Node) -> Result<bool, Failure> {
        self.successors.clear();
        let value = self.graph.until_at_once(self.until, node)?;
        if value.is_none() {
            let possible = &self.graph.plan.untils[self.until].possible;
            self.graph.successors(node, |target| possible[target.0], &mut self.successors)?;
            // Parallel edges often lead to one node.
            self.successors.dedup_by(|a, b| a.1 == b.1);
        }
        Ok(value == Some(true))
    }
}

/// Stacks are built during the search and shared by all of it, so one explorer runs at a time.
struct Space<'g, 'a> {
    key_words: usize,
    search: Mutex<Search<'g, 'a>>,
}

struct Turn<'s, 'g, 'a>(MutexGuard<'s, Search<'g, 'a>>);

impl StateSpace for Space<'_, '_> {
    fn key_words(&self) -> usize {
        self.key_words
    }

    fn order(&self) -> &dyn Order {
        &Equality
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        Box::new(Turn(self.search.lock().expect("no explorer has panicked")))
    }
}

impl Explorer for Turn<'_, '_, '_> {
    fn initial(&mut self, out: &mut Successors) -> Result<(), Halt> {
        let search = &mut *self.0;
        Search::push(&mut search.key, search.start, out);
        Ok(())
    }

    fn expand(
        &mut self,
        state: State<'_>,
        _: Option<Name>,
        out: &mut Successors,
    ) -> Result<(), Halt> {
        let search = &mut *self.0;
        let (cell, control) = unpack(state.key[0]);
        let places = state.key[1..].iter().map(|&word| unpack(word));
        let places = places.map(|(cell, rank)| Place { cell, rank }).collect();
        match search.visit(&Node { control: ControlId(control), cell, places }) {
            Ok(false) => {}
            Ok(true) => return Err(Halt::Stop),
            Err(failure) => {
                search.failure = Some(failure);
                return Err(Halt::Stop);
            }
        }
        for (_, node) in &mut search.successors {
            // Twins have the same steps in the same order, so a path holds for the true cells too.
            if search.graph.plan.confined[node.control.0] {
                node.cell = search.graph.cells.twin(node.cell);
            }
            Search::push(&mut search.key, node, out);
        }
        Ok(())
    }
}

impl<'a> Graph<'a> {
    /// The steps from `start` to a goal of an existential operator, if there are any.
    pub fn find(
        &mut self,
        until: usize,
        start: &Node,
        order: SearchOrder,
    ) -> Result<Option<Vec<Successor<'a>>>, Failure> {
        let budget = self.budget;
        let (key, successors) = (Vec::new(), Vec::new());
        let search =
            Mutex::new(Search { graph: self, until, start, key, successors, failure: None });
        let space = Space { key_words: 1 + start.places.len(), search };
        let reached = reach(&space, &ReachOptions { order, ..ReachOptions::default() }, budget);
        let mut search = space.search.into_inner().expect("no explorer has panicked");
        search.graph.stats += reached.stats;
        let path = match (search.failure.take(), reached.end) {
            (Some(failure), _) => return Err(failure),
            (None, End::Limit(limit)) => return Err(limit.into()),
            (None, End::Exhausted) => return Ok(None),
            (None, End::Stopped(path)) => path,
        };
        let mut steps: Vec<Successor> = Vec::new();
        for &choice in &path[1..] {
            search.visit(steps.last().map_or(start, |step| &step.1))?;
            steps.push(search.successors.swap_remove(choice as usize));
        }
        Ok(Some(steps))
    }
}
