//! Fuzzes the reader of nets.

#![no_main]

use horolog_fuzz::{Format, network};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network(Format::Pnml, bytes));
