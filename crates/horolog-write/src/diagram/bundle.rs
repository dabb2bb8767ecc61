//! Arrows with the same ends that share one line, with their texts one below the other.

use horolog_model::Point;

use super::scene::{Route, point};
use super::text::{Block, GAP, LINE};

/// The arrows from one node to another, each with its index and its texts.
#[derive(Default)]
pub(super) struct Bundle(pub Vec<(usize, Block)>);

impl Bundle {
    /// The width and the height of the texts.
    pub fn size(&self) -> [f64; 2] {
        let width = self.0.iter().map(|(_, block)| block.width()).fold(0.0, f64::max);
        match &self.0[..] {
            [(_, block)] => [width, block.height()],
            all => {
                let heights = all.iter().map(|(_, block)| block.height().max(LINE) + GAP);
                [width + GAP, heights.sum::<f64>() - GAP]
            }
        }
    }

    /// Gives each arrow the line, and its texts from `corner` down.
    pub fn place(self, line: &[Point], mut corner: Point, routes: &mut [Route]) {
        let is_shared = self.0.len() > 1;
        for (index, block) in self.0 {
            let height = block.height().max(LINE);
            let at = point(corner.x + if is_shared { GAP } else { 0.0 }, corner.y);
            let (texts, bar) = (block.place(at, false).collect(), (corner, height));
            routes[index] = Route { points: line.to_vec(), texts, bar: is_shared.then_some(bar) };
            corner.y += height + GAP;
        }
    }
}
