//! Stubborn sets of a net's transitions (Valmari; Schmidt, "Stubborn sets for standard
//! properties", 1999).
//!
//! For states, a set starts from transitions of which one must fire before a goal can hold. So it
//! needs no key, and none is put off for ever.

mod bits;
mod goal;

use horolog_model::{BinaryOp, Conjunct, Edge, Expr, Stmt};
use smallvec::smallvec;

use self::bits::{Bits, Sparse, contains, insert, members, sparse, unite};
use self::goal::{Goal, Reader};
use super::{Aim, Purpose, deadlock_signs};
use crate::code::{Failed, Machine};
use crate::program::Program;

/// The tables take a bit for each pair of a transition and a transition or place.
const MAX_NODES: usize = 16_384;
/// The keys that are tried in one marking, at most.
const MAX_ATTEMPTS: usize = 4;

/// The arcs of a transition, as places with numbers of tokens.
struct Arcs {
    needs: Vec<(usize, i64)>,
    changes: Vec<(usize, i64)>,
}

impl Arcs {
    fn new(edge: &Edge) -> Option<Self> {
        let need = |part: &Conjunct| match part {
            Conjunct::Holds(Expr::Binary(_, held, count, _)) => match (&**held, &**count) {
                (Expr::Load(place), &Expr::Const(count)) => Some((place.fixed()?.index(), count)),
                _ => None,
            },
            _ => None,
        };
        let change = |statement: &Stmt| match statement {
            Stmt::Do(Expr::Assign { target, op, value, .. })
                if let Expr::Const(count) = **value =>
            {
                let sign = if *op == Some(BinaryOp::Add) { 1 } else { -1 };
                Some((target.fixed()?.index(), sign * count))
            }
            _ => None,
        };
        let needs = edge.guard.iter().map(need).collect::<Option<_>>()?;
        Some(Self { needs, changes: edge.update.iter().map(change).collect::<Option<_>>()? })
    }
}

pub(crate) struct NetSets {
    arcs: Vec<Arcs>,
    /// For each place, the transitions that add tokens to it.
    givers: Vec<Sparse>,
    /// For each transition, those that it may disable, and those that may disable it.
    victims: Vec<Sparse>,
    rivals: Vec<Bits>,
    /// Some goal is to be met. Without any, the sets serve runs.
    goals: Option<Vec<Goal>>,
    /// For runs: the transitions that change a letter, and enough others to break every cycle.
    loud: Bits,
}

impl NetSets {
    /// The network is one that `Firing` has accepted.
    pub(super) fn new(program: &Program<'_>, purpose: Purpose<'_>) -> Result<Self, &'static str> {
        let (edges, places) = (&program.network.processes[0].edges, program.network.cells.len());
        let arcs: Option<Vec<_>> = edges.iter().map(Arcs::new).collect();
        let arcs = arcs.filter(|_| edges.len() + places <= MAX_NODES);
        let arcs = arcs.ok_or(crate::reduce::footprint::TOO_LARGE)?;
        let none: Bits = smallvec![0; arcs.len().div_ceil(64)];
        let [mut givers, mut takers, mut needers] = [(); 3].map(|()| vec![none.clone(); places]);
        let mut changers = vec![Vec::new(); places];
        for (index, arcs) in arcs.iter().enumerate() {
            arcs.needs.iter().for_each(|&(place, _)| insert(&mut needers[place], index));
            for &(place, change) in &arcs.changes {
                insert(if change > 0 { &mut givers[place] } else { &mut takers[place] }, index);
                changers[place].push((index, change));
            }
        }
        let union = |of: &[Bits], places: &mut dyn Iterator<Item = &(usize, i64)>| {
            let mut set = none.clone();
            places.for_each(|&(place, _)| unite(&mut set, &of[place]));
            set
        };
        let victims = |arcs: &Arcs| union(&needers, &mut arcs.changes.iter().filter(|c| c.1 < 0));
        let victims = arcs.iter().map(victims).map(sparse).collect();
        let givers = givers.into_iter().map(sparse).collect();
        let rivals = arcs.iter().map(|arcs| union(&takers, &mut arcs.needs.iter())).collect();
        let mut sets = Self { arcs, givers, victims, rivals, goals: None, loud: none.clone() };

