//! Small models on which each reduction must pay, or must hold back.

use horolog::{Ending, Format, Model, Options, Outcome, Reduction, RunStep, Usage, Verdict};

use crate::compare::{assert_is_run, unreduced};

fn check(text: &str, query: &str) -> Outcome {
    let model = Model::parse("example", text, Format::UppaalXta).unwrap();
    let outcome = model.check([query], &Options::default()).remove(0);
    outcome.run.iter().for_each(|run| assert_is_run(&model, run, false));
    outcome
}

fn uses(outcome: &Outcome, reduction: Reduction) -> bool {
    outcome.reductions.usage(reduction) == Some(Usage::Used)
}

#[test]
fn tasks_with_one_period_are_released_in_one_order() {
    let text = "
        process Task(const int[1,40] i) { clock x;
            state wait { x <= i }, done { x <= 50 }; init wait;
            trans wait -> done { guard x >= i; }, done -> wait { guard x >= 50; assign x = 0; }; }
        system Task;";
    let outcome = check(text, "A[] not deadlock");
    assert_eq!(outcome.verdict, Verdict::Satisfied);
    assert!(uses(&outcome, Reduction::StubbornSets) && outcome.stats.stored < 2_000);
}

#[test]
fn a_loop_without_delay_does_not_hide_an_error() {
    let text = "
        process Spin() { state a, b; urgent a, b; init a; trans a -> b {}, b -> a {}; }
        process Fail() { int[0,1] n; state a; init a; trans a -> a { assign n++; }; }
        system Spin, Fail;";
    assert!(matches!(check(text, "A[] true").verdict, Verdict::Error(_)));
    assert!(matches!(check(text, "A[] not deadlock").verdict, Verdict::Error(_)));
}

#[test]
fn a_loop_that_a_larger_zone_covers_does_not_hide_a_goal() {
    let text = "
        bool late;
        process Spin() { clock x; state a { x <= 5 }, b; urgent b; init a;
            trans a -> b { guard x >= 5; assign late = true; }, b -> b { guard x >= 5; assign x = 0; }; }
        process Other() { state a, b, c; init a; trans a -> b { guard late; }, b -> c {}; }
        system Spin, Other;";
    assert_eq!(check(text, "E<> Other.c").verdict, Verdict::Satisfied);
}

const WATCHED: &str = "
    broadcast chan tick; int[0,6] ticks; int[0,1] phase;
    process Pulse() { clock x; state on { x <= 2 }; init on;
        trans on -> on { guard x >= 2; sync tick!; assign x = 0, phase = 1 - phase, ticks = (ticks + 1) % 7; }; }
    process Monitor() { clock y; state idle, seen, late; commit seen; init idle;
        trans idle -> seen { sync tick?; }, seen -> idle { guard y <= 1; }, seen -> late { guard y > 1; }; }
    system Pulse, Monitor;";

#[test]
fn a_run_shows_what_slicing_left_out() {
    let outcome = check(WATCHED, "E<> phase == 1");
    assert!(uses(&outcome, Reduction::Slicing));
    let run = outcome.run.unwrap();
    assert_eq!((&*run.last.locations[1].value, &*run.last.variables[0].value), ("late", "1"));
    assert!(matches!(&run.steps[1], RunStep::Action { moves, .. } if moves.len() == 2));
    assert_eq!(check(WATCHED, "A[] phase < 2").stats.stored, 2);
}

#[test]
fn a_loop_goes_on_until_the_sliced_variables_repeat() {
    let outcome = check(WATCHED, "buchi phase == 1");
    assert!(uses(&outcome, Reduction::Slicing));
    let run = outcome.run.unwrap();
    let Ending::Loop { start, .. } = run.ending else { panic!("{:?}", run.ending) };
    let actions = run.steps[start..].iter().filter(|step| matches!(step, RunStep::Action { .. }));
    assert_eq!(actions.count(), 14);

    let long = WATCHED.replace("[0,6]", "[0,20010]").replace("% 7", "% 20011");
    let outcome = check(&long, "buchi phase == 1");
    assert_eq!(outcome.verdict, Verdict::Satisfied);
    assert!(!uses(&outcome, Reduction::Slicing));
}

#[test]
fn a_counter_that_overflows_is_not_sliced() {
    let outcome = check(&WATCHED.replace("(ticks + 1) % 7", "ticks + 1"), "A[] phase < 2");
    assert!(matches!(outcome.verdict, Verdict::Error(_)));
}

