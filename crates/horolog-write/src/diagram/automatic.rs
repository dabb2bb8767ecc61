//! The scene of a diagram without coordinates: boxes with their texts inside.
//!
//! All arrows with the same ends are one bundle. That keeps the picture narrow, and the graph that is
//! laid out small.

use std::collections::BTreeMap;

use super::bundle::Bundle;
use super::layers::{LOOP, Layout, TooLarge};
use super::scene::{Route, Scene, Shape, point};
use super::text::{Block, GAP, LINE};
use super::{Diagram, NodeKind};

pub(super) fn scene(diagram: &Diagram) -> Result<Scene, TooLarge> {
    let mut bundles = BTreeMap::<_, Bundle>::new();
    for (index, arrow) in diagram.arrows.iter().enumerate() {
        let bundle = bundles.entry((arrow.source, arrow.target)).or_default();
        bundle.0.push((index, Block::wrapped(&arrow.labels)));
    }
    let blocks: Vec<_> =
        diagram.nodes.iter().map(|node| Block::wrapped(&node.inscription())).collect();
    let halves = diagram.nodes.iter().zip(&blocks).map(|(node, block)| match node.kind {
        NodeKind::BranchPoint => [6.0; 2],
        _ => [block.width().max(16.0) / 2.0 + 12.0, block.height().max(LINE) / 2.0 + 8.0],
    });
    let halves: Vec<_> = halves.collect();
    let sizes = bundles.iter().map(|(&ends, bundle)| (ends, bundle.size())).collect();
    let layout = Layout::new(diagram, &halves, &sizes)?;

    let shapes = blocks.into_iter().zip(halves).enumerate().map(|(index, (block, half))| {
        let centre = layout.centre(index);
        let top = point(centre.x, centre.y - block.height() / 2.0);
        let round = diagram.nodes[index].kind == NodeKind::BranchPoint;
        Shape { centre, half, round, texts: block.place(top, true).collect() }
    });
    let shapes: Vec<_> = shapes.collect();
    let mut routes: Vec<_> = diagram.arrows.iter().map(|_| Route::default()).collect();
    for ((source, target), bundle) in bundles {
        let [width, height] = bundle.size();
        let (line, corner) = if source == target {
            let Shape { centre, half, .. } = shapes[source];
            let (side, far) = (centre.x + half[0], centre.x + half[0] + LOOP - GAP);
            let line = [(side, -5.0), (far, -14.0), (far, 14.0), (side, 5.0)];
            let line = line.map(|(x, down)| point(x, centre.y + down)).to_vec();
            (line, point(side + LOOP, centre.y - height / 2.0))
        } else {
            let (line, middle) = layout.line(source, target, &shapes);
            (line, point(middle.x - width / 2.0, middle.y - height / 2.0))
        };
        bundle.place(&line, corner, &mut routes);
    }
    Ok(Scene { shapes, routes, rounding: 16.0 })
}
