//! Symmetry: one state stands for all that an exchange of interchangeable processes makes of it
//! (Hendriks, Behrmann, Larsen, Niebert and Vaandrager, "Adding symmetry reduction to Uppaal", 2003).
//!
//! **What it preserves.** Every exchange is checked to map the network, and each predicate and term
//! of the query, to themselves. A state and its image are then bisimilar, with the same delays, so
//! this serves every kind of query, with `deadlock` and with run-time errors, and every feature of
//! a model. Only what follows a single clock from state to state is lost:
//!
//! - Clocks that are exchanged share their colours of divergence and stay out of the guessed sets.
//!   That lets more Zeno cycles through, so each cycle that is found is tested.
//! - `sup` and `bounds` do without symmetry while they follow a value through copies of clocks.
//!
//! **Subsumption.** The representative depends on the zone, so a larger state's successors cover a
//! smaller one's only up to an exchange. What a search concludes from a cover is about the runs from
//! two states, and stays true. Only retracing a cycle through covers can fail, which the search
//! notices and repairs by matching equal states alone.

mod canonical;
mod colouring;
mod exchanges;
mod generators;
mod guess;
mod unfolding;

use horolog_model::symmetry::{Observation, Point, Renaming, Start, prologue};
use horolog_model::{CellKind, Network, OutOfRange, Storage};

pub(crate) use self::canonical::{Canonicaliser, Twins};
pub(crate) use self::exchanges::Exchanges;
pub use self::generators::{Generators, generators};
pub(crate) use self::unfolding::{Unfolding, unrolled};
use crate::program::Program;

/// Processes, or clocks, that may be permuted in every way, each with all that belongs to it.
pub(crate) struct Class {
    /// One exchanges the first two members, and one moves each member to the next.
    generators: [Renaming; 2],
    /// The points that those two move, each with its image.
    moved: [Vec<[Point; 2]>; 2],
    /// Each exchanges a member with the next, and is its own inverse.
    exchanges: Vec<Renaming>,
}

/// Checked symmetries of a program and of some observations.
pub(crate) struct Group {
    classes: Vec<Class>,
    start: Start,
}

/// Why there is no group.
pub(crate) type Reason = &'static str;

const UNLIKE: Reason = "no two processes are interchangeable for the model and the query";

impl Group {
    /// The largest group that a quick search finds.
    pub fn find(program: &Program<'_>, observed: &[Observation<'_>]) -> Result<Self, Reason> {
        let network = program.network;
        if network.rules.out_of_range == OutOfRange::Limit || !guess::is_promising(network) {
            return Err(UNLIKE);
        }
        let from =
            |start| guess::classes(network, observed, start).map(|classes| Self { classes, start });
        let mut best = from(Start::AnyIdentities);
        if best
            .as_ref()
            .is_ok_and(|group| !group.keeps_start(network) && !group.keeps_values(program))
        {
            best = from(Start::Whole);
        }
        if network.processes.iter().any(|process| !prologue(process).is_empty())
            && let Ok(later) = from(Start::AfterPrologue)
            && later.keeps_values(program)
            && best.as_ref().map_or(0.0, Self::bits) < later.bits()
        {
            return Ok(later);
        }
        best
    }

    /// The logarithm of the number of permutations, to the base 2.
    pub fn bits(&self) -> f64 {
        let sizes = self.classes.iter().flat_map(|class| 2..class.exchanges.len() + 2);
        sizes.map(|size| (size as f64).log2()).sum()
    }

    fn transfers(
        &self,
        network: &Network,
    ) -> impl Iterator<Item = &horolog_model::symmetry::Transfer> {
        let generators = self.classes.iter().flat_map(|class| &class.generators);
        generators.flat_map(|one| &one.cells).filter(|one| is_in_state(network, one.from))
    }

    /// Then the image of a reachable state is reachable, so what the analyses know holds for it.
    fn keeps_start(&self, network: &Network) -> bool {
        let initial = |cell: horolog_model::CellId| network.cells[cell.index()].initial;
        self.transfers(network).all(|one| one.image(initial(one.from)) == initial(one.to))
    }

    /// The other way for that to hold: they rest on an interval for each cell, and images stay in it.
    fn keeps_values(&self, program: &Program<'_>) -> bool {
        self.transfers(program.network).all(|one| {
            let values = program.values.of_cell(one.from);
            let inside = |value| (values.low..=values.high).contains(&value);
            values == program.values.of_cell(one.to)
                && one.values.iter().all(|&(old, new)| inside(old) == inside(new))
        })
    }
}

/// The clocks that one clock can be exchanged with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ClockOrbit {
    /// The lowest of them, itself included.
    pub first: u16,
    pub is_exchanged: bool,
}

/// The orbit of each clock, from clock 0 on.
pub(crate) fn clock_orbits(group: Option<&Group>, network: &Network) -> Vec<ClockOrbit> {
    let alone = |first| ClockOrbit { first, is_exchanged: false };
    let mut orbits: Vec<_> = (0..=network.clocks.len() as u16).map(alone).collect();
    let mut grown = true;
    while std::mem::take(&mut grown) {
        let exchanges = group.iter().flat_map(|group| &group.classes).flat_map(|c| &c.exchanges);
        for (from, to) in exchanges.flat_map(|exchange| moved_clocks(network, exchange)) {
            let first = orbits[usize::from(from)].first.min(orbits[usize::from(to)].first);
            let joint = ClockOrbit { first, is_exchanged: true };
            grown |= std::mem::replace(&mut orbits[usize::from(to)], joint) != joint;
        }
    }
    orbits
}

fn is_in_state(network: &Network, cell: horolog_model::CellId) -> bool {
    matches!(network.cells[cell.index()].storage, Storage::State | Storage::Meta)
}

/// The clocks that a symmetry moves, each with its image, counted from 1.
fn moved_clocks(network: &Network, renaming: &Renaming) -> impl Iterator<Item = (u16, u16)> {
    renaming.cells.iter().filter_map(|one| {
        match [one.from, one.to].map(|cell| network.cells[cell.index()].kind) {
            [CellKind::Clock(from), CellKind::Clock(to)] => {
                Some((from.0 as u16 + 1, to.0 as u16 + 1))
            }
            _ => None,
        }
    })
}
