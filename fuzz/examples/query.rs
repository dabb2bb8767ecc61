//! Fuzzes the reader of queries and query files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::queries(bytes));
