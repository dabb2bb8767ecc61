//! Which networks count as symmetric, told by how many states they have.

use horolog::{
    Confirmation, Ending, Format, Model, Options, Outcome, RunStep, Verdict, Verification,
};

use crate::campaign::uses_symmetry;

fn check(text: &str, query: &str) -> Outcome {
    let model = Model::parse("model", text, Format::UppaalXta).unwrap();
    let mut options = Options::default();
    options.certify = true;
    let on = model.check([query], &options).remove(0);
    assert!(
        !on.verdict.is_decided() || matches!(on.confirmation, Some(Confirmation::Confirmed(_))),
        "{on:?}"
    );
    (options.reductions, options.certify) = (false, false);
    assert_eq!(on.verdict, model.check([query], &options)[0].verdict, "{text}");
    on
}

/// Four processes that go from `a` to `b` and back.
fn toggles(declarations: &str, there: &str, back: &str, rest: &str) -> String {
    format!(
        "typedef int[0, 3] id_t; {declarations}
        process P(const id_t i) {{ state a, b; init a; trans a -> b {{ {there} }}, b -> a {{ {back} }}; }}
        {rest}"
    )
}

fn is_symmetric(declarations: &str, there: &str, back: &str) -> bool {
    uses_symmetry(&check(&toggles(declarations, there, back, "system P;"), "A[] not deadlock"))
}

#[test]
fn a_query_sets_apart_the_processes_that_it_tells_apart() {
    let stored = |query| check(&toggles("", "", "", "system P;"), query).stats.stored;
    assert_eq!(stored("A[] (sum (i : id_t) P(i).b) <= 4"), 5);
    assert_eq!(stored("A[] forall (i : id_t) P(i).a || P(i).b"), 5);
    assert_eq!(stored("A[] P(0).a || P(0).b || deadlock"), 2 * 4);
    assert_eq!(stored("A[] P(0).a + P(1).a < 3 || deadlock"), 3 * 3);
}

#[test]
fn identities_may_be_stored_compared_and_used_as_indices() {
    assert!(is_symmetric("id_t last;", "assign last = i;", "guard last != i;"));
    assert!(is_symmetric(
        "bool on[id_t]; id_t last;",
        "assign on[i] = 1, last = i;",
        "guard on[last];"
    ));
    assert!(is_symmetric(
        "bool on[4]; int[0, 4] id;",
        "assign on[i] = 1, id = i + 1;",
        "guard on[id - 1];"
    ));
    assert!(!is_symmetric("id_t last;", "assign last = i;", "guard last <= i;"));
    assert!(!is_symmetric("id_t last;", "assign last = (i + last) % 4;", "guard last != i;"));
}

#[test]
fn a_loop_is_symmetric_only_if_its_order_does_not_matter() {
    let with = |body| {
        let function =
            format!("bool on[id_t]; id_t last; bool f() {{ int n = 0; {body} return n > 1; }}");
        is_symmetric(
            &function,
            "assign on[i] = 1, last = i;",
            "guard on[last]; assign on[i] = f();",
        )
    };
    assert!(with("for (j : id_t) on[j] = !on[j];"));
    assert!(with("for (j : id_t) if (on[j]) n++;"));
    assert!(with("for (j : id_t) if (on[j]) return false;"));
    assert!(with("for (j : id_t) { bool was = on[j]; on[j] = !was; }"));
    assert!(!with("for (j : id_t) if (on[j]) last = j;"));
    assert!(!with("for (j : id_t) n = 2 * n + on[j];"));
    assert!(!with("for (j : id_t) if (on[j]) { on[j] = false; break; }"));
    assert!(!with("for (j : id_t) if (on[j]) return j == last;"));
}

#[test]
fn receivers_are_interchangeable_only_if_their_updates_commute() {
    let with = |update| {
        let sender = "process S() { state s; init s; trans s -> s { sync go!; assign n = 0; }; } system S, P;";
        let there = format!("sync go?; assign {update};");
        let text = toggles(
            "broadcast chan go; int[0, 4] n; id_t last;",
            &there,
            "guard last == i || n > 1;",
            sender,
        );
        uses_symmetry(&check(&text, "A[] not deadlock"))
    };
    assert!(with("n++"));
    assert!(with("n = 2"));
    assert!(!with("last = i"));
}

#[test]
fn priorities_and_constants_tell_processes_apart() {
    let instances = "A = P(0); B = P(1); C = P(2); system A < B < C;";
    assert!(!uses_symmetry(&check(&toggles("", "", "", instances), "A[] not deadlock")));
    let waits = |table| format!("const int wait[id_t] = {table}; clock x[id_t];");
    assert!(is_symmetric(&waits("{2, 2, 2, 2}"), "guard x[i] == wait[i];", "assign x[i] = 0;"));
    assert!(!is_symmetric(&waits("{1, 2, 3, 4}"), "guard x[i] == wait[i];", "assign x[i] = 0;"));
}

#[test]
fn processes_may_differ_in_a_committed_start() {
    let text = "process P(const int[0, 2] i) { int[0, 3] v; state boot, a; commit boot; init boot;
        trans boot -> a { assign v = i; }, a -> a { assign v = (v + 1) % 4; }; } system P;";
    let outcome = check(text, "A[] forall (i : int[0, 2]) P(i).v < 4");
    // 7 states before all have started, and the multisets of three values out of four.
    assert_eq!(outcome.stats.stored, 7 + 20);
}