#[test]
fn values_that_are_never_read_again_make_no_states() {
    let text = "
        chan pass; int[0,9] post;
        process Send() { state a; init a;
            trans a -> a { select n : int[0,9]; sync pass!; assign post = n; }; }
        process Take() { int[0,9] got; state a, b, c; init a;
            trans a -> b { sync pass?; assign got = post; }, b -> c { guard got > 4; }, c -> a {}; }
        system Send, Take;";
    let outcome = check(text, "A[] Take.a || Take.b || Take.c");
    assert!(uses(&outcome, Reduction::DeadVariables));
    assert_eq!(outcome.stats.stored, 12);
    let model = Model::parse("example", text, Format::UppaalXta).unwrap();
    let plain = model.check(["A[] true"], &unreduced(&Options::default())).remove(0);
    assert_eq!(plain.stats.stored, 21);
    let last = check(text, "E<> Take.c").run.unwrap().last;
    assert!(last.variables.iter().all(|one| one.value.parse::<u8>().unwrap() > 4));
    assert_eq!(last.variables.len(), 2);
}

#[test]
fn a_reset_to_an_identity_gives_way_to_symmetry() {
    let text = "
        typedef int[0,5] id_t; chan ask[id_t], grant[id_t];
        process Client(const id_t i) { state idle, waits, works; init idle;
            trans idle -> waits { sync ask[i]!; }, waits -> works { sync grant[i]?; }, works -> idle {}; }
        process Server() { id_t client; state free, busy; init free;
            trans free -> busy { select i : id_t; sync ask[i]?; assign client = i; },
                  busy -> free { sync grant[client]!; }; }
        system Client, Server;";
    let outcome = check(text, "A[] not deadlock");
    assert_eq!(outcome.verdict, Verdict::Satisfied);
    assert!(uses(&outcome, Reduction::Symmetry) && !uses(&outcome, Reduction::DeadVariables));
}

#[test]
fn evidence_does_without_them() {
    let model = Model::parse("example", WATCHED, Format::UppaalXta).unwrap();
    let mut options = Options::default();
    options.evidence = true;
    let reductions = model.check(["A[] phase < 2"], &options)[0].reductions;
    for reduction in [Reduction::StubbornSets, Reduction::Slicing, Reduction::DeadVariables] {
        assert_eq!(reductions.usage(reduction), Some(Usage::Unused("`verify` cannot check it")));
    }
}

#[test]
fn a_time_lock_in_an_urgent_location_ends_a_run() {
    let text = "
        process Stuck() { clock x; state a { x <= 5 }, b, c; urgent b; init a;
            trans a -> b {}, b -> c { guard x >= 3; }; }
        process Late() { clock y; state a, b; init a; trans a -> b { guard y > 100; }; }
        system Stuck, Late;";
    assert_eq!(check(text, "A<> Stuck.c").verdict, Verdict::Violated);
    assert_eq!(check(text, "Stuck.b --> Stuck.c").verdict, Verdict::Violated);
    assert_eq!(check(text, "E[] not Stuck.c").verdict, Verdict::Satisfied);
}

#[test]
fn an_assignment_that_brings_a_value_back_into_range_stays() {
    let process = |name, label, update| {
        format!(
            r#"{{"name": "{name}", "initial": 0,
            "nodes": [{{"id": 0, "name": "a", "invariant": ""}}, {{"id": 1, "name": "b", "invariant": ""}}],
            "edges": [{{"source": 0, "target": 1, "guard": "", "label": "{label}", "update": "{update}"}}]}}"#
        )
    };
    for (label, update) in [("", "v = k + 2, v = 0"), ("c!", "v = k + 2")] {
        let text = format!(
            r#"{{"clocks": "x", "vars": "v[0:1], k[0:3]", "broadcast": ["c"], "formula": "E<> P.b",
            "automata": [{}, {}]}}"#,
            process("P", label, update),
            process("Q", "c?", "v = 0")
        );
        let model = Model::parse("example", &text, Format::Munta).unwrap();
        assert_eq!(model.check(["E<> P.b"], &Options::default())[0].verdict, Verdict::Satisfied);
    }
}

#[test]
fn a_listener_to_another_channel_makes_no_guard_fail() {
    for between in 60..68 {
        let text = format!(
            "int[0,1] g = 1, k; chan c, pad[{between}], d;
            process Listen() {{ state a, b; commit a; init a;
                trans a -> b {{}}, a -> a {{ sync d?; }}, b -> b {{ sync c?; }}; }}
            process Blink() {{ state a, b, e; commit a, b; init a;
                trans a -> b {{ assign g = 0; }}, b -> e {{ assign g = 1; }}; }}
            process Send() {{ state a; init a;
                trans a -> a {{ guard 1 / g == 1; sync c!; assign k = 1 - k; }}; }}
            process Call() {{ state a; init a; trans a -> a {{ guard k == 1; sync d!; }}; }}
            system Listen, Blink, Send, Call;"
        );
        let model = Model::parse("example", &text, Format::UppaalXta).unwrap();
        for options in [unreduced(&Options::default()), Options::default()] {
            assert_eq!(model.check(["A[] true"], &options)[0].verdict, Verdict::Satisfied);
        }
    }
}
