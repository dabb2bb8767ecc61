//! Results for people to read.

use std::fmt::Write as _;
use std::io::{self, Write};

use annotate_snippets::Level;
use anstyle::{AnsiColor, Style};
use horolog::{
    Assignment, Confirmation, Ending, Move, Outcome, Reduction, Run, RunStep, Snapshot, Verdict,
};
use indicatif::HumanCount;

use crate::evidence::Filed;
use crate::{messages, polynomial};

const DIM: Style = Style::new().dimmed();
/// A state with more values than this is shown in full only by `--json`.
const MAX_VALUES: usize = 200;

/// The user's text, such that a terminal shows it rather than obeys it.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The values or the reason of a verdict, and its run.
pub fn explanation(outcome: &Outcome, is_net: bool) -> Vec<String> {
    let detail = match &outcome.verdict {
        Verdict::Satisfied | Verdict::Violated | Verdict::Error(_) => None,
        Verdict::Computed(values) => Some(values.join("; ")),
        Verdict::Unknown(reason) => Some(reason.clone()),
        Verdict::Unsupported(reason) => Some(reason.to_string()),
    };
    let run = outcome.run.iter().flat_map(|run| run_lines(run, is_net));
    let exact_run = outcome.polynomial.iter().flat_map(|details| &details.run);
    detail.into_iter().chain(run).chain(exact_run.flat_map(polynomial::lines)).collect()
}

pub fn print(
    outcome: &Outcome,
    filed: Option<&Filed>,
    is_net: bool,
    verbose: bool,
) -> io::Result<()> {
    let colour = match &outcome.verdict {
        Verdict::Satisfied | Verdict::Computed(_) => AnsiColor::Green,
        Verdict::Violated | Verdict::Error(_) => AnsiColor::Red,
        Verdict::Unknown(_) | Verdict::Unsupported(_) => AnsiColor::Yellow,
    };
    let (style, name) = (colour.on_default().bold(), outcome.verdict.name());
    let mut text = format!("{style}{name}{style:#}  {}", plain(&outcome.query));
    if outcome.stats.visited > 0 {
        let (states, seconds) = (HumanCount(outcome.stats.stored), outcome.elapsed.as_secs_f64());
        let plural = if outcome.stats.stored == 1 { "" } else { "s" };
        let used: Vec<_> = outcome.reductions.used().map(Reduction::name).collect();
        let (gap, used) = (if used.is_empty() { "" } else { "; " }, used.join(", "));
        let _ = write!(text, "  {DIM}({states} state{plural}, {seconds:.2} s{gap}{used}){DIM:#}");
    }
    for (reduction, reason) in outcome.reductions.unused().filter(|_| verbose) {
        let _ = write!(text, "\n  {DIM}no {}: {reason}{DIM:#}", reduction.name());
    }
    let run_lines = |run| run_lines(run, is_net);
    let evidence = filed.map(|filed| match filed {
        Ok(path) => format!("evidence: {}", path.display()),
        Err(reason) => format!("no evidence: {reason}"),
    });
    let confirmation = outcome.confirmation.as_ref().map(|confirmation| match confirmation {
        Confirmation::Confirmed(notes) => {
            [&["confirmed by the independent checker"], &notes[..]].concat().join("; ")
        }
        Confirmation::Unconfirmed(reason) => format!("not confirmed: {reason}"),
    });
    for line in explanation(outcome, is_net).into_iter().chain(evidence).chain(confirmation) {
        let _ = write!(text, "\n  {}", plain(&line));
    }
    if let Some(warning) = &outcome.warning {
        let style = AnsiColor::Yellow.on_default().bold();
        let _ = write!(text, "\n  {style}warning{style:#}: {}", warning.text);
        for line in warning.run.iter().flat_map(run_lines) {
            let _ = write!(text, "\n  {}", plain(&line));
        }
    }
    let written = writeln!(anstream::stdout(), "{text}");
    if let Verdict::Error(error) = &outcome.verdict {
        messages::print(Level::ERROR, error);
    }
    written
}

fn values(list: &[Assignment]) -> impl Iterator<Item = String> {
    list.iter().map(|one| format!("{} = {}", one.name, one.value))
}

pub fn state(state: &Snapshot, is_net: bool) -> String {
    let locations =
        state.locations.iter().filter(|_| !is_net).map(|at| format!("{}.{}", at.name, at.value));
    let mut parts: Vec<_> =
        locations.chain(values(&state.clocks)).chain(values(&state.variables)).collect();
    if let Some(more @ 1..) = parts.len().checked_sub(MAX_VALUES) {
        parts.truncate(MAX_VALUES);
        parts.push(format!("and {more} more"));
    }
    parts.join(", ")
}

pub fn moves(list: &[Move], is_net: bool) -> String {
    let one = |one: &Move| {
        let notes: Vec<_> = one.label.iter().cloned().chain(values(&one.selected)).collect();
        if is_net {
            return notes.join(", ");
        }
        let notes =
            if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
        format!("{}: {} -> {}{notes}", one.process, one.source, one.target)
    };
    list.iter().map(one).collect::<Vec<_>>().join(", ")
}

/// The one process of a net and its one location are not the user's, and are left out.
pub fn run_lines(run: &Run, is_net: bool) -> Vec<String> {
    let (state, moves) = (|at| state(at, is_net), |list| moves(list, is_net));
    let mut lines = vec![format!("start  {}", state(&run.initial))];
    let mut actions = 0;
    for (index, step) in run.steps.iter().enumerate() {
        if matches!(run.ending, Ending::Loop { start, .. } if start == index) {
            lines.push(" loop".into());
        }
        match step {
            RunStep::Delay { amount, until } => {
                lines.push(format!(" wait  {amount}, until time {until}"))
            }
            RunStep::Action { moves: list, changes, constraints } => {
                actions += 1;
                lines.push(format!("{actions:5}  {}", moves(list)));
                for details in [values(changes).collect(), constraints.clone()]
                    .iter()
                    .filter(|list| !list.is_empty())
                {
                    lines.push(format!("         {}", details.join(", ")));
                }
            }
        }
    }
    if !run.steps.is_empty() {
        lines.push(format!("  end  {}", state(&run.last)));
    }
    lines.extend(match &run.ending {
        Ending::Reached => None,
        Ending::Error(list) if list.is_empty() => Some("The error occurs in this state.".into()),
        Ending::Error(list) => Some(format!("The error occurs in the step {}.", moves(list))),
        Ending::Idle => {
            Some("An endless wait: from here, time passes for ever without a step.".into())
        }
        Ending::Timelock => Some(
            "A time-lock: no step is possible any more, and time cannot go on for ever.".into(),
        ),
        Ending::Dead => Some("A dead end: no step is possible any more.".into()),
        Ending::Loop { fixed_delays: true, .. } => {
            Some("A lasso: the loop repeats for ever.".into())
        }
        Ending::Loop { .. } => Some(
            "A lasso: the loop repeats for ever within its constraints, but not with fixed delays."
                .into(),
        ),
    });
    lines
}
