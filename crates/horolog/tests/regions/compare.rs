//! Compares the checker's outcomes on one case with the region graph.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;

use horolog::{Ending, Model, Options, Outcome, SearchOrder, Verdict};

use crate::model::*;
use crate::region::{Graph, Precision};
use crate::replay::replay;
use crate::values::{Expected, expected};
use crate::witness::has_witness;

/// How often each kind of outcome was confirmed.
pub type Tally = BTreeMap<&'static str, usize>;

#[derive(Clone)]
pub struct Case {
    pub network: Network,
    pub queries: Vec<Query>,
    /// Whether the options leave out the runs on which time converges.
    pub diverging: bool,
    pub options: Options,
}

/// What the region graph says of one query.
struct Reference<'a> {
    case: &'a Case,
    query: &'a Query,
    precision: Precision,
    /// A run-time error is reachable.
    fails: bool,
    answer: Answer,
}

enum Answer {
    Witness(bool),
    Values(Vec<Expected>),
}

pub fn parsed(text: &str, format: Format) -> Result<Model, horolog::Error> {
    let format = match format {
        Format::Tck => horolog::Format::Tchecker,
        Format::Xta => horolog::Format::UppaalXta,
        Format::Muntax => horolog::Format::Munta,
    };
    Model::parse("random", text, format)
}

impl Case {
    /// Checks all queries in one call and each on its own, in every order and on 1 and 4 threads.
    pub fn compare(&self, tally: &mut Tally) -> Result<(), String> {
        let mut graphs = HashMap::new();
        let references: Vec<_> =
            self.queries.iter().filter_map(|query| self.reference(query, &mut graphs)).collect();
        *tally.entry("too large").or_default() += self.queries.len() - references.len();
        let model = parsed(&self.network.text(), self.network.format)
            .map_err(|error| format!("refused: {error}"))?;

        let orders = [SearchOrder::Auto, SearchOrder::BreadthFirst, SearchOrder::DepthFirst];
        let groups = [&references[..]; 2].into_iter().chain(references.chunks(1));
        for (group, setting) in groups.zip(self.network.edges().count()..) {
            let mut options = self.options.clone();
            options.search = orders[setting % 3];
            options.threads = NonZero::new([1, 4][setting % 2]);
            options.eager_threads = true;
            let texts = group.iter().map(|one| self.network.query_text(one.query));
            let check = std::panic::AssertUnwindSafe(|| model.check(texts, &options));
            let outcomes = std::panic::catch_unwind(check).map_err(|_| "panic: see above")?;
            for (reference, outcome) in group.iter().zip(outcomes) {
                reference.judge(&outcome, tally).map_err(|complaint| {
                    let Options { search, threads, .. } = options;
                    format!("{complaint}\n{search:?}, {threads:?} threads\n{}", describe(&outcome))
                })?;
            }
        }
        Ok(())
    }

    fn reference<'a>(
        &'a self,
        query: &'a Query,
        graphs: &mut HashMap<Precision, Option<Graph<'a>>>,
    ) -> Option<Reference<'a>> {
        let ticks = self.diverging && query.is_about_endless_runs();
        let precision = Precision { ticks, ..Precision::of(&self.network, query) };
        let explore = || Graph::explore(&self.network, precision);
        let graph = graphs.entry(precision).or_insert_with(explore).as_ref()?;
        let answer = if let Query::Values(extremum, predicate, observed) = query {
            let values =
                observed.iter().map(|&one| expected(graph, precision, *extremum, predicate, one));
            Answer::Values(values.collect::<Option<_>>()?)
        } else {
            Answer::Witness(has_witness(graph, query, self.diverging))
        };
        let fails = graph.nodes.iter().any(|node| node.fails);
        Some(Reference { case: self, query, precision, fails, answer })
    }
}

