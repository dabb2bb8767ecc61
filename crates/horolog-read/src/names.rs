//! Names that are numbered in the order of their declaration.

use foldhash::HashMap;

use crate::syntax::tree::Name;
use crate::{Result, spelling};

#[derive(Default)]
pub(crate) struct Names<'a>(HashMap<&'a str, usize>);

impl<'a> Names<'a> {
    /// Gives `name` the next number.
    pub fn declare(&mut self, name: Name<'a>) -> Result<usize> {
        let number = self.0.len();
        match self.0.insert(name.text, number) {
            Some(_) => Err(spelling::declared_twice(name)),
            None => Ok(number),
        }
    }

    /// The number of `name`, or else `complaint` about it.
    pub fn find(&self, name: Name, complaint: &str) -> Result<usize> {
        let unknown = || spelling::unknown(name, complaint, self.0.keys().copied());
        self.0.get(name.text).copied().ok_or_else(unknown)
    }
}
