//! Expressions compiled to closures, and the machine that they run on.

mod expr;
mod guard;
mod layout;
mod machine;
mod stmt;

pub(crate) use expr::{Code, Compiler};
pub(crate) use guard::{AtomCode, GuardCode};
pub(crate) use layout::{Field, Layout};
pub(crate) use machine::{Failed, Fault, Machine};
pub(crate) use stmt::UpdateCode;
