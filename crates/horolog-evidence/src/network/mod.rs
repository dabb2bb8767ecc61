//! Evidence about timed automata and nets: runs, lassos, invariants and numbered invariants.
//!
//! [`verify`] is the checker. Whoever writes evidence needs the [`Writer`], and may use the rest to
//! find a proof; nothing that is found so is believed.

mod bound;
mod cycle;
mod duty;
mod fault;
mod formula;
mod frame;
mod graph;
mod invariant;
mod keys;
mod machine;
mod model;
mod moves;
mod question;
mod record;
mod replay;
mod simulation;
mod steps;
mod store;
mod symmetry;
#[cfg(test)]
mod tests;
mod union;
mod values;
mod witness;
mod zone;

use std::io::BufRead;

use horolog_read::Document;

pub use self::bound::{Bound, ClockBounds};
pub use self::duty::{Duty, Files, Task};
pub use self::fault::{Fault, Result, Stop};
use self::fault::{heed, rejected, require};
pub use self::frame::Frame;
pub use self::graph::{Graph, Setting, Targets};
pub use self::keys::{Keys, Layout};
pub use self::model::{EdgeRef, Model, Slot};
pub use self::question::{Case, Colours, Question, STEP, TICK, Watch};
pub use self::record::{
    Answer, Cycle, Field, FrameRecord, Nodes, Opening, Reader, Record, Run, RunStep, Statement,
    Writer, Zeno,
};
pub use self::simulation::Class;
use self::store::Store;
pub use self::symmetry::Symmetries;
pub use self::values::{INFINITE, Positions, Valued};
pub use self::witness::attained;
pub use self::zone::Zone;

/// What the checker needs besides the evidence.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The model.
    pub document: &'a Document,
    /// Its text.
    pub text: &'a str,
    /// Reads the automaton of a `never` query.
    pub files: Files<'a>,
    /// The most threads to use.
    pub threads: usize,
    /// Ends the work.
    pub stop: Stop<'a>,
}

/// The records of a file, with a look at the next one.
struct Proof<'a, R: BufRead> {
    reader: Reader<R>,
    next: Record,
    subject: Subject<'a>,
}

impl<R: BufRead> Proof<'_, R> {
    /// The run that comes next, if one does.
    fn run(&mut self) -> Result<Option<Run>> {
        let Record::Run(run) = &self.next else { return Ok(None) };
        let run = run.clone();
        self.next = self.reader.record()?;
        Ok(Some(run))
    }

    /// Demands that the next invariants rule out every run in question.
    fn rule_out(&mut self, question: &Question) -> Result<()> {
        let network = question.trim(&self.subject.document.network);
        let model = &mut Model::new(&network, question.watch_states());
        if let Record::Symmetries(claim) = &self.next {
            model.adopt(claim, question)?;
            self.next = self.reader.record()?;
        }
        for case in question.cases()? {
            let Record::Invariant(opening) = &self.next else {
                return Err(rejected("the claim needs an invariant that the file does not have"));
            };
            let mut store = Store::new(opening, model, case)?;
            self.next = loop {
                heed(self.subject.stop)?;
                if let Some(other) = store.absorb(self.reader.record()?, model)? {
                    break other;
                }
            };
            invariant::check(&store, (model, question), self.subject.threads, self.subject.stop)?;
        }
        Ok(())
    }
}

/// Checks a file, and gives the claim that it proves with the [notes](Task::notes) on it. The
/// calling thread needs a stack as large as a search does.
pub fn verify(subject: Subject<'_>, file: impl BufRead) -> Result<(Statement, Vec<&'static str>)> {
    let Subject { document, text, files, stop, .. } = subject;
    let (mut reader, statement) = Reader::open(file, text)?;
    let Task { duty, notes } = Task::new(document, &statement, files, stop)?;
    let mut proof = Proof { next: reader.record()?, reader, subject };
    match &duty {
        Duty::Exists(question) => {
            let run = proof.run()?;
            let run =
                run.ok_or_else(|| rejected("the claim needs a run that the file does not have"))?;
            witness::check(&document.network, question, &run, stop)?;
        }
        Duty::Absent(question) => proof.rule_out(question)?,
        Duty::Values(all) => {
            for valued in all {
                if let Some(beyond) = valued.beyond() {
                    proof.rule_out(&Question::reach(beyond))?;
                }
                let mut seen = Vec::new();
                while !valued.missing(&mut seen).is_empty() {
                    let run =
                        proof.run()?.ok_or_else(|| rejected("no run attains a claimed value"))?;
                    seen.extend(attained(&document.network, valued, &run, stop)?);
                }
            }
        }
    }
    require(proof.next == Record::End, "the file has more than its claim needs")?;
    Ok((statement, notes))
}
