//! Fuses the synchronisations that the target lacks.
//!
//! For each combination of edges, the first takes over the guards and updates of all, and the
//! others follow it on a channel of their own. Variables and clocks are global, and a variable
//! mirrors the location of a process where a guard needs it. So each step stays one step of the
//! same processes.

use std::collections::BTreeSet;

use horolog_model::{Channel, LocationId, ProcessId, Span};

use super::cases::MAX_CASES;
use super::flat::{Label, Signal, Transition, mirrored};
use super::rule::Rule;
use super::synchronise::{Group, Move, Party};
use super::term::Term;
use super::{Converter, Result, Target};

/// A step that is being put together.
#[derive(Clone)]
struct Fusion {
    moves: Vec<(ProcessId, LocationId, LocationId)>,
    rule: Rule,
}

impl Converter<'_> {
    fn is_committed(&self, process: ProcessId, location: LocationId) -> bool {
        self.network.processes[process.index()].locations[location.index()].committed
    }

    fn mirrored(&mut self, process: ProcessId, location: LocationId) -> Term {
        mirrored(self.network, &mut self.terms, process, location)
    }

    /// A move without partners.
    pub fn alone(&mut self, one: &Move<'_>) -> Result<()> {
        let rule = Rule::blank(one.rule.span).then(&mut self.terms, &one.rule);
        self.emit(Fusion { moves: vec![(one.process, one.source, one.target)], rule }, "")
    }

    /// Guards that together cover the states in which a weak party stays behind.
    fn absences(&mut self, party: &Party<'_>, span: Span) -> Result<Vec<Rule>> {
        let sources: BTreeSet<_> = party.moves.iter().map(|one| one.source).collect();
        let (mut cases, mut by_data) = (Vec::new(), Vec::new());
        for at in sources {
            let here = self.mirrored(party.process, at);
            let mut ways = vec![self.terms.not(here)];
            for case in self.refusals(party, at, span)? {
                match case.tests.is_empty() {
                    true => ways.push(case.guard),
                    false => cases.push(case.provided(&mut self.terms, here)),
                }
            }
            by_data.push(self.terms.join(false, &ways));
        }
        cases.push(Rule { guard: self.terms.join(true, &by_data), ..Rule::blank(span) });
        Ok(cases)
    }

    pub fn fuse(&mut self, group: &Group<'_>, meeting: &[usize]) -> Result<()> {
        let mut steps = vec![Fusion { moves: Vec::new(), rule: Rule::blank(group.span) }];
        for party in meeting.iter().map(|&party| &group.parties[party]) {
            let absences = if party.weak { self.absences(party, group.span)? } else { Vec::new() };
            if steps.len() * (party.moves.len() + absences.len()) > MAX_CASES {
                return Err(self.too_many_cases(group.span));
            }
            for step in std::mem::take(&mut steps) {
                for one in &party.moves {
                    // The value that may be out of range is gone.
                    if one.rule.writes.keys().any(|cell| step.rule.writes.contains_key(cell)) {
                        self.doubts.hidden = self.doubts.hidden.or(self.doubts.shown);
                    }
                    let moves =
                        [&step.moves[..], &[(one.process, one.source, one.target)]].concat();
                    steps.push(Fusion { moves, rule: step.rule.then(&mut self.terms, &one.rule) });
                }
                for absence in &absences {
                    let rule = step.rule.then(&mut self.terms, absence);
                    steps.push(Fusion { moves: step.moves.clone(), rule });
                }
            }
            steps.retain(|step| step.rule.guard != Term::FALSE);
        }
        steps.into_iter().try_for_each(|step| self.emit(step, &group.name))
    }

    fn emit(&mut self, Fusion { moves, mut rule }: Fusion, name: &str) -> Result<()> {
        let [(leader, source, target), followers @ ..] = &moves[..] else { return Ok(()) };
        let (mut conditions, broadcast) = (Vec::new(), followers.len() > 1);
        if broadcast && self.target != Target::Tchecker {
            conditions.extend(followers.iter().map(|&(process, at, _)| self.mirrored(process, at)));
        }
        if self.commits_by_guard
            && !moves.iter().any(|&(process, at, _)| self.is_committed(process, at))
        {
            let others = (0..self.network.processes.len()).map(ProcessId::new);
            for process in others.filter(|&process| moves.iter().all(|one| one.0 != process)) {
                for at in (0..self.network.processes[process.index()].locations.len())
                    .map(LocationId::new)
                {
                    if self.is_committed(process, at) {
                        let there = self.mirrored(process, at);
                        conditions.push(self.terms.not(there));
                    }
                }
            }
        }
        let condition = self.terms.join(true, &conditions);
        rule = rule.provided(&mut self.terms, condition);
        let (span, cases) = (rule.span, self.fitted(rule)?);
        let label = match followers {
            _ if cases.is_empty() => return Ok(()),
            [] => Label::Alone,
            _ => Label::Send(self.lead(*leader, followers, name, span)),
        };
        let transition = |rule| Transition { source: *source, target: *target, label, rule };
        self.flat.transitions[leader.index()].extend(cases.into_iter().map(transition));
        Ok(())
    }

    /// The signal on which exactly these moves follow the leader.
    fn lead(
        &mut self,
        leader: ProcessId,
        followers: &[(ProcessId, LocationId, LocationId)],
        name: &str,
        span: Span,
    ) -> usize {
        let flat = &mut self.flat;
        *self.leads.entry((leader, followers.to_vec())).or_insert_with(|| {
            let (signal, mut vector) = (flat.signals.len(), vec![(leader, true, false)]);
            for &(process, source, target) in followers {
                let (label, rule) = (Label::Receive(signal), Rule::blank(span));
                flat.transitions[process.index()].push(Transition { source, target, label, rule });
                vector.push((process, false, false));
            }
            let channel = Some(Channel { broadcast: followers.len() > 1, ..Channel::default() });
            flat.signals.push(Signal {
                name: format!("{name}_step"),
                channel,
                vectors: vec![vector],
            });
            signal
        })
    }
}
