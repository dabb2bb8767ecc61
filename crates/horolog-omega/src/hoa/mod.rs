//! The Hanoi Omega-Automata format, version 1.

mod body;
mod header;
mod tokens;
mod write;
