//! Local time against the ordinary search, on networks too large for a region graph.

use std::fmt::Write;

use fastrand::Rng;
use horolog::{Format, Model, Options, Outcome, Reduction, Usage, Verdict};

fn check(text: &str, queries: &[String], reductions: bool, eager: bool) -> Vec<Outcome> {
    let model = Model::parse("model", text, Format::UppaalXta).expect("a valid model");
    let mut options = Options::default();
    (options.reductions, options.eager_local_time) = (reductions, eager);
    // On a busy machine, more threads would start before the trial does.
    options.threads = std::num::NonZero::new(1);
    model.check(queries.iter().cloned(), &options)
}

fn usage(outcome: &Outcome) -> Usage {
    outcome.reductions.usage(Reduction::LocalTime).expect("it was considered")
}

/// Rings of locations that meet now and then: on channels, and on data and clocks that they reach
/// directly, by index, by reference and through functions.
fn network(rng: &mut Rng, processes: usize) -> String {
    let mut text = "chan c[2]; broadcast chan b; int[0,1] v[2], u; clock z;
        typedef struct { int[0,1] a; int[0,1] b; } Pair; Pair r, s = {0, 1};
        void flip(int[0,1] &it) { it = 1 - it; }
        void restart() { z = 0; }
        bool peek() { return v[1] == 1; }\n"
        .to_owned();
    let mut pick = |percent: u32, choices: &[&str], otherwise: &str| {
        let choice = if rng.u32(..100) < percent { rng.choice(choices).copied() } else { None };
        choice.unwrap_or(otherwise).replace('#', &rng.u8(1..4).to_string())
    };
    for process in 0..processes {
        let [one, two] = [(); 2].map(|()| pick(60, &["x <= #", "x <= #", "x <= # + u"], "true"));
        let haste = pick(25, &["urgent l2;", "commit l2;"], "");
        let edges = [(0, 1), (1, 2), (2, 0), (1, 0)].map(|(from, to)| {
            let time = pick(60, &["x >= #", "x < #", "x == #", "x > #"], "true");
            let data = pick(12, &["v[u] == 0", "peek()", "z < #", "r == s", "u == 1"], "true");
            let sync = pick(30, &["sync c[0]!;", "sync c[u]?;", "sync b!;", "sync b?;"], "");
            let reset = pick(70, &["x = 0"], "x = x");
            let write = pick(12, &[", flip(v[1])", ", flip(u)", ", restart()", ", r = s"], "");
            format!("l{from} -> l{to} {{ guard {time} && {data}; {sync} assign {reset}{write}; }}")
        });
        let edges = edges.join(",\n");
        writeln!(
            text,
            "process P{process}() {{ clock x; state l0, l1 {{ {one} }}, l2 {{ {two} }};
            {haste} init l0; trans {edges}; }}"
        )
        .expect("a string takes it");
    }
    let names: Vec<_> = (0..processes).map(|process| format!("P{process}")).collect();
    format!("{text}system {};", names.join(", "))
}

fn queries(rng: &mut Rng, processes: usize) -> Vec<String> {
    let mut query = |index: usize| {
        let at: Vec<_> = (0..processes).map(|at| format!("P{at}.l{}", rng.u8(..3))).collect();
        let (at, low, high) = (at.join(" && "), rng.u8(..4), rng.u8(..3));
        match index % 6 {
            0 => format!("E<> {at} && P0.x > {low} && P1.x <= {high}"),
            1 => format!("E<> {at} && deadlock"),
            2 => format!("inf{{{at}}}: P1.x, v[1]"),
            _ => format!("E<> {at} && u == {} && v[1] + r.b == {high}", low % 2),
        }
    };
    (0..18).map(&mut query).collect()
}

