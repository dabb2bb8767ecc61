//! Following a run without any abstraction.
//!
//! The zones are over all clocks and the extra one, which holds the time since the last step. So a
//! run with exact delays stays a single valuation, and one with open delays is all that take its
//! edges.

use horolog_model::Predicate;

use super::bound::{Constraint, Write};
use super::cycle::{Leg, recurrent};
use super::fault::{Result, Stop, heed, rejected, require, unsupported};
use super::frame::Frame;
use super::machine::Machine;
use super::model::{EdgeRef, Model};
use super::question::{Question, Watch};
use super::record::Run;
use super::steps::Timing;
use super::union::{intersection, reduced};
use super::zone::Zone;

/// A run that has been followed up to some point.
pub(crate) struct Replay<'a> {
    pub m: Machine<'a>,
    pub frame: Frame,
    question: &'a Question,
    stop: Stop<'a>,
    /// Where it may be now.
    pub free: Vec<Zone>,
    /// Where it may be, having kept clear of what is forbidden since the trigger.
    pub held: Vec<Zone>,
    /// Whether some delay was left open.
    is_open: bool,
    /// The letter of each state, if the question reads any.
    pub letters: Vec<Vec<u64>>,
    /// The steps from the start of the cycle on.
    pub legs: Vec<Leg>,
    /// Where it may be just before the cycle.
    entry: Vec<Zone>,
}

impl<'a> Replay<'a> {
    /// Follows all steps of a run, and its last delay.
    pub fn follow(
        model: &'a Model<'a>,
        question: &'a Question,
        run: &Run,
        stop: Stop<'a>,
    ) -> Result<Self> {
        let processes = &model.network.processes;
        let starts = processes
            .iter()
            .zip(&run.start)
            .all(|(p, &at)| p.initial.iter().any(|it| it.index() == at));
        require(starts && processes.len() == run.start.len(), "the run has no initial state")?;
        require(run.scale > 0, "the scale of the run's times is not positive")?;
        let cycle = run.cycle.as_ref().map_or(usize::MAX..usize::MAX, |cycle| cycle.steps.clone());
        let fits = cycle.start < cycle.end && cycle.end <= run.steps.len();
        require(fits || run.cycle.is_none(), "the cycle is empty, or lies outside the run")?;

        let (mut m, frame) = (Machine::new(model, run.scale), Frame::exact(model.ticker()));
        let timing = m.start(&run.start, question.reads_clocks())?;
        let timing = timing.ok_or_else(|| rejected("the run has no initial state"))?;
        m.log.clear();
        let free = vec![Zone::origin(frame.dim())];
        let from_start = matches!(question.watch, Watch::Stay { trigger: None, .. });
        let held = if from_start { free.clone() } else { Vec::new() };
        let (letters, legs, entry) = Default::default();
        let mut this =
            Self { m, frame, question, stop, free, held, is_open: false, letters, legs, entry };
        this.stay(&timing, run.steps.first().map_or(run.wait, |first| first.delay))
            .map_err(|fault| fault.at("at the start"))?;

        let mut origin = Vec::new();
        for (at, step) in run.steps.iter().enumerate() {
            if at == cycle.start {
                (origin, this.entry) = (this.state(), this.current().to_vec());
            }
            let delay = run.steps.get(at + 1).map_or(run.wait, |next| next.delay);
            this.step(&step.edges, delay, at >= cycle.start).map_err(|fault| {
                let (edges, state) =
                    (model.describe_step(&step.edges), model.describe_state(&this.m.cells));
                fault.at(&format!("at step {} ({edges}), in the state ({state})", at + 1))
            })?;
            let is_closed = at + 1 != cycle.end || this.state() == origin;
            require(is_closed, "the cycle does not come back to its discrete state")?;
        }
        Ok(this)
    }

    fn state(&self) -> Vec<i64> {
        let cells = self.m.cells.iter().zip(&self.m.model.slots);
        cells.filter(|(_, slot)| slot.in_state).map(|(&value, _)| value).collect()
    }

    /// Where a run that counts may be now.
    pub fn current(&self) -> &[Zone] {
        if self.question.forbidden().is_some() { &self.held } else { &self.free }
    }

    /// Where it may be now with the predicate true.
    pub fn meeting(&mut self, predicate: &Predicate) -> Result<Vec<Zone>> {
        let (formula, mut found) = (self.m.resolve(predicate, true)?, Vec::new());
        for zone in &self.free {
            found.extend(self.m.pieces(&formula, (&self.frame, zone), false, self.stop)?);
        }
        Ok(found)
    }

