//! What becomes of UPPAAL's language.

use horolog_model::CellKind;

use crate::{Model, one_edge, outline};

const DECLARATIONS: &str =
    "clock x, y, z[2]; hybrid clock h; int n, a[3]; bool b; double d; chan c[3];
    const int K[3] = { 4, 5, 6 }; int next(int i) { return (i + 1) % 3; }";

fn edges(labels: &str) -> Vec<String> {
    Model::xta(&one_edge(DECLARATIONS, labels)).edges()
}

#[test]
fn guards_become_bounds_on_differences() {
    for (guard, expected) in [
        ("x >= 3 && 2 > y", "0-x<=-3, y-0<2"),
        ("x == n", "x-0<=n, 0-x<=Negate(n)"),
        ("x + 2 < y - 1", "x-y<-3"),
        ("5 <= x - y", "y-x<=-5"),
        ("x - x < 1 && b", "b"),
        ("b || x < K[1]", "when Not(b) (x-0<5)"),
        ("n > 0 imply x < 1 && y > 2", "when Greater(n 0) (x-0<1, 0-y<-2)"),
        ("b ? x < 1 : x > 2", "when b (x-0<1), when Not(b) (0-x<-2)"),
        ("forall (i : int[0,1]) z[i] <= K[i]", "z[0]-0<=4, z[1]-0<=5"),
        ("z[n] < 1", "z[0]@(n)-0<1"),
        ("a[3] == 1 / 0", "Equal(a[0]@(3) Divide(1 0))"),
        ("x < 2.5", "Real(Real(unsupported 4612811918334230528))"),
    ] {
        assert_eq!(edges(&format!("guard {guard};")), [format!("[{expected}]{{}}")]);
    }
}

#[test]
fn a_quantifier_over_many_values_is_a_loop_unless_it_has_clocks() {
    let text =
        |guard| one_edge("int a[9]; clock x[9];", &format!("guard forall (i : int[0,8]) {guard};"));
    assert_eq!(Model::xta(&text("a[i] > 0")).edges(), ["[Quantified(Greater(a[0]@(P.i) 0))]{}"]);
    assert_eq!(Model::xta(&text("(i < 8 || x[i] < 1)")).edges(), ["[x[8]-0<1]{}"]);
}

#[test]
fn updates_keep_their_order_and_lose_hybrid_clocks() {
    for (update, expected) in [
        ("x = y = 0, n++", "x := y := 0; n Add= 1"),
        ("x = y - 2, y = 1 + x", "x := y + -2; y := x + 1"),
        ("b = n, b |= 2", "b = NotEqual(n 0); b = NotEqual(BitOr(b 2) 0)"),
        ("h = random(3), x = h = 0, h = n++", "x := 0; Sequence(n Add= 1)"),
        ("x = d", "x := unsupported"),
    ] {
        assert_eq!(edges(&format!("assign {update};")), [format!("[]{{{expected}}}")]);
    }
}

#[test]
fn select_folds_its_values_and_drops_dead_copies() {
    let found = edges("select i : int[0,2]; guard b && i != 1; sync c[next(i)]!; assign n = K[i];");
    assert_eq!(found, ["[b]c[1]!{n = 4}", "[b]c[0]!{n = 6}"]);
    // The index may be out of range, and that error must not be lost.
    assert_eq!(edges("guard a[n] == 0 && false;"), ["[Equal(a[0]@(n) 0), 0]{}"]);
}

#[test]
fn rates_stay_for_clocks_and_go_for_hybrid_clocks() {
    let model = Model::xta(
        "clock x; hybrid clock h; bool on;
         process P() { state a { x' == on && h' == 2.5 * h && x <= 3; 1:2 }; init a; } system P;",
    );
    assert_eq!(outline::invariants(&model.document.network), ["x'=on, x-0<=3"]);
    assert_eq!(model.document.network.clocks.len(), 1);
}

