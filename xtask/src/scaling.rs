//! The tables that say how horolog gains from threads, and how it copes with more states.

use std::time::Instant;

use anyhow::Result;

use crate::cases::Case;
use crate::measure::{Bench, RAW};
use crate::page::{Table, count, figure};

pub fn threads(bench: &Bench) -> Result<()> {
    let heads = ["case", "one thread", "two", "times as fast", "more states visited", "sixteen"];
    let mut table = Table::new("threads", &heads);
    for case in bench.load("large")? {
        let with = |threads| bench.check(&case, &["--threads", threads, "--reductions", "off"]);
        let ((one, alone), (two, together), (many, _)) = (with("1")?, with("2")?, with("16")?);
        let more = together.stats.visited as f64 / alone.stats.visited as f64 - 1.0;
        let (speed, more) = (figure(one.seconds / two.seconds), format!("{:+.0}%", 100.0 * more));
        table.row([case.id, one.to_string(), two.to_string(), speed, more, many.to_string()]);
    }
    table.publish("")
}

pub fn growth(bench: &Bench) -> Result<()> {
    let heads = ["`N`", "states stored", "horolog", "nanoseconds a state", "bytes a state"];
    let mut table = Table::new("growth", &heads);
    for size in [11, 110, 1100] {
        let (cost, answer) = bench.check(&Case::own("batches", size, "A[] true"), &RAW)?;
        let each = |total: f64| format!("{:.0}", total / answer.stats.stored as f64);
        let (time, bytes) = (each(cost.seconds * 1e9), each(cost.mb * f64::from(1 << 20)));
        table.row([size.to_string(), count(answer.stats.stored), cost.to_string(), time, bytes]);
    }
    table.publish(&format!("One miss of all caches takes {:.0} ns on this machine.", cache_miss()))
}

/// The nanoseconds for one load that depends on the one before, in a random cycle through 256 MB.
fn cache_miss() -> f64 {
    const LOADS: usize = 1 << 22;
    const LINE: usize = 16;
    let mut order: Vec<u32> = (0..LOADS as u32).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut order);
    let mut next = vec![0; LOADS * LINE];
    order.windows(2).for_each(|pair| next[pair[0] as usize * LINE] = pair[1]);
    let start = Instant::now();
    std::hint::black_box((0..LOADS).fold(order[0], |at, _| next[at as usize * LINE]));
    start.elapsed().as_secs_f64() * 1e9 / LOADS as f64
}
