//! Which processes the edges out of each location depend on, whatever those do later.

use horolog_model::{Edge, ProcessId};
use horolog_zone::{Bound, Constraint};

use super::census::{Census, EdgeFacts};
use super::progress::Automaton;
use super::{ProcessSet, Purpose, deadlock_signs};
use crate::analysis::clock_writes::{ClockWrites, PossibleWrite};
use crate::program::Program;
use crate::reduce::footprint::{Footprint, Gaze};

/// What is known of a location.
#[derive(Clone, Default)]
pub(super) struct Station {
    /// The processes that must stand still for the invariant and the edges to stay what they are,
    /// and for those edges to be independent of all that moves. The `gated` edges are left out.
    pub conflicts: ProcessSet,
    /// Edges that do not count while one of their constraints on the process's own clocks fails.
    pub gated: Vec<(Vec<Constraint>, ProcessSet)>,
    /// The processes that may take part in a step with one of its edges.
    pub partners: ProcessSet,
    /// For a committed location, all that may move until its commitment and what that starts end.
    pub cascade: ProcessSet,
    /// All its edges are quiet, and none leads into a committed location.
    pub is_quiet: bool,
    pub commits: bool,
}

/// What is known of an edge.
pub(super) struct Link {
    /// It changes nothing that the search looks at, and cannot recur while time stands still.
    pub is_quiet: bool,
    /// It leads into a committed location.
    pub commits: bool,
    pub is_urgent: bool,
    /// No clock has a say in whether it is enabled, or in who joins it.
    pub is_untimed: bool,
    /// Constraints on its source under which the invariants hold afterwards, if some are known.
    pub demands: Option<Vec<Constraint>>,
}

pub(crate) struct Dependence {
    pub(super) stations: Vec<Vec<Station>>,
    /// By the number of the edge.
    pub(super) links: Vec<Link>,
    pub(super) everyone: ProcessSet,
    /// The processes that can end a search without time passing: they change a goal, or may fail.
    pub(super) watched: ProcessSet,
    pub(super) asks_deadlock: bool,
    /// The sets must not depend on the zone.
    pub(crate) for_runs: bool,
}

/// What the source of an edge must meet for its target's ceilings to hold.
fn demands(ceilings: &[Constraint], writes: &[PossibleWrite]) -> Option<Vec<Constraint>> {
    let mut demands = Vec::new();
    for &ceiling in ceilings {
        let mut own = writes.iter().filter(|write| write.targets.contains(&ceiling.left));
        let fits = |write: &PossibleWrite| {
            !write.is_copy() && Bound::new(write.offset.high.max(0), false) <= ceiling.bound
        };
        own.clone().all(fits).then_some(())?;
        demands.extend((!own.any(|write| write.certain)).then_some(ceiling));
    }
    Some(demands)
}

fn is_visible(gaze: &Gaze, process: usize, edge: &Edge, update: &Footprint) -> bool {
    let is_named = |at| gaze.locations.binary_search(&(ProcessId::new(process), at)).is_ok();
    (edge.source != edge.target && (is_named(edge.source) || is_named(edge.target)))
        || update.writes.iter().any(|cell| gaze.cells.binary_search(cell).is_ok())
}

/// Whether the search has to find the states without a step, or why it cannot be reduced.
fn asks_deadlock(program: &Program<'_>, purpose: Purpose<'_>) -> Result<bool, &'static str> {
    let processes = &program.network.processes;
    let locations = || processes.iter().flat_map(|process| &process.locations);
    let has_urgency = locations().any(|at| at.urgent) || !program.with_urgent_sends.is_empty();
    if program.has_priorities {
        return Err("the model has priorities");
    } else if program.network.has_stopwatches() {
        return Err("the model has stopwatches");
    } else if locations().any(|at| at.committed && !at.urgent) {
        return Err("time can pass in committed locations");
    } else if !(2..=ProcessSet::CAPACITY).contains(&processes.len()) {
        return Err("it takes between 2 and 256 processes");
    } else if !has_urgency && locations().all(|at| at.invariant.is_empty()) {
        return Err("time can always pass");
    }
    let Purpose::States(aims) = purpose else {
        return has_urgency.then_some(true).ok_or("no location and no channel is urgent");
    };
    aims.iter().try_fold(false, |asks, aim| match (deadlock_signs(&aim.predicate), aim.wanted) {
        ((_, true), true) | ((true, _), false) => Err("the query looks for a state with a step"),
        ((even, odd), _) => Ok(asks | even | odd),
    })
}

