//! Choosing the processes whose steps are taken from one state.

use horolog_zone::Constraint;

use super::ProcessSet;
use super::dependence::{Dependence, Station};
use crate::program::{EdgeNo, Program};

/// The sets that are compared in one state, at most.
const MAX_ATTEMPTS: usize = 8;

/// The loaded state, as far as the choice depends on it.
pub(crate) trait Scene {
    /// The location of each process.
    fn locations(&self) -> &[i64];

    /// The moves, each with its edges and its guard in local clocks.
    fn moves(&self) -> impl Iterator<Item = (&[EdgeNo], &[Constraint])>;

    /// A constraint in local clocks.
    fn localise(&self, atom: Constraint) -> Constraint;

    /// Whether a constraint in local clocks holds in the whole zone.
    fn implies(&self, atom: Constraint) -> bool;
}

/// The processes whose steps make a stubborn set.
#[derive(Clone, Copy)]
pub(crate) struct Choice(ProcessSet);

impl Choice {
    #[inline]
    pub fn keeps(self, program: &Program<'_>, edges: &[EdgeNo]) -> bool {
        edges.iter().any(|&edge| self.0.contains(program.edge(edge).process as usize))
    }
}

/// A set that is closed under dependence, but may still lack a key.
struct Candidate {
    chosen: Choice,
    /// Those who may take part in its steps.
    involved: ProcessSet,
    /// Those who may move before one of its steps is taken.
    free: ProcessSet,
}

struct Chooser<'c, S> {
    known: &'c Dependence,
    program: &'c Program<'c>,
    scene: &'c S,
    committed: ProcessSet,
}

impl Dependence {
    /// The smallest set found that leaves some move out. `on_bounds` are the processes whose
    /// invariants let no time pass anywhere in the zone.
    pub fn choose(
        &self,
        program: &Program<'_>,
        scene: &impl Scene,
        on_bounds: &[u32],
    ) -> Option<Choice> {
        let (mut committed, mut urgent) = (ProcessSet::NONE, ProcessSet::NONE);
        for (process, (all, &at)) in program.locations.iter().zip(scene.locations()).enumerate() {
            match &all[at as usize] {
                at if at.committed => committed |= ProcessSet::of(process),
                at if at.urgent => urgent |= ProcessSet::of(process),
                _ => {}
            }
        }
        let mut blockers = committed;
        if committed == ProcessSet::NONE {
            let first = scene.moves().map(|(edges, _)| edges[0]);
            let hurried = first.filter(|edge| self.links[edge.0 as usize].is_urgent);
            let hurried = hurried.map(|edge| program.edge(edge).process);
            let others = hurried.chain(on_bounds.iter().copied());
            blockers = urgent | others.map(|process| ProcessSet::of(process as usize)).collect();
        }
        let chooser = Chooser { known: self, program, scene, committed };
        let (mut best, mut least) = (None, scene.moves().count());
        for blocker in blockers.iter().take(if least > 1 { MAX_ATTEMPTS } else { 0 }) {
            let candidate = chooser.around(blocker);
            let Some(size) = chooser.size_if_stubborn(&candidate) else { continue };
            if size < least {
                (best, least) = (Some(candidate.chosen), size);
            }
            // Sizes depend on the zone.
            if least <= 1 || self.for_runs {
                break;
            }
        }
        best
    }
}

impl<S: Scene> Chooser<'_, S> {
    fn station(&self, process: usize) -> &Station {
        &self.known.stations[process][self.scene.locations()[process] as usize]
    }

    fn conflicts(&self, process: usize) -> ProcessSet {
        let (station, scene) = (self.station(process), self.scene);
        let is_shut = |&gate: &Constraint| scene.implies(scene.localise(gate).complement());
        let open = station.gated.iter().filter(|(gates, _)| !gates.iter().any(is_shut));
        station.conflicts | open.map(|&(_, conflicts)| conflicts).collect()
    }

    /// The set that holds the steps of a process that stops time.
    fn around(&self, blocker: usize) -> Candidate {
        let blocker = ProcessSet::of(blocker);
        if self.committed == ProcessSet::NONE {
            let all = blocker.closure(|process| self.conflicts(process));
            return Candidate {
                chosen: Choice(all),
                involved: all,
                free: self.known.everyone - all,
            };
        }
        // While the blocker stays, only other committed processes can set anyone in motion.
        let mut involved = ProcessSet::NONE;
        let chosen = blocker.closure(|process| {
            let party = self.station(process).partners | ProcessSet::of(process);
            let still = party | (party - involved).iter().map(|one| self.conflicts(one)).collect();
            involved |= party;
            let disturbs = |&other: &usize| self.station(other).cascade.meets(still);
            self.committed.iter().filter(disturbs).map(ProcessSet::of).collect()
        });
        let free = (self.committed - chosen).iter().map(|one| self.station(one).cascade).collect();
        Candidate { chosen: Choice(chosen), involved, free }
    }

    /// Whether a move is possible in the whole zone.
    fn is_certain(&self, edges: &[EdgeNo], guard: &[Constraint]) -> bool {
        let is_met = |&atom: &Constraint| self.scene.implies(self.scene.localise(atom));
        let is_sure = |edge: &EdgeNo| {
            let link = &self.known.links[edge.0 as usize];
            link.demands.as_ref().is_some_and(|demands| match self.known.for_runs {
                true => link.is_untimed && demands.is_empty(),
                false => demands.iter().all(is_met),
            })
        };
        edges.iter().all(is_sure) && guard.iter().all(|&atom| self.scene.implies(atom))
    }

    /// The number of the candidate's moves, unless the others are needed too.
    fn size_if_stubborn(&self, candidate: &Candidate) -> Option<usize> {
        let Self { known, program, .. } = *self;
        // A step into a committed location would block the steps that it is moved ahead of.
        let may_commit = self.committed != ProcessSet::NONE;
        let is_fit = |station: &Station| station.is_quiet && (may_commit || !station.commits);
        if candidate.free == ProcessSet::NONE
            || known.for_runs && !candidate.involved.iter().all(|one| is_fit(self.station(one)))
        {
            return None;
        }
        let is_watched = known.for_runs || candidate.free.meets(known.watched);
        let (mut size, mut lacks_key) = (0, is_watched || known.asks_deadlock);
        let moves = self.scene.moves().filter(|(edges, _)| candidate.chosen.keeps(program, edges));
        for (edges, guard) in moves {
            let mut links = edges.iter().map(|edge| &known.links[edge.0 as usize]);
            if !may_commit && links.clone().any(|link| link.commits) {
                return None;
            }
            size += 1;
            lacks_key = lacks_key
                && !((!is_watched || links.all(|link| link.is_quiet))
                    && self.is_certain(edges, guard));
        }
        (!lacks_key).then_some(size)
    }
}
