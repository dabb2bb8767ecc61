//! The product of the model with an automaton.
//!
//! A state holds the automaton's state from before it reads that state's letter, so a letter is
//! evaluated once and not for every step into it. A run that ends repeats its last letter; if the
//! automaton accepts that, the run goes to a sink with an accepting loop.

use std::sync::{OnceLock, RwLock};

use foldhash::HashMap;
use horolog_omega::{Automaton, Edge, StateId, Strength};
use horolog_search::{Acceptance, Colours, State, Successors};
use smallvec::{SmallVec, smallvec};

use super::{END, FIRST_OWN, Runs, STEP, Zeno};
use crate::analysis::clock_bounds::Demand;
use crate::closure::closure;
use crate::code::{Failed, Layout};
use crate::predicate::Test;
use crate::query::{Checker, Cost, Finding};
use crate::run::Run;
use crate::space::Mode;
use crate::step::{StepKind, Stepper};
use crate::system::System;

type Letter = SmallVec<[u64; 2]>;

struct Product<'p> {
    automaton: &'p Automaton,
    tests: &'p [Test],
    /// For each state of the automaton, the propositions that its edges read.
    read: Vec<Vec<usize>>,
    /// For each state, the propositions that it or any state after it reads.
    read_later: Vec<OnceLock<Vec<usize>>>,
    /// Holds the automaton's state, or the number after the last one for the sink.
    cell: usize,
    /// The colours of the sink's loop.
    accepting: Colours,
    /// Whether a state of the automaton accepts the endless repetition of a letter.
    repetitions: RwLock<HashMap<(StateId, Letter), bool>>,
}

impl<'p> Product<'p> {
    fn new(
        automaton: &'p Automaton,
        tests: &'p [Test],
        required: Colours,
        layout: &mut Layout,
    ) -> Self {
        let read = |state| {
            let labels = automaton.edges(state).iter().map(|edge| &edge.label);
            let mut read: Vec<_> = labels.flat_map(|label| label.propositions()).collect();
            read.sort_unstable();
            read.dedup();
            read
        };
        Self {
            automaton,
            tests,
            read: automaton.states().map(read).collect(),
            read_later: automaton.states().map(|_| OnceLock::new()).collect(),
            cell: layout.add(automaton.states().len() + 1),
            accepting: STEP | END | required,
            repetitions: RwLock::default(),
        }
    }

    fn sink(&self) -> StateId {
        StateId(self.read.len() as u32)
    }

    /// The propositions that can still matter in this state. Others may not even have a value.
    fn read_from(&self, start: StateId) -> &[usize] {
        self.read_later[start.index()].get_or_init(|| {
            let targets = |state| self.automaton.edges(state).iter().map(|edge| edge.target);
            let mut is_read = vec![false; self.tests.len()];
            for state in closure([start], targets) {
                self.read[state.index()].iter().for_each(|&index| is_read[index] = true);
            }
            (0..is_read.len()).filter(|&index| is_read[index]).collect()
        })
    }

    /// The loaded state's letter, as far as these propositions go.
    #[inline]
    fn letter(
        &self,
        stepper: &mut Stepper<'_>,
        propositions: impl Iterator<Item = usize>,
    ) -> Result<Letter, Failed> {
        let mut letter: Letter = smallvec![0; self.tests.len().div_ceil(64)];
        for index in propositions {
            letter[index / 64] |= u64::from(stepper.meets(&self.tests[index])?) << (index % 64);
        }
        Ok(letter)
    }

