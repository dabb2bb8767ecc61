//! Which meta variables and doubles leave the state.

use horolog_model::{Network, Query, Storage, trim};

use crate::{Model, one_edge, outline};

fn trimmed(text: &str, query: &str) -> Network {
    let model = Model::xta(text);
    let Ok(Query::Possibly(predicate)) = model.query(&format!("E<> {query}")) else {
        panic!("{query}")
    };
    let mut observed = Vec::new();
    predicate.for_each_expr(&mut |expr| observed.push(expr));
    trim(&model.document.network, &observed).into_owned()
}

fn state(network: &Network) -> String {
    let kept =
        network.cells.iter().filter(|cell| matches!(cell.storage, Storage::State | Storage::Meta));
    kept.map(|cell| cell.name.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_meta_variable_stays_if_a_step_may_read_it_first() {
    let declarations = "meta int m; int n;
        void set() { m = 1; } void early() { if (n) return; m = 1; } int get() { return m; }
        void both() { if (n) m = 1; else m = 2; } void looped() { while (n) { m = 1; n--; } }
        void put(int &r) { r = 1; } int peek(const int &r) { n = 0; return r; }";
    for (labels, stays) in [
        ("assign m = 1, n = m;", false),
        ("assign n = m, m = 1;", true),
        ("assign m++;", true),
        ("assign m = 1, m++;", false),
        ("guard m == 0; assign m = 0;", true),
        ("assign set(), n = get();", false),
        ("assign n = get();", true),
        ("assign early(), n = m;", true),
        ("assign both(), n = m;", false),
        ("assign looped(), n = m;", true),
        ("assign n && (m = 1), n = m;", true),
        ("assign put(m), n = m;", false),
        ("assign put(n ? m : n), n = m;", true),
        ("assign n = peek(m);", true),
        ("assign m = 2, n = peek(m);", false),
    ] {
        let network = trimmed(&one_edge(declarations, labels), "true");
        assert_eq!(state(&network), if stays { "m n" } else { "n" }, "{labels}");
    }
    for query in ["m == 1", "get() == 1"] {
        assert_eq!(state(&trimmed(&one_edge(declarations, "assign m = 1;"), query)), "m n");
    }
}

#[test]
fn a_write_through_a_variable_index_is_not_certain() {
    let network =
        trimmed(&one_edge("meta int m[2]; int n;", "assign m[0] = 1, m[n] = 2, n = m[n];"), "true");
    assert_eq!(state(&network), "m[1] n");
}

#[test]
fn a_receiver_relies_only_on_what_all_its_senders_write() {
    let with = |other: &str| {
        let text = format!(
            "meta int m; int n; chan c[2];
             process S() {{ state a; init a; trans a -> a {{ sync c[0]!; assign m = 1; }}, -> a {{ {other} }}; }}
             process R() {{ state a; init a; trans a -> a {{ sync c[0]?; assign n = m; }}; }}
             system S, R;"
        );
        state(&trimmed(&text, "true"))
    };
    assert_eq!(with("sync c[1]!;"), "n");
    assert_eq!(with("sync c[n]!; assign m = 2;"), "n");
    assert_eq!(with("sync c[n]!;"), "m n");
}

#[test]
fn a_double_stays_only_if_it_matters() {
    let declarations = "double d, e; int n; clock x;
        double twice(double v) { return 2 * v; } double noisy(double v) { n++; return v + random(1); }
        void grow(double &r) { r = r + e; } void late() { if (x > 3 && e > 0.0) d = 1.0; }
        void branch() { if (e > 0.0) n = 1; }";
    for (labels, kept, edge) in [
        ("assign d = d + random(2), e = x, n = 1;", "n", Some("[]{n = 1}")),
        ("assign d = n++ * 0.5;", "n", Some("[]{n Add= 1}")),
        ("assign d = e * (1 / n);", "n", Some("[]{Divide(1 n)}")),
        ("assign d = twice(e);", "n", Some("[]{}")),
        ("assign d = noisy(e);", "n", Some("[]{noisy(0)}")),
        ("assign d = x = 0.5;", "n", Some("[]{x := unsupported}")),
        ("assign grow(d), late();", "n", None),
        ("assign d = e > 0.0 ? n++ : 0;", "e n", None),
        ("assign branch(), d = e;", "e n", None),
        ("guard d > 1.0; assign d = twice(e);", "d e n", None),
        ("guard d > 1.0; assign grow(d);", "d e n", None),
        ("guard e > 1.0; assign e = d = 2.0;", "e n", None),
        ("assign n = fint(d), e = d;", "d n", None),
    ] {
        let network = trimmed(&one_edge(declarations, labels), "true");
        assert_eq!(state(&network), kept, "{labels}");
        if let Some(edge) = edge {
            assert_eq!(outline::edges(&network), [edge]);
        }
        let mut unsupported = false;
        for statement in network.functions.iter().flat_map(|function| &function.body) {
            statement.for_each_expr(&mut |expr| {
                expr.walk(&mut |node| {
                    unsupported |= matches!(node, horolog_model::Expr::Unsupported(_))
                });
            });
        }
        assert!(!unsupported, "{labels}");
    }
    assert_eq!(state(&trimmed(&one_edge(declarations, "assign d = e;"), "d > 0.0")), "d e n");
}

#[test]
fn a_copy_passes_on_the_need_for_each_field() {
    let declarations = "typedef struct { double u, v; int k; } R; R a, b; R get() { return b; }";
    for update in ["a = b", "a = get()"] {
        let network =
            trimmed(&one_edge(declarations, &format!("guard a.v > 0.0; assign {update};")), "true");
        assert_eq!(state(&network), "a.v a.k b.v b.k");
    }
}
