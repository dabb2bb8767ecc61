//! Spellings, precedence and error positions of formulas.

use fastrand::Rng;
use horolog_omega::Formula;

use crate::random::lasso;
use crate::{blame, parse};

fn agree(left: &str, right: &str) -> bool {
    // The common start gives the propositions the same bits on both sides.
    let [left, right] = [left, right].map(|text| parse(&format!("a&b&c&0 | ({text})")));
    let rng = &mut Rng::with_seed(1);
    let mut words = std::iter::repeat_with(|| lasso(rng)).take(150);
    words.all(|(prefix, cycle)| left.holds_on(&prefix, &cycle) == right.holds_on(&prefix, &cycle))
}

#[test]
fn spellings_mean_the_same() {
    for group in [
        &["!a", "~a", "¬a", "a=0", "\"a\"=0", "a\u{305}", "a=1 -> FALSE", "/* c */ !\r\n\ta"][..],
        &["a & b", "a && b", "a /\\ b", "a * b", "a ∧ b", "a ∩ b"],
        &["a | b", "a || b", "a \\/ b", "a + b", "a ∨ b", "a ∪ b"],
        &["!a | b", "a -> b", "a => b", "a --> b", "a → b", "a ⟶ b", "a ⇒ b", "a ⟹ b"],
        &["a&b | !a&!b", "a <-> b", "a <=> b", "a <--> b", "a ↔ b", "a ⇔ b", "!a xor b", "a ^ ~b"],
        &["X a", "Xa", "()a", "○a", "◯a", "X[!]a", "Ⓧa", "X[1]a", "X [ 1 !] a"],
        &["True U a", "Fa", "<>a", "◇a", "⋄a", "♢a", "F[0:]a", "F[0..$]a", "a M 1"],
        &["!F!a", "Ga", "[]a", "□a", "⬜a", "◻a", "G[0:!]a", "a W 0", "0 R a", "0 Va"],
        &["X(a | Xa)", "F[1:2]a", "F[1..2!]a", "F[2:1]a", "{##[1 to 2] a}!"],
        &["!a | X(b -> c)", "{a;b}[]->c", "{a;b}|->c", "{a;b}(c)", "{a ##1 b}□→c", "{a;b}↦c"],
        &["a -> Xb", "{a}[]=>b", "{a}|=>b", "{a}⤇b"],
        &["a & Xb", "{a}<>=>b", "{a;1}<>->b", "{a}◇⇒b", "{a;b}!", "{a;b}", "{a:{1;b}}"],
        &["a U b", "{a*;b}!", "{a[*0,inf];b}!", "{a[*..];b}!", "{b|{a[+];b}}!"],
        &["!a U (a & b)", "{a[->]}<>->b", "{a[->..1]}<>->b", "{first_match(a[=1])}<>->b"],
    ] {
        for text in &group[1..] {
            assert!(agree(group[0], text), "{text}");
        }
    }
}

#[test]
fn operators_bind_as_in_spot() {
    for (text, right, wrong) in [
        ("a U b U c", "a U (b U c)", "(a U b) U c"),
        ("a -> b -> c", "a -> (b -> c)", "(a -> b) -> c"),
        ("a -> b <-> c", "a -> (b <-> c)", "(a -> b) <-> c"),
        ("a | b ^ c", "a | (b ^ c)", "(a | b) ^ c"),
        ("a ^ b & c", "a ^ (b & c)", "(a ^ b) & c"),
        ("a & b U c", "a & (b U c)", "(a & b) U c"),
        ("Ga U b", "(Ga) U b", "G(a U b)"),
        ("a & {b}[]-> c | Xa", "a & ({b}[]-> (c | Xa))", "(a & {b}[]-> c) | Xa"),
        ("{a}(b) & c", "({a}(b)) & c", "{a}(b & c)"),
        ("{a;b|c}", "{a;{b|c}}", "{{a;b}|c}"),
        ("{a;[*0]:b}", "{a;{[*0]:b}}", "{{a;[*0]}:b}"),
        ("{a&b[*2]}<>->c", "{a&{b[*2]}}<>->c", "{{a&b}[*2]}<>->c"),
        ("{##1 a|b}", "{##1 {a|b}}", "{{##1 a}|b}"),
    ] {
        assert!(agree(text, right) && !agree(text, wrong), "{text}");
    }
}

#[test]
fn propositions_keep_their_first_place() {
    let text = "\u{feff}□(\"é == 1\" -> FX1 U \"say \\\"hi\\\"\") & \"X1\" & P.cs";
    let formula = parse(text);
    let found = formula.propositions().iter().map(|p| (p.text.as_str(), &text[p.span.clone()]));
    let expected =
        [("é == 1", "é == 1"), ("X1", "X1"), ("say \"hi\"", "say \\\"hi\\\""), ("P.cs", "P.cs")];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(formula.propositions()[1].span.start, text.find("X1").unwrap());
}

#[test]
fn errors_point_at_their_cause() {
    for (text, unsupported, place) in [
        ("", false, ""),
        ("G(a", false, ""),
        ("a b", false, "b"),
        ("a U U b", false, "U"),
        ("G “a”", false, "“"),
        ("G \"a", false, "\"a"),
        ("a /* b", false, "/*"),
        ("F[2] a", false, "]"),
        ("X[99999999999] a", false, "99999999999"),
        ("{a[*3..1]}", false, "3..1"),
        ("{!(a;b)}", false, "(a;b)"),
        ("{a[*] xor b}", false, "a[*]"),
        ("{a -> b[*2]}", false, "b[*2]"),
        ("{a;Fb}", false, "Fb"),
        ("\\forall a: G a", true, "\\forall"),
        ("G ∃a: a", true, "∃"),
    ] {
        assert_eq!(blame(text, Formula::parse(text).unwrap_err()), (unsupported, place), "{text}");
    }
}

#[test]
fn every_fragment_of_a_formula_is_read_or_refused() {
    let text = "G(\"a\\\"\" → {¬b[*1..2] ##[0:1] first_match(c[->2])}[]=> F[1:3!] /* é */ d=0)";
    let cuts = || text.char_indices().map(|(index, _)| index).chain([text.len()]);
    for (start, end) in cuts().flat_map(|start| cuts().map(move |end| (start, end))) {
        let Some(fragment) = text.get(start..end) else { continue };
        match Formula::parse(fragment) {
            Ok(formula) => assert!(formula.translate(&|| false).is_ok()),
            Err(error) => assert!(!blame(fragment, error).0),
        }
    }
}
