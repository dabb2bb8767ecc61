//! Prints, for each query of the given models, the stacks built on the fly and those of the whole
//! decomposition.

use std::error::Error;
use std::fs::read_to_string;

use horolog_model::FileId;
use horolog_polita::{Options, check, full_stacks};
use horolog_search::Budget;

fn main() -> Result<(), Box<dyn Error>> {
    let budget = Budget::default();
    for path in std::env::args().skip(1) {
        let document = horolog_read::pita::read(FileId(0), &read_to_string(&path)?)?;
        for text in &document.stored_queries {
            let (automaton, query) = (&document.automaton, document.query(text)?);
            let built = check(automaton, &query, &Options::default(), &budget).work.stacks;
            println!("{path}: {built} of {}", full_stacks(automaton, &query, &budget)?);
        }
    }
    Ok(())
}
