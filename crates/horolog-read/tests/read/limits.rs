//! Huge, deep and damaged input ends in a model or a message, on a small stack.

use horolog_read::Format;

use crate::formats::{MUNTA, PNML, TCK, XML};
use crate::{Model, describe, one_edge};

fn refusal(format: Format, text: &str) -> String {
    Model::try_new(format, text).err().unwrap_or_default()
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let in_function = |body: String| {
        one_edge(&format!("int n, a[1]; int f(int i) {{ {body} return 0; }}"), "assign f(0);")
    };
    let expressions = [
        ("(", ")"),
        ("- ", ""),
        ("!", ""),
        ("a[", "]"),
        ("abs(", ")"),
        ("n = ", ""),
        ("n ? 1 : ", ""),
        ("", " * n"),
        ("", " imply n"),
        ("n + (", ")"),
        ("forall (j : int[0,0]) ", ""),
    ];
    let statements = [("{", "}"), ("if (n) ", ""), ("while (n) ", ""), ("for (j : int[0,1]) ", "")];
    for (depth, refused) in [(95, false), (100_000, true)] {
        let nest = |(open, close): (&str, &str), core: &str| {
            open.repeat(depth) + core + &close.repeat(depth)
        };
        let expressions = expressions.map(|pair| in_function(format!("n = {};", nest(pair, "n"))));
        let statements = statements.map(|pair| in_function(nest(pair, "n++;")));
        let record = one_edge(&(nest(("struct { ", "} r;"), "int i;")), "");
        for text in expressions.iter().chain(&statements).chain([&record]) {
            let message = refusal(Format::UppaalXta, text);
            assert_eq!(message.contains("levels of nesting"), refused, "{message} in {text:.90}");
            assert_eq!(message.is_empty(), !refused, "{message}");
        }
    }
    for (format, text) in [
        (Format::UppaalXml, "<a>".repeat(100_000)),
        (Format::Munta, "[".repeat(100_000)),
        (Format::Munta, MUNTA.replace("x >= 1", &"(".repeat(100_000))),
        (Format::Tchecker, TCK.replace("x = 2", &"if n then ".repeat(100_000))),
    ] {
        assert!(refusal(format, &text).contains("levels of nesting"));
    }
}

#[test]
fn the_deepest_trees_that_are_allowed_fit_the_stack() {
    let calls = |count: usize| {
        let chain: String =
            (1..count).map(|at| format!("int f{at}(int i) {{ return f{}(i); }}", at - 1)).collect();
        one_edge(
            &format!("int f0(int i) {{ return i; }} {chain} const int k = f{}(1);", count - 1),
            "",
        )
    };
    assert_eq!(refusal(Format::UppaalXta, &calls(590)), "");
    assert!(refusal(Format::UppaalXta, &calls(5000)).contains("through function calls"));
    let product = format!("{}n = n{};", "if (n) ".repeat(190), " * n".repeat(190));
    assert_eq!(
        refusal(Format::UppaalXta, &one_edge(&format!("int n; void f() {{ {product} }}"), "")),
        ""
    );
}

#[test]
fn long_chains_are_no_nesting() {
    for operator in [" && x > n", " || n", " + n", " - 1"] {
        let guard = format!("guard n{};", operator.repeat(20_000));
        assert_eq!(refusal(Format::UppaalXta, &one_edge("int n; clock x;", &guard)), "");
    }
}

#[test]
fn what_would_be_huge_is_refused() {
    for (text, limit) in [
        (one_edge("int a[100000][100000][100000];", ""), "array elements"),
        (one_edge("clock x[1001];", ""), "1000 clocks"),
        (one_edge("", "select i : int, j : int;"), "edges"),
        (one_edge("clock x;", "guard forall (i : int32_t) x > i;"), "terms"),
        (one_edge("int f() { while (true) ; } int a[f()];", ""), "steps"),
        (
            "process P(int[0,999] i, int[0,999] j) { state a; init a; } system P;".into(),
            "processes",
        ),
    ] {
        let message = refusal(Format::UppaalXta, &text);
        assert!(message.contains(limit) && message.contains("the limit"), "{message}");
    }
    assert!(
        Model::xta(&one_edge("", ""))
            .answer("E<> exists (i : int32_t) i > 0")
            .contains("the limit")
    );
}

#[test]
fn damaged_files_never_panic_and_messages_point_into_them() {
    let xta = one_edge(
        "typedef struct { int a[2]; } R; const R r = { { 1, 2 } }; clock x; chan c; int f(R v, int &n) { for (i : int[0,1]) n += v.a[i]; return n; } int n;",
        "select i : int[0,1]; guard x > r.a[i] || n; sync c!; assign f(r, n);",
    );
    let mut rng = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    let formats =
        [Format::Tchecker, Format::UppaalXml, Format::Munta, Format::Pnml, Format::UppaalXta];
    for (format, text) in formats.into_iter().zip([TCK, XML, MUNTA, PNML, &xta]) {
        let original: Vec<char> = text.chars().collect();
        for _ in 0..4000 {
            let mut damaged = original.clone();
            let (at, from) = (rng.usize(..damaged.len()), rng.usize(..damaged.len()));
            let end = damaged.len().min(at + rng.usize(..4));
            match rng.u8(..4) {
                0 => damaged.truncate(at),
                1 => drop(damaged.splice(
                    at..end,
                    rng.choice("é\u{feff}\0\\\"&<'`".chars().collect::<Vec<_>>()),
                )),
                _ => drop(
                    damaged.splice(at..end, original[from..].iter().copied().take(rng.usize(..6))),
                ),
            }
            let Ok(model) = Model::try_new(format, &damaged.iter().collect::<String>()) else {
                refused += 1;
                continue;
            };
            let document = &model.document;
            let errors =
                document.stored_queries.iter().filter_map(|query| document.query(query).err());
            errors
                .chain(document.warnings.clone())
                .for_each(|error| drop(describe(&model.sources, &error)));
        }
    }
    assert!((10_000..20_000).contains(&refused), "{refused}");
}
