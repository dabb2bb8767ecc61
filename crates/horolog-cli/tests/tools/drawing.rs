//! `horolog draw` on networks.

use std::collections::BTreeSet;
use std::fmt::Write;

use horolog::{Drawing, Format, Medium, Model, Options, Verdict};

use crate::Folder;
use crate::reports::{Element, HOSTILE, elements, hostile_model};

/// The left, top, width and height of each node.
fn bodies(svg: &str) -> Vec<[f64; 4]> {
    let all = elements(svg).into_iter();
    let all = all.filter(|one| one.attributes.get("class").is_some_and(|c| c.starts_with("body")));
    all.map(|one| ["x", "y", "width", "height"].map(|key| one.attributes[key].parse().unwrap()))
        .collect()
}

fn two_locations(first: &str, second: &str) -> String {
    format!(
        r#"<nta><template><name>P</name>
        <location id="a" {first}><name x="-30" y="-40">here</name></location>
        <location id="b" {second}/><init ref="a"/>
        <transition><source ref="a"/><target ref="b"/><label kind="guard" x="7" y="9">false</label>
        <nail x="100" y="-77"/></transition></template><system>system P;</system></nta>"#
    )
}

#[test]
fn the_users_layout_is_kept() {
    let model = two_locations(r#"x="0" y="-8""#, r#"x="200" y="34""#);
    let svg = Folder::with(&[("m.xml", &model)]).run(&["draw", "m.xml"]).stdout;
    let centres: Vec<_> =
        bodies(&svg).iter().map(|[x, y, w, h]| (x + w / 2.0, y + h / 2.0)).collect();
    assert_eq!(centres, [(0.0, -8.0), (200.0, 34.0)]);
    // No process has this edge, but the user drew it.
    assert!(svg.contains("Q100.0 -77.0") && svg.contains(r#"x="7.0" y="20.5">false<"#), "{svg}");
}

#[test]
fn useless_coordinates_are_replaced() {
    for second in [r#"x="0" y="0""#, r#"x="1e300" y="0""#, ""] {
        let model = two_locations(r#"x="0" y="0""#, second);
        let bodies = bodies(&Folder::with(&[("m.xml", &model)]).run(&["draw", "m.xml"]).stdout);
        assert!((40.0..200.0).contains(&(bodies[1][1] - bodies[0][1])), "{bodies:?}");
    }
}

/// The left, top, right and bottom of each label of letters that are 7 wide.
fn label_boxes(svg: &str) -> Vec<[f64; 4]> {
    let all = elements(svg).into_iter();
    let labels = all.filter(|one| one.name == "text" && one.attributes["class"] != "title");
    let corners = labels.map(|Element { attributes, text, .. }| {
        let [x, y] = ["x", "y"].map(|key| attributes[key].parse::<f64>().unwrap());
        let width = 7.0 * text.len() as f64;
        let left = if attributes.contains_key("text-anchor") { x - width / 2.0 } else { x };
        [left, y - 10.0, left + width, y + 2.0]
    });
    corners.collect()
}

/// Points at short distances along all lines.
fn line_points(svg: &str) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    for line in elements(svg).iter().filter(|one| one.name == "path") {
        let path = line.attributes["d"].split('M').nth(1).unwrap().split(['L', 'Q', 'z', ' ']);
        let numbers: Vec<f64> = path.filter_map(|number| number.parse().ok()).collect();
        for &[from, to] in numbers.as_chunks::<2>().0.array_windows() {
            let shares = (0..=100).map(|share| f64::from(share) / 100.0);
            points.extend(shares.map(|share| [0, 1].map(|i| from[i] + share * (to[i] - from[i]))));
        }
    }
    points
}

#[test]
fn labels_without_a_place_are_clear_of_the_lines_and_of_each_other() {
    let arrow = |(from, to)| {
        format!(
            r#"<transition><source ref="{from}"/><target ref="{to}"/>
            <label kind="guard">n == 1</label><label kind="assignment">n = 2</label></transition>"#
        )
    };
    let mut rng = fastrand::Rng::with_seed(4);
    for degrees in (0..360).step_by(15) {
        let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
        let (x, y) = (300.0 * cosine, 300.0 * sine);
        // A loop stands above its location, where the other lines must not come from.
        let upper = if y > 0.0 { "a" } else { "b" };
        let all = [("a", "b"), ("b", "a"), (upper, upper)];
        let arrows: String = all.map(|ends| arrow(ends).repeat(rng.usize(..4))).concat();
        let model = format!(
            r#"<nta><declaration>int n;</declaration><template><name>P</name>
            <location id="a" x="0" y="0"><name>here</name></location>
            <location id="b" x="{x:.0}" y="{y:.0}"><name>there</name></location>
            <init ref="a"/>{arrows}</template><system>system P;</system></nta>"#
        );
        let model = Model::parse("m.xml", &model, Format::UppaalXml).unwrap();
        let svg = draw(&model, Drawing::Automata(Medium::Svg));
        let (labels, points) = (label_boxes(&svg), line_points(&svg));
        assert_eq!(labels.len(), 2 + arrows.matches("<label").count());
        for (index, a) in labels.iter().enumerate() {
            let is_apart = |b: &[f64; 4]| (0..2).any(|i| a[i + 2] < b[i] || b[i + 2] < a[i]);
            assert!(labels[..index].iter().all(is_apart), "{svg}");
            assert!(points.iter().all(|&[x, y]| is_apart(&[x, y, x, y])), "{svg}");
        }
    }
}

#[test]
fn a_location_shows_its_labels_and_long_texts_break_between_clauses() {
    let model = "system:s\nevent:e\nint:1:0:9:0:length\nprocess:P
location:P:a{initial: : labels: safe, idle}
edge:P:a:a:e{provided: length>0&&length<9&&length!=4&&length!=5 : do: length = length + 1; length = length - 1}";
    Folder::with(&[("m.tck", model)]).run(&["draw", "m.tck", "--dot"]).shows(
        0,
        &[
            r#"label="a\n{safe, idle}""#,
            r#"length!=4&amp;&amp;\nlength!=5\nlength = length + 1;\nlength = length - 1""#,
        ],
    );
}

/// One process with a clock, a counter and random edges, loops and parallel ones among them.
fn random_model(rng: &mut fastrand::Rng, locations: usize, edges: usize) -> Model {
    let mut text = String::from("system:s\nevent:e\nclock:1:x\nint:1:0:2:0:n\nprocess:P\n");
    for location in 0..locations {
        let initial = if location == 0 { "initial:" } else { "" };
        writeln!(text, "location:P:l{location}{{{initial}}}").unwrap();
    }
    for _ in 0..edges {
        let (source, target) = (rng.usize(..locations), rng.usize(..locations));
        let guard = rng.choice(["x < 1", "x > 2", "n == 1", "x == 2 && n != 2"]).unwrap();
        let update = rng.choice(["x = 0", "n = (n + 1) % 3", "nop"]).unwrap();
        writeln!(text, "edge:P:l{source}:l{target}:e{{provided: {guard} : do: {update}}}").unwrap();
    }
    Model::parse("random.tck", &text, Format::Tchecker).unwrap()
}

fn draw(model: &Model, drawing: Drawing) -> String {
    model.draw(drawing, &Options::default(), &mut ()).unwrap()
}

#[test]
fn a_found_layout_has_every_part_and_no_overlap() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (locations, edges) = (rng.usize(1..12), rng.usize(0..24));
        let svg = draw(&random_model(&mut rng, locations, edges), Drawing::Automata(Medium::Svg));
        let bodies = bodies(&svg);
        assert_eq!((bodies.len(), svg.matches("data-arrow").count()), (locations, edges));
        assert!(!svg.contains("NaN"));
        for (index, a) in bodies.iter().enumerate() {
            let is_apart =
                |b: &[f64; 4]| (0..2).any(|i| a[i] + a[i + 2] < b[i] || b[i] + b[i + 2] < a[i]);
            assert!(bodies[..index].iter().all(is_apart), "{svg}");
        }
    }
}

#[test]
fn a_zone_graph_has_the_reachable_discrete_states() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        let model = random_model(&mut rng, 4, 9);
        let dot = draw(&model, Drawing::Zones(Medium::Dot));
        let all: Vec<_> = (0..4).flat_map(|l| (0..3).map(move |n| (l, n))).collect();
        let queries = all.iter().map(|(l, n)| format!("E<> P.l{l} && n == {n}"));
        let outcomes = all.iter().zip(model.check(queries, &Options::default()));
        let reached: BTreeSet<_> = outcomes
            .filter(|(_, one)| one.verdict == Verdict::Satisfied)
            .map(|(at, _)| at)
            .collect();
        let drawn = all.iter().filter(|(l, n)| dot.contains(&format!("P.l{l}\\nn={n}")));
        assert_eq!(drawn.collect::<BTreeSet<_>>(), reached, "{dot}");
    }
}

