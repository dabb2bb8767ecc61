//! Fuzzes the reader of LTL and PSL.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| horolog_fuzz::formula(bytes));
