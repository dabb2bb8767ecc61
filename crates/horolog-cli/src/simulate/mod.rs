//! `horolog simulate`

mod prompt;
mod replay;
mod view;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use annotate_snippets::Level;
use horolog::{Simulation, Verdict};
use serde_json::json;

use self::replay::Recording;
use crate::input::{ModelFile, positive};
use crate::messages::{self, Failure, delivered};
use crate::{Status, json, text};

const EXAMPLES: &str = "\
Examples:
  horolog simulate gate.xml                       a prompt; type `help` there
  horolog simulate gate.xml --walk 100 --seed 7
  horolog check gate.xml --json > results.json
  horolog simulate gate.xml --replay results.json --prompt

Exit status: 0 done, 1 the replayed run is not possible, 2 an error, 3 unsupported.";

/// Step through a model at a prompt, take a random walk, or replay a run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFile,
    /// Follow a run from the JSON of `check`, `lint` or `simulate`
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// The result of that file to follow, counted from 1 [default: the first with a run]
    #[arg(long, value_name = "N", requires = "replay", value_parser = positive)]
    result: Option<NonZero<usize>>,
    /// Take up to so many random steps
    #[arg(long, value_name = "STEPS")]
    walk: Option<usize>,
    /// Makes random steps repeatable [default: a new one, which is shown]
    #[arg(long)]
    seed: Option<u64>,
    /// Go on at the prompt after --replay or --walk
    #[arg(long, conflicts_with = "json")]
    prompt: bool,
    /// Print the run of --replay or --walk as one JSON object
    #[arg(long)]
    json: bool,
}

/// Shows why a simulation cannot start or go on.
fn complain(obstacle: &Verdict) -> Status {
    match obstacle {
        // It is about the model as a whole.
        Verdict::Unsupported(why) if why.range == (0..0) => {
            messages::print_failure(&Failure::Usage(why.text.clone()));
        }
        Verdict::Error(why) | Verdict::Unsupported(why) => messages::print(Level::ERROR, why),
        Verdict::Unknown(why) => messages::print_failure(&Failure::Usage(why.clone())),
        _ => {}
    }
    Status::of(obstacle)
}

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let prompts = arguments.prompt || arguments.replay.is_none() && arguments.walk.is_none();
    if prompts && (arguments.json || arguments.model.is_standard_input()) {
        let what = if arguments.json { "--json" } else { "a model on standard input" };
        return Err(Failure::Usage(format!("{what} goes with --walk or --replay, not the prompt")));
    }
    let model = arguments.model.load()?;
    let read = |path: &PathBuf| Recording::read(path, arguments.result);
    let recording = arguments.replay.as_ref().map(read).transpose()?;
    let result = model.simulate(|simulation| arguments.drive(simulation, recording, prompts));
    result.unwrap_or_else(|obstacle| Ok(complain(&obstacle)))
}

impl Arguments {
    fn drive(
        &self,
        simulation: &mut Simulation<'_>,
        recording: Option<Recording>,
        prompts: bool,
    ) -> Result<Status, Failure> {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        let mismatch = recording.as_ref().and_then(|run| run.follow(simulation).err());
        let walk = self.walk.filter(|_| mismatch.is_none());
        if let Some(steps) = walk {
            if recording.is_none() {
                let start = seed % simulation.starts() as u64;
                simulation.restart(start as usize);
            }
            simulation.walk(steps, seed);
        }
        if recording.is_some() || walk.is_some() {
            delivered(self.print(simulation, walk.map(|_| seed)))?;
        }
        if let Some(mismatch) = &mismatch {
            messages::print_failure(&Failure::Usage(mismatch.clone()));
        }
        if prompts {
            return prompt::converse(simulation, self.model.is_net(), seed);
        }
        let followed = if mismatch.is_some() { Status::Violated } else { Status::Success };
        Ok(simulation.obstacle().map_or(followed, |obstacle| complain(&obstacle)))
    }

    fn print(&self, simulation: &mut Simulation<'_>, seed: Option<u64>) -> io::Result<()> {
        let (run, mut out) = (simulation.run(), io::BufWriter::new(io::stdout().lock()));
        if self.json {
            writeln!(out, "{}", json!({ "seed": seed, "run": json::run(&run) }))?;
        } else {
            let seed = seed.map(|seed| format!(" seed  {seed}"));
            for line in seed.into_iter().chain(text::run_lines(&run, self.model.is_net())) {
                writeln!(out, "{}", text::plain(&line))?;
            }
        }
        out.flush()
    }
}
