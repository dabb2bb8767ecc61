//! `--evidence`, `--certify` and `verify` on timed automata and nets.

use serde_json::Value;

use crate::Folder;

const RESPONSE: &str = r#"ltl G("Pump.asked" -> F "Pump.running")"#;

/// Checks the queries on a model, and demands that each is confirmed with this verdict or value.
#[track_caller]
fn confirms(folder: &Folder, model: &str, queries: &[(&str, &str)]) {
    let mut arguments = vec!["check", model, "--certify", "--json"];
    arguments.extend(queries.iter().flat_map(|&(query, _)| ["-q", query]));
    let output: Value = serde_json::from_str(&folder.run(&arguments).stdout).unwrap();
    for (at, &(_, answer)) in queries.iter().enumerate() {
        let result = &output["results"][at];
        assert!(result["verdict"] == answer || result["values"][0] == answer, "{result}");
        assert_eq!(result["confirmed"], true, "{result}");
    }
}

#[test]
fn verify_prints_the_claim_and_what_it_rests_on() {
    let folder = Folder::with(&[]);
    folder
        .run(&["check", "pump.tck", "-q", RESPONSE, "-q", "sup{Pump.asked}: x", "--evidence", "."])
        .shows(0, &["pump-1.evidence", "pump-2.evidence"]);
    let verify = |model, file| folder.run(&["verify", model, file]);
    verify("pump.tck", "pump-1.evidence").shows(0, &["is satisfied", "trusts the translation"]);
    verify("pump.tck", "pump-2.evidence").shows(0, &["sup{Pump.asked}: x is <=5"]);
    verify("lift.tck", "pump-1.evidence").shows(1, &["for another model"]);
    verify("pump.pita", "pump-1.evidence").shows(1, &["for another model"]);
    verify("pump.tck", "pump.tck").shows(1, &["damaged or no evidence"]);
    verify("pump.tck", ".").shows(2, &[]);

    folder
        .run(&["check", "pump.tck", "-q", RESPONSE, "--zeno", "include", "--evidence", "."])
        .shows(1, &[]);
    let output = verify("pump.tck", "pump-1.evidence");
    assert!(!output.shows(0, &["is violated", "Zeno runs count"]).stdout.contains("trusts"));
}

#[test]
fn a_rejection_names_the_state_and_the_step() {
    let folder = Folder::with(&[]);
    folder.run(&[
        "check",
        "pump.tck",
        "-q",
        "E<> Pump.running",
        "-q",
        "A[] Pump.running || true",
        "--evidence",
        ".",
    ]);
    for (file, from, to, reason) in [
        ("pump-1.evidence", "E<> Pump.running", "E<> Sensor.busy", "does not end where"),
        ("pump-2.evidence", " || true", " || Pump.idle", "in the state (Pump.asked, Sensor."),
    ] {
        let bytes = std::fs::read(folder.0.path().join(file)).unwrap();
        let (claim, proof) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap());
        let claim = str::from_utf8(claim).unwrap().replace(from, to);
        std::fs::write(folder.0.path().join(file), [claim.as_bytes(), proof].concat()).unwrap();
        folder.run(&["verify", "pump.tck", file]).shows(1, &["rejected", reason]);
    }
}

#[test]
fn evidence_is_bound_to_the_values_of_constants() {
    let model = "const int N = 2; clock x; process P() { state a { x <= N }; init a; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    folder.run(&["check", "m.xta", "--set", "N=3", "-q", "A[] x < 9", "--evidence", "."]);
    folder.run(&["verify", "m.xta", "m-1.evidence", "--set", "N=3"]).shows(0, &["accepted"]);
    folder.run(&["verify", "m.xta", "m-1.evidence"]).shows(1, &["other values"]);
}

#[test]
fn nets_and_stored_queries_are_confirmed() {
    let folder = Folder::with(&[]);
    for arguments in [&["buffer.pnml", "buffer.q"][..], &["handshake.muntax"], &["crossing.xml"]] {
        let output = folder.run(&[&["check", "--certify"], arguments].concat()).stdout;
        let verdicts = output.lines().filter(|line| !line.starts_with(' ')).count();
        assert!(verdicts > 0 && output.matches("  confirmed by").count() == verdicts, "{output}");
    }
}

#[test]
fn each_case_of_an_acceptance_condition_is_ruled_out() {
    let automaton = |condition| {
        format!(
            "HOA: v1 States: 1 Start: 0 AP: 2 \"Pump.asked\" \"Pump.running\" Acceptance: 2 {condition}
             --BODY-- State: 0 [0] 0 {{0}} [1] 0 {{1}} [!0 & !1] 0 --END--"
        )
    };
    let folder = Folder::with(&[
        ("rabin.hoa", &automaton("(Inf(0) & Fin(1)) | (Inf(1) & Fin(0))")),
        ("streett.hoa", &automaton("(Fin(0) | Inf(1)) & Inf(0)")),
    ]);
    let queries = [(r#"never "rabin.hoa""#, "satisfied"), (r#"never "streett.hoa""#, "violated")];
    confirms(&folder, "pump.tck", &queries);
}

#[test]
fn growth_convergence_and_stopwatches_are_confirmed() {
    let folder = Folder::with(&[
        (
            "beat.xta",
            "clock x, t; process P() { state a { x <= 2 }, b { x <= 3 }; init a;
             trans a -> a { guard x > 1; assign x = 0; }, a -> b {}; } system P;",
        ),
        (
            "drift.xta",
            "clock x, y; process P() { state a { x <= 1 }, b { y < 1 }; init a;
             trans a -> b { guard x == 1 && y < 1; assign x = 0; },
                   a -> a { guard x > 0 && x < 1 && y == x; assign y = 0; },
                   b -> a { guard x > 0; assign y = 0; }; } system P;",
        ),
        (
            "watch.xta",
            "clock x, w; process P() { state run { x <= 2 }, idle { x <= 1 && w' == 0 }; init run;
             trans run -> idle { guard x == 2; assign x = 0; },
                   idle -> run { guard x == 1; assign x = 0, w = 0; }; } system P;",
        ),
    ]);
    confirms(&folder, "beat.xta", &[("sup{P.b}: t", "unbounded"), ("bounds{P.b}: x", "[0, 3]")]);
    confirms(&folder, "drift.xta", &[("buchi P.b", "satisfied")]);
    let queries = [
        ("A[] w <= 2", "satisfied"),
        ("buchi P.idle", "satisfied"),
        ("A[] not deadlock", "satisfied"),
    ];
    confirms(&folder, "watch.xta", &queries);
}
