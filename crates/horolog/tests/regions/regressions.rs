//! Small networks of kinds that random ones meet too seldom.

use horolog::{Divergence, Format, Model, Options, Verdict};

#[test]
fn cuts_that_shift_without_end_are_refused_without_a_long_wait() {
    let mut text = String::from("clock x, y, z;");
    for (name, shifted, other) in [("P", "x", "y"), ("Q", "y", "z"), ("R", "z", "x")] {
        text += &format!(
            "process {name}() {{ state a, b, c; init a; trans
                a -> b {{ guard {shifted} - {other} < 1; }},
                b -> c {{ assign {shifted} = {shifted} + 1; }},
                c -> a {{ assign {other} = {shifted}; }},
                c -> b {{ }}; }}"
        );
    }
    let model = Model::parse("shifts", &(text + "system P, Q, R;"), Format::UppaalXta).unwrap();
    let verdict = &model.check(["E<> P.c"], &Options::default())[0].verdict;
    assert!(matches!(verdict, Verdict::Unsupported(_)), "{verdict:?}");
}

#[test]
fn the_extra_clock_does_not_count_up_to_a_large_constant() {
    let text =
        "clock x; process P() { state a { x < 100000 }; init a; trans a -> a { }; } system P;";
    let mut options = Options::default();
    options.divergence = Divergence::Clock;
    let model = Model::parse("deadline", text, Format::UppaalXta).unwrap();
    let outcome = &model.check(["buchi P.a"], &options)[0];
    assert_eq!(outcome.verdict, Verdict::Violated);
    assert!(outcome.stats.visited < 1_100, "{:?}", outcome.stats);
}

/// A job that has to end soon, beside five that go round with this guard and update.
fn jobs(round: &str) -> Model {
    let text = format!(
        "process Job() {{ clock x; state idle, busy {{ x <= 4 }}, done; init idle;
             trans idle -> busy {{ assign x = 0; }}, busy -> done {{ guard x >= 1; }}; }}
         process Other(const int[1,5] i) {{ clock y; state a, b {{ y <= 4 }}; init a;
             trans a -> b {{ {round} }}, b -> a {{ }}; }}
         system Job, Other;"
    );
    Model::parse("jobs", &text, Format::UppaalXta).unwrap()
}

#[test]
fn cycles_that_take_time_are_no_suspects_where_a_clock_is_bounded() {
    let mut options = Options::default();
    (options.reductions, options.eager_threads) = (false, true);
    options.threads = std::num::NonZero::new(1);
    let check = |round, query| jobs(round).check([query], &options).remove(0);
    let (paced, query) = ("guard y >= 1; assign y = 0;", "Job.busy --> Job.done");
    let (response, all) = (check(paced, query), check(paced, "A[] true"));
    assert_eq!(response.verdict, Verdict::Satisfied);
    assert!(response.stats.visited < 6 * all.stats.visited, "{:?}", [response.stats, all.stats]);
    for zeno in ["guard y > 0; assign y = 0;", "guard y >= 1;", "assign y = 0;"] {
        assert_eq!(check(zeno, query).verdict, Verdict::Violated, "{zeno}");
    }
}
