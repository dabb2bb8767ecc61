//! Writes a `.muntax` file that gets past Munta's own checks.
//!
//! Munta refuses unused nodes and variables, and its clock bounds can go wrong where they differ
//! between the nodes of a process. So every node gets a loop that can never fire, whose guard has
//! the largest constants of its process. The first such loop also names every variable and clock.

use std::collections::BTreeMap;

use horolog_model::{Diagnostic, Location};

use super::flat::{Flat, Label};
use super::infix::Infix;
use super::names::{Names, harmless};
use super::rule::NOWHERE;
use super::term::{ANY, Term};
use super::{Converter, Result, Target};

/// Munta's checker of certificates takes no more.
const MAX_LOCATIONS: usize = 1000;

fn edge(source: usize, target: usize, [guard, label, update]: [&str; 3]) -> String {
    format!(
        r#"{{"source": {source}, "target": {target}, "guard": "{guard}", "label": "{label}", "update": "{update}"}}"#
    )
}

impl Converter<'_> {
    /// Refuses what is too large for Munta.
    pub fn check_munta_limits(&self) -> Result<()> {
        if let Some(large) =
            self.network.processes.iter().find(|p| p.locations.len() > MAX_LOCATIONS)
        {
            return Err(
                self.lacks(&format!("room for more than {MAX_LOCATIONS} locations"), large.span)
            );
        }
        for &(cell, (min, max)) in &self.flat.variables {
            let cell = &self.cells[cell.index()];
            if min - cell.initial < ANY.0 || max - cell.initial > ANY.1 {
                let message =
                    "Munta's variables start at 0, and this range is too wide to be moved";
                return Err(Diagnostic::new(cell.span, message));
            }
        }
        Ok(())
    }

    /// For each clock that a process tests, its largest constant.
    fn ceilings<'n>(
        &self,
        flat: &Flat,
        process: usize,
        names: &'n Names,
    ) -> BTreeMap<&'n str, i64> {
        let rules = flat.transitions[process].iter().map(|one| &one.rule);
        let mut ceilings = BTreeMap::new();
        for test in rules.chain(&flat.invariants[process]).flat_map(|rule| &rule.tests) {
            let clock = if test.left == NOWHERE { test.right } else { test.left };
            let ceiling = ceilings.entry(names.clock(&self.terms, clock)).or_insert(0);
            *ceiling = self.terms[test.bound].range.0.abs().max(*ceiling);
        }
        ceilings
    }

    fn automaton(&mut self, flat: &Flat, index: usize, names: &Names, clocks: &[&str]) -> String {
        let (process, mut ceilings) =
            (&self.network.processes[index], self.ceilings(flat, index, names));
        let ids = |has: &dyn Fn(&Location) -> bool| {
            let ids = process.locations.iter().enumerate().filter(|(_, at)| has(at));
            ids.map(|(id, _)| id).collect::<Vec<_>>()
        };
        let (urgent, committed) = (ids(&|at| self.is_urgent(at)), ids(&|at| at.committed));
        let (mut infix, mut pool) = (Infix::new(self, names, Target::Munta), Default::default());
        let never = format!("{} < 0", ceilings.keys().next().unwrap_or(&clocks[0]));
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (id, (name, rule)) in
            names.locations[index].iter().zip(&flat.invariants[index]).enumerate()
        {
            let invariant = match rule.guard {
                Term::FALSE => never.clone(),
                _ => infix.conjuncts(rule).join(" && "),
            };
            nodes.push(format!(r#"{{"id": {id}, "name": "{name}", "invariant": "{invariant}"}}"#));
        }
        for one in &flat.transitions[index] {
            let label = match one.label {
                Label::Alone => String::new(),
                Label::Send(signal) => format!("{}!", names.signals[signal]),
                Label::Receive(signal) => format!("{}?", names.signals[signal]),
            };
            let guard = infix.conjuncts(&one.rule).join(" && ");
            let update = infix.update(&one.rule, &mut pool).assignments.join(", ");
            edges.push(edge(one.source.index(), one.target.index(), [&guard, &label, &update]));
        }
        ceilings.retain(|_, ceiling| *ceiling > 0);
        let above = ceilings.iter().map(|(clock, ceiling)| format!("{clock} > {ceiling} && "));
        let guard = above.collect::<String>() + &never;
        // Munta wants `vars` in the reverse of the order in which the edges name them.
        let variables = flat.variables.iter().rev().map(|(cell, _)| names.cells[cell].as_str());
        let all = variables.chain(clocks.iter().copied()).filter(|_| index == 0);
        let update: Vec<_> = all.map(|name| format!("{name} := 0")).collect();
        edges.insert(0, edge(0, 0, [&guard, "", &update.join(", ")]));
        edges.extend((1..nodes.len()).map(|id| edge(id, id, [&guard, "", ""])));
        let (name, initial) = (&names.processes[index], process.initial[0].0);
        let [nodes, edges] = [nodes, edges].map(|list| list.join(",\n    "));
        format!(
            "  {{\"name\": \"{name}\", \"initial\": {initial}, \"urgent\": {urgent:?}, \
             \"committed\": {committed:?},\n   \"nodes\": [\n    {nodes}],\n   \
             \"edges\": [\n    {edges}]}}"
        )
    }

    pub fn munta(
        &mut self,
        names: &Names,
        queries: &[Result<String>],
        notes: &mut Vec<String>,
    ) -> String {
        let (flat, spare) = (std::mem::take(&mut self.flat), names.scope.clone().fresh("x", None));
        let mut clocks: Vec<&str> =
            self.network.clocks.iter().map(|id| &*names.cells[id]).collect();
        clocks.extend(clocks.is_empty().then_some(&*spare));
        let automata =
            (0..names.processes.len()).map(|at| self.automaton(&flat, at, names, &clocks));
        let automata = automata.collect::<Vec<_>>().join(",\n");
        let variables = flat.variables.iter().map(|(cell, (min, max))| {
            let initial = self.cells[cell.index()].initial;
            format!("{}[{}:{}]", names.cells[cell], min - initial, max - initial)
        });
        let signals = flat.signals.iter().zip(&names.signals);
        let broadcast = signals.filter(|(signal, _)| signal.channel.is_some_and(|c| c.broadcast));
        let broadcast: Vec<_> = broadcast.map(|(_, name)| name).collect();
        let mut formulas = queries.iter().flatten();
        let formula =
            formulas.next().cloned().unwrap_or_else(|| format!("A[] {}", names.constant(true)));
        if !formula.starts_with("E<>") && !formula.starts_with("A[]") {
            notes.push(
                "Munta's liveness counts no run that idles for ever or ends in a deadlock".into(),
            );
        }
        notes.extend(formulas.map(|more| format!("a file holds one formula, and so not `{more}`")));
        format!(
            "{{\"info\": \"{}\",\n \"clocks\": \"{}\",\n \"vars\": \"{}\",\n \
             \"broadcast\": {broadcast:?},\n \"formula\": \"{formula}\",\n \
             \"automata\": [\n{automata}]}}\n",
            harmless(&notes.join("; ")),
            clocks.join(", "),
            variables.collect::<Vec<_>>().join(", "),
        )
    }
}
