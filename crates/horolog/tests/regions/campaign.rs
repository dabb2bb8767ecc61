//! Runs many random cases of one kind, and reports those that fail, shrunk.

use std::time::Duration;

use horolog::Options;

use crate::compare::{Case, Tally};
use crate::generate::Family;
use crate::model::Format;
use crate::probe::{lively, probes};
use crate::shrink::shrink;

const QUERIES_PER_CASE: usize = 4;
const MAX_REPORTS: usize = 4;
/// Only so that a search without end fails its test.
const PATIENCE: Duration = Duration::from_secs(30);
/// Shrinking such a case waits this long again and again.
const PATIENCE_IN_SHRINKING: Duration = Duration::from_millis(300);

pub struct Campaign {
    /// The queries of a case come from these in turn. With none, they are [`probes`].
    pub families: &'static [Family],
    /// Whether the options leave out the runs on which time converges.
    pub diverging: bool,
    /// The options for a seed.
    pub options: fn(u64) -> Options,
    pub seeds: u64,
}

fn from_environment(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a number"))
}

/// So many seeds from 0, unless the environment asks for others.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = from_environment("HOROLOG_FIRST_SEED").unwrap_or(0);
    first..first + from_environment("HOROLOG_SEEDS").unwrap_or(count)
}

impl Campaign {
    pub fn new(families: &'static [Family], seeds: u64) -> Self {
        Self { families, diverging: false, options: |_| Options::default(), seeds }
    }

    /// Also demands that each of the named kinds makes up at least so many percent of the outcomes.
    pub fn run(&self, shares: &[(&str, usize)]) {
        let seeds = seeds(self.seeds);
        let count = seeds.end - seeds.start;
        let mut tally = Tally::new();
        let failure = |seed| {
            let mut case = self.case(seed);
            case.options.time_limit = Some(PATIENCE);
            let complaint = case.compare(&mut tally).err()?;
            println!("seed {seed}: {complaint}");
            case.options.time_limit = Some(PATIENCE_IN_SHRINKING);
            // Shrinking keeps to the kind of complaint, which is what precedes the colon.
            let kind = complaint.split(':').next()?;
            let again = |case: &Case| case.compare(&mut Tally::new()).err();
            let small = shrink(case, |case| again(case).is_some_and(|new| new.starts_with(kind)));
            let complaint = again(&small).unwrap_or(complaint);
            let queries: Vec<_> =
                small.queries.iter().map(|one| small.network.query_text(one)).collect();
            println!("shrunk: {complaint}\n{queries:?}\n{}", small.network.text());
            Some(seed)
        };
        let failures: Vec<_> = seeds.filter_map(failure).take(MAX_REPORTS).collect();
        println!("{tally:?}");
        assert!(failures.is_empty(), "the seeds {failures:?} fail");

        let share =
            |kind: &str| 100 * tally.get(kind).unwrap_or(&0) / tally.values().sum::<usize>();
        if count >= self.seeds {
            shares
                .iter()
                .for_each(|&(kind, least)| assert!(share(kind) >= least, "{kind}: {tally:?}"));
            assert!(share("too large") + share("unsupported") < 8, "{tally:?}");
        }
    }

    fn case(&self, seed: u64) -> Case {
        let format =
            [Format::Tck, Format::Xta, Format::Tck, Format::Xta, Format::Muntax][seed as usize % 5];
        let mut generator = lively(seed, format, [0, 5, 10, 16][seed as usize % 4]);
        let families = self.families.iter().cycle().take(QUERIES_PER_CASE);
        let queries = match self.families {
            [] => probes(generator.network()),
            _ => families.map(|&family| generator.query(family)).collect(),
        };
        Case {
            queries,
            network: generator.network().clone(),
            diverging: self.diverging,
            options: (self.options)(seed),
        }
    }
}