impl Dependence {
    pub(super) fn new(program: &Program<'_>, purpose: Purpose<'_>) -> Result<Self, &'static str> {
        let (network, asks_deadlock) = (program.network, asks_deadlock(program, purpose)?);
        let mut census = Census::new(program);
        let gaze = match purpose {
            Purpose::States(aims) => (census.survey)
                .gaze(aims.iter().map(|aim| &aim.predicate), aims.iter().flat_map(|aim| &aim.term)),
            Purpose::Runs(predicates) => census.survey.gaze(predicates.iter().copied(), []),
        };
        census.survey.check()?;
        let everyone = (0..network.processes.len()).map(ProcessSet::of).collect();
        let mut all = Self {
            stations: Vec::new(),
            links: Vec::new(),
            everyone,
            watched: ProcessSet::NONE,
            asks_deadlock,
            for_runs: matches!(purpose, Purpose::Runs(_)),
        };
        let has_committed = program.locations.iter().flatten().any(|at| at.committed);
        let mut habits = Habits {
            // A committed process that is stuck makes a deadlock, whatever else is enabled.
            can_jam: asks_deadlock && has_committed,
            ..Habits::default()
        };
        for (process, automaton) in network.processes.iter().enumerate() {
            for (index, edge) in automaton.edges.iter().enumerate() {
                habits.weak_clocks |= edge.has_clock_guard() && census.partners(process, index).1;
            }
            let reads = census.invariants[process].iter().map(|at| census.writers(&at.reads));
            habits.invariant_writers.push(reads.collect());
        }
        if habits.can_jam || census.invariants.iter().flatten().any(|at| at.fails) {
            all.watched = everyone;
        }
        let writes = ClockWrites::new(network, &mut census.survey.values);
        for process in 0..network.processes.len() {
            all.add_process(process, (program, &mut census), (&gaze, &habits, &writes));
        }
        all.find_cascades(program);
        Ok(all)
    }

    fn add_process(
        &mut self,
        me: usize,
        (program, census): (&Program<'_>, &mut Census<'_>),
        (gaze, habits, writes): (&Gaze, &Habits, &ClockWrites),
    ) {
        let process = &program.network.processes[me];
        let edges = &program.edges[self.links.len()..][..process.edges.len()];
        let writes = process.edges.iter().map(|e| writes.of(&e.update, &mut census.survey.values));
        let writes = &writes.collect::<Vec<_>>();
        let ceilings: Vec<_> = process.locations.iter().map(|at| census.ceilings(at)).collect();
        let is_own = |clock| census.is_set_only_by(clock, me);
        let automaton = Automaton { process, locations: &program.locations[me], edges, writes };
        let progressing = automaton.progressing(is_own);

        let at_rest = |invariant: &Footprint| Station {
            conflicts: census.writers(&invariant.reads),
            is_quiet: true,
            ..Station::default()
        };
        let mut stations: Vec<_> = census.invariants[me].iter().map(at_rest).collect();
        // Arriving somewhere matters to those who write the invariant, or would take us along.
        let mut on_arrival: Vec<_> = stations.iter().map(|station| station.conflicts).collect();
        for (index, edge) in process.edges.iter().enumerate() {
            let (partners, weak) = census.partners(me, index);
            if weak || habits.can_jam {
                on_arrival[edge.source.index()] |= partners;
            }
        }
        for (index, (edge, facts)) in process.edges.iter().zip(&census.edges[me]).enumerate() {
            let (EdgeFacts { guard, update, channels }, source) = (facts, edge.source.index());
            let (partners, weak) = census.partners(me, index);
            let written = || update.writes.iter().map(|cell| census.users[cell]);
            let wardens: ProcessSet = written().map(|users| users.wardens).collect();
            let conflicts = (written().map(|users| users.readers | users.writers))
                .chain(wardens.iter().map(|warden| habits.invariant_writers[warden]))
                .chain([census.writers(&guard.reads), census.writers(&update.reads)])
                .chain([partners, on_arrival[edge.target.index()]])
                .collect();

            let is_visible = is_visible(gaze, me, edge, update);
            if is_visible || guard.fails || update.fails {
                self.watched |= ProcessSet::of(me);
            }
            let is_alone = partners == ProcessSet::NONE;
            let may_be_disabled = update.fails
                && program.network.rules.out_of_range == horolog_model::OutOfRange::DisablesStep;
            let is_sure = wardens - ProcessSet::of(me) == ProcessSet::NONE && !may_be_disabled;
            let target = ceilings[edge.target.index()].as_ref().filter(|_| is_sure);
            let link = self.links.push_mut(Link {
                is_quiet: progressing[index] && !is_visible,
                commits: process.locations[edge.target.index()].committed,
                is_urgent: !channels.is_empty() && channels.iter().all(|(_, kind)| kind.urgent),
                is_untimed: !edge.has_clock_guard() && (is_alone || !habits.weak_clocks),
                demands: target.and_then(|ceilings| demands(ceilings, &writes[index])),
            });

            let station = &mut stations[source];
            station.partners |= partners;
            station.is_quiet &= link.is_quiet;
            station.commits |= link.commits;
            // A weak edge that a step of the set enables would change the steps outside.
            let is_entangled = weak || habits.can_jam;
            let may_gate = !self.for_runs && !guard.fails && (is_alone || !is_entangled);
            let is_gate = |atom: &&Constraint| may_gate && is_own(atom.left) && is_own(atom.right);
            let gates: Vec<_> = edges[index].guard.fixed.iter().filter(is_gate).copied().collect();
            match station.gated.last_mut() {
                _ if gates.is_empty() => station.conflicts |= conflicts,
                Some((same, known)) if *same == gates => *known |= conflicts,
                _ => station.gated.push((gates, conflicts)),
            }
        }
        self.stations.push(stations);
    }

    fn find_cascades(&mut self, program: &Program<'_>) {
        let while_committed = |(stations, process): (&Vec<Station>, &horolog_model::Process)| {
            let own = stations.iter().zip(&process.locations).filter(|(_, at)| at.committed);
            own.map(|(station, _)| station.partners).collect()
        };
        let processes = &program.network.processes;
        let ties: Vec<ProcessSet> =
            self.stations.iter().zip(processes).map(while_committed).collect();
        for (me, stations) in self.stations.iter_mut().enumerate() {
            let locations = stations.iter_mut().zip(&processes[me].locations);
            for (station, _) in locations.filter(|(_, at)| at.committed) {
                let first = if station.commits { ties[me] } else { station.partners };
                station.cascade = first.closure(|process| ties[process]) | ProcessSet::of(me);
            }
        }
    }
}

/// What the edges of one process need to know of the whole network.
#[derive(Default)]
struct Habits {
    /// For each process, who writes what one of its invariants reads.
    invariant_writers: Vec<ProcessSet>,
    /// A step that is enabled may come to be blocked for ever, and the search cares.
    can_jam: bool,
    /// Some weak edge has a clock guard.
    weak_clocks: bool,
}
