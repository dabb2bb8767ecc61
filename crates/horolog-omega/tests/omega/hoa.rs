//! Reading HOA, with any acceptance condition, and writing DOT.

use fastrand::Rng;
use horolog_omega::{Automaton, StateId, Strength};

use crate::languages::check_parts;
use crate::random::lasso;
use crate::{blame, read, translate};

const PLAIN: &str = "HOA: v1 States: 2 Start: 0 AP: 2 \"a\" \"b\" Acceptance: 1 Inf(0) --BODY--
    State: 0 [!0] 0 [0] 1 State: 1 [!1] 0 {0} [1] 1 {0} --END--";

#[test]
fn ways_of_writing_give_one_automaton() {
    let expected = read(PLAIN).to_hoa(None);
    for text in [
        format!("\u{feff}{}\r\n", PLAIN.replace(' ', "\r\n")),
        format!("HOA: v1 States: 7 --ABORT-- {PLAIN}"),
        r#"HOA: v1 Alias: @a 0 Alias: @not-b !(1 | f) name: "--BODY-- /* \" " x-note: 3 t "x"
        /* a /* nested */ comment */ Acceptance: 3 t & (Inf(2)) Start: 10 AP: 2 "a" "b" --BODY--
        State: 4000000000 "late" {2} [@not-b] 10 {1} [!@not-b] 4000000000 [f] 10
        State: 10 [!@a] 10 [!!@a & t] 4000000000 --END--"#
            .to_owned(),
        r#"HOA: v1 Start: 0 AP: 2 "a" "b" Acceptance: 1 Inf(!0) --BODY--
        State: 0 {0} [!0] 0 [0] 1 State: 1 [!1] 0 [1] 1 --END--"#
            .to_owned(),
    ] {
        assert_eq!(read(&text).to_hoa(None), expected, "{text}");
    }
}

#[test]
fn labels_may_be_implicit_or_on_states() {
    let automaton = read(
        r#"HOA: v1 Start: 0 AP: 2 "a" "b" Acceptance: 0 t --BODY--
        State: 0 0 1 2 3 State: [0 & !1] 1 2 3 --END--"#,
    );
    let targets = |state, letter| {
        let edges = automaton.edges(StateId(state)).iter().filter(|e| e.label.holds(&[letter]));
        edges.map(|edge| edge.target.0).collect::<Vec<_>>()
    };
    assert!((0..4).all(|letter| targets(0, letter) == [letter as u32]));
    assert_eq!((targets(1, 1), targets(1, 3)), (vec![2, 3], vec![]));
}

#[test]
fn errors_point_at_their_cause() {
    for (old, new, unsupported, place) in [
        ("v1", "v2", true, "v2"),
        ("Start: 0", "Start: 0&1", true, "&"),
        ("[0] 1", "[0] 1&0", true, "&"),
        ("States: 2", "Clocks: 2", true, "Clocks:"),
        ("--END--", "--END-- HOA: v1", true, "HOA:"),
        ("Start: 0", "Start: 7", false, "7"),
        ("Start: 0", "States: 2", false, "States:"),
        ("Start: 0", "Alias: @x 9", false, "9"),
        ("AP: 2", "AP: 3", false, "3"),
        ("Inf(0)", "Inf(5)", false, "5"),
        ("Acceptance: 1 Inf(0)", "", false, "--BODY--"),
        ("[0] 1", "[2] 1", false, "2"),
        ("[0] 1", "[@x] 1", false, "@x"),
        ("[0] 1", "[0] 99999999999", false, "99999999999"),
        ("[0] 1", "[0] 1 {4}", false, "4"),
        ("[0] 1", "1", false, "1"),
        ("[!0] 0 [0] 1", "1 1", false, "0"),
        ("State: 0", "State: [t] 0", false, "["),
        ("State: 1", "State: 0", false, "0"),
        ("--END--", "--ABORT--", false, "--ABORT--"),
        ("--END--", "é", false, "é"),
    ] {
        let text = PLAIN.replace(old, new);
        let error = Automaton::from_hoa(&text, &|| false).unwrap_err();
        assert_eq!(blame(&text, error), (unsupported, place), "{text}");
    }
    assert!((0..PLAIN.len()).all(|end| Automaton::from_hoa(&PLAIN[..end], &|| false).is_err()));
}

