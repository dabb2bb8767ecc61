//! A line that shows a long search at work. It appears only on a terminal.

use std::time::Duration;

use horolog::{Observer, Progress};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish};

/// A check that ends sooner shows nothing.
const QUIET: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Spinner(Option<ProgressBar>);

impl Observer for Spinner {
    fn progress(&mut self, progress: &Progress) {
        if progress.elapsed >= QUIET {
            let bar = self.0.get_or_insert_with(|| {
                ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
            });
            let (states, memory) = (HumanCount(progress.visited), HumanBytes(progress.memory));
            bar.set_message(format!("{states} states, {memory}, {} s", progress.elapsed.as_secs()));
            bar.tick();
        }
    }
}

impl Spinner {
    /// Runs `print` with the line out of the way.
    pub fn hidden<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
