//! Fuzzes the reader of UPPAAL's XML.

#![no_main]

use horolog_fuzz::{Format, network};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| network(Format::UppaalXml, bytes));
