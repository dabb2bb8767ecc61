//! `buchi`: is there a run that meets each predicate infinitely often?

use horolog_model::Predicate;
use horolog_omega::MAX_COLOURS;
use horolog_search::{Acceptance, Colours, State, Successors};

use super::haunts::Haunt;
use super::{FIRST_OWN, Runs, STEP, Zeno, letters};
use crate::analysis::clock_bounds::Demand;
use crate::code::{Failed, Layout};
use crate::predicate::{Formula, Test, TestCompiler};
use crate::query::{Checker, Cost, Finding, Verdict};
use crate::space::Mode;
use crate::step::Stepper;
use crate::system::System;

impl Stepper<'_> {
    /// Whether the loaded state passes a test that reads no clock.
    #[inline]
    pub(super) fn meets(&mut self, test: &Test) -> Result<bool, Failed> {
        Ok(matches!(test.resolve(&mut self.m, &self.source.frame)?, Formula::Const(true)))
    }
}

/// Gives the steps from a state a colour for each predicate that holds there.
struct Recurrence<'t> {
    /// Each has a colour of its own.
    coloured: &'t [Test],
    /// These are awaited in turn, and share the last colour, which marks a full round.
    queued: &'t [Test],
    /// Holds the position of the one that is awaited.
    cell: usize,
    /// A state lies on an accepting cycle only if it is within all of these.
    haunts: &'t [Haunt],
}

impl Mode for Recurrence<'_> {
    fn initial<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        stepper.start(false, out)
    }

    fn expand<'a>(
        &'a self,
        stepper: &mut Stepper<'a>,
        _: State<'_>,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let mut colours = 0;
        for (index, test) in self.coloured.iter().enumerate() {
            colours |= Colours::from(stepper.meets(test)?) << index;
        }
        let before = stepper.m.cells[self.cell] as usize;
        let mut awaited = before;
        while awaited < self.queued.len() && stepper.meets(&self.queued[awaited])? {
            awaited += 1;
        }
        if awaited == self.queued.len() {
            (awaited, colours) = (0, colours | 1 << self.coloured.len());
        }
        let first = out.len();
        stepper.successors(STEP | colours << FIRST_OWN, out)?;
        for index in (first..out.len()).filter(|_| awaited != before) {
            stepper.system.layout.write(out.edit(index).0, self.cell, awaited as i64);
        }
        Ok(())
    }

    fn is_transient(&self, system: &System<'_>, key: &[u64]) -> bool {
        self.haunts.iter().any(|haunt| {
            let cell = system.program.location_cell(haunt.process.0);
            !haunt.locations[system.layout.read(key, cell) as usize]
        })
    }
}

impl Checker<'_> {
    /// Answers `buchi`, which has at least one predicate.
    pub(in crate::query) fn buchi(
        &self,
        compiler: &mut TestCompiler<'_, '_>,
        predicates: &[Predicate],
        cost: &mut Cost,
    ) -> Result<Finding, Finding> {
        let tests = letters(compiler, predicates)?;
        let network = self.program.network;
        let haunts: Vec<_> = predicates.iter().flat_map(|p| Haunt::all_of(p, network)).collect();
        let colours = tests.len().min(MAX_COLOURS as usize);
        let (coloured, queued) = tests.split_at(colours - 1);
        let mode = |layout: &mut Layout| -> Box<dyn Mode> {
            Box::new(Recurrence {
                coloured,
                queued,
                cell: layout.add(queued.len()),
                haunts: &haunts,
            })
        };
        let zeno = self.zeno(Zeno::Exclude);
        let runs = Runs {
            mode: &mode,
            demand: Demand::default(),
            acceptance: Acceptance::all_of(((1 << colours) - 1) << FIRST_OWN),
            gate: 1 << (FIRST_OWN + colours as u32 - 1),
            colours: colours as u32,
            zeno,
            ration: None,
        };
        Ok(match self.find_run(&runs, cost)? {
            Some(run) => Finding::new(Verdict::Satisfied, Some(run)),
            None => self.for_lack_of_runs(Verdict::Violated, zeno, cost),
        })
    }
}
