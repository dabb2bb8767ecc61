//! Precedence and constant folding, against plain evaluation of seeded random trees.

use horolog_model::{Expr, Query, Term};

use crate::{Model, one_edge};

type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

/// From UPPAAL's manual: each operator with its precedence and meaning.
const OPERATORS: [Operator; 19] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("imply", 1, |a, b| Some((a == 0 || b != 0).into())),
    ("and", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("==", 6, |a, b| Some((a == b).into())),
    ("!=", 6, |a, b| Some((a != b).into())),
    ("<", 7, |a, b| Some((a < b).into())),
    (">=", 7, |a, b| Some((a >= b).into())),
    ("<?", 8, |a, b| Some(a.min(b))),
    (">?", 8, |a, b| Some(a.max(b))),
    ("<<", 9, |a, b| (0..8).contains(&b).then(|| a << b)),
    (">>", 9, |a, b| (0..8).contains(&b).then(|| a >> b)),
    ("+", 10, |a, b| Some(a + b)),
    ("-", 10, |a, b| Some(a - b)),
    ("*", 11, |a, b| Some(a * b)),
    ("/", 11, i64::checked_div),
    ("%", 11, i64::checked_rem),
];

/// A text with no needless parentheses, its precedence and its value, where `u` is 3 and `v` is -2.
fn random_tree(rng: &mut fastrand::Rng, height: u32) -> (String, u8, i64) {
    let wrap = |(text, level, _): &(String, u8, i64), least| {
        if *level < least { format!("({text})") } else { text.clone() }
    };
    if height == 0 {
        let (text, value) =
            rng.choice([("0", 0), ("1", 1), ("7", 7), ("u", 3), ("v", -2), ("true", 1)]).unwrap();
        return (text.into(), 13, value);
    }
    let mut part = || {
        let lower = rng.u32(0..height);
        random_tree(rng, lower)
    };
    let (a, b, c) = (part(), part(), part());
    match rng.usize(0..OPERATORS.len() + 3).checked_sub(3).map(|index| OPERATORS[index]) {
        Some((sign, level, apply)) => match apply(a.2, b.2).filter(|value| value.abs() < 30_000) {
            Some(value) => {
                (format!("{} {sign} {}", wrap(&a, level), wrap(&b, level + 1)), level, value)
            }
            None => a,
        },
        None => match rng.u8(0..3) {
            0 => (format!("- {}", wrap(&a, 12)), 12, -a.2),
            1 => (format!("not {}", wrap(&a, 12)), 12, (a.2 == 0).into()),
            _ => (
                format!("{} ? {} : {}", wrap(&a, 1), b.0, c.0),
                0,
                if a.2 != 0 { b.2 } else { c.2 },
            ),
        },
    }
}

fn value_of(declarations: &str, term: &str) -> i64 {
    match Model::xta(&one_edge(declarations, "")).query(&format!("sup: {term}")) {
        Ok(Query::Values(_, _, terms)) if let [Term::Integer(Expr::Const(value))] = terms[..] => {
            value
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn folding_and_evaluation_agree_with_the_manual() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (text, _, value) = random_tree(&mut rng, 6);
        assert_eq!(value_of("const int u = 3, v = -2;", &text), value, "{text}");
        let function = format!("int f(int u, int v) {{ return {text}; }} const int k = f(3, -2);");
        assert_eq!(value_of(&function, "k"), value, "{text}");
    }
}

#[test]
fn long_sums_keep_their_signs() {
    let mut rng = fastrand::Rng::with_seed(2);
    for len in [31, 32, 33, 64, 65, 5000] {
        let terms: Vec<i64> = (0..len).map(|_| rng.i64(-99..100)).collect();
        let text: String = terms.iter().map(|term| format!("{term:+}")).collect();
        assert_eq!(value_of("", &text), terms.iter().sum::<i64>());
    }
}

#[test]
fn constants_may_call_functions() {
    let declarations = "
        typedef struct { int a; bool b; int c[2]; } R;
        const R table[2] = { { 1, 5, { 2, 3 } }, { c: { 6, 7 }, a: 4, b: false } };
        R make(int a) { R r; r.a = a; r.c[1] = a + 1; return r; }
        void swap(int &a, int &b) { int t = a; a = b; b = t; }
        int swapped() { int a = 1, b = 2; swap(a, b); (a > b ? a : b)++; return 10 * a + b; }
        int spoil(int v[2]) { v[0] = 9; return v[0]; }
        int by_value() { int v[2] = { 1, 2 }; return spoil(v) + v[0]; }
        int alias(const int &a, int &b) { b = 5; return a; }
        int aliased() { int n = 1; return alias(n, n) + alias(n + 1, n); }
        int loops() { int n, i; for (i = 0; i < 9; i++) { if (i == 2) continue; if (i == 5) break; n += i; }
                      do n *= 2; while (false); for (j : int[1,3]) n += j; return n; }
        int fresh() { int t = 0; for (i : int[1,3]) { int v[2]; t += v[0]++ + 1; } return t; }
        bool differ() { return make(1) != make(2) && make(3) == make(3); }
        int counted(int n) { return sum (i : int[1,20]) (exists (j : int[1,20]) j * n == i); }";
    for (term, value) in [
        ("table[0].b + table[1].a + table[1].c[1]", 12),
        ("make(4).c[1]", 5),
        ("swapped()", 31),
        ("by_value()", 10),
        ("aliased()", 11),
        ("loops()", 22),
        ("fresh()", 3),
        ("differ()", 1),
        ("counted(3)", 6),
        ("sum (i : int[0,20]) sum (j : int[1,i]) 1", 210),
        ("fint(pow(2, 0.5) * 100) + abs(-3) + 2 ** 3 + fint(log(1000.5))", 155),
        ("INT32_MIN + 2147483647 - (-2147483648 + 2147483647)", 0),
    ] {
        assert_eq!(
            value_of(&format!("{declarations} const int k = {term};"), "k"),
            value,
            "{term}"
        );
    }
}

#[test]
fn a_long_chain_of_else_if_takes_the_first_arm_that_holds() {
    let arms: String = (0..3000).map(|at| format!("if (n <= {at}) r += {at}; else ")).collect();
    let declarations = format!(
        "int f(int n) {{ int r; {arms} r = -1; return r; }} const int k[3] = {{ f(0), f(1234), f(5000) }};"
    );
    assert_eq!([0, 1, 2].map(|at| value_of(&declarations, &format!("k[{at}]"))), [0, 1234, -1]);
}
