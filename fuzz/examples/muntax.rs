//! Fuzzes the reader of Munta's models.

#![no_main]

use horolog_fuzz::{Format, network};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network(Format::Munta, bytes));
