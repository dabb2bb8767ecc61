//! `horolog convert`, and evidence for Munta, as a user meets them.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status, standard output and standard error.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let command =
        Command::new(env!("CARGO_BIN_EXE_horolog")).current_dir(folder).args(arguments).output();
    let output = command.unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn folder_with(name: &str, model: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), model).unwrap();
    folder
}

fn verdicts(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let report = run(folder, &[&["check", "--json"], arguments].concat()).1;
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let results = report["results"].as_array().unwrap();
    results.iter().map(|result| result["verdict"].as_str().unwrap().to_string()).collect()
}

/// Each query gets this verdict on the model, and on its conversion to each format.
fn keeps(name: &str, model: &str, expected: &[(&str, &str)]) {
    let folder = folder_with(name, model);
    let (folder, (queries, answers)): (_, (Vec<&str>, Vec<&str>)) =
        (folder.path(), expected.iter().copied().unzip());
    fs::write(folder.join("old.q"), queries.join("\n")).unwrap();
    assert_eq!(verdicts(folder, &[name, "old.q"]), answers);
    for new in ["new.muntax", "new.tck", "new.xta"] {
        let (status, _, errors) =
            run(folder, &["convert", name, "old.q", "-o", new, "--write-queries", "new.q"]);
        assert_eq!(status, 0, "{errors}");
        assert_eq!(verdicts(folder, &[new, "new.q"]), answers, "{new}");
    }
}

#[test]
fn functions_loops_records_and_references_are_written_out() {
    let model = "
        typedef struct { int[0,3] item[3]; int[0,3] length; } queue_t;
        queue_t q; int[-9,9] found = -1; int[0,9] bits; int[-3,3] half;
        void push(queue_t &into, int[0,3] value) { into.item[into.length++] = value; }
        int find(int value) {
            for (i : int[0,2]) { if (i >= q.length) break; if (q.item[i] == value) return i; }
            return -1;
        }
        void pop() {
            int i = 0; q.length--;
            while (i < q.length) { q.item[i] = q.item[i + 1]; i++; }
            q.item[i] = 0;
        }
        process P() { state a; init a; trans
            a -> a { select v : int[1,3]; guard q.length < 3 && find(v) < 0; assign push(q, v); },
            a -> a { guard q.length > 0; assign found = find(2), bits = q.item[0] ^ 1,
                                                half = -q.item[0] / 2, pop(); }; }
        system P;";
    keeps(
        "old.xta",
        model,
        &[
            ("E<> q.item[0] == 3 && q.item[1] == 1 && q.item[2] == 2", "satisfied"),
            ("E<> q.length > 1 && q.item[0] == q.item[1]", "violated"),
            ("A[] found < 2", "violated"),
            ("A[] found == 0 imply bits == 3", "satisfied"),
            ("A[] half == -1 imply bits > 1", "satisfied"),
            ("E<> half == -2", "violated"),
        ],
    );
}

#[test]
fn updates_keep_their_order_and_swaps_survive() {
    let model = "
        chan c; int[0,3] a = 1, b = 2, seen; meta int[0,3] passed;
        void swap() { int t = a; a = b; b = t; }
        process S() { state s, t; init s; trans s -> t { sync c!; assign swap(), passed = a; }; }
        process R() { state s, t; init s; trans s -> t { sync c?; assign seen = passed; }; }
        system S, R;";
    keeps(
        "old.xta",
        model,
        &[("A[] R.t imply seen == 2 && b == 1", "satisfied"), ("E<> R.t", "satisfied")],
    );
}

#[test]
fn names_that_a_target_forbids_are_replaced() {
    let model = r#"{"clocks": "end", "vars": "v-1[0:1], state[0:1]", "automata": [
        {"name": "a \"b\" */ é", "initial": 0, "nodes": [{"id": 0, "name": "sync", "invariant": ""}],
         "edges": [{"source": 0, "target": 0, "guard": "end > 1", "label": "", "update": "state := 1"}]}]}"#;
    keeps("old.muntax", model, &[("E<> state == 1 && `v-1` == 0", "satisfied")]);
    let folder = folder_with("old.muntax", model);
    let notes = run(folder.path(), &["convert", "old.muntax", "--to", "tck"]).2;
    assert!(notes.contains("the clock `end` is called `end_2`"), "{notes}");
    assert!(notes.contains("the variable `v-1` is called `v_1`"), "{notes}");
}

