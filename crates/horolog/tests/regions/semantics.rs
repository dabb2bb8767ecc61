//! What a network does in one concrete state, by the rules of each format's own tool.

use crate::model::*;

/// Clocks count ticks, of which a [`Semantics`] says how many make a time unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub locations: [usize; MAX_PROCESSES],
    pub variables: [i64; VARIABLES],
    /// The last is no clock of the network: the region graph measures the progress of time by it.
    pub clocks: [i64; MAX_CLOCKS + 1],
}

/// A process and the number of one of its edges.
pub type Move = (usize, usize);

/// For each clock, the clock whose old value it holds, and whether something was added to that.
pub type Descent = [Option<(usize, bool)>; MAX_CLOCKS];

pub const UNCHANGED: Descent = [Some((0, false)), Some((1, false)), Some((2, false))];

pub struct Step {
    /// In the order of their updates.
    pub moves: Vec<Move>,
    /// `None` for a run-time error.
    pub target: Option<(State, Descent)>,
}

#[derive(Clone, Copy)]
pub struct Semantics<'a> {
    pub network: &'a Network,
    pub unit: i64,
}

impl State {
    pub fn value(&self, term: Term) -> i64 {
        term.constant + term.variable.map_or(0, |variable| self.variables[variable])
    }

    pub fn passes(&self, test: Test) -> bool {
        test.relation.holds(self.variables[test.variable], test.constant)
    }

    pub fn after(mut self, delay: i64) -> Self {
        self.clocks = self.clocks.map(|clock| clock + delay);
        self
    }
}

