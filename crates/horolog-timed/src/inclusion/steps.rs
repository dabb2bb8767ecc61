//! The steps of a network in Munta's language, each a delay followed by an action.

use horolog_model::{
    Action, CellId, CellKind, Conjunct, Diagnostic, Edge, Expr, Network, Place, Process, Span, Stmt,
};
use horolog_search::{Budget, Limit};
use horolog_zone::{Bound, ClockBounds, Constraint, Kernels, Lane, Zone};

use super::Uncovered;

type Result<T> = std::result::Result<T, Diagnostic>;
type State = (Box<[i32]>, Zone);

#[derive(Default)]
struct Guard<'a> {
    data: Vec<&'a Expr>,
    clocks: Vec<Constraint>,
}

struct Transition<'a> {
    process: usize,
    target: usize,
    guard: Guard<'a>,
    sends: Option<CellId>,
    receives: Option<CellId>,
    resets: Vec<u16>,
    /// Each is a position in the discrete state, and its new value.
    assignments: Vec<(usize, &'a Expr)>,
}

struct Station<'a> {
    invariant: Guard<'a>,
    urgent: bool,
    committed: bool,
    transitions: Vec<Transition<'a>>,
    /// What this process may yet compare each clock with, before it resets it.
    bounds: Vec<ClockBounds>,
}

pub(super) struct Steps<'a> {
    network: &'a Network,
    /// The position of each variable in the discrete state.
    positions: Vec<usize>,
    ranges: Vec<(i64, i64)>,
    stations: Vec<Vec<Station<'a>>>,
    origin: Zone,
    /// Whether widening must add no point that can do less than the others.
    faithful: bool,
}

fn beyond(span: Span) -> Diagnostic {
    Diagnostic::new(span, "Munta's language does not have this")
}

impl<'a> Steps<'a> {
    pub fn new(network: &'a Network, faithful: bool) -> Result<Self> {
        let (mut positions, mut ranges) = (Vec::new(), Vec::new());
        for cell in &network.cells {
            positions.push(network.processes.len() + ranges.len());
            ranges.extend(matches!(cell.kind, CellKind::Integer { .. }).then(|| cell.kind.range()));
        }
        let origin = Zone::origin(Kernels::new(Lane::I64), network.clocks.len());
        let mut steps = Self { network, positions, ranges, stations: Vec::new(), origin, faithful };
        for (index, process) in network.processes.iter().enumerate() {
            steps.stations.push(steps.process(index, process)?);
        }
        Ok(steps)
    }

    fn cell(place: &Place) -> Result<CellId> {
        place.fixed().ok_or_else(|| beyond(place.span))
    }

    fn clock(&self, place: Option<&Place>) -> Result<u16> {
        let Some(place) = place else { return Ok(0) };
        match self.network.cells[Self::cell(place)?.index()].kind {
            CellKind::Clock(clock) => Ok(clock.0 as u16 + 1),
            _ => Err(beyond(place.span)),
        }
    }