#[test]
fn an_xml_model_keeps_its_templates_and_queries_as_xta() {
    let model = r#"<nta><declaration>const int N = 2; // two</declaration>
        <template><name>P</name><parameter>const int[0,N-1] i</parameter><declaration>clock x;</declaration>
        <location id="id0"><label kind="invariant">x &lt;= 2 // soon</label></location>
        <location id="id1"><name>done</name><urgent/></location><init ref="id0"/>
        <transition><source ref="id0"/><target ref="id1"/><label kind="guard">x &gt; i</label>
        <label kind="assignment">// nothing</label></transition></template><system>system P;</system>
        <queries><query><formula>E&lt;&gt; P(0).done and P(1)._id0</formula></query></queries></nta>"#;
    let folder = folder_with("old.xml", model);
    assert_eq!(run(folder.path(), &["convert", "old.xml", "-o", "new.xta"]).0, 0);
    let text = fs::read_to_string(folder.path().join("new.xta")).unwrap();
    assert!(text.contains("process P(const int[0,N-1] i) {"), "{text}");
    assert_eq!(verdicts(folder.path(), &["new.xta"]), ["satisfied"]);
}

#[test]
fn a_refusal_names_the_feature_and_its_place_and_writes_nothing() {
    let edge = |declarations, labels| {
        format!(
            "{declarations}\nprocess P() {{ state a; init a; trans a -> a {{ {labels} }}; }} system P;"
        )
    };
    for (model, message) in [
        (edge("clock x, y;", "guard x - y < 1;"), "Munta cannot compare two clocks"),
        (edge("clock x;", "assign x = 2;"), "Munta can set a clock only to 0"),
        (edge("urgent broadcast chan c;", "sync c!;"), "Munta has no urgent channels"),
        (edge("int[0,2] n;", "assign n++;"), "would lose this run-time error"),
        (edge("int n; void f() { while (true) n = 1; }", "assign f();"), "too large"),
    ] {
        let folder = folder_with("old.xta", &model);
        let (status, _, errors) = run(folder.path(), &["convert", "old.xta", "-o", "new.muntax"]);
        assert!(status == 3 && errors.contains(message) && errors.contains("old.xta:"), "{errors}");
        assert!(!folder.path().join("new.muntax").exists());
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let model = "process P() { state a; init a; } system P;";
    let folder = folder_with("old.xta", model);
    assert_eq!(run(folder.path(), &["convert", "old.xta", "-o", "old.xta"]).0, 2);
    assert_eq!(fs::read_to_string(folder.path().join("old.xta")).unwrap(), model);
}

#[test]
fn evidence_for_munta_is_three_files_or_a_reason() {
    let model = "clock x; process P() { state a { x <= 3 }, b; init a;
        trans a -> a { guard x >= 1; assign x = 0; }, a -> b { guard x > 3; }; } system P;";
    let folder = folder_with("m.xta", model);
    let options = ["check", "m.xta", "--evidence", "out", "--evidence-format", "munta"];
    let queries = ["-q", "E<> P.b", "-q", "A[] not deadlock", "-q", "E<> P.a"];
    let (status, out, notes) = run(folder.path(), &[&options[..], &queries].concat());
    assert_eq!(status, 1);
    assert!(out.contains("no evidence: query 3:1:1: Munta checks only"), "{out}");
    assert!(notes.contains("`-i 3 -dc`") && notes.contains("only just after a step"), "{notes}");
    let words = [42, 1, 2, 0, 1, 0, 1, 1, 1, 1, 1].map(i64::to_be_bytes).concat();
    assert_eq!(fs::read(folder.path().join("out/m-2.cert")).unwrap(), words);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 6);
}
