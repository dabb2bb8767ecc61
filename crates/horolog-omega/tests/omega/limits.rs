//! Large inputs: they work, are refused, or stop when asked.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use horolog_omega::{Automaton, Error, Formula, MAX_COLOURS};

use crate::{parse, read, translate};

fn joined(count: u32, separator: &str, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn labels_take_thousands_of_propositions() {
    let text = format!("G({})", joined(10_000, " & ", |i| format!("(a{i} | b{i})")));
    let automaton = read(&translate(&text).to_hoa(None));
    let mut letter = vec![0x5555_5555_5555_5555; 20_000_usize.div_ceil(64)];
    assert!(automaton.accepts(&[], &[&letter]));
    letter[300] -= 1;
    assert!(!automaton.accepts(&[], &[&letter]));
    assert_eq!(automaton.decompose(&|| false).unwrap().len(), 1);
}

#[test]
fn nesting_is_deep_but_bounded() {
    for (open, close) in [("(", ")"), ("X", ""), ("!", ""), ("a U ", ""), ("{a}|->", "")] {
        let nest = |depth| format!("{} a {}", open.repeat(depth), close.repeat(depth));
        assert!(translate(&nest(1990)).accepts(&[], &[[1]]), "{open}");
        assert!(matches!(Formula::parse(&nest(100_000)), Err(Error::Invalid { .. })));
    }
    assert!(translate(&format!("{}a{}", "{".repeat(1990), "}".repeat(1990))).accepts(&[], &[[1]]));
    let hoa = |depth| {
        let label = format!("{}t{}", "(".repeat(depth), ")".repeat(depth));
        let text = format!("HOA: v1 Acceptance: 0 t --BODY-- State: 0 [{label}] 0 --END--");
        Automaton::from_hoa(&text, &|| false)
    };
    assert!(hoa(1000).is_ok() && hoa(100_000).is_err());
}

#[test]
fn long_chains_stay_linear() {
    assert_eq!(translate("X[10000] a").states().len(), 10_002);
    assert_eq!(translate("{a[*10000]}!").states().len(), 10_001);
    assert_eq!(translate(&format!("{{{}}}", ["a"; 10_000].join(";"))).states().len(), 10_001);
    assert_eq!(translate(&["a"; 10_001].join(" xor ")).states().len(), 2);
}

/// Accepts where each of 40 propositions holds infinitely often, in few colours.
fn assert_fair_to_forty(automaton: &Automaton) {
    assert!(automaton.colour_count() <= MAX_COLOURS);
    let cycle: Vec<[u64; 1]> = (0..40).map(|index| [1 << (index * 7 % 40)]).collect();
    assert!(automaton.accepts(&[], &cycle));
    for left_out in 0..40 {
        assert!(!automaton.accepts(&cycle, &[&cycle[..left_out], &cycle[left_out + 1..]].concat()));
    }
}

#[test]
fn many_fairness_conditions_need_few_states() {
    let automaton = translate(&joined(40, " & ", |index| format!("GF p{index}")));
    assert_eq!(automaton.states().len(), 40);
    assert_fair_to_forty(&automaton);
}

#[test]
fn many_acceptance_sets_are_degeneralised() {
    let file = |kind: &str| {
        format!(
            "HOA: v1 Start: 0 AP: 40 {} Acceptance: 40 {} --BODY-- State: 0 {} --END--",
            joined(40, " ", |index| format!("\"p{index}\"")),
            joined(40, "&", |index| format!("{kind}({index})")),
            joined(40, " ", |index| format!("[{index}] 0 {{{index}}}")),
        )
    };
    assert_fair_to_forty(&read(&file("Inf")));
    let refusal = Automaton::from_hoa(&file("Fin"), &|| false);
    assert!(matches!(refusal, Err(Error::Unsupported { .. })));
}

#[test]
fn huge_translations_stop_when_asked() {
    let order = joined(60, "&", |index| format!("a{index}"));
    for text in [
        joined(60, " & ", |index| format!("F p{index}")),
        "G(a -> X[60] b)".to_owned(),
        "{first_match([*]; a; [*60])}!".to_owned(),
        format!("{order} U ({})", joined(60, "|", |index| format!("a{index} & b{index}"))),
    ] {
        let polls = AtomicU32::new(0);
        let stop = || polls.fetch_add(1, Relaxed) >= 300;
        assert_eq!(parse(&text).translate(&stop), Err(Error::Stopped));
    }
}

#[test]
fn a_stop_at_any_moment_gives_no_wrong_automaton() {
    let formula = parse("G({a[+]; b & c} <>-> d U e) | (F f & F g & F h & G(a -> X[2] h))");
    let whole = formula.translate(&|| false);
    for patience in 0.. {
        let polls = AtomicU32::new(0);
        let result = formula.translate(&|| polls.fetch_add(1, Relaxed) == patience);
        if polls.into_inner() <= patience {
            return assert!(patience > 3 && result == whole);
        }
        assert_eq!(result, Err(Error::Stopped));
    }
}
