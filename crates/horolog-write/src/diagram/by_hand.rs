//! The scene of a diagram that the user has laid out. A label without a place, as all of Munta's
//! are, is put beside the lines of its own node or arrow.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::FRAC_1_SQRT_2 as SLANT;

use horolog_model::{Label, Point};

use super::bundle::Bundle;
use super::scene::{Route, Scene, Shape, point, towards};
use super::text::{Block, GAP, Text};
use super::{Diagram, NodeKind};

/// The size of a location in UPPAAL's editor, for which the labels were placed.
const RADIUS: f64 = 11.0;
/// No editor's canvas is this large; a layout beyond it is no layout.
const FARTHEST: f64 = 1e5;
/// How far apart lines are kept that would cover each other.
const SPACING: f64 = 14.0;
/// Where the texts of a node may stand, the best first.
const SIDES: [(f64, f64); 8] = [
    (0.0, 1.0),
    (0.0, -1.0),
    (1.0, 0.0),
    (-1.0, 0.0),
    (SLANT, SLANT),
    (-SLANT, SLANT),
    (SLANT, -SLANT),
    (-SLANT, -SLANT),
];

/// `None` unless the nodes have places.
pub(super) fn scene(diagram: &Diagram) -> Option<Scene> {
    let shapes = diagram.nodes.iter().zip(centres(diagram)?).map(|(node, centre)| {
        let radius = if node.kind == NodeKind::BranchPoint { RADIUS / 2.0 } else { RADIUS };
        Shape { centre, half: [radius; 2], round: true, texts: placed(&node.labels).collect() }
    });
    let mut shapes: Vec<_> = shapes.collect();
    let routes = routes(diagram, &shapes);

    let mut spokes = vec![Vec::new(); shapes.len()];
    for (arrow, Route { points, .. }) in diagram.arrows.iter().zip(&routes) {
        for (node, end) in [(arrow.source, points[0]), (arrow.target, points[points.len() - 1])] {
            spokes[node].push(direction(shapes[node].centre, end));
        }
    }
    for ((node, shape), spokes) in diagram.nodes.iter().zip(&mut shapes).zip(spokes) {
        let (block, side) = (unplaced(&node.labels), freest(&spokes));
        let size = [block.width(), block.height()];
        let corner = beside(shape.centre, side, RADIUS + 3.0, size);
        shape.texts.extend(block.place(point(corner.x + size[0] / 2.0, corner.y), true));
    }
    Some(Scene { shapes, routes, rounding: 12.0 })
}

/// The places of the nodes, if they make a layout. Generators often put them all at one point.
fn centres(diagram: &Diagram) -> Option<Vec<Point>> {
    let centres: Vec<_> = diagram.nodes.iter().map(|node| node.centre).collect::<Option<_>>()?;
    let distinct: BTreeSet<_> = centres.iter().map(|at| (at.x as i64, at.y as i64)).collect();
    let labels = diagram.nodes.iter().flat_map(|node| &node.labels);
    let labels = labels.chain(diagram.arrows.iter().flat_map(|arrow| &arrow.labels));
    let bends = diagram.arrows.iter().flat_map(|arrow| &arrow.bends);
    let mut all = centres.iter().chain(bends).chain(labels.flat_map(|label| &label.position));
    let is_near = all.all(|at| at.x.abs().max(at.y.abs()) <= FARTHEST);
    (is_near && 2 * distinct.len() > centres.len()).then_some(centres)
}

/// Arrows share a line only where the user has drawn neither their lines nor any arrow's label.
fn bundles(diagram: &Diagram) -> Vec<Bundle> {
    let mut labels = diagram.arrows.iter().flat_map(|arrow| &arrow.labels);
    let is_bare = labels.all(|label| label.position.is_none());
    let mut bundles = BTreeMap::<_, Bundle>::new();
    for (index, arrow) in diagram.arrows.iter().enumerate() {
        let alone = (!is_bare || !arrow.bends.is_empty()).then_some(index);
        let bundle = bundles.entry((alone, arrow.source, arrow.target)).or_default();
        bundle.0.push((index, unplaced(&arrow.labels)));
    }
    bundles.into_values().collect()
}

