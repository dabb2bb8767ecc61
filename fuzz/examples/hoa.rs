//! Fuzzes the reader of HOA automata.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::hoa(bytes));
