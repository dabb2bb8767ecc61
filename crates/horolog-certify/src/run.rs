//! The runs that users see, as the checker's records.

use dashu::base::Gcd;
use dashu::integer::UBig;
use dashu::rational::RBig;
use horolog_evidence::network::{Cycle, Run, RunStep};
use horolog_timed::{Ending, Finding};

use crate::{Job, Lack};

/// Times stay below this, which leaves the checker's arithmetic room for its sums.
const MAX_TIME: i64 = 1 << 56;

/// The run that shows a finding, on which time may have to diverge.
pub(crate) fn record(job: &Job<'_>, finding: &Finding, diverges: bool) -> Result<Run, Lack> {
    let run =
        finding.run.as_ref().ok_or_else(|| Lack::Unavailable("the verdict has no run".into()))?;
    let repeats_from = if let Ending::Loop { start, .. } = run.ending { start } else { usize::MAX };
    // The delay before each step and after the last, and the one that opens the loop.
    let (mut delays, mut opening) = (vec![RBig::ZERO], RBig::ZERO);
    let (mut steps, mut stem) = (Vec::new(), 0);
    for (at, step) in run.steps.iter().enumerate() {
        match step {
            horolog_timed::RunStep::Delay { amount, .. } => {
                delays[steps.len()] += amount.exact();
                if at >= repeats_from && steps.len() == stem {
                    opening += amount.exact();
                }
            }
            horolog_timed::RunStep::Action { moves, .. } => {
                let edges = moves.iter().map(|one| (one.process_id.index(), one.edge)).collect();
                steps.push(RunStep { delay: None, edges });
                delays.push(RBig::ZERO);
                stem += usize::from(at < repeats_from);
            }
        }
    }
    delays[steps.len()] += opening;
    let start = run.initial.location_ids.iter().map(|location| location.index()).collect();
    let cycle = (stem < steps.len()).then_some(Cycle { steps: stem..steps.len(), pace: 0 });
    let mut record = Run { scale: 1, start, steps, wait: None, cycle };
    if matches!(run.ending, Ending::Loop { fixed_delays: false, .. }) {
        return Ok(opened(job, record, diverges));
    }

    let lcm = |all: UBig, one: &RBig| &all / (&all).gcd(one.denominator()) * one.denominator();
    let scale = RBig::from(delays.iter().fold(UBig::ONE, lcm));
    let whole = |time: &RBig| {
        let scaled = i64::try_from((time * &scale).numerator()).ok().filter(|&it| it < MAX_TIME);
        scaled.ok_or_else(|| Lack::Unavailable("the run's times need more than 56 bits".into()))
    };
    whole(&delays.iter().fold(RBig::from(i32::MAX), |sum, delay| sum + delay))?;
    let delays = delays.iter().map(whole).collect::<Result<Vec<_>, _>>()?;
    record.scale = whole(&RBig::ONE)?;
    record.steps.iter_mut().zip(&delays).for_each(|(step, &delay)| step.delay = Some(delay));
    record.cycle.iter_mut().for_each(|cycle| cycle.pace = delays[stem + 1..].iter().sum());
    let is_last_wait = matches!(run.ending, Ending::Idle | Ending::Timelock | Ending::Dead);
    record.wait = delays.last().copied().filter(|_| !is_last_wait);
    Ok(record)
}

/// The run with all its delays left open. If time is to pass on its cycle, each round gets a pace
/// that is always enough: where time can diverge on a cycle, some `n + 1` rounds take one unit, for
/// `n` clocks, and an average of such runs spreads that evenly.
pub(crate) fn opened(job: &Job<'_>, mut run: Run, takes_time: bool) -> Run {
    run.steps.iter_mut().for_each(|step| step.delay = None);
    run.cycle.iter_mut().for_each(|cycle| cycle.pace = takes_time.into());
    Run { scale: 4 * (job.document.network.clocks.len() as i64 + 2), wait: None, ..run }
}
