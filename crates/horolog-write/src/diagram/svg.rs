//! Scenes as SVG.

use horolog_model::{Label, Point};

use super::scene::{Route, Scene, Shape, length, point, towards};
use super::text::{LINE, Text, text_width};
use super::{Diagram, Node, NodeKind, TooLarge};
use crate::escape::markup;

pub(crate) const STYLE: &str = include_str!("diagram.css");

/// Diagrams stand side by side up to this width.
const SHEET_WIDTH: f64 = 1400.0;
const TITLE_HEIGHT: f64 = 30.0;
const GUTTER: f64 = 16.0;
const HEAD_LENGTH: f64 = 9.0;

/// A file with all the diagrams, each under its title.
///
/// # Errors
/// If one has no coordinates and is too large to lay out.
pub fn diagrams_svg(diagrams: &[Diagram]) -> Result<String, TooLarge> {
    let (mut body, mut corner, mut end) = (String::new(), point(GUTTER, GUTTER), point(0.0, 0.0));
    for diagram in diagrams {
        let scene = Scene::new(diagram)?;
        let [low, high] = scene.bounds();
        let width = f64::max(high.x - low.x, 1.3 * text_width(&diagram.title) + 24.0);
        let height = high.y - low.y + TITLE_HEIGHT;
        if corner.x > GUTTER && corner.x + width > SHEET_WIDTH {
            corner = point(GUTTER, end.y);
        }
        body += &format!(
            "<g transform=\"translate({})\">\n\
             <rect class=\"frame\" width=\"{width:.0}\" height=\"{height:.0}\" rx=\"8\"/>\n\
             <text class=\"title\" x=\"12\" y=\"22\">{}</text>\n\
             <g transform=\"translate({})\">\n{}</g>\n</g>\n",
            pair(corner),
            markup(&diagram.title),
            pair(point(-low.x, TITLE_HEIGHT - low.y)),
            content(diagram, &scene),
        );
        corner.x += width + GUTTER;
        end = point(end.x.max(corner.x), end.y.max(corner.y + height + GUTTER));
    }
    let Point { x, y } = end;
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"diagram\" width=\"{x:.0}\" \
         height=\"{y:.0}\" viewBox=\"0 0 {x:.0} {y:.0}\">\n<style>\n{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    ))
}

/// An element for a page that has the [`STYLE`].
pub(crate) fn inline_svg(diagram: &Diagram) -> Result<String, TooLarge> {
    let scene = Scene::new(diagram)?;
    let [low, high] = scene.bounds();
    let (corner, size) = (pair(low), pair(point(high.x - low.x, high.y - low.y)));
    let content = content(diagram, &scene);
    Ok(format!("<svg class=\"diagram\" viewBox=\"{corner} {size}\">\n{content}</svg>"))
}

fn pair(at: Point) -> String {
    format!("{:.1} {:.1}", at.x, at.y)
}

/// The arrows in one group, so that a page can bring one to the front, and above them the nodes.
fn content(diagram: &Diagram, scene: &Scene) -> String {
    let mut svg = String::from("<g>\n");
    for (index, (arrow, route)) in diagram.arrows.iter().zip(&scene.routes).enumerate() {
        let (tip, texts) = (tooltip(None, &arrow.labels), texts(&route.texts));
        let line = line(route, scene.rounding);
        svg += &format!("<g class=\"arrow\" data-arrow=\"{index}\">{tip}{line}{texts}</g>\n");
    }
    svg += "</g>\n";
    for (index, (node, shape)) in diagram.nodes.iter().zip(&scene.shapes).enumerate() {
        let (tip, texts) = (tooltip(Some(&node.name), &node.labels), texts(&shape.texts));
        let body = body(node, shape);
        svg += &format!("<g class=\"node\" data-node=\"{index}\">{tip}{body}{texts}</g>\n");
    }
    svg
}

fn tooltip(name: Option<&str>, labels: &[Label]) -> String {
    let labels = labels.iter().filter(|label| label.kind != "name").map(|label| &*label.text);
    let lines: Vec<_> = name.into_iter().chain(labels).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return String::new();
    }
    format!("<title>{}</title>", markup(&lines.join("\n")))
}

fn texts(texts: &[Text]) -> String {
    let one = |Text { kind, content, at, centred }: &Text| {
        let anchor = if *centred { " text-anchor=\"middle\"" } else { "" };
        let (x, y, content) = (at.x, at.y + LINE - 3.5, markup(content));
        format!("<text class=\"{kind}\" x=\"{x:.1}\" y=\"{y:.1}\"{anchor}>{content}</text>")
    };
    texts.iter().map(one).collect()
}

/// The outline of a node, which is double for an initial one.
fn body(node: &Node, Shape { centre, half, round, .. }: &Shape) -> String {
    let outline = |class: &str, inset: f64| {
        let [across, down] = half.map(|half| half - inset);
        let radius = if *round { across } else { 12.0 - inset };
        format!(
            "<rect class=\"{class}\" x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" \
             rx=\"{radius:.1}\"/>",
            centre.x - across,
            centre.y - down,
            2.0 * across,
            2.0 * down,
        )
    };
    let mut svg = outline(if *round { "body round" } else { "body" }, 0.0);
    if node.initial {
        svg += &outline("ring", 3.0);
    }
    let letter = match node.kind {
        NodeKind::Urgent if *round => "U",
        NodeKind::Committed if *round => "C",
        _ => return svg,
    };
    let (x, y) = (centre.x, centre.y + 4.0);
    svg + &format!("<text class=\"letter\" x=\"{x:.1}\" y=\"{y:.1}\">{letter}</text>")
}

/// A line with rounded bends, its head and its bar.
fn line(Route { points, bar, .. }: &Route, rounding: f64) -> String {
    let mut path = format!("M{}", pair(points[0]));
    for &[before, bend, after] in points.array_windows() {
        let [enter, leave] = [before, after]
            .map(|other| pair(towards(bend, other, rounding.min(length(bend, other) / 2.0))));
        path += &format!("L{enter}Q{} {leave}", pair(bend));
    }
    let (before, tip) = (points[points.len() - 2], points[points.len() - 1]);
    path += &format!("L{}", pair(towards(tip, before, HEAD_LENGTH / 2.0)));
    if let Some((top, length)) = bar {
        path += &format!("M{}v{length}", pair(*top));
    }
    let base = towards(tip, before, HEAD_LENGTH);
    let [left, right] = [-0.4, 0.4].map(|side| {
        pair(point(base.x + side * (tip.y - base.y), base.y - side * (tip.x - base.x)))
    });
    let tip = pair(tip);
    format!(
        "<path class=\"line\" d=\"{path}\"/><path class=\"head\" d=\"M{tip}L{left} {right}z\"/>"
    )
}
