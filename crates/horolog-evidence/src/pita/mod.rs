//! Runs of polynomial interrupt timed automata, and what they prove.

mod record;
mod replay;

use horolog_algebra::{Stop, Stopped};
use horolog_model::Sources;
use horolog_model::pita::{Automaton, Formula, Quantifier, Query, Until};
use horolog_read::QueryText;
use horolog_read::pita::Document;

pub use self::record::{Exact, Run, Step};
use self::replay::Replay;
use crate::{Claim, Evidence, Proof, Rejection};

/// Why a replay ended early.
enum Halt {
    Rejected(String),
    Stopped,
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Halt::Stopped
    }
}

impl Halt {
    /// Says where the fault lies.
    fn at(self, place: &str) -> Self {
        match self {
            Halt::Rejected(reason) => Halt::Rejected(format!("{place}: {reason}")),
            Halt::Stopped => Halt::Stopped,
        }
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Halt> {
    if holds { Ok(()) } else { Err(Halt::Rejected(otherwise())) }
}

/// What a run has to do to prove a claim.
enum Duty<'a> {
    /// End where the goal holds, and keep to the goal or the other operand on the way.
    Reach(&'a Until),
    /// Spell the word, and end in a final state.
    Spell(&'a [String]),
}

fn duty<'a>(
    automaton: &Automaton,
    query: &'a Query,
    claim: Claim,
) -> Result<Duty<'a>, &'static str> {
    let (quantifiers, formula) = match query {
        Query::Holds { quantifiers, formula } => (quantifiers, formula),
        Query::Accepts(word) if claim == Claim::Satisfied => return Ok(Duty::Spell(word)),
        Query::Accepts(_) => return Err("one run cannot show that no run spells a word"),
        Query::Language => return Err("one run cannot show a language"),
        Query::Unsupported(_) => return Err("the query is unsupported"),
    };
    let (until, value) = formula
        .as_reachability()
        .ok_or("a run shows only that `E<>` or `E[ U ]` holds, or that `A[]` does not")?;
    if value != (claim == Claim::Satisfied) {
        return Err("this verdict is about all runs, and one run cannot show it");
    }
    let choice = if value { Quantifier::Exists } else { Quantifier::Forall };
    if quantifiers.len() < automaton.parameters().count()
        || quantifiers.iter().any(|&(quantifier, _)| quantifier != choice)
    {
        return Err("this verdict is about many values of the parameters, and a run has one");
    }
    if until.hold.parts().chain(until.goal.parts()).any(|part| matches!(part, Formula::Until(_))) {
        return Err("a run cannot show the temporal operators that are nested in this query");
    }
    Ok(Duty::Reach(until))
}

/// Why no run can prove `claim` about `query`, if none can.
pub fn obstacle(automaton: &Automaton, query: &Query, claim: Claim) -> Option<&'static str> {
    duty(automaton, query, claim).err()
}

/// Whether the run in `evidence` is one of the model, and proves the claim. All of it is exact.
pub fn verify(
    document: &Document,
    evidence: &Evidence,
    stop: Stop,
) -> Result<Result<(), Rejection>, Stopped> {
    match check(document, evidence, stop) {
        Ok(()) => Ok(Ok(())),
        Err(Halt::Rejected(reason)) => Ok(Err(Rejection(reason))),
        Err(Halt::Stopped) => Err(Stopped),
    }
}

fn check(document: &Document, evidence: &Evidence, stop: Stop) -> Result<(), Halt> {
    let Proof::PitaRun(run) = &evidence.proof;
    let automaton = &document.automaton;
    let mut sources = Sources::default();
    let file = sources.add("query", evidence.query.as_str());
    let query = document
        .query(&QueryText::whole(&sources, file))
        .map_err(|error| Halt::Rejected(format!("the query is ill-formed: {error}")))?;
    let duty =
        duty(automaton, &query, evidence.verdict).map_err(|why| Halt::Rejected(why.into()))?;
    let (on_the_way, goal) = match duty {
        Duty::Reach(Until { hold: Formula::Constant(true), goal, .. }) => {
            (Formula::Constant(true), goal)
        }
        Duty::Reach(Until { hold, goal, .. }) => {
            (Formula::Or(vec![hold.clone(), goal.clone()]), goal)
        }
        Duty::Spell(_) => (Formula::Constant(true), &Formula::Final),
    };

    let mut replay = Replay::new(automaton, stop);
    let mut now = replay.start(&run.parameters)?;
    let mut word = Vec::new();
    for (step, number) in run.steps.iter().zip(1..) {
        let mut advance = || {
            let instants = match step {
                Step::Wait { clock, until } => replay.wait(&now, clock, until, &on_the_way)?,
                Step::Edge { number, name } => {
                    let (edge, next) = replay.follow(&now, *number, name)?;
                    word.extend(edge.label.clone());
                    vec![now.clone(), next]
                }
            };
            for instant in instants {
                require(replay.holds(&on_the_way, &instant)?, || {
                    "the run passes a position where neither side of `U` holds".into()
                })?;
                now = instant;
            }
            Ok(())
        };
        advance().map_err(|halt: Halt| halt.at(&format!("step {number}")))?;
    }
    if let Duty::Spell(wanted) = duty {
        require(word == wanted, || format!("the run spells \"{}\"", word.join(" ")))?;
    }
    require(replay.holds(goal, &now)?, || {
        format!(
            "the run ends in `{}` without meeting the query's goal",
            automaton.state(now.state).name
        )
    })
}
