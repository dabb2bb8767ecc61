//! `horolog lint`

use serde_json::Value;

use crate::Folder;

const FLAWED: &str = "clock x; int[0, 1] n; chan go[2], lost; urgent broadcast chan hurry;
process P(const int[0, 1] i) {
    state a, b { x <= 3 },
        never;
    init a;
    trans a -> b { sync go[i]!; assign x = 0; },
        a -> a { sync lost?; },
        b -> never { guard x > 3; },
        a -> a { guard i > 1; },
        never -> a { sync hurry!; };
}
process Q() {
    state s; init s;
    trans s -> s { sync go[0]?; },
        s -> s { guard n == 0 && x < 1; assign n = 0; };
}
system P, Q;";

fn findings(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let output = folder.run(&[&["lint", "--json"], arguments].concat());
    let json: Value = serde_json::from_str(&output.stdout).unwrap();
    let line =
        |one: &Value| format!("{} {} {}", one["check"], one["place"]["line"], one["message"]);
    json["findings"].as_array().unwrap().iter().map(|one| line(one).replace('"', "")).collect()
}

#[test]
fn each_flaw_is_found_once_with_its_place() {
    let queries = "P(0).b --> P(0).a\nP(1).b --> P(1).a";
    let folder = Folder::with(&[("m.xta", FLAWED), ("m.q", queries)]);
    assert_eq!(
        findings(&folder, &["m.xta", "m.q"]),
        [
            "no-partner 7 in `P`, the edge from `a` to `a` has no partner: no other process sends on `lost`",
            "unreachable 4 in `P`, the location `never` is never reached",
            "unreachable 8 in `P`, the edge from `b` to `never` is never taken",
            "unreachable 9 in `P`, the edge from `a` to `a` has a guard that is always false",
            "vacuous 2 the left side of `-->` never holds, so the query is satisfied whatever happens",
            "timelock 3 the invariant of `P(0).b` stops time, and no step is possible",
            "zeno 15 in `Q`, the edge from `s` to `s` is on a loop that can repeat for ever in a finite time",
        ]
    );
    let summary = "6 findings: 1 no-partner, 3 unreachable, 1 timelock, 1 zeno";
    folder
        .run(&["lint", "m.xta"])
        .shows(1, &["warning[zeno]", "m.xta:15:", " loop\n", "--skip zeno", summary]);
    let skipping = ["lint", "m.xta", "--skip", "no-partner,unreachable,timelock,zeno"];
    folder.run(&skipping).shows(0, &["no findings"]);
}

#[test]
fn time_locks_and_loops_at_different_places_are_all_listed() {
    let text = "process P(const int[0, 1] i) { clock x;
        state s, early { x <= 1 },
            late { x <= 2 }, spin, whirl; init s;
        trans s -> early {}, s -> late {}, s -> spin {}, s -> whirl {},
            spin -> spin {},
            whirl -> whirl {}; }
        system P;";
    let found = findings(&Folder::with(&[("m.xta", text)]), &["m.xta"]);
    let places: Vec<_> = found.iter().map(|line| Vec::from_iter(line.split(' ').take(2))).collect();
    assert_eq!(places, [["timelock", "2"], ["timelock", "3"], ["zeno", "5"], ["zeno", "6"]]);
}

#[test]
fn events_and_nets() {
    let events = "system:s\nevent:a\nprocess:P\nlocation:P:p{initial:}\nedge:P:p:p:a
        process:Q\nlocation:Q:q{initial:}\nsync:P@a:Q@a";
    let net = "<pnml><net type='http://www.pnml.org/version-2009/grammar/ptnet'><page>
        <place id='p'/><transition id='starved'/><arc source='p' target='starved'/>
        </page></net></pnml>";
    let folder = Folder::with(&[("m.tck", events), ("m.pnml", net)]);
    let lonely = "no-partner 5 in `P`, the edge from `p` to `p` has no partner: \
        `Q` has no edge with the event `a`";
    assert_eq!(findings(&folder, &["m.tck"]), [lonely]);
    assert_eq!(
        findings(&folder, &["m.pnml"]),
        ["unreachable 2 the transition `starved` never fires"]
    );
}

#[test]
fn an_unfinished_search_claims_nothing() {
    let endless = "int a, b, c; process P() { state s, far; init s; trans
        s -> s { assign a = (a + 1) % 9999; }, s -> s { assign b = (b + 1) % 9999; },
        s -> s { assign c = (c + 1) % 9999; }, s -> far { guard a + b + c > 30000; }; } system P;";
    let failing = "int[0, 1] n; process P() { state s, far; init s; trans
        s -> s { assign n++; }, s -> far { guard n == 2; }; } system P;";
    let folder = Folder::with(&[("endless.xta", endless), ("failing.xta", failing)]);
    let arguments = ["lint", "endless.xta", "--time-limit", "0.1", "--skip", "zeno"];
    folder.run(&arguments).shows(3, &["unknown  unreachable", "no findings; some checks did not"]);
    folder.run(&["lint", "failing.xta"]).shows(2, &["failing.xta:2:", "no findings; an error"]);
}

#[test]
fn drawn_edges_are_told_apart_and_loops_need_a_clock() {
    let edge = |guard| {
        format!(
            "<transition><source ref='a'/><target ref='a'/>
            <label kind='guard' x='0' y='0'>{guard}</label></transition>"
        )
    };
    let edges = ["n == 0", "n ==\n 1", "false"].map(edge).concat();
    let model = format!(
        "<nta><declaration>int n;</declaration><template><name>P</name>
        <location id='a'/><init ref='a'/>{edges}</template><system>system P;</system></nta>"
    );
    assert_eq!(
        findings(&Folder::with(&[("m.xml", &model)]), &["m.xml"]),
        [
            "unreachable 3 in `P`, the edge from `a` to `a` (n == 1) is never taken",
            "unreachable 5 in `P`, the edge from `a` to `a` (false) has a guard that is always false",
        ]
    );
}

#[test]
fn what_cannot_be_linted_says_why() {
    let folder = Folder::with(&[]);
    folder.run(&["lint", "pump.pita"]).shows(3, &["a `.pita` model cannot be linted"]);
    let empty = r#"{"findings":[],"unfinished":[],"error":{"reason":"cannot read"#;
    folder.run(&["lint", "none.xml", "--json"]).shows(2, &[empty]);
    let output = folder.run(&["lint", "crossing.xml", "-q", "E<> Gate.ajar"]);
    assert!(!output.shows(2, &["`ajar` is not a member"]).stdout.contains("vacuous"));
}
