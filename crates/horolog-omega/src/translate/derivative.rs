//! Regular expressions, each stored once, and their partial derivatives after Antimirov.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use crate::bdd::{Bdd, Bdds};
use crate::formula::Counts;
use crate::graph::Numbering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RegexId(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Regex {
    EmptyWord,
    Letter(Bdd),
    Union(Rc<[RegexId]>),
    Intersection(RegexId, RegexId),
    Concatenation(RegexId, RegexId),
    Fusion(RegexId, RegexId),
    Repeat(RegexId, Counts),
    FusionRepeat(RegexId, Counts),
    FirstMatch(RegexId),
}

/// First letters, each set with an expression for what may follow.
pub(super) type Derivatives = Rc<[(Bdd, RegexId)]>;

#[derive(Clone, Copy)]
struct Traits {
    nullable: bool,
    unbounded: bool,
}

pub(super) struct Regexes {
    store: Numbering<Regex>,
    traits: Vec<Traits>,
    derivatives: HashMap<RegexId, Derivatives>,
    inhabited: HashMap<RegexId, bool>,
}

impl Regexes {
    pub fn new() -> Self {
        let (derivatives, inhabited) = Default::default();
        Self { store: Numbering::new(), traits: Vec::new(), derivatives, inhabited }
    }

    /// Whether the empty word matches.
    pub fn is_nullable(&self, id: RegexId) -> bool {
        self.traits[id.0].nullable
    }

    /// Whether taking derivatives may go on for ever.
    pub fn is_unbounded(&self, id: RegexId) -> bool {
        self.traits[id.0].unbounded
    }

    pub fn make(&mut self, regex: Regex) -> RegexId {
        let is_empty_word = |id: RegexId| self.store.values[id.0] == Regex::EmptyWord;
        let regex = match regex {
            Regex::Concatenation(r, s) | Regex::Concatenation(s, r) if is_empty_word(r) => {
                return s;
            }
            Regex::Intersection(r, s) if r == s => return r,
            Regex::Repeat(_, Counts { max: Some(0), .. }) => Regex::EmptyWord,
            Regex::Repeat(r, counts) if counts == Counts::exactly(1) => return r,
            Regex::Repeat(r, counts) if self.is_nullable(r) => {
                Regex::Repeat(r, Counts { min: 0, ..counts })
            }
            Regex::FusionRepeat(_, Counts { max: Some(0), .. }) => Regex::Letter(Bdd::TRUE),
            Regex::FirstMatch(r) if self.is_nullable(r) => Regex::EmptyWord,
            Regex::Union(cases) => {
                let mut flat = Vec::new();
                for &case in cases.iter() {
                    match &self.store.values[case.0] {
                        Regex::Union(inner) => flat.extend_from_slice(inner),
                        _ => flat.push(case),
                    }
                }
                flat.sort_unstable();
                flat.dedup();
                match flat[..] {
                    [only] => return only,
                    _ => Regex::Union(flat.into()),
                }
            }
            other => other,
        };
        let (nullable, unbounded) = (|r| self.is_nullable(r), |r| self.is_unbounded(r));
        let (nullable, unbounded) = match regex {
            Regex::EmptyWord => (true, false),
            Regex::Letter(_) => (false, false),
            Regex::Union(ref cases) => {
                (cases.iter().copied().any(nullable), cases.iter().copied().any(unbounded))
            }
            Regex::Intersection(r, s) => (nullable(r) && nullable(s), unbounded(r) && unbounded(s)),
            Regex::Concatenation(r, s) => {
                (nullable(r) && nullable(s), unbounded(r) || unbounded(s))
            }
            Regex::Fusion(r, s) => (false, unbounded(r) || unbounded(s)),
            Regex::Repeat(r, counts) => (counts.min == 0, unbounded(r) || counts.max.is_none()),
            Regex::FusionRepeat(r, counts) => (false, unbounded(r) || counts.max.is_none()),
            Regex::FirstMatch(r) => (false, unbounded(r)),
        };
        let id = self.store.number(regex);
        if id == self.traits.len() {
            self.traits.push(Traits { nullable, unbounded });
        }
        RegexId(id)
    }

    /// The derivatives that match some word. Their letters may overlap.
    pub fn live_derivatives(&mut self, id: RegexId, bdds: &mut Bdds) -> Vec<(Bdd, RegexId)> {
        let all = self.derivatives(id, bdds);
        all.iter().copied().filter(|&(_, rest)| self.is_inhabited(rest, bdds)).collect()
    }

    /// The same words with disjoint sets of letters.
    pub fn determinise(&mut self, all: &[(Bdd, RegexId)], bdds: &mut Bdds) -> Vec<(Bdd, RegexId)> {
        let classes = bdds.partition(all.iter().copied(), usize::MAX).into_iter().flatten();
        classes.map(|(class, rests)| (class, self.make(Regex::Union(rests.into())))).collect()
    }

    /// Whether some word matches: a depth-first search for a nullable derivative.
    fn is_inhabited(&mut self, id: RegexId, bdds: &mut Bdds) -> bool {
        if let Some(&known) = self.inhabited.get(&id) {
            return known;
        }
        let (mut path, mut seen) = (vec![(id, 0)], HashSet::<_>::from([id]));
        while let Some((regex, index)) = path.pop()
            && !bdds.watch.fired()
        {
            let known = self.inhabited.get(&regex).copied();
            if self.is_nullable(regex) || known == Some(true) {
                self.inhabited.extend(path.iter().map(|&(on_path, _)| (on_path, true)));
                return true;
            } else if known.is_none()
                && let Some(&(_, rest)) = self.derivatives(regex, bdds).get(index)
            {
                path.push((regex, index + 1));
                path.extend(seen.insert(rest).then_some((rest, 0)));
            }
        }
        self.inhabited.extend(seen.into_iter().map(|regex| (regex, false)));
        false
    }

    fn derivatives(&mut self, id: RegexId, bdds: &mut Bdds) -> Derivatives {
        if let Some(known) = self.derivatives.get(&id) {
            return known.clone();
        } else if bdds.watch.fired() {
            return Rc::default();
        }
        let mut found = self.derive(id, bdds);
        found.retain(|(letters, _)| *letters != Bdd::FALSE);
        found.sort_unstable_by_key(|&(_, rest)| rest);
        found.dedup_by(|next, kept| {
            if next.1 == kept.1 {
                kept.0 = bdds.or(kept.0, next.0);
            }
            next.1 == kept.1
        });
        self.derivatives.entry(id).or_insert(found.into()).clone()
    }

    /// The derivatives of `id` on the letters `within`, each put into `context`.
    fn derive_in(
        &mut self,
        id: RegexId,
        within: Bdd,
        bdds: &mut Bdds,
        context: impl Fn(RegexId) -> Regex,
    ) -> Vec<(Bdd, RegexId)> {
        let mut found = Vec::new();
        for &(letters, rest) in self.derivatives(id, bdds).iter() {
            let letters = bdds.and(letters, within);
            if letters != Bdd::FALSE && !bdds.watch.fired() {
                found.push((letters, self.make(context(rest))));
            }
        }
        found
    }

    /// The words of one letter.
    fn single_letters(&mut self, id: RegexId, bdds: &mut Bdds) -> Bdd {
        let all = self.derivatives(id, bdds);
        let ending = all.iter().filter(|&&(_, rest)| self.is_nullable(rest));
        ending.fold(Bdd::FALSE, |sum, &(letters, _)| bdds.or(sum, letters))
    }

    fn derive(&mut self, id: RegexId, bdds: &mut Bdds) -> Vec<(Bdd, RegexId)> {
        let end = self.make(Regex::EmptyWord);
        let alone = |rest| Regex::Concatenation(end, rest);
        match self.store.values[id.0].clone() {
            Regex::EmptyWord => Vec::new(),
            Regex::Letter(letters) => vec![(letters, end)],
            Regex::Union(cases) => cases
                .iter()
                .flat_map(|&case| self.derive_in(case, Bdd::TRUE, bdds, alone))
                .collect(),
            Regex::Intersection(r, s) => {
                let left = self.derivatives(r, bdds);
                let pair = |&(letters, a): &(Bdd, RegexId)| {
                    self.derive_in(s, letters, bdds, |b| Regex::Intersection(a, b))
                };
                left.iter().flat_map(pair).collect()
            }
            Regex::Concatenation(r, s) => {
                let mut found = self.derive_in(r, Bdd::TRUE, bdds, |d| Regex::Concatenation(d, s));
                if self.is_nullable(r) {
                    found.extend(self.derive_in(s, Bdd::TRUE, bdds, alone));
                }
                found
            }
            Regex::Fusion(r, s) => {
                let mut found = self.derive_in(r, Bdd::TRUE, bdds, |d| Regex::Fusion(d, s));
                let shared = self.single_letters(r, bdds);
                found.extend(self.derive_in(s, shared, bdds, alone));
                found
            }
            Regex::Repeat(r, counts) => {
                let more = self.make(Regex::Repeat(r, counts.less_one()));
                self.derive_in(r, Bdd::TRUE, bdds, |d| Regex::Concatenation(d, more))
            }
            Regex::FusionRepeat(r, counts) => {
                let more = self.make(Regex::FusionRepeat(r, counts.less_one()));
                let mut found = self.derive_in(r, Bdd::TRUE, bdds, |d| Regex::Fusion(d, more));
                // A letter that matches by itself can serve for any number of rounds.
                let single = self.single_letters(r, bdds);
                let fewer =
                    self.make(Regex::FusionRepeat(r, Counts { min: 0, ..counts.less_one() }));
                found.extend(self.derive_in(r, single, bdds, |d| Regex::Fusion(d, fewer)));
                found.push((if counts.min == 0 { Bdd::TRUE } else { single }, end));
                found
            }
            Regex::FirstMatch(r) => {
                let all = self.derivatives(r, bdds);
                let classes = self.determinise(&all, bdds).into_iter();
                classes.map(|(letters, d)| (letters, self.make(Regex::FirstMatch(d)))).collect()
            }
        }
    }
}
