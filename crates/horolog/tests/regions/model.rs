//! The oracle's own small networks and queries.

pub const MAX_PROCESSES: usize = 3;
pub const MAX_CLOCKS: usize = 3;
pub const VARIABLES: usize = 2;
/// Every variable ranges from 0 to this, and starts at 0.
pub const MAX_VALUE: i64 = 2;

/// Decides both the text and the rules of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Tck,
    Xta,
    Muntax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

/// A constant, plus perhaps a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub variable: Option<usize>,
    pub constant: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Fixed(usize),
    /// Indexed by a variable, modulo the number of clocks.
    Wrapped(usize),
    /// Indexed by a variable, which may be out of range. Only updates write to these.
    Unchecked(usize),
}

/// Compares a variable with a constant.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub variable: usize,
    pub relation: Relation,
    pub constant: i64,
}

/// Compares a clock, or the difference of two, with a term.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub left: Clock,
    pub right: Option<Clock>,
    pub relation: Relation,
    pub bound: Term,
}

#[derive(Clone, Copy, Debug)]
pub enum Atom {
    Data(Test),
    Time(Comparison),
    Either(Test, Comparison),
}

#[derive(Clone, Copy, Debug)]
pub enum Assignment {
    /// If it `wraps`, the value is taken modulo the size of the range.
    Variable {
        variable: usize,
        value: Term,
        wraps: bool,
    },
    Clock {
        clock: Clock,
        source: Option<Clock>,
        offset: Term,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub condition: Option<Test>,
    pub assignment: Assignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Internal,
    Send(usize),
    Receive(usize),
    Event(usize),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub guard: Vec<Atom>,
    pub action: Action,
    pub updates: Vec<Update>,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    pub invariant: Vec<Atom>,
    pub initial: bool,
    pub urgent: bool,
    pub committed: bool,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
    /// Does not fall from one process to the next.
    pub priority: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Channel {
    pub broadcast: bool,
    pub urgent: bool,
    /// Internal edges have priority 0.
    pub priority: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Participant {
    pub process: usize,
    pub event: usize,
    pub weak: bool,
}

#[derive(Clone, Debug)]
pub struct Network {
    pub format: Format,
    pub clocks: usize,
    pub clock_array: bool,
    /// An upper bound on all clocks in every state. It keeps the region graph exact where clocks
    /// are decremented, or both incremented and compared with each other.
    pub horizon: Option<i64>,
    /// The text multiplies every constant that concerns a clock by this.
    pub scale: i64,
    pub processes: Vec<Process>,
    pub channels: Vec<Channel>,
    pub events: usize,
    pub vectors: Vec<Vec<Participant>>,
}

#[derive(Clone, Debug)]
pub enum Predicate {
    True,
    At(usize, usize),
    Data(Test),
    Time(Comparison),
    Deadlock,
    Not(Box<Predicate>),
    And(Box<[Predicate; 2]>),
    Or(Box<[Predicate; 2]>),
}

#[derive(Clone, Debug)]
pub enum Formula {
    Letter(Predicate),
    Not(Box<Formula>),
    Or(Box<[Formula; 2]>),
    Next(Box<Formula>),
    Until(Box<[Formula; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    Sup,
    Inf,
    Bounds,
}

#[derive(Clone, Copy, Debug)]
pub enum Observed {
    Variable(usize),
    Clock(usize),
}

#[derive(Clone, Debug)]
pub enum Query {
    Possibly(Predicate),
    Invariantly(Predicate),
    PotentiallyAlways(Predicate),
    Eventually(Predicate),
    LeadsTo(Predicate, Predicate),
    Values(Extremum, Predicate, Vec<Observed>),
    Buchi(Vec<Predicate>),
    Ltl(Formula),
}

impl Relation {
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}

impl Term {
    pub const fn constant(constant: i64) -> Self {
        Self { variable: None, constant }
    }

    /// The largest magnitude of its values.
    pub fn magnitude(self) -> i64 {
        let highest = self.constant + self.variable.map_or(0, |_| MAX_VALUE);
        highest.abs().max(self.constant.abs())
    }
}

impl Atom {
    pub fn comparison(&self) -> Option<Comparison> {
        match *self {
            Self::Data(_) => None,
            Self::Time(comparison) | Self::Either(_, comparison) => Some(comparison),
        }
    }
}

impl Network {
    /// The whole invariant of a location: those of the first process include the horizon.
    pub fn invariant(&self, process: usize, location: usize) -> impl Iterator<Item = Atom> {
        let horizon = self.horizon.filter(|_| process == 0).into_iter().flat_map(|horizon| {
            (0..self.clocks).map(move |clock| {
                let (left, bound) = (Clock::Fixed(clock), Term::constant(horizon));
                Atom::Time(Comparison { left, right: None, relation: Relation::AtMost, bound })
            })
        });
        self.processes[process].locations[location].invariant.iter().copied().chain(horizon)
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.processes.iter().flat_map(|process| &process.edges)
    }

    /// The source and the offset of each assignment to a clock.
    pub fn clock_writes(&self) -> impl Iterator<Item = (Option<Clock>, Term)> {
        self.edges().flat_map(|edge| &edge.updates).filter_map(|update| match update.assignment {
            Assignment::Clock { source, offset, .. } => Some((source, offset)),
            Assignment::Variable { .. } => None,
        })
    }

    /// All comparisons of clocks in the network and in a query.
    pub fn comparisons(&self, query: &Query) -> Vec<Comparison> {
        let mut atoms: Vec<Atom> = self.edges().flat_map(|edge| &edge.guard).copied().collect();
        for (index, process) in self.processes.iter().enumerate() {
            atoms.extend((0..process.locations.len()).flat_map(|at| self.invariant(index, at)));
        }
        let mut found: Vec<Comparison> = atoms.iter().filter_map(Atom::comparison).collect();
        let mut query = query.clone();
        let mut open = query.predicates();
        while let Some(predicate) = open.pop() {
            match predicate {
                Predicate::Time(comparison) => found.push(*comparison),
                _ => open.extend(predicate.parts()),
            }
        }
        found
    }
}

impl Predicate {
    pub fn parts(&mut self) -> &mut [Predicate] {
        match self {
            Self::Not(inner) => std::slice::from_mut(inner),
            Self::And(parts) | Self::Or(parts) => &mut parts[..],
            _ => &mut [],
        }
    }
}

impl Formula {
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn finally(self) -> Self {
        Self::Until(Box::new([Self::Letter(Predicate::True), self]))
    }

    pub fn globally(self) -> Self {
        self.negated().finally().negated()
    }
}

impl Query {
    /// Its predicates, but for the letters of a formula, which have no clocks.
    pub fn predicates(&mut self) -> Vec<&mut Predicate> {
        match self {
            Self::Possibly(p)
            | Self::Invariantly(p)
            | Self::PotentiallyAlways(p)
            | Self::Eventually(p)
            | Self::Values(_, p, _) => vec![p],
            Self::LeadsTo(p, q) => vec![p, q],
            Self::Buchi(all) => all.iter_mut().collect(),
            Self::Ltl(_) => Vec::new(),
        }
    }

    /// Whether one run proves it true, rather than false.
    pub fn is_existential(&self) -> bool {
        matches!(self, Self::Possibly(_) | Self::PotentiallyAlways(_) | Self::Buchi(_))
    }

    pub fn is_about_endless_runs(&self) -> bool {
        !matches!(self, Self::Possibly(_) | Self::Invariantly(_) | Self::Values(..))
    }
}
