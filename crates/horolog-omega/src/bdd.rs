//! Reduced ordered binary decision diagrams over the propositions: sets of letters.

use hashbrown::HashMap;

use crate::resources::{Stop, Watch};

/// A set of letters. Equal sets have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bdd(u32);

impl Bdd {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }
}

/// A test of one proposition. Constants have the largest `variable`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub variable: u32,
    pub low: Bdd,
    pub high: Bdd,
}

/// The values of the first propositions in the 64 sample letters: all their combinations.
const COLUMNS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// Results are forgotten when there are this many, so that they never outweigh the nodes by much.
const CACHE_LIMIT: usize = 1 << 21;

/// The store of diagrams. Operations recurse once per proposition.
pub(crate) struct Bdds<'a> {
    pub watch: Watch<'a>,
    nodes: Vec<Node>,
    samples: Vec<u64>,
    samples_are_exact: bool,
    unique: HashMap<Node, Bdd>,
    cache: HashMap<[Bdd; 3], Bdd>,
}

impl<'a> Bdds<'a> {
    pub fn new(stop: Stop<'a>) -> Self {
        let leaf = |value| Node { variable: u32::MAX, low: value, high: value };
        Self {
            watch: Watch::new(stop),
            nodes: vec![leaf(Bdd::FALSE), leaf(Bdd::TRUE)],
            samples: vec![0, u64::MAX],
            samples_are_exact: true,
            unique: HashMap::with_capacity(28),
            cache: HashMap::with_capacity(56),
        }
    }

    pub fn node(&self, set: Bdd) -> Node {
        self.nodes[set.0 as usize]
    }

    /// Which of 64 fixed letters are in the set. This refutes most inclusions at no cost.
    pub fn sample(&self, set: Bdd) -> u64 {
        self.samples[set.0 as usize]
    }

    /// Whether the samples are whole truth tables.
    pub fn samples_are_exact(&self) -> bool {
        self.samples_are_exact
    }

    /// `low` and `high` test only later variables.
    pub fn branch(&mut self, variable: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let node = Node { variable, low, high };
        *self.unique.entry(node).or_insert_with(|| {
            let column = COLUMNS.get(variable as usize).copied().unwrap_or_else(|| {
                self.samples_are_exact = false;
                let spread = u64::from(variable).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                (spread ^ spread >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
            });
            let [low, high] = [low, high].map(|set| self.samples[set.0 as usize]);
            self.samples.push(column & high | !column & low);
            self.nodes.push(node);
            Bdd(self.nodes.len() as u32 - 1)
        })
    }

    pub fn variable(&mut self, variable: u32) -> Bdd {
        self.branch(variable, Bdd::FALSE, Bdd::TRUE)
    }

    /// The set without and with `variable`, which comes no later than the set's first.
    pub fn cofactors(&self, set: Bdd, variable: u32) -> [Bdd; 2] {
        let node = self.node(set);
        if node.variable == variable { [node.low, node.high] } else { [set, set] }
    }

    /// If-then-else.
    fn choose(&mut self, test: Bdd, then: Bdd, otherwise: Bdd) -> Bdd {
        let then = if then == test { Bdd::TRUE } else { then };
        let otherwise = if otherwise == test { Bdd::FALSE } else { otherwise };
        if test == Bdd::TRUE || then == otherwise {
            return then;
        } else if test == Bdd::FALSE {
            return otherwise;
        } else if (then, otherwise) == (Bdd::TRUE, Bdd::FALSE) {
            return test;
        }
        let key = [test, then, otherwise];
        if let Some(&known) = self.cache.get(&key) {
            return known;
        } else if self.watch.fired() {
            return Bdd::FALSE;
        }
        let variable = key.iter().fold(u32::MAX, |first, &set| first.min(self.node(set).variable));
        let [test, then, otherwise] = key.map(|set| self.cofactors(set, variable));
        let low = self.choose(test[0], then[0], otherwise[0]);
        let high = self.choose(test[1], then[1], otherwise[1]);
        let result = self.branch(variable, low, high);
        if self.cache.len() >= CACHE_LIMIT.max(4 * self.nodes.len()) {
            self.cache.clear();
        }
        self.cache.insert(key, result);
        result
    }

    pub fn not(&mut self, set: Bdd) -> Bdd {
        self.choose(set, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, a: Bdd, b: Bdd) -> Bdd {
        if self.surely_disjoint(a, b) {
            return Bdd::FALSE;
        }
        self.choose(a.min(b), a.max(b), Bdd::FALSE)
    }

    pub fn or(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.choose(a.min(b), Bdd::TRUE, a.max(b))
    }

    /// The letters of `a` that are not in `b`.
    pub fn minus(&mut self, a: Bdd, b: Bdd) -> Bdd {
        if self.surely_disjoint(a, b) { a } else { self.choose(b, Bdd::FALSE, a) }
    }

    /// A test that costs nothing, and may miss disjoint sets.
    fn surely_disjoint(&self, a: Bdd, b: Bdd) -> bool {
        self.samples_are_exact && self.sample(a) & self.sample(b) == 0
    }

    /// Whether no letter is in two of the sets.
    pub fn are_disjoint(&mut self, mut sets: impl Iterator<Item = Bdd> + Clone) -> bool {
        let fresh =
            |taken: u64, set| (taken & self.sample(set) == 0).then(|| taken | self.sample(set));
        sets.clone().try_fold(0, fresh).is_some()
            && (self.samples_are_exact
                || sets
                    .try_fold(Bdd::FALSE, |taken, set| {
                        (self.and(taken, set) == Bdd::FALSE).then(|| self.or(taken, set))
                    })
                    .is_some())
    }

    pub fn implies(&mut self, a: Bdd, b: Bdd) -> bool {
        self.sample(a) & !self.sample(b) == 0
            && (self.samples_are_exact || self.minus(a, b) == Bdd::FALSE)
    }

    /// Splits the letters of `items` into classes, each with the items that have its letters.
    /// Gives up past `limit` classes.
    pub fn partition<T: Copy>(
        &mut self,
        items: impl Iterator<Item = (Bdd, T)>,
        limit: usize,
    ) -> Option<Vec<(Bdd, Vec<T>)>> {
        let mut classes = vec![(Bdd::TRUE, Vec::new())];
        for (letters, item) in items {
            for index in 0..classes.len() {
                if classes.len() > limit || self.watch.fired() {
                    return None;
                }
                let (class, members) = &mut classes[index];
                let inside = self.and(*class, letters);
                if inside == *class {
                    members.push(item);
                } else if inside != Bdd::FALSE {
                    *class = self.minus(*class, letters);
                    let members = [members.as_slice(), &[item]].concat();
                    classes.push((inside, members));
                }
            }
        }
        classes.retain(|(_, members)| !members.is_empty());
        Some(classes)
    }

    /// The intersection of `sets` if `conjunction`, else their union.
    pub fn join(&mut self, mut sets: Vec<Bdd>, conjunction: bool) -> Bdd {
        // From the last variable up, a long list of literals takes linear time.
        sets.sort_unstable_by_key(|&set| std::cmp::Reverse(self.node(set).variable));
        sets.into_iter().fold(Bdd::constant(conjunction), |sum, set| {
            if conjunction { self.and(sum, set) } else { self.or(sum, set) }
        })
    }
}
