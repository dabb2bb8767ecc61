//! The cells of a polynomial interrupt timed automaton, as SVG with one panel for each state.

use horolog_model::pita::{Automaton, Column, Picture, StateId};

use crate::escape::markup;

/// The size of a panel's plot, and the room around it.
const PLOT: [f64; 2] = [360.0, 280.0];
const LEFT: f64 = 56.0;
const TOP: f64 = 34.0;
const PANEL: [f64; 2] = [PLOT[0] + LEFT + 20.0, PLOT[1] + TOP + 44.0];
const PANELS_ACROSS: usize = 3;
const CAPTION: f64 = 30.0;

const STYLE: &str = "text{font:12px sans-serif;fill:#222}\
.name{font-size:15px;font-weight:bold}\
.frame{fill:none;stroke:#222}\
.curve{fill:none;stroke:#555}\
.cut{fill:none;stroke:#c4c4c4;stroke-width:.7}\
.area{fill:#a9d0f5}\
.line{fill:none;stroke:#0b5cad;stroke-width:3}\
.point{fill:#0b5cad;stroke:#fff}";

struct Plot<'a>(&'a Picture);

impl Plot<'_> {
    /// The pixel of `value` on an axis. Values far outside the window stay just outside it.
    fn pixel(&self, axis: usize, value: f64) -> f64 {
        let [low, high] = self.0.window[axis];
        let share = ((value - low) / (high - low)).clamp(-10.0, 10.0);
        PLOT[axis] * if axis == 0 { share } else { 1.0 - share }
    }

    /// The points along the curve number `index` of a column, from 1. Below the first and above
    /// the last lie the infinities.
    fn curve(&self, column: &Column, index: usize) -> Vec<String> {
        let points = column.slices.iter().map(|slice| {
            let y = index.checked_sub(1).map_or(f64::NEG_INFINITY, |index| {
                slice.curves.get(index).copied().unwrap_or(f64::INFINITY)
            });
            format!("{:.1},{:.1}", self.pixel(0, slice.x), self.pixel(1, y))
        });
        points.collect()
    }

    /// The points around the cell at `position` in a column.
    fn outline(&self, column: &Column, position: usize) -> String {
        let mut points = self.curve(column, position.div_ceil(2));
        if position.is_multiple_of(2) {
            points.extend(self.curve(column, position / 2 + 1).into_iter().rev());
        }
        points.join(" ")
    }

    /// The curves and the vertical lines, which all panels share.
    fn cuts(&self) -> String {
        let mut svg = String::new();
        for column in self.0.columns.iter().skip(1).step_by(2) {
            let x = self.pixel(0, column.slices[0].x);
            svg += &format!("<path class=\"cut\" d=\"M{x:.1} 0V{}\"/>\n", PLOT[1]);
        }
        for column in self.0.columns.iter().step_by(2) {
            for position in (1..column.cells.len()).step_by(2) {
                let points = self.outline(column, position);
                svg += &format!("<polyline class=\"curve\" points=\"{points}\"/>\n");
            }
        }
        svg
    }

    /// The cells that are reachable in `state`: its areas, its lines and its points.
    fn reachable(&self, state: StateId) -> [String; 3] {
        let [mut areas, mut lines, mut dots] = [const { String::new() }; 3];
        for (index, column) in self.0.columns.iter().enumerate() {
            for position in (0..column.cells.len()).filter(|&p| column.cells[p].contains(&state)) {
                let points = self.outline(column, position);
                match (index % 2, position % 2, points.split_once(',')) {
                    (0, 0, _) => {
                        areas += &format!("<polygon class=\"area\" points=\"{points}\"/>\n")
                    }
                    (1, 1, Some((x, y))) => {
                        dots +=
                            &format!("<circle class=\"point\" cx=\"{x}\" cy=\"{y}\" r=\"4\"/>\n");
                    }
                    _ => lines += &format!("<polyline class=\"line\" points=\"{points}\"/>\n"),
                }
            }
        }
        [areas, lines, dots]
    }

    /// The frame, with ticks at round values and the names of the variables.
    fn axes(&self) -> String {
        let [width, height] = PLOT;
        let mut svg = format!("<rect class=\"frame\" width=\"{width}\" height=\"{height}\"/>\n");
        for (axis, &[low, high]) in self.0.window.iter().enumerate() {
            let exponent = ((high - low) / 7.0).log10().floor();
            let steps = [1.0, 2.0, 5.0].map(|step| step * 10f64.powf(exponent));
            let step = steps.into_iter().find(|step| (high - low) / step <= 7.0);
            let step = step.unwrap_or(10.0 * steps[0]);
            for tick in (low / step).ceil() as i64..=(high / step).floor() as i64 {
                let value = tick as f64 * step;
                let label = match exponent.abs() {
                    ..=4.0 => format!("{value:.*}", -step.log10().floor().min(0.0) as usize),
                    _ => format!("{value:.1e}"),
                };
                let at = self.pixel(axis, value);
                let (mark, x, y, anchor) = match axis {
                    0 => (format!("M{at:.1} {height}v4"), at, height + 17.0, "middle"),
                    _ => (format!("M0 {at:.1}h-4"), -7.0, at + 4.0, "end"),
                };
                svg +=
                    &format!("<path class=\"frame\" d=\"{mark}\"/>{}", text(x, y, anchor, &label));
            }
        }
        svg + &text(width, height + 33.0, "end", &self.0.axes[0])
            + &text(0.0, -8.0, "middle", &self.0.axes[1])
    }
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n", markup(content))
}

/// Draws all cells once for each state, and marks those that are reachable in it.
pub fn cells_svg(automaton: &Automaton, picture: &Picture) -> String {
    let plot = Plot(picture);
    let across = automaton.states.len().min(PANELS_ACROSS);
    let width = across as f64 * PANEL[0];
    let height = automaton.states.len().div_ceil(across) as f64 * PANEL[1] + CAPTION;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>{STYLE}</style>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n\
         <defs>\n<clipPath id=\"plot\"><rect width=\"{}\" height=\"{}\"/></clipPath>\n\
         <g id=\"cuts\">\n{}</g>\n<g id=\"axes\">\n{}</g>\n</defs>\n",
        PLOT[0],
        PLOT[1],
        plot.cuts(),
        plot.axes(),
    );
    for (index, state) in automaton.states.iter().enumerate() {
        let x = (index % across) as f64 * PANEL[0] + LEFT;
        let y = (index / across) as f64 * PANEL[1] + TOP;
        let marks = plot.reachable(StateId(index));
        let note = if marks.iter().all(String::is_empty) { " (unreachable)" } else { "" };
        let [areas, lines, dots] = marks;
        svg += &format!(
            "<g transform=\"translate({x} {y})\">\n\
             <text class=\"name\" x=\"{}\" y=\"-10\" text-anchor=\"middle\">{}{note}</text>\n\
             <g clip-path=\"url(#plot)\">\n{areas}<use xlink:href=\"#cuts\"/>\n{lines}{dots}</g>\n\
             <use xlink:href=\"#axes\"/>\n</g>\n",
            PLOT[0] / 2.0,
            markup(&state.name),
        );
    }
    svg + &text(LEFT, height - 12.0, "start", "Blue areas, lines and points are reachable.")
        + "</svg>\n"
}
