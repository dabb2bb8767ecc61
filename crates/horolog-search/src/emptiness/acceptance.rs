//! Emerson-Lei acceptance conditions: which sets of colours a cycle may have.

use crate::Colours;

/// A condition on the colours that a run sees infinitely often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// Every infinite run accepts.
    True,
    /// No run accepts.
    False,
    /// The colour with this index is seen infinitely often.
    Inf(u32),
    /// The colour with this index is seen finitely often.
    Fin(u32),
    /// All hold.
    And(Vec<Acceptance>),
    /// At least one holds.
    Or(Vec<Acceptance>),
}

/// No transition has a colour beyond the width of [`Colours`].
fn bit(index: u32) -> Colours {
    Colours::checked_shl(1, index).unwrap_or(0)
}

fn indices(colours: Colours) -> impl Iterator<Item = u32> {
    crate::ones(colours).map(|index| index as u32)
}

impl Acceptance {
    /// The generalised Büchi condition: each of these colours is seen infinitely often.
    pub fn all_of(colours: Colours) -> Self {
        Self::And(indices(colours).map(Self::Inf).collect())
    }

    /// Whether a cycle with exactly these colours accepts.
    pub fn holds(&self, colours: Colours) -> bool {
        self.holds_between(colours, colours)
    }

    /// Whether a cycle with only some of these colours might accept.
    pub(super) fn may_hold_within(&self, colours: Colours) -> bool {
        self.holds_between(colours, 0)
    }

    /// The value if `Inf` atoms look at `least` and `Fin` atoms at `most`.
    fn holds_between(&self, least: Colours, most: Colours) -> bool {
        match self {
            Self::True => true,
            Self::False => false,
            Self::Inf(index) => least & bit(*index) != 0,
            Self::Fin(index) => most & bit(*index) == 0,
            Self::And(parts) => parts.iter().all(|part| part.holds_between(least, most)),
            Self::Or(parts) => parts.iter().any(|part| part.holds_between(least, most)),
        }
    }

    /// Few of these accepting colours, such that every set between the two accepts.
    pub(super) fn needed(&self, colours: Colours) -> Colours {
        indices(colours).fold(colours, |needed, index| {
            let fewer = needed & !bit(index);
            if self.holds_between(fewer, colours) { fewer } else { needed }
        })
    }

    /// The colours under `Inf`, and those under `Fin`.
    pub(super) fn atoms(&self) -> (Colours, Colours) {
        match self {
            Self::True | Self::False => (0, 0),
            Self::Inf(index) => (bit(*index), 0),
            Self::Fin(index) => (0, bit(*index)),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().map(Self::atoms).fold((0, 0), |a, b| (a.0 | b.0, a.1 | b.1))
            }
        }
    }

    /// The colours under `Fin`. Without any, more colours never hurt.
    pub(super) fn fins(&self) -> Colours {
        self.atoms().1
    }

    /// The condition for cycles within the colours `present` that do not count on avoiding
    /// `tolerated`, flattened and without constants inside.
    pub(super) fn restrict(&self, present: Colours, tolerated: Colours) -> Self {
        let (parts, neutral, absorbing) = match self {
            Self::Inf(index) if present & bit(*index) == 0 => return Self::False,
            Self::Fin(index) if present & bit(*index) == 0 => return Self::True,
            Self::Fin(index) if tolerated & bit(*index) != 0 => return Self::False,
            Self::And(parts) => (parts, Self::True, Self::False),
            Self::Or(parts) => (parts, Self::False, Self::True),
            atom => return atom.clone(),
        };
        let mut kept = Vec::new();
        for part in parts {
            match (self, part.restrict(present, tolerated)) {
                (_, part) if part == absorbing => return absorbing,
                (_, part) if part == neutral => {}
                (Self::And(_), Self::And(inner)) | (Self::Or(_), Self::Or(inner)) => {
                    kept.extend(inner);
                }
                (_, part) => kept.push(part),
            }
        }
        match (kept.len(), self) {
            (0, _) => neutral,
            (1, _) => kept.remove(0),
            (_, Self::And(_)) => Self::And(kept),
            _ => Self::Or(kept),
        }
    }

    /// The colours that no accepting cycle has, as far as the form shows.
    pub(super) fn forbidden(&self) -> Colours {
        match self {
            Self::Fin(index) => bit(*index),
            Self::And(parts) => parts.iter().fold(0, |all, part| all | part.forbidden()),
            Self::Or(parts) => parts.iter().fold(!0, |all, part| all & part.forbidden()),
            Self::True | Self::False | Self::Inf(_) => 0,
        }
    }

    /// A colour under a `Fin` that has a share in the failure of a cycle with these colours.
    pub(super) fn culprit(&self, colours: Colours) -> Option<Colours> {
        match self {
            _ if self.holds(colours) => None,
            Self::Fin(index) => Some(bit(*index)),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().find_map(|part| part.culprit(colours))
            }
            Self::True | Self::False | Self::Inf(_) => None,
        }
    }
}
