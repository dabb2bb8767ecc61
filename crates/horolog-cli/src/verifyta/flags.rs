//! The flags of UPPAAL's `verifyta`.
//!
//! Those that trade UPPAAL's speed against its memory or its precision are accepted and have no
//! effect, since the exact answer serves in their place. Those that would change what is computed
//! or written, and are not supported, are refused.

use std::path::PathBuf;

use clap::value_parser;
use horolog::{Options, Trace};

use crate::messages::Failure;

const EXAMPLES: &str = "\
Examples:
  horolog verifyta -s -q gate.xml gate.q
  horolog verifyta -t1 -f trace gate.xml      writes trace-1.xtr, trace-2.xtr, ...
  ln -s \"$(command -v horolog)\" verifyta      under that name it needs no subcommand

Exit status: 0 every query is answered, violated ones too, 2 an error, 3 some undecided.";

/// Stand in for UPPAAL's verifyta in scripts and wrappers
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    args_override_self = true,
    override_usage = "verifyta [OPTION]... MODEL QUERY"
)]
pub struct Arguments {
    /// The model; unless its extension says otherwise, it is XTA
    #[arg(required_unless_present = "version")]
    pub model: Option<PathBuf>,
    /// A file of queries [default: those stored in the model]
    pub query: Option<PathBuf>,
    /// Show a trace on standard error: 0 any, 1 the shortest, 2 the fastest
    #[arg(short = 't', long, value_name = "0|1|2", value_parser = value_parser!(u8).range(..=2))]
    pub diagnostic: Option<u8>,
    /// With -t, write the trace of query n to PREFIX-n.xtr instead
    #[arg(short = 'f', value_name = "PREFIX")]
    pub prefix: Option<PathBuf>,
    /// Leave out the summary of the options
    #[arg(short = 'q')]
    pub quiet: bool,
    /// Show no progress
    #[arg(short = 's', long)]
    pub silence_progress: bool,
    /// Show states, time and memory after each query
    #[arg(short = 'u', long)]
    pub summary: bool,
    /// Print the version
    #[arg(short = 'v', long)]
    pub version: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[arg(short = 'X', hide = true)]
    xml_prefix: Option<PathBuf>,
    #[arg(short = 'y', short_alias = 'Y', hide = true)]
    symbolic: bool,
    #[arg(long, hide = true)]
    exploration: Option<u8>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Accepted without effect")]
struct Tuning {
    /// The search order
    #[arg(short = 'o', long, value_name = "N")]
    search_order: Option<u8>,
    /// Which states are stored
    #[arg(short = 'S', value_name = "N")]
    space: Option<u8>,
    /// The extrapolation
    #[arg(short = 'n', value_name = "N")]
    extrapolation: Option<u8>,
    /// The size of the table for bit-state hashing
    #[arg(short = 'H', value_name = "N")]
    hash_table: Option<u64>,
    /// The seed of a random search order
    #[arg(short = 'r', long, value_name = "N")]
    seed: Option<u64>,
    /// How states are represented
    #[arg(long, value_name = "N")]
    state_representation: Option<u8>,
    /// Plain matrices
    #[arg(short = 'C')]
    matrices: bool,
    /// Reuse of the state space
    #[arg(short = 'T')]
    reuse: bool,
    /// Over-approximation by convex hulls
    #[arg(short = 'A')]
    hulls: bool,
    /// Under-approximation by bit-state hashing
    #[arg(short = 'Z')]
    bit_state: bool,
}

impl Arguments {
    pub fn options(&self) -> Result<Options, Failure> {
        let shows_trace = self.diagnostic.is_some() && self.prefix.is_none();
        let refusal = if self.xml_prefix.is_some() {
            "-X: traces are not written as XML; -f writes them as .xtr"
        } else if self.symbolic && shows_trace {
            "-y and -Y: only concrete traces are shown; -f writes symbolic ones as .xtr"
        } else if self.exploration.is_some_and(|kind| kind != 0) {
            "--exploration: only 0, the exhaustive search, is supported"
        } else {
            let mut options = Options::default();
            options.trace = match self.diagnostic {
                Some(1) => Some(Trace::Shortest),
                Some(2) => Some(Trace::Fastest),
                _ => None,
            };
            return Ok(options);
        };
        Err(Failure::Usage(refusal.into()))
    }
}
