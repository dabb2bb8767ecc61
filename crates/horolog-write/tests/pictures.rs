//! What the pictures hold.

use horolog_model::pita::{Column, Language, LanguageState, Picture, Slice, StateId};
use horolog_write::{cells_svg, language_dot};

#[test]
fn parallel_edges_of_a_language_share_an_arrow() {
    let edges = vec![("a".into(), 1), ("b\"".into(), 1)];
    let states = vec![
        LanguageState { accepting: false, edges },
        LanguageState { accepting: true, edges: Vec::new() },
    ];
    let dot = language_dot(&Language { states });
    assert!(dot.contains("0 -> 1 [label=\"a, b\\\"\"];\n  1 [shape=doublecircle];"), "{dot}");
    assert!(language_dot(&Language::default()).contains("no word is accepted"));
}

#[test]
fn cells_are_drawn_by_their_dimension() {
    let model = "clock x level 1; clock y level 2; state a level 2 initial; state b level 2;";
    let automaton = horolog_read::pita::read(Default::default(), model).unwrap().automaton;
    let column = |xs: &[f64], reachable: &[StateId]| Column {
        slices: xs.iter().map(|&x| Slice { x, curves: vec![0.0] }).collect(),
        cells: vec![Vec::new(), reachable.to_vec(), reachable.to_vec()],
    };
    let a = [StateId(0)];
    let columns = vec![column(&[-1.0, 0.0], &[]), column(&[0.0], &a), column(&[0.0, 1.0], &a)];
    let picture = Picture { axes: ["x".into(), "<y>".into()], window: [[-1.0, 1.0]; 2], columns };
    let svg = cells_svg(&automaton, &picture);
    for part in [
        "<circle class=\"point\" cx=\"180.0\" cy=\"140.0\"",
        "<polyline class=\"line\" points=\"180.0,140.0 360.0,140.0\"/>",
        "<polygon class=\"area\" points=\"180.0,140.0 360.0,140.0 360.0,-",
        ">b (unreachable)<",
        ">&lt;y&gt;<",
    ] {
        assert!(svg.contains(part), "{part}\n{svg}");
    }
}
