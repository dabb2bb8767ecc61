//! The tables that compare horolog with other checkers.

use anyhow::{Context, Result};

use crate::cases::Case;
use crate::measure::{Bench, RAW};
use crate::page::{Table, count, figure, geometric_mean, ratio};

pub fn tchecker(bench: &Bench) -> Result<()> {
    let heads = ["model", "states stored", "horolog", "TChecker", "times as fast"];
    let (mut table, mut rows) = (Table::new("tchecker", &heads), Vec::new());
    for case in bench.load("reach")? {
        let (ours, answer) = bench.check(&case, &RAW)?;
        let peer = bench.peer(&case, case.peer.as_ref().context("no peer")?)?;
        let (stored, speed) = (count(answer.stats.stored), ratio(peer.seconds / ours.seconds));
        table.row([case.id.clone(), stored, ours.to_string(), peer.to_string(), speed]);
        let (writing, verify) = bench.certify(&case, &RAW)?;
        rows.push((case.id, ours, peer, writing, verify.context("no evidence")?));
    }
    let speeds: Vec<_> =
        rows.iter().map(|row| (row.0.clone(), row.2.seconds / row.1.seconds)).collect();
    table.publish(&format!(
        "In the geometric mean that is {:.1} times as fast, in {:.1} times less memory.",
        geometric_mean(speeds.iter().map(|speed| speed.1)),
        geometric_mean(rows.iter().map(|row| row.2.mb / row.1.mb)),
    ))?;
    let plot = crate::plot::bars("Times as fast as TChecker, on one thread", &speeds);
    std::fs::write(crate::root().join("docs/performance.svg"), plot)?;

    let heads =
        ["model", "search", "with `--evidence`", "`verify`", "both, times as fast as TChecker"];
    let (mut table, mut ratios) = (Table::new("evidence", &heads), Vec::new());
    for (id, ours, peer, writing, verify) in rows {
        let added = writing.seconds / ours.seconds;
        let speed = peer.seconds / (writing.seconds + verify.seconds);
        let added_text = format!("{:+.0}%", 100.0 * (added - 1.0));
        table.row([id, figure(ours.seconds) + " s", added_text, verify.to_string(), ratio(speed)]);
        ratios.push((added, speed));
    }
    table.publish(&format!(
        "In the geometric mean, writing adds {:.0}%, and a checked verdict comes {:.1} times as fast \
         as TChecker's unchecked one.",
        100.0 * (geometric_mean(ratios.iter().map(|both| both.0)) - 1.0),
        geometric_mean(ratios.iter().map(|both| both.1)),
    ))
}

pub fn uppaal(bench: &Bench) -> Result<()> {
    let heads = [
        "model",
        "states stored",
        "horolog",
        "UPPAAL, estimated",
        "times as fast",
        "times less memory",
    ];
    let (mut table, mut machine, mut speeds) =
        (Table::new("uppaal", &heads), Vec::new(), Vec::new());
    let cases = bench.load("uppaal")?;
    for case in &cases {
        let there = case.uppaal.as_ref().and_then(|record| record.tchecker_seconds);
        if let (Some(peer), Some(there)) = (&case.peer, there) {
            machine.push(bench.peer(case, peer)?.seconds / there);
        }
    }
    let machine = geometric_mean(machine);
    for case in &cases {
        let record = case.uppaal.as_ref().context("no record")?;
        let (ours, answer) = bench.check(case, &RAW)?;
        let estimate = record.seconds * machine;
        let speed = *speeds.push_mut(estimate / ours.seconds);
        let theirs = format!("{} s, {} MB", ratio(estimate), record.mb);
        let (stored, memory) = (count(answer.stats.stored), ratio(record.mb / ours.mb));
        table.row([case.id.clone(), stored, ours.to_string(), theirs, ratio(speed), memory]);
    }
    table.publish(&format!("The geometric mean is {:.1} times as fast.", geometric_mean(speeds)))
}

pub fn hard(bench: &Bench) -> Result<()> {
    let heads = ["model", "queries", "horolog, in all", "UPPAAL, in all", "least ratio of a query"];
    let mut table = Table::new("hard", &heads);
    for case in bench.load("uppaal-hard")? {
        let (mut ours, mut least) = (0.0, f64::INFINITY);
        for ((args, expect), theirs) in
            case.args.chunks(2).zip(&case.expect).zip(&case.uppaal_seconds)
        {
            let (id, folder, model) = (case.id.clone(), case.folder.clone(), case.model.clone());
            let one = Case {
                id,
                folder,
                model,
                args: args.into(),
                expect: vec![expect.clone()],
                ..Case::default()
            };
            let seconds = bench.check(&one, &RAW)?.0.seconds;
            (ours, least) = (ours + seconds, least.min(theirs / seconds));
        }
        let theirs = count(case.uppaal_seconds.iter().sum::<f64>() as u64) + " s";
        table.row([
            case.id,
            case.expect.len().to_string(),
            figure(ours) + " s",
            theirs,
            count(least as u64),
        ]);
    }
    table.publish("")
}

pub fn reductions(bench: &Bench) -> Result<()> {
    let heads = [
        "model",
        "states stored",
        "by default",
        "with `--reductions off`",
        "TChecker's local time",
    ];
    let mut table = Table::new("reductions", &heads);
    for (name, is_feasible) in [("reach", true), ("uppaal", true), ("reductions", false)] {
        for case in bench.load(name)? {
            let (ours, answer) = bench.check(&case, &["--threads", "1"])?;
            let raw = is_feasible.then(|| bench.check(&case, &RAW)).transpose()?.map(|raw| raw.0);
            let peer =
                case.reduced_peer.as_ref().map(|peer| bench.peer(&case, peer)).transpose()?;
            let times = [Some(ours), raw, peer]
                .map(|cost| cost.map_or(String::new(), |cost| figure(cost.seconds) + " s"));
            let file = case.model.rsplit('/').next().unwrap_or_default().to_owned();
            table.row([file, count(answer.stats.stored)].into_iter().chain(times));
        }
    }
    table.publish("")
}
