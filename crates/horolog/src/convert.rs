//! Models in the languages of other checkers.

use std::collections::HashMap;

use horolog_model::{
    CellId, CellKind, Diagnostic, Expr, Extremum, FileId, Network, Place, Predicate, Query, Span,
    Storage, Term,
};
use horolog_read::Document;
use horolog_search::Budget;
use horolog_timed::Verdict as Found;
use horolog_write::{Converted, Facts, Question, Target};

use crate::model::Content;
use crate::watch::watched_task;
use crate::{Format, Message, Model, Observer, Options, Queries};

/// A model in another language, with the same states and steps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conversion {
    /// The file.
    pub text: String,
    /// Each query as it reads for the new model, or why it cannot be said.
    pub queries: Vec<Result<String, Message>>,
    /// What a reader of the file has to know, such as new names. The file has these too.
    pub notes: Vec<String>,
}

/// Answers a conversion's questions by searching the original.
pub(crate) struct Searches<'a> {
    network: &'a Network,
    options: horolog_timed::Options,
    budget: &'a Budget,
    ranges: HashMap<CellId, (i64, i64)>,
}

impl<'a> Searches<'a> {
    pub fn new(network: &'a Network, options: &Options, budget: &'a Budget) -> Self {
        Self { network, options: options.for_searches(), budget, ranges: HashMap::new() }
    }

    /// The values that the queries compute, if all are decided.
    fn decide(
        &self,
        queries: &[&Query],
        blame: Span,
        aim: &str,
    ) -> Result<Vec<Vec<String>>, Diagnostic> {
        let mut verdicts = vec![Ok(Vec::new()); queries.len()];
        horolog_timed::check(
            self.network,
            queries,
            &self.options,
            self.budget,
            &mut |at, found| {
                verdicts[at] = match found.verdict {
                    Found::Satisfied | Found::Violated => Ok(Vec::new()),
                    Found::Computed(values) => Ok(values),
                    Found::Unsupported(reason) => Err(reason),
                    Found::Unknown(why) => {
                        Err(Diagnostic::new(blame, format!("cannot tell {aim}: {why}")))
                    }
                    Found::Error(Diagnostic { message, span }) => Err(Diagnostic::new(
                        span,
                        format!("a conversion would lose this run-time error: {message}"),
                    )),
                }
            },
        );
        verdicts.into_iter().collect()
    }

    /// Converts `network`, which has the cells of the original, and reads the result again.
    pub fn convert(
        &mut self,
        network: &Network,
        questions: &[Question<'_>],
        target: Target,
    ) -> Result<(Converted, Model), Diagnostic> {
        let converted = horolog_write::convert(network, questions, target, self)?;
        let format = match target {
            Target::Munta => Format::Munta,
            Target::Tchecker => Format::Tchecker,
            Target::Xta => Format::UppaalXta,
        };
        // Among other things, the result may be past a limit of the readers.
        let model = Model::parse("the result", &converted.text, format)
            .map_err(|error| Diagnostic::new(START, format!("cannot read {error}")))?;
        Ok((converted, model))
    }
}

impl Facts for Searches<'_> {
    fn settle(&mut self, query: &Query, blame: Span) -> Result<(), Diagnostic> {
        self.decide(&[query], blame, "whether a run-time error can happen here").map(drop)
    }

    fn go_on(&self, blame: Span) -> Result<(), Diagnostic> {
        self.budget.check().map_err(|limit| Diagnostic::new(blame, limit.to_string()))
    }

    fn range(&mut self, cell: CellId) -> Result<(i64, i64), Diagnostic> {
        let cells = &self.network.cells;
        let span = cells.get(cell.index()).map_or(START, |cell| cell.span);
        if !self.ranges.contains_key(&cell) {
            // One search serves all variables, but a meta variable would make it larger.
            let is_wanted = |id: &CellId| {
                let one = &cells[id.index()];
                *id == cell
                    || (one.storage == Storage::State
                        && matches!(one.kind, CellKind::Integer { .. }))
            };
            let wanted: Vec<_> = (0..cells.len()).map(CellId::new).filter(is_wanted).collect();
            let [inf, sup] = [Extremum::Inf, Extremum::Sup].map(|extremum| {
                let terms =
                    wanted.iter().map(|&id| Term::Integer(Expr::Load(Place::cell(id, span))));
                Query::Values(extremum, Predicate::Holds(Expr::Const(1)), terms.collect())
            });
            let values = self.decide(&[&inf, &sup], span, "which values this variable takes")?;
            let ranges = wanted.iter().zip(values[0].iter().zip(&values[1]));
            self.ranges.extend(
                ranges.filter_map(|(&id, (a, b))| Some((id, (a.parse().ok()?, b.parse().ok()?)))),
            );
        }
        let unknown = || Diagnostic::new(span, "cannot tell which values this variable takes");
        self.ranges.get(&cell).copied().ok_or_else(unknown)
    }
}

