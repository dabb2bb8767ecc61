//! Runs written by hand: those that prove their query, and each way in which one can fail to.

use horolog_algebra::Stop;
use horolog_evidence::{Claim, Evidence, Proof, Rejection};
use horolog_model::FileId;
use serde_json::{Value, json};

const MODEL: &str = "
    param p in (0, 3];
    clock x level 1;
    clock y level 2;
    state a level 1 initial while x^2 != 5;
    state b level 2 while y <= p;
    state c level 2 final while y > 0;
    a -> b on up when x^2 >= 2;
    b -> c on hit when y^2 == x;
    b -> c do y := 0;
";

fn root(polynomial: &[&str], low: &str, high: &str) -> Value {
    json!({ "root": { "polynomial": polynomial, "interval": [low, high] } })
}

fn wait(clock: &str, until: Value) -> Value {
    json!({ "wait": { "clock": clock, "until": until } })
}

/// Waits for the square root of 2, and then for the square root of that.
fn run() -> Value {
    json!({
        "parameters": { "p": { "rational": "3/2" } },
        "steps": [
            wait("x", root(&["-2", "0", "1"], "1", "2")),
            { "edge": { "number": 1, "name": "a -> b on up" } },
            wait("y", root(&["-2", "0", "0", "0", "1"], "1", "2")),
            { "edge": { "number": 2, "name": "b -> c on hit" } },
        ],
    })
}

fn file(query: &str, claim: Claim, run: Value) -> String {
    let proof = Proof::PitaRun(serde_json::from_value(run).unwrap());
    Evidence::new(MODEL, query.into(), claim, proof).to_json()
}

fn verify(file: &str, model: &str) -> Result<(), Rejection> {
    let document = horolog_read::pita::read(FileId(0), model).unwrap();
    horolog_evidence::pita::verify(&document, &Evidence::read(file, model)?, Stop::NEVER).unwrap()
}

#[track_caller]
fn rejects(file: &str, reason: &str) {
    let Rejection(got) = verify(file, MODEL).unwrap_err();
    assert!(got.contains(reason), "{got}");
}

#[test]
fn one_run_proves_many_claims() {
    for (query, claim) in [
        ("exists p. E<> c && y^4 == 2 && deadlock", Claim::Satisfied),
        ("exists p. E[!deadlock && x*y < 1.7 U final]", Claim::Satisfied),
        ("forall p. A[] !c", Claim::Violated),
        ("accepts \"up hit\"", Claim::Satisfied),
    ] {
        assert_eq!(verify(&file(query, claim, run()), MODEL), Ok(()), "{query}");
    }
}

#[test]
fn a_true_run_does_not_prove_every_claim() {
    for (query, claim, reason) in [
        ("exists p. E<> c && y > 1.2", Claim::Satisfied, "without meeting"),
        ("exists p. E<> c", Claim::Violated, "about all runs"),
        ("forall p. E<> c", Claim::Satisfied, "many values"),
        ("E<> c", Claim::Satisfied, "many values"),
        ("exists p. A<> c", Claim::Satisfied, "shows only"),
        ("exists p. E<> A[] c", Claim::Satisfied, "nested"),
        ("exists p. E[y^3 != 1/2 U c]", Claim::Satisfied, "step 3: the run passes"),
        ("exists p. E[deadlock U c]", Claim::Satisfied, "step 1: the run passes"),
        ("accepts \"up\"", Claim::Satisfied, "spells \"up hit\""),
        ("exists p. E<> d", Claim::Satisfied, "ill-formed"),
    ] {
        rejects(&file(query, claim, run()), reason);
    }
}

#[test]
fn a_changed_run_is_rejected() {
    let rational = |text| json!({ "rational": text });
    for (pointer, value, reason) in [
        ("/parameters", json!({}), "has no value"),
        ("/parameters/p", rational("0"), "outside its range"),
        ("/parameters/p", rational("1/0"), "no integer or fraction"),
        ("/parameters/p", rational("1"), "step 3: the invariant"),
        ("/steps/0", wait("x", rational("3")), "step 1: the invariant"),
        ("/steps/0", wait("x", rational("-1")), "backwards"),
        ("/steps/0", wait("x", rational("7/5")), "step 2: the guard"),
        ("/steps/0", wait("y", rational("2")), "not the clock"),
        ("/steps/0", wait("x", root(&["-2", "0", "1"], "-2", "2")), "exactly one root"),
        ("/steps/0", wait("x", root(&["0"], "1", "2")), "exactly one root"),
        ("/steps/1/edge/number", json!(2), "no edge number 2"),
        ("/steps/2", wait("y", rational("1189207115/1000000000")), "step 4: the guard"),
        ("/steps/3/edge", json!({ "number": 3, "name": "b -> c" }), "target's invariant"),
    ] {
        let mut run = run();
        *run.pointer_mut(pointer).unwrap() = value;
        rejects(&file("exists p. E<> c", Claim::Satisfied, run), reason);
    }
}

#[test]
fn the_file_names_its_format_and_its_model() {
    let good = file("exists p. E<> c", Claim::Satisfied, run());
    assert_eq!(verify(&good, &MODEL.replace('\n', "\r\n")), Ok(()));
    assert!(verify(&good, &MODEL.replace("!= 5", "!= 6")).unwrap_err().0.contains("another model"));
    rejects(&good[..good.len() / 2], "damaged");
    rejects(&good.replace("\"version\": 1", "\"version\": 2"), "version 2");
    rejects(&good.replace("horolog-evidence", "other"), "has the format");
    rejects(&good.replace("pita-run", "lasso"), "unknown variant `lasso`");
}
