//! The two files that Munta's checker of certificates takes beside a model.

use horolog_model::{CellKind, Network};

/// Numbers the processes, locations, variables and clocks of a network in their own order.
///
/// The network is a converted one, read again: its names need no escapes, and the ids of its nodes
/// count from 0.
pub fn munta_renaming(network: &Network) -> String {
    fn numbered(first: usize, names: impl Iterator<Item = impl std::fmt::Display>) -> String {
        let pairs = names.zip(first..).map(|(name, number)| format!("\"{name}\": {number}"));
        format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
    }
    let locations = network.processes.iter().map(|process| {
        format!("\"{}\": {}", process.name, numbered(0, 0..process.locations.len()))
    });
    let variables = network.cells.iter().filter(|c| matches!(c.kind, CellKind::Integer { .. }));
    format!(
        "{{\"processes\": {},\n \"locations\": {{\n  {}}},\n \"vars\": {},\n \"clocks\": {}}}\n",
        numbered(0, network.processes.iter().map(|process| &process.name)),
        locations.collect::<Vec<_>>().join(",\n  "),
        numbered(0, variables.map(|cell| &cell.name)),
        numbered(1, network.clocks.iter().map(|clock| &network.cells[clock.index()].name)),
    )
}

/// A certificate that is being written, as big-endian words of 64 bits.
pub struct MuntaCertificate(Vec<u8>);

impl MuntaCertificate {
    /// Starts one with so many discrete states. One for Büchi emptiness is `numbered`.
    pub fn new(network: &Network, numbered: bool, states: usize) -> Self {
        let variables = network.cells.iter().filter(|c| matches!(c.kind, CellKind::Integer { .. }));
        let sizes = [network.processes.len(), network.clocks.len() + 1, variables.count(), states];
        let mut certificate = Self(Vec::new());
        certificate.words([42 + i64::from(numbered)].into_iter().chain(sizes.map(|n| n as i64)));
        certificate
    }

    fn words(&mut self, words: impl IntoIterator<Item = i64>) {
        self.0.extend(words.into_iter().flat_map(i64::to_be_bytes));
    }

    /// Starts a discrete state, given by its locations and then its variables, with so many zones.
    pub fn state(&mut self, discrete: &[i32], zones: usize) {
        self.words(discrete.iter().map(|&value| value.into()).chain([zones as i64]));
    }

    /// Adds a zone, row by row. A bound is its constant and whether it is strict.
    pub fn zone(&mut self, bounds: impl Iterator<Item = Option<(i64, bool)>>, number: Option<u32>) {
        let word = |(constant, strict): (i64, bool)| 2 * constant + i64::from(!strict);
        self.words(bounds.map(|bound| bound.map_or(i64::MAX, word)).chain(number.map(i64::from)));
    }

    /// The file.
    pub fn finish(self) -> Vec<u8> {
        self.0
    }
}
