//! The rules of the `.pita` format, each with the place that its message points at.

use horolog_model::pita::Query;
use horolog_model::{Diagnostic, FileId, Sources};
use horolog_read::pita::read;
use horolog_read::query_file;

const HEAD: &str = "param p; clock x level 1; aux u level 1; clock y level 2; aux v level 2;
    state a level 1 initial; state b level 2;";

fn first_error(text: &str) -> Diagnostic {
    match read(FileId(0), text) {
        Ok(document) => document.stored_errors().next().expect(text).clone(),
        Err(error) => error,
    }
}

fn query(text: &str) -> Query {
    let document = read(FileId(0), &format!("{HEAD} query {text};")).unwrap();
    document.query(&document.stored_queries[0]).unwrap()
}

#[test]
fn each_rule_has_a_message_and_a_place() {
    for (item, place, message) in [
        ("state x level 1;", "x", "declared only once"),
        ("state final level 1;", "final", "the keyword `final`"),
        ("a -> c;", "c", "not declared"),
        ("query E<> c; state c level 1;", "c", "declared before use"),
        ("a -> x;", "x", "joins two states"),
        ("state c level 1 initial;", "initial", "already initial"),
        ("clock z level 0;", "0", "counted from 1"),
        ("clock z level 2;", "2", "already has the main clock `y`"),
        ("clock z level 4;", "4", "level 3 has no main clock"),
        ("state c level 3; clock z level 3;", "3", "before its states"),
        ("state c level 1 runs v;", "v", "this state's level"),
        ("const c = 1 + p;", "1 + p", "must be rational"),
        ("a -> b when 1/x > 0;", "x", "divisors must be rational"),
        ("a -> b when x/(1 - 1) > 0;", "(1 - 1)", "divisor is 0"),
        ("a -> b when x^0.5 > 0;", "0.5", "natural number"),
        ("param q in [1, 1);", "[1, 1)", "empty"),
        ("param q in [0, inf];", "]", "expected `)`"),
        ("query forall x. a;", "x", "only parameters"),
        ("query forall p. exists p. a;", "p", "twice"),
        ("a -> b when 0 < x < y;", "x < y", "no clock above"),
        ("a -> b when a;", "a", "without states"),
        ("state c level 1 while E<> x > 1;", "E", "without a temporal operator"),
        ("b -> b when v < y + 1;", "v < y + 1", "auxiliary clock `v`"),
        ("query u < y;", "u < y", "auxiliary clock `u`"),
        ("a -> b do p := 1;", "p", "only clocks"),
        ("a -> b do x := 1, x := 2;", "x", "set twice"),
        ("a -> b do y := x;", "y := x", "only be set to 0"),
        ("b -> b do y := y + 1;", "y := y + 1", "this reads `y`"),
        ("b -> b do y := u;", "y := u", "this reads `u`"),
        ("b -> b do x := u;", "x := u", "below both states"),
        ("a -> b when x ≤ 1;", "≤", "the character `≤`"),
        ("query a state c level 1;", "state", "expected `;`"),
        ("query accepts \"a;", "\"", "not closed"),
        ("query ;", ";", "expected a query"),
        ("query x^257 > 0;", "x^257", "limit"),
        ("query (10^1000)^1000 > 0;", "(10^1000)^1000", "limit"),
        ("query x^99999999999999999999999 > 0;", "x^99999999999999999999999", "limit"),
    ] {
        let text = format!("{HEAD} {item}");
        let error = first_error(&text);
        assert!(error.message.contains(message), "{item}: {error}");
        assert!(error.span.range().start > HEAD.len(), "{item}");
        assert_eq!(&text[error.span.range()], place, "{item}");
    }
    assert!(first_error("// nothing").message.contains("no state is `initial`"));
}

#[test]
fn operators_bind_as_the_grammar_says() {
    for (text, same) in [
        ("E<> a && b imply a", "E<> ((a && b) imply a)"),
        ("not a and b or a", "((!a) && b) || a"),
        ("a && E<> b --> a", "(a && (E<> b)) --> a"),
        ("-x^2 + 3/5/2 < (x + 1)*(x - 1)", "0.3 - x*x < x^2 - 1"),
        ("((x)) < 1 <= (y)", "x < 1 && 1 <= y"),
        ("v + x < y + x", "v < y"),
    ] {
        assert_eq!(query(text), query(same), "{text}");
    }
}

#[test]
fn line_ends_and_comments_change_nothing() {
    let plain = format!("{HEAD}\na -> b when x > 1;\nb -> b do u := x, y := v, x := p^2;\n");
    let saved = format!("\u{feff}{}", plain.replace('\n', " // déjà vu\r\n\r\n"));
    let [plain, saved] = [plain, saved].map(|text| read(FileId(0), &text).unwrap().automaton);
    assert_eq!(plain, saved);
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_not() {
    for (open, close) in [("(", ")"), ("!", ""), ("E<> ", ""), ("-", ""), ("1*(", ")")] {
        let text = format!("{HEAD} query {}x > 0{};", open.repeat(50_000), close.repeat(50_000));
        assert!(first_error(&text).message.contains("nesting"), "{open}");
    }
    let Query::Holds { formula, .. } = query(&("a imply ".repeat(50_000) + "b")) else { panic!() };
    assert_eq!(formula.parts().count(), 100_002);
}

#[test]
fn a_query_file_may_hold_comments_and_continued_lines() {
    let text = "/* déjà\nvu */ E<> a \\\r\n && x > 1 /* b */\nE<> /* é */ c\nE<> a /* b */ \"";
    let mut sources = Sources::default();
    let document = read(sources.add("model", HEAD), HEAD).unwrap();
    let file = sources.add("queries", text);
    let texts = query_file(&sources, file).unwrap();
    assert_eq!(document.query(&texts[0]), Ok(query("E<> a && x > 1")));
    assert_eq!(sources.text(document.query(&texts[1]).unwrap_err().span), "c");
    assert!(document.query(&texts[2]).unwrap_err().message.contains("not closed"));
}