fn routes(diagram: &Diagram, shapes: &[Shape]) -> Vec<Route> {
    let bundles = bundles(diagram);
    let first = |bundle: &Bundle| &diagram.arrows[bundle.0[0].0];
    let ends = |source: usize, target: usize| (source.min(target), source.max(target));
    // For each pair of nodes, the lines without bends between them, and how many are drawn.
    let mut straight = BTreeMap::<_, (u32, u32)>::new();
    for arrow in bundles.iter().map(first).filter(|arrow| arrow.bends.is_empty()) {
        straight.entry(ends(arrow.source, arrow.target)).or_default().0 += 1;
    }
    let centroid = mean(&shapes.iter().map(|shape| shape.centre).collect::<Vec<_>>());
    let mut routes: Vec<_> = diagram.arrows.iter().map(|_| Route::default()).collect();
    for bundle in bundles {
        let arrow = first(&bundle);
        let (low, high) = ends(arrow.source, arrow.target);
        let (from, to) = (shapes[low].centre, shapes[high].centre);
        let bends = match straight.get_mut(&(low, high)).filter(|_| arrow.bends.is_empty()) {
            Some((count, drawn)) => {
                *drawn += 1;
                detour(from, to, *drawn, *count)
            }
            None => arrow.bends.clone(),
        };
        let line = shapes[arrow.source].line_to(&shapes[arrow.target], &bends);
        let inside = if bends.is_empty() { centroid } else { mean(&[from, to]) };
        let (middle, side) = outer_side(&line, inside);
        let corner = beside(middle, side, GAP, bundle.size());
        bundle.place(&line, corner, &mut routes);
    }
    for (arrow, route) in diagram.arrows.iter().zip(&mut routes) {
        route.texts.extend(placed(&arrow.labels));
    }
    routes
}

/// Bends that keep line number `rank`, from 1, of `count` between two points off the others.
fn detour(from: Point, to: Point, rank: u32, count: u32) -> Vec<Point> {
    if from == to {
        let reach = 30.0 + SPACING * f64::from(rank - 1);
        return vec![point(from.x - 16.0, from.y - reach), point(from.x + 16.0, from.y - reach)];
    }
    let aside = SPACING * (f64::from(rank) - f64::from(count + 1) / 2.0);
    let (middle, along) = (mean(&[from, to]), direction(from, to));
    let bend = point(middle.x - along.y * aside, middle.y + along.x * aside);
    if aside == 0.0 { Vec::new() } else { vec![bend] }
}

/// The middle of a line, and the direction across it that leads away from `inside`.
fn outer_side(line: &[Point], inside: Point) -> (Point, Point) {
    let middle = mean(&line[(line.len() - 1) / 2..=line.len() / 2]);
    let along = direction(line[line.len() / 2 - 1], line[line.len().div_ceil(2)]);
    let left = point(along.y, -along.x);
    let is_inward = cosine(left, direction(inside, middle)) < 0.0;
    (middle, if is_inward { point(-left.x, -left.y) } else { left })
}

/// The first of the [`SIDES`] that no line leans towards, or else the one farthest from all.
fn freest(spokes: &[Point]) -> Point {
    let crowding = |side| spokes.iter().map(|&spoke| cosine(side, spoke)).fold(0.2, f64::max);
    let sides = SIDES.into_iter().map(|(x, y)| point(x, y));
    sides.min_by(|&a, &b| crowding(a).total_cmp(&crowding(b))).expect("there are sides")
}

/// The top left corner of a box that lies wholly more than `distance` to one `side` of a point.
fn beside(at: Point, side: Point, distance: f64, [width, height]: [f64; 2]) -> Point {
    let reach = distance + (side.x.abs() * width + side.y.abs() * height) / 2.0;
    point(at.x + side.x * reach - width / 2.0, at.y + side.y * reach - height / 2.0)
}

fn mean(points: &[Point]) -> Point {
    let of = |axis: fn(&Point) -> f64| points.iter().map(axis).sum::<f64>() / points.len() as f64;
    point(of(|at| at.x), of(|at| at.y))
}

/// A vector of length 1, unless the points are one.
fn direction(from: Point, to: Point) -> Point {
    towards(point(0.0, 0.0), point(to.x - from.x, to.y - from.y), 1.0)
}

/// Of the angle between two directions.
fn cosine(a: Point, b: Point) -> f64 {
    a.x * b.x + a.y * b.y
}

fn placed(labels: &[Label]) -> impl Iterator<Item = Text> {
    let placed = labels.iter().filter_map(|label| Some((label, label.position?)));
    placed.flat_map(|(label, at)| Block::verbatim(label).place(at, false))
}

fn unplaced(labels: &[Label]) -> Block {
    Block::wrapped(labels.iter().filter(|label| label.position.is_none()))
}
