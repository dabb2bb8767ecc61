//! What names stand for, and how they are looked up.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use horolog_model::{CellId, EdgeId, LocationId, ProcessId};

use super::call::Signature;
use super::types::{Domain, Qualified, Type};
use super::value::Access;
use super::{Lowerer, builtin};
use crate::syntax::Dialect;
use crate::syntax::tree::Name;
use crate::{Result, spelling};

#[derive(Clone, Debug)]
pub(crate) enum Symbol {
    /// A value that needs no cell.
    Constant(Type, i64),
    /// Cells from this one on.
    Variable(Type, CellId, Access),
    /// Cells from the address in this one on.
    Reference(Type, CellId, Access),
    Type(Qualified),
    Function(Arc<Signature>),
    Location(ProcessId, LocationId),
}

/// Names, each with its rank in the order of declaration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(HashMap<Box<str>, (usize, Symbol)>);

impl Scope {
    pub fn insert(&mut self, name: Name, symbol: Symbol) -> Result<()> {
        let rank = self.len();
        match self.0.entry(name.text.into()) {
            Entry::Occupied(_) => Err(spelling::declared_twice(name)),
            Entry::Vacant(entry) => {
                entry.insert((rank, symbol));
                Ok(())
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.0.get(name).map(|(_, symbol)| symbol)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }
}

/// The processes made from one name of the system line: one for each tuple of arguments, in
/// lexicographic order.
#[derive(Clone, Debug)]
pub(crate) struct Family {
    pub first: ProcessId,
    pub parameters: Vec<Domain>,
}

/// The names that outlive the reading of a model, for its queries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub globals: Scope,
    /// UPPAAL's processes.
    pub families: HashMap<Box<str>, Family>,
    /// The own names of each of UPPAAL's processes.
    pub members: Vec<Scope>,
    /// In the other formats: labels, and `process.location` as one name, with where they hold.
    pub propositions: HashMap<Box<str>, Vec<(ProcessId, LocationId)>>,
    /// A net's transitions.
    pub transitions: Option<HashMap<Box<str>, EdgeId>>,
}

impl Symbols {
    /// Lets queries say `process.location`.
    pub fn name_location(&mut self, names: [&str; 2], at: (ProcessId, LocationId)) {
        self.propositions.entry(names.join(".").into()).or_insert_with(|| vec![at]);
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn find(&self, name: &str) -> Option<&Symbol> {
        if let Some((_, symbol)) = self.locals.iter().rev().find(|(local, _)| *local == name) {
            return Some(symbol);
        }
        let own = self.process.as_ref().and_then(|(_, scope)| scope.get(name));
        own.or_else(|| match self.symbols.globals.0.get(name) {
            Some((rank, symbol)) if *rank < self.horizon => Some(symbol),
            _ if matches!(self.dialect, Dialect::Tchecker | Dialect::Munta) => None,
            _ => builtin::symbol(name),
        })
    }

    pub(super) fn lookup(&self, name: Name) -> Result<&Symbol> {
        self.find(name.text).ok_or_else(|| {
            let symbols = &self.symbols;
            let complaint = if self.frame.name.as_deref() == Some(name.text) {
                "calls itself, but functions cannot be recursive"
            } else if symbols.globals.get(name.text).is_some() {
                "is declared only after this use"
            } else if self.in_query() && symbols.families.contains_key(name.text) {
                "is a process; name one of its locations or variables after a dot"
            } else {
                "is not declared"
            };
            let locals = self.locals.iter().map(|(local, _)| *local);
            let own = self.process.iter().flat_map(|(_, scope)| scope.names());
            let for_queries = symbols.propositions.keys().chain(symbols.families.keys());
            let for_queries =
                for_queries.map(|name| &**name).chain(["deadlock"]).filter(|_| self.in_query());
            let known = locals.chain(own).chain(symbols.globals.names()).chain(for_queries);
            spelling::unknown(name, complaint, known)
        })
    }

    /// Declares a name in the innermost scope: a block, the process or the model.
    pub fn declare(&mut self, name: Name<'a>, symbol: Symbol) -> Result<()> {
        if self.frame.name.is_some() {
            if self.locals[self.frame.block_start..].iter().any(|(local, _)| *local == name.text) {
                return Err(spelling::declared_twice(name));
            }
            self.locals.push((name.text, symbol));
            return Ok(());
        }
        match &mut self.process {
            Some((_, scope)) => scope.insert(name, symbol),
            None => self.symbols.to_mut().globals.insert(name, symbol),
        }
    }

    /// Lowers something in which `name` stands for `symbol`.
    pub fn with_local<T>(
        &mut self,
        name: Name<'a>,
        symbol: Symbol,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.scoped(|lowerer| {
            lowerer.locals.push((name.text, symbol));
            lower(lowerer)
        })
    }

    /// `name` as a query or a trace would spell it.
    pub(super) fn qualified_name(&self, name: &str) -> String {
        let process = self.process.as_ref().map_or("", |(prefix, _)| prefix);
        match self.frame.name.as_deref() {
            None | Some("") => [process, name].concat(),
            Some(function) => [process, function, "().", name].concat(),
        }
    }
}
