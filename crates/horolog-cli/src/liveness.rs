//! The options of `horolog check` for queries about infinite runs.

use clap::ValueEnum;
use horolog::Options;

#[derive(clap::Args)]
#[group(id = "liveness")]
#[command(next_help_heading = "Liveness")]
pub struct Arguments {
    /// Whether runs with infinitely many steps in a finite time count
    /// [default: include for E[], A<> and -->, exclude for buchi, ltl, psl and never]
    #[arg(long, value_enum)]
    zeno: Option<Zeno>,
    /// The search for cycles
    #[arg(long, value_enum, default_value = "auto")]
    emptiness: Emptiness,
    /// How Zeno runs are left out
    #[arg(long, value_enum, default_value = "auto")]
    divergence: Divergence,
    /// Check the terminal, weak and strong parts of an automaton apart
    #[arg(long, value_enum, default_value = "auto")]
    decompose: Decompose,
    /// Match only equal zones in the search for cycles
    #[arg(long)]
    no_subsumption: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Zeno {
    Include,
    Exclude,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emptiness {
    Auto,
    Couvreur,
    Ndfs,
    Ufscc,
}

#[derive(Clone, Copy, ValueEnum)]
enum Divergence {
    Auto,
    Clock,
    Guess,
    Acceptance,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decompose {
    Auto,
    On,
    Off,
}

impl Arguments {
    pub fn apply(&self, options: &mut Options) {
        options.zeno = self.zeno.map(|zeno| match zeno {
            Zeno::Include => horolog::Zeno::Include,
            Zeno::Exclude => horolog::Zeno::Exclude,
        });
        options.emptiness = match self.emptiness {
            Emptiness::Auto => horolog::Emptiness::Auto,
            Emptiness::Couvreur => horolog::Emptiness::Couvreur,
            Emptiness::Ndfs => horolog::Emptiness::NestedDfs,
            Emptiness::Ufscc => horolog::Emptiness::Ufscc,
        };
        options.divergence = match self.divergence {
            Divergence::Auto => horolog::Divergence::Auto,
            Divergence::Clock => horolog::Divergence::Clock,
            Divergence::Guess => horolog::Divergence::Guess,
            Divergence::Acceptance => horolog::Divergence::Acceptance,
        };
        options.decompose = match self.decompose {
            Decompose::Auto => horolog::Decompose::Auto,
            Decompose::On => horolog::Decompose::On,
            Decompose::Off => horolog::Decompose::Off,
        };
        options.no_subsumption = self.no_subsumption;
    }
}
