//! Random networks whose processes often act at the same instant, and seldom on the same things.

use std::fmt::Write;

use fastrand::Rng;
use horolog::Format;

use crate::queries::{Sample, pick};

const GLOBALS: &str = "
int[0,2] g, h, tally, post; int[0,2] table[2]; clock z;
chan c, d; broadcast chan b, e; urgent chan u;
void count() { if (tally < 2) tally++; }
void put(int[0,2] &to, int[0,2] value) { to = value; }
";

struct Writer<'r> {
    rng: &'r mut Rng,
    /// The chances in percent that something is shared, that it may fail, and that a location is
    /// urgent or committed.
    coupling: u8,
    errors: u8,
    urgency: u8,
    commitment: u8,
}

impl Writer<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn some(&mut self, percent: u8, choices: &[&'static str]) -> Option<&'static str> {
        self.chance(percent).then(|| *pick(self.rng, choices))
    }

    fn edge(&mut self, (from, to): (usize, usize), bound: Option<u8>, listens: bool) -> String {
        let mut sync =
            self.some(self.coupling, &["c!", "c?", "d!", "d?", "b!", "b?", "e!", "u!", "u?"]);
        if listens {
            sync = self.some(100, &["b?", "b?", "e?"]);
        }
        let at_bound = bound.map(|bound| format!("x >= {bound}")).filter(|_| self.chance(70));
        let timed = at_bound
            .or_else(|| self.some(15, &["x < 1", "x > 1", "x == 0", "z >= 1"]).map(Into::into));
        let guard = [
            timed.as_deref().filter(|_| !matches!(sync, Some("u!" | "u?"))),
            self.some(15, &["v == 0", "v < 2", "w != 1", "v == w"]),
            self.some(self.coupling, &["g == 0", "g != 1", "h < 2", "table[v % 2] == 0"]),
            self.some(self.errors, &["2 / (2 - g) > 0", "table[v] < 2"]),
        ];
        let carried = match sync {
            Some("c!") => Some("post = v"),
            Some("c?") => Some("w = post"),
            _ => None,
        };
        let update = [
            carried,
            self.some(35, &["v = (v + 1) % 3", "v = 1", "w = v", "v = w", "w = 2", "put(w, v)"]),
            self.some(
                self.coupling,
                &["g = v", "g = (g + 1) % 3", "h = g", "v = h", "z = 0", "table[v % 2] = 1"],
            ),
            self.some(self.coupling / 2, &["count()", "tally = (tally + v) % 3"]),
            self.some(self.errors, &["v++", "h++", "w = 2 / (2 - v) / 2", "tally += w"]),
            self.some(if to == 0 { 85 } else { 25 }, &["x = 0"]),
        ];
        let label = |name: &str, parts: &[Option<&str>], glue: &str| {
            let parts: Vec<_> = parts.iter().copied().flatten().collect();
            if parts.is_empty() { String::new() } else { format!("{name} {}; ", parts.join(glue)) }
        };
        let (guard, sync) = (label("guard", &guard, " && "), label("sync", &[sync], ""));
        format!("l{from} -> l{to} {{ {guard}{sync}{}}}", label("assign", &update, ", "))
    }

    /// A process with three locations, `l0` to `l2`.
    fn process(&mut self) -> String {
        let (listens, is_idle) = (self.chance(15), self.chance(10));
        let (mut states, mut bounds, mut marks) = (Vec::new(), Vec::new(), [vec![], vec![]]);
        for at in 0..3 {
            let is_passive = listens || is_idle;
            let commits = at == 2 && self.chance(self.commitment)
                || !is_passive && self.chance(self.commitment / 4);
            let hurries = !commits && !is_passive && self.chance(self.urgency);
            let is_bounded = !commits && !hurries && !is_passive && self.chance(80);
            let bound = is_bounded.then(|| *pick(self.rng, &[1, 1, 1, 2]));
            let odd =
                self.some(self.coupling / 2, &["x <= g + 1", "x <= v", "z <= 2", "g + h < 3"]);
            let invariant = odd.map(String::from).or(bound.map(|bound| format!("x <= {bound}")));
            states.push(match invariant.filter(|_| is_bounded) {
                Some(invariant) => format!("l{at} {{ {invariant} }}"),
                None => format!("l{at}"),
            });
            marks[0].extend(commits.then(|| format!("l{at}")));
            marks[1].extend(hurries.then(|| format!("l{at}")));
            bounds.push(bound);
        }
        let mut ends = vec![(0, 1), (1, 2)];
        let mut edges = Vec::new();
        if listens && !marks[0].is_empty() {
            let exits = [
                "l2 -> l0 { assign x = 0; }",
                "l2 -> l0 { guard x < 1; }, l2 -> l1 { guard x >= 1; }",
            ];
            edges.push(pick(self.rng, &exits).to_string());
        } else if self.chance(85) {
            ends.push((2, 0));
        }
        (0..self.rng.u8(..3)).for_each(|_| ends.push((self.rng.usize(..3), self.rng.usize(..3))));
        edges.extend(ends.into_iter().map(|ends| self.edge(ends, bounds[ends.0], listens)));
        let mut text = format!("clock x; int[0,2] v, w;\nstate {};\n", states.join(", "));
        for (kind, marked) in
            ["commit", "urgent"].iter().zip(marks).filter(|(_, all)| !all.is_empty())
        {
            let _ = writeln!(text, "{kind} {};", marked.join(", "));
        }
        format!("{text}init l0;\ntrans\n{};", edges.join(",\n"))
    }
}

pub fn generate(rng: &mut Rng) -> Sample {
    let [coupling, errors, urgency, commitment] =
        [[4, 10, 25], [0, 0, 5], [0, 20, 40], [0, 0, 60]].map(|choices| *pick(rng, &choices));
    let names: Vec<_> = (0..rng.usize(3..=4)).map(|index| format!("P{index}")).collect();
    let mut writer = Writer { rng, coupling, errors, urgency, commitment };
    let (mut text, mut body) = (GLOBALS.to_owned(), String::new());
    for name in &names {
        // Twins bring symmetry in, and start at the same instants.
        if body.is_empty() || writer.chance(75) {
            body = writer.process();
        }
        let _ = writeln!(text, "process {name}() {{\n{body}\n}}");
    }
    let _ = writeln!(text, "system {};", names.join(", "));
    let named = || names.iter().take(3);
    let places = named().flat_map(|name| (0..3).map(move |at| format!("{name}.l{at}")));
    Sample {
        text,
        format: Format::UppaalXta,
        atoms: places
            .chain(["g == 1", "h > 0", "P0.v == 2", "P1.w == 0"].map(Into::into))
            .collect(),
        variables: ["g", "tally", "P0.v", "P1.v + P2.w"].map(Into::into).into(),
        clocks: vec!["P0.x".into(), "P1.x".into()],
    }
}
