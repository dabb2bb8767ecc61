//! The lines that `verifyta -u` adds to an answer.

use horolog::Stats;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// What the process has used.
#[derive(Default)]
pub struct Meter {
    /// The milliseconds that earlier summaries have counted.
    counted: u64,
    /// The most resident bytes that were seen.
    pub peak: u64,
}

/// Milliseconds of processor time, and virtual and resident bytes, if the platform tells them.
fn usage() -> Option<[u64; 3]> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    let process = system.process(pid)?;
    Some([process.accumulated_cpu_time(), process.virtual_memory(), process.memory()])
}

impl Meter {
    pub fn summary(&mut self, stats: Stats) -> String {
        let [time, mapped, resident] = usage().unwrap_or_default();
        let time = time.saturating_sub(std::mem::replace(&mut self.counted, time));
        self.peak = self.peak.max(resident);
        [
            format!(" -- States stored : {} states\n", stats.stored),
            format!(" -- States explored : {} states\n", stats.visited),
            format!(" -- CPU user time used : {time} ms\n"),
            format!(" -- Virtual memory used : {} KiB\n", mapped.max(self.peak) / 1024),
            format!(" -- Resident memory used : {} KiB\n", self.peak / 1024),
        ]
        .concat()
    }
}
