//! What the region graph's random networks leave out: functions, stopwatches, and size.

use std::num::NonZero;

use horolog::{Format, Model, Options, Verdict};

/// The verdicts in one line, with the values of those that are computed.
fn verdicts_with(options: &Options, text: &str, queries: &[&str]) -> String {
    let model = Model::parse("model", text, Format::UppaalXta).unwrap();
    let word = |verdict| match verdict {
        Verdict::Satisfied => "yes".into(),
        Verdict::Violated => "no".into(),
        Verdict::Computed(values) => values.join(","),
        Verdict::Unknown(_) => "unknown".into(),
        Verdict::Unsupported(_) => "unsupported".into(),
        Verdict::Error(_) => "error".into(),
    };
    model
        .check(queries, options)
        .into_iter()
        .map(|outcome| word(outcome.verdict))
        .collect::<Vec<_>>()
        .join(" ")
}

fn verdicts(text: &str, queries: &[&str]) -> String {
    verdicts_with(&Options::default(), text, queries)
}

#[test]
fn a_query_never_reads_a_returned_record_that_is_overwritten() {
    let text = "typedef struct { int a; int b; } R; R r = {1, 2};
        R swap(const R &p) { R t; t.a = p.b; t.b = p.a; return t; }
        int second() { return swap(r).a; }
        int first(R p, int k) { return p.a; }
        bool twice() { return swap(swap(r)).a == 1; }
        process P() { state a; init a; } system P;";
    let queries = [
        "A[] swap(r).a == 2",
        "A[] twice()",
        "A[] swap(swap(r)).a == 1",
        "A[] first(swap(r), second()) == 2",
    ];
    assert_eq!(verdicts(text, &queries), "yes yes unsupported unsupported");
}

#[test]
fn a_query_that_reads_a_real_does_not_burden_the_others() {
    let text = "double d; process P() { state a; init a; trans a -> a { assign d = random(1.0); }; } system P;";
    assert_eq!(
        verdicts(text, &["A[] not deadlock", "E<> d > 0.5", "ltl G \"P.a\""]),
        "yes unsupported yes"
    );
}

#[test]
fn guards_that_share_a_call_see_each_state_anew() {
    let text = "int[0, 9] n; bool low() { return n < 4; }
        process P() { state a, b; init a; trans
            a -> a { select i : int[1, 2]; guard low(); assign n += i; },
            a -> b { guard !low(); }; }
        system P;";
    assert_eq!(verdicts(text, &["bounds{P.b}: n"]), "[4, 5]");
}

#[test]
fn diagonals_take_the_values_that_their_bounds_really_have() {
    let text = "const int far[2] = {3, 900000}; int d; clock x, y;
        process P() { state a { y <= 1 }, b, c; init a; trans
            a -> a { guard d < 3; assign d++, y = 0; },
            a -> b { guard x - y >= d && d == 3; },
            a -> c { guard x - y > far[d % 2]; }; }
        system P;";
    assert_eq!(verdicts(text, &["E<> P.b", "E<> P.c", "sup: d"]), "yes no 3");
}

#[test]
fn a_counter_that_a_partner_changes_is_not_bounded_by_its_guard() {
    let text = "int n; chan c;
        process P() { state a; init a; trans a -> a { sync c!; assign n = 50; }; }
        process Q() { state a; init a; trans a -> a { guard n < 3; sync c?; assign n++; }; }
        system P, Q;";
    assert_eq!(verdicts(text, &["sup: n"]), "51");
}

#[test]
fn stopwatches_give_the_verdicts_that_are_certain() {
    let text = |guard: &str| {
        format!("clock x, y;
        process P() {{ state a {{ x' == 0 && y <= 5 }}, b {{ x <= 3 }}; init a; trans
            a -> b {{ guard {guard}; assign y = 0; }}, b -> a {{ guard x == 3; assign x = 0, y = 0; }}; }}
        system P;")
    };
    let queries = [
        "A[] not deadlock",
        "A<> P.b",
        "E<> P.a && x > 0",
        "E<> P.a && y == 4 && x == 0",
        "sup{P.b}: y",
    ];
    assert_eq!(verdicts(&text("y == 5"), &queries), "yes yes no yes <=3");
    assert_eq!(verdicts(&text("y == 5 && x >= 1"), &queries), "no no no yes none");
}

#[test]
fn a_stopwatch_run_that_only_zones_allow_is_no_verdict() {
    // `x + y = z` always holds, which no zone can say.
    let text = "clock x, y, z;
        process P() { state a { y' == 0 }, b { x' == 0 }; init a; trans a -> b { }; } system P;";
    assert_eq!(
        verdicts(text, &["E<> x == 1 && y == 1 && z == 3", "E<> x == 1 && y == 2 && z == 3"]),
        "unknown yes"
    );
}

#[test]
fn a_wide_broadcast_fits_the_stack_of_every_thread() {
    let text = "broadcast chan c;
        process S() { state a, b; init a; trans a -> b { sync c!; }; }
        process R(const int[1, 9000] i) { state a, b; init a; trans a -> b { sync c?; }; }
        system S, R;";
    let mut options = Options::default();
    (options.threads, options.eager_threads) = (NonZero::new(2), true);
    assert_eq!(verdicts_with(&options, text, &["A[] S.b == R(9000).b"]), "yes");
}

#[test]
fn a_contradiction_is_seen_before_any_choice() {
    let text =
        "clock x, z; process P() { state a; init a; trans a -> a { assign z = 0; }; } system P;";
    let query = "E<> x < 1 && x > 2 && forall (i : int[0, 39]) (x > 100 - i || z > 100 - i)";
    assert_eq!(verdicts(text, &[query]), "no");
}
