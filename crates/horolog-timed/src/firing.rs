//! Firing the transitions of a net on packed markings, without running any code.
//!
//! It gives the successors that the stepper would, in the same order.

use horolog_model::{BinaryOp, Conjunct, Edge, Expr, Network, Place, Stmt};
use horolog_search::{Colours, Successors, ones};
use smallvec::{SmallVec, smallvec};

use crate::code::{Field, Layout};

/// What a transition asks of one word of the key.
#[derive(Clone, Copy)]
struct Need {
    word: u32,
    /// The top bits of the fields that must not be 0.
    marked: u64,
}

/// What a transition does to one word of the key.
#[derive(Clone, Copy)]
struct Change {
    word: u32,
    taken: u64,
    given: u64,
}

#[derive(Default)]
struct Transition {
    needs: SmallVec<[Need; 2]>,
    /// Fields that must hold at least some number above 1.
    heavy: Vec<(Field, u64)>,
    changes: SmallVec<[Change; 2]>,
    /// It gives some place more than its field can hold.
    floods: bool,
}

/// A net's transitions as masks on the words of a key.
pub(crate) struct Firing {
    transitions: Vec<Transition>,
    /// For each word, the top bit of every field, and those of the fields that trigger something.
    tops: Vec<(u64, u64)>,
    /// By the position of a top bit in the key, the transitions to try if that field is not 0. The
    /// last list holds those that need no token.
    triggered: Vec<Vec<u32>>,
}

fn top(field: Field) -> u64 {
    (field.mask ^ field.mask >> 1) << field.shift
}

impl Transition {
    /// `None` if the edge does anything but test, take and give constant numbers of tokens.
    fn new(edge: &Edge, layout: &Layout) -> Option<Self> {
        let field = |place: &Place| layout.closed_field(place.fixed()?.index());
        let mut transition = Self::default();
        for part in &edge.guard {
            let Conjunct::Holds(Expr::Binary(BinaryOp::GreaterEqual, held, count, _)) = part else {
                return None;
            };
            let (Expr::Load(place), &Expr::Const(count)) = (&**held, &**count) else { return None };
            let field = field(place)?;
            match (count - field.zero, transition.needs.last_mut()) {
                (..=0, _) => {}
                (1, Some(need)) if field.mask != 0 && need.word == field.word => {
                    need.marked |= top(field)
                }
                (1, _) if field.mask != 0 => {
                    transition.needs.push(Need { word: field.word, marked: top(field) })
                }
                (least, _) => transition.heavy.push((field, least as u64)),
            }
        }
        for statement in &edge.update {
            let Stmt::Do(Expr::Assign { target, op: Some(op), value, .. }) = statement else {
                return None;
            };
            let (field, &Expr::Const(count @ 0..)) = (field(target)?, &**value) else {
                return None;
            };
            if transition.changes.last().is_none_or(|change| change.word != field.word) {
                transition.changes.push(Change { word: field.word, taken: 0, given: 0 });
            }
            let change = transition.changes.last_mut()?;
            transition.floods |= count as u64 > field.mask;
            *match op {
                BinaryOp::Add => &mut change.given,
                BinaryOp::Subtract => &mut change.taken,
                _ => return None,
            } |= (count as u64 & field.mask) << field.shift;
        }
        Some(transition)
    }

    /// `marked` has the top bits of the fields that are not 0.
    #[inline]
    fn is_enabled(&self, key: &[u64], marked: &[u64]) -> bool {
        let missing = |need: &Need| need.marked & !marked[need.word as usize];
        let enough = |&(field, least): &(Field, u64)| {
            key[field.word as usize] >> field.shift & field.mask >= least
        };
        self.needs.iter().fold(0, |all, need| all | missing(need)) == 0
            && self.heavy.iter().all(enough)
    }
}

