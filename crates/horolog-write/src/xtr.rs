//! Traces in the XTR format of UPPAAL's symbolic simulator.
//!
//! A file is a state, then pairs of a state and the transition that leads to it, then a dot. A
//! state is its locations, the bounds of its zone and its integers, each list ended by a dot.
//! Everything is a number in the order of the declarations.
//!
//! Bounds are integers, so a state holds the regions that the run passes while it stays there.

use std::collections::HashMap;

use horolog_algebra::Rational;
use horolog_model::{Cell, CellKind, Network, Storage};

use crate::Automata;
use crate::trace::{Step, Trace};

/// The release of UPPAAL that is to load a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum XtrVersion {
    /// 4.1, which numbers the model's clocks from 1.
    Uppaal4,
    /// 5, in which clock 1 is its own `#time`.
    #[default]
    Uppaal5,
}

/// Why a run cannot be written for UPPAAL's simulator.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoXtr {
    /// The model is in another tool's format.
    #[error("an .xtr file belongs to a UPPAAL model, and this model is in another format")]
    OtherFormat,
    /// A process of this template moves.
    #[error("`{0}` has branch points, and it is not published how UPPAAL numbers their edges")]
    BranchPoints(String),
    /// A bound does not fit.
    #[error("a clock of the run passes 2^30, which an .xtr file cannot hold")]
    LargeClock,
}

/// The file for a `trace` of `network`. Of a loop it has one round.
///
/// # Errors
/// If the format cannot express the trace.
pub fn trace_xtr(network: &Network, trace: &Trace, version: XtrVersion) -> Result<String, NoXtr> {
    if network.templates.is_empty() {
        return Err(NoXtr::OtherFormat);
    }
    let automata = Automata::of_network(network);
    let mut state = State::new(network, trace, version);
    let mut xtr = String::new();
    // Each piece is a step with moves and the delays after it; the first may lack the former.
    let mut stays = trace.steps.chunk_by(|_, next| next.delay.is_some()).peekable();
    let first = stays.next_if(|stay| stay[0].delay.is_some());
    state.write(first.unwrap_or_default(), &mut xtr)?;
    for stay in stays {
        state.take(&stay[0]);
        state.write(&stay[1..], &mut xtr)?;
        for one in &stay[0].moves {
            let template = &network.templates[automata.processes[one.process.index()].1];
            if !template.branch_points.is_empty() {
                return Err(NoXtr::BranchPoints(template.name.clone()));
            }
            // Without the semicolon, a reader would count the edges from 1.
            let selected: String = one.selected.iter().map(|(_, at)| format!("{at} ")).collect();
            let transition = automata.arrows(one.process, one.edge)[0];
            xtr += &format!("{} {transition} {selected};\n", one.process.0);
        }
        xtr += ".\n";
    }
    Ok(xtr + ".\n")
}

struct State {
    locations: Vec<u32>,
    /// UPPAAL's clocks from 1 on, which end with the model's.
    clocks: Vec<Rational>,
    /// How many of them are not the model's.
    own_clocks: usize,
    integers: Vec<String>,
    /// For each value of the trace, which of `integers` it is.
    places: Vec<Option<usize>>,
}

/// The cells that a state lists, in its order.
pub(crate) fn integer_cells(network: &Network) -> impl Iterator<Item = &Cell> + Clone {
    network.cells.iter().filter(|cell| {
        matches!(cell.storage, Storage::State | Storage::Meta)
            && matches!(cell.kind, CellKind::Integer { .. } | CellKind::Boolean)
    })
}

pub(crate) fn fraction(text: &str) -> Rational {
    text.parse().expect("the times of a network's run are fractions")
}

impl State {
    fn new(network: &Network, trace: &Trace, version: XtrVersion) -> Self {
        // A meta variable that the search has dropped is not in the trace, and keeps its first value.
        let cells = integer_cells(network);
        let numbers: HashMap<_, _> = cells.clone().map(|cell| &cell.name).zip(0..).collect();
        let own_clocks = usize::from(version == XtrVersion::Uppaal5);
        let mut state = Self {
            locations: trace.locations.iter().map(|location| location.0).collect(),
            clocks: vec![Rational::ZERO; own_clocks + network.clocks.len()],
            own_clocks,
            integers: cells.map(|cell| cell.initial.to_string()).collect(),
            places: trace.values.iter().map(|value| numbers.get(&value.name).copied()).collect(),
        };
        trace.values.iter().enumerate().for_each(|(index, value)| state.set(index, &value.initial));
        state
    }

    fn set(&mut self, index: usize, value: &str) {
        if let Some(clock) = self.clocks.get_mut(self.own_clocks + index) {
            *clock = fraction(value);
        } else if let Some(place) = self.places[index] {
            let truth = value.parse::<bool>().map(u8::from);
            self.integers[place] = truth.map_or_else(|_| value.into(), |bit| bit.to_string());
        }
    }

    fn take(&mut self, step: &Step) {
        step.moves.iter().for_each(|one| self.locations[one.process.index()] = one.target.0);
        step.changes.iter().for_each(|(index, value)| self.set(*index, value));
    }

    /// Lets the `delays` pass, and appends the state with all the time that it lasted.
    fn write(&mut self, delays: &[Step], xtr: &mut String) -> Result<(), NoXtr> {
        let entry = self.clocks.clone();
        let mut runs = vec![true; entry.len()];
        for delay in delays.iter().flat_map(|step| &step.delay) {
            delay.stopped.iter().for_each(|clock| runs[self.own_clocks + clock] = false);
            let amount = fraction(&delay.amount);
            let running = self.clocks.iter_mut().zip(&runs).filter(|(_, runs)| **runs);
            running.for_each(|(clock, _)| *clock += &amount);
        }
        xtr.extend(self.locations.iter().map(|location| format!("{location}\n")));
        *xtr += ".\n";
        for (clock, (entry, exit)) in entry.iter().zip(&self.clocks).enumerate() {
            *xtr += &bound(0, clock + 1, &-entry)?;
            *xtr += &bound(clock + 1, 0, exit)?;
        }
        // Neighbours in the cyclic order of the fractional parts fix all differences of a region.
        let mut ring: Vec<_> = (0..entry.len()).filter(|&clock| runs[clock]).collect();
        ring.sort_by_cached_key(|&clock| entry[clock].fract());
        ring.extend(ring.first().copied().filter(|_| ring.len() > 2));
        for &[a, b] in ring.array_windows() {
            *xtr += &bound(a + 1, b + 1, &(&entry[a] - &entry[b]))?;
            *xtr += &bound(b + 1, a + 1, &(&entry[b] - &entry[a]))?;
        }
        *xtr += ".\n";
        xtr.extend(self.integers.iter().map(|value| format!("{value}\n")));
        *xtr += ".\n";
        Ok(())
    }
}

/// The tightest bound on `left - right` that admits `value`. The low bit is set if it is strict.
fn bound(left: usize, right: usize, value: &Rational) -> Result<String, NoXtr> {
    let packed = i32::try_from(value.ceil() * 2 + u8::from(!value.is_int()));
    let packed = packed.ok().filter(|&packed| packed < i32::MAX - 1).ok_or(NoXtr::LargeClock)?;
    Ok(format!("{left}\n{right}\n{packed}\n.\n"))
}
