//! The options of `horolog check` that steer its searches.

use clap::ValueEnum;
use horolog::{Options, SearchOrder};

use crate::input::Threads;

#[derive(clap::Args)]
#[group(id = "searches")]
#[command(next_help_heading = "Search")]
pub struct Arguments {
    #[command(flatten)]
    threads: Threads,
    /// The order of reachability searches
    #[arg(long, value_enum, default_value = "auto")]
    search: Search,
    /// Show a run with the fewest steps or the least time, for E<> and A[]
    #[arg(long, value_enum)]
    trace: Option<Trace>,
    /// With `off`, no discrete state is skipped
    #[arg(long, value_parser = ["on", "off"], default_value = "on")]
    reductions: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    Auto,
    Bfs,
    Dfs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Trace {
    Shortest,
    Fastest,
}

impl Arguments {
    pub fn apply(&self, options: &mut Options) {
        options.threads = self.threads.count;
        options.reductions = self.reductions == "on";
        options.trace = self.trace.map(|trace| match trace {
            Trace::Shortest => horolog::Trace::Shortest,
            Trace::Fastest => horolog::Trace::Fastest,
        });
        options.search = match self.search {
            Search::Auto => SearchOrder::Auto,
            Search::Bfs => SearchOrder::BreadthFirst,
            Search::Dfs => SearchOrder::DepthFirst,
        };
    }
}
