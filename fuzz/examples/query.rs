//! Fuzzes the readers of query files, queries and formulas.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::queries(bytes));
