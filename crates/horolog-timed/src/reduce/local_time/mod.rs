//! Local time (Govind, Herbreteau, Srivathsan and Walukiewicz, "Revisiting local time semantics for
//! networks of timed automata", 2019): one zone for all the orders of independent steps.
//!
//! **What it preserves.** The reachable states themselves, up to the search's own simulation. So it
//! serves `E<>` and `A[]`, with clocks and `deadlock`, `sup`, `inf` and `bounds`, and run-time
//! errors. Its paths are no runs, so it serves no search for cycles, and no evidence. It takes
//! shared variables and clocks, clock copies, broadcasts, weak synchronisation, and urgent and
//! committed locations; [`ties::obstacle`] lists what it refuses. It goes with a reduction that
//! leaves out steps by an argument about single valuations, since it only adds reachable ones.
//!
//! **Why.** A state keeps a local zone, in which each process has its own time, and the profile of
//! the part where all times agree. Moves, errors and goals are found in that part alone, by the
//! ordinary stepper. A move is then taken on the local zone too, at the common time of the
//! processes that it ties, and the synchronised part of the result replaces the ordinary successor.
//!
//! - Nothing is lost, since that part includes the ordinary successor.
//! - Nothing is invented. Sort the steps of a local run that ends synchronised by their times,
//!   keeping the order of those at one instant. A step is tied to every process that can tell
//!   whether it has happened, so each still meets the locations, data and clocks that it met before.
//!   The steps from the entry of a committed location until none is left follow each other at one
//!   instant, so they stay together.
//!
//! Any state may drop its local zone and start again from its ordinary one. That is done after a
//! step that ties everyone, and where a bound outgrows its lane.

mod reorder;
mod space;
mod ties;
mod trial;
mod widen;

use horolog_search::{End, Halt, Limit, Path, Reached};

use self::reorder::{Reordered, reorder};
use self::space::LocalSpace;
use self::ties::{Ties, obstacle};
use self::trial::{Call, Census, Watched};
use super::Usage;
use crate::Options;
use crate::predicate::Test;
use crate::space::Space;

/// The result of [`reach`].
pub(crate) struct Search {
    /// The paths that were found in local time are not among its own.
    pub reached: Reached,
    pub usage: Usage,
    pub reordered: Reordered,
}

/// Ends a search that another takes over from.
const GIVE_WAY: Halt = Halt::Limit(Limit::Abandoned);

/// Searches the space, in local time if nothing speaks against that and it pays. `tests` are what
/// the space's mode looks for, and `whole` gives the space with all its steps.
pub(crate) fn reach<'a>(
    space: Space<'a>,
    whole: &dyn Fn() -> Space<'a>,
    tests: &[&Test],
    options: &Options,
    objection: Option<&'static str>,
) -> Search {
    let ban = (!options.reductions).then_some("reductions are off");
    let mut race = Race { space, options, found: Vec::new(), visited: 0 };
    let mut ties = None;
    let (mut usage, mut winner) = (Usage::Unused("the search was too short to gain"), None);
    let mut reached = if let Some(reason) = ban.or_else(|| obstacle(space.system)).or(objection) {
        usage = Usage::Unused(reason);
        horolog_search::reach(&space, &options.reach, space.budget)
    } else {
        let mut census = Census::default();
        let mut watcher = |key: &[u64]| {
            let length = match census.visit(key) {
                _ if options.eager_local_time && ties.is_none() => 0,
                Call::Trial(length) => length,
                Call::Hopeless => {
                    usage = Usage::Unused("discrete states have too few zones to save any");
                    return Ok(());
                }
                Call::Nothing => return Ok(()),
            };
            usage = Usage::Unused("it saved too few zones in a trial");
            match ties.get_or_insert_with(|| Ties::new(space.system)) {
                Ok(ties) => winner = race.run(ties, length, &census),
                Err(reason) => usage = Usage::Unused(reason),
            }
            if winner.is_some() { Err(GIVE_WAY) } else { Ok(()) }
        };
        horolog_search::reach(&Watched::new(&space, &mut watcher), &options.reach, space.budget)
    };
    let mut reordered = Reordered::default();
    for (ties, path) in ties.iter().flatten().cycle().zip(&race.found) {
        reorder(LocalSpace { ordinary: space, ties }, whole(), path, tests, &mut reordered);
    }
    reached.stats.visited += race.visited;
    if let Some(winner) = winner {
        (reached.end, reached.stats.stored, usage) = (winner.end, winner.stats.stored, Usage::Used);
    }
    Search { reached, usage, reordered }
}

/// The searches in local time beside one ordinary search. They look for the same goals.
struct Race<'a> {
    space: Space<'a>,
    options: &'a Options,
    found: Vec<Path>,
    visited: u64,
}

impl Race<'_> {
    /// Searches to the end, unless its first `length` visits, if any, show that it does not pay.
    fn run(&mut self, ties: &Ties, length: usize, ordinary: &Census) -> Option<Reached> {
        let space = LocalSpace { ordinary: self.space, ties };
        let (mut census, mut lost) = (Census::default(), false);
        let mut watcher = |key: &[u64]| {
            lost = census.has_lost(key, length, ordinary);
            if lost { Err(GIVE_WAY) } else { Ok(()) }
        };
        let watched = Watched::new(&space, &mut watcher);
        let mut reached = horolog_search::reach(&watched, &self.options.reach, self.space.budget);
        self.visited += reached.stats.visited;
        // The empty path stands in for the last: it leads nowhere, so it shows nothing.
        if let End::Stopped(path) = &mut reached.end {
            reached.noted.push(std::mem::take(path));
        }
        self.found.append(&mut reached.noted);
        (!lost).then_some(reached)
    }
}
