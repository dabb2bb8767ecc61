//! The scene of a diagram that the user has laid out.

use std::collections::{BTreeMap, BTreeSet};

use horolog_model::{Label, Point};

use super::scene::{Block, Route, Scene, Shape, Text, length, point};
use super::{Diagram, NodeKind};

/// The size of a location in UPPAAL's editor, for which the labels were placed.
const RADIUS: f64 = 11.0;
/// No editor's canvas is this large; a layout beyond it is no layout.
const FARTHEST: f64 = 1e5;

/// `None` unless the nodes have places. Generators often put them all at one point.
pub(super) fn scene(diagram: &Diagram) -> Option<Scene> {
    let centres: Vec<_> = diagram.nodes.iter().map(|node| node.centre).collect::<Option<_>>()?;
    let distinct: BTreeSet<_> = centres.iter().map(|at| (at.x as i64, at.y as i64)).collect();
    let labels = diagram.nodes.iter().flat_map(|node| &node.labels);
    let labels = labels.chain(diagram.arrows.iter().flat_map(|arrow| &arrow.labels));
    let bends = diagram.arrows.iter().flat_map(|arrow| &arrow.bends);
    let mut all = centres.iter().chain(bends).chain(labels.flat_map(|label| &label.position));
    if 2 * distinct.len() <= centres.len() || all.any(|at| at.x.abs().max(at.y.abs()) > FARTHEST) {
        return None;
    }
    let shapes = diagram.nodes.iter().zip(centres).map(|(node, centre)| {
        let radius = if node.kind == NodeKind::BranchPoint { RADIUS / 2.0 } else { RADIUS };
        let below = |_: &Block| point(centre.x, centre.y + RADIUS + 3.0);
        Shape { centre, half: [radius; 2], round: true, texts: texts(&node.labels, below) }
    });
    let shapes: Vec<_> = shapes.collect();

    let ends = |source: usize, target: usize| (source.min(target), source.max(target));
    // For each pair of nodes, the arrows without bends between them, and how many are drawn.
    let mut straight = BTreeMap::<_, (u32, u32)>::new();
    for arrow in diagram.arrows.iter().filter(|arrow| arrow.bends.is_empty()) {
        straight.entry(ends(arrow.source, arrow.target)).or_default().0 += 1;
    }
    let routes = diagram.arrows.iter().map(|arrow| {
        let (low, high) = ends(arrow.source, arrow.target);
        let is_placed = arrow.labels.iter().any(|label| label.position.is_some());
        let bends = match straight.get_mut(&(low, high)).filter(|_| arrow.bends.is_empty()) {
            Some((count, drawn)) => {
                *drawn += 1;
                let gap = if is_placed { 14.0 } else { 56.0 };
                detour(shapes[low].centre, shapes[high].centre, *drawn, *count, gap)
            }
            None => arrow.bends.clone(),
        };
        let points = shapes[arrow.source].line_to(&shapes[arrow.target], &bends);
        let (before, after) = (points[(points.len() - 1) / 2], points[points.len() / 2]);
        let middle = |block: &Block| {
            point((before.x + after.x) / 2.0, (before.y + after.y - block.height()) / 2.0)
        };
        Route { texts: texts(&arrow.labels, middle), points, bar: None }
    });
    let routes = routes.collect();
    Some(Scene { shapes, routes, rounding: 12.0 })
}

/// Bends that keep arrow number `rank`, from 1, of `count` between two points off the others.
fn detour(from: Point, to: Point, rank: u32, count: u32, gap: f64) -> Vec<Point> {
    if from == to {
        let reach = 30.0 + gap * f64::from(rank - 1);
        return vec![point(from.x - 16.0, from.y - reach), point(from.x + 16.0, from.y - reach)];
    }
    let aside = gap * (f64::from(rank) - f64::from(count + 1) / 2.0) / length(from, to);
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let bend = point(from.x + dx / 2.0 - dy * aside, from.y + dy / 2.0 + dx * aside);
    if aside == 0.0 { Vec::new() } else { vec![bend] }
}

/// Each label at its own place, and those without one together, with their top at `spare`.
fn texts(labels: &[Label], spare: impl Fn(&Block) -> Point) -> Vec<Text> {
    let placed = labels.iter().filter_map(|label| Some((label, label.position?)));
    let placed = placed.flat_map(|(label, at)| Block::verbatim(label).place(at, false));
    let rest = Block::wrapped(labels.iter().filter(|label| label.position.is_none()));
    let at = spare(&rest);
    placed.chain(rest.place(at, true)).collect()
}
