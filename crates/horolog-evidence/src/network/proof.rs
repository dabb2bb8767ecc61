//! Going through a file's records in the order that its claim asks for.

use std::io::BufRead;

use horolog_model::Network;
use horolog_read::Document;

use super::duty::{Duty, Files, Task};
use super::fault::{Result, Stop, heed, rejected, require};
use super::model::Model;
use super::question::Question;
use super::record::{Record, Run, Statement};
use super::store::Store;
use super::stream::{Prefix, Reader};
use super::witness::attained;
use super::{invariant, witness};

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

/// The numbers that any record may have. That is room for a run's longest step, for the largest
/// matrix, for hundreds of thousands of cuts, and for hundreds for each part of the network.
fn room(network: &Network) -> usize {
    let edges: usize = network.processes.iter().map(|process| process.edges.len()).sum();
    let parts = network.cells.len() + network.processes.len() + network.events.len() + edges;
    (1 << 20) + (network.clocks.len() + 2).pow(2) + 256 * parts
}

/// The records of a file, with a look at the next one.
struct Proof<'a, R: BufRead> {
    reader: Reader<R>,
    next: Record,
    subject: Subject<'a>,
}

impl<R: BufRead> Proof<'_, R> {
    /// Reads a record, which may have `more` numbers than there is [`room`] for. A run has any
    /// length, but is read only while the model allows its steps.
    fn read(&mut self, more: usize) -> Result<Record> {
        let (network, stop) = (&self.subject.document.network, self.subject.stop);
        self.reader.vetted_record(|prefix: Prefix<'_>| {
            heed(stop)?;
            let mut rest = prefix;
            if let Some((run, after)) = prefix.run() {
                witness::check_steps(network, &run, stop)?;
                rest = after;
            }
            require(rest.numbers() <= room(network) + more, "a record is too large for the model")
        })
    }

    /// The run that comes next, if one does.
    fn run(&mut self) -> Result<Option<Run>> {
        match std::mem::replace(&mut self.next, Record::End) {
            Record::Run(run) => {
                self.next = self.read(0)?;
                Ok(Some(run))
            }
            other => {
                self.next = other;
                Ok(None)
            }
        }
    }

    /// Demands that the next invariants rule out every run in question.
    fn rule_out(&mut self, question: &Question) -> Result<()> {
        let network = question.trim(&self.subject.document.network);
        let model = &mut Model::new(&network, question.watch_states());
        if let Record::Symmetries(claim) = &self.next {
            model.adopt(claim, question)?;
            self.next = self.read(0)?;
        }
        for case in question.cases()? {
            let Record::Invariant(opening) = &self.next else {
                return Err(rejected("the claim needs an invariant that the file does not have"));
            };
            let mut store = Store::new(opening, model, case)?;
            self.next = loop {
                heed(self.subject.stop)?;
                if let Some(other) = store.absorb(self.read(store.room_for_nodes())?, model)? {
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
    let (reader, statement) = Reader::open(file, text)?;
    let Task { duty, notes } = Task::new(document, &statement, files, stop)?;
    let mut proof = Proof { reader, next: Record::End, subject };
    proof.next = proof.read(0)?;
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
