//! Models and results as pictures and in other formats. The crate knows nothing of searches.

mod cells;
mod language;

pub use cells::cells_svg;
pub use language::language_dot;
