//! Networks in the languages of other checkers, with the same states and steps.
//!
//! Edges are run on terms (`execute`, `control`), which leaves rules over scalars (`rule`). Their
//! synchronisations (`synchronise`, `fusion`) and terms (`lower`, `cases`) are brought into the
//! target's language, and the result (`flat`) is written out (`munta`, `tchecker`, `xta`).

mod cases;
mod control;
mod execute;
mod flat;
mod fusion;
mod infix;
mod lower;
mod munta;
mod names;
mod observer;
mod query;
mod rule;
mod synchronise;
mod tchecker;
mod term;
mod xta;

use std::collections::BTreeMap;

use foldhash::HashMap;
use horolog_model::{
    Cell, CellId, CellKind, Diagnostic, Expr, LocationId, Network, OutOfRange, Predicate,
    ProcessId, Query, Span, Storage,
};

use self::execute::Doubts;
use self::flat::Flat;
use self::names::Names;
pub use self::observer::with_observer;
use self::term::{Range, Term, Terms};
pub use self::xta::xta_queries;

type Result<T> = std::result::Result<T, Diagnostic>;

/// A language that networks can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Munta's `.muntax`.
    Munta,
    /// TChecker's `.tck`.
    Tchecker,
    /// UPPAAL's `.xta`.
    Xta,
}

impl Target {
    fn tool(self) -> &'static str {
        match self {
            Self::Munta => "Munta",
            Self::Tchecker => "TChecker",
            Self::Xta => "UPPAAL",
        }
    }
}

/// What only a search of the network can tell. A conversion asks when it cannot do without.
pub trait Facts {
    /// Fails unless the query gets a verdict, which it does not if it meets a run-time error.
    fn settle(&mut self, query: &Query, blame: Span) -> Result<()>;

    /// Fails once the time or the memory is used up.
    fn go_on(&self, blame: Span) -> Result<()>;

    /// The least and the greatest value of a variable in the reachable states.
    fn range(&mut self, cell: CellId) -> Result<(i64, i64)>;
}

/// A query that should travel with the network.
pub struct Question<'a> {
    /// What is asked.
    pub query: &'a Query,
    /// Where.
    pub span: Span,
}

/// A network in another language.
#[derive(Clone, Debug)]
pub struct Converted {
    /// The file.
    pub text: String,
    /// Each query as it reads for the new model, or why it cannot be said.
    pub queries: Vec<Result<String>>,
    /// What the reader of the file has to know, such as new names. The file has these too.
    pub notes: Vec<String>,
}

type Followers = Vec<(ProcessId, LocationId, LocationId)>;

struct Converter<'a> {
    network: &'a Network,
    target: Target,
    facts: &'a mut dyn Facts,
    /// Those of the network, and then a mirror for each process.
    cells: Vec<Cell>,
    /// Whether guards have to say what the committed locations do, since time passes in some.
    commits_by_guard: bool,
    terms: Terms,
    lowered: HashMap<(Term, Target), Term>,
    leads: HashMap<(ProcessId, Followers), usize>,
    doubts: Doubts,
    /// The reachable ranges that the result relies on.
    narrowed: BTreeMap<CellId, Range>,
    flat: Flat,
}

/// Writes `network` for another checker.
///
/// # Errors
/// With the first feature that the target cannot say with the same meaning.
pub fn convert(
    network: &Network,
    questions: &[Question<'_>],
    target: Target,
    facts: &mut dyn Facts,
) -> Result<Converted> {
    if let Some(reason) = &network.unsupported {
        return Err(reason.clone());
    }
    let mut observed = Vec::new();
    questions.iter().for_each(|one| one.query.for_each_expr(&mut |expr| observed.push(expr)));
    let trimmed = horolog_model::trim(network, &observed);
    let mut cells = trimmed.cells.clone();
    // A meta variable may carry a value from one update of a step to the next.
    for (cell, original) in cells.iter_mut().zip(&network.cells) {
        if original.storage == Storage::Meta {
            let is_gone = cell.kind == CellKind::Real && cell.storage == Storage::Local;
            cell.storage = if is_gone { Storage::Local } else { Storage::State };
        }
    }
    cells.extend(network.processes.iter().map(|process| Cell {
        name: format!("at_{}", process.name),
        kind: CellKind::Integer { min: 0, max: process.locations.len() as i32 - 1 },
        storage: Storage::State,
        initial: process.initial[0].0.into(),
        span: process.span,
    }));
    let disables = network.rules.out_of_range == OutOfRange::DisablesStep;
    let mut locations = network.processes.iter().flat_map(|process| &process.locations);
    let mut converter = Converter {
        network: &trimmed,
        target,
        facts,
        commits_by_guard: target != Target::Munta && locations.any(|l| l.committed && !l.urgent),
        terms: Terms::new(cells.iter().map(|cell| cell.kind.range()).collect(), !disables),
        cells,
        lowered: HashMap::default(),
        leads: HashMap::default(),
        doubts: Doubts::default(),
        narrowed: BTreeMap::new(),
        flat: Flat::default(),
    };
    converter.flatten()?;
    converter.declare_variables()?;
    if target == Target::Munta {
        converter.check_munta_limits()?;
    }
    let doubt = match (converter.doubts.hidden, converter.doubts.shown, target) {
        (_, _, Target::Munta) if disables => None,
        (hidden, shown, Target::Munta) => hidden.or(shown),
        (hidden, ..) => hidden,
    };
    if let Some(span) = doubt {
        converter.facts.settle(&Query::Invariantly(Predicate::Holds(Expr::Const(1))), span)?;
    }
    converter.write(questions)
}

impl Converter<'_> {
    fn lacks(&self, feature: &str, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("{} has no {feature}", self.target.tool()))
    }

    /// Whether time stands still in a location. In a network without time, it always does.
    fn is_urgent(&self, location: &horolog_model::Location) -> bool {
        location.urgent || self.network.rules.untimed
    }

    fn write(&mut self, questions: &[Question<'_>]) -> Result<Converted> {
        let (names, mut notes) = Names::new(self);
        let queries: Vec<_> = questions.iter().map(|one| self.query(one, &names)).collect();
        for (cell, (low, high)) in &self.narrowed {
            let name = &self.cells[cell.index()].name;
            notes.push(format!("a search has shown that `{name}` stays between {low} and {high}"));
        }
        let text = match self.target {
            Target::Munta => self.munta(&names, &queries, &mut notes),
            Target::Tchecker => self.tchecker(&names, &queries, &notes),
            Target::Xta => self.xta(&names, &queries, &notes),
        };
        Ok(Converted { text, queries, notes })
    }
}
