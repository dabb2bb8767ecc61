//! A diagram in which everything has its place.

use horolog_model::Point;

use super::text::{LINE, Text, text_width};
use super::{Diagram, TooLarge, automatic, by_hand};

/// One shape for each node and one route for each arrow.
pub(super) struct Scene {
    pub shapes: Vec<Shape>,
    pub routes: Vec<Route>,
    /// How far from a bend its rounding starts.
    pub rounding: f64,
}

pub(super) struct Shape {
    pub centre: Point,
    /// Half the width and half the height.
    pub half: [f64; 2],
    /// A circle with its texts beside it, not a box with them inside.
    pub round: bool,
    pub texts: Vec<Text>,
}

#[derive(Default)]
pub(super) struct Route {
    /// From the border of the source to that of the target.
    pub points: Vec<Point>,
    pub texts: Vec<Text>,
    /// Where arrows share a line, the top and the length of a bar beside the texts of this one.
    pub bar: Option<(Point, f64)>,
}

pub(super) fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

/// The point at `distance` from `from` on the way to `to`.
pub(super) fn towards(from: Point, to: Point, distance: f64) -> Point {
    let share = distance / length(from, to).max(f64::EPSILON);
    point(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
}

pub(super) fn length(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

impl Shape {
    /// Where the line from the centre to `other` leaves the shape.
    pub fn border(&self, other: Point) -> Point {
        let (dx, dy) = ((other.x - self.centre.x).abs(), (other.y - self.centre.y).abs());
        let distance = match self.round || dx + dy == 0.0 {
            true => self.half[0],
            false => dx.hypot(dy) * f64::min(self.half[0] / dx, self.half[1] / dy),
        };
        towards(self.centre, other, distance)
    }

    /// The line from this shape through `bends` to `target`.
    pub fn line_to(&self, target: &Self, bends: &[Point]) -> Vec<Point> {
        let start = self.border(bends.first().copied().unwrap_or(target.centre));
        let end = target.border(bends.last().copied().unwrap_or(self.centre));
        [&[start], bends, &[end]].concat()
    }
}

impl Scene {
    pub fn new(diagram: &Diagram) -> Result<Self, TooLarge> {
        by_hand::scene(diagram).map_or_else(|| automatic::scene(diagram), Ok)
    }

    /// The top left and the bottom right corner of all that is drawn, with a margin.
    pub fn bounds(&self) -> [Point; 2] {
        const MARGIN: f64 = 12.0;
        let shapes = self.shapes.iter().flat_map(|Shape { centre, half, .. }| {
            [-1.0, 1.0].map(|side| point(centre.x + side * half[0], centre.y + side * half[1]))
        });
        let texts = self.shapes.iter().flat_map(|shape| &shape.texts);
        let texts =
            texts.chain(self.routes.iter().flat_map(|route| &route.texts)).flat_map(|text| {
                let width = text_width(&text.content);
                let left = text.at.x - if text.centred { width / 2.0 } else { 0.0 };
                [point(left, text.at.y), point(left + width, text.at.y + LINE)]
            });
        let lines = self.routes.iter().flat_map(|route| {
            let bar = route.bar.map(|(top, length)| [top, point(top.x, top.y + length)]);
            route.points.iter().copied().chain(bar.into_iter().flatten())
        });
        let corners =
            shapes.chain(texts).chain(lines).map(|at| [at, at]).reduce(|[a, b], [c, d]| {
                [point(a.x.min(c.x), a.y.min(c.y)), point(b.x.max(d.x), b.y.max(d.y))]
            });
        let [low, high] = corners.unwrap_or([point(0.0, 0.0); 2]);
        [point(low.x - MARGIN, low.y - MARGIN), point(high.x + MARGIN, high.y + MARGIN)]
    }
}
