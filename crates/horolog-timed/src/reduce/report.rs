//! Which reductions an answer rests on, and why it does without the others.

/// A way to skip states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduction {
    /// One state stands for all that differ by an exchange of like processes.
    Symmetry,
    /// Where time cannot pass, independent steps are taken in one order only.
    StubbornSets,
    /// Each process has its own time between synchronisations.
    LocalTime,
    /// What cannot influence the answer is left out.
    Slicing,
    /// A variable is forgotten where it will be written before it is read.
    DeadVariables,
}

impl Reduction {
    const ALL: [Self; 5] =
        [Self::Symmetry, Self::StubbornSets, Self::LocalTime, Self::Slicing, Self::DeadVariables];

    /// Its name in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Symmetry => "symmetry",
            Self::StubbornSets => "stubborn sets",
            Self::LocalTime => "local time",
            Self::Slicing => "slicing",
            Self::DeadVariables => "dead variables",
        }
    }
}

/// What became of a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// A search used it.
    Used,
    /// No search used it, for this reason.
    Unused(&'static str),
}

/// What became of each reduction. It is empty where no network was searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reductions([Option<Usage>; Reduction::ALL.len()]);

impl Reductions {
    /// What became of one reduction.
    pub fn usage(&self, reduction: Reduction) -> Option<Usage> {
        self.0[reduction as usize]
    }

    /// Those that were used.
    pub fn used(&self) -> impl Iterator<Item = Reduction> {
        Reduction::ALL.into_iter().filter(|&one| self.usage(one) == Some(Usage::Used))
    }

    /// The others, each with its reason.
    pub fn unused(&self) -> impl Iterator<Item = (Reduction, &'static str)> {
        Reduction::ALL.into_iter().filter_map(|one| match self.usage(one)? {
            Usage::Used => None,
            Usage::Unused(reason) => Some((one, reason)),
        })
    }

    /// Of several notes on one reduction, a use counts, and otherwise the first reason.
    pub(crate) fn note(&mut self, reduction: Reduction, usage: Usage) {
        let known = &mut self.0[reduction as usize];
        if known.is_none() || usage == Usage::Used {
            *known = Some(usage);
        }
    }

    /// Notes all that `other` has noted.
    pub(crate) fn merge(&mut self, other: &Self) {
        for one in Reduction::ALL {
            other.usage(one).into_iter().for_each(|usage| self.note(one, usage));
        }
    }

    /// Gives this reason for every reduction that has no note yet.
    pub(crate) fn explain_rest(&mut self, reason: &'static str) {
        Reduction::ALL.into_iter().for_each(|one| self.note(one, Usage::Unused(reason)));
    }
}
