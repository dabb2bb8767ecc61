//! Says the synchronisations of a network with those of the target, or has them fused.

use std::collections::{BTreeMap, BTreeSet};

use horolog_model::{Action, CellId, CellKind, Channel, LocationId, Participant, ProcessId, Span};

use super::cases::MAX_CASES;
use super::flat::{Label, Signal, Transition};
use super::rule::{NOWHERE, Rule};
use super::term::{Node, Term};
use super::{Converter, Result, Target};

/// An edge, or one case of it.
pub(super) struct Move<'a> {
    pub process: ProcessId,
    pub source: LocationId,
    pub target: LocationId,
    pub action: &'a Action,
    pub rule: Rule,
}

/// A process, and the moves of which it takes one.
pub(super) struct Party<'m> {
    pub process: ProcessId,
    pub weak: bool,
    sends: bool,
    pub moves: Vec<&'m Move<'m>>,
}

/// A channel, or a vector of events.
pub(super) struct Group<'m> {
    pub name: String,
    /// `None` where no channel would do.
    channel: Option<Channel>,
    pub parties: Vec<Party<'m>>,
    /// The lists of parties that move together, in the order of their updates.
    meetings: Vec<Vec<usize>>,
    pub span: Span,
}

impl Converter<'_> {
    pub fn synchronise(&mut self, moves: &[Move<'_>]) -> Result<()> {
        let network = self.network;
        let (mut channels, mut events) =
            (BTreeMap::<_, BTreeMap<_, Vec<_>>>::new(), BTreeMap::new());
        for party in network.vectors.iter().flat_map(|vector| &vector.participants) {
            events.insert((party.process, party.event), Vec::new());
        }
        for one in moves {
            match one.action {
                Action::Event(event) if let Some(list) = events.get_mut(&(one.process, *event)) => {
                    list.push(one)
                }
                Action::Event(_) | Action::Internal => self.alone(one)?,
                // Only an error makes an edge name no channel.
                _ if one.rule.channel == NOWHERE => {}
                _ => {
                    let address = self.terms.value(one.rule.channel).expect("moves are settled");
                    let side = (matches!(one.action, Action::Receive(_)), one.process);
                    channels
                        .entry(address as usize)
                        .or_default()
                        .entry(side)
                        .or_default()
                        .push(one);
                }
            }
        }
        for (address, sides) in channels {
            let group = self.channel_group(address, sides)?;
            self.group(&group)?;
        }
        for vector in &network.vectors {
            let party = |(at, &Participant { process, event, weak }): (usize, &Participant)| {
                let sends = at == usize::from(self.target == Target::Munta);
                Party { process, weak, sends, moves: events[&(process, event)].clone() }
            };
            let parties: Vec<_> = vector.participants.iter().enumerate().map(party).collect();
            let is_pair = parties.len() == 2 && parties.iter().all(|party| !party.weak);
            self.group(&Group {
                name: network.events[vector.participants[0].event.index()].clone(),
                channel: (is_pair && self.target != Target::Tchecker).then(Channel::default),
                meetings: vec![(0..parties.len()).collect()],
                parties,
                span: vector.span,
            })?;
        }
        Ok(())
    }

    /// `sides` has the moves of each sender, and then those of each receiver.
    fn channel_group<'m>(
        &mut self,
        address: usize,
        sides: BTreeMap<(bool, ProcessId), Vec<&'m Move<'m>>>,
    ) -> Result<Group<'m>> {
        let cell = &self.network.cells[address];
        let CellKind::Channel(channel) = cell.kind else { unreachable!("readers check types") };
        let party = |((receives, process), moves): ((bool, _), _)| Party {
            process,
            weak: receives && channel.broadcast,
            sends: !receives,
            moves,
        };
        let parties: Vec<_> = sides.into_iter().map(party).collect();
        let (senders, mut meetings) = (parties.partition_point(|party| party.sends), Vec::new());
        self.terms.spend(senders * parties.len(), cell.span)?;
        for sender in 0..senders {
            let others =
                (senders..parties.len()).filter(|&r| parties[r].process != parties[sender].process);
            match (channel.broadcast, self.network.rules.receiver_first) {
                (true, _) => meetings.push([sender].into_iter().chain(others).collect()),
                (false, true) => meetings.extend(others.map(|other| vec![other, sender])),
                (false, false) => meetings.extend(others.map(|other| vec![sender, other])),
            }
        }
        Ok(Group {
            name: cell.name.clone(),
            channel: Some(channel),
            parties,
            meetings,
            span: cell.span,
        })
    }

    fn group(&mut self, group: &Group<'_>) -> Result<()> {
        let channel = group.channel.unwrap_or_default();
        let feature = match channel {
            _ if group.meetings.is_empty() => return Ok(()),
            Channel { urgent: true, .. } => Some("urgent channels"),
            Channel { priority, .. } => (priority != 0).then_some("priorities"),
        };
        if let Some(feature) = feature.filter(|_| self.target != Target::Xta) {
            return Err(self.lacks(feature, group.span));
        }
        match self.is_native(group).then(|| self.native(group)) {
            Some(Err(refusal)) if feature.is_some() => Err(refusal),
            Some(Ok(())) => Ok(()),
            _ => group.meetings.iter().try_for_each(|meeting| self.fuse(group, meeting)),
        }
    }

    /// The cells that a party's updates may read, and those that they may write.
    fn footprint(&self, party: &Party<'_>) -> [BTreeSet<CellId>; 2] {
        let rules = || party.moves.iter().map(|one| &one.rule);
        let reads = self.terms.cells(rules().flat_map(Rule::effects));
        [reads, rules().flat_map(|rule| rule.writes.keys().copied()).collect()]
    }

    /// Whether it is all the same which of two parties runs its update first.
    fn commute(&self, a: &Party<'_>, b: &Party<'_>) -> bool {
        let ([a_reads, a_writes], [b_reads, b_writes]) = (self.footprint(a), self.footprint(b));
        let mut settings = a.moves.iter().chain(&b.moves).flat_map(|one| &one.rule.settings);
        a_writes.is_disjoint(&b_reads)
            && a_writes.is_disjoint(&b_writes)
            && b_writes.is_disjoint(&a_reads)
            && settings.all(|setting| setting.source == NOWHERE && setting.value == Term::FALSE)
    }

    /// Whether the target has this kind of synchronisation.
    fn is_native(&self, group: &Group<'_>) -> bool {
        let mut weak = group.parties.iter().filter(|party| party.weak);
        let receiver_first = self.target == Target::Munta;
        match group.channel {
            _ if self.commits_by_guard => false,
            // A guarded weak party becomes a strong one that may stay, which must not count as
            // leaving a committed location.
            _ if self.target == Target::Tchecker => {
                let is_fit = |party: &Party<'_>| {
                    let locations = &self.network.processes[party.process.index()].locations;
                    party.moves.iter().all(|one| one.rule.is_unguarded())
                        || !locations.iter().any(|location| location.committed)
                };
                group.parties.iter().any(|party| !party.weak) && weak.all(is_fit)
            }
            None => false,
            Some(Channel { broadcast: true, .. }) => {
                !receiver_first || weak.all(|p| p.moves.iter().all(|one| one.rule.tests.is_empty()))
            }
            Some(_) => group.meetings.iter().all(|pair| {
                let (first, second) = (&group.parties[pair[0]], &group.parties[pair[1]]);
                first.sends != receiver_first || self.commute(first, second)
            }),
        }
    }

    /// Adds nothing if it fails.
    fn native(&mut self, group: &Group<'_>) -> Result<()> {
        let footprints: Vec<_> = group.parties.iter().map(|party| self.footprint(party)).collect();
        let mut passed: BTreeMap<usize, BTreeSet<CellId>> = BTreeMap::new();
        for meeting in &group.meetings {
            let mut earlier = BTreeSet::new();
            for &party in meeting {
                let [reads, writes] = &footprints[party];
                passed.entry(party).or_default().extend(reads.intersection(&earlier));
                earlier.extend(writes);
            }
        }
        let (signal, mut made, mut strong) = (self.flat.signals.len(), Vec::new(), BTreeSet::new());
        for (&number, passed) in &passed {
            let party = &group.parties[number];
            let label = if party.sends { Label::Send(signal) } else { Label::Receive(signal) };
            let mut rules = Vec::new();
            for one in &party.moves {
                let rule = one.rule.substitute(&mut self.terms, |terms, node| match node {
                    Node::Passed(cell) if !passed.contains(&cell) => {
                        Some(terms.build(Node::Var(cell)))
                    }
                    _ => None,
                });
                rules.push((one.source, one.target, rule));
            }
            for (source, target, rule) in rules {
                let cases = self.fitted(rule)?.into_iter();
                made.extend(
                    cases.map(|rule| (party.process, Transition { source, target, label, rule })),
                );
            }
            let is_guarded = || {
                made.iter()
                    .rev()
                    .take_while(|m| (m.0, m.1.label) == (party.process, label))
                    .any(|m| !m.1.rule.is_unguarded())
            };
            if party.weak && self.target == Target::Tchecker && is_guarded() {
                let locations = &self.network.processes[party.process.index()].locations;
                if locations.iter().any(|location| location.committed) {
                    return Err(self.lacks("guards on weak synchronisations", group.span));
                }
                strong.insert(number);
                for at in (0..locations.len()).map(LocationId::new) {
                    for stay in self.refusals(party, at, group.span)? {
                        let stay_at = |rule| Transition { source: at, target: at, label, rule };
                        made.extend(
                            self.fitted(stay)?
                                .into_iter()
                                .map(|rule| (party.process, stay_at(rule))),
                        );
                    }
                }
            }
        }
        made.into_iter()
            .for_each(|(process, one)| self.flat.transitions[process.index()].push(one));
        let member = |number: &usize| {
            let Party { process, sends, weak, .. } = group.parties[*number];
            (process, sends, weak && !strong.contains(number))
        };
        let vectors = group.meetings.iter().map(|m| m.iter().map(member).collect()).collect();
        self.flat.signals.push(Signal {
            name: group.name.clone(),
            channel: group.channel,
            vectors,
        });
        Ok(())
    }

    /// Guards that together cover the states in which a party has no move from a location.
    pub fn refusals(&mut self, party: &Party<'_>, at: LocationId, span: Span) -> Result<Vec<Rule>> {
        let mut cases = vec![Rule::blank(span)];
        for Move { rule, .. } in party.moves.iter().filter(|one| one.source == at) {
            let closed = self.terms.not(rule.guard);
            for case in std::mem::take(&mut cases) {
                cases.push(case.clone().provided(&mut self.terms, closed));
                let mut open = case.provided(&mut self.terms, rule.guard);
                for &test in &rule.tests {
                    let mut failing = open.clone();
                    failing.tests.push(test.opposite(&mut self.terms));
                    cases.push(failing);
                    open.tests.push(test);
                }
            }
            cases.retain(|case| case.guard != Term::FALSE);
            if cases.len() > MAX_CASES {
                return Err(self.too_many_cases(span));
            }
        }
        Ok(cases)
    }
}
