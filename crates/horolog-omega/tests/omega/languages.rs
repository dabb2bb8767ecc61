//! Automata accept the words on which direct evaluation finds their formulas true.

use fastrand::Rng;
use horolog_omega::{Automaton, Strength};

use crate::random::{Grammar, lasso};
use crate::{parse, read, translate};

fn formula_and_negation_split_words(grammar: Grammar, seeds: std::ops::Range<u64>) {
    let mut verdicts = [0; 2];
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let text = grammar.formula(rng, 2 + seed as usize % 5);
        let formula = parse(&text);
        let [yes, no] = [&formula, &formula.negated()].map(|f| f.translate(&|| false).unwrap());
        for _ in 0..if grammar.psl { 12 } else { 30 } {
            let (prefix, cycle) = lasso(rng);
            let holds = formula.holds_on(&prefix, &cycle);
            let accepted = (yes.accepts(&prefix, &cycle), no.accepts(&prefix, &cycle));
            assert_eq!(accepted, (holds, !holds), "{text} on {prefix:x?} {cycle:x?}");
            verdicts[usize::from(holds)] += 1;
        }
    }
    assert!(verdicts[0] < 3 * verdicts[1] && verdicts[1] < 3 * verdicts[0], "{verdicts:?}");
}

#[test]
fn ltl_over_few_propositions() {
    formula_and_negation_split_words(Grammar { propositions: 2, psl: false }, 0..2000);
}

#[test]
fn ltl_over_many_propositions() {
    formula_and_negation_split_words(Grammar { propositions: 12, psl: false }, 2000..2500);
}

#[test]
fn psl() {
    formula_and_negation_split_words(Grammar { propositions: 3, psl: true }, 3000..4200);
}

#[test]
fn evaluation_follows_the_definitions() {
    // The first proposition is bit 0, and the second bit 1.
    let cases: [(&str, &[u64], &[u64], bool); 14] = [
        ("a U b", &[1, 1], &[2], true),
        ("a U b", &[], &[1], false),
        ("a W b", &[], &[1], true),
        ("a M b", &[], &[2], false),
        ("a R b", &[2, 3], &[0], true),
        ("F[2:3] a", &[1, 1, 0, 0], &[1], false),
        ("G[2:] a", &[0, 0], &[1], true),
        ("{a[+]; !a}", &[], &[1], true),
        ("{a[+]; !a}!", &[], &[1], false),
        ("{a[+]; {b[*2] && b[*3]}}", &[], &[3], false),
        ("{a[*]}", &[], &[0], false),
        ("{{1;1}[*]} []=> a", &[1], &[0, 1], true),
        ("{first_match([*]; a)} <>-> b", &[0, 1], &[3], false),
        ("{a[*] : b[*]}!", &[1, 2], &[0], false),
    ];
    for (text, prefix, cycle, expected) in cases {
        let (prefix, cycle) = (prefix.as_chunks::<1>().0, cycle.as_chunks::<1>().0);
        assert_eq!(parse(text).holds_on(prefix, cycle), expected, "{text}");
        assert_eq!(translate(text).accepts(prefix, cycle), expected, "{text}");
    }
}

#[test]
fn evaluation_takes_long_words() {
    let (prefix, cycle) = (vec![[1]; 300_000], [[2]]);
    assert!(parse("G(a U b) && F G b && !F[0:9999] b").holds_on(&prefix, &cycle));
    assert!(!parse("G F a").holds_on(&prefix, &cycle));
    assert!(parse("G({a; b} []=> b)").holds_on(&prefix, &cycle));
}

#[test]
fn only_a_weak_closure_limits_the_propositions_of_an_evaluation() {
    let sequence = Vec::from_iter((0..70).map(|index| format!("p{index}"))).join(";");
    let word = Vec::from_iter((0..70).map(|at| [0, 64].map(|low| (1_u128 << at >> low) as u64)));
    let strong = parse(&format!("{{{sequence}}}!"));
    assert!(strong.holds_on(&word, &[[0, 0]]) && !strong.holds_on(&word[..69], &[[0, 0]]));
    assert!(!parse(&format!("{{{sequence}}}")).can_be_evaluated());
}

#[test]
fn overlapping_matches_each_have_to_end() {
    let automaton = translate("G({{1;1}[+]; a}!)");
    assert!(automaton.accepts(&[], &[[1], [0], [0]]));
    assert!(!automaton.accepts(&[], &[[1], [0]]));
}

/// Checks that the parts are as weak as they say, and together accept what `automaton` does.
pub fn check_parts(automaton: &Automaton, rng: &mut Rng) {
    let parts = automaton.decompose(&|| false).unwrap();
    for part in &parts {
        let automaton = &part.automaton;
        for state in automaton.states() {
            assert!(automaton.strength(state) <= Some(part.strength));
            let is_sink = matches!(automaton.edges(state), [only]
                if only.target == state && only.label.propositions().next().is_none());
            let terminal = automaton.strength(state) == Some(Strength::Terminal);
            assert_eq!(is_sink && automaton.can_accept(state), terminal);
        }
    }
    for _ in 0..20 {
        let (prefix, cycle) = lasso(rng);
        let some_part = parts.iter().any(|part| part.automaton.accepts(&prefix, &cycle));
        assert_eq!(some_part, automaton.accepts(&prefix, &cycle), "{}", automaton.to_hoa(None));
    }
}

#[test]
fn parts_and_written_copies_keep_the_language() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let text = Grammar { propositions: 3, psl: seed % 4 == 0 }.formula(rng, 5);
        let automaton = translate(&text);
        check_parts(&automaton, rng);
        let copy = read(&automaton.to_hoa(Some(&text)));
        assert_eq!(copy.acceptance(), automaton.acceptance());
        assert_eq!(copy.initial(), automaton.initial());
        assert!(automaton.states().all(|state| copy.edges(state) == automaton.edges(state)));
    }
}

#[test]
fn one_formula_has_all_three_strengths() {
    let parts = translate("(G a -> G b) W c").decompose(&|| false).unwrap();
    let strengths: Vec<_> = parts.iter().map(|part| part.strength).collect();
    assert_eq!(strengths, [Strength::Terminal, Strength::Weak, Strength::Strong]);
}

#[test]
fn common_formulas_get_their_smallest_automata() {
    for (text, states, colours) in [
        ("G a & F !a", 0, 0),
        ("G a", 1, 0),
        ("a U b", 2, 1),
        ("GF a & GF b", 1, 2),
        ("GF a & GF(a | b)", 1, 1),
        ("G(a -> F b)", 2, 1),
        ("!(GF a -> GF b)", 2, 1),
        ("G(a -> F[0:40] b)", 41, 0),
        ("G({a; b} []=> c)", 4, 0),
    ] {
        let automaton = translate(text);
        assert_eq!(
            (automaton.states().len(), automaton.colour_count()),
            (states, colours),
            "{text}"
        );
    }
}
