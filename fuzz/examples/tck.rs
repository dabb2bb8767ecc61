//! Fuzzes the reader of TChecker's models.

#![no_main]

use horolog_fuzz::{Format, network};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network(Format::Tchecker, bytes));
