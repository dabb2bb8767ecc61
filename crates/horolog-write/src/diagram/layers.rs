//! Places for boxes and the lines between them, in layers from the top down, found by `dagre`.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use horolog_model::Point;

use super::Diagram;
use super::scene::{Shape, point};
use super::text::GAP;

/// How far a loop reaches from the right side of its node.
pub(super) const LOOP: f64 = 30.0;

/// Past any of these nobody can read the picture, and its layout takes seconds.
const MAX_NODES: usize = 150;
const MAX_LINES: usize = 400;
const MAX_LENGTH: usize = 4000;

/// A diagram that has no coordinates, and is too large to be given any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{title}` has {count} {what}, and a layout is found for at most {most}")]
pub struct TooLarge {
    title: String,
    count: usize,
    what: &'static str,
    most: usize,
}

/// By source and target, the width and the height of the text of each line.
pub(super) type Lines = BTreeMap<(usize, usize), [f64; 2]>;

/// The nodes in breadth-first order from the initial ones, and then from those that are left.
fn breadth_first(diagram: &Diagram, lines: &Lines) -> Vec<usize> {
    let all = 0..diagram.nodes.len();
    let (mut order, mut next) = (Vec::new(), 0);
    for root in all.clone().filter(|&node| diagram.nodes[node].initial).chain(all) {
        order.extend(Some(root).filter(|root| !order.contains(root)));
        while let Some(&node) = order.get(next) {
            for (&(_, target), _) in lines.range((node, 0)..(node + 1, 0)) {
                order.extend(Some(target).filter(|target| !order.contains(target)));
            }
            next += 1;
        }
    }
    order
}

/// About how many layers all lines descend together. The library makes a node of each crossing.
fn total_length(places: &[usize], lines: &Lines) -> usize {
    let ends = lines.keys().filter(|(a, b)| a != b).map(|&(a, b)| [places[a], places[b]]);
    let mut ends: Vec<_> = ends.map(|[a, b]| (a.min(b), a.max(b))).collect();
    ends.sort_unstable();
    let mut layers = vec![0; places.len()];
    ends.iter().for_each(|&(upper, lower)| layers[lower] = layers[lower].max(layers[upper] + 1));
    ends.iter().map(|&(upper, lower)| layers[lower] - layers[upper]).sum()
}

/// What the library makes of a diagram. Left to itself it breaks cycles depth-first, which makes a
/// tower of a zone graph, so it is given every edge pointing away from the start.
pub(super) struct Layout {
    graph: Graph<NodeLabel, EdgeLabel>,
    /// Each node's place in the breadth-first order.
    places: Vec<usize>,
    /// By the middle of each layer of nodes or texts, half its height.
    layers: BTreeMap<i64, f64>,
}

impl Layout {
    pub fn new(diagram: &Diagram, halves: &[[f64; 2]], lines: &Lines) -> Result<Self, TooLarge> {
        let limit = |count, what, most| match count > most {
            true => Err(TooLarge { title: diagram.title.clone(), count, what, most }),
            false => Ok(()),
        };
        limit(halves.len(), "nodes", MAX_NODES)?;
        limit(lines.len(), "connections", MAX_LINES)?;
        let options = GraphOptions { directed: true, multigraph: true, compound: false };
        let mut layout = Self {
            graph: Graph::with_options(options),
            places: vec![0; halves.len()],
            layers: BTreeMap::new(),
        };
        for (place, node) in breadth_first(diagram, lines).into_iter().enumerate() {
            let [width, height] = halves[node].map(|half| 2.0 * half);
            let label = NodeLabel { width, height, ..NodeLabel::default() };
            layout.graph.set_node(node.to_string(), Some(label));
            layout.places[node] = place;
        }
        limit(total_length(&layout.places, lines), "rows of arrows to route", MAX_LENGTH)?;
        for (&(source, target), &[width, height]) in lines {
            let width = width + if source == target { LOOP } else { 0.0 };
            let label =
                EdgeLabel { width, height, labelpos: LabelPos::Right, ..EdgeLabel::default() };
            let [upper, lower, name] = layout.key(source, target);
            layout.graph.set_edge(upper, lower, Some(label), Some(&name));
        }
        // Many lines need more room between layers, to stay apart where they run sideways.
        let ranksep = f64::min(44.0 + lines.len() as f64, 140.0);
        let options =
            LayoutOptions { nodesep: 28.0, edgesep: 16.0, ranksep, ..LayoutOptions::default() };
        dagre::layout(&mut layout.graph, Some(options));
        let graph = &layout.graph;
        let nodes = graph.nodes().into_iter().filter_map(|name| graph.node(&name));
        let texts = graph.edges().into_iter().filter_map(|edge| graph.edge_by_obj(&edge));
        let all =
            nodes.map(|node| (node.y, node.height)).chain(texts.map(|text| (text.y, text.height)));
        for (middle, height) in all.filter_map(|(middle, height)| Some((middle?, height))) {
            let half = layout.layers.entry(middle as i64).or_default();
            *half = half.max(height / 2.0);
        }
        Ok(layout)
    }

    /// The line down through one `inner` point in each layer. The library's straight lines would
    /// graze nodes and texts, so this one moves sideways only between layers.
    fn descent(&self, upper: &Shape, inner: &[dagre::Point], lower: &Shape) -> Vec<Point> {
        let reach = |y: f64| self.layers.get(&(y as i64)).map_or(0.0, |half| half + GAP);
        let through =
            |at: &dagre::Point| [-1.0, 1.0].map(|side| point(at.x, at.y + side * reach(at.y)));
        let port = |Shape { centre, half, .. }: &Shape, next: &dagre::Point, side: f64| {
            let aside = next.x - centre.x;
            let x = centre.x + (aside / 8.0).clamp(-0.8 * half[0], 0.8 * half[0]);
            (aside.abs() > half[0] + 2.0 * LOOP)
                .then(|| point(x, centre.y + side * (reach(centre.y) + GAP)))
        };
        let (out, into) = (port(upper, &inner[0], 1.0), port(lower, &inner[inner.len() - 1], -1.0));
        let mut bends: Vec<_> =
            out.into_iter().chain(inner.iter().flat_map(through)).chain(into).collect();
        bends.dedup();
        upper.line_to(lower, &bends)
    }

    fn leads_up(&self, source: usize, target: usize) -> bool {
        self.places[source] > self.places[target]
    }

    /// The library's names for the ends of an edge, and for the edge among those with these ends.
    fn key(&self, source: usize, target: usize) -> [String; 3] {
        let ends = if self.leads_up(source, target) { [target, source] } else { [source, target] };
        [ends[0], ends[1], source].map(|node| node.to_string())
    }

    pub fn centre(&self, node: usize) -> Point {
        let node = self.graph.node(&node.to_string()).expect("every node is laid out");
        point(node.x.unwrap_or_default(), node.y.unwrap_or_default())
    }

    /// The line between two different nodes, and the middle of its text.
    pub fn line(&self, source: usize, target: usize, shapes: &[Shape]) -> (Vec<Point>, Point) {
        let [upper, lower, name] = self.key(source, target);
        let edge = self.graph.edge(&upper, &lower, Some(&name)).expect("every edge is laid out");
        let inner = &edge.points[1..edge.points.len() - 1];
        let (x, y) = edge.x.zip(edge.y).unwrap_or((inner[0].x, inner[0].y));
        let (from, to) = (&shapes[source], &shapes[target]);
        let line = match self.leads_up(source, target) {
            true => self.descent(to, inner, from).into_iter().rev().collect(),
            false => self.descent(from, inner, to),
        };
        (line, point(x, y))
    }
}
