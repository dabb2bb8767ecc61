//! `check`, `verify` and `draw` on the `.pita` examples, as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const ROCKET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/rocket.pita");
const PUMP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/pump.pita");

/// The exit status, and standard output followed by standard error.
fn horolog(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_horolog"));
    let output = command.args(arguments).current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
fn the_rocket_has_its_answers_and_its_evidence() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| horolog(folder.path(), arguments);
    let (status, output) = run(&["check", ROCKET, "--json", "--evidence", "proofs"]);
    let results = &serde_json::from_str::<Value>(&output).unwrap()["results"];
    assert_eq!((status, &results[0]["verdict"]), (1, &json!("violated")));
    assert_eq!(results[1]["values"], json!(["[1, 3721/290]"]));
    assert_eq!(results[1]["exact"]["intervals"][0]["high"]["closed"], json!(true));
    assert_eq!(results[4]["values"], json!(["0: ignite->1; 1: touch->2; 2*:"]));
    assert!(results[2]["no_evidence"].is_string());
    assert_eq!(fs::read_dir(folder.path().join("proofs")).unwrap().count(), 1);

    let file = results[3]["evidence"].as_str().unwrap();
    let accepted = "accepted  exists g. E<> g == 9.81 && landed is satisfied\n";
    assert_eq!(run(&["verify", ROCKET, file]), (0, accepted.into()));
    let (status, output) = run(&["verify", PUMP, file]);
    assert!(status == 1 && output.contains("another model"), "{output}");
    assert_eq!(run(&["verify", ROCKET, "missing.json"]).0, 2);
}

#[test]
fn a_witness_shows_its_delays() {
    let (status, output) = horolog(Path::new("."), &["check", PUMP, "-q", "E<> fill^2 == 2"]);
    assert_eq!(status, 0);
    assert!(output.ends_with("start  filling\n   wait  ~1.414214, until fill = ~1.414214\n"));
}

#[test]
fn an_ill_formed_stored_query_is_never_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let model = "clock x level 1; state a level 1 initial; query E<> b; query E<> a;";
    fs::write(folder.path().join("m.pita"), model).unwrap();
    let (status, output) = horolog(folder.path(), &["check", "m.pita"]);
    assert!(status == 2 && output.contains("satisfied  E<> a") && output.contains("m.pita:1:53"));
    assert_eq!(horolog(folder.path(), &["check", "m.pita", "-q", "a"]).0, 2);
}

#[test]
fn what_the_format_lacks_is_unsupported() {
    let status = |more: &[&str]| horolog(Path::new("."), &[&["check", PUMP], more].concat()).0;
    assert_eq!(status(&["-q", "A<> draining", "--zeno", "exclude"]), 3);
    assert_eq!(status(&["-q", "E<> draining", "--zeno", "exclude"]), 0);
    assert_eq!(status(&["-q", "sup{draining}: fill"]), 3);
    assert_eq!(status(&["-q", "E<> sup"]), 2);
}

#[test]
fn a_time_limit_ends_a_projection() {
    let query = "forall g. E<> (g + fall + burn + 1)^30 < g*fall^29*burn + burn^30 + g^30*fall";
    let arguments = ["check", ROCKET, "--time-limit", "0.05", "-q", query];
    let (status, output) = horolog(Path::new("."), &arguments);
    assert!(status == 3 && output.contains("time limit"), "{output}");
}

#[test]
fn pictures() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| horolog(folder.path(), arguments);
    assert_eq!(run(&["draw", PUMP, "-o", "pump.svg"]), (0, String::new()));
    assert!(fs::read_to_string(folder.path().join("pump.svg")).unwrap().contains(">flushed<"));
    assert!(run(&["draw", PUMP, "--language"]).1.contains("2 -> 0 [label=\"restart\"]"));
    let (status, output) = run(&["draw", ROCKET, "-o", "rocket.svg"]);
    assert!(status == 3 && output.contains("exactly two"), "{output}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_stored_query_of_another_kind_spoils_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let status = |items: &str, query: &[&str]| {
        let model = format!("clock x level 1; state never level 1 initial; {items}");
        fs::write(folder.path().join("m.pita"), model).unwrap();
        horolog(folder.path(), &[&["check", "m.pita"], query].concat()).0
    };
    assert_eq!(status("query sup{never}: x;", &[]), 3);
    assert_eq!(status("query inf: x;", &["-q", "never"]), 0);
    assert_eq!(status("query sup: x never -> never;", &["-q", "never"]), 2);
}
