//! Fuzzes the reader and the checker of evidence files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::evidence(bytes));
