//! The cells of a plane, approximated for drawing.

use super::StateId;

/// A vertical line through a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// Where it stands.
    pub x: f64,
    /// Where it meets the column's curves, in rising order.
    pub curves: Vec<f64>,
}

/// The cells above one point or one open interval of the horizontal axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// From left to right: one for a point, and at least one for an interval.
    pub slices: Vec<Slice>,
    /// For each cell from the bottom up, the states in which it is reachable. The cells at the odd
    /// positions lie on curves.
    pub cells: Vec<Vec<StateId>>,
}

/// The decomposition of an automaton with two variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The names of the horizontal and the vertical variable.
    pub axes: [String; 2],
    /// The least and the greatest value to show on each axis.
    pub window: [[f64; 2]; 2],
    /// From left to right. Those at the odd positions stand on points.
    pub columns: Vec<Column>,
}
