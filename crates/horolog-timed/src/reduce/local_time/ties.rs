//! Whose times must agree for each edge, and what rules local time out altogether.

use foldhash::{HashMap, HashSet};
use horolog_model::{
    Action, CellKind, Conjunct, Edge, EventId, Expr, Network, Place, ProcessId, Stmt, Storage,
};

use crate::analysis::values::{Addresses, Values};
use crate::program::EdgeNo;
use crate::system::System;

/// A set of processes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Group(u64);

impl Group {
    fn of(process: usize) -> Self {
        Self(1 << process)
    }

    pub fn iter(self) -> impl Iterator<Item = u16> + Clone {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u16)
    }
}

impl std::ops::BitOrAssign for Group {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Group> for Group {
    fn from_iter<I: IntoIterator<Item = Group>>(groups: I) -> Self {
        Self(groups.into_iter().fold(0, |all, group| all | group.0))
    }
}

/// For each edge, the processes whose times must agree when it is taken.
pub(super) struct Ties {
    edges: Vec<Group>,
    pub everyone: Group,
}

/// Why local time cannot serve a search, as far as a glance tells.
pub(super) fn obstacle(system: &System<'_>) -> Option<&'static str> {
    let (program, processes) = (system.program, &system.program.network.processes);
    let locations = || processes.iter().flat_map(|process| &process.locations);
    let is_rate = |part: &Conjunct| matches!(part, Conjunct::Rate(..));
    Some(if system.clocks() == 0 {
        "the model has no clocks"
    } else if processes.len() > u64::BITS as usize {
        "the model has more than 64 processes"
    } else if system.exchanges.is_some() {
        "symmetry is used instead"
    } else if program.has_priorities {
        "priorities compare the steps of all processes at one instant"
    } else if !program.with_urgent_sends.is_empty() {
        "an urgent channel stops the time of all processes"
    } else if !system.pairs.is_empty() {
        "diagonal constraints cut the zones"
    } else if locations().any(|location| any_part(&location.invariant, is_rate)) {
        "the model has stopwatches"
    } else if locations().any(|location| location.committed && !location.urgent) {
        "time passes in committed locations"
    } else {
        return None;
    })
}

fn any_part(parts: &[Conjunct], test: impl Fn(&Conjunct) -> bool) -> bool {
    let mut found = false;
    parts.iter().for_each(|part| part.walk(&mut |part| found |= test(part)));
    found
}

impl Ties {
    /// The system has no [`obstacle`].
    pub fn new(system: &System<'_>) -> Result<Self, &'static str> {
        let network = system.program.network;
        let everyone = (0..network.processes.len()).map(Group::of).collect();
        let mut survey = Survey { values: system.program.values.clone(), functions: Vec::new() };
        for function in &network.functions {
            let mut accesses = Accesses::default();
            survey.block(&function.body, &mut accesses);
            survey.functions.push(accesses);
        }

        let (mut users, mut written) = (vec![Group::default(); network.cells.len()], Vec::new());
        for (index, process) in network.processes.iter().enumerate() {
            let mut all = Accesses::default();
            process.locations.iter().for_each(|at| survey.conjuncts(&at.invariant, &mut all));
            for edge in &process.edges {
                survey.edge(edge, &mut all);
                written.push(std::mem::take(&mut all.written));
            }
            let shared = cells(all.used).filter(|&cell| {
                let cell = &network.cells[cell];
                matches!(cell.storage, Storage::State | Storage::Meta)
                    || matches!(cell.kind, CellKind::Clock(_))
            });
            shared.for_each(|cell| users[cell] |= Group::of(index));
        }

        let mut bystanders = Bystanders::new(network, &mut survey.values, everyone);
        let mut known = HashMap::default();
        let mut users_of = |run: Run| {
            *known.entry(run).or_insert_with(|| cells([run]).map(|cell| users[cell]).collect())
        };
        let edges: Vec<_> = (edges(network).zip(written))
            .map(|((process, edge), written)| {
                let mut group: Group = written.into_iter().map(&mut users_of).collect();
                group |= Group::of(process);
                group |= bystanders.of(process, edge, &mut survey.values);
                group
            })
            .collect();
        if edges.iter().all(|&group| group == everyone) {
            return Err("every step concerns all processes");
        }
        Ok(Self { edges, everyone })
    }

    /// The processes whose times must agree when these edges move together.
    #[inline]
    pub fn of(&self, edges: &[EdgeNo]) -> Group {
        edges.iter().map(|edge| self.edges[edge.0 as usize]).collect()
    }
}

/// All edges with their processes, in the order of [`EdgeNo`].
fn edges(network: &Network) -> impl Iterator<Item = (usize, &Edge)> {
    let processes = network.processes.iter().enumerate();
    processes.flat_map(|(index, process)| process.edges.iter().map(move |edge| (index, edge)))
}

/// The processes that a step may leave behind: it depends on their not being able to join.
struct Bystanders {
    by_event: HashMap<(ProcessId, EventId), Group>,
    by_channel: Vec<Group>,
    by_array: HashMap<Addresses, Group>,
}

impl Bystanders {
    fn new(network: &Network, values: &mut Values<'_>, everyone: Group) -> Self {
        // Where a clock guard must fail, a move says so only as far as the ordinary zone does not
        // imply it. Such a move is right for that zone alone.
        let (mut events, mut arrays) = (HashMap::default(), HashMap::default());
        for (process, edge) in edges(network) {
            let timed = any_part(&edge.guard, |part| matches!(part, Conjunct::Clock(_)));
            let group: &mut Group = match &edge.action {
                Action::Event(event) => events.entry((process, *event)).or_default(),
                Action::Receive(channel) => arrays.entry(values.addresses(channel)).or_default(),
                Action::Internal | Action::Send(_) => continue,
            };
            *group |= if timed { everyone } else { Group::of(process) };
        }
        let mut by_channel = vec![Group::default(); network.cells.len()];
        for (addresses, group) in arrays {
            let is_broadcast = |&cell: &usize| matches!(network.cells[cell].kind, CellKind::Channel(kind) if kind.broadcast);
            addresses.iter().filter(is_broadcast).for_each(|cell| by_channel[cell] |= group);
        }
        let mut by_event = HashMap::<_, Group>::default();
        for parts in network.vectors.iter().map(|vector| &vector.participants) {
            let weak = parts.iter().filter(|part| part.weak);
            let group: Group = weak
                .filter_map(|part| events.get(&(part.process.index(), part.event)).copied())
                .collect();
            for part in parts {
                *by_event.entry((part.process, part.event)).or_default() |= group;
            }
        }
        Self { by_event, by_channel, by_array: HashMap::default() }
    }

    fn of(&mut self, process: usize, edge: &Edge, values: &mut Values<'_>) -> Group {
        match &edge.action {
            Action::Event(event) => {
                self.by_event.get(&(ProcessId::new(process), *event)).copied().unwrap_or_default()
            }
            Action::Send(channel) => *(self.by_array.entry(values.addresses(channel)))
                .or_insert_with_key(|all| all.iter().map(|cell| self.by_channel[cell]).collect()),
            Action::Internal | Action::Receive(_) => Group::default(),
        }
    }
}

/// So many cells from each of these addresses on.
type Run = (Addresses, u32);

fn cells(runs: impl IntoIterator<Item = Run>) -> impl Iterator<Item = usize> {
    runs.into_iter().flat_map(|(all, len)| all.iter().flat_map(move |at| at..at + len as usize))
}

/// The cells that some code may read or write, clocks among them, and those that it may write.
#[derive(Default)]
struct Accesses {
    used: HashSet<Run>,
    written: HashSet<Run>,
}

struct Survey<'a> {
    values: Values<'a>,
    functions: Vec<Accesses>,
}

impl Survey<'_> {
    fn edge(&mut self, edge: &Edge, into: &mut Accesses) {
        self.conjuncts(&edge.guard, into);
        if let Action::Send(channel) | Action::Receive(channel) = &edge.action {
            channel.for_each_operand(&mut |index| self.expr(index, into));
        }
        self.block(&edge.update, into);
    }

    fn block(&mut self, block: &[Stmt], into: &mut Accesses) {
        block.iter().for_each(|stmt| stmt.for_each_expr(&mut |expr| self.expr(expr, into)));
    }

    fn conjuncts(&mut self, parts: &[Conjunct], into: &mut Accesses) {
        for part in parts {
            part.for_each_expr(&mut |expr| self.expr(expr, into));
            part.walk(&mut |part| {
                if let Conjunct::Clock(atom) = part {
                    let clocks = atom.left.iter().chain(&atom.right);
                    into.used.extend(clocks.map(|clock| (self.values.addresses(clock), 1)));
                }
            });
        }
    }

    fn expr(&mut self, expr: &Expr, into: &mut Accesses) {
        expr.walk(&mut |node| {
            let (read, written, len): ([Option<&Place>; 2], _, _) = match node {
                Expr::Load(place) => ([Some(place), None], None, 1),
                Expr::Same(left, right, len) => ([Some(left), Some(right)], None, *len),
                Expr::Assign { target, .. } => ([None; 2], Some(target), 1),
                Expr::Copy { target, source, len } => ([Some(source), None], Some(target), *len),
                Expr::SetClock { clock, source, .. } => ([source.as_deref(), None], Some(clock), 1),
                Expr::Call(function, ..) => {
                    let callee = &self.functions[function.index()];
                    into.used.extend(&callee.used);
                    return into.written.extend(&callee.written);
                }
                _ => return,
            };
            let mut run = |place| (self.values.addresses(place), len);
            into.used.extend(read.into_iter().flatten().chain(written).map(&mut run));
            into.written.extend(written.map(run));
        });
    }
}
