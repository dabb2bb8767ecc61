//! `horolog check` as users call it.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const MUTEX: &str = "A[] not (P1.cs && P2.cs)";

/// Four counters with billions of states between them.
const HUGE: &str = "int a, b, c, d;
    process P() { state s; init s; trans
        s -> s { assign a = (a + 1) % 999; }, s -> s { assign b = (b + 1) % 999; },
        s -> s { assign c = (c + 1) % 999; }, s -> s { assign d = (d + 1) % 999; }; }
    system P;";

struct Output {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Output {
    fn results(&self) -> Value {
        serde_json::from_str::<Value>(&self.stdout).unwrap()["results"].take()
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_horolog"));
    command.current_dir(folder).arg("check").args(arguments).env_remove("CLICOLOR_FORCE");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn check(arguments: &[&str]) -> Output {
    command(Path::new(ROOT), arguments).output().unwrap().into()
}

fn folder_with(name: &str, content: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    folder
}

fn check_text(name: &str, content: impl AsRef<[u8]>, arguments: &[&str]) -> Output {
    command(folder_with(name, content).path(), &[&[name], arguments].concat())
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_query_file_is_answered_in_order() {
    let output = check(&["examples/printer.xta", "examples/printer.q", "--json"]);
    let results = output.results();
    assert_eq!(results[0]["query"], "A[] not deadlock");
    assert_eq!(results[2]["values"], json!(["<=10"]));
    assert_eq!(results[3]["values"], json!(["[0, 5]", "[1, 3]"]));
    assert_eq!((output.status, results.as_array().unwrap().len()), (Some(0), 5));

    let picked =
        check(&["examples/printer.xta", "examples/printer.q", "--json", "--only", "3"]).results();
    assert_eq!(
        picked.as_array().unwrap().iter().map(|r| &r["values"]).collect::<Vec<_>>(),
        [&json!(["<=10"])]
    );
    assert_eq!(
        check(&["examples/printer.xta", "examples/printer.q", "--only", "6"]).status,
        Some(2)
    );
}

#[test]
fn json_carries_the_run_with_exact_delays() {
    let model = "clock x; int n; process P() { state a, b; init a;
        trans a -> b { guard x > 0 && x < 1; assign n = 1; }; } system P;";
    let run = check_text("m.xta", model, &["-q", "E<> P.b", "--json"]).results()[0]["run"].take();
    assert_eq!(run["steps"][0], json!({"delay": "1/2", "until": "1/2"}));
    assert_eq!(run["steps"][1]["changes"], json!({"n": "1"}));
    assert_eq!(
        run["last"],
        json!({"locations": {"P": "b"}, "variables": {"n": "1"}, "clocks": {"x": "1/2"}})
    );
}

#[test]
fn a_bad_query_does_not_stop_the_others() {
    let output = check(&["examples/fischer.tck", "-q", "E<> P1.sc", "-q", "E<> P1.cs", "--json"]);
    let results = output.results();
    assert_eq!(
        (&results[0]["verdict"], &results[1]["verdict"]),
        (&json!("error"), &json!("satisfied"))
    );
    assert_eq!(output.status, Some(2));
    assert!(output.stderr.contains("E<> P1.sc"), "{}", output.stderr);
}

#[test]
fn bad_input_is_shown_with_its_line() {
    let output =
        check_text("m.tck", "system:s\nprocess:P\nlocation:Q:a{initial:}\n", &["-q", "E<> true"]);
    assert!(
        output.stderr.contains("m.tck:3:10") && output.stderr.contains("location:Q:a"),
        "{}",
        output.stderr
    );
    assert_eq!((output.status, output.stdout.as_str()), (Some(2), ""));
    assert_eq!(check(&["examples/missing.tck", "-q", "E<> true"]).status, Some(2));
    assert_eq!(check(&["examples/fischer.tck"]).status, Some(2));
}

#[test]
fn a_run_time_error_comes_with_its_run() {
    let model = "int[0, 2] n; clock x;\nprocess P() { state a; init a; trans a -> a { guard x >= 3; assign n++, x = 0; }; } system P;";
    let output = check_text("m.xta", model, &["-q", "A[] n < 9", "--json"]);
    let result = &output.results()[0];
    assert_eq!(result["reason"], "`n` would become 3, outside its range 0 to 2");
    assert_eq!(
        (&result["place"]["line"], &result["run"]["ending"]["kind"]),
        (&json!(2), &json!("error"))
    );
    assert_eq!(result["run"]["steps"][4]["until"], "9");
    assert_eq!(output.status, Some(2));
}

#[test]
fn a_loop_that_does_not_end_is_refused() {
    let model = "system:s\nevent:e\nprocess:P\nlocation:P:a{initial:}\nedge:P:a:a:e{do: while 1 do nop end}";
    let output = check_text("m.tck", model, &["-q", "A[] true"]);
    assert!(
        output.status == Some(2) && output.stderr.contains("does not end"),
        "{}",
        output.stderr
    );
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let text = std::fs::read_to_string(Path::new(ROOT).join("examples/fischer.tck")).unwrap();
    let windows = format!("\u{feff}# é 時計\r\n{}", text.lines().collect::<Vec<_>>().join("\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", text.as_bytes()].concat();
    for content in [windows.into_bytes(), utf16, latin1] {
        assert_eq!(check_text("m.tck", content, &["-q", MUTEX]).status, Some(1));
    }
}

fn assert_cut_short(output: &Output, reason: &str) {
    let results = output.results();
    assert_eq!(
        (&results[0]["verdict"], &results[0]["reason"]),
        (&json!("unknown"), &json!(reason))
    );
    assert_eq!(results[1]["verdict"], "satisfied");
    assert_eq!((output.status, output.stderr.as_str()), (Some(3), ""));
}

#[test]
fn limits_keep_the_verdicts_already_reached() {
    let queries = ["-q", "A[] a + b + c + d >= 0", "-q", "E<> a == 2", "--json"];
    for (limit, reason) in [
        ("--time-limit=2", "the time limit was reached"),
        ("--memory-limit=60MB", "the memory limit was reached"),
    ] {
        assert_cut_short(&check_text("m.xta", HUGE, &[&queries[..], &[limit]].concat()), reason);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_verdicts_already_reached() {
    use std::io::{BufRead, BufReader, Read};

    // The clock gives the second query a search of its own, so the first is printed before it ends.
    let folder = folder_with("m.xta", format!("clock x; {HUGE}"));
    let mut child = command(
        folder.path(),
        &["m.xta", "-q", "A[] a < 0", "-q", "A[] a + b + c + d >= 0 || x < 5"],
    )
    .spawn()
    .unwrap();
    let (mut stdout, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut text).unwrap();
    let kill = Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status();
    assert!(kill.unwrap().success());
    stdout.read_to_string(&mut text).unwrap();
    assert!(
        text.starts_with("violated") && text.contains("unknown") && text.contains("interrupted"),
        "{text}"
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
