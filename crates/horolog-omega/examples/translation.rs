//! Measures the translator against a table of recorded sizes and times.
//!
//! The table is tab-separated, with `#` comments and a heading that names at least the columns
//! `name`, `formula`, `states`, `ms`, `not_states` and `not_ms`. Each formula and its negation is
//! parsed and translated once.

use std::error::Error;
use std::time::Instant;

use horolog_omega::Formula;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: translation TABLE.tsv")?;
    let table = std::fs::read_to_string(path)?;
    let mut rows = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let heading: Vec<&str> = rows.next().ok_or("the table is empty")?.split('\t').collect();
    let (mut ratios, mut times, mut recorded_time) = (Vec::new(), Vec::new(), 0.0);
    println!("name\tstates\trecorded_states\tms\trecorded_ms");
    for row in rows {
        let cell = |column: &str| {
            let found = heading.iter().zip(row.split('\t')).find(|(name, _)| **name == column);
            found.map(|(_, cell)| cell).ok_or(format!("no `{column}` in the row: {row}"))
        };
        for (sign, prefix) in [("", ""), ("!", "not_")] {
            let text = format!("{sign}({})", cell("formula")?);
            let start = Instant::now();
            let automaton = Formula::parse(&text)?.translate(&|| false)?;
            let ms = start.elapsed().as_secs_f64() * 1e3;
            // Other tools give the empty language one state.
            let states = automaton.states().len().max(1);
            let recorded_states: f64 = cell(&format!("{prefix}states"))?.parse()?;
            let recorded_ms: f64 = cell(&format!("{prefix}ms"))?.parse()?;
            println!(
                "{sign}{}\t{states}\t{recorded_states}\t{ms:.3}\t{recorded_ms}",
                cell("name")?
            );
            ratios.push(states as f64 / recorded_states);
            times.push(ms);
            recorded_time += recorded_ms;
        }
    }
    times.sort_by(f64::total_cmp);
    let median = times.get(times.len() / 2).ok_or("the table has no rows")?;
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let total: f64 = times.iter().sum();
    println!("# states over recorded states, geometric mean of {}: {mean:.3}", ratios.len());
    println!("# ms in all: {total:.1}, recorded {recorded_time:.1}; median {median:.3}");
    Ok(())
}
