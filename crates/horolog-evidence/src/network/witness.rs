//! What a single run shows.

use horolog_model::{Network, Predicate, Term};

use super::bound::Write;
use super::fault::{Result, Stop, require, unsupported};
use super::model::Model;
use super::question::{Question, Watch};
use super::record::{Cycle, Run};
use super::replay::Replay;
use super::values::{INFINITE, Positions, Valued, positions};
use super::zone::Zone;

/// Demands that the run is one of those in question.
pub(crate) fn check(
    network: &Network,
    question: &Question,
    run: &Run,
    stop: Stop<'_>,
) -> Result<()> {
    if matches!(&question.watch, Watch::Breach(formula, _) if !formula.can_be_evaluated()) {
        return Err(unsupported("a formula with a weak closure has too many propositions"));
    }
    let network = question.trim(network);
    let model = Model::new(&network, 1);
    let mut replay = Replay::follow(&model, question, run, stop)?;
    let mut letters = std::mem::take(&mut replay.letters);
    // Where the word starts to repeat.
    let mut again = run.steps.len();
    match (&run.cycle, &question.watch) {
        (_, Watch::Reach(goal)) => {
            return require(
                !replay.meeting(goal)?.is_empty(),
                "the run does not end where it has to",
            );
        }
        (Some(Cycle { steps, pace }), _) => {
            require(steps.end == run.steps.len(), "the run goes on after its cycle")?;
            require(*pace > 0 || !question.diverges, "the cycle need not take any time")?;
            replay.repeat(steps.len(), *pace, vec![Zone::universe(replay.frame.dim())])?;
            again = steps.start;
            letters.truncate(steps.end);
        }
        (None, Watch::Stay { forbidden, .. }) => {
            let mut ends = false;
            for zone in &replay.held {
                ends |= replay.m.can_end(
                    (&replay.frame, zone),
                    Some(forbidden),
                    !question.diverges,
                    stop,
                )?;
            }
            require(ends, "the run cannot end as it has to")?;
        }
        (None, Watch::Recur(_)) => require(false, "the run has no cycle")?,
        (None, _) => {
            require(replay.m.can_rest()?, "the run cannot stay in its last state for ever")?
        }
    }
    let (prefix, cycle) = letters.split_at_checked(again).unwrap_or_default();
    let is_accepted = match &question.watch {
        Watch::Reach(_) | Watch::Stay { .. } => true,
        Watch::Recur(all) => (0..all.len())
            .all(|at| cycle.iter().any(|letter| letter[at / 64] >> (at % 64) & 1 == 1)),
        Watch::Automaton(automaton, _) => automaton.accepts(prefix, cycle),
        Watch::Breach(formula, _) => !formula.holds_on(prefix, cycle),
    };
    require(is_accepted, "the run's word does not show the verdict")
}

/// Demands that the model allows a run, wherever it leads.
pub(crate) fn check_steps(network: &Network, run: &Run, stop: Stop<'_>) -> Result<()> {
    let question = Question::reach(Predicate::And(Vec::new()));
    let network = question.trim(network);
    Replay::follow(&Model::new(&network, 1), &question, run, stop).map(drop)
}

/// The values that an expression is seen to have at the end of a run. If the run has a cycle, that
/// has to carry a clock beyond all bounds.
pub fn attained(
    network: &Network,
    valued: &Valued,
    run: &Run,
    stop: Stop<'_>,
) -> Result<Vec<Positions>> {
    // The goal only says which variables and clocks are read.
    let counted = Predicate::And(vec![valued.predicate.clone(), valued.within((0, 0))]);
    let question = Question::reach(counted);
    let network = question.trim(network);
    let model = Model::new(&network, 1);
    let mut replay = Replay::follow(&model, &question, run, stop)?;
    let pieces = replay.meeting(&valued.predicate)?;
    require(!pieces.is_empty(), "the run does not end where it has to")?;
    let clock = match &valued.term {
        Term::Integer(expr) => return replay.m.value(expr).map(|value| vec![(value, value)]),
        Term::Clock(place) => replay.m.clock(Some(place))?,
    };
    let Some(Cycle { steps, pace }) = &run.cycle else {
        return Ok(pieces.iter().filter_map(|zone| positions(zone, clock, run.scale)).collect());
    };
    let (mut gain, all) = (*pace, Zone::universe(replay.frame.dim()));
    for (at, leg) in replay.legs.iter().enumerate() {
        let Write { source, offset, .. } = Write::of(clock, &leg.writes);
        require(source == clock && offset >= 0, "the clock loses its value on the way")?;
        if leg.timing.stopped.contains(&clock) {
            return Err(unsupported("the clock that is to grow is a stopwatch"));
        }
        gain = gain.max(if at < steps.len() { offset } else { 0 });
    }
    require(gain > 0, "the clock need not grow on the cycle")?;
    let formula = replay.m.resolve(&valued.predicate, true)?;
    let exit = replay.m.pieces(&formula, (&replay.frame, &all), false, stop)?;
    replay.repeat(steps.len(), *pace, exit)?;
    Ok(vec![(INFINITE, INFINITE)])
}
