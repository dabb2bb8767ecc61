//! Finds and writes the evidence for verdicts on timed automata and nets.
//!
//! Runs and reachability invariants come from the search that gave the verdict. Values take further
//! such searches, and numbered invariants a search of the checker's own graph. Nothing here is
//! trusted: a mistake can only make the checker reject a file.

mod components;
mod cover;
mod exploration;
mod numbering;
mod run;
mod symmetry;
mod values;

use std::io::{self, Write};
use std::sync::Arc;

use horolog_evidence::network::{Duty, Fault, Files, Record, Statement, Task, Watch, Writer};
use horolog_read::Document;
use horolog_search::Budget;
use horolog_timed::{Cover, Finding, Options};

/// Why a verdict has no evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lack {
    /// None can be made, for this reason.
    Unavailable(String),
    /// The search for it has found the verdict to be wrong.
    Contradiction(String),
}

/// What evidence is made for.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The model.
    pub document: &'a Document,
    /// Reads the automaton of a `never` query.
    pub files: Files<'a>,
    /// For further searches.
    pub options: &'a Options,
    /// Ends them.
    pub budget: &'a Budget,
}

enum Part {
    Record(Record),
    Cover(Arc<Cover>),
}

/// The evidence for one verdict, ready to be written.
pub struct Certificate {
    statement: Statement,
    parts: Vec<Part>,
}

impl std::fmt::Debug for Certificate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.statement.fmt(f)
    }
}

impl Job<'_> {
    /// What it means that the checker's code has refused something.
    fn lack(&self, fault: Fault) -> Lack {
        match fault {
            Fault::Stopped => {
                Lack::Unavailable(self.budget.check().expect_err("it stopped").to_string())
            }
            Fault::Unsupported(reason) | Fault::Error(reason) => Lack::Unavailable(reason),
            Fault::Rejected(reason) => Lack::Contradiction(reason),
        }
    }

    /// The evidence for a statement, which is what a search with `evidence` among its options found.
    ///
    /// # Errors
    /// With the reason that there is none.
    pub fn certificate(
        &self,
        statement: Statement,
        finding: &Finding,
    ) -> Result<Certificate, Lack> {
        let stop = &|| self.budget.check().is_err();
        let task =
            Task::new(self.document, &statement, self.files, stop).map_err(|it| self.lack(*it))?;
        let parts = match &task.duty {
            Duty::Exists(question) => {
                vec![Part::Record(Record::Run(run::record(self, finding, question.diverges)?))]
            }
            Duty::Absent(question) if let Watch::Reach(goal) = &question.watch => {
                symmetry::shutting_out(self, goal, finding)?
            }
            Duty::Absent(question) => numbering::invariants(self, question)?,
            Duty::Values(all) => values::parts(self, all)?,
        };
        Ok(Certificate { statement, parts })
    }
}

impl Certificate {
    /// Writes the file, for the model with this text.
    ///
    /// # Errors
    /// If the sink fails.
    pub fn write(&self, model: &str, sink: &mut dyn Write) -> io::Result<()> {
        let mut writer = Writer::new(sink, model, self.statement.clone())?;
        for part in &self.parts {
            match part {
                Part::Record(record) => writer.put(record)?,
                Part::Cover(cover) => cover::write(cover, &mut writer)?,
            }
        }
        writer.finish()
    }
}
