//! Progress, cancellation and shared searches, through the library.

use horolog::pita::Step;
use horolog::{
    Cancel, Format, Model, Observer, Options, Outcome, Progress, Queries, Verdict, Verification,
};

fn counters(modulus: u32) -> Model {
    let text = format!(
        "int a, b, c, d; process P() {{ state s; init s; trans
            s -> s {{ assign a = (a + 1) % {modulus}; }}, s -> s {{ assign b = (b + 1) % {modulus}; }},
            s -> s {{ assign c = (c + 1) % {modulus}; }}, s -> s {{ assign d = (d + 1) % {modulus}; }}; }}
        system P;"
    );
    Model::parse("counters", &text, Format::UppaalXta).unwrap()
}

struct Impatient {
    cancel: Cancel,
    heard: Vec<usize>,
}

impl Observer for Impatient {
    fn progress(&mut self, progress: &Progress) {
        if progress.visited > 1000 {
            self.cancel.cancel();
        }
    }

    fn outcome(&mut self, index: usize, _: &Outcome) {
        self.heard.push(index);
    }
}

#[test]
fn an_observer_sees_progress_and_can_cancel() {
    let (model, options) = (counters(999), Options::default());
    let mut queries = Queries::new(&model);
    ["A[] a + b + c + d >= 0", "E<> b == 1", "E<> nobody"]
        .into_iter()
        .for_each(|query| queries.add(query));
    let mut observer = Impatient { cancel: options.cancel.clone(), heard: Vec::new() };
    let outcomes = queries.check(&options, &mut observer);

    assert_eq!(outcomes[0].verdict, Verdict::Unknown("interrupted".into()));
    assert_eq!(outcomes[1].verdict, Verdict::Satisfied);
    assert!(matches!(&outcomes[2].verdict, Verdict::Error(message) if message.column == 5));
    observer.heard.sort_unstable();
    assert_eq!(observer.heard, [0, 1, 2]);
}

#[test]
fn a_large_search_gives_the_same_on_any_number_of_threads() {
    let model = counters(16);
    for threads in [1, 2, 7] {
        let mut options = Options::default();
        options.threads = std::num::NonZero::new(threads);
        let outcomes =
            model.check(["A[] a < 16", "sup: a + b + c + d", "E<> a + b + c + d == 59"], &options);
        assert_eq!(outcomes[0].verdict, Verdict::Satisfied);
        assert_eq!(outcomes[1].verdict, Verdict::Computed(vec!["60".into()]));
        let last = &outcomes[2].run.as_ref().unwrap().last.variables;
        assert_eq!(last.iter().map(|one| one.value.parse::<i32>().unwrap()).sum::<i32>(), 59);
        // One search has served all three.
        assert!(
            outcomes
                .iter()
                .all(|outcome| outcome.stats.visited == 1 << 16 && outcome.stats.stored == 1 << 16)
        );
    }
}

#[test]
fn a_polynomial_run_has_exact_numbers_and_evidence() {
    let text = "clock x level 1; state a level 1 initial;";
    let (model, options) = (Model::parse("m", text, Format::Pita).unwrap(), Options::default());
    let outcomes = model.check(["E<> x^2 == 2", "A[] x >= 0"], &options);
    let run = outcomes[0].polynomial.as_ref().unwrap().run.as_ref().unwrap();
    let [Step::Delay { from, to, duration, .. }] = &run.steps[..] else { panic!("{run:?}") };
    assert_eq!((from.to_f64(), from.polynomial(), from.interval()), (0.0, None, None));
    assert_eq!((to.to_f64(), duration.as_str()), (std::f64::consts::SQRT_2, "~1.414214"));
    assert_eq!(to.polynomial().unwrap(), ["-2", "0", "1"]);
    assert_eq!(to.interval().unwrap(), ["2828427/2000000", "1767767/1250000"]);

    let verification = model.verify(&outcomes[0].evidence().unwrap(), &options, &mut ());
    assert!(matches!(verification, Verification::Accepted { verdict: Verdict::Satisfied, .. }));
    assert!(outcomes[1].evidence().unwrap_err().contains("all runs"));
}
