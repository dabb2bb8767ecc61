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
