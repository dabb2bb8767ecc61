//! Evidence for `sup`, `inf` and `bounds`: an invariant for "no other value", and runs for the rest.

use std::collections::BTreeMap;

use foldhash::HashMap;
use horolog_evidence::network::{Cycle, Fault, INFINITE, Positions, Record, Run, Valued, attained};
use horolog_model::{Predicate, Query, Term};
use horolog_timed::{Finding, RunStep, Verdict};

use crate::{Job, Lack, Part, run, symmetry};

/// The most values that one search looks for.
const GOALS: usize = 256;
/// The most searches for the values of a clock without an upper end.
const MAX_ROUNDS: usize = 256;
/// The most cycles that are tried in one run, and the most runs with cycles.
const MAX_CYCLES: usize = 64;
const MAX_TRIALS: usize = 4;

/// The findings of `E<>` for each goal, all of which have to be `expected`.
fn ask(job: &Job<'_>, goals: Vec<Predicate>, expected: &Verdict) -> Result<Vec<Finding>, Lack> {
    let queries: Vec<_> = goals.into_iter().map(Query::Possibly).collect();
    let (asked, mut findings) = (Vec::from_iter(&queries), BTreeMap::new());
    let mut report = |index, finding| _ = findings.insert(index, finding);
    horolog_timed::check(&job.document.network, &asked, job.options, job.budget, &mut report);
    let judge = |finding: Finding| match finding.verdict {
        ref verdict if verdict == expected => Ok(finding),
        // Without stopwatches, a path that no exact run follows is a fault of the search.
        Verdict::Unknown(_)
            if finding.lacks_exact_run() && !job.document.network.has_stopwatches() =>
        {
            Err(Lack::Contradiction("no exact run attains a value that the search finds".into()))
        }
        Verdict::Unknown(reason) => Err(Lack::Unavailable(reason)),
        Verdict::Unsupported(it) | Verdict::Error(it) => Err(Lack::Unavailable(it.message)),
        _ => Err(Lack::Contradiction("a search for single values finds other ones".into())),
    };
    findings.into_values().map(judge).collect()
}

/// Runs into each of these ranges. Delays are open where that shows more values.
fn runs_into(
    job: &Job<'_>,
    valued: &Valued,
    ranges: &[Positions],
) -> Result<Vec<(Run, Finding)>, Lack> {
    let goal = |&range| Predicate::And(vec![valued.predicate.clone(), valued.within(range)]);
    let open = matches!(valued.term, Term::Clock(_)) && !job.document.network.has_stopwatches();
    let record = |finding| {
        let run = run::record(job, &finding, false)?;
        Ok((if open { run::opened(job, run, false) } else { run }, finding))
    };
    ask(job, ranges.iter().map(goal).collect(), &Verdict::Satisfied)?
        .into_iter()
        .map(record)
        .collect()
}

fn shown(job: &Job<'_>, valued: &Valued, run: &Run) -> Result<Vec<Positions>, Box<Fault>> {
    attained(&job.document.network, valued, run, &|| job.budget.check().is_err())
}

pub(crate) fn parts(job: &Job<'_>, all: &[Valued]) -> Result<Vec<Part>, Lack> {
    let beyond: Vec<_> = all.iter().map(Valued::beyond).collect();
    let mut covers =
        ask(job, beyond.iter().flatten().cloned().collect(), &Verdict::Violated)?.into_iter();
    let mut parts = Vec::new();
    for (valued, beyond) in all.iter().zip(&beyond) {
        if let Some(goal) = beyond {
            parts.extend(symmetry::shutting_out(
                job,
                goal,
                &covers.next().expect("each goal has a finding"),
            )?);
        }
        parts.extend(witnesses(job, valued)?.into_iter().map(|run| Part::Record(Record::Run(run))));
    }
    Ok(parts)
}

/// Runs that attain all claimed values, each of which adds one.
fn witnesses(job: &Job<'_>, valued: &Valued) -> Result<Vec<Run>, Lack> {
    let (mut runs, mut seen, mut rounds) = (Vec::new(), Vec::new(), 0);
    loop {
        let missing = valued.missing(&mut seen);
        match missing[..] {
            [] => return Ok(runs),
            [(INFINITE, _)] => return Ok(vec![unbounded(job, valued)?]),
            [(_, INFINITE)] => rounds += 1,
            _ => {}
        }
        // One run shows a range of a clock's values, but only one value of an integer.
        let is_clock = matches!(valued.term, Term::Clock(_));
        let wanted =
            missing.iter().flat_map(|&(first, last)| first..=if is_clock { first } else { last });
        let wanted: Vec<_> = wanted.take(GOALS).map(|position| (position, position)).collect();
        let known = runs.len();
        for (run, _) in runs_into(job, valued, &wanted)? {
            let before = valued.missing(&mut seen);
            seen.extend(shown(job, valued, &run).map_err(|fault| job.lack(*fault))?);
            if valued.missing(&mut seen) != before {
                runs.push(run);
            }
        }
        if runs.len() == known || rounds > MAX_ROUNDS {
            return Err(Lack::Unavailable("no few runs attain all the values of the clock".into()));
        }
    }
}

/// A run on which a clock grows beyond all bounds, by waiting or on a cycle. A run to a value far
/// beyond the model's constants has to do one of the two.
fn unbounded(job: &Job<'_>, valued: &Valued) -> Result<Run, Lack> {
    let mut trials = 0;
    for far in (0..11).map(|power| 2 << (3 * power)) {
        let (run, finding) = runs_into(job, valued, &[(far, INFINITE)])?.remove(0);
        let cycles = cycles(finding.run.as_ref().expect("it has a record"));
        trials += usize::from(cycles.len() == MAX_CYCLES);
        let paced = cycles
            .into_iter()
            .flat_map(|steps| [1, 0].map(|pace| Cycle { steps: steps.clone(), pace }));
        for cycle in [None].into_iter().chain(paced.map(Some)) {
            let candidate = Run { cycle, ..run.clone() };
            match shown(job, valued, &candidate).map_err(|fault| *fault) {
                Ok(values) if values.iter().any(|range| range.1 == INFINITE) => {
                    return Ok(candidate);
                }
                Err(Fault::Stopped) => return Err(job.lack(Fault::Stopped)),
                _ => {}
            }
        }
        if trials == MAX_TRIALS {
            break;
        }
    }
    Err(Lack::Unavailable("no wait and no cycle is found that lets the clock itself grow".into()))
}

/// Stretches of a run that come back to their discrete state, from its middle on.
fn cycles(run: &horolog_timed::Run) -> Vec<std::ops::Range<usize>> {
    let mut locations = run.initial.location_ids.clone();
    let values = run.initial.variables.iter();
    let mut variables: BTreeMap<_, _> = values.map(|it| (&it.name, &it.value)).collect();
    let (mut visits, mut found, mut at) = (HashMap::<_, Vec<usize>>::default(), Vec::new(), 0);
    for step in &run.steps {
        let RunStep::Action { moves, changes, .. } = step else { continue };
        at += 1;
        moves.iter().for_each(|one| locations[one.process_id.index()] = one.target_id);
        for change in changes {
            variables.entry(&change.name).and_modify(|value| *value = &change.value);
        }
        let earlier = visits.entry((locations.clone(), variables.clone())).or_default();
        found.extend(earlier.iter().rev().take(8).map(|&start| start..at));
        earlier.push(at);
    }
    let middle = found.len().saturating_sub(MAX_CYCLES) / 2;
    found.into_iter().skip(middle).take(MAX_CYCLES).collect()
}
