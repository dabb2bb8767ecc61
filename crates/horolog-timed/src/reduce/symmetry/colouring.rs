//! Colour refinement: points get the same colour while nothing around them tells them apart.

use horolog_model::symmetry::{Term, Token};

/// The most rounds. Only chains and rings need more, and those are not interchangeable.
const ROUNDS: usize = 8;

/// A colour for each point. Colours are hashes, so two colourings of one term can be compared.
pub(super) type Colouring = Vec<u64>;

pub(super) struct Refiner<'t> {
    term: &'t Term,
    /// The tokens that may still be visited.
    budget: usize,
    /// For each node, a hash of what is in it, and one of where it stands.
    inner: Vec<u64>,
    outer: Vec<u64>,
}

pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a.rotate_left(23) ^ b ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

fn count(colours: &[u64]) -> usize {
    colours.iter().collect::<foldhash::HashSet<_>>().len()
}

impl<'t> Refiner<'t> {
    pub fn new(term: &'t Term, budget: usize) -> Self {
        Self { term, budget, inner: Vec::new(), outer: Vec::new() }
    }

    pub fn is_spent(&self) -> bool {
        self.budget == 0
    }

    /// Splits colours until they are stable or `suffice`, and gives the number of rounds.
    pub fn refine(&mut self, colours: &mut Colouring, suffice: impl Fn(&[u64]) -> bool) -> usize {
        let mut before = count(colours);
        for round in 1..ROUNDS {
            self.round(colours);
            let now = count(colours);
            if std::mem::replace(&mut before, now) == now
                || now == colours.len()
                || suffice(colours)
            {
                return round;
            }
        }
        self.round(colours);
        ROUNDS
    }

    /// Adds to each point's colour all the places where it stands.
    pub fn round(&mut self, colours: &mut Colouring) {
        self.budget = self.budget.saturating_sub(self.term.size());
        self.inner.clear();
        for node in self.term.nodes() {
            let hashes = node.tokens.iter().map(|&token| match token {
                Token::Word(word) => word as u64,
                Token::Point(point) => colours[point as usize],
                Token::Node(node) => self.inner[node as usize],
                Token::Form(name, len) => {
                    u64::from(u32::from_le_bytes(name)) << 32 | u64::from(len)
                }
            });
            let hash = match node.is_set {
                true => hashes.fold(0, |sum: u64, hash| sum.wrapping_add(mix(1, hash))),
                false => hashes.fold(2, mix),
            };
            self.inner.push(hash);
        }
        colours.iter_mut().for_each(|colour| *colour = mix(3, *colour));
        self.outer.clear();
        self.outer.resize(self.inner.len(), 0);
        for (index, node) in self.term.nodes().enumerate().rev() {
            let here = mix(self.outer[index], self.inner[index]);
            for (token, position) in node.tokens.iter().zip(1..) {
                let sum = match *token {
                    Token::Point(point) => &mut colours[point as usize],
                    Token::Node(node) => &mut self.outer[node as usize],
                    Token::Word(_) | Token::Form(..) => continue,
                };
                *sum = sum.wrapping_add(mix(here, if node.is_set { 0 } else { position }));
            }
        }
    }
}