#[test]
fn it_changes_no_answer() {
    let seeds = std::env::var("HOROLOG_SEEDS").map_or(100, |text| text.parse().expect("a number"));
    let (mut smaller, mut runs) = (0, 0);
    for seed in 0..seeds {
        let (rng, processes) = (&mut Rng::with_seed(seed), 3 + seed as usize % 2);
        let (text, queries) = (network(rng, processes), queries(rng, processes));
        let (on, off) = (check(&text, &queries, true, true), check(&text, &queries, false, false));
        for (on, off) in on.iter().zip(&off) {
            assert!(!matches!(on.verdict, Verdict::Error(_)), "{:?}", on.verdict);
            assert_eq!(on.verdict, off.verdict, "seed {seed}, {}\n{text}", on.query);
            assert_eq!(on.run.is_some(), off.run.is_some());
            runs += u64::from(on.run.is_some() && usage(on) == Usage::Used);
        }
        let gains = |(on, off): (&Outcome, &Outcome)| {
            usage(on) == Usage::Used && on.run.is_none() && on.stats.stored < off.stats.stored
        };
        smaller += u64::from(on.iter().zip(&off).any(gains));
    }
    assert!(2 * smaller > seeds && runs > seeds, "{smaller} smaller, {runs} runs");
}

/// A broadcast must not be moved to a time at which its listener would have heard it.
#[test]
fn it_keeps_a_listener_in_step() {
    let model = |listener: &str| {
        format!(
            "broadcast chan b; clock x, y, z;
            process S() {{ state s0, s1; init s0; trans s0 -> s1 {{ sync b!; assign y = 0; }}; }}
            process L() {{ state l0, l1, l2; init l0; trans {listener}; }}
            process T() {{ state t0 {{ z <= 2 }}, t1; init t0; trans t0 -> t1 {{ }}; }}
            system S, L, T;"
        )
    };
    for (listener, query) in [
        ("l0 -> l1 { assign x = 0; }, l1 -> l2 { sync b?; }", "L.l1 && x >= 4"),
        ("l0 -> l2 { guard x > 3; sync b?; }", "L.l0 && x >= 7"),
    ] {
        let query = format!("inf{{S.s1 && {query}}}: y");
        let outcome = &check(&model(listener), &[query], true, true)[0];
        assert_eq!(outcome.verdict, Verdict::Computed(vec![">=4".to_owned()]));
        assert_eq!(usage(outcome), Usage::Used);
    }
}

/// Workers of different speeds that take turns at a lock, and what else a test adds.
fn workshop(declarations: &str, invariant: &str, guard: &str, system: &str) -> String {
    format!(
        "{declarations} chan take, give; clock y;
        process Worker(const int[1,7] id) {{ clock x;
            state idle, ready, busy {{ x <= 3 + id {invariant} }}; init idle;
            trans idle -> ready {{ assign x = 0; }}, ready -> idle {{ guard x >= id {guard}; }},
                ready -> busy {{ guard x < id; sync take!; assign x = 0; }},
                busy -> idle {{ guard x >= 1; sync give!; }}; }}
        process Lock() {{ state free, held; init free;
            trans free -> held {{ sync take?; }}, held -> free {{ sync give?; }}; }}
        system Worker {system} Lock;"
    )
}

#[test]
fn it_takes_over_where_it_pays() {
    let queries = [
        "A[] forall (i : int[2,7]) not (Worker(1).busy && Worker(i).busy)".to_owned(),
        "E<> Worker(7).busy && forall (i : int[1,6]) Worker(i).ready".to_owned(),
    ];
    let outcomes = check(&workshop("", "", "", ","), &queries, true, false);
    for outcome in &outcomes {
        assert_eq!((&outcome.verdict, usage(outcome)), (&Verdict::Satisfied, Usage::Used));
        // One zone for each discrete state.
        assert_eq!(outcome.stats.stored, (1 << 7) + 7 * (1 << 6));
    }
    assert!(outcomes[1].run.is_some());
}

#[test]
fn it_says_why_it_stands_down() {
    for (text, reason) in [
        (workshop("", "", "", "<"), "priorities"),
        (workshop("", "&& x' == 0", "", ","), "stopwatches"),
        (workshop("", "", "&& y - x < 9", ","), "diagonal"),
    ] {
        let outcome = &check(&text, &["E<> Worker(1).busy".to_owned()], true, true)[0];
        assert!(matches!(usage(outcome), Usage::Unused(why) if why.contains(reason)), "{reason}");
    }
}
