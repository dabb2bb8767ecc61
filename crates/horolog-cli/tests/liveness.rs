//! Queries about infinite runs, and `translate`, from the command line.

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const PUMP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/pump.tck");
const SERVED: &str = r#"ltl G("Pump.asked" -> F "Pump.running")"#;

/// A folder with these files, to run in.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn horolog(folder: &TempDir, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_horolog"));
    command.current_dir(folder).args(arguments).output().unwrap()
}

/// The result of one query.
fn check(folder: &TempDir, model: &str, query: &str, options: &[&str]) -> Value {
    let output = horolog(folder, &[&["check", model, "--json", "-q", query], options].concat());
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["results"][0].take()
}

/// The verdict, which has to be the same however it is sought.
fn verdict(folder: &TempDir, model: &str, query: &str, options: &[&str]) -> Value {
    let default = check(folder, model, query, options)["verdict"].take();
    for choice in [
        "--emptiness=couvreur",
        "--emptiness=ndfs",
        "--emptiness=ufscc",
        "--divergence=clock",
        "--divergence=guess",
        "--divergence=acceptance",
        "--decompose=on",
        "--decompose=off",
        "--no-subsumption",
    ] {
        let result = check(folder, model, query, &[options, &[choice]].concat());
        assert_eq!(result["verdict"], default, "{query} with {choice}");
    }
    default
}

/// One location with this invariant, and a loop on it.
fn looping(invariant: &str, edge: &str) -> String {
    format!(
        "clock x, y; process P() {{ state a {{ {invariant} }}; init a; trans a -> a {{ {edge} }}; }} system P;"
    )
}

/// Places with their tokens, and transitions with their input and output places.
fn net(places: &[(&str, u32)], transitions: &[(&str, &[&str], &[&str])]) -> String {
    let mut text = String::new();
    for (id, tokens) in places {
        text += &format!(
            "<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>"
        );
    }
    for &(id, inputs, outputs) in transitions {
        text += &format!("<transition id='{id}'/>");
        let arcs = inputs.iter().map(|&from| (from, id)).chain(outputs.iter().map(|&to| (id, to)));
        for (index, (from, to)) in arcs.enumerate() {
            text += &format!("<arc id='{id}-{index}' source='{from}' target='{to}'/>");
        }
    }
    format!(
        "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/ptnet'><page id='g'>{text}</page></net></pnml>"
    )
}

#[test]
fn each_query_has_its_own_rule_for_zeno_runs() {
    let (here, leads_to) = (folder(&[]), "Pump.asked --> Pump.running");
    assert_eq!(verdict(&here, PUMP, SERVED, &[]), "satisfied");
    assert_eq!(verdict(&here, PUMP, SERVED, &["--zeno", "include"]), "violated");
    assert_eq!(verdict(&here, PUMP, leads_to, &[]), "violated");
    assert_eq!(verdict(&here, PUMP, leads_to, &["--zeno", "exclude"]), "satisfied");
    assert_eq!(check(&here, PUMP, SERVED, &[])["warning"], Value::Null);
}

