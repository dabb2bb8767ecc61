//! Following a run that was written as JSON.
//!
//! Steps are recognised by the user's names, so a run can be tried on an edited model.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;

use horolog::{Assignment, Move, Simulation, Snapshot, Time};
use serde::Deserialize;
use serde_json::Value;

use crate::files;
use crate::messages::Failure;

type Values = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Start {
    locations: Values,
}

#[derive(Deserialize)]
struct Part {
    process: String,
    source: String,
    target: String,
    label: Option<String>,
    #[serde(default)]
    selected: Values,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a step needs a `delay` or `moves`")]
enum Step {
    Delay {
        delay: String,
    },
    Action {
        moves: Vec<Part>,
        #[serde(default)]
        changes: Values,
    },
}

/// What a replay needs of a run.
#[derive(Deserialize)]
pub struct Recording {
    initial: Start,
    steps: Vec<Step>,
}

fn agree(values: &Values, with: &[Assignment]) -> bool {
    with.iter().all(|one| values.get(&one.name).is_none_or(|value| *value == one.value))
}

impl Part {
    fn name(&self) -> String {
        let label = self.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
        format!("{}: {} -> {}{label}", self.process, self.source, self.target)
    }

    /// Why it cannot start in this state, if its process is not at its source.
    fn absence(&self, state: &Snapshot) -> Option<String> {
        match state.locations.iter().find(|at| at.name == self.process) {
            None => Some(format!(": the model has no process `{}`", self.process)),
            Some(at) if at.value != self.source => {
                Some(format!(": `{}` is in `{}`", at.name, at.value))
            }
            Some(_) => None,
        }
    }

    fn is(&self, one: &Move) -> bool {
        (&self.process, &self.source, &self.target, &self.label)
            == (&one.process, &one.source, &one.target, &one.label)
            && agree(&self.selected, &one.selected)
    }
}

/// How many values of `after` are not what `changes` make of those `before`.
fn surprises(before: &Snapshot, changes: &Values, after: &Snapshot) -> usize {
    let pairs = before.variables.iter().zip(&after.variables);
    let pairs = pairs.chain(before.clocks.iter().zip(&after.clocks));
    pairs.filter(|(old, new)| *changes.get(&old.name).unwrap_or(&old.value) != new.value).count()
}

impl Recording {
    /// The run of the result with this number, or the first run in the file.
    pub fn read(path: &Path, result: Option<NonZero<usize>>) -> Result<Self, Failure> {
        let text = horolog::read_text(files::input(path))?;
        let bad = |why: String| Failure::Usage(format!("cannot replay {}: {why}", path.display()));
        let file: Value = serde_json::from_str(&text)
            .map_err(|error| bad(format!("it is not the output of --json or `save`: {error}")))?;
        let list = ["results", "findings"].iter().find_map(|key| file[key].as_array());
        let mut runs = list.map_or(std::slice::from_ref(&file), Vec::as_slice).iter();
        if let Some(number) = result.filter(|number| number.get() > runs.len()) {
            return Err(bad(format!("there is no result {number}; it has {}", runs.len())));
        }
        let run = match result {
            Some(number) => runs.nth(number.get() - 1).and_then(|one| one.get("run")),
            None => runs.find_map(|one| one.get("run")),
        };
        let place = result.map_or("it".into(), |number| format!("result {number}"));
        let run = run.ok_or_else(|| bad(format!("{place} has no run")))?;
        if run.get("parameters").is_some() {
            return Err(bad("its run is of a `.pita` model".into()));
        }
        Self::deserialize(run).map_err(|error| bad(format!("its run is damaged: {error}")))
    }

    /// Follows the run as far as it is possible, and says why not further.
    pub fn follow(&self, simulation: &mut Simulation<'_>) -> Result<(), String> {
        let processes = simulation.state().locations;
        if !processes.iter().any(|process| self.initial.locations.contains_key(&process.name)) {
            return Err("the run is of another model: the two have no process in common".into());
        }
        let mut starts = 0..simulation.starts();
        let is_start = |&start: &usize| {
            simulation.restart(start);
            agree(&self.initial.locations, &simulation.state().locations)
        };
        starts.find(is_start).ok_or("the run starts in no initial state of this model")?;
        let mut taken = 0;
        for step in &self.steps {
            match step {
                Step::Delay { delay } => {
                    let amount = delay.parse().map_err(|why| format!("`{delay}`: {why}"))?;
                    if !simulation.wait(&amount) {
                        let allowed = simulation.delays();
                        return Err(format!(
                            "the run waits {amount} here, which is not in {allowed}"
                        ));
                    }
                }
                Step::Action { moves, changes } => {
                    taken += 1;
                    take(simulation, moves, changes).map_err(|why| {
                        let moves = moves.iter().map(Part::name).collect::<Vec<_>>().join(", ");
                        format!("step {taken} of the run, {moves}, is {why}")
                    })?;
                }
            }
        }
        Ok(())
    }
}

fn take(simulation: &mut Simulation<'_>, parts: &[Part], changes: &Values) -> Result<(), String> {
    let (choices, at_once) = (simulation.choices(), Time::default());
    let named = choices.iter().enumerate().filter(|(_, choice)| {
        let mut pairs = parts.iter().zip(&choice.moves);
        parts.len() == choice.moves.len() && pairs.all(|(part, one)| part.is(one))
    });
    let (now, later): (Vec<_>, Vec<_>) = named.partition(|(_, one)| one.window.contains(&at_once));
    let index = match (&now[..], later.first()) {
        ([], None) => {
            let state = simulation.state();
            let why = parts.iter().find_map(|part| part.absence(&state)).unwrap_or_default();
            return Err(format!("not possible here{why}"));
        }
        ([], Some((_, one))) => {
            return Err(format!("possible only after a delay in {}", one.window));
        }
        ([(only, _)], _) => *only,
        // Edges with the same names differ in what they do.
        _ => {
            let before = simulation.state();
            let misfit = |&index: &usize| {
                simulation.take(index, &at_once);
                let count = surprises(&before, changes, &simulation.state());
                simulation.back(1);
                count
            };
            now.iter().map(|&(index, _)| index).min_by_key(misfit).expect("there are several")
        }
    };
    simulation.take(index, &at_once);
    Ok(())
}
