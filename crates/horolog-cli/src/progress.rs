//! A long search at work: a line that shows it on a terminal, and Ctrl-C to end it.

use std::time::Duration;

use horolog::{Observer, Options, Progress};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish};

/// A check that ends sooner shows nothing.
const QUIET: Duration = Duration::from_millis(500);

/// Lets Ctrl-C end the work under these options, and keep what it has found.
pub fn cancel_on_interrupt(options: &Options) {
    // A second Ctrl-C does not wait. Where no handler can be set, the first one kills us.
    let cancel = options.cancel.clone();
    let _ = ctrlc::set_handler(move || {
        if cancel.is_cancelled() { std::process::exit(130) } else { cancel.cancel() }
    });
}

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
