//! Small networks of kinds that random ones meet too seldom.

use horolog::{Format, Model, Options, Verdict};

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