#[test]
fn a_loop_of_a_run_is_repeated_until_each_process_is_back() {
    // The token never returns to the process that had it last, nor to the one before.
    let text = "typedef int[1, 3] id_t; int[0, 3] last, before;
        process P(const id_t i) { state a; init a;
            trans a -> a { guard last != i && before != i; assign before = last, last = i; }; }
        system P;";
    let outcome = check(text, "buchi last != 0");
    assert!(uses_symmetry(&outcome) && outcome.verdict == Verdict::Satisfied);
    let run = outcome.run.unwrap();
    let Ending::Loop { start, .. } = run.ending else { panic!("{:?}", run.ending) };
    let mover = |step: &RunStep| match step {
        RunStep::Action { moves, .. } => Some(moves[0].process.clone()),
        RunStep::Delay { .. } => None,
    };
    let mut movers: Vec<_> = run.steps[start..].iter().filter_map(mover).collect();
    movers.sort();
    assert_eq!(movers, ["P(1)", "P(2)", "P(3)"]);
}

#[test]
fn the_clocks_of_one_process_may_be_interchangeable() {
    let text = "typedef int[0, 2] id_t; clock x[id_t], t;
        process P() { state a { forall (i : id_t) x[i] <= 3 }; init a;
            trans a -> a { select i : id_t; guard x[i] >= 2; assign x[i] = 0; }; } system P;";
    let queries = [
        "A[] not deadlock",
        "E<> t > 7 && forall (i : id_t) x[i] > 2",
        "E[] t < 5",
        "buchi P.a",
        "inf{forall (i : id_t) x[i] < 1 && t > 1}: t",
    ];
    queries.into_iter().for_each(|query| assert!(uses_symmetry(&check(text, query)), "{query}"));
}

#[test]
fn the_checker_rejects_a_permutation_that_is_no_symmetry() {
    // The file exchanges `P(2)` and `P(3)`, which the altered query tells apart.
    let text = toggles("", "", "", "system P;");
    let model = Model::parse("model", &text, Format::UppaalXta).unwrap();
    let mut options = Options::default();
    options.evidence = true;
    let outcome = model.check(["A[] P(1).b + P(0).a < 3"], &options).remove(0);
    let mut file = Vec::new();
    outcome.evidence_file().unwrap().write_to(&mut file).unwrap();
    let verify = |file: &[u8]| model.verify_stream(file, &options, &mut ());
    assert!(matches!(verify(&file), Verification::Accepted { .. }));
    let at = file.windows(4).position(|four| four == b"P(1)").unwrap();
    file[at + 2] = b'2';
    assert!(matches!(verify(&file), Verification::Rejected(why) if why.contains("no symmetry")));
}

#[test]
fn a_value_outside_the_state_can_carry_the_order_of_a_loop() {
    let notes = [
        "typedef struct { bool used; id_t who; } note_t; STORAGE note_t note;
         void put(id_t v) { note.who = v; }
         id_t read(note_t &n) { return n.who; } id_t get() { return read(note); }",
        "STORAGE id_t note[2]; int[0, 1] at = 1;
         void put(id_t v) { note[1] = v; } id_t get() { return note[at]; }",
    ];
    for (note, storage) in notes.into_iter().flat_map(|note| [(note, ""), (note, "meta")]) {
        let text = format!(
            "typedef int[0, 2] id_t; id_t own, next[id_t]; int[0, 2] phase; {}
            void link() {{ put(own); for (j : id_t) {{ next[j] = get(); put(j); }} }}
            process P(const id_t i) {{ state a, b, c; init a; trans
                a -> b {{ guard phase == 0; assign own = i, phase = 1; }},
                b -> c {{ assign link(), phase = 2; }}; }}
            system P;",
            note.replace("STORAGE", storage)
        );
        let model = Model::parse("model", &text, Format::UppaalXta).unwrap();
        for linked in ["exists (j : id_t) next[j] == j", "forall (j : id_t) next[j] != j"] {
            let outcome =
                &model.check([&format!("E<> phase == 2 && {linked}")], &Options::default())[0];
            assert_eq!(outcome.verdict, Verdict::Satisfied, "{linked} in {text}");
        }
    }
}

/// Asserts that the default search meets a run-time error.
fn assert_fails(text: &str) {
    let model = Model::parse("model", text, Format::UppaalXta).unwrap();
    let outcome = &model.check(["A[] true"], &Options::default())[0];
    assert!(matches!(outcome.verdict, Verdict::Error(_)), "{text}");
}

#[test]
fn invariants_that_may_fail_or_be_false_keep_their_order() {
    for (refused, bad) in [(0, 1), (1, 0)] {
        let text = format!(
            "int[0, 2] n, m;
            process P(const int[0, 1] i) {{ int[0, 2] w = 2;
                state a {{ n == 0 || (w != {refused} && 1 / (w - {bad}) < 9) }}; init a;
                trans a -> a {{ guard w == 2; assign w = m, m++; }}; }}
            process Q() {{ state a; init a; trans a -> a {{ guard m == 2; assign n = 1; }}; }}
            system P, Q;"
        );
        assert_fails(&text);
    }
}

#[test]
fn a_computed_bound_can_make_an_invariant_false_too() {
    for (first, second) in [(1, 2), (2, 1)] {
        assert_fails(&format!(
                "broadcast chan go; bool u, v; const int T[2] = {{ 5, -1 }};
                process P(const int[0, 1] i) {{ clock x; int[0, 3] k;
                    state a, b, c, w {{ x <= T[k] }}; init a;
                    trans a -> b {{ guard !u; assign u = true, k = {first}; }}, b -> w {{ sync go?; }},
                        a -> c {{ guard !v; assign v = true, k = {second}; }}, c -> w {{ sync go?; }}; }}
                process S() {{ state s, t; init s; trans s -> t {{ guard u && v; sync go!; }}; }}
                system P, S;"
            ));
    }
}
