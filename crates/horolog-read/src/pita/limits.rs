//! The sizes past which a polynomial automaton is refused.

pub(super) use crate::limits::{BYTES, EDGES, NESTING};

use crate::limits::Limit;

pub(super) const VARIABLES: Limit = Limit { most: 64, what: "parameters and clocks" };
pub(super) const DEGREE: Limit = Limit { most: 256, what: "as the degree of a polynomial" };
pub(super) const EXPONENT: Limit = Limit { most: 1_000_000, what: "as an exponent" };
pub(super) const DIGITS: Limit = Limit { most: 100_000, what: "digits in a number" };
pub(super) const PRODUCTS: Limit =
    Limit { most: 1_000_000, what: "products of terms to expand one multiplication" };
