//! Timing whole processes.

use std::fmt;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wait4::Wait4;

use crate::cases::{Case, Peer};

/// A quick command is repeated until it has run this long or this often, and its median counts.
const ENOUGH_SECONDS: f64 = 0.8;
const MOST_RUNS: usize = 9;

/// The options for the engine alone, on one thread.
pub const RAW: [&str; 4] = ["--threads", "1", "--reductions", "off"];

pub struct Bench {
    pub horolog: PathBuf,
    pub peers: PathBuf,
    pub cases: PathBuf,
}

/// The wall-clock time and the peak resident memory of a process, and what it printed.
pub struct Cost {
    pub seconds: f64,
    pub mb: f64,
    pub succeeded: bool,
    pub output: String,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s, {:.0} MB", crate::page::figure(self.seconds), self.mb)
    }
}

#[derive(Deserialize)]
pub struct Answer {
    pub verdict: String,
    #[serde(default)]
    pub stats: Stats,
    pub evidence: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
pub struct Stats {
    pub visited: u64,
    pub stored: u64,
}

fn once(command: &mut Command) -> Result<Cost> {
    let (start, mut output) = (Instant::now(), String::new());
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.with_context(|| format!("{command:?}"))?;
    child.stdout.take().context("no pipe")?.read_to_string(&mut output)?;
    let end = child.wait4()?;
    let (seconds, mb) =
        (start.elapsed().as_secs_f64(), end.rusage.maxrss as f64 / f64::from(1 << 20));
    Ok(Cost { seconds, mb, succeeded: end.status.success(), output })
}

pub fn measure(command: &mut Command) -> Result<Cost> {
    let mut runs = vec![once(command)?];
    while runs.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH_SECONDS && runs.len() < MOST_RUNS
    {
        runs.push(once(command)?);
    }
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(runs.swap_remove(runs.len() / 2))
}

impl Bench {
    pub fn load(&self, name: &str) -> Result<Vec<Case>> {
        crate::cases::load(&self.cases.join(name))
    }

    fn command(&self, verb: &str, case: &Case) -> Command {
        let mut command = Command::new(&self.horolog);
        command.current_dir(&case.folder).args([verb, &case.model]);
        command
    }

    /// Checks a case, and fails unless its verdicts are the expected ones. Gives the first answer.
    pub fn check(&self, case: &Case, options: &[&str]) -> Result<(Cost, Answer)> {
        #[derive(Deserialize)]
        struct Output {
            results: Vec<Answer>,
        }
        let cost =
            measure(self.command("check", case).args(&case.args).arg("--json").args(options))?;
        let Output { results } = serde_json::from_str(&cost.output).context(case.id.clone())?;
        let verdicts = || results.iter().map(|answer| &answer.verdict);
        ensure!(
            case.expect.is_empty() || verdicts().eq(&case.expect),
            "{}: {}",
            case.id,
            cost.output
        );
        Ok((cost, results.into_iter().next().context("no result")?))
    }

    /// Checks a case with evidence, and verifies that. Gives the cost of each, or of the check alone
    /// if there is no evidence.
    pub fn certify(&self, case: &Case, options: &[&str]) -> Result<(Cost, Option<Cost>)> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().to_str().context("the temporary folder has an odd name")?;
        let (check, answer) = self.check(case, &[options, &["--evidence", path]].concat())?;
        let Some(file) = answer.evidence else { return Ok((check, None)) };
        let constants = case.args.iter().skip_while(|&arg| arg != "--set");
        let mut command = self.command("verify", case);
        let verify = measure(command.arg(file).args(constants).args(["--threads", "1"]))?;
        ensure!(verify.succeeded, "{}: {}", case.id, verify.output);
        Ok((check, Some(verify)))
    }

    pub fn peer(&self, case: &Case, peer: &Peer) -> Result<Cost> {
        let mut command = Command::new(self.peers.join(&peer.tool));
        let cost = measure(command.current_dir(&case.folder).args(&peer.args).arg(&peer.model))?;
        ensure!(cost.succeeded, "{} failed on {}", peer.tool, case.id);
        Ok(cost)
    }
}
