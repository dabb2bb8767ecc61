//! Models whose answers are known, each aimed at one way to get a decomposition wrong.

use horolog_model::pita::{Automaton, Query};
use horolog_model::{FileId, Sources};
use horolog_polita::{Answer, Failure, Options, check, full_stacks, picture};
use horolog_read::{QueryText, pita};
use horolog_search::{Budget, Limit};

const CLOCKS: &str = "clock x level 1; clock y level 2;";

fn read(model: &str, query: &str) -> (Automaton, Query) {
    let document = pita::read(FileId(0), model).unwrap();
    let mut sources = Sources::default();
    let file = sources.add("query", query);
    let query = document.query(&QueryText::whole(&sources, file)).unwrap();
    (document.automaton, query)
}

#[track_caller]
fn expect(model: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let (automaton, query) = read(model, text);
        for reductions in [true, false] {
            let options = Options { reductions, ..Options::default() };
            let got = match check(&automaton, &query, &options, &Budget::default()).answer.unwrap()
            {
                Answer::Verdict { holds, .. } => holds.to_string(),
                Answer::Parameters(set) => set.to_string(),
                Answer::Language(language) => language.to_string(),
            };
            assert_eq!(got, *expected, "{text}");
        }
    }
}

/// The example A2 of Bérard and others.
#[test]
fn the_two_level_example_of_the_paper() {
    let model = format!(
        "{CLOCKS} state p level 1 initial; state q level 2; state r level 2 final;
         p -> p on a when x^2 - x - 1 > 0 do x := 0;  p -> q on a when x^2 - x - 1 <= 0;
         q -> r on b when (2*x - 1)*y^2 - 1 > 0;      r -> q on c when y + x^2 - 5 <= 0;"
    );
    expect(
        &model,
        &[
            ("language", "0: a->1; 1: a->1 b->2; 2*: c->3; 3: b->2"),
            ("accepts \"a a b c b\"", "true"),
            ("accepts \"a b c\"", "false"),
            ("E<> r && x == 1.2 && y == 0.97", "true"),
            ("E<> r && x == 1.2 && y <= 0.8451", "false"),
            ("E<> r && x == 1.2 && y <= 0.8452", "true"),
            ("E<> r && x == 1.2 && y == 3.56 && !deadlock", "true"),
            ("E<> r && x == 1.2 && y > 3.56 && !deadlock", "false"),
            ("E<> r && x <= 1/2", "false"),
        ],
    );
}

/// The example A3 of the same paper.
#[test]
fn the_three_level_example_has_sixteen_nodes() {
    let model = format!(
        "{CLOCKS} clock z level 3; state p level 1 initial; state q level 2; state r level 3;
         p -> q when 0 < x < 1; q -> r when x^2 + y^2 < 1; r -> p when x^2 + y^2 + z^2 >= 1;"
    );
    let (automaton, query) = read(&model, "A[] true");
    let (options, budget) =
        (Options { reductions: false, ..Options::default() }, Budget::default());
    let work = check(&automaton, &query, &options, &budget).work;
    assert_eq!((work.nodes.stored, work.stacks), (16, 4));
    let (_, query) = read(&model, "A[] !deadlock");
    assert_eq!(full_stacks(&automaton, &query, &budget), Ok(1 + 7 + 33));
}

#[test]
fn the_rocket_of_the_paper_lands_for_every_gravity() {
    let model = format!(
        "param g in [7, 10]; param h in [-3, -1]; {CLOCKS}
         state up level 1 initial; state burn level 2; state down level 2; up -> burn;
         burn -> down when g*x^2 + 2*g*x*y + h*y^2 == 200 && 0 < g*x + h*y < 1/2;"
    );
    expect(&model, &[("forall g. exists h. E<> down", "true")]);
}

#[test]
fn a_nullified_resultant_still_cuts_its_stack() {
    let model = format!(
        "{CLOCKS} clock z level 3; clock w level 4;
         state a level 3 initial; state b level 4; state c level 4; a -> b;
         b -> c when x*w^2 + 2*w == z && y*w^2 + 5*w == 3;"
    );
    expect(&model, &[("E<> c", "true"), ("A[] (c imply z == 6/5)", "true")]);
}