fn random_condition(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        let [kind, sign] = [["Inf", "Fin"], ["", "!"]].map(|words| rng.choice(words).unwrap());
        return format!("{kind}({sign}{})", rng.u32(..3));
    }
    let [left, right] = [depth - 1, rng.u32(..depth)].map(|depth| random_condition(rng, depth));
    format!("({left} {} {right})", rng.choice(['&', '|']).unwrap())
}

fn random_automaton(rng: &mut Rng, states: u32) -> Automaton {
    let depth = rng.u32(..4);
    let (second, condition) = (rng.u32(..states), random_condition(rng, depth));
    let mut text = format!(
        "HOA: v1 Start: 0 Start: {second} AP: 2 \"a\" \"b\" Acceptance: 3 {condition} --BODY--"
    );
    for state in 0..states {
        text += &format!(" State: {state}");
        for _ in 0..rng.u32(1..4) {
            let label = rng.choice(["t", "t", "0", "!0", "1", "0|!1"]).unwrap();
            let sets = rng.choice(["", "0", "1", "2", "0 1", "1 2", "0 1 2"]).unwrap();
            let target = rng.u32(state.saturating_sub(1)..states);
            text += &format!(" [{label}] {target} {{{sets}}}");
        }
    }
    read(&(text + " --END--"))
}

#[test]
fn simplification_keeps_the_language_under_any_condition() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let automaton = random_automaton(rng, 1 + seed as u32 % 6);
        let simple = automaton.simplified(&|| false).unwrap();
        for (prefix, cycle) in std::iter::repeat_with(|| lasso(rng)).take(10) {
            assert_eq!(
                simple.accepts(&prefix, &cycle),
                automaton.accepts(&prefix, &cycle),
                "{seed}"
            );
        }
        check_parts(&automaton, rng);
    }
}

#[test]
fn strengths_agree_with_a_look_at_all_sets_of_edges() {
    for seed in 0..1000 {
        let automaton = random_automaton(&mut Rng::with_seed(seed), 3);
        let leaving =
            |s| automaton.edges(s).iter().map(move |e| (s.index(), e.target.index(), e.colours));
        let edges: Vec<_> = automaton.states().flat_map(leaving).collect();
        let reach = |edges: &[(usize, usize, u64)], from: usize| {
            let step = |seen: u32, _| edges.iter().fold(seen, |s, e| s | (s >> e.0 & 1) << e.1);
            (0..3).fold(1 << from, step)
        };
        let linked = |edges: &[_], a, b| reach(edges, a) >> b & reach(edges, b) >> a & 1 == 1;
        for state in automaton.states() {
            let mut verdicts = [false; 2];
            for subset in 1..1 << edges.len() {
                let chosen = (0..edges.len()).filter(|index| subset >> index & 1 == 1);
                let cycle: Vec<_> = chosen.map(|index| edges[index]).collect();
                let start = cycle[0].0;
                if linked(&edges, start, state.index())
                    && cycle
                        .iter()
                        .all(|e| linked(&cycle, start, e.0) && linked(&cycle, start, e.1))
                {
                    let colours = cycle.iter().fold(0, |all, edge| all | edge.2);
                    verdicts[usize::from(automaton.acceptance().accepts(colours))] = true;
                }
            }
            let strong = automaton.strength(state) == Some(Strength::Strong);
            assert_eq!((automaton.can_accept(state), strong), (verdicts[1], verdicts == [true; 2]));
        }
    }
}

#[test]
fn dot_shows_propositions_as_text() {
    let dot = translate("G \"s == \\\"&lt;\\\\N\\\"]\n\"").to_dot();
    assert!(dot.contains(r#"0 -> 0 [label="\"s == \"&amp;lt;\\N\"]\n\""]"#), "{dot}");
}
