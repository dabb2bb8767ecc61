//! Which clocks the guessing graph looks at, and the colours that they get.

use std::collections::BTreeSet;

use horolog_model::Conjunct;
use horolog_search::Colours;
use horolog_zone::Bound;

use crate::program::Program;
use crate::reduce::symmetry::ClockOrbit;
use crate::schedule::Leg;
use crate::step::ClockColours;

/// The clocks that a search watches. With too few it may find a Zeno cycle, but never misses a
/// divergent one.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Watched {
    /// An accepting cycle that bounds one of these must reset it.
    pub paired: BTreeSet<u16>,
    /// The clocks that the sets are over.
    pub guessed: BTreeSet<u16>,
}

impl Watched {
    /// Every clock that the model bounds, and every one that it may bound by 0.
    pub fn all(program: &Program<'_>) -> Self {
        let bounds = program.clock_facts.constants().bounds;
        let paired = bounds.iter().filter(|(_, bounds)| bounds.upper >= 0).map(|(&clock, _)| clock);
        let mut all = Self { paired: paired.collect(), guessed: BTreeSet::new() };
        let mut values = program.values.clone();
        for process in &program.network.processes {
            let invariants = process.locations.iter().flat_map(|location| &location.invariant);
            for part in invariants.chain(process.edges.iter().flat_map(|edge| &edge.guard)) {
                part.walk(&mut |part| {
                    if let Conjunct::Clock(constraint) = part
                        && let Some(clock) = &constraint.left
                        && values.of(&constraint.bound).low <= 0
                    {
                        all.guessed.extend(values.clocks(clock));
                    }
                });
            }
        }
        all
    }

    /// Every clock that the model bounds, as far as symmetry allows, and none in a set.
    pub fn pairs(program: &Program<'_>, orbits: &[ClockOrbit]) -> Self {
        Self { guessed: BTreeSet::new(), ..Self::all(program) }.modulo(orbits)
    }

    /// The clocks that keep time from diverging on a cycle, or `None` if it can. There are none if
    /// the cycle allows no delay at all.
    pub fn spoiling(cycle: &[Leg]) -> Option<Self> {
        let bounded = |atoms: &[horolog_zone::Constraint], most: Bound| -> Vec<u16> {
            let bounds = atoms.iter().filter(|atom| atom.right == 0 && atom.bound <= most);
            bounds.map(|atom| atom.left).collect()
        };
        let all = |most| -> BTreeSet<u16> {
            let lists = cycle.iter().flat_map(|leg| [&leg.guard, &leg.stay]);
            lists.flat_map(|atoms| bounded(atoms, most)).collect()
        };
        let mut paired = all(Bound::INFINITE);
        cycle.iter().flat_map(|leg| &leg.writes).for_each(|write| _ = paired.remove(&write.clock));
        // Backwards, the clocks that have to be 0 before their next reset. The first round only
        // serves to know them in the second.
        let (mut awaited, mut clear) = (BTreeSet::new(), false);
        for counts in [false, true] {
            for leg in cycle.iter().rev() {
                awaited.extend(bounded(&leg.stay, Bound::ZERO));
                clear |= counts && leg.may_delay && awaited.is_empty();
                leg.writes.iter().for_each(|write| _ = awaited.remove(&write.clock));
                awaited.extend(bounded(&leg.guard, Bound::ZERO));
            }
        }
        let guessed = if clear { BTreeSet::new() } else { all(Bound::ZERO) };
        (!clear || !paired.is_empty()).then_some(Self { paired, guessed })
    }

    /// What can be watched of these under symmetry: the first clock of an orbit stands for all of it
    /// in a pair, and no clock that is exchanged is in a set.
    pub fn modulo(mut self, orbits: &[ClockOrbit]) -> Self {
        self.guessed.retain(|&clock| !orbits[usize::from(clock)].is_exchanged);
        let paired = self.paired.iter().map(|&clock| orbits[usize::from(clock)].first).collect();
        Self { paired, ..self }
    }

    /// The colours of each clock, from the bit `first` on; `None` if they do not fit.
    pub fn colours(&self, orbits: &[ClockOrbit], first: u32) -> Option<Vec<ClockColours>> {
        let mut free = (first..Colours::BITS).map(|bit| 1 << bit);
        let mut table = Vec::new();
        for clock in self.paired.union(&self.guessed) {
            table.resize(orbits.len(), ClockColours::default());
            let mut colour = |wanted| if wanted { free.next() } else { Some(0) };
            table[usize::from(*clock)] = ClockColours {
                bounded: colour(self.paired.contains(clock))?,
                zero: colour(self.guessed.contains(clock))?,
                reset: colour(true)?,
            };
        }
        Some(
            orbits
                .iter()
                .filter_map(|orbit| table.get(usize::from(orbit.first)))
                .copied()
                .collect(),
        )
    }
}
