//! The condition on an edge: a decision diagram of its own, and its form as text.

use hashbrown::HashMap;

use crate::bdd::{Bdd, Bdds};
use crate::proposition::holds;

/// References 0 and 1 are the constants, and `n + 2` is decision `n`.
const CONSTANTS: u32 = 2;

/// Larger labels are written with aliases, since their sums of products can be exponential.
const MAX_PRODUCTS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Decision {
    proposition: u32,
    /// Where to go if the proposition fails, and if it holds: always to an earlier decision.
    next: [u32; 2],
}

/// A Boolean function of the propositions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    root: u32,
    decisions: Box<[Decision]>,
}

/// The spelling of labels in one format.
pub(crate) struct Notation<'a> {
    pub constants: [&'a str; 2],
    pub and: &'a str,
    pub proposition: &'a dyn Fn(u32) -> String,
    /// The definitions of `@0`, `@1` and so on.
    pub aliases: Vec<String>,
}

/// Literals, as a proposition and its value, the last proposition first.
type Product = Vec<(u32, bool)>;

impl Label {
    /// Whether the label holds in `letter`. It looks at each proposition once at most.
    #[inline]
    pub fn holds(&self, letter: &[u64]) -> bool {
        let mut at = self.root;
        while let Some(decision) = self.decisions.get(at.wrapping_sub(CONSTANTS) as usize) {
            at = decision.next[usize::from(holds(letter, decision.proposition))];
        }
        at == 1
    }

    /// The indices of the propositions that the label depends on, possibly with repeats.
    pub fn propositions(&self) -> impl Iterator<Item = usize> {
        self.decisions.iter().map(|decision| decision.proposition as usize)
    }

    pub(crate) fn from_bdd(set: Bdd, bdds: &Bdds) -> Self {
        fn copy(
            set: Bdd,
            bdds: &Bdds,
            decisions: &mut Vec<Decision>,
            copied: &mut HashMap<Bdd, u32>,
        ) -> u32 {
            if set.is_constant() {
                return (set == Bdd::TRUE).into();
            } else if let Some(&reference) = copied.get(&set) {
                return reference;
            }
            let node = bdds.node(set);
            let next = [node.low, node.high].map(|child| copy(child, bdds, decisions, copied));
            let reference = decisions.len() as u32 + CONSTANTS;
            decisions.push(Decision { proposition: node.variable, next });
            copied.insert(set, reference);
            reference
        }
        let mut decisions = Vec::new();
        let root = copy(set, bdds, &mut decisions, &mut HashMap::new());
        Self { root, decisions: decisions.into() }
    }

    /// The value at the root, given those of the constants and the rule for a decision.
    fn fold<T: Clone>(&self, constants: [T; 2], mut decide: impl FnMut(u32, [T; 2]) -> T) -> T {
        let mut values = Vec::from(constants);
        for decision in &self.decisions {
            let next = decision.next.map(|reference| values[reference as usize].clone());
            values.push(decide(decision.proposition, next));
        }
        values.swap_remove(self.root as usize)
    }

    pub(crate) fn to_bdd(&self, bdds: &mut Bdds) -> Bdd {
        self.fold([Bdd::FALSE, Bdd::TRUE], |variable, [low, high]| bdds.branch(variable, low, high))
    }

    pub(crate) fn write(&self, notation: &mut Notation) -> String {
        let Notation { constants, and, proposition, aliases } = notation;
        if self.root < CONSTANTS {
            return constants[self.root as usize].to_owned();
        }
        let paths = self.fold([0, 1u32], |_, [low, high]| low.saturating_add(high));
        if paths.max(self.decisions.len() as u32) > MAX_PRODUCTS {
            return self.fold(constants.map(str::to_owned), |index, [low, high]| {
                let name = proposition(index);
                aliases.push(format!("!{name}{and}{low} | {name}{and}{high}"));
                format!("@{}", aliases.len() - 1)
            });
        }
        let mut bdds = Bdds::new(&|| false);
        let set = self.to_bdd(&mut bdds);
        let literal = |&(index, value): &(u32, bool)| {
            format!("{}{}", if value { "" } else { "!" }, proposition(index))
        };
        let product =
            |literals: &Product| literals.iter().rev().map(literal).collect::<Vec<_>>().join(and);
        cover(set, set, &mut bdds).1.iter().map(product).collect::<Vec<_>>().join(" | ")
    }
}

/// An irredundant sum of products between `lower` and `upper`, after Minato and Morreale.
fn cover(lower: Bdd, upper: Bdd, bdds: &mut Bdds) -> (Bdd, Vec<Product>) {
    if lower == Bdd::FALSE {
        return (Bdd::FALSE, Vec::new());
    } else if upper == Bdd::TRUE {
        return (Bdd::TRUE, vec![Product::new()]);
    }
    let variable = bdds.node(lower).variable.min(bdds.node(upper).variable);
    let [lower, upper] = [lower, upper].map(|set| bdds.cofactors(set, variable));
    let mut products = Vec::new();
    let mut uncovered = Bdd::FALSE;
    let [low, high] = [0, 1].map(|side| {
        let only_here = bdds.minus(lower[side], upper[1 - side]);
        let (covered, mut found) = cover(only_here, upper[side], bdds);
        found.iter_mut().for_each(|product| product.push((variable, side == 1)));
        products.append(&mut found);
        let left = bdds.minus(lower[side], covered);
        uncovered = bdds.or(uncovered, left);
        covered
    });
    let both = bdds.and(upper[0], upper[1]);
    let (shared, mut found) = cover(uncovered, both, bdds);
    products.append(&mut found);
    let (low, high) = (bdds.or(low, shared), bdds.or(high, shared));
    (bdds.branch(variable, low, high), products)
}
