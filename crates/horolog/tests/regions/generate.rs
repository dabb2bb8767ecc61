//! Random networks and queries.

use fastrand::Rng;

use crate::model::*;
use crate::semantics::Semantics;

/// Constants go up to 4, so these give values on both sides of the limit of each lane width.
const SCALES: [i64; 12] =
    [1, 1, 1, 1, 7, 10, 15, 2_000, 2_730, 1_000_000, 178_000_000, 300_000_000];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Reachability,
    Values,
    MaximalRuns,
    Buchi,
    Ltl,
}

/// Each network has only some of the features, so that the checker's fast paths are met too.
pub struct Generator {
    rng: Rng,
    network: Network,
    largest: i64,
    /// Each process keeps to one clock.
    private_clocks: bool,
    variable_bounds: bool,
    diagonals: bool,
    /// `x = k`
    settings: bool,
    /// `x = y`
    copies: bool,
    /// `x = y + k`
    shifts: bool,
    lower_invariants: bool,
    conditions: bool,
    urgency: bool,
    errors: bool,
    /// Whether the query in the making may use `deadlock`.
    deadlocks: bool,
    /// The chance in percent that a location has an upper bound.
    haste: u32,
}

impl Generator {
    pub fn new(seed: u64, format: Format) -> Self {
        let mut rng = Rng::with_seed(seed);
        let clocks = [1, 2, 2, 2, 3, 3][rng.usize(..6)];
        let (scale, haste) = (SCALES[rng.usize(..SCALES.len())], [20, 50, 90][rng.usize(..3)]);
        let largest = rng.i64(2..=if clocks == 3 { 3 } else { 4 });
        let mut chance = |percent| rng.u32(..100) < percent;
        let rich = format != Format::Muntax;
        let horizon = (rich && chance(8)).then_some(largest);
        let diagonals = rich && clocks > 1 && chance(30);
        let variable_bounds = rich && chance(25);
        // The checker limits how wide a range a difference of clocks may be compared with.
        let scale = if diagonals && variable_bounds { scale.min(15) } else { scale };
        let network = Network {
            format,
            clocks,
            clock_array: rich && clocks > 1 && chance(20),
            horizon,
            scale,
            processes: Vec::new(),
            channels: Vec::new(),
            events: if format == Format::Tck { 2 } else { 0 },
            vectors: Vec::new(),
        };
        let mut generator = Self {
            private_clocks: chance(30),
            settings: rich && chance(25),
            copies: rich && chance(20),
            shifts: rich && (horizon.is_some() || !diagonals && chance(15)),
            lower_invariants: chance(25),
            conditions: rich && chance(25),
            urgency: chance(40),
            errors: chance(if rich { 20 } else { 50 }),
            deadlocks: false,
            network,
            largest,
            variable_bounds,
            diagonals,
            haste,
            rng,
        };
        generator.populate();
        generator
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn populate(&mut self) {
        let format = self.network.format;
        let processes = self.pick(&[1, 2, 2, 2, 3, 3]);
        // Whether an error in a blocked step counts is left open, so the two do not meet.
        let may_rank = format == Format::Xta && !self.errors;
        let (rank_channels, rank_processes) =
            (may_rank && self.chance(25), may_rank && self.chance(20));
        for _ in 0..if format == Format::Tck { 0 } else { self.rng.usize(1..=2) } {
            let channel = Channel {
                broadcast: processes == 1 || self.chance(50),
                urgent: format == Format::Xta && self.chance(20),
                priority: if rank_channels { self.rng.i32(-1..=2) } else { 0 },
            };
            self.network.channels.push(channel);
        }
        for _ in 0..if format == Format::Tck && processes > 1 { self.rng.usize(..=2) } else { 0 } {
            let absent = self.rng.usize(..processes * 2);
            let present = (0..processes).filter(|&process| processes == 2 || process != absent);
            let mut vector: Vec<Participant> = present
                .map(|process| Participant {
                    process,
                    event: self.rng.usize(..2),
                    weak: self.chance(40),
                })
                .collect();
            self.rng.shuffle(&mut vector);
            self.network.vectors.push(vector);
        }
        let mut priority = 0;
        for index in 0..processes {
            priority += i32::from(rank_processes && self.chance(60));
            let size = self.rng.usize(2..=6 - processes);
            let locations = (0..size).map(|at| self.location(index, at)).collect();
            // A ring, so that much is reachable, and some chords.
            let mut ends: Vec<_> = (0..size).map(|at| (at, (at + 1) % size)).collect();
            ends.truncate(size - usize::from(self.chance(20)));
            for _ in 0..self.rng.usize(..=3) {
                ends.push((self.rng.usize(..size), self.rng.usize(..size)));
            }
            let edges = ends.into_iter().map(|(from, to)| self.edge(index, from, to)).collect();
            self.network.processes.push(Process { locations, edges, priority });
        }
        if self.has_broken_start() && (format == Format::Xta || self.chance(85)) {
            for process in &mut self.network.processes {
                process.locations[0].invariant.clear();
            }
        }
    }

    fn has_broken_start(&self) -> bool {
        !Semantics { network: &self.network, unit: 1 }.is_valid(&Default::default())
    }

    fn location(&mut self, process: usize, index: usize) -> Location {
        let mut invariant = Vec::new();
        if self.chance(self.haste) {
            let relation = self.pick(&[Relation::AtMost, Relation::AtMost, Relation::Less]);
            let mut comparison =
                Comparison { relation, ..self.comparison(process, self.diagonals) };
            comparison.bound.constant +=
                i64::from(comparison.bound == Term::constant(0) && self.chance(70));
            invariant.push(self.clock_atom(comparison));
        }
        if self.lower_invariants && self.chance(30) {
            invariant.push(Atom::Time(self.comparison(process, self.diagonals)));
        }
        if self.network.format != Format::Muntax && self.chance(5) {
            invariant.push(Atom::Data(self.test()));
        }
        let committed = self.urgency && self.chance(15);
        let may_be_urgent = self.urgency && (!committed || self.network.format == Format::Muntax);
        Location {
            invariant,
            initial: index == 0 || self.network.format == Format::Tck && self.chance(10),
            urgent: may_be_urgent && self.chance(15),
            committed,
        }
    }

    fn edge(&mut self, process: usize, source: usize, target: usize) -> Edge {
        let channels = self.network.channels.len();
        let action = match self.rng.u8(..4) {
            0 | 1 => Action::Internal,
            _ if channels == 0 => Action::Event(self.rng.usize(..self.network.events)),
            2 => Action::Send(self.rng.usize(..channels)),
            _ => Action::Receive(self.rng.usize(..channels)),
        };
        let is_untimed = match action {
            Action::Send(on) => self.network.channels[on].urgent,
            Action::Receive(on) => {
                let Channel { urgent, broadcast, .. } = self.network.channels[on];
                urgent || broadcast && self.network.format == Format::Muntax
            }
            Action::Internal | Action::Event(_) => false,
        };
        let mut guard = Vec::new();
        for _ in 0..if is_untimed { 0 } else { self.pick(&[0, 0, 1, 1, 1, 2]) } {
            let comparison = self.comparison(process, self.diagonals);
            guard.push(self.clock_atom(comparison));
        }
        if self.chance(20) {
            guard.push(Atom::Data(self.test()));
        }
        let mut updates = Vec::new();
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3]) {
            let assignment =
                if self.chance(70) { self.clock_write(process) } else { self.data_write() };
            let condition = (self.conditions && self.chance(30)).then(|| self.test());
            updates.push(Update { condition, assignment });
        }
        self.rng.shuffle(&mut guard);
        Edge { source, target, guard, action, updates }
    }

    fn clock_atom(&mut self, comparison: Comparison) -> Atom {
        if self.conditions && self.network.format == Format::Xta && self.chance(25) {
            Atom::Either(self.test(), comparison)
        } else {
            Atom::Time(comparison)
        }
    }

    fn variable(&mut self) -> usize {
        self.pick(&[0, 0, 1])
    }

    fn relation(&mut self) -> Relation {
        use Relation::*;
        self.pick(&[Less, AtMost, Equal, AtLeast, Greater])
    }

    fn test(&mut self) -> Test {
        let relation = self.relation();
        let constant = self.rng.i64(0..MAX_VALUE) + i64::from(relation == Relation::Less);
        Test { variable: self.variable(), relation, constant }
    }

    fn clock(&mut self, process: usize) -> Clock {
        if self.network.clock_array && self.chance(35) {
            Clock::Wrapped(self.variable())
        } else if self.private_clocks {
            Clock::Fixed(process % self.network.clocks)
        } else {
            Clock::Fixed(self.rng.usize(..self.network.clocks))
        }
    }

    fn bound(&mut self, lowest: i64, highest: i64) -> Term {
        if self.variable_bounds && highest >= MAX_VALUE && self.chance(40) {
            Term {
                variable: Some(self.variable()),
                constant: self.rng.i64(lowest..=highest - MAX_VALUE),
            }
        } else {
            Term::constant(self.rng.i64(lowest..=highest))
        }
    }

    fn comparison(&mut self, process: usize, diagonals: bool) -> Comparison {
        let (left, other) =
            (self.clock(process), Clock::Fixed(self.rng.usize(..self.network.clocks)));
        let right = (diagonals && left != other && self.chance(60)).then_some(other);
        let bound = if right.is_some() { self.bound(-1, 2) } else { self.bound(0, self.largest) };
        Comparison { left, right, relation: self.relation(), bound }
    }

    fn clock_write(&mut self, process: usize) -> Assignment {
        let unchecked = self.errors && self.network.clock_array && self.chance(30);
        let clock = if unchecked { Clock::Unchecked(self.variable()) } else { self.clock(process) };
        let other = self.rng.usize(..MAX_PROCESSES);
        let (source, offset) = if self.shifts && self.chance(30) {
            let may_fall = self.errors && self.network.horizon.is_some();
            (Some(self.clock(other)), self.bound(-i64::from(may_fall), 2))
        } else if self.copies && self.chance(35) {
            (Some(self.clock(other)), Term::constant(0))
        } else if self.settings && self.chance(40) {
            (None, self.bound(0, 2))
        } else {
            (None, Term::constant(0))
        };
        Assignment::Clock { clock, source, offset }
    }

    fn data_write(&mut self) -> Assignment {
        let variable = self.variable();
        let is_munta = self.network.format == Format::Muntax;
        let (value, wraps) = if self.errors && self.chance(50) {
            (Term { variable: Some(variable), constant: self.pick(&[1, 1, 1, -1]) }, false)
        } else if self.chance(50) {
            (Term { variable: Some(self.variable()), constant: 1 }, !is_munta)
        } else {
            (Term::constant(self.rng.i64(0..=MAX_VALUE)), false)
        };
        Assignment::Variable { variable, value, wraps }
    }

    /// Without `timed`, it has neither clocks nor `deadlock`.
    fn predicate(&mut self, depth: u32, timed: bool) -> Predicate {
        let process = self.rng.usize(..self.network.processes.len());
        if depth > 0 && self.chance(65) {
            let parts = Box::new([(); 2].map(|()| self.predicate(depth - 1, timed)));
            let both = if self.chance(60) { Predicate::And(parts) } else { Predicate::Or(parts) };
            return if self.chance(15) { Predicate::Not(Box::new(both)) } else { both };
        }
        let atom = match self.rng.u8(..if timed { 10 } else { 5 }) {
            0..4 => Predicate::At(
                process,
                self.rng.usize(..self.network.processes[process].locations.len()),
            ),
            4 => Predicate::Data(self.test()),
            5 if self.deadlocks => Predicate::Deadlock,
            _ => {
                let may_be_diagonal = !self.shifts && !self.variable_bounds;
                let diagonals = self.diagonals || may_be_diagonal && self.chance(20);
                let mut comparison = self.comparison(process, diagonals);
                comparison.bound.constant += i64::from(self.chance(15));
                Predicate::Time(comparison)
            }
        };
        if self.chance(20) { Predicate::Not(Box::new(atom)) } else { atom }
    }

    fn formula(&mut self) -> Formula {
        let [p, q, r] = [(); 3].map(|()| Formula::Letter(self.predicate(1, false)));
        let (not, finally, globally) = (Formula::negated, Formula::finally, Formula::globally);
        let next = |inner| Formula::Next(Box::new(inner));
        let until = |left, right| Formula::Until(Box::new([left, right]));
        let implies = |left, right| Formula::Or(Box::new([not(left), right]));
        let formula = match self.rng.u8(..10) {
            0 => globally(p),
            1 => finally(p),
            2 => globally(finally(p)),
            3 => finally(globally(p)),
            4 => globally(implies(p, finally(q))),
            5 => implies(globally(finally(p)), globally(finally(q))),
            6 => until(p, q),
            7 => globally(implies(p, next(q))),
            8 => globally(implies(p, until(q, r))),
            _ => next(next(p)),
        };
        if self.chance(25) { not(formula) } else { formula }
    }

    pub fn query(&mut self, family: Family) -> Query {
        self.deadlocks = matches!(family, Family::Reachability | Family::Values);
        // What a run passes before a broken start becomes valid is left open.
        let is_open = self.network.format == Format::Muntax && self.has_broken_start();
        let timed = !is_open && self.chance(70);
        let (p, q) = (self.predicate(2, timed), self.predicate(1, timed));
        let not = |inner| Predicate::Not(Box::new(inner));
        match if is_open { Family::Reachability } else { family } {
            Family::Reachability => {
                let goal = Predicate::And(Box::new([p, q]));
                if self.chance(50) { Query::Possibly(goal) } else { Query::Invariantly(not(goal)) }
            }
            Family::Values => {
                let extremum = self.pick(&[Extremum::Sup, Extremum::Inf, Extremum::Bounds]);
                let mut observed = vec![Observed::Clock(self.rng.usize(..self.network.clocks))];
                match self.rng.u8(..8) {
                    0 => observed.push(Observed::Clock(self.rng.usize(..self.network.clocks))),
                    1 => observed.push(Observed::Variable(self.variable())),
                    2 => observed = vec![Observed::Variable(self.variable())],
                    _ => {}
                }
                Query::Values(extremum, if self.chance(15) { Predicate::True } else { q }, observed)
            }
            Family::MaximalRuns => match self.rng.u8(..4) {
                0 => Query::PotentiallyAlways(not(p)),
                1 => Query::Eventually(p),
                _ => Query::LeadsTo(q, p),
            },
            Family::Buchi => Query::Buchi(
                (0..self.pick(&[1, 1, 2, 3])).map(|_| self.predicate(1, false)).collect(),
            ),
            Family::Ltl => Query::Ltl(self.formula()),
        }
    }
}