impl Reference<'_> {
    fn judge(&self, outcome: &Outcome, tally: &mut Tally) -> Result<(), String> {
        let network = &self.case.network;
        let mut count = |kind| *tally.entry(kind).or_default() += 1;
        let replayed = || {
            let run = outcome.run.as_ref().ok_or("no run: it is missing")?;
            let graph = replay(network, self.precision, run);
            Ok::<_, String>((&run.ending, graph.map_err(|why| format!("bad run: {why}"))?))
        };
        match (&outcome.verdict, &self.answer) {
            (Verdict::Error(_), _) if self.fails => match replayed()?.0 {
                Ending::Error(_) => count("error"),
                _ => return Err("bad run: it does not end in the error".into()),
            },
            (Verdict::Satisfied | Verdict::Violated, &Answer::Witness(exists)) => {
                if (outcome.verdict == Verdict::Satisfied)
                    != (exists == self.query.is_existential())
                {
                    return Err("wrong verdict: the opposite is right".into());
                }
                if exists {
                    let (ending, graph) = replayed()?;
                    if graph
                        .is_some_and(|part| !has_witness(&part, self.query, self.case.diverging))
                    {
                        return Err("bad run: it does not prove the verdict".into());
                    }
                    count(match ending {
                        Ending::Loop { fixed_delays: true, .. } => "loop",
                        Ending::Loop { .. } => "loop without fixed delays",
                        Ending::Idle => "idle",
                        Ending::Timelock => "time-lock",
                        _ => "reached",
                    });
                } else if self.fails && !self.query.is_about_endless_runs() {
                    return Err("missed error: one is reachable".into());
                } else {
                    count("no witness");
                }
            }
            (Verdict::Computed(values), Answer::Values(expected)) => {
                let mut pairs = values.iter().zip(expected);
                if values.len() != expected.len()
                    || !pairs.all(|(is, ought)| ought.admits(is, network.scale))
                {
                    return Err(format!("wrong values: expected {expected:?}"));
                }
                // One run can show that a clock is unbounded; all else takes a complete search.
                if self.fails && values.iter().any(|value| value != "unbounded") {
                    return Err("missed error: one is reachable".into());
                }
                for value in values {
                    count(match value.as_str() {
                        "none" => "none",
                        _ if value == "unbounded" || value.ends_with("inf)") => "unbounded",
                        _ => "bounded",
                    });
                }
            }
            (Verdict::Unsupported(_), _) if self.may_be_unsupported() => count("unsupported"),
            _ => return Err(format!("no answer: expected {}", self.expectation())),
        }
        Ok(())
    }

    /// Adding to clocks is undecidable with diagonals or with negative amounts. The `bounds` of an
    /// unbounded clock may be infinitely many intervals, and go with neither copies nor `deadlock`.
    fn may_be_unsupported(&self) -> bool {
        let network = &self.case.network;
        let copies =
            || network.clock_writes().filter_map(|(source, offset)| source.and(Some(offset)));
        let is_undecidable = copies()
            .any(|offset| offset.constant < 0 || self.precision.diagonal && offset.magnitude() > 0);
        let is_hard = copies().count() > 0 || network.query_text(self.query).contains("deadlock");
        let is_refused = |one: &Expected| match one {
            Expected::Endless { pieces, ceiling, by_idling } => {
                is_hard
                    || !by_idling && !(*ceiling..=2 * ceiling).all(|piece| pieces.contains(&piece))
            }
            Expected::Text(_) => false,
        };
        is_undecidable || matches!(&self.answer, Answer::Values(all) if all.iter().any(is_refused))
    }

    fn expectation(&self) -> String {
        match &self.answer {
            Answer::Witness(exists) => (*exists == self.query.is_existential()).to_string(),
            Answer::Values(expected) => format!("{expected:?}"),
        }
    }
}

fn describe(outcome: &Outcome) -> String {
    let verdict = match &outcome.verdict {
        Verdict::Error(message) | Verdict::Unsupported(message) => message.to_string(),
        other => format!("{other:?}"),
    };
    let steps = outcome.run.iter().flat_map(|run| &run.steps).map(|step| match step {
        horolog::RunStep::Delay { amount, .. } => format!("{amount}, "),
        horolog::RunStep::Action { moves, .. } => {
            moves.iter().map(|one| format!("{}#{} ", one.process, one.edge)).collect::<String>()
                + ", "
        }
    });
    let ending = outcome.run.as_ref().map(|run| &run.ending);
    format!("{}: {verdict}\nrun: {}{ending:?}", outcome.query, steps.collect::<String>())
}