        let reader = Reader { program, changers, none };
        match purpose {
            Purpose::States(aims) => {
                sets.goals = Some(aims.iter().map(|aim| reader.aim(aim)).collect::<Result<_, _>>()?)
            }
            Purpose::Runs(predicates) => {
                for &predicate in predicates {
                    if deadlock_signs(predicate) != (false, false) {
                        return Err("any step can change `deadlock`");
                    }
                    for wanted in [true, false] {
                        let aim = Aim { predicate: predicate.clone(), wanted, term: None };
                        reader.aim(&aim)?.add_all(&mut sets.loud);
                    }
                }
                sets.break_cycles(&reader.changers);
            }
        }
        Ok(sets)
    }

    /// Makes transitions loud until the others cannot fire for ever. It takes one place after the
    /// other, silences those that still add to it, and is then done with those that take from it.
    fn break_cycles(&mut self, changers: &[Vec<(usize, i64)>]) {
        let mut open: Vec<_> = (0..self.arcs.len()).map(|at| !contains(&self.loud, at)).collect();
        // For each place, the open transitions that take from it and that add to it.
        let mut counts = vec![[0usize; 2]; changers.len()];
        for (arcs, _) in self.arcs.iter().zip(&open).filter(|(_, open)| **open) {
            arcs.changes.iter().for_each(|&(place, by)| counts[place][usize::from(by > 0)] += 1);
        }
        while let Some(place) = (0..counts.len())
            .filter(|&place| counts[place][0] > 0)
            .min_by_key(|&place| (counts[place][1], std::cmp::Reverse(counts[place][0])))
        {
            for &(transition, change) in &changers[place] {
                if std::mem::take(&mut open[transition]) {
                    for &(place, by) in &self.arcs[transition].changes {
                        counts[place][usize::from(by > 0)] -= 1;
                    }
                    if change > 0 {
                        insert(&mut self.loud, transition);
                    }
                }
            }
        }
        (0..open.len()).filter(|&at| open[at]).for_each(|at| insert(&mut self.loud, at));
    }

    /// The transitions that add to one of the places that a disabled transition lacks: those that
    /// bring the fewest new ones into the set, above all enabled ones. `None` if they bring none.
    #[inline]
    fn enablers(
        &self,
        disabled: usize,
        set: &[u64],
        enabled: &[u64],
        tokens: &[i64],
    ) -> Option<&[(usize, u64)]> {
        let (mut best, mut least) = (None, u32::MAX);
        for &(place, need) in &self.arcs[disabled].needs {
            if tokens[place] >= need {
                continue;
            }
            let (givers, mut price) = (&self.givers[place][..], 0);
            for &(word, bits) in givers {
                let new = bits & !set[word];
                if new != 0 {
                    price += new.count_ones() + 64 * u32::from(new & enabled[word] != 0);
                }
            }
            if price == 0 {
                return None;
            } else if price < least {
                (best, least) = (Some(givers), price);
            }
        }
        best
    }

    /// Closes a set, and gives the number of its enabled transitions if that is below `limit`.
    fn close(
        &self,
        set: &mut [u64],
        enabled: &[u64],
        tokens: &[i64],
        limit: usize,
    ) -> Option<usize> {
        let mut done: Bits = smallvec![0; set.len()];
        let (done, loud) = (&mut done[..], &self.loud[..]);
        let (mut size, mut has_new_enabled) = (0, true);
        while size < limit {
            // The enabled go first: they leave no choice, and may settle that of the others.
            let wanted = |word: usize| if has_new_enabled { enabled[word] } else { !0 };
            let mut word = 0;
            while word < set.len() && set[word] & !done[word] & wanted(word) == 0 {
                word += 1;
            }
            if word == set.len() {
                if !std::mem::take(&mut has_new_enabled) {
                    return Some(size);
                }
                continue;
            }
            let bit = (set[word] & !done[word] & wanted(word)).trailing_zeros() as usize;
            done[word] |= 1 << bit;
            let more = if has_new_enabled {
                size += 1;
                &self.victims[64 * word + bit][..]
            } else {
                self.enablers(64 * word + bit, set, enabled, tokens).unwrap_or_default()
            };
            if has_new_enabled && loud[word] >> bit & 1 == 1 {
                return None;
            }
            for &(word, bits) in more {
                has_new_enabled |= bits & !set[word] & enabled[word] != 0;
                set[word] |= bits;
            }
        }
        None
    }

    /// Cuts the `count` enabled transitions of the machine's marking down to those of a stubborn
    /// set, and gives their number.
    pub fn choose(
        &self,
        m: &mut Machine<'_>,
        enabled: &mut [u64],
        count: usize,
    ) -> Result<usize, Failed> {
        let (mut base, mut needs_key) = (smallvec![0; enabled.len()], self.goals.is_none());
        for goal in self.goals.iter().flatten() {
            goal.probe(m, &mut base, &mut needs_key)?;
        }
        let Some(fewest) = self.close(&mut base, enabled, &m.cells, count) else {
            return Ok(count);
        };
        let (mut best, mut least) = (base.clone(), if needs_key { count } else { fewest });
        if needs_key {
            let quiet = enabled.iter().zip(&self.loud).map(|(enabled, loud)| enabled & !loud);
            for key in members(quiet).take(MAX_ATTEMPTS) {
                let mut set = base.clone();
                insert(&mut set, key);
                unite(&mut set, &self.rivals[key]);
                if let Some(size) = self.close(&mut set, enabled, &m.cells, least) {
                    (best, least) = (set, size);
                }
                if least <= fewest.max(1) {
                    break;
                }
            }
        }
        if least < count {
            enabled.iter_mut().zip(best).for_each(|(word, chosen)| *word &= chosen);
        }
        Ok(least)
    }
}
