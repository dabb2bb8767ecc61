//! Whether an urgent channel keeps time from passing.

use crate::code::{Failed, Machine};
use crate::program::{EdgeNo, Program};

/// Whether the guards of a synchronisation on an urgent channel hold in the machine's state.
///
/// That state may turn out not to exist. So a guard with a fault just stops time, and is reported
/// with the state's steps, unless a priority could hide it there.
#[inline]
pub(super) fn is_hurried(program: &Program<'_>, m: &mut Machine<'_>) -> Result<bool, Failed> {
    match urgent_synchronisation(program, m) {
        Err(_) if !program.has_priorities => Ok(true),
        result => result,
    }
}

fn urgent_synchronisation(program: &Program<'_>, m: &mut Machine<'_>) -> Result<bool, Failed> {
    let enabled = |m: &mut Machine<'_>, edge: EdgeNo| -> Result<Option<usize>, Failed> {
        let code = program.edge(edge);
        let holds = code.guard.run(m, &mut Vec::new(), &mut Vec::new())?;
        holds.then(|| code.channel.run(m).map(|address| address as usize)).transpose()
    };
    for &process in &program.with_urgent_sends {
        for &send in &program.location(process, &m.cells).urgent_sends {
            let Some(address) = enabled(m, send)? else { continue };
            let channel = program.channel(address);
            if !channel.kind.urgent {
                continue;
            } else if channel.kind.broadcast {
                return Ok(true);
            }
            for party in channel.listeners.iter().filter(|party| party.process != process) {
                let location = program.location(party.process, &m.cells);
                for receive in location
                    .following(party.signal)
                    .chain(program.maybe_following(location, party.signal))
                {
                    if enabled(m, receive)? == Some(address) {
                        return Ok(true);
                    }
                }
            }
        }
    }
    Ok(false)
}
