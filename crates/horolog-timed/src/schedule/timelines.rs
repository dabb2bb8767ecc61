//! Instants for steps that are ordered only along the timelines that they share.

use horolog_search::{Budget, Limit};
use horolog_zone::{Bound, Constraint};

use super::ClockWrite;
use super::elimination::{Edge, System};

/// What a timeline has to respect from one of its events to the next.
#[derive(Clone, Default)]
pub(crate) struct Stay {
    /// It holds at both ends.
    pub invariant: Vec<Constraint>,
    pub urgent: bool,
}

/// An instant at which some timelines meet.
#[derive(Clone, Default)]
pub(crate) struct Event {
    pub guard: Vec<Constraint>,
    /// Simultaneous: they all read the old values.
    pub writes: Vec<ClockWrite>,
    /// The timelines by number, each with what follows on it.
    pub stays: Vec<(usize, Stay)>,
}

/// When each event happens, in steps of a grid.
pub(crate) struct Instants {
    pub of_events: Vec<i128>,
    /// The steps in one unit of time.
    pub scale: i128,
}

/// The earliest instants for the events, if there are any. Clocks and timelines start at 0.
pub(crate) fn instants(
    clocks: usize,
    events: &[Event],
    budget: &Budget,
) -> Result<Option<Instants>, Limit> {
    // Each clock's value is an offset plus the time since a stamp. Clock 0 starts at every event.
    let mut origins = vec![(0, 0); clocks + 1];
    let mut latest = foldhash::HashMap::<usize, (u32, &Stay)>::default();
    let (mut edges, free) = (Vec::new(), Stay::default());
    let mut demand = |(minus, left): (u32, i128), (plus, right): (u32, i128), bound: Bound| {
        let constant = i128::from(bound.constant()) - left + right;
        edges.push(Edge { plus, minus, constant, periods: 0, strict: bound.is_strict() });
    };
    for (event, now) in events.iter().zip(1..) {
        origins[0] = (now, 0);
        let mut before = event.guard.clone();
        for (timeline, stay) in &event.stays {
            let (since, ended) = latest.insert(*timeline, (now, stay)).unwrap_or((0, &free));
            demand((now, 0), (since, 0), Bound::ZERO);
            if ended.urgent {
                demand((since, 0), (now, 0), Bound::ZERO);
            }
            before.extend(&ended.invariant);
        }
        let mut meet = |atom: &Constraint, origins: &[(u32, i128)]| {
            demand(origins[usize::from(atom.left)], origins[usize::from(atom.right)], atom.bound)
        };
        before.iter().for_each(|atom| meet(atom, &origins));
        let old = origins.clone();
        for write in &event.writes {
            let (stamp, offset) = old[usize::from(write.source)];
            origins[usize::from(write.clock)] = (stamp, offset + i128::from(write.offset));
        }
        let after = event.stays.iter().flat_map(|(_, stay)| &stay.invariant);
        after.for_each(|atom| meet(atom, &origins));
    }
    // A simple cycle has at most one strict edge per stamp, so this grid is as good as the reals.
    let scale = events.len() as i128 + 2;
    let solution = System::new(events.len() + 1, edges).solve(scale, 0, budget)?;
    Ok(solution.ok().map(|mut stamps| Instants { of_events: stamps.split_off(1), scale }))
}
