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
    infer_long_args = true,
    override_usage = "verifyta [OPTION]... MODEL [QUERY]"
)]
pub struct Arguments {
    /// The model; unless its extension says otherwise, it is XTA
    #[arg(required_unless_present_any = ["version", "key", "lease"])]
    pub model: Option<PathBuf>,
    /// A file of queries [default: those stored in the model, or else the .q file beside it]
    pub query: Option<PathBuf>,
    /// Verify only this query, counted from 0
    #[arg(long, value_name = "N")]
    pub query_index: Option<usize>,
    /// Show a trace on standard error: 0 any, 1 the shortest, 2 the fastest
    #[arg(short = 't', long, value_name = "0|1|2", value_parser = value_parser!(u8).range(..=2))]
    pub diagnostic: Option<u8>,
    /// With -t, write the trace of query n to PREFIX-n.xtr instead
    #[arg(short = 'f', long, value_name = "PREFIX")]
    pub prefix: Option<PathBuf>,
    /// With -t, write the trace of query n to PREFIXn.xml instead
    #[arg(short = 'X', long, value_name = "PREFIX")]
    pub save_trace: Option<PathBuf>,
    /// With -t, show zones instead of values and delays; -Y does the same
    #[arg(short = 'y', long = "post-symbolic", short_alias = 'Y', alias = "pre-symbolic")]
    pub symbolic: bool,
    /// Leave out warnings
    #[arg(short = 'W')]
    pub no_warnings: bool,
    /// Leave out the summary of the options
    #[arg(short = 'q', long = "nosummary")]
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
    #[arg(long, hide = true)]
    exploration: Option<u8>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Accepted without effect")]
struct Tuning {
    /// The search order
    #[arg(short = 'o', long, value_name = "N")]
    search_order: Option<u8>,
    /// Breadth first; -d is depth first
    #[arg(short = 'b', short_alias = 'd')]
    order: bool,
    /// The order of a search for strategies
    #[arg(long, alias = "priority-order", value_name = "N")]
    backwards_order: Option<u8>,
    /// Which states are stored
    #[arg(short = 'S', long, value_name = "N")]
    statespace_consumption: Option<u8>,
    /// The extrapolation
    #[arg(short = 'n', long, value_name = "N")]
    extrapolation: Option<u8>,
    /// The size of the table for bit-state hashing
    #[arg(short = 'H', long, value_name = "N")]
    hashtable_size: Option<u64>,
    /// The seed of a random search order
    #[arg(short = 'r', long, value_name = "N")]
    seed: Option<u64>,
    /// How zones are represented
    #[arg(long, value_name = "N")]
    state_representation: Option<u8>,
    /// How locations and variables are represented
    #[arg(long, value_name = "N")]
    discrete_representation: Option<u8>,
    /// Plain matrices
    #[arg(short = 'C')]
    matrices: bool,
    /// Reuse of the state space
    #[arg(short = 'T', long)]
    reuse_statespace: bool,
    /// Over-approximation by convex hulls
    #[arg(short = 'A')]
    hulls: bool,
    /// Under-approximation by bit-state hashing
    #[arg(short = 'Z')]
    bit_state: bool,
    /// A licence key; none is needed
    #[arg(short = 'k', long)]
    key: Option<String>,
    /// For how long it is bound to this computer
    #[arg(short = 'l', long, value_name = "HOURS")]
    lease: Option<u64>,
}

impl Arguments {
    pub fn options(&self) -> Result<Options, Failure> {
        if self.exploration.is_some_and(|kind| kind != 0) {
            return Err(Failure::Usage(
                "--exploration: only 0, the exhaustive search, is supported".into(),
            ));
        }
        let mut options = Options::default();
        options.trace = match self.diagnostic {
            Some(1) => Some(Trace::Shortest),
            Some(2) => Some(Trace::Fastest),
            _ => None,
        };
        Ok(options)
    }

    /// Whether a trace goes to standard error rather than into a file.
    pub fn shows_trace(&self) -> bool {
        self.prefix.is_none() && self.save_trace.is_none()
    }
}
