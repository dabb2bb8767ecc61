//! Outcomes as files for people and for other tools.

mod polynomial;
mod timed;

use horolog_model::{FileId, Network};
use horolog_write::{Answer, Finding, NoXtr, Standing, Trace, XtrVersion};

use crate::model::Content;
use crate::{Model, Outcome, Run, Verdict};

impl Model {
    /// A self-contained HTML page with the `outcomes` of queries on this model, in which their runs
    /// can be stepped through.
    ///
    /// # Panics
    /// It may, if the outcomes are of another model.
    pub fn report(&self, outcomes: &[Outcome]) -> String {
        let finding = |outcome: &Outcome| {
            let role = match outcome.verdict {
                Verdict::Violated => "counterexample",
                Verdict::Error(_) => "way to the error",
                _ => "witness",
            };
            let warned = outcome.warning.iter().flat_map(|warning| &warning.run);
            let warned = warned.map(|run| ("about the warning", timed::trace(run)));
            let own = self.trace(outcome).map(|trace| (role, trace));
            Finding { answer: answer(outcome), traces: own.into_iter().chain(warned).collect() }
        };
        let findings: Vec<_> = outcomes.iter().map(finding).collect();
        horolog_write::report_html(&self.title(), &self.automata(), &findings)
    }

    /// The `outcomes` as JUnit XML. `explain` gives the text of each test case, such as its run.
    pub fn junit(&self, outcomes: &[Outcome], explain: impl Fn(&Outcome) -> String) -> String {
        let answers: Vec<_> = outcomes.iter().map(|one| (answer(one), explain(one))).collect();
        horolog_write::junit_xml(&self.title(), &answers)
    }

    /// A `run` of this model as an `.xtr` file for UPPAAL's symbolic simulator.
    ///
    /// # Errors
    /// If the model is not UPPAAL's, or the format cannot express the run.
    ///
    /// # Panics
    /// It may, if the run is of another model.
    pub fn xtr(&self, run: &Run, version: XtrVersion) -> Result<String, NoXtr> {
        let Content::Network(document) = &self.content else { return Err(NoXtr::OtherFormat) };
        horolog_write::trace_xtr(&document.network, &timed::trace(run), version)
    }

    /// The names behind the numbers of such a file of release 4, in UPPAAL's intermediate format.
    ///
    /// # Errors
    /// If the model has no such files.
    pub fn xtr_legend(&self) -> Result<String, NoXtr> {
        let Content::Network(document) = &self.content else { return Err(NoXtr::OtherFormat) };
        horolog_write::xtr_legend(&document.network)
    }

    /// A `run` of this model as UPPAAL's `verifyta` shows a concrete trace.
    ///
    /// # Panics
    /// It may, if the run is of another model.
    pub fn verifyta_trace(&self, run: &Run) -> String {
        self.write_run(run, horolog_write::trace_verifyta)
    }

    /// As [`verifyta_trace`](Self::verifyta_trace), with zones as `verifyta -y` shows them.
    pub fn verifyta_symbolic_trace(&self, run: &Run) -> String {
        self.write_run(run, horolog_write::trace_verifyta_symbolic)
    }

    /// As [`verifyta_trace`](Self::verifyta_trace), in the XML that `verifyta -X` writes.
    pub fn verifyta_xml_trace(&self, run: &Run) -> String {
        self.write_run(run, horolog_write::trace_verifyta_xml)
    }

    fn write_run(&self, run: &Run, write: fn(&Network, &Trace) -> String) -> String {
        let Content::Network(document) = &self.content else { panic!("it has no such runs") };
        write(&document.network, &timed::trace(run))
    }

    /// The constants that were set tell apart the results for several sizes of one file.
    fn title(&self) -> String {
        let name = &self.sources.file(FileId(0)).name;
        match &self.settings[..] {
            [] => name.clone(),
            settings => format!("{name} ({})", settings.join(", ")),
        }
    }

    fn trace(&self, outcome: &Outcome) -> Option<Trace> {
        match &self.content {
            Content::Network(_) => outcome.run.as_ref().map(timed::trace),
            Content::Polynomial(document) => {
                let details = outcome.polynomial.as_ref()?;
                let (path, run) = details.path.as_ref().zip(details.run.as_ref())?;
                Some(polynomial::trace(&document.automaton, path, run))
            }
        }
    }
}

fn answer(outcome: &Outcome) -> Answer {
    let (standing, detail) = match &outcome.verdict {
        Verdict::Satisfied => (Standing::Passed, None),
        Verdict::Computed(values) => (Standing::Passed, Some(values.join("; "))),
        Verdict::Violated => (Standing::Failed, None),
        Verdict::Unknown(reason) => (Standing::Undecided, Some(reason.clone())),
        Verdict::Unsupported(reason) => (Standing::Undecided, Some(reason.to_string())),
        Verdict::Error(error) => (Standing::Broken, Some(error.to_string())),
    };
    Answer {
        query: outcome.query.clone(),
        verdict: outcome.verdict.name(),
        standing,
        detail,
        warning: outcome.warning.as_ref().map(|warning| warning.text.clone()),
        states: outcome.stats.stored,
        seconds: outcome.elapsed.as_secs_f64(),
    }
}
