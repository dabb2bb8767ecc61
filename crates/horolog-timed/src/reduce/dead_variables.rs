//! Forgetting the value of a variable where it will be written before it is read.
//!
//! # What is preserved
//!
//! Every query, and every id. The steps and the errors stay the same, and states differ only in
//! values that nothing reads; a variable that a query reads is never dead.
//!
//! A variable of one process gets its initial value back on the edges into the locations where it
//! is dead. A variable that is dead between any two steps, because it only carries a value within
//! one, leaves the state.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use horolog_model::{
    CellId, CellKind, Edge, Expr, Network, OutOfRange, Place, Process, Stmt, Storage, trim,
};

use super::Interest;
use super::footprint::{Footprint, Survey, TOO_LARGE};

struct Footprints {
    invariants: Vec<Footprint>,
    /// The guard and the update of each edge.
    edges: Vec<(Footprint, Footprint)>,
}

/// Who uses a variable.
#[derive(Default)]
struct Use {
    processes: BTreeSet<usize>,
    is_written: bool,
    /// Some update writes it on all its paths.
    is_killed: bool,
    /// A guard or an invariant reads it.
    is_tested: bool,
}

fn has(cells: &[CellId], cell: CellId) -> bool {
    cells.binary_search(&cell).is_ok()
}

/// The edges after which the value of a process's own variable is dead, but may not be the initial.
fn edges_that_forget(process: &Process, footprints: &Footprints, cell: CellId) -> Vec<usize> {
    let mut live: Vec<_> = footprints.invariants.iter().map(|at| has(&at.reads, cell)).collect();
    let mut passes = vec![Vec::new(); live.len()];
    for (edge, (guard, update)) in process.edges.iter().zip(&footprints.edges) {
        live[edge.source.index()] |= has(&guard.reads, cell) || has(&update.exposed, cell);
        if !has(&update.kills, cell) {
            passes[edge.target.index()].push(edge.source.index());
        }
    }
    let mut open: Vec<_> = (0..live.len()).filter(|&at| live[at]).collect();
    while let Some(at) = open.pop() {
        open.extend(passes[at].iter().filter(|&&from| !std::mem::replace(&mut live[from], true)));
    }
    let forgets = |&index: &usize| {
        let (edge, (_, update)) = (&process.edges[index], &footprints.edges[index]);
        !live[edge.target.index()] && (live[edge.source.index()] || has(&update.writes, cell))
    };
    (0..process.edges.len()).filter(forgets).collect()
}

/// Whether the user's update already ends with the variable at this value.
fn sets(edge: &Edge, cell: CellId, initial: i64, survey: &mut Survey<'_>) -> bool {
    let mut statements = edge.update.iter().rev();
    let last = statements.find(|&one| has(&survey.update(std::slice::from_ref(one)).writes, cell));
    matches!(last, Some(Stmt::Do(Expr::Assign { target, op: None, value, .. }))
        if target.fixed() == Some(cell) && matches!(**value, Expr::Const(value) if value == initial))
}

/// Those of the variables that every step writes before it reads them.
fn transient(network: &Network, observed: &[&Expr], mut cells: Vec<CellId>) -> Vec<CellId> {
    if !cells.is_empty() {
        let mut trial = network.clone();
        cells.iter().for_each(|cell| trial.cells[cell.index()].storage = Storage::Meta);
        let trimmed = trim(&trial, observed);
        cells.retain(|cell| trimmed.cells[cell.index()].storage == Storage::Local);
    }
    cells
}

pub(super) fn forget(
    survey: &mut Survey<'_>,
    interest: &Interest<'_>,
) -> Result<Network, &'static str> {
    let (network, mut uses, mut all) = (survey.network, BTreeMap::<_, Use>::new(), Vec::new());
    for (index, process) in network.processes.iter().enumerate() {
        let invariants = process.locations.iter().map(|at| survey.invariant(&at.invariant));
        let invariants = invariants.collect();
        let edges = process.edges.iter().map(|e| (survey.guard(e), survey.update(&e.update)));
        let own = all.push_mut(Footprints { invariants, edges: edges.collect() });
        let mut mark = |cells: &[CellId], how: fn(&mut Use)| {
            for &cell in cells {
                let known = uses.entry(cell).or_default();
                known.processes.insert(index);
                how(known);
            }
        };
        for condition in own.invariants.iter().chain(own.edges.iter().map(|(guard, _)| guard)) {
            mark(&condition.reads, |known| known.is_tested = true);
        }
        for (_, update) in &own.edges {
            mark(&update.reads, |_| {});
            mark(&update.writes, |known| known.is_written = true);
            mark(&update.kills, |known| known.is_killed = true);
        }
    }
    let gaze = survey.gaze(interest.predicates.iter().copied(), interest.terms.iter().copied());
    survey.check()?;
    uses.retain(|&cell, known| {
        let kind = network.cells[cell.index()].kind;
        let is_integer = matches!(kind, CellKind::Integer { .. } | CellKind::Boolean);
        is_integer && known.is_written && !has(&gaze.cells, cell)
    });

    // A range that is tested after the step must still see what the update wrote.
    let tested_late = network.rules.out_of_range == OutOfRange::DisablesStep;
    let carriers = uses.iter().filter(|(_, one)| one.is_killed && !one.is_tested && !tested_late);
    let carriers = carriers.map(|(&cell, _)| cell).collect();
    let mut result = Cow::Borrowed(network);
    for cell in transient(network, &interest.observed, carriers) {
        result.to_mut().cells[cell.index()].storage = Storage::Local;
        uses.remove(&cell);
    }
    for (&cell, known) in uses.iter().filter(|(_, known)| known.processes.len() == 1) {
        let owner = *known.processes.first().expect("there is one");
        let (process, declared) = (&network.processes[owner], &network.cells[cell.index()]);
        if !survey.spend(process.edges.len() + process.locations.len()) {
            return Err(TOO_LARGE);
        }
        for index in edges_that_forget(process, &all[owner], cell) {
            let is_checked = tested_late && all[owner].edges[index].1.fails;
            if !is_checked && !sets(&process.edges[index], cell, declared.initial, survey) {
                let (target, value) = (Place::cell(cell, declared.span), declared.initial);
                let value = Box::new(Expr::Const(value));
                let reset = Stmt::Do(Expr::Assign { target, op: None, value, gives_old: false });
                result.to_mut().processes[owner].edges[index].update.push(reset);
            }
        }
    }
    survey.check()?;
    match result {
        Cow::Owned(network) => Ok(network),
        Cow::Borrowed(_) => Err("no variable keeps a value that is never read"),
    }
}
