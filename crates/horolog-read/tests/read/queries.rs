//! The query language, and files of queries.

use horolog_model::{Sources, Span};
use horolog_read::{Format, QueryText, query_file};

use crate::Model;

fn trains() -> Model {
    Model::xta(
        "typedef int[0,1] id; int n, sup; clock t; double d;
         process T(const id i) { clock x; int k; int twice() { return 2 * k; } state far, near; init far; }
         system T;",
    )
}

#[test]
fn every_kind_of_query_is_read() {
    let model = trains();
    for (text, expected) in [
        ("E<> T(1).near and T(0).x > 2", "E<> (T(1).near & 0-T(0).x<-2)"),
        ("A[] not deadlock", "A[] !deadlock"),
        ("E[] t != 1", "E[] (t-0<1 | 0-t<-1)"),
        ("A<> exists (i : id) T(i).far", "A<> Or(T(0).far T(1).far)"),
        ("A[] forall (i : id) i > 0 imply T(i - 1).near", "A[] T(0).near"),
        ("sup > 0 --> T(1).twice() == T(1).i", "Greater(sup 0) --> Equal(T(1).twice() 1)"),
        ("n-->n", "NotEqual(n 0) --> NotEqual(n 0)"),
        ("sup: sum (i : id) T(i).near, t", "Sup{1}: Add(T(0).near T(1).near), clock t"),
        ("inf{T(0).far}: `n`", "Inf{T(0).far}: n"),
        ("bounds{t < 1}: T(0).k", "Bounds{t-0<1}: T(0).k"),
        ("buchi T(0).far, n", "buchi T(0).far, NotEqual(n 0)"),
        ("ltl G(\"n\" /* c */ -> F \"a // b\") // d", "Ltl G(\"n\"         -> F \"a // b\")"),
        ("psl {\"n\"[*]}<>-> 1", "Psl {\"n\"[*]}<>-> 1"),
        ("never \"a b.hoa\"", "never a b.hoa"),
    ] {
        assert_eq!(model.answer(text), expected);
    }
}

#[test]
fn queries_for_other_tools_name_their_feature() {
    let model = trains();
    for (text, feature) in [
        ("Pr[<=10](<> n > 1) >= 0.5", "statistical"),
        ("E[<=10; 100](max: n)", "statistical"),
        ("simulate 1 [<=10] { n }", "statistical"),
        ("control: A[] n < 2", "game"),
        ("{ n } control: A<> n > 2", "game"),
        ("strategy S = control: A[] n < 2", "strategies"),
        ("A[] n < 2 under S", "strategies"),
        ("minE(n) [<=10] : <> n > 1", "learning"),
        ("sat: Chart", "scenario"),
        ("sup: d", "integers"),
        ("E<> t < 1.5", "clock"),
    ] {
        let answer = model.answer(text);
        assert!(answer.starts_with("unsupported") && answer.contains(feature), "{text}: {answer}");
    }
}

#[test]
fn tchecker_has_labels_and_dotted_names() {
    let model = Model::new(
        Format::Tchecker,
        "system:s\nint:1:0:3:0:P.n.1\nint:1:0:3:0:busy\nprocess:P\nprocess:Q.2\n\
         location:P:a{initial: : labels:never,busy,a-b}\nlocation:Q.2:b.c{initial: : labels:never}",
    );
    assert_eq!(model.answer("never --> Q.2.b.c"), "Or(P.a Q.2.b.c) --> Q.2.b.c");
    assert_eq!(model.answer("E<> P.n.1 > 2 && `a-b`"), "E<> And(Greater(P.n.1 2) P.a)");
    assert_eq!(model.answer("E<> busy && busy == 2"), "E<> And(P.a Equal(busy 2))");
}

#[test]
fn a_proposition_blames_the_span_it_is_given() {
    let (model, blame) = (trains(), Span { start: 3, end: 5, ..Span::default() });
    assert!(model.document.predicate("T(0).far && n < 2", blame).is_ok());
    for text in ["n < ", "nowhere + 1", "t < 1", "deadlock", ""] {
        assert_eq!(model.document.predicate(text, blame).unwrap_err().span, blame, "{text}");
    }
}

#[test]
fn a_query_file_has_one_query_on_each_line() {
    let text = "// é\n\n/* E<> no\n */\nE<> a /* b\n */ && c // d \\\nA[] e \\ \n  imply f\nnever \"x//y\"";
    for line_end in ["\n", "\r\n"] {
        let mut sources = Sources::default();
        let file = sources.add("q", text.replace('\n', line_end));
        let queries = query_file(&sources, file).unwrap();
        let shown: Vec<_> = queries.iter().map(QueryText::text).collect();
        assert_eq!(shown, ["E<> a && c", "A[] e imply f", "never \"x//y\""]);
        let lines: Vec<_> =
            queries.iter().map(|query| sources.position(query.span()).line).collect();
        assert_eq!(lines, [5, 7, 9]);
        let unclosed = sources.add("q", "E<> a\n/* b");
        assert_eq!(query_file(&sources, unclosed).unwrap_err().span.range(), 6..8);
    }
}