    fn guard(&self, parts: &'a [Conjunct], span: Span) -> Result<Guard<'a>> {
        let mut guard = Guard::default();
        for part in parts {
            match part {
                Conjunct::Holds(expr) => guard.data.push(expr),
                Conjunct::Clock(test) if let Expr::Const(bound) = test.bound => {
                    let (left, right) =
                        (self.clock(test.left.as_ref())?, self.clock(test.right.as_ref())?);
                    if left != 0 && right != 0 {
                        return Err(beyond(test.span));
                    }
                    guard.clocks.push(Constraint {
                        left,
                        right,
                        bound: Bound::new(bound, test.strict),
                    });
                }
                _ => return Err(beyond(span)),
            }
        }
        Ok(guard)
    }

    fn transition(&self, process: usize, edge: &'a Edge) -> Result<Transition<'a>> {
        let (sends, receives) = match &edge.action {
            Action::Internal => (None, None),
            Action::Send(channel) => (Some(Self::cell(channel)?), None),
            Action::Receive(channel) => (None, Some(Self::cell(channel)?)),
            Action::Event(_) => return Err(beyond(edge.span)),
        };
        let (mut resets, mut assignments) = (Vec::new(), Vec::new());
        for statement in &edge.update {
            match statement {
                Stmt::Do(Expr::Assign { target, op: None, value, .. }) => {
                    assignments.push((self.positions[Self::cell(target)?.index()], &**value))
                }
                Stmt::Do(Expr::SetClock { clock, source: None, value })
                    if matches!(**value, Expr::Const(0)) =>
                {
                    resets.push(self.clock(Some(clock))?)
                }
                _ => return Err(beyond(edge.span)),
            }
        }
        let (target, guard) = (edge.target.index(), self.guard(&edge.guard, edge.span)?);
        Ok(Transition { process, target, guard, sends, receives, resets, assignments })
    }

    fn note(&self, bounds: &mut [ClockBounds], guard: &Guard<'_>) {
        for &Constraint { left, right, bound } in &guard.clocks {
            let constant = if right == 0 { bound.constant() } else { -bound.constant() }.max(0);
            let own = &mut bounds[usize::from(left + right)];
            *own = own.join(match right {
                _ if self.faithful => ClockBounds::both(constant),
                0 => ClockBounds { upper: constant, ..ClockBounds::INACTIVE },
                _ => ClockBounds { lower: constant, ..ClockBounds::INACTIVE },
            });
        }
    }

    fn process(&self, index: usize, process: &'a Process) -> Result<Vec<Station<'a>>> {
        let mut stations = Vec::new();
        for location in &process.locations {
            let invariant = self.guard(&location.invariant, location.span)?;
            let mut bounds = vec![ClockBounds::INACTIVE; self.network.clocks.len() + 1];
            self.note(&mut bounds, &invariant);
            let (urgent, committed) = (location.urgent, location.committed);
            stations.push(Station {
                invariant,
                urgent,
                committed,
                transitions: Vec::new(),
                bounds,
            });
        }
        let mut arrivals = vec![Vec::new(); stations.len()];
        for edge in &process.edges {
            let (transition, source) = (self.transition(index, edge)?, edge.source.index());
            // The loops that only serve to satisfy Munta must not raise a bound.
            if !transition.guard.clocks.iter().any(|atom| atom.trivially() == Some(false)) {
                self.note(&mut stations[source].bounds, &transition.guard);
                arrivals[transition.target].push((source, transition.resets.clone()));
                stations[source].transitions.push(transition);
            }
        }
        let mut changed: Vec<usize> = (0..stations.len()).collect();
        while let Some(target) = changed.pop() {
            let later = stations[target].bounds.clone();
            for (source, resets) in &arrivals[target] {
                let mut grows = false;
                for (clock, (own, later)) in
                    (0..).zip(stations[*source].bounds.iter_mut().zip(&later))
                {
                    if !resets.contains(&clock) && own.join(*later) != *own {
                        (*own, grows) = (own.join(*later), true);
                    }
                }
                changed.extend(grows.then_some(*source));
            }
        }
        Ok(stations)
    }

    pub fn initial(&self) -> State {
        let locations = self.network.processes.iter().map(|process| process.initial[0].0 as i32);
        (locations.chain(self.ranges.iter().map(|_| 0)).collect(), self.origin.clone())
    }

    pub fn value(&self, expr: &Expr, discrete: &[i32]) -> Result<i64> {
        let value = |operand| self.value(operand, discrete);
        let blame = |span: Span| move |error| Diagnostic::new(span, format!("{error}"));
        match expr {
            Expr::Const(constant) => Ok(*constant),
            Expr::Load(place) => Ok(discrete[self.positions[Self::cell(place)?.index()]].into()),
            Expr::At(process, at) => Ok((discrete[process.index()] == at.0 as i32).into()),
            Expr::Unary(op, a, span) => op.apply(value(a)?).map_err(blame(*span)),
            Expr::Binary(op, a, b, span) => op.apply(value(a)?, value(b)?).map_err(blame(*span)),
            Expr::And(parts) | Expr::Or(parts) => {
                let decisive = matches!(expr, Expr::Or(_));
                for part in parts {
                    if (value(part)? != 0) == decisive {
                        return Ok(decisive.into());
                    }
                }
                Ok((!decisive).into())
            }
            Expr::Conditional(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
            _ => Err(beyond(self.network.processes[0].span)),
        }
    }

    fn allows(&self, guard: &Guard<'_>, discrete: &[i32]) -> Result<bool> {
        guard
            .data
            .iter()
            .try_fold(true, |so_far, expr| Ok(so_far && self.value(expr, discrete)? != 0))
    }

    fn current(&self, discrete: &[i32]) -> Vec<&Station<'a>> {
        self.stations.iter().zip(discrete).map(|(own, &at)| &own[at as usize]).collect()
    }

    /// Keeps the part of a zone that meets the invariants, and tells whether there is one.
    fn confine(&self, discrete: &[i32], zone: &mut Zone) -> Result<bool> {
        self.current(discrete).iter().try_fold(true, |so_far, Station { invariant, .. }| {
            Ok(so_far && self.allows(invariant, discrete)? && zone.constrain(&invariant.clocks))
        })
    }

    pub fn successors(
        &self,
        discrete: &[i32],
        zone: &Zone,
        budget: &Budget,
    ) -> std::result::Result<Vec<State>, Uncovered> {
        let (current, mut zone, mut out) = (self.current(discrete), zone.clone(), Vec::new());
        let may_wait = !current.iter().any(|station| station.urgent);
        if !zone.delay_below(may_wait, &[]) || !self.confine(discrete, &mut zone)? {
            return Ok(out);
        }
        let mut enabled = Vec::new();
        for one in current.iter().flat_map(|station| &station.transitions) {
            let admits = one.guard.clocks.iter().all(|&atom| zone.admits(atom));
            enabled.extend((admits && self.allows(&one.guard, discrete)?).then_some(one));
        }
        let is_free = !current.iter().any(|station| station.committed);
        let mut take = |step: &[&Transition<'_>]| {
            budget.check()?;
            if is_free || step.iter().any(|one| current[one.process].committed) {
                out.extend(self.fire(step, discrete, &zone)?);
            }
            Ok::<_, Uncovered>(())
        };
        for &leader in enabled.iter().filter(|one| one.receives.is_none()) {
            let Some(channel) = leader.sends else {
                take(&[leader])?;
                continue;
            };
            let hears = |one: &&Transition<'_>| {
                one.receives == Some(channel) && one.process != leader.process
            };
            let receivers: Vec<_> = enabled.iter().copied().filter(hears).collect();
            if !matches!(self.network.cells[channel.index()].kind, CellKind::Channel(c) if c.broadcast)
            {
                receivers.into_iter().try_for_each(|receiver| take(&[receiver, leader]))?;
                continue;
            }
            // Counts through the choices of one edge for each receiving process.
            let choices: Vec<_> = receivers.chunk_by(|a, b| a.process == b.process).collect();
            let mut digits = vec![0; choices.len()];
            loop {
                let chosen = choices.iter().zip(&digits).map(|(own, &digit)| own[digit]);
                take(&[leader].into_iter().chain(chosen).collect::<Vec<_>>())?;
                let rising = (0..digits.len()).find(|&at| digits[at] + 1 < choices[at].len());
                let Some(rising) = rising else { break };
                digits[..rising].fill(0);
                digits[rising] += 1;
            }
        }
        Ok(out)
    }

    fn fire(
        &self,
        step: &[&Transition<'_>],
        discrete: &[i32],
        source: &Zone,
    ) -> std::result::Result<Option<State>, Uncovered> {
        let (mut guarded, mut discrete) = (source.clone(), Box::<[i32]>::from(discrete));
        if !step.iter().all(|one| guarded.constrain(&one.guard.clocks)) {
            return Ok(None);
        }
        let mut origins: Vec<u16> = (0..=source.clocks() as u16).collect();
        for one in step {
            discrete[one.process] = one.target as i32;
            one.resets.iter().for_each(|&clock| origins[usize::from(clock)] = 0);
            for &(position, expr) in &one.assignments {
                discrete[position] = self.value(expr, &discrete)? as i32;
            }
        }
        let mut zone = source.clone();
        zone.rename_from(&guarded, &origins);
        let mut values = discrete[self.stations.len()..].iter().zip(&self.ranges);
        let in_range = values.all(|(&value, &(min, max))| (min..=max).contains(&value.into()));
        if !in_range || !self.confine(&discrete, &mut zone)? {
            return Ok(None);
        }
        let mut bounds = vec![ClockBounds::INACTIVE; origins.len()];
        bounds[0] = ClockBounds::ZERO;
        for station in self.current(&discrete) {
            bounds.iter_mut().zip(&station.bounds).for_each(|(all, own)| *all = all.join(*own));
        }
        let mut profile = vec![0; zone.profile_room()];
        let len = zone.write_profile(&bounds, &mut profile);
        zone.read_profile(&bounds, &profile[..len]);
        let is_left = self.confine(&discrete, &mut zone)?;
        if zone.overflowed() {
            return Err(Limit::Capacity.into());
        }
        Ok(is_left.then_some((discrete, zone)))
    }
}
