//! From a claim to what has to be shown for it.

use horolog_model::{Diagnostic, Predicate, Query, Sources, Span};
use horolog_omega::{Automaton, Formula, Proposition};
use horolog_read::{Document, QueryText};

use super::fault::{Fault, Result, Stop, rejected, unsupported};
use super::question::{Question, Watch, has_atom};
use super::record::{Answer, Statement, Zeno};
use super::values::Valued;

/// What has to be shown.
pub enum Duty {
    /// There is such a run.
    Exists(Question),
    /// There is none.
    Absent(Question),
    /// Each expression has just the values that are claimed.
    Values(Vec<Valued>),
}

/// A claim, understood.
pub struct Task {
    /// What has to be shown.
    pub duty: Duty,
    /// What a reader of the claim should know besides: which runs count, and what is trusted.
    pub notes: Vec<&'static str>,
}

/// Gives the text of the file that a `never` query names, or why it cannot be read.
pub type Files<'a> = &'a dyn Fn(&str) -> std::result::Result<String, String>;

fn ill_formed(error: Diagnostic) -> Box<Fault> {
    rejected(format!("the query is ill-formed: {}", error.message))
}

fn untranslated(error: horolog_omega::Error) -> Box<Fault> {
    match error {
        horolog_omega::Error::Stopped => Box::new(Fault::Stopped),
        _ => rejected(format!("the query has no automaton: {error}")),
    }
}

impl Task {
    /// Reads the query of a claim, and works out what proves its answer.
    pub fn new(
        document: &Document,
        statement: &Statement,
        files: Files<'_>,
        stop: Stop<'_>,
    ) -> Result<Self> {
        if let Some(reason) = &document.network.unsupported {
            return Err(unsupported(&*reason.message));
        }
        let mut sources = Sources::default();
        let file = sources.add("query", &*statement.query);
        let text = match statement.stored {
            true => document.stored_queries.iter().find(|it| it.text() == statement.query).cloned(),
            false => Some(QueryText::whole(&sources, file)),
        };
        let text = text.ok_or_else(|| rejected("the model stores no such query"))?;
        let query = document.query(&text).map_err(ill_formed)?;
        let mut notes = Vec::new();
        let duty = match (query, &statement.answer) {
            (Query::Values(extremum, predicate, terms), Answer::Computed(values))
                if terms.len() == values.len() =>
            {
                let valued = |(term, value): (_, &String)| {
                    Valued::new(extremum, predicate.clone(), term, value)
                };
                Duty::Values(terms.into_iter().zip(values).map(valued).collect::<Result<_>>()?)
            }
            (Query::Values(..), _) | (_, Answer::Computed(_)) => {
                return Err(rejected("the answer is not of the kind that the query asks for"));
            }
            (query, _) => about_runs(document, query, statement, &mut notes, files, stop)?,
        };
        Ok(Self { duty, notes })
    }
}

fn about_runs(
    document: &Document,
    query: Query,
    statement: &Statement,
    notes: &mut Vec<&'static str>,
    files: Files<'_>,
    stop: Stop<'_>,
) -> Result<Duty> {
    // A run shows that one of these is satisfied, and that any other query is violated.
    let existential =
        matches!(query, Query::Possibly(_) | Query::PotentiallyAlways(_) | Query::Buchi(_));
    let exists = existential == (statement.answer == Answer::Satisfied);
    let not = |predicate| Predicate::Not(Box::new(predicate));
    let meanings = |all: &[Proposition]| -> Result<Vec<Predicate>> {
        all.iter()
            .map(|it| document.predicate(&it.text, Span::default()).map_err(ill_formed))
            .collect()
    };
    let watch = match query {
        Query::Possibly(goal) => Watch::Reach(goal),
        Query::Invariantly(safe) => Watch::Reach(not(safe)),
        Query::PotentiallyAlways(kept) => Watch::Stay { trigger: None, forbidden: not(kept) },
        Query::Eventually(forbidden) => Watch::Stay { trigger: None, forbidden },
        Query::LeadsTo(trigger, forbidden) => Watch::Stay { trigger: Some(trigger), forbidden },
        Query::Buchi(predicates) => Watch::Recur(predicates),
        Query::Temporal(_, text, _) => {
            let formula = Formula::parse(&text).map_err(untranslated)?;
            let propositions = meanings(formula.propositions())?;
            if exists {
                Watch::Breach(formula, propositions)
            } else {
                notes.push("this trusts the translation of the formula into an automaton");
                let automaton = formula.negated().translate(stop).map_err(untranslated)?;
                Watch::Automaton(automaton, propositions)
            }
        }
        Query::Never(path, _) => {
            let text = files(&path).map_err(rejected)?;
            let automaton = Automaton::from_hoa(&text, stop).map_err(untranslated)?;
            let propositions = meanings(automaton.propositions())?;
            Watch::Automaton(automaton, propositions)
        }
        Query::Unsupported(reason) => return Err(rejected(reason.message)),
        Query::Values(..) => unreachable!("values are no claim about runs"),
    };
    let timed = !document.network.rules.untimed && !matches!(watch, Watch::Reach(_));
    let stays = matches!(watch, Watch::Stay { .. });
    let zeno = statement.zeno.unwrap_or(if stays { Zeno::Include } else { Zeno::Exclude });
    notes.extend(statement.zeno.filter(|_| timed).map(|zeno| match zeno {
        Zeno::Include => "Zeno runs count (--zeno include)",
        Zeno::Exclude => "only runs on which time diverges count (--zeno exclude)",
    }));
    let question = Question { watch, diverges: timed && zeno == Zeno::Exclude };
    let asks_deadlock = |p: &&Predicate| has_atom(p, |atom| matches!(atom, Predicate::Deadlock(_)));
    if timed && question.predicates().iter().any(asks_deadlock) {
        return Err(unsupported("`deadlock` cannot be used in a query about infinite runs"));
    }
    Ok(if exists { Duty::Exists(question) } else { Duty::Absent(question) })
}
