//! The arguments that say which queries a command is about.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use horolog::{Format, Model, Queries};

use crate::files;
use crate::input::positive;
use crate::messages::Failure;

#[derive(clap::Args)]
pub struct QueryList {
    /// A file with one query on each line
    query_file: Option<PathBuf>,
    /// A query; may be repeated. Without any, those stored in the model are checked
    #[arg(short, long, allow_hyphen_values = true)]
    query: Vec<String>,
    /// Check only the queries with these numbers, counted from 1
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = positive)]
    only: Vec<NonZero<usize>>,
}

/// The queries of a file and the given ones or, with neither, those stored in the model. All files
/// that they come from or name are noted as inputs.
pub fn gather<'a>(
    model: &'a Model,
    file: Option<&Path>,
    given: &[String],
) -> Result<Queries<'a>, Failure> {
    let mut queries = Queries::new(model);
    match file {
        Some(path) => queries.add_file(files::input(path))?,
        None if given.is_empty() => queries.add_stored(),
        None => {}
    }
    given.iter().for_each(|query| queries.add(query));
    queries.files().iter().for_each(|path| _ = files::input(path));
    Ok(queries)
}

/// Fails if the word after the model is likely meant as something else.
fn check_query_file(path: &Path) -> Result<(), Failure> {
    let name = path.to_string_lossy();
    let is_query = ["<>", "[]", "-->"].iter().any(|mark| name.contains(mark))
        || ["sup", "inf", "bounds", "buchi", "ltl", "psl", "never"].iter().any(|word| {
            name.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', ':', '{']))
        });
    Err(Failure::Usage(if Format::from_path(path).is_some() {
        format!("{name} is named like a model, but only a file of queries can follow the model")
    } else if is_query && !path.exists() {
        format!("there is no file `{name}`; a query goes after -q")
    } else {
        return Ok(());
    }))
}

impl QueryList {
    /// The queries, of which there may be none.
    pub fn load<'a>(&self, model: &'a Model) -> Result<Queries<'a>, Failure> {
        self.query_file.as_deref().map_or(Ok(()), check_query_file)?;
        let mut queries = gather(model, self.query_file.as_deref(), &self.query)?;
        let last = queries.len();
        if let Some(number) = self.only.iter().find(|number| number.get() > last && last > 0) {
            return Err(Failure::Usage(format!("there is no query {number}; the last is {last}")));
        }
        queries.retain(|index| {
            self.only.is_empty() || self.only.iter().any(|number| number.get() == index + 1)
        });
        Ok(queries)
    }

    /// The queries, of which there is at least one.
    pub fn required<'a>(&self, model: &'a Model) -> Result<Queries<'a>, Failure> {
        let queries = self.load(model)?;
        if queries.is_empty() {
            return Err(Failure::Usage(
                "there is no query to check; give one with -q, such as -q 'A[] not deadlock'"
                    .into(),
            ));
        }
        Ok(queries)
    }

    /// The number that the user knows each of the loaded queries by.
    pub fn numbers(&self, queries: &Queries) -> Vec<usize> {
        let only: BTreeSet<usize> = self.only.iter().map(|number| number.get()).collect();
        if only.is_empty() { (1..=queries.len()).collect() } else { Vec::from_iter(only) }
    }
}