    /// Lets time pass in a state that has just been entered.
    fn stay(&mut self, timing: &Timing, delay: Option<i64>) -> Result<()> {
        if self.is_open && !timing.stopped.is_empty() {
            return Err(unsupported("a run with stopwatches needs exact delays"));
        }
        for entry in std::mem::take(&mut self.free) {
            timing.stay(&self.frame, entry, &[], &mut self.free)?;
        }
        match &self.question.watch {
            Watch::Stay { trigger, forbidden } => {
                let mut entries = std::mem::take(&mut self.held);
                entries.extend(trigger.as_ref().map_or(Ok(Vec::new()), |it| self.meeting(it))?);
                let obstacles =
                    self.m.obstacles(Some(forbidden), (&self.frame, timing), self.stop)?;
                for entry in entries {
                    timing.stay(&self.frame, entry, &obstacles, &mut self.held)?;
                }
            }
            Watch::Recur(all) | Watch::Automaton(_, all) | Watch::Breach(_, all) => {
                let unknown = |_| unsupported("a proposition has no value in a state of the run");
                self.letters.push(self.m.letter(all, 0..all.len()).map_err(unknown)?);
            }
            Watch::Reach(_) => {}
        }
        self.is_open |= delay.is_none();
        let ticker = self.m.model.ticker();
        let ends = delay.map(|it| {
            Ok::<_, Box<_>>([Constraint::at_least(ticker, it)?, Constraint::at_most(ticker, it)?])
        });
        let ends = ends.transpose()?;
        for zones in [&mut self.free, &mut self.held] {
            for zone in reduced(std::mem::take(zones)) {
                zones.extend(zone.meet(ends.into_iter().flatten())?);
            }
        }
        require(!self.free.is_empty(), "the delay is not possible")
    }

    /// Takes a step and the delay after it.
    fn step(&mut self, edges: &[EdgeRef], delay: Option<i64>, as_leg: bool) -> Result<()> {
        heed(self.stop)?;
        let (m, frame, stop) = (&mut self.m, &self.frame, self.stop);
        let reset = Write::reset(m.model.ticker());
        let (mut outcome, mut enabled) = (None, Vec::new());
        if as_leg {
            // Steps of higher priority may block this one in a later round, if not in the first.
            let all = [Zone::universe(frame.dim())];
            for probe in if m.model.has_priorities { &all[..] } else { &self.free } {
                m.steps(frame, (&all[0], probe), Some(edges), stop, &mut |_, step| {
                    enabled.extend(step.zones);
                    Ok(())
                })?;
            }
        }
        for zones in [&mut self.free, &mut self.held] {
            for zone in std::mem::take(zones) {
                m.steps(frame, (&zone, &zone), Some(edges), stop, &mut |m, step| {
                    for from in &step.zones {
                        zones.push(frame.carry(
                            from,
                            &[&m.writes[..], &[reset]].concat(),
                            frame,
                        )?);
                    }
                    let changes: Vec<_> =
                        m.log.iter().map(|&(cell, _)| (cell, m.cells[cell])).collect();
                    outcome = Some((changes, m.writes.clone(), step.timing));
                    Ok(())
                })?;
            }
        }
        let (changes, writes, timing) =
            outcome.ok_or_else(|| rejected("the step is not possible"))?;
        changes.into_iter().for_each(|(cell, value)| m.cells[cell] = value);
        if as_leg {
            let obstacles = m.obstacles(self.question.forbidden(), (frame, &timing), stop)?;
            let (enabled, timing) = (reduced(enabled), timing.clone());
            self.legs.push(Leg { enabled, writes, timing, obstacles, delay });
        }
        self.stay(&timing, delay)
    }

    /// Demands that the first `length` legs can be taken again and again, each round in at least
    /// the time `pace`, and that after each round the other legs can lead into `exit`.
    pub fn repeat(&self, length: usize, pace: i64, exit: Vec<Zone>) -> Result<()> {
        let (round, rest) = self.legs.split_at(length);
        let wanted =
            rest.iter().rev().try_fold(exit, |goal, leg| leg.before(goal, &self.frame, &[]))?;
        let lasting = recurrent(round, wanted, pace, &self.frame, self.stop)?;
        require(
            !intersection(&self.entry, &lasting)?.is_empty(),
            "the cycle cannot be repeated for ever",
        )
    }
}
