//! Fuzzes the reader of UPPAAL's XTA and TA.

#![no_main]

use horolog_fuzz::{Format, network};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network(Format::UppaalXta, bytes));