#[test]
fn zones_are_written_as_people_write_them() {
    let model = "clock x, y; process P() { state a { x <= 4 }, b { y <= 3 }, c; init a; trans
        a -> b { guard x > 1 && y < 9; assign y = 0; }, b -> c { guard x > 6; }; } system P;";
    Folder::with(&[("m.xta", model)]).run(&["draw", "m.xta", "--zones", "--dot"]).shows(
        0,
        &[
            r#"n0_0 [label="P.a\ny == x\nx <= 4", peripheries=2]"#,
            r#"n0_1 [label="P.b\n1 < x <= 7\ny <= 3\n-4 <= y - x < -1"]"#,
            r#"n0_2 [label="P.c"]"#,
            r#"n0_1 -> n0_2 [label="P"]"#,
        ],
    );
}

#[test]
fn each_kind_of_model_has_its_usual_picture() {
    let folder = Folder::with(&[]);
    folder.run(&["draw", "crossing.xml", "-o", "crossing.gv"]).shows(0, &[]);
    assert!(folder.read("crossing.gv").starts_with("digraph"));
    folder.run(&["draw", "buffer.pnml"]).shows(0, &[">reachability graph<"]);
    folder.run(&["draw", "pump.pita", "--automata"]).shows(0, &[">2*fill &gt;= 1<"]);
}

