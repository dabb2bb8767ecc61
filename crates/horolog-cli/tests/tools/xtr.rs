//! `--trace-out`

use std::fmt::Write;

use horolog::{Format, Model, Options, RunStep, XtrVersion};

use crate::Folder;

/// The first edge of `Sender` is in no process, and its second is there three times.
const MODEL: &str = "chan go; bool sent; const int K[2] = {1, 2}; int pair[2] = {4, 5};
    process Sender(const int id) { clock x; state a, b; init a; trans
        a -> a { guard id == 7; },
        a -> b { select i : int[3, 5]; guard x > 1 && x < 2; sync go!; assign sent = true, pair[1] = i; }; }
    process Receiver(int n) { state a, b; init b; trans b -> a { sync go?; assign n++; }; }
    S = Sender(0); R = Receiver(8); system R, S;";

#[test]
fn a_file_numbers_everything_in_the_order_of_the_declarations() {
    let folder = Folder::with(&[("m.xta", MODEL)]);
    let written = |version| {
        let options = ["--trace-out", "t.xtr", "--xtr-version", version];
        folder.run(&[&["check", "m.xta", "-q", "E<> R.a && pair[1] == 4"], &options[..]].concat());
        folder.read("t.xtr").replace('\n', " ")
    };
    let start = "1 0 . 0 1 0 . 1 0 5 . . 0 4 5 8 .";
    let next = "0 1 . 0 1 -1 . 1 0 5 . . 1 4 4 9 .";
    assert_eq!(written("4"), format!("{start} {next} 1 1 4 ; 0 0 ; . . "));
    assert!(
        written("5").starts_with("1 0 . 0 1 0 . 1 0 5 . 0 2 0 . 2 0 5 . 1 2 0 . 2 1 0 . . 0 4")
    );
}

#[test]
fn what_is_not_written_is_said() {
    let forked =
        "process P() { state a, b; branchpoint f; init a; trans a -> f {}, f -> b {}; } system P;";
    let late = "clock x; process P() { state a, b, c; init a; trans
        a -> b { guard x > 999999999; assign x = 0; }, b -> c { guard x > 999999999; }; } system P;";
    let folder = Folder::with(&[("m.xta", MODEL), ("forked.xta", forked), ("late.xta", late)]);
    let check = |rest: &[&str]| folder.run(&[&["check", "--trace-out", "t.xtr"], rest].concat());
    check(&["m.xta", "-q", "A[] true"]).shows(0, &["no query has a run"]);
    check(&["forked.xta", "-q", "E<> P.b"]).shows(2, &["`P` has branch points"]);
    check(&["late.xta", "-q", "E<> P.c"]).shows(2, &["passes 2^30"]);
    assert!(!folder.0.path().join("t.xtr").exists());
    check(&["m.xta", "-q", "E<> R.a", "-q", "E<> S.b"]).shows(0, &["only the run of `E<> R.a`"]);
}

const CLOCKS: usize = 5;
/// For each pair of UPPAAL's clocks, a constant and whether it may be attained.
type Matrix = [[(i32, bool); CLOCKS + 2]; CLOCKS + 2];

/// The zone of each state, closed.
fn zones(xtr: &str) -> Vec<Matrix> {
    let mut parts = xtr.split_terminator(".\n");
    let mut zones = Vec::new();
    while parts.next() != Some("") {
        let mut zone = [[(1 << 20, false); CLOCKS + 2]; CLOCKS + 2];
        for bound in parts.by_ref().take_while(|part| !part.is_empty()) {
            let numbers: Vec<i32> = bound.lines().map(|line| line.parse().unwrap()).collect();
            zone[numbers[0] as usize][numbers[1] as usize] = (numbers[2] >> 1, numbers[2] & 1 == 0);
        }
        let all = || 0..CLOCKS + 2;
        for (k, i, j) in all().flat_map(|k| all().flat_map(move |i| all().map(move |j| (k, i, j))))
        {
            let (first, second) = (zone[i][k], zone[k][j]);
            zone[i][j] = zone[i][j].min((first.0 + second.0, first.1 && second.1));
        }
        // The integers, and the transition that leads here.
        parts.nth(usize::from(!zones.is_empty()));
        zones.push(zone);
    }
    zones
}

/// The regions between two valuations, bound by bound.
fn regions(entry: &[f64], exit: &[f64]) -> Matrix {
    std::array::from_fn(|i| {
        std::array::from_fn(|j| {
            let most = f64::max(entry[i] - entry[j], exit[i] - exit[j]);
            (most.ceil() as i32, most.fract() == 0.0)
        })
    })
}

#[test]
fn each_zone_is_the_regions_that_the_run_passes() {
    let (mut rng, mut fractions) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..100 {
        let mut text = format!(
            "clock x[{CLOCKS}]; process P() {{ state l0, l1, l2, l3, l4, l5, l6; init l0; trans"
        );
        for from in 0..6 {
            let (read, low, reset) = (rng.usize(..CLOCKS), rng.u8(..3), rng.usize(..CLOCKS));
            let guard = format!("x[{read}] > {low} && x[{read}] < {}", low + rng.u8(1..6));
            let end = if from == 5 { "; } system P;" } else { "," };
            write!(
                text,
                " l{from} -> l{} {{ guard {guard}; assign x[{reset}] = 0; }}{end}",
                from + 1
            )
            .unwrap();
        }
        let model = Model::parse("m.xta", &text, Format::UppaalXta).unwrap();
        let Some(run) = model.check(["E<> P.l6"], &Options::default()).remove(0).run else {
            continue;
        };
        let (mut entry, mut now, mut expected) = ([0.0; CLOCKS + 2], [0.0; CLOCKS + 2], Vec::new());
        for step in &run.steps {
            match step {
                // Delays are multiples of a power of 1/2, so these sums are exact.
                RunStep::Delay { amount, .. } => {
                    now[1..].iter_mut().for_each(|x| *x += amount.to_f64())
                }
                RunStep::Action { changes, .. } => {
                    expected.push(regions(&entry, &now));
                    now[2 + changes[0].name[2..3].parse::<usize>().unwrap()] = 0.0;
                    entry = now;
                }
            }
        }
        expected.push(regions(&entry, &now));
        fractions += usize::from(now.iter().any(|value| value.fract() != 0.0));
        let mut zones = zones(&model.xtr(&run, XtrVersion::Uppaal5).unwrap());
        zones
            .iter_mut()
            .for_each(|zone| (0..CLOCKS + 2).for_each(|i| zone[i][i] = zone[i][i].min((0, true))));
        assert_eq!(zones, expected, "{text}");
    }
    assert!(fractions >= 10, "{fractions}");
}
