//! A network that the target can write as it stands, and the passes that complete it.

use std::collections::BTreeSet;

use horolog_model::{
    BinaryOp, BrokenStart, CellId, CellKind, Channel, Diagnostic, LocationId, Network, OutOfRange,
    ProcessId, Storage,
};

use super::execute::Execution;
use super::rule::{NOWHERE, Rule};
use super::synchronise::Move;
use super::term::{ANY, Node, Range, Term, Terms};
use super::{Converter, Result, Target};

/// With whom a transition moves. The numbers are those of signals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Alone,
    Send(usize),
    Receive(usize),
}

pub(super) struct Transition {
    pub source: LocationId,
    pub target: LocationId,
    pub label: Label,
    pub rule: Rule,
}

/// A channel, or for TChecker the events of some vectors.
pub(super) struct Signal {
    pub name: String,
    /// `None` if it has only one event.
    pub channel: Option<Channel>,
    /// For each participant: its process, whether it sends, and whether it is weak.
    pub vectors: Vec<Vec<(ProcessId, bool, bool)>>,
}

/// It has the processes and locations of the original.
#[derive(Default)]
pub(super) struct Flat {
    /// The variables, with the ranges to declare.
    pub variables: Vec<(CellId, Range)>,
    pub signals: Vec<Signal>,
    /// For each location of each process.
    pub invariants: Vec<Vec<Rule>>,
    /// For each process.
    pub transitions: Vec<Vec<Transition>>,
}

/// The variable that can hold the location of a process.
fn mirror(network: &Network, process: ProcessId) -> CellId {
    CellId::new(network.cells.len() + process.index())
}

/// The condition that a process is in a location, as a guard can say it.
pub(super) fn mirrored(
    network: &Network,
    terms: &mut Terms,
    process: ProcessId,
    at: LocationId,
) -> Term {
    let variable = terms.build(Node::Var(mirror(network, process)));
    terms.with(BinaryOp::Equal, variable, at.0.into())
}

