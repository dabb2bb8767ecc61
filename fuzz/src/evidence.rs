//! Evidence files about the examples.

use std::sync::atomic::{AtomicU32, Ordering};

use horolog_algebra::Stop;
use horolog_evidence::Evidence;
use horolog_evidence::network::{self, Answer, Record, Statement, Subject, Writer};
use horolog_read::{Document, Format, pita, read};

use crate::sources_of;

const CLAIM: &str = include_str!("../../examples/lift.hoa");
const NETWORKS: [(Format, &str); 7] = [
    (Format::Pnml, include_str!("../../examples/buffer.pnml")),
    (Format::UppaalXml, include_str!("../../examples/crossing.xml")),
    (Format::Munta, include_str!("../../examples/handshake.muntax")),
    (Format::Tchecker, include_str!("../../examples/lift.tck")),
    (Format::UppaalXta, include_str!("../../examples/printer.xta")),
    (Format::Tchecker, include_str!("../../examples/pump.tck")),
    (Format::UppaalXta, include_str!("subject.xta")),
];
const POLYNOMIAL: &str = include_str!("../../examples/pump.pita");

thread_local! {
    static DOCUMENTS: [Document; NETWORKS.len()] = NETWORKS.map(|(format, text)| {
        let (sources, file) = sources_of(text);
        read(format, &sources, file).expect("the model is well-formed")
    });
    static AUTOMATON: pita::Document =
        pita::read(sources_of(POLYNOMIAL).1, POLYNOMIAL).expect("the model is well-formed");
}

/// Stands in for a time limit, since a short claim can take long to check.
fn patience() -> impl Fn() -> bool + Sync {
    let polls = AtomicU32::new(0);
    move || polls.fetch_add(1, Ordering::Relaxed) > 2000
}

fn is_accepted(model: usize, file: &[u8]) -> bool {
    DOCUMENTS.with(|documents| {
        let (document, text) = (&documents[model], NETWORKS[model].1);
        let (files, stop) = (&|_: &str| Ok(CLAIM.into()), &patience());
        network::verify(Subject { document, text, files, threads: 1, stop }, file).is_ok()
    })
}

/// A file with the right hash, lengths and checksums, which a fuzzer could not guess.
fn packed(model: usize, statement: Statement, mut records: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file, NETWORKS[model].1, statement).unwrap();
    while let Ok((record, rest)) = postcard::take_from_bytes::<Record>(records) {
        writer.put(&record).unwrap();
        records = rest;
    }
    writer.finish().unwrap();
    file
}

/// No file proves a verdict and its opposite.
fn unpacked(model: usize, bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (Some(line), Some(records)) = (parts.next(), parts.next()) else { return };
    let Ok(statement) = serde_json::from_slice::<Statement>(line) else { return };
    if is_accepted(model, &packed(model, statement.clone(), records)) {
        let is_violated = statement.answer == Answer::Violated;
        let answer = if is_violated { Answer::Satisfied } else { Answer::Violated };
        assert!(!is_accepted(model, &packed(model, Statement { answer, ..statement }, records)));
    }
}

/// The first byte picks the model and the form of the rest:
///
/// - from `0`, an evidence file about a network;
/// - from `A`, the same with its records in a row, without lengths or compression;
/// - `p`, an evidence file about the polynomial automaton.
pub fn evidence(bytes: &[u8]) {
    match *bytes {
        [model @ b'0'..=b'6', ref file @ ..] => _ = is_accepted((model - b'0').into(), file),
        [model @ b'A'..=b'G', ref file @ ..] => unpacked((model - b'A').into(), file),
        [b'p', ref file @ ..] => AUTOMATON.with(|document| {
            if let Ok(evidence) = Evidence::read(&String::from_utf8_lossy(file), POLYNOMIAL) {
                _ = horolog_evidence::pita::verify(document, &evidence, Stop(&patience()));
            }
        }),
        _ => {}
    }
}
