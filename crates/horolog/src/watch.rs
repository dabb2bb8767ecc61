//! Watching a check: its time, its memory, its progress and its cancellation.
//!
//! The check runs on a thread of its own, and the caller's thread watches it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use horolog_search::{Budget, Limit};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Options, Outcome};

/// How often the limits are looked at. A check that ends sooner never pays for looking.
const INTERVAL: Duration = Duration::from_millis(10);

/// How far a check has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The states visited so far, by all searches.
    pub visited: u64,
    /// The resident memory of the process, in bytes.
    pub memory: u64,
    /// The time since the check began.
    pub elapsed: Duration,
}

/// Hears of a check while it runs, on the thread that started it.
pub trait Observer {
    /// Called about a hundred times a second.
    fn progress(&mut self, _progress: &Progress) {}

    /// Called once for each query, with its index, as soon as it is answered. That need not be
    /// in the order of the list.
    fn outcome(&mut self, _index: usize, _outcome: &Outcome) {}
}

impl Observer for () {}

/// Measures the memory of this process.
struct Gauge {
    system: System,
    pid: Pid,
}

impl Gauge {
    /// `None` on a platform that does not tell.
    fn new() -> Option<Self> {
        Some(Self { system: System::new().ok()?, pid: sysinfo::get_current_pid().ok()? })
    }

    fn resident(&mut self) -> u64 {
        let pid = self.pid;
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        self.system.process(pid).map_or(0, sysinfo::Process::memory)
    }

    /// What we have and most of what is free. The rest is for what grows between two looks.
    fn default_limit(&mut self, resident: u64) -> u64 {
        self.system.refresh_memory();
        let group = self.system.process(self.pid).and_then(sysinfo::Process::cgroup_limits);
        let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
        let on_machine = Some(self.system.available_memory()).filter(|&known| known > 0);
        in_group
            .into_iter()
            .chain(on_machine)
            .min()
            .map_or(u64::MAX, |free| resident + free / 10 * 8)
    }
}

/// Runs `work`, which reports each of so many outcomes once, under the limits of `options`.
pub(crate) fn watched(
    count: usize,
    options: &Options,
    observer: &mut dyn Observer,
    work: impl FnOnce(&Budget, &mut dyn FnMut(usize, Outcome)) + Send,
) -> Vec<Outcome> {
    let (start, budget) = (Instant::now(), &Budget::default());
    let mut outcomes = vec![None; count];
    let (sender, receiver) = channel();
    let (mut gauge, mut memory_limit, mut looked) = (None, options.memory_limit, start);
    if options.cancel.is_cancelled() {
        budget.stop(Limit::Cancelled);
    }
    thread::scope(|scope| {
        let check = move || work(budget, &mut |index, outcome| _ = sender.send((index, outcome)));
        horolog_search::spawn(scope, check);
        loop {
            match receiver.recv_timeout(INTERVAL.saturating_sub(looked.elapsed())) {
                Ok((index, outcome)) => {
                    observer.outcome(index, Option::insert(&mut outcomes[index], outcome))
                }
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    looked = Instant::now();
                    let mut memory = 0;
                    if let Some(gauge) = gauge.get_or_insert_with(Gauge::new) {
                        memory = gauge.resident();
                        memory_limit.get_or_insert_with(|| gauge.default_limit(memory));
                    }
                    let progress =
                        Progress { visited: budget.visited(), memory, elapsed: start.elapsed() };
                    if options.cancel.is_cancelled() {
                        budget.stop(Limit::Cancelled);
                    } else if options.time_limit.is_some_and(|limit| progress.elapsed >= limit) {
                        budget.stop(Limit::Time);
                    } else if memory_limit.is_some_and(|limit| memory > limit) {
                        budget.stop(Limit::Memory);
                    }
                    observer.progress(&progress);
                }
            }
        }
    });
    outcomes.into_iter().map(|outcome| outcome.expect("every query is answered")).collect()
}

/// Runs `work`, which is no list of queries, under the limits of `options`.
pub(crate) fn watched_task<T: Send>(
    options: &Options,
    observer: &mut dyn Observer,
    work: impl FnOnce(&Budget) -> T + Send,
) -> T {
    let mut result = None;
    watched(0, options, observer, |budget, _| result = Some(work(budget)));
    result.expect("the work has ended")
}
