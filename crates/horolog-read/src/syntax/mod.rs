//! From text to syntax trees, for the expressions, statements and declarations of all formats.

mod declaration;
mod expression;
mod lexer;
mod parser;
mod statement;
pub(crate) mod tree;

pub(crate) use lexer::{Dialect, Lexer, TokenKind};
pub(crate) use parser::Parser;
