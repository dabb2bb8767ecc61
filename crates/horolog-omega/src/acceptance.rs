//! Emerson-Lei acceptance conditions.

use std::fmt;

/// A set of colours: colour `i` is bit `i`.
pub type Colours = u64;

/// No automaton has more colours, which leaves the upper half of [`Colours`] to the caller.
pub const MAX_COLOURS: u32 = 32;

/// An acceptance mark, below [`MAX_COLOURS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Colour(pub u32);

impl Colour {
    /// The set of this colour alone.
    pub fn mask(self) -> Colours {
        1 << self.0
    }

    /// The colours in braces after a space, as in HOA; nothing if there are none.
    pub(crate) fn list(colours: Colours) -> String {
        let numbers: Vec<_> = Self::all_in(colours).map(|colour| colour.0.to_string()).collect();
        if colours == 0 { String::new() } else { format!(" {{{}}}", numbers.join(" ")) }
    }

    pub(crate) fn all_in(colours: Colours) -> impl Iterator<Item = Self> + Clone {
        (0..Colours::BITS - colours.leading_zeros())
            .map(Self)
            .filter(move |colour| colours & colour.mask() != 0)
    }
}

/// The first `count` colours.
pub(crate) fn first_colours(count: u32) -> Colours {
    (1 << count) - 1
}

/// A condition on the colours that a run sees infinitely often.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Acceptance {
    /// The colour is seen infinitely often.
    Inf(Colour),
    /// The colour is seen finitely often.
    Fin(Colour),
    /// All of these; true if there are none.
    And(Vec<Acceptance>),
    /// One of these; false if there are none.
    Or(Vec<Acceptance>),
}

impl Acceptance {
    /// Whether a run that sees exactly `colours` infinitely often is accepted.
    pub fn accepts(&self, colours: Colours) -> bool {
        match self {
            Self::Inf(colour) => colours & colour.mask() != 0,
            Self::Fin(colour) => colours & colour.mask() == 0,
            Self::And(parts) => parts.iter().all(|part| part.accepts(colours)),
            Self::Or(parts) => parts.iter().any(|part| part.accepts(colours)),
        }
    }

    /// The colours to be seen infinitely often, if that is all the condition asks. There may be
    /// none: then every infinite run is accepted.
    pub fn generalised_buchi(&self) -> Option<Colours> {
        match self {
            Self::Inf(colour) => Some(colour.mask()),
            Self::And(parts) => {
                parts.iter().try_fold(0, |all, part| Some(all | part.generalised_buchi()?))
            }
            Self::Fin(_) | Self::Or(_) => None,
        }
    }

    /// The generalised Büchi condition on the first `count` colours.
    pub(crate) fn all_of(count: u32) -> Self {
        Self::join((0..count).map(|index| Self::Inf(Colour(index))), true)
    }

    pub(crate) fn constant(value: bool) -> Self {
        if value { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    /// The conjunction or else the disjunction of `parts`, flat and without constants inside.
    pub(crate) fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, conjunction) {
                (Self::And(inner), true) | (Self::Or(inner), false) => flat.extend(inner),
                (part, _) if part == Self::constant(!conjunction) => return part,
                (part, _) => flat.push(part),
            }
        }
        match flat.len() {
            1 => flat.remove(0),
            _ if conjunction => Self::And(flat),
            _ => Self::Or(flat),
        }
    }

    /// Replaces each `Inf` and `Fin` with what `atom` makes of its colour and of whether it is a
    /// `Fin`. With `dual`, conjunctions and disjunctions change places.
    pub(crate) fn map(&self, dual: bool, atom: &impl Fn(Colour, bool) -> Self) -> Self {
        match self {
            Self::Inf(colour) => atom(*colour, false),
            Self::Fin(colour) => atom(*colour, true),
            Self::And(parts) | Self::Or(parts) => Self::join(
                parts.iter().map(|part| part.map(dual, atom)),
                matches!(self, Self::And(_)) != dual,
            ),
        }
    }

    pub(crate) fn atom(colour: Colour, fin: bool) -> Self {
        if fin { Self::Fin(colour) } else { Self::Inf(colour) }
    }

    pub(crate) fn negated(&self) -> Self {
        self.map(true, &|colour, fin| Self::atom(colour, !fin))
    }

    /// Shows `visit` each colour, and whether it is under `Fin`.
    pub(crate) fn for_each_atom(&self, visit: &mut impl FnMut(Colour, bool)) {
        match self {
            Self::Inf(colour) => visit(*colour, false),
            Self::Fin(colour) => visit(*colour, true),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|p| p.for_each_atom(visit)),
        }
    }

    /// The colours under `Inf`, and those under `Fin`.
    pub(crate) fn colours(&self) -> (Colours, Colours) {
        let mut colours = [0; 2];
        self.for_each_atom(&mut |colour, fin| colours[usize::from(fin)] |= colour.mask());
        colours.into()
    }
}

/// HOA's notation.
impl fmt::Display for Acceptance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, separator, neutral) = match self {
            Self::Inf(colour) => return write!(out, "Inf({})", colour.0),
            Self::Fin(colour) => return write!(out, "Fin({})", colour.0),
            Self::And(parts) => (parts, "&", "t"),
            Self::Or(parts) => (parts, " | ", "f"),
        };
        let operand = |part: &Self| match part {
            Self::Inf(_) | Self::Fin(_) => part.to_string(),
            _ => format!("({part})"),
        };
        let text = parts.iter().map(operand).collect::<Vec<_>>().join(separator);
        out.write_str(if parts.is_empty() { neutral } else { &text })
    }
}
