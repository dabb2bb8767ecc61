//! `horolog simulate`

use crate::Folder;

const LAMP: &str = "clock x; int[0, 2] n;
int twice(int k) { return 2 * k; }
process Lamp() {
    state off, on { x <= 5 }, broken { x <= 7 }; init off;
    trans off -> on { assign x = 0, n++; }, off -> on { assign x = 0; },
        on -> off { guard x > 3; }, on -> broken { guard x == 5; };
}
system Lamp;";

fn folder() -> Folder {
    Folder::with(&[("lamp.xta", LAMP)])
}

#[test]
fn the_prompt_steps_waits_and_goes_back() {
    let script = "1\r\nwait 0.5\np x, twice(n)\n1\nprint x == 4 && !deadlock\nback 2\nforward\n\
        take 1\nb\n2\np deadlock\nhistory\nquit\nnever read";
    let output = folder().feed(&["simulate", "lamp.xta"], script);
    output.shows(
        0,
        &[
            "1  Lamp: on -> off  after (5/2, 9/2]",
            "> p x, twice(n)\n1/2, 2\n",
            "!deadlock\ntrue\n",
            "> back 2\ntime 1/2\n",
            "> forward\ntime 4\n",
            "A time-lock: no step is possible, and only delays in [0, 2].",
            " wait  5, until time 5\n    2  Lamp: on -> broken\n",
        ],
    );
}

#[test]
fn a_wrong_command_changes_nothing() {
    let script = "1\nwiat 1\nwait 6\nwait -1\nwait 1/0\n1 3\n3\np m\nback 0x\nsave lamp.xta\nlist";
    let complaints = [
        "did you mean `wait`?",
        "only a delay in [0, 5] is possible",
        "such as 2, 0.5 or 1/3",
        "step 1 is possible only after a delay in (3, 5]",
        "there is no step 3",
        "expression:1:1",
        "an input of this command",
        "> list\ntime 0\n  Lamp.on\n",
    ];
    folder().feed(&["simulate", "lamp.xta"], script).shows(2, &complaints);
}

#[test]
fn a_seed_repeats_a_walk_and_a_replay_follows_it() {
    let folder = folder();
    let walk =
        |seed| folder.run(&["simulate", "fischer.tck", "--walk", "50", "--seed", seed, "--json"]);
    let (first, other) = (walk("7").stdout, walk("8").stdout);
    assert_eq!(first, walk("7").stdout);
    let run = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap()["run"].take();
    assert_ne!(run(&first), run(&other));
    folder.write("walk.json", &first);
    let replayed = folder.run(&["simulate", "fischer.tck", "--replay", "walk.json", "--json"]);
    assert_eq!(run(&replayed.shows(0, &[]).stdout), run(&first));
}

#[test]
fn a_counterexample_is_replayed_and_tried_on_an_edited_model() {
    let folder = folder();
    let query = ["-q", "E<> Lamp.broken && n == 0"];
    let results =
        folder.run(&[&["check", "lamp.xta", "--json"][..], &query[..], &query[..]].concat());
    folder.write("results.json", &results.stdout);
    // Two edges lead from `off` to `on`, and only one leaves `n` alone.
    let replay = ["simulate", "lamp.xta", "--replay", "results.json", "--result", "2"];
    folder.run(&replay).shows(0, &["end  Lamp.broken, x = 5, n = 0"]);
    folder
        .feed(&[&replay[..], &["--prompt"]].concat(), "back\np Lamp.on")
        .shows(0, &["on\ntrue\n"]);

    folder.write("lamp.xta", &LAMP.replace("x == 5", "x == 4"));
    folder.run(&replay).shows(1, &["step 2 of the run, Lamp: on -> broken, is not possible here"]);
    folder.run(&["simulate", "lamp.xta", "--replay", "lamp.xta"]).shows(2, &["output of --json"]);
}

#[test]
fn an_error_ahead_is_shown_with_its_place() {
    let output = folder().feed(&["simulate", "lamp.xta"], "1\n1\n1\n1\nback\nlist");
    output.shows(0, &["A step from this state fails.", "lamp.xta:5:"]);
    folder().run(&["simulate", "pump.pita", "--walk", "1"]).shows(3, &["cannot be simulated"]);
}

#[test]
fn print_shows_truth_values_and_wholes() {
    let model = "bool b[2]; int bb = 7;
        process P() { clock x; int k = 2; state s; init s; } system P;";
    let script = "p b[1], bb > 3, bb + b[0]\rp b\rp P\rexit\rnever read";
    let shown =
        ["\nfalse, true, 7\n", "p b\nb[0] = false, b[1] = false\n", "\nP.s, P.x = 0, P.k = 2\n"];
    Folder::with(&[("m.xta", model)]).feed(&["simulate", "m.xta"], script).shows(0, &shown);
}

#[test]
fn a_command_needs_its_argument_and_no_other() {
    let output = folder().feed(&["simulate", "lamp.xta"], "take\nhistory 3\nback 0\n0\n?\nlist");
    let complaints = ["expected `take N [DELAY]`", "expected `history`", "from 1 up, found `0`"];
    output.shows(2, &complaints).shows(2, &["> ?\ntake N", "> list\ntime 0\n  Lamp.off"]);
}

#[test]
fn a_run_that_does_not_fit_is_explained() {
    let folder = folder();
    let replay = |model, file| folder.run(&["simulate", model, "--replay", file]);
    let save = |arguments: &[&str]| folder.run(&[&["check", "--json"], arguments].concat()).stdout;
    folder.write("still.json", &save(&["lamp.xta", "-q", "E<> Lamp.off"]));
    replay("crossing.xml", "still.json").shows(1, &["no process in common"]);
    folder.write("pita.json", &save(&["pump.pita", "--only", "1"]));
    replay("crossing.xml", "pita.json").shows(2, &["of a `.pita` model"]);
    folder.write("gate.json", &save(&["crossing.xml"]).replace("Gate", "Bar"));
    replay("crossing.xml", "gate.json").shows(1, &["(approach?)", "has no process `Bar`"]);
    let third = ["simulate", "crossing.xml", "--replay", "gate.json", "--result", "3"];
    folder.run(&third).shows(2, &["there is no result 3; it has 1"]);
}