#[test]
fn tangents_dropped_degrees_and_shared_factors() {
    let model = format!("{CLOCKS} state a level 1 initial; state b level 2; a -> b;");
    expect(
        &model,
        &[
            ("E<> x^2 + y^2 <= 3 && (x + y)^2 >= 6", "true"),
            ("E<> x^2 + y^2 <= 3 && (x + y)^2 > 6", "false"),
            ("E<> (x^3 - 5)^2 + (y^2 - x)^2 <= 0", "true"),
            ("E<> x^2 == 3 && (x^2 - 3)*y^2 + y == x", "true"),
            ("E<> x^2 == 3 && (x^2 - 3)*y > 1", "false"),
            ("E<> (y - x)*(y^2 - 2) == 0 && (y - x)*(x*y - 1) == 0 && x != y", "true"),
            ("E<> (y^3 - x)^2*(y + 1) < 0", "false"),
        ],
    );
}

#[test]
fn sets_of_parameter_values() {
    let body = "clock x level 1; state a level 1 initial;";
    expect(
        &format!("param p; {body}"),
        &[
            ("E<> x^2 + p^2 == p + 1", "[~-0.618034, ~1.618034]"),
            (
                "E<> p*x == 1 || 2*p + 3 < 0 || 3*p + 1 == 0",
                "(-inf, -3/2) u [-1/3, -1/3] u (0, inf)",
            ),
            ("E<> (3*p - 1)*(p^2 - 2) == 0 && p > 0", "[1/3, 1/3] u [~1.414214, ~1.414214]"),
            ("E<> x < 0", "none"),
            ("true", "(-inf, inf)"),
        ],
    );
    expect(
        &format!("param p in (0, 4]; param q in [0, inf); {body}"),
        &[
            ("E<> x^2 == p && x >= q", "p in (0, 4] && q in [0, root(2, q^2 - p)]"),
            ("E<> p <= x <= 2*q", "p in (0, 4] && q in [p/2, inf)"),
            ("forall p. exists q. E<> x^2 == p && x == q", "true"),
            ("exists q. forall p. E<> x^2 == p && x == q", "false"),
            ("forall p. E<> p <= x <= q", "[4, inf)"),
        ],
    );
}

#[test]
fn a_spent_budget_gives_its_reason() {
    let (automaton, query) = read(&format!("{CLOCKS} state a level 2 initial;"), "E<> y^2 > x");
    let budget = Budget::default();
    budget.stop(Limit::Memory);
    let answer = check(&automaton, &query, &Options::default(), &budget).answer;
    assert_eq!(answer, Err(Failure::Limit(Limit::Memory)));
}

#[test]
fn deferred_updates_may_not_raise_degrees_without_bound() {
    let model = format!(
        "{CLOCKS} clock z level 3; clock w level 4; state a level 1 initial; state b level 4;
         state c level 4; state d level 4; a -> b; b -> c do y := x^200; c -> d do z := y^200;"
    );
    let (automaton, query) = read(&model, "E<> d");
    let answer = check(&automaton, &query, &Options::default(), &Budget::default()).answer;
    assert!(matches!(answer, Err(Failure::Unsupported(_))));
}

#[test]
fn a_picture_marks_the_reachable_cells() {
    let model = format!(
        "{CLOCKS} state a level 1 initial; state b level 2 while x^2 + y^2 < 4; a -> b when x > 0;"
    );
    let picture = picture(&read(&model, "true").0, &Budget::default()).unwrap();
    let inside = &picture.columns[4];
    let states: Vec<_> = inside.cells.iter().map(Vec::len).collect();
    assert_eq!(states, [0, 0, 0, 2, 1, 0, 0]);
    assert!(inside.slices.iter().all(|at| (at.x.hypot(at.curves[2]) - 2.0).abs() < 1e-6));
}
