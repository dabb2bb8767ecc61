//! The zone graph of a network of timed automata, and the queries on it.

pub mod schedule;
