//! Stepping through a model.

use std::ops::{Deref, DerefMut};

use horolog_model::{Diagnostic, Query, Sources};
use horolog_read::{Document, QueryText};
use horolog_search::Budget;
use horolog_timed::{Finding, Simulator};

use crate::model::Content;
use crate::{Message, Model, Outcome, Verdict};

/// A [`Simulator`] that also knows the model's names and text.
///
/// ```
/// use horolog::{Format, Model};
///
/// let text = "clock x; process P() { state a { x <= 5 }, b; init a;
///     trans a -> b { guard x > 3; }; } system P;";
/// let model = Model::parse("kettle.xta", text, Format::UppaalXta)?;
/// let value = model.simulate(|simulation| {
///     assert_eq!(simulation.choices()[0].window.to_string(), "(3, 5]");
///     assert!(simulation.take(0, &"3.5".parse().unwrap()));
///     simulation.evaluate("x")
/// });
/// assert_eq!(value, Ok(Ok(vec!["7/2".into()])));
/// # Ok::<(), horolog::Error>(())
/// ```
pub struct Simulation<'a> {
    simulator: Simulator<'a>,
    document: &'a Document,
    sources: &'a Sources,
}

fn verdict(finding: Finding, sources: &Sources) -> Verdict {
    Outcome::from_finding(String::new(), finding, sources).verdict
}

impl Model {
    /// Hands `work` a simulation in the first initial state. It runs on a thread whose stack is
    /// large enough for any model.
    ///
    /// # Errors
    /// With a verdict of `Error`, `Unsupported` or `Unknown`, if the model has no initial state
    /// that can be simulated.
    pub fn simulate<T: Send>(
        &self,
        work: impl FnOnce(&mut Simulation<'_>) -> T + Send,
    ) -> Result<T, Verdict> {
        let sources = &self.sources;
        let Content::Network(document) = &self.content else {
            let reason = "a `.pita` model cannot be simulated, only timed automata and nets";
            return Err(verdict(Diagnostic::new(Default::default(), reason).into(), sources));
        };
        let simulate = || {
            horolog_timed::simulate(&document.network, &Budget::default(), |simulator| {
                work(&mut Simulation { simulator, document, sources })
            })
            .map_err(|finding| verdict(finding, sources))
        };
        std::thread::scope(|scope| horolog_search::spawn(scope, simulate).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Simulation<'_> {
    /// Why there are no choices, if that is because one of the steps fails: a verdict of `Error`,
    /// `Unsupported` or `Unknown`.
    pub fn obstacle(&self) -> Option<Verdict> {
        self.simulator.fault().map(|finding| verdict(finding, self.sources))
    }

    /// The present values of integer expressions and clocks, with commas between them, or of one
    /// predicate over clocks and `deadlock`. The syntax is that of queries.
    pub fn evaluate(&mut self, text: &str) -> Result<Vec<String>, Message> {
        let mut sources = self.sources.clone();
        let file = sources.add("expression", text);
        let query = self.document.expressions(&QueryText::whole(&sources, file));
        let values = query.and_then(|query| match query {
            Query::Unsupported(reason) => Err(reason),
            query => self.simulator.values(&query),
        });
        values.map_err(|error| Message::new(&sources, &error))
    }
}

impl<'a> Deref for Simulation<'a> {
    type Target = Simulator<'a>;

    fn deref(&self) -> &Self::Target {
        &self.simulator
    }
}

impl DerefMut for Simulation<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.simulator
    }
}