impl Firing {
    /// `None` unless the network is a net. Cells that are added to the layout later are left alone.
    pub fn new(network: &Network, layout: &Layout) -> Option<Self> {
        let ([net], true) = (&network.processes[..], network.rules.untimed) else { return None };
        let transitions: Vec<_> =
            net.edges.iter().map(|edge| Transition::new(edge, layout)).collect::<Option<_>>()?;
        let mut tops = vec![(0, 0); layout.key_words()];
        for field in (0..network.cells.len()).filter_map(|cell| layout.closed_field(cell)) {
            tops[field.word as usize].0 |= top(field);
        }
        let always = 64 * tops.len();
        let inputs = |transition: &Transition| -> Vec<usize> {
            let bits = |need: &Need| {
                let Need { word, marked } = *need;
                ones(marked).map(move |bit| 64 * word as usize + bit)
            };
            let heavy = transition.heavy.iter().filter(|(field, _)| field.mask != 0);
            let heavy = heavy
                .map(|(field, _)| 64 * field.word as usize + top(*field).trailing_zeros() as usize);
            transition.needs.iter().flat_map(bits).chain(heavy).collect()
        };
        let mut consumers = vec![0; always];
        transitions.iter().flat_map(inputs).for_each(|input| consumers[input] += 1);
        let mut triggered = vec![Vec::new(); always + 1];
        for (transition, index) in transitions.iter().zip(0..) {
            // A place that few transitions share is most likely a local state, and mostly empty.
            let trigger = inputs(transition).into_iter().min_by_key(|&input| consumers[input]);
            trigger.inspect(|trigger| tops[trigger / 64].1 |= 1 << (trigger % 64));
            triggered[trigger.unwrap_or(always)].push(index);
        }
        Some(Self { transitions, tops, triggered })
    }

    /// Shows `visit` each transition that may be enabled, and whether it is.
    #[inline]
    fn try_candidates(&self, key: &[u64], mut visit: impl FnMut(usize, bool)) {
        let mut marked: SmallVec<[u64; 16]> = smallvec![0; self.tops.len()];
        let marked = &mut marked[..];
        for ((marked, &word), &(tops, _)) in marked.iter_mut().zip(key).zip(&self.tops) {
            // Adding ones to the lower bits of a field carries into its top unless they are all 0.
            *marked = ((word & !tops).wrapping_add(!tops) | word) & tops;
        }
        let mut try_all = |list: &[u32]| {
            for &index in list {
                visit(index as usize, self.transitions[index as usize].is_enabled(key, marked));
            }
        };
        for (word, (&marked, &(_, triggers))) in marked.iter().zip(&self.tops).enumerate() {
            ones(marked & triggers).for_each(|bit| try_all(&self.triggered[64 * word + bit]));
        }
        try_all(&self.triggered[self.triggered.len() - 1]);
    }

    /// A bit for each transition that a marking enables.
    #[inline]
    pub fn enabled(&self, key: &[u64]) -> SmallVec<[u64; 16]> {
        let mut enabled = smallvec![0; self.transitions.len().div_ceil(64)];
        let bits: &mut [u64] = &mut enabled;
        self.try_candidates(key, |index, holds| {
            bits[index / 64] |= u64::from(holds) << (index % 64)
        });
        enabled
    }

    /// Appends the successors by some enabled transitions and says so, unless one of them does not
    /// fit its fields.
    #[inline]
    pub fn fire(
        &self,
        key: &[u64],
        enabled: &[u64],
        colours: Colours,
        out: &mut Successors,
    ) -> bool {
        let (first, mut carries) = (out.len(), 0);
        for (&bits, transitions) in enabled.iter().zip(self.transitions.chunks(64)) {
            for transition in ones(bits).map(|bit| &transitions[bit]) {
                let next = out.push_key(key, colours);
                carries |= u64::from(transition.floods);
                for &Change { word, taken, given } in &transition.changes {
                    let left = next[word as usize].wrapping_sub(taken);
                    let sum = left.wrapping_add(given);
                    carries |= (left & given | (left | given) & !sum) & self.tops[word as usize].0;
                    next[word as usize] = sum;
                }
            }
        }
        if carries != 0 {
            out.truncate(first);
        }
        carries == 0
    }
}
