//! Whether an urgent channel keeps time from passing.

use crate::code::{Failed, Machine};
use crate::program::{ChannelCode, EdgeNo, Program};

/// Whether the guards of a synchronisation on an urgent channel hold in the machine's state.
///
/// That state may turn out not to exist. So a guard with a fault just stops time, and is reported
/// with the state's steps. It counts at once if a priority could hide it there, or if it has run out
/// of fuel, which need not happen again.
#[inline]
pub(super) fn is_hurried(program: &Program<'_>, m: &mut Machine<'_>) -> Result<bool, Failed> {
    match has_urgent_offer(program, m) {
        Err(_) if !program.has_priorities && m.has_fuel() => Ok(true),
        result => result,
    }
}

/// The channel of an edge that the data allow. One with a clock guard is on no urgent channel.
#[inline]
fn untimed_offer(
    program: &Program<'_>,
    m: &mut Machine<'_>,
    edge: EdgeNo,
) -> Result<Option<usize>, Failed> {
    let (code, mut atoms) = (program.edge(edge), Vec::new());
    m.refuel();
    let holds = code.guard.run(m, &mut atoms, &mut Vec::new());
    let is_offered = atoms.is_empty() && holds?;
    is_offered.then(|| code.channel.run(m).map(|address| address as usize)).transpose()
}

fn has_urgent_offer(program: &Program<'_>, m: &mut Machine<'_>) -> Result<bool, Failed> {
    // With priorities all guards are run, so that the order of processes cannot hide a fault.
    let (mut found, stops_early) = (false, !program.has_priorities);
    for &process in &program.with_urgent_sends {
        for &send in &program.location(process, &m.cells).urgent_sends {
            let Some(address) = untimed_offer(program, m, send)? else { continue };
            let ChannelCode { kind, listeners } = program.channel(address);
            found |= kind.urgent && kind.broadcast;
            let listeners = if kind.urgent && !kind.broadcast { &listeners[..] } else { &[] };
            for party in listeners.iter().filter(|party| party.process != process) {
                let location = program.location(party.process, &m.cells);
                let computed = program.maybe_following(location, party.signal);
                for receive in location.following(party.signal).chain(computed) {
                    found |= untimed_offer(program, m, receive)? == Some(address);
                }
                if found && stops_early {
                    break;
                }
            }
            if found && stops_early {
                return Ok(true);
            }
        }
    }
    Ok(found)
}
