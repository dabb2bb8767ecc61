//! Integer polynomials, real algebraic numbers and cylindrical algebraic decomposition.
//!
//! All arithmetic is on integers; nothing is decided in floating point. A sign is an
//! [`Ordering`](std::cmp::Ordering) against zero. Long computations poll a [`Stop`] signal.

mod ball;
mod basis;
mod decomposition;
mod descartes;
mod display;
mod division;
mod gcd;
mod kronecker;
mod lifting;
mod modular;
mod number;
mod points;
mod poly;
mod projection;
mod rational_poly;
mod refinement;
mod roots;
mod sign;
mod stop;
mod subresultant;

pub use dashu_int::{IBig as Integer, UBig as Natural};
pub use dashu_ratio::RBig as Rational;
pub use decomposition::{CellId, Decomposition, Stack};
pub use lifting::Section;
pub use number::Number;
pub use points::{PointId, Points};
pub use poly::{Poly, Var};
pub use rational_poly::RationalPoly;
pub use roots::{Root, Roots, SharedRoot};
pub use stop::{Stop, Stopped};
