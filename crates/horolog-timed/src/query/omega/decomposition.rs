//! Checking the terminal, weak and strong parts of an automaton side by side.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use horolog_omega::{Automaton, Part};
use horolog_search::{Budget, Limit, Stats};

use super::Decompose;
use crate::predicate::Test;
use crate::query::{Checker, Cost, Finding, Verdict};
use crate::run::Run;

/// How often the parts hear of the limits, and the watcher of their progress.
const INTERVAL: Duration = Duration::from_millis(2);

type Answer = Result<Option<Run>, Finding>;

/// Of several answers the one with the highest rank stands.
fn rank(answer: &Answer) -> u8 {
    match answer {
        Ok(None) => 0,
        Err(Finding { verdict: Verdict::Unknown(_) | Verdict::Unsupported(_), .. }) => 1,
        Ok(Some(_)) | Err(_) => DECISIVE,
    }
}

const DECISIVE: u8 = 2;

impl Checker<'_> {
    /// A run that the automaton accepts, if there is one.
    pub(super) fn accepted_by_parts(
        &self,
        automaton: &Automaton,
        tests: &[Test],
        cost: &mut Cost,
    ) -> Answer {
        if self.options.decompose != Decompose::On {
            return self.accepted_run(automaton, tests, cost);
        }
        let parts = automaton.decompose(&|| self.budget.check().is_err());
        self.budget.check()?;
        match &parts.expect("only the budget ends a decomposition")[..] {
            [] => Ok(None),
            [part] => self.accepted_run(&part.automaton, tests, cost),
            parts => self.side_by_side(parts, tests, cost),
        }
    }

    /// The threads are shared out among the parts. Each gets at least one, or an endless part would
    /// starve the rest.
    fn side_by_side(&self, parts: &[Part], tests: &[Test], cost: &mut Cost) -> Answer {
        let (start, threads) = (Instant::now(), self.options.emptiness.threads.max(1));
        let budget = &Budget::default();
        let (program, letters, symmetry) = (self.program, self.letters, self.symmetry);
        let widths = self.widths.get();
        let (sender, receiver) = channel();
        let (mut best, mut stats, mut reported) = (Ok(None), Stats::default(), 0);
        std::thread::scope(|scope| {
            for (index, part) in parts.iter().enumerate() {
                let (sender, mut options) = (sender.clone(), *self.options);
                options.emptiness.threads = ((threads + index) / parts.len()).max(1);
                horolog_search::spawn(scope, move || {
                    let checker = Checker {
                        program,
                        options: &options,
                        budget,
                        letters,
                        widths: widths.into(),
                        symmetry,
                    };
                    let mut cost = Cost::default();
                    let answer = checker.accepted_run(&part.automaton, tests, &mut cost);
                    if rank(&answer) == DECISIVE {
                        budget.stop(Limit::Abandoned);
                    }
                    let _ = sender.send((answer, cost));
                });
            }
            drop(sender);
            loop {
                match receiver.recv_timeout(INTERVAL) {
                    Ok((answer, more)) => {
                        stats += more.stats;
                        cost.reductions.merge(&more.reductions);
                        if rank(&answer) > rank(&best) {
                            best = answer;
                        }
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                let visited = budget.visited();
                self.budget.add_visited(visited - std::mem::replace(&mut reported, visited));
                self.budget.check().unwrap_or_else(|limit| budget.stop(limit));
            }
        });
        cost.add(stats, start.elapsed());
        best
    }
}
