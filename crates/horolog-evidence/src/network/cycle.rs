//! Why a cycle can be repeated for ever: valuations from each of which one round leads to another.

use super::bound::{Constraint, Write};
use super::fault::{Result, Stop, heed, rejected, unsupported};
use super::frame::Frame;
use super::steps::Timing;
use super::union::{avoiding, difference, intersection, reduced};
use super::zone::Zone;

/// How often the set may shrink, beyond the square of the number of clocks.
const PATIENCE: usize = 10_000;

/// A step and the delay after it, over all clocks.
pub(crate) struct Leg {
    /// Where the step is possible.
    pub enabled: Vec<Zone>,
    pub writes: Vec<Write>,
    pub timing: Timing,
    /// What the delay may not touch.
    pub obstacles: Vec<Zone>,
    /// Its length in the run. That binds only beside stopped clocks, where no other is exact.
    pub delay: Option<i64>,
}

impl Leg {
    /// The valuations from which it can lead into `goal`, with `more` writes beside its own.
    pub fn before(&self, goal: Vec<Zone>, frame: &Frame, more: &[Write]) -> Result<Vec<Zone>> {
        let Timing { may_delay, stopped, .. } = &self.timing;
        let flow = |mut zone: Zone| {
            if *may_delay && stopped.is_empty() {
                zone.rewind(&[])?;
            }
            Ok(zone)
        };
        let mut shifts = Vec::new();
        if !stopped.is_empty() {
            let offset = self.delay.ok_or_else(|| unsupported("stopwatches need exact delays"))?;
            let running = (1..frame.dim()).filter(|clock| !stopped.contains(clock));
            shifts.extend(running.map(|clock| Write { clock, source: clock, offset }));
        }
        let (writes, mut sources) = ([&self.writes, more].concat(), Vec::new());
        for zone in goal {
            let Some(end) = self.timing.restrict(frame, zone)? else { continue };
            for entry in avoiding(&end, &self.obstacles, &flow)? {
                let entry =
                    if shifts.is_empty() { Some(entry) } else { entry.preimage(&shifts)? };
                match entry {
                    Some(entry) if !writes.is_empty() => sources.extend(entry.preimage(&writes)?),
                    other => sources.extend(other),
                }
            }
        }
        intersection(&sources, &self.enabled)
    }
}

/// A part of `set` in which every valuation can take the round, in at least the time `pace`, and
/// end in that part again. The frame's last clock measures the round; `set` leaves it free.
pub(crate) fn recurrent(
    round: &[Leg],
    mut set: Vec<Zone>,
    pace: i64,
    frame: &Frame,
    stop: Stop<'_>,
) -> Result<Vec<Zone>> {
    let ticker = frame.dim() - 1;
    let (slow, reset) = (Constraint::at_least(ticker, pace)?, [Write::reset(ticker)]);
    for _ in 0..PATIENCE + frame.dim().pow(2) {
        let mut sources = Vec::new();
        for zone in &set {
            sources.extend(zone.clone().meet([slow])?);
        }
        for (at, leg) in round.iter().enumerate().rev() {
            heed(stop)?;
            sources = leg.before(reduced(sources), frame, if at == 0 { &reset } else { &[] })?;
        }
        if difference(set.clone(), &sources)?.is_empty() {
            return Ok(set);
        }
        set = intersection(&set, &sources)?;
    }
    Err(rejected("the cycle is not seen to be repeatable for ever"))
}