/// The place for what concerns the model as a whole.
pub(crate) const START: Span = Span { file: FileId(0), start: 0, end: 0 };

impl Model {
    pub(crate) fn convertible(&self) -> Result<&Document, Diagnostic> {
        match &self.content {
            Content::Network(document) => Ok(document),
            Content::Polynomial(_) => {
                Err(Diagnostic::new(START, "no other format has polynomial interrupt automata"))
            }
        }
    }
}

/// What two notations of one model must agree on.
fn outline(network: &Network) -> impl PartialEq + '_ {
    let cells = network.cells.iter().map(|cell| (&cell.name, cell.kind, cell.initial));
    let processes = network.processes.iter().map(|process| {
        (&process.name, &process.initial, process.locations.len(), process.edges.len())
    });
    (cells.collect::<Vec<_>>(), processes.collect::<Vec<_>>())
}

impl Queries<'_> {
    /// An XML model as an `.xta` file with the same templates, functions and names.
    fn restated(&self, document: &Document) -> Option<Converted> {
        let mut text = horolog_read::xml_as_xta(&self.sources, START.file).ok()?;
        let queries = self.texts.iter().map(|query| document.query(query).map(|_| query.text()));
        let queries: Vec<_> = queries.collect();
        text += &horolog_write::xta_queries(&queries);
        let again = Model::parse("", &text, Format::UppaalXta).ok()?;
        let is_same = outline(&again.convertible().ok()?.network) == outline(&document.network);
        is_same.then_some(Converted { text, queries, notes: Vec::new() })
    }

    /// Writes the model and these queries for another checker. Some conversions have to search the
    /// model, and do so within the limits of `options`.
    ///
    /// ```
    /// use horolog::{Format, Model, Options, Queries, Target};
    ///
    /// let text = "process P() { clock x; state a, b; init a; trans a -> b { guard x > 2; }; }
    ///             system P;";
    /// let model = Model::parse("wait.xta", text, Format::UppaalXta)?;
    /// let mut queries = Queries::new(&model);
    /// queries.add("A[] P.b imply P.x > 2");
    /// let conversion = queries.convert(Target::Tchecker, &Options::default(), &mut ())?;
    ///
    /// assert!(conversion.text.contains("edge:P:a:b:tau{provided:P_x > 2}"));
    /// assert_eq!(conversion.notes, ["the clock `P.x` is called `P_x`"]);
    /// # Ok::<(), horolog::Error>(())
    /// ```
    ///
    /// # Errors
    /// With the first feature that the target cannot say with the same meaning.
    pub fn convert(
        &self,
        target: Target,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Conversion, Message> {
        let message = |reason: Diagnostic| Message::new(&self.sources, &reason);
        let document = self.model.convertible().map_err(message)?;
        let parsed =
            self.texts.iter().map(|text| document.query(text).unwrap_or_else(Query::Unsupported));
        let parsed: Vec<_> = parsed.collect();
        let questions = parsed.iter().zip(&self.texts);
        let questions: Vec<_> =
            questions.map(|(query, text)| Question { query, span: text.span() }).collect();
        let restated = (target == Target::Xta).then(|| self.restated(document)).flatten();
        let convert = |budget: &Budget| {
            let mut searches = Searches::new(&document.network, options, budget);
            searches.convert(&document.network, &questions, target).map(|both| both.0)
        };
        let converted = restated.map_or_else(|| watched_task(options, observer, convert), Ok);
        let Converted { text, queries, notes } = converted.map_err(message)?;
        let queries = queries.into_iter().map(|query| query.map_err(message)).collect();
        Ok(Conversion { text, queries, notes })
    }
}