#[test]
fn instances_bind_references_values_and_free_parameters() {
    let model = Model::xta(
        "int v[2]; typedef int[1,2] id;
         process T(int &r, const int k, int own) { state a; init a; trans a -> a { assign r = k + own; }; }
         Half(const id i, const bool twice) = T(v[i - 1], twice ? 2 * i : i, 7); Whole = Half(2, true);
         system Half < Whole;",
    );
    let network = &model.document.network;
    let processes: Vec<_> =
        network.processes.iter().map(|p| (p.name.as_str(), p.priority)).collect();
    assert_eq!(
        processes,
        [("Half(1,0)", 0), ("Half(1,1)", 0), ("Half(2,0)", 0), ("Half(2,1)", 0), ("Whole", 1)]
    );
    assert_eq!(model.edges()[1], "[]{v[0] = Add(2 Half(1,1).own)}");
    assert_eq!(model.edges()[4], "[]{v[1] = Add(4 Whole.own)}");
    assert_eq!(network.cells.last().map(|cell| cell.initial), Some(7));
}

#[test]
fn the_default_priority_is_zero() {
    for (order, expected) in
        [("a, c[0] < default < b", [-1, 1, -1, 0]), ("a < c < b", [0, 2, 1, 1])]
    {
        let model = Model::xta(&one_edge(&format!("chan a, b, c[2]; chan priority {order};"), ""));
        let priorities = model.document.network.cells.iter().map(|cell| match cell.kind {
            CellKind::Channel(channel) => channel.priority,
            _ => unreachable!(),
        });
        assert_eq!(priorities.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_path_through_branch_points_is_one_edge() {
    let model = Model::xta(
        "int n; chan c; process P() { state a, b; branchpoint p, q; init a; trans
           a -> p { guard n < 1; assign n = 1; }, p -> a { assign n = 2; probability 0; },
           p -> q { sync c!; }, q -> b { assign n = 3; }; } system P;",
    );
    assert_eq!(model.edges(), ["[Less(n 1)]{n = 1; n = 2}", "[Less(n 1)]c!{n = 1; n = 3}"]);
    assert!(model.document.network.unsupported.is_none());
}

#[test]
fn version_3_passes_variables_by_reference() {
    let model = Model::xta(
        "const N 2, T[2] { 3, 4 }; int u, v; clock x;
         process P(int a, b; const k) { state s; init s; trans s -> s { guard x => N, a == k; assign b := T[1]; }; }
         Q := P(u, v, 1); system Q;",
    );
    assert_eq!(model.edges(), ["[0-x<=-2, Equal(u 1)]{v = 4}"]);
    let ambiguous = "int u; process P(int a) { state s; init s; trans s -> s { assign a := 1; }; }";
    assert_eq!(Model::xta(&format!("{ambiguous} Q := P(u); system Q;")).edges(), ["[]{u = 1}"]);
    assert_eq!(Model::xta(&format!("{ambiguous} Q := P(0); system Q;")).edges(), ["[]{Q.a = 1}"]);
}

#[test]
fn some_features_leave_every_query_unsupported() {
    for (declarations, labels, feature) in [
        ("dynamic Child(int n);", "assign spawn Child(1);", "dynamic processes"),
        ("int n; after_update { n = 1 }", "", "after_update"),
        ("clock x = 2;", "", "does not start at 0"),
        ("double d = random(1);", "", "random numbers"),
        ("clock x; urgent chan c[2]; int n;", "guard x > 1; sync c[n]!;", "urgent channel"),
        ("int n; import \"lib\" { void f(int &r); };", "assign f(n);", "external function"),
        ("int n; void __ON_BEGIN__() { n = 1; }", "", "before the search"),
    ] {
        let answer = Model::xta(&one_edge(declarations, labels)).answer("E<> P.a");
        assert!(answer.starts_with("unsupported") && answer.contains(feature), "{answer}");
    }
}