impl Semantics<'_> {
    /// The combinations of initial locations that the format counts as states.
    pub fn initial_states(&self) -> Vec<State> {
        let mut states = vec![State::default()];
        for (index, process) in self.network.processes.iter().enumerate() {
            let initial = (0..process.locations.len()).filter(|&at| process.locations[at].initial);
            let placed = |at| {
                states.iter().copied().map(move |mut state: State| {
                    state.locations[index] = at;
                    state
                })
            };
            states = initial.flat_map(placed).collect();
        }
        states.retain(|state| self.network.format == Format::Muntax || self.is_valid(state));
        states
    }

    pub fn compares(&self, state: &State, comparison: Comparison) -> bool {
        let read = |clock| state.clocks[self.index(state, clock).expect("reads are in range")];
        let difference = read(comparison.left) - comparison.right.map_or(0, read);
        comparison.relation.holds(difference, state.value(comparison.bound) * self.unit)
    }

    /// Whether all invariants hold.
    pub fn is_valid(&self, state: &State) -> bool {
        (0..self.network.processes.len()).all(|process| {
            let mut invariant = self.network.invariant(process, state.locations[process]);
            invariant.all(|atom| self.meets(state, atom))
        })
    }

    pub fn is_urgent(&self, state: &State) -> bool {
        let stops_time = |process| {
            let location = self.location(state, process);
            location.urgent || location.committed && self.network.format != Format::Muntax
        };
        let is_on_urgent_channel =
            |moves: &Vec<Move>| self.channel(moves).is_some_and(|channel| channel.urgent);
        (0..self.network.processes.len()).any(stops_time)
            || self.network.channels.iter().any(|channel| channel.urgent)
                && self.combinations(state).iter().any(is_on_urgent_channel)
    }

    pub fn steps(&self, state: &State) -> Vec<Step> {
        if !self.is_valid(state) {
            return Vec::new();
        }
        let is_committed = |process| self.location(state, process).committed;
        let some_committed = (0..self.network.processes.len()).any(is_committed);
        let in_range = |state: &State| state.variables.iter().all(|v| (0..=MAX_VALUE).contains(v));
        let mut steps: Vec<Step> = (self.combinations(state).into_iter())
            .filter(|moves| !some_committed || moves.iter().any(|&(by, _)| is_committed(by)))
            .map(|moves| Step { target: self.execute(state, &moves), moves })
            .filter(|step| step.target.is_none_or(|(to, _)| in_range(&to) && self.is_valid(&to)))
            .collect();
        let highest = steps.iter().map(|step| self.priority(&step.moves)).max();
        steps.retain(|step| Some(self.priority(&step.moves)) == highest);
        steps
    }

    fn location(&self, state: &State, process: usize) -> &Location {
        &self.network.processes[process].locations[state.locations[process]]
    }

    fn edge(&self, (process, edge): Move) -> &Edge {
        &self.network.processes[process].edges[edge]
    }

    fn channel(&self, moves: &[Move]) -> Option<Channel> {
        match self.edge(moves[0]).action {
            Action::Send(on) | Action::Receive(on) => Some(self.network.channels[on]),
            Action::Internal | Action::Event(_) => None,
        }
    }

    fn priority(&self, moves: &[Move]) -> (i32, Option<i32>) {
        let of_processes = moves.iter().map(|&(by, _)| self.network.processes[by].priority);
        (self.channel(moves).map_or(0, |channel| channel.priority), of_processes.max())
    }

    fn index(&self, state: &State, clock: Clock) -> Option<usize> {
        let index = match clock {
            Clock::Fixed(index) => index,
            Clock::Wrapped(variable) => state.variables[variable] as usize % self.network.clocks,
            Clock::Unchecked(variable) => state.variables[variable] as usize,
        };
        (index < self.network.clocks).then_some(index)
    }

    fn meets(&self, state: &State, atom: Atom) -> bool {
        match atom {
            Atom::Data(test) => state.passes(test),
            Atom::Time(comparison) => self.compares(state, comparison),
            Atom::Either(test, comparison) => {
                state.passes(test) || self.compares(state, comparison)
            }
        }
    }

    /// The sets of edges that may move together and whose guards hold.
    fn combinations(&self, state: &State) -> Vec<Vec<Move>> {
        let network = self.network;
        let processes = 0..network.processes.len();
        let enabled: Vec<Move> = (processes.clone())
            .flat_map(|by| (0..network.processes[by].edges.len()).map(move |edge| (by, edge)))
            .filter(|&one| self.edge(one).source == state.locations[one.0])
            .filter(|&one| self.edge(one).guard.iter().all(|&atom| self.meets(state, atom)))
            .collect();
        // Extends each combination by each enabled edge of a process with an action.
        let join = |groups: Vec<Vec<Move>>, process: usize, action: Action, optional: bool| {
            let fits = |&one: &Move| one.0 == process && self.edge(one).action == action;
            let offers: Vec<Move> = enabled.iter().copied().filter(fits).collect();
            if offers.is_empty() && optional {
                return groups;
            }
            let with = |one: Move| groups.iter().map(move |group| [&group[..], &[one]].concat());
            offers.into_iter().flat_map(with).collect()
        };

        let mut found = Vec::new();
        for &one in &enabled {
            let alone = vec![vec![one]];
            let others = processes.clone().filter(|&other| other != one.0);
            match self.edge(one).action {
                Action::Internal => found.extend(alone),
                Action::Receive(_) => {}
                Action::Event(event) => {
                    let mut parts = network.vectors.iter().flatten();
                    if !parts.any(|part| (part.process, part.event) == (one.0, event)) {
                        found.extend(alone);
                    }
                }
                Action::Send(on) if network.channels[on].broadcast => found.extend(
                    others.fold(alone, |groups, by| join(groups, by, Action::Receive(on), true)),
                ),
                Action::Send(on) => {
                    for mut pair in
                        others.flat_map(|by| join(alone.clone(), by, Action::Receive(on), false))
                    {
                        if network.format == Format::Muntax {
                            pair.reverse();
                        }
                        found.push(pair);
                    }
                }
            }
        }
        for vector in &network.vectors {
            let groups = vector.iter().fold(vec![Vec::new()], |groups, part| {
                join(groups, part.process, Action::Event(part.event), part.weak)
            });
            found.extend(groups.into_iter().filter(|group| !group.is_empty()));
        }
        found
    }

    fn execute(&self, source: &State, moves: &[Move]) -> Option<(State, Descent)> {
        let (mut state, mut descent) = (*source, UNCHANGED);
        for &one in moves {
            state.locations[one.0] = self.edge(one).target;
            for update in &self.edge(one).updates {
                if update.condition.is_none_or(|test| state.passes(test)) {
                    self.assign(update.assignment, &mut state, &mut descent)?;
                }
            }
        }
        Some((state, descent))
    }

    fn assign(
        &self,
        assignment: Assignment,
        state: &mut State,
        descent: &mut Descent,
    ) -> Option<()> {
        let is_legal = match assignment {
            Assignment::Variable { variable, value, wraps } => {
                let value = state.value(value) % if wraps { MAX_VALUE + 1 } else { i64::MAX };
                state.variables[variable] = value;
                self.network.format == Format::Muntax || (0..=MAX_VALUE).contains(&value)
            }
            Assignment::Clock { clock, source, offset } => {
                let clock = self.index(state, clock)?;
                let source = source.and_then(|source| self.index(state, source));
                let offset = state.value(offset) * self.unit;
                state.clocks[clock] = source.map_or(0, |source| state.clocks[source]) + offset;
                let ancestor = source.and_then(|source| descent[source]);
                descent[clock] = ancestor.map(|(ancestor, grown)| (ancestor, grown || offset > 0));
                state.clocks[clock] >= 0
            }
        };
        is_legal.then_some(())
    }
}