#[test]
fn what_cannot_be_drawn_is_refused_with_the_cause() {
    let counter = |edge| {
        format!(
            "int[0, 5000] n; process P() {{ state a; init a; trans a -> a {{ {edge} }}; }} system P;"
        )
    };
    let folder = Folder::with(&[
        ("wide.xta", &counter("guard n < 500; assign n++;")),
        ("huge.xta", &counter("assign n++;")),
        ("wrong.xta", &counter("assign n--;")),
    ]);
    folder.run(&["draw", "wide.xta", "--zones"]).shows(3, &["has 501 nodes", "ask for DOT"]);
    folder.write("long.xta", &counter("guard n < 99; assign n++; }, a -> a { assign n = 0;"));
    folder.run(&["draw", "long.xta", "--zones"]).shows(3, &["at most 4000"]);
    folder.run(&["draw", "wide.xta", "--zones", "--dot"]).shows(0, &["n=500"]);
    folder.run(&["draw", "huge.xta", "--zones", "--dot"]).shows(3, &["more than 2000 states"]);
    folder.run(&["draw", "wrong.xta", "--zones"]).shows(3, &["wrong.xta:1:"]);
    folder.run(&["draw", "buffer.pnml", "--automata"]).shows(3, &["no automata"]);
    folder.run(&["draw", "wide.xta", "-o", "wide.png"]).shows(2, &["dot -Tpng"]);
    folder.run(&["draw", "wide.xta", "--dot", "-o", "wide.svg"]).shows(2, &["dot -Tsvg"]);
    folder.run(&["draw", "pump.pita", "--language", "-o", "words.svg"]).shows(2, &["dot -Tsvg"]);
    folder.run(&["draw", "wide.xta", "-o", "wide.xta"]).shows(2, &["it is an input"]);
}

#[test]
fn the_users_text_stays_text() {
    let folder = Folder::with(&[("m.xml", &hostile_model())]);
    let all = elements(&folder.run(&["draw", "m.xml"]).stdout);
    let tips: Vec<_> = all.iter().filter(|one| one.name == "title").map(|one| &*one.text).collect();
    assert_eq!(tips, [&format!("a\n{HOSTILE}"), HOSTILE]);
    folder.run(&["draw", "m.xml", "--dot"]).shows(0, &[r#"x='1'>&amp;amp;\n\"\\N"];"#]);
}