    /// Appends the way into the sink and says so, if a run that ends here is accepted.
    fn end(
        &self,
        stepper: &mut Stepper<'_>,
        (state, at): (State<'_>, StateId),
        kind: StepKind,
        out: &mut Successors,
    ) -> Result<bool, Failed> {
        let question = (at, self.letter(stepper, self.read_from(at).iter().copied())?);
        let known = self.repetitions.read().expect("no panic while locked").get(&question).copied();
        let accepts = match known {
            Some(accepts) => accepts,
            None => {
                let budget = stepper.budget;
                let stop = || budget.check().is_err();
                let accepts = self.automaton.accepts_from(&[at], &[], &[&question.1], &stop);
                let limit = |_| budget.check().expect_err("only the budget stops this check");
                let accepts = stepper.m.heed(accepts.map_err(limit))?;
                self.repetitions.write().expect("no panic while locked").insert(question, accepts);
                accepts
            }
        };
        if accepts {
            stepper.end(state, kind, 0, out);
            stepper.system.layout.write(out.edit(out.len() - 1).0, self.cell, self.sink().0.into());
        }
        Ok(accepts)
    }

    /// Pairs the successors from `first` on with each of the automaton's moves.
    #[inline]
    fn pair(
        &self,
        stepper: &mut Stepper<'_>,
        mut moves: impl Iterator<Item = (StateId, Colours)>,
        first: usize,
        out: &mut Successors,
    ) {
        let (layout, steps) = (&stepper.system.layout, first..out.len());
        let apply = |out: &mut Successors, index, (target, marks): (StateId, Colours)| {
            let (key, colours) = out.edit(index);
            layout.write(key, self.cell, target.0.into());
            *colours |= marks << FIRST_OWN;
        };
        let Some(in_place) = moves.next() else { return out.truncate(first) };
        for other in moves {
            for index in steps.clone() {
                let copy = stepper.copy_successor(index, &[], out);
                apply(out, copy, other);
            }
        }
        steps.for_each(|index| apply(out, index, in_place));
    }
}

impl Mode for Product<'_> {
    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let first = out.len();
        stepper.start(false, out)?;
        self.pair(stepper, self.automaton.initial().iter().map(|&state| (state, 0)), first, out);
        Ok(())
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        state: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let at = StateId(stepper.m.cells[self.cell] as u32);
        if at == self.sink() {
            stepper.end(state, StepKind::Idle, self.accepting, out);
            return Ok(());
        }
        let letter = self.letter(stepper, self.read[at.index()].iter().copied())?;
        let enabled = |edge: &&Edge| edge.label.holds(&letter);
        let mut edges = self.automaton.edges(at).iter().filter(enabled).peekable();
        if edges.peek().is_none() {
            return Ok(());
        }
        let untimed = stepper.system.program.network.rules.untimed;
        if !untimed {
            stepper.settle()?;
            if stepper.source.can_idle() && self.end(stepper, (state, at), StepKind::Idle, out)? {
                return Ok(());
            }
        }
        let first = out.len();
        stepper.successors(STEP, out)?;
        if untimed && out.len() == first {
            return self.end(stepper, (state, at), StepKind::Timelock, out).map(drop);
        }
        self.pair(stepper, edges.map(|edge| (edge.target, edge.colours)), first, out);
        Ok(())
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        let at = StateId(system.layout.read(key, self.cell) as u32);
        at != self.sink() && !self.automaton.can_accept(at)
    }
}

/// An automaton's condition in the colours of the product.
fn shifted(condition: &horolog_omega::Acceptance) -> Acceptance {
    use horolog_omega::Acceptance::{And, Fin, Inf, Or};
    match condition {
        Inf(colour) => Acceptance::Inf(colour.0 + FIRST_OWN),
        Fin(colour) => Acceptance::Fin(colour.0 + FIRST_OWN),
        And(parts) => Acceptance::And(parts.iter().map(shifted).collect()),
        Or(parts) => Acceptance::Or(parts.iter().map(shifted).collect()),
    }
}

impl Checker<'_> {
    /// A run that the automaton accepts, if there is one.
    pub(super) fn accepted_run(
        &self,
        automaton: &Automaton,
        tests: &[Test],
        cost: &mut Cost,
    ) -> Result<Option<Run>, Finding> {
        let required = automaton.acceptance().generalised_buchi().map(|all| all << FIRST_OWN);
        let acceptance = match required {
            Some(0) => Acceptance::all_of(STEP),
            Some(all) => Acceptance::all_of(all),
            None => Acceptance::Or(vec![Acceptance::all_of(END), shifted(automaton.acceptance())]),
        };
        let required = required.unwrap_or(0);
        let mode = |layout: &mut Layout| -> Box<dyn Mode> {
            Box::new(Product::new(automaton, tests, required, layout))
        };
        let runs = Runs {
            mode: &mode,
            demand: Demand::default(),
            acceptance,
            gate: STEP | required & required.wrapping_neg(),
            colours: automaton.colour_count(),
            zeno: self.zeno(Zeno::Exclude),
            ration: None,
        };
        let mut options = *self.options;
        let strongest = automaton.states().filter_map(|state| automaton.strength(state)).max();
        options.emptiness.terminal = strongest == Some(Strength::Terminal);
        Checker { options: &options, widths: self.widths.clone(), ..*self }.find_run(&runs, cost)
    }
}
