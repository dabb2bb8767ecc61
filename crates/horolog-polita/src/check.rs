//! Answers one query.

use horolog_algebra::{CellId, Stop, Stopped};
use horolog_model::pita::{Automaton, Formula, Language, Quantifier, Query, Run, Until};
use horolog_search::{Budget, Limit, SearchOrder, Stats};

use crate::ParameterSet;
use crate::condition::{Compiler, Condition};
use crate::graph::{Graph, Node};
use crate::layout::Layout;
use crate::plan::{Plan, Planner};
use crate::stage::Stage;

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The budget is spent.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// The model is beyond what can be done with it.
    #[error("{0}")]
    Unsupported(String),
}

/// The algebra does not know why it was stopped; `Failure::explained` puts the reason in.
impl From<Stopped> for Failure {
    fn from(_: Stopped) -> Self {
        Limit::Cancelled.into()
    }
}

impl Failure {
    pub(crate) fn explained(self, budget: &Budget) -> Self {
        match (self, budget.check()) {
            (Failure::Limit(_), Err(reason)) => reason.into(),
            (failure, _) => failure,
        }
    }
}

/// Choices that change the speed and never an answer.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to skip what cannot lead to a goal of the query, or is not reached.
    pub reductions: bool,
    /// The order of reachability searches.
    pub order: SearchOrder,
}

impl Default for Options {
    fn default() -> Self {
        Self { reductions: true, order: SearchOrder::Auto }
    }
}

/// What a query asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A yes or no.
    Verdict {
        /// Whether the query is satisfied.
        holds: bool,
        /// A run that shows it, where one run can and the budget sufficed to build it.
        witness: Option<Run>,
    },
    /// The values of the free parameters for which the query holds.
    Parameters(ParameterSet),
    /// The untimed language.
    Language(Language),
}

/// How much a query took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// The nodes of the cell graph.
    pub nodes: Stats,
    /// The stacks that were built.
    pub stacks: usize,
}

/// The result of [`check`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The answer, or why there is none.
    pub answer: Result<Answer, Failure>,
    /// The work done.
    pub work: Work,
}

/// What to do once the plan stands.
enum Task {
    Language,
    /// Evaluate a condition at the initial node.
    Evaluate(Condition),
    /// Search for a goal of an operator. If one is found, the formula has this `value`.
    Find {
        until: usize,
        value: bool,
    },
}

/// The plan, the task and the quantifiers of a query.
fn prepare(
    automaton: &Automaton,
    query: &Query,
    options: &Options,
    stop: Stop,
) -> Result<(Plan, Task, Vec<Quantifier>), Failure> {
    let any_values = || automaton.parameters().map(|(var, _)| (Quantifier::Exists, var)).collect();
    let (hold, goal) = (Formula::Constant(true), Formula::Final);
    let accepted = Formula::Until(Box::new(Until { runs: Quantifier::Exists, hold, goal }));
    let (quantifiers, formula, word) = match query {
        Query::Holds { quantifiers, formula } => (quantifiers.clone(), Some(formula), None),
        Query::Accepts(word) => (any_values(), Some(&accepted), Some(&word[..])),
        Query::Language => (any_values(), None, None),
        Query::Unsupported(reason) => return Err(Failure::Unsupported(reason.to_string())),
    };
    let compiler = Compiler::new(automaton, Layout::new(automaton, &quantifiers), stop);
    let mut planner = Planner::new(compiler, word, options.reductions)?;
    let task = match formula {
        None => {
            planner.explore(true);
            Task::Language
        }
        Some(formula) => match (planner.ask(formula)?, formula.as_reachability()) {
            (_, Some((until, value))) => Task::Find { until: planner.index(until), value },
            (condition, None) => Task::Evaluate(condition),
        },
    };
    Ok((planner.finish()?, task, quantifiers.iter().map(|pair| pair.0).collect()))
}

/// Answers `query` exactly, unless the budget ends first.
pub fn check(automaton: &Automaton, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let stop = Stop(&|| budget.check().is_err());
    let mut work = Work::default();
    let answer = prepare(automaton, query, options, stop).and_then(|(plan, task, quantifiers)| {
        let staged = options.reductions && !matches!(task, Task::Language);
        let mut stage = if staged { Stage::first(&plan) } else { Stage::last(&plan) };
        loop {
            let mut graph = Graph::new(automaton, &plan, stage, budget, stop)?;
            let answer = answer(&mut graph, &task, &quantifiers, options.order);
            work.nodes += graph.stats;
            work.stacks += graph.cells.stacks_built();
            match answer? {
                Some(answer) => return Ok(answer),
                None => stage = graph.stage.next(&plan),
            }
        }
    });
    Outcome { answer: answer.map_err(|failure| failure.explained(budget)), work }
}

/// The answer, unless it takes a further stage.
fn answer<'a>(
    graph: &mut Graph<'a>,
    task: &Task,
    quantifiers: &[Quantifier],
    order: SearchOrder,
) -> Result<Option<Answer>, Failure> {
    if let Task::Language = task {
        return Ok(Some(Answer::Language(graph.language()?)));
    }
    let mut found = None;
    let mut decide = |graph: &mut Graph<'a>, cell, node: Node| match task {
        Task::Find { until, value } => {
            found = graph.find(*until, &node, order)?.map(|path| (cell, path));
            Ok(found.is_some() == *value)
        }
        Task::Evaluate(condition) => graph.holds(condition, &node),
        Task::Language => unreachable!("it has been answered"),
    };
    if quantifiers.len() < graph.plan.layout.parameters {
        let set = graph.solve(CellId::ROOT, quantifiers, &mut decide)?;
        return Ok(graph.stage.sufficed().then_some(Answer::Parameters(set)));
    }
    let holds = graph.quantify(CellId::ROOT, quantifiers, &mut decide)?;
    // One run settles the query only if one choice of values settles each quantifier.
    let settled = if holds { Quantifier::Exists } else { Quantifier::Forall };
    let found = found.filter(|_| quantifiers.iter().all(|&quantifier| quantifier == settled));
    // A run stands whatever was missed, unless a nested operator was evaluated on its way.
    if !graph.stage.sufficed() && (found.is_none() || graph.plan.untils.len() > 1) {
        return Ok(None);
    }
    let witness = found.and_then(|(cell, path)| graph.witness(cell, &path).ok());
    Ok(Some(Answer::Verdict { holds, witness }))
}

/// The number of stacks in the whole decomposition for `query`, of which [`check`] builds a part.
pub fn full_stacks(
    automaton: &Automaton,
    query: &Query,
    budget: &Budget,
) -> Result<usize, Failure> {
    let stop = Stop(&|| budget.check().is_err());
    let count = || -> Result<usize, Failure> {
        let (plan, ..) = prepare(automaton, query, &Options::default(), stop)?;
        let mut cells = Graph::new(automaton, &plan, Stage::last(&plan), budget, stop)?.cells;
        let (mut bases, mut count) = (vec![CellId::ROOT], 1);
        for _ in 1..plan.layout.order.len() {
            for base in std::mem::take(&mut bases) {
                bases.extend(cells.stack(base)?.cells());
            }
            count += bases.len();
        }
        Ok(count)
    };
    count().map_err(|failure| failure.explained(budget))
}
