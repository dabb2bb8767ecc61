//! Fuzzes the reader of polynomial automata and their queries.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::polynomial(bytes));
