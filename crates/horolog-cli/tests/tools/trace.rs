//! `horolog check --trace`

use crate::Folder;

/// Breadth-first search with subsumption finds the way through `detour`: its larger zone in
/// `middle` arrives while the direct one is still waiting.
const ROUTES: &str = "clock x, y;
process P() {
    state start, detour, middle, goal; init start;
    trans start -> detour { guard x > 1; assign y = 0; }, start -> middle { guard x >= 9; },
        detour -> middle {}, middle -> goal { guard x <= 20; };
}
system P;";

#[test]
fn the_fewest_steps_are_not_the_least_time() {
    let folder = Folder::with(&[("m.xta", ROUTES)]);
    let check = |trace, query| folder.run(&["check", "m.xta", "--trace", trace, "-q", query]);
    check("shortest", "E<> P.goal").shows(0, &["until time 9", "2  P: middle -> goal"]);
    check("fastest", "A[] not (P.goal && x >= 2)").shows(1, &["3  P: middle -> goal", "x = 2"]);
    let infimum = "no run is the fastest: every run takes longer than 1,";
    check("fastest", "E<> P.goal").shows(0, &["until time 3/2", infimum]);
    check("shortest", "A<> P.goal").shows(1, &["this run may not be the shortest"]);
}
