//! When a run-time error in a guard counts: against a twin of the model that has it in an update.

use fastrand::Rng;
use horolog::{Format, Model, Options, Verdict};

/// Whether the search meets an error. It has to be the same with and without reductions, and the
/// checker of evidence must meet none either.
fn fails(text: &str) -> bool {
    let model = Model::parse("model", text, Format::UppaalXta).unwrap();
    let answers = [(false, false), (true, false), (true, true)].map(|(reductions, certify)| {
        let mut options = Options::default();
        (options.reductions, options.certify) = (reductions, certify);
        match model.check(["A[] true"], &options).remove(0) {
            outcome if outcome.verdict == Verdict::Satisfied => false,
            outcome if matches!(outcome.verdict, Verdict::Error(_)) && outcome.run.is_some() => {
                true
            }
            outcome => panic!("{:?}\n{text}", outcome.verdict),
        }
    });
    assert_eq!(answers, [answers[0]; 3], "{text}");
    answers[0]
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// An edge, and the edges of the twin. `table[v]` and `c[v]` fail where `v` is 2.
fn edge(rng: &mut Rng, (from, to): (usize, usize), has_priorities: bool) -> [String; 2] {
    let syncs =
        ["", "", "c[0]!", "c[0]?", "c[1]?", "c[v]!", "c[v]?", "d!", "d?", "b!", "b?", "u!", "u?"];
    let sync = pick(rng, &syncs[..syncs.len() - if has_priorities { 2 } else { 0 }]);
    let timed = ["true", "true", "true", "x > 2", "x >= 1", "x < 1", "g == 0"];
    let [before, after] =
        [(); 2].map(|()| if sync.starts_with('u') { "true" } else { pick(rng, &timed) });
    let update =
        pick(rng, &["x = 0", "v = 2", "v = 1, x = 0", "v = 0", "v = 2, x = 0", "g = 1 - g"]);
    let write = |guard: &str, sync: &str, update: &str| {
        let sync = if sync.is_empty() { String::new() } else { format!("sync {sync};") };
        format!("l{from} -> l{to} {{ guard {guard}; {sync} assign {update}; }}")
    };
    let (whole, until_fault) = match (rng.u8(..3) == 0, sync.contains('v')) {
        (true, _) => (format!("{before} && table[v] == 0 && {after}"), before.to_owned()),
        (false, true) => (format!("{before} && {after}"), format!("{before} && {after}")),
        (false, false) => return [(); 2].map(|()| write(before, sync, update)),
    };
    let mut syncs = vec![sync.replace('v', "0"), sync.replace('v', "1")];
    syncs.extend(sync.ends_with('!').then(String::new));
    let spoilt = syncs.iter().map(|sync| write(&format!("v == 2 && {until_fault}"), sync, "g = v"));
    let sound = write(&format!("v != 2 && {whole}"), sync, update);
    [write(&whole, sync, update), Vec::from_iter(spoilt.chain([sound])).join(",\n")]
}

/// A model and its twin.
fn generate(rng: &mut Rng) -> [String; 2] {
    let has_priorities = rng.u8(..3) == 0;
    let ranks = if has_priorities { "chan priority c < default < d;" } else { "" };
    let mut texts = [(); 2].map(|()| {
        format!("int[0, 1] g, table[2]; chan c[2], d; broadcast chan b; urgent chan u; {ranks}\n")
    });
    let mut bodies = [String::new(), String::new()];
    for name in ["P", "Q", "R"] {
        // Twins bring symmetry in.
        if bodies[0].is_empty() || rng.u8(..4) > 0 {
            let mark = pick(rng, &["", "", "commit l0;", "commit l1;", "urgent l1;"]);
            let start = pick(rng, &["0", "2", "2"]);
            let head = format!(
                "clock x; int[0, 2] v = {start}; state l0 {{ x <= 2 }}, l1 {{ x <= 2 }}, l2;
                {mark} init l0; trans"
            );
            bodies = [head.clone(), head];
            for ends in [(0, 1), (0, 1), (1, 2), (1, 0), (2, 0), (rng.usize(..3), rng.usize(..3))] {
                let edges = edge(rng, ends, has_priorities);
                bodies
                    .iter_mut()
                    .zip(edges)
                    .for_each(|(body, edge)| *body += &format!("\n{edge},"));
            }
        }
        for (text, body) in texts.iter_mut().zip(&bodies) {
            *text += &format!("process {name}() {{ {}; }}\n", body.trim_end_matches(','));
        }
    }
    let order = if has_priorities && rng.bool() { "P < Q, R" } else { "P, Q, R" };
    texts.map(|text| format!("{text}system {order};"))
}

#[test]
fn a_fault_in_a_guard_counts_where_one_in_an_update_would() {
    let seeds = std::env::var("HOROLOG_SEEDS").map_or(300, |text| text.parse().unwrap());
    let failing = (0..seeds).filter(|&seed| {
        let [model, twin] = generate(&mut Rng::with_seed(seed));
        let expected = fails(&twin);
        assert_eq!(fails(&model), expected, "seed {seed}\n{model}");
        expected
    });
    let percent = 100 * failing.count() as u64 / seeds;
    assert!((10..80).contains(&percent), "{percent}% fail");
}

#[test]
fn a_receiver_is_not_asked_about_a_channel_that_it_cannot_name() {
    for (urgency, padding) in [("", 63), ("", 64), ("urgent", 1)] {
        assert!(!fails(&format!(
            "{urgency} chan d; int pad[{padding}]; chan c[2]; int[0, 2] i = 2;
            process S() {{ state s; init s; trans s -> s {{ sync d!; }}; }}
            process R() {{ state s, t; init s;
                trans s -> s {{ sync c[i % 3]?; }}, t -> t {{ sync d?; assign i = 0; }}; }}
            system S, R;"
        )));
    }
}

#[test]
fn an_urgent_guard_fails_only_in_a_state_that_exists() {
    for (ceiling, exists) in [(3, false), (5, true)] {
        let text = format!(
            "urgent chan u; int[0, 2] i; int a[2];
            process P() {{ clock x; state s, t {{ x <= {ceiling} }}; init s;
                trans s -> t {{ guard x >= 5; assign i = 2; }}; }}
            process Q() {{ state s, t; init s; trans s -> t {{ guard a[i] == 1; sync u!; }}; }}
            system P, Q;"
        );
        assert_eq!(fails(&text), exists);
    }
}

#[test]
fn an_index_that_is_never_in_range_may_name_any_channel_of_its_array() {
    for (sender, receiver) in [("c[i]!", "c[0]?"), ("c[0]!", "c[i]?")] {
        assert!(fails(&format!(
            "chan c[2]; int[0, 2] i = 2;
            process S() {{ state s; init s; trans s -> s {{ sync {sender}; }}; }}
            process R() {{ state r, t; commit r; init r; trans r -> t {{ sync {receiver}; }}; }}
            system S, R;"
        )));
    }
}

#[test]
fn with_priorities_no_urgent_offer_hides_the_fault_of_another() {
    assert!(fails(
        "urgent broadcast chan u; int[0, 2] n; const int T[2] = { 1, 1 };
        process P(const int[0, 1] i) { state a, b, c; init a;
            trans a -> b { guard n == 0; assign n = 1; }, a -> c { guard n == 1; assign n = 2; },
                b -> b { sync u!; }, c -> c { guard T[n] == 1; sync u!; }; }
        process Q() { state s, t; init s; trans s -> t { guard n == 2; assign n = 0; }; }
        system P < Q;"
    ));
}

#[test]
fn guards_that_are_on_no_urgent_channel_or_do_not_hold_let_time_pass() {
    let slow = "guard slow(); sync u!;";
    for edges in [[slow, slow], ["guard x > 5 && 1 / i == 0; sync (i == 0 ? c : d)!;", "sync u?;"]]
    {
        let text = format!(
            "urgent broadcast chan u; chan c, d; clock x; int i;
            bool slow() {{ int[0, 9000000] n = 0; while (n < 9000000) n++; return false; }}
            process P() {{ state a {{ x <= 1 }}; init a; trans a -> a {{ {} }}, a -> a {{ {} }}; }}
            system P;",
            edges[0], edges[1]
        );
        let model = Model::parse("model", &text, Format::UppaalXta).unwrap();
        let mut options = Options::default();
        options.certify = true;
        assert_eq!(model.check(["E<> x > 0"], &options)[0].verdict, Verdict::Satisfied);
    }
}
