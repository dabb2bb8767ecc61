//! The messages about bad input. `UPDATE_EXPECT=1 cargo test` refreshes the snapshots.

use std::fmt::Write;

use expect_test::expect_file;
use horolog_read::Format;

use crate::formats::{MUNTA, PNML, TCK, XML};
use crate::{Model, describe, one_edge};

/// Each case, and under it its error or its warnings.
fn report(format: Format, cases: impl IntoIterator<Item = (String, String)>) -> String {
    let mut report = String::new();
    for (title, text) in cases {
        let messages = Model::try_new(format, &text).map_or_else(
            |error| vec![error],
            |model| {
                model
                    .document
                    .warnings
                    .iter()
                    .map(|w| format!("warning {}", describe(&model.sources, w)))
                    .collect()
            },
        );
        assert!(!messages.is_empty(), "{title} is accepted");
        writeln!(report, "{title}\n    {}", messages.join("\n    ")).unwrap();
    }
    report
}

fn damaged(format: Format, text: &str, edits: &[(&str, &str)]) -> String {
    report(
        format,
        edits.iter().map(|(from, to)| (format!("{from}  =>  {to}"), text.replacen(from, to, 1))),
    )
}

#[test]
fn uppaal_declarations() {
    let cases = [
        "int n clock x;",
        "int n; bool n;",
        "int if;",
        "int größe;",
        "int n; /* open",
        "int n = 2147483648;",
        "int[3,1] n;",
        "int[1,3] n;",
        "int[0,3] n = 4;",
        "int a[0];",
        "int n; int a[n];",
        "int a[2] = { 1, 2, 3 };",
        "const int k;",
        "const int k = 1 / 0;",
        "const clock x;",
        "urgent int n;",
        "typedef int[0,1] index_t; indx_t i;",
        "struct { int left; } s = { lfet: 1 };",
        "int f(int i) { return f(i); }",
        "int f() { return; }",
        "void f() { clock x; }",
        "void f() { break; }",
        "void f(chan c) { }",
        "void f(const int i) { i++; }",
        "chan a; chan priority a; chan priority a;",
    ];
    let cases = cases.map(|case| (case.to_owned(), one_edge(case, "")));
    expect_file!["snapshots/declarations.txt"].assert_eq(&report(Format::UppaalXta, cases));
}

#[test]
fn uppaal_labels() {
    let declarations = "clock x, y; int count, a[2]; chan c; typedef scalar[2] S; S s; scalar[2] t; void bump(int &n) { n++; }";
    let cases = [
        "guard cuont > 0;",
        "guard count = 0;",
        "guard x < 1 || y < 1;",
        "guard x != 1;",
        "guard !(x < 1);",
        "guard x' == 0;",
        "guard x;",
        "guard a > 0;",
        "guard s == t;",
        "guard a[s] == 0;",
        "guard count > 0, x > 1;",
        "sync c;",
        "sync count!;",
        "assign x++;",
        "assign count = 1.5;",
        "assign count = x;",
        "assign count == 0;",
        "assign bump(1);",
        "assign bump();",
        "select i : int[0,1]; assign i = 0;",
        "guard true; guard false;",
    ];
    let cases = cases.map(|case| (case.to_owned(), one_edge(declarations, case)));
    expect_file!["snapshots/labels.txt"].assert_eq(&report(Format::UppaalXta, cases));
}

#[test]
fn files() {
    let reports = [
        damaged(
            Format::UppaalXta,
            "int n; process Train(const int[0,1] i) { state far; init far; trans far -> far { guard n; }; } system Train;",
            &[
                ("system Train", "system Trian"),
                ("system Train", "system Train, Train"),
                ("system Train;", ""),
                ("system Train", "T = Train(2); system T"),
                ("system Train", "T = Train(n); system T"),
                ("[0,1] i", " i"),
                ("-> far", "-> fat"),
                ("guard n; }; }", "guard m; }; } int m;"),
            ],
        ),
        damaged(
            Format::UppaalXml,
            XML,
            &[
                ("n &#60; 2", "n &#60; m"),
                ("x &gt; 1 &amp;&amp;", "x &gt;&gt;= 1 &amp;&amp;"),
                ("1 << 2", "1 << k"),
                ("x &lt;= 3", "x &lt;= &e;"),
                ("&amp;&amp;", "&&"),
                ("</template>", "</templat>"),
                ("</nta>", ""),
                ("<init ref='id0'/>", ""),
                ("<target ref='id1'/>", "<target ref='id2'/>"),
                ("kind='guard'", "kind='gaurd'"),
            ],
        ),
        damaged(
            Format::Tchecker,
            TCK,
            &[
                ("system:s", "event:s"),
                ("clock:1:y", "clok:1:y"),
                ("clock:1:y", "clock:0:y"),
                ("Q:a{initial:}", "Q:a"),
                ("x<=5", "x+y<=5"),
                ("1<x<=3", "3>x>1"),
                ("committed:", "commited:"),
                ("end;}", "end;"),
                ("Q@e?", "P@e?"),
                ("0:3:0:n", "0:3:4:n"),
            ],
        ),
        damaged(
            Format::Munta,
            MUNTA,
            &[
                ("\"initial\": 7", "\"initial\": 8"),
                ("\"initial\": 7,", "\"initial\": 7"),
                ("\"guard\": \"\", ", ""),
                ("w < 1", "w-1 < 1"),
                ("w[0:1]", "w[1:2]"),
                ("[\"go\"]", "\"go\""),
            ],
        ),
        damaged(
            Format::Pnml,
            PNML,
            &[
                ("target='r'", "target='u'"),
                ("target='r'", "target='p.2'"),
                ("ref='q'", "ref='r'"),
                ("<text>3", "<text>3000000000"),
                ("id='u'", "id='q'"),
            ],
        ),
    ];
    expect_file!["snapshots/files.txt"].assert_eq(&reports.join("\n"));
}

#[test]
fn queries() {
    let model = Model::xta(
        "int n; clock x; process Train(const int[0,1] i) { state cross; init cross; } system Train;",
    );
    let cases = [
        "",
        "n > 0",
        "E<> n >",
        "E<> n > 0)",
        "E<> n++",
        "A[] n imply A<> !n",
        "E<> Train(0).crss",
        "E<> Trian(0).cross",
        "E<> Train.cross",
        "E<> Train(2).cross",
        "E<> Train(n).cross",
        "E<> Train",
        "E<> `n",
        "sup{n > 0} n",
        "buchi x > 1",
        "buchi deadlock",
        "ltl",
        "never a.hoa",
    ];
    let report = cases.map(|case| format!("{case}\n    {}\n", model.query(case).unwrap_err()));
    expect_file!["snapshots/queries.txt"].assert_eq(&report.concat());
}
