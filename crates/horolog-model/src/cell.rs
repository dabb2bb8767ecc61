//! The address space: one cell for each scalar of the model.
//!
//! Arrays and records are runs of consecutive cells. Functions cannot recurse, so their parameters
//! and locals have fixed cells too, and a reference is a cell that holds an address.

use crate::{ClockId, Span};

/// One scalar. Its value is an `i64`: an integer, 0 or 1, an address, or the bits of an `f64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// The name as a query would spell it, such as `P(1).queue[2].length`.
    pub name: String,
    /// What it holds.
    pub kind: CellKind,
    /// How long the value lives.
    pub storage: Storage,
    /// The value at the start; 0 for clocks and channels.
    pub initial: i64,
    /// The declaration.
    pub span: Span,
}

/// What a [`Cell`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// An integer in a range.
    Integer {
        /// The least value.
        min: i32,
        /// The greatest value.
        max: i32,
    },
    /// 0 or 1. Readers convert other integers before they store them.
    Boolean,
    /// The bits of an `f64`.
    Real,
    /// The address of another cell. Only locals have this kind.
    Address,
    /// A clock. It is only constrained and set, never loaded.
    Clock(ClockId),
    /// A channel. It is only named by an [`Action`](crate::Action).
    Channel(Channel),
}

impl CellKind {
    /// The least and greatest `i64` that may be stored.
    pub fn range(self) -> (i64, i64) {
        match self {
            Self::Integer { min, max } => (min.into(), max.into()),
            Self::Boolean => (0, 1),
            Self::Real => (i64::MIN, i64::MAX),
            Self::Address => (0, u32::MAX.into()),
            Self::Clock(_) | Self::Channel(_) => (0, 0),
        }
    }
}

/// The properties of a channel. All elements of an array agree on `broadcast` and `urgent`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channel {
    /// A send needs no receiver, and every other process with an enabled receiving edge joins.
    pub broadcast: bool,
    /// Time stands still while a synchronisation's guards hold. They have no clock constraints.
    pub urgent: bool,
    /// Higher blocks lower. Steps on no channel have priority 0.
    pub priority: i32,
}

/// How long the value of a [`Cell`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Part of the state.
    State,
    /// Declared as lying outside the state. It behaves as `State` unless a pass proves it `Local`.
    Meta,
    /// Written before it is read, in every evaluation that reads it; no part of the state.
    Local,
    /// Never written. Clocks and channels count as constant cells.
    Constant,
}