#[test]
fn idling_counts_for_formulas_and_not_for_buchi() {
    let here = folder(&[("idle.xta", &looping("true", "guard x < 0;"))]);
    assert_eq!(check(&here, "idle.xta", r#"ltl F !"P.a""#, &[])["run"]["ending"]["kind"], "idle");
    assert_eq!(verdict(&here, "idle.xta", r#"psl {"P.a"[*]; "P.a"}[]=> "P.a""#, &[]), "satisfied");
    let buchi = check(&here, "idle.xta", "buchi P.a", &[]);
    assert_eq!((&buchi["verdict"], &buchi["warning"]), (&json!("violated"), &Value::Null));
}

#[test]
fn the_loop_of_a_witness_takes_time() {
    let run = &check(&folder(&[]), PUMP, "buchi Sensor.busy", &[])["run"];
    assert_eq!(run["ending"]["fixed_delays"], true);
    let cycle =
        &run["steps"].as_array().unwrap()[run["ending"]["start"].as_u64().unwrap() as usize..];
    assert!(cycle.iter().any(|step| step["delay"].is_string()), "{run}");
}

#[test]
fn time_stands_still_in_many_ways() {
    for (invariant, edge, diverges) in [
        ("x <= 1", "assign x = 0;", true),
        ("x <= 1", "", false),
        ("x <= 0", "assign x = 0;", false),
        ("true", "guard x == 0; assign x = 0;", false),
        ("x <= 3", "assign x = 3;", false),
        ("x <= 3", "assign x = 2;", true),
        ("x <= 3 && y <= 3", "assign x = y, y = x;", false),
        ("true", "guard x - y <= 0; assign y = 0;", false),
        ("x <= 1 && x' == 0", "", true),
    ] {
        let here = folder(&[("loop.xta", &looping(invariant, edge))]);
        let expected = if diverges { "satisfied" } else { "violated" };
        assert_eq!(verdict(&here, "loop.xta", "buchi P.a", &[]), expected, "{invariant}; {edge}");
        assert_eq!(verdict(&here, "loop.xta", "buchi P.a", &["--zeno", "include"]), "satisfied");
    }
}

#[test]
fn a_model_without_divergent_runs_gets_a_warning() {
    for (edge, ending) in [("guard x > 2;", "timelock"), ("", "loop")] {
        let here = folder(&[("stuck.xta", &looping("x <= 1", edge))]);
        let result = check(&here, "stuck.xta", "ltl 0", &[]);
        assert_eq!(result["verdict"], "satisfied");
        assert_eq!(result["warning"]["run"]["ending"]["kind"], ending);
        let output =
            horolog(&here, &["check", "stuck.xta", "-q", "A<> false", "--zeno", "exclude"]);
        assert!(String::from_utf8_lossy(&output.stdout).contains("warning: the model has no run"));
    }
}

#[test]
fn more_predicates_and_clocks_than_colours() {
    let model = "clock x[40]; int[0, 39] n; process P() { state a; init a; trans a -> a { \
                 guard x[n] <= 50; assign x[n] = 0, n = (n + 1) % 40; }; } system P;";
    let here = folder(&[("round.xta", model)]);
    let all: Vec<_> = (0..40).rev().map(|value| format!("n == {value}")).collect();
    let query = format!("buchi {}", all.join(", "));
    for (query, expected) in [(query.clone(), "satisfied"), (query + ", n < 0", "violated")] {
        for options in [&[][..], &["--divergence", "acceptance"]] {
            assert_eq!(check(&here, "round.xta", &query, options)["verdict"], expected);
        }
    }
}

#[test]
fn a_claim_may_have_any_acceptance() {
    let claim = |condition| {
        format!(
            "\u{feff}HOA: v1\r\nStart: 0\r\nAP: 2 \"Pump.asked\" \"Pump.running\"\r\nAcceptance: 2 {condition}\r\n\
             --BODY--\r\nState: 0 [0] 0 {{0}} [1] 0 {{1}} [!0&!1] 0\r\n--END--\r\n"
        )
    };
    let here =
        folder(&[("a.hoa", &claim("Inf(0) & Fin(1)")), ("b.hoa", &claim("Fin(0) & Fin(1)"))]);
    assert_eq!(verdict(&here, PUMP, r#"never "a.hoa""#, &[]), "satisfied");
    assert_eq!(verdict(&here, PUMP, r#"never "b.hoa""#, &[]), "violated");
}

#[test]
fn errors_point_into_the_formula_or_the_file() {
    let claim = "HOA: v1\nStart: 0\nAP: 1 \"Pump.gone\"\nAcceptance: 0 t\n--BODY--\nState: 0 [0] 0\n--END--";
    let here = folder(&[("name.hoa", claim), ("cut.hoa", "HOA: v1\nStart: x")]);
    for (query, file, line, column) in [
        (r#"ltl G("Pump.idle" U )"#, "query 1", 1, 21),
        (r#"ltl G "x > 3""#, "query 1", 1, 8),
        (r#"never "name.hoa""#, "name.hoa", 3, 8),
        (r#"never "cut.hoa""#, "cut.hoa", 2, 8),
        (r#"never "missing.hoa""#, "query 1", 1, 7),
    ] {
        let result = check(&here, PUMP, query, &[]);
        assert_eq!(result["verdict"], "error", "{query}");
        assert_eq!(
            result["place"],
            json!({ "file": file, "line": line, "column": column }),
            "{query}"
        );
    }
}

#[test]
fn a_dead_marking_repeats_for_ever() {
    // The weights of 2 make `b` outgrow the bits that it starts with.
    let here =
        folder(&[("n.pnml", &net(&[("a", 21), ("b", 0)], &[("t", &["a", "a"], &["b", "b"])]))]);
    assert_eq!(
        verdict(&here, "n.pnml", r#"ltl FG "a == 1 && b == 20 && deadlock""#, &[]),
        "satisfied"
    );
    assert_eq!(verdict(&here, "n.pnml", "buchi true", &[]), "violated");
    let result = check(&here, "n.pnml", r#"ltl GF "enabled(t)""#, &[]);
    assert_eq!(result["run"]["ending"]["kind"], "dead");
    assert_eq!(result["run"]["steps"].as_array().unwrap().len(), 10);
}

#[test]
fn endless_work_ends_at_a_limit() {
    let here = folder(&[("n.pnml", &net(&[("a", 0)], &[("t", &[], &["a"])]))]);
    for query in [r#"ltl G "a >= 0""#, "buchi a < 0", r#"ltl !G("a > 1" -> X[40] "a > 2")"#] {
        let result = check(&here, "n.pnml", query, &["--time-limit", "0.2"]);
        assert_eq!(result["verdict"], "unknown", "{query}");
    }
    let output = horolog(&here, &["translate", "G(a -> X[40] b)", "--time-limit", "0.2"]);
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn a_translated_formula_serves_as_a_claim() {
    let here = folder(&[]);
    let output = horolog(&here, &["translate", &format!("!{}", &SERVED[4..])]);
    std::fs::write(here.path().join("claim.hoa"), output.stdout).unwrap();
    assert_eq!(verdict(&here, PUMP, r#"never "claim.hoa""#, &[]), "satisfied");
    assert_eq!(verdict(&here, PUMP, r#"never "claim.hoa""#, &["--zeno", "include"]), "violated");
    assert!(horolog(&here, &["translate", "a U b", "--to", "dot"]).stdout.starts_with(b"digraph"));
    let output = horolog(&here, &["translate", "a U"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("formula:1:4"));
}

#[test]
fn a_wide_net_is_counted_exactly_while_goals_are_met_on_the_way() {
    let names: Vec<_> =
        (0..15).map(|i| ["on", "off", "t"].map(|kind| format!("{kind}{i}"))).collect();
    let names: Vec<_> = names.iter().map(|all| all.each_ref().map(String::as_str)).collect();
    let places: Vec<_> = names.iter().flat_map(|&[on, off, _]| [(on, 1), (off, 0)]).collect();
    let transitions: Vec<_> = names.iter().map(|all| (all[2], &all[..1], &all[1..2])).collect();
    let here = folder(&[("n.pnml", &net(&places, &transitions))]);
    for threads in ["1", "4"] {
        let options = ["-q", "E<> deadlock", "--threads", threads, "--reductions", "off"];
        let result = check(&here, "n.pnml", "A[] on0 + off0 == 1", &options);
        assert_eq!(result["verdict"], "satisfied");
        assert_eq!(result["stats"]["stored"], 1 << 15);
    }
}

#[test]
fn the_end_of_a_run_reads_only_what_still_matters() {
    let model = "int a[2]; int[0, 2] i; \
                 process P() { state s; init s; trans s -> s { guard i < 2; assign i++; }; } system P;";
    let here = folder(&[("index.xta", model)]);
    assert_eq!(verdict(&here, "index.xta", r#"ltl "a[i] == 0" & G "i <= 2""#, &[]), "satisfied");
}

#[test]
fn a_hard_condition_at_the_end_of_a_run_heeds_the_limit() {
    let pairs: String = (0..30).map(|i| format!("(Fin({i}) | Inf({i})) & ")).collect();
    let loops: String = (0..30).map(|i| format!("[t] 0 {{{i}}}\n")).collect();
    let claim = format!(
        "HOA: v1\nStart: 0\nAP: 1 \"P.a\"\nAcceptance: 32 {pairs}(Fin(30) & Inf(31) | Fin(31) & Inf(30))\n\
         --BODY--\nState: 0\n{loops}[t] 0 {{30 31}}\n[!0] 0 {{30}}\n--END--\n"
    );
    let model = "process P() { state a; init a; } system P;";
    let here = folder(&[("idle.xta", model), ("hard.hoa", &claim)]);
    let result = check(&here, "idle.xta", r#"never "hard.hoa""#, &["--time-limit", "0.5"]);
    assert_eq!(result["verdict"], "unknown");
}

#[test]
fn a_quick_loop_need_not_outlast_the_largest_constant() {
    let model = "clock x, y; process P() { state s { y <= 30000 }, a { x <= 2 }; init s; trans \
                 s -> a { assign x = 1; }, a -> a { }, a -> a { guard x == 2; assign x = 1; }; } system P;";
    let here = folder(&[("quick.xta", model)]);
    let result = check(&here, "quick.xta", "buchi P.a", &["--time-limit", "20"]);
    assert_eq!(result["verdict"], "satisfied");
    assert!(result["run"]["steps"].as_array().unwrap().len() < 20);
}

#[test]
fn an_endless_part_does_not_starve_the_others() {
    let transitions: [(_, &[_], &[_]); 2] = [("t", &["p"], &["p", "q"]), ("u", &["p"], &["p"])];
    let here = folder(&[("n.pnml", &net(&[("p", 1), ("q", 0)], &transitions))]);
    let options = ["--decompose", "on", "--threads", "1", "--time-limit", "20"];
    let result = check(&here, "n.pnml", r#"ltl G "p == 1" & F "q > 0""#, &options);
    assert_eq!(result["verdict"], "violated");
}

#[test]
fn the_look_for_some_run_gets_its_whole_ration() {
    let model = "clock x; int[0, 9000] n; process P() { state a { x <= 1 }; init a; \
                 trans a -> a { guard n < 9000; assign n++; }; } system P;";
    let result = check(&folder(&[("long.xta", model)]), "long.xta", r#"ltl "n == 0""#, &[]);
    assert!(result["warning"].is_object());
}

#[test]
fn the_run_of_a_net_shows_transitions_and_places() {
    let here = folder(&[("n.pnml", &net(&[("a", 1), ("b", 0)], &[("t", &["a"], &["b"])]))]);
    let output = horolog(&here, &["check", "n.pnml", "-q", r#"ltl G "b == 0""#]);
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("start  a = 1, b = 0\n      1  t\n") && !text.contains("net"), "{text}");
}