impl Converter<'_> {
    pub fn flatten(&mut self) -> Result<()> {
        let network = self.network;
        let first = &network.processes[0];
        let mut edges = Vec::new();
        for (index, process) in network.processes.iter().enumerate() {
            if self.target != Target::Xta && process.priority != first.priority {
                return Err(self.lacks("priorities", process.span));
            } else if self.target != Target::Tchecker && process.initial.len() > 1 {
                return Err(self.lacks("choice of initial locations", process.span));
            }
            for edge in &process.edges {
                self.facts.go_on(edge.span)?;
                let rule = Execution::new(self, Node::Var, edge.span).edge(edge)?;
                edges.push((ProcessId::new(index), edge, rule));
            }
            self.flat.transitions.push(Vec::new());
        }
        let written: BTreeSet<CellId> =
            edges.iter().flat_map(|(_, _, rule)| rule.writes.keys().copied()).collect();
        // A variable that nothing writes is a constant, and can stand where one is needed.
        let freeze = |terms: &mut Terms, node: Node| {
            let cell = node.cell().filter(|cell| !written.contains(cell))?;
            Some(terms.constant(network.cells[cell.index()].initial))
        };
        for process in &network.processes {
            let mut invariants = Vec::new();
            for location in &process.locations {
                let execution = Execution::new(self, Node::Passed, location.span);
                let rule = execution.condition(&location.invariant)?;
                let rule = rule.substitute(&mut self.terms, freeze);
                invariants.push(self.invariant(rule)?);
            }
            self.flat.invariants.push(invariants);
        }
        self.check_start()?;
        let mut moves = Vec::new();
        for (process, edge, rule) in edges {
            // Only the guards of an observer test locations.
            let rule = rule.substitute(&mut self.terms, |terms, node| match node {
                Node::At(process, at) => Some(mirrored(network, terms, process, at)),
                _ => freeze(terms, node),
            });
            let (source, target, action) = (edge.source, edge.target, &edge.action);
            let cases = self.settled(rule)?.into_iter();
            moves.extend(cases.map(|rule| Move { process, source, target, action, rule }));
        }
        self.synchronise(&moves)
    }

    /// The clocks that an address can name, each with the condition under which it does.
    fn alternatives(&mut self, address: Term, when: Term) -> Vec<(Term, Term)> {
        let Node::Choice(condition, a, b) = self.terms[address].node else {
            return vec![(address, when)];
        };
        let opposite = self.terms.not(condition);
        let (first, second) = (self.terms.and(when, condition), self.terms.and(when, opposite));
        [self.alternatives(a, first), self.alternatives(b, second)].concat()
    }

    /// An invariant has no cases, so what depends on the state has to be said in place.
    fn invariant(&mut self, mut rule: Rule) -> Result<Rule> {
        for mut test in std::mem::take(&mut rule.tests) {
            let rights = test.right;
            for (left, when) in self.alternatives(test.left, test.when) {
                for (right, when) in self.alternatives(rights, when) {
                    (test.left, test.right, test.when) = (left, right, when);
                    rule.tests.extend((when != Term::FALSE).then_some(test));
                }
            }
        }
        for mut rate in std::mem::take(&mut rule.settings) {
            for (clock, when) in self.alternatives(rate.clock, rate.when) {
                (rate.clock, rate.when) = (clock, when);
                rule.settings
                    .extend((rate.value != Term::TRUE && clock != NOWHERE).then_some(rate));
            }
        }
        self.drop_idle_tests(&mut rule);
        rule.guard = self.arithmetic(rule.guard, self.target, rule.span)?;
        self.lower_values(&mut rule)?;
        if self.target == Target::Xta {
            return Ok(rule);
        }
        let varies = |term| self.terms.value(term).is_none();
        if let Some(rate) = rule.settings.first() {
            return Err(self.lacks("stopwatches", rate.span));
        } else if let Some(test) = rule.tests.iter().find(|test| varies(test.when)) {
            return Err(self.lacks("invariants that bound a clock only at times", test.span));
        } else if self.target == Target::Munta {
            let bound = rule.tests.iter().find(|test| varies(test.bound)).map(|test| test.span);
            if let Some(span) = bound.or(varies(rule.guard).then_some(rule.span)) {
                return Err(self.lacks("variables in invariants", span));
            }
            self.check_munta_clocks(&rule)?;
        }
        Ok(rule)
    }

    /// Refuses an initial state that breaks an invariant, unless the target treats it alike.
    fn check_start(&mut self) -> Result<()> {
        let network = self.network;
        let alike = match self.target {
            Target::Munta => BrokenStart::Kept,
            Target::Tchecker => BrokenStart::Dropped,
            Target::Xta => BrokenStart::Error,
        };
        for (index, process) in network.processes.iter().enumerate() {
            for at in process.initial.iter().filter(|_| network.rules.broken_start != alike) {
                let invariant = &self.flat.invariants[index][at.index()];
                let mut start = invariant.substitute(&mut self.terms, |terms, node| {
                    node.cell().map(|cell| terms.constant(network.cells[cell.index()].initial))
                });
                start.tests.iter_mut().for_each(|test| test.left = test.right);
                self.drop_idle_tests(&mut start);
                if start.guard != Term::TRUE {
                    let message = format!(
                        "the initial state breaks this invariant, which means something else to {}",
                        self.target.tool()
                    );
                    return Err(Diagnostic::new(start.span, message));
                }
            }
        }
        Ok(())
    }

    /// Lists the variables, and keeps up the mirrors that a guard reads.
    pub fn declare_variables(&mut self) -> Result<()> {
        let transitions = self.flat.transitions.iter().flatten();
        let read = self.terms.cells(transitions.map(|one| one.rule.guard));
        for (index, process) in self.network.processes.iter().enumerate() {
            let mirror = mirror(self.network, ProcessId::new(index));
            if !read.contains(&mirror) {
                self.cells[mirror.index()].storage = Storage::Local;
                continue;
            } else if process.initial.len() > 1 {
                let feature = "way to test a location of a process that has several initial ones";
                return Err(self.lacks(feature, process.span));
            }
            for one in self.flat.transitions[index].iter_mut().filter(|t| t.source != t.target) {
                one.rule.writes.insert(mirror, self.terms.constant(one.target.0.into()));
            }
        }
        let mut ranges: Vec<Range> = self.cells.iter().map(|cell| cell.kind.range()).collect();
        if self.network.rules.out_of_range == OutOfRange::DisablesStep
            && self.target != Target::Munta
        {
            self.widen(&mut ranges);
        }
        let is_variable = |index: &usize| {
            let cell = &self.cells[*index];
            cell.storage == Storage::State
                && matches!(cell.kind, CellKind::Integer { .. } | CellKind::Boolean)
        };
        let variables = (0..ranges.len()).filter(is_variable);
        self.flat.variables = variables.map(|index| (CellId::new(index), ranges[index])).collect();
        Ok(())
    }

    /// Makes room for every value that is assigned, and states the true ranges as an invariant,
    /// which disables a step where a range would make it an error.
    fn widen(&mut self, ranges: &mut [Range]) {
        for (cell, &value) in self.flat.transitions.iter().flatten().flat_map(|t| &t.rule.writes) {
            let (range, (low, high)) = (&mut ranges[cell.index()], self.terms[value].range);
            *range = (range.0.min(low.max(-ANY.1)), range.1.max(high));
        }
        let mut conditions = Vec::new();
        for (index, &range) in ranges.iter().enumerate() {
            let declared = self.cells[index].kind.range();
            if range != declared {
                let variable = self.terms.build(Node::Passed(CellId::new(index)));
                conditions.push(self.within(variable, declared));
            }
        }
        let condition = self.terms.join(true, &conditions);
        for invariant in &mut self.flat.invariants[0] {
            invariant.guard = self.terms.and(invariant.guard, condition);
        }
    }
}
