//! The memory that compiled code runs on: one discrete state, and the changes of one step.

use horolog_model::{Diagnostic, Network, OutOfRange, Span};
use horolog_search::Limit;
use horolog_zone::Constraint;

use super::layout::{Field, Layout, Slot};
use crate::schedule::ClockWrite;

/// The rounds of loops and calls of functions in one step.
const FUEL: u32 = 1 << 24;

/// Why the successors of a state could not be computed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// A run-time error of the model.
    Error(Diagnostic),
    /// Something outside symbolic checking.
    Unsupported(Diagnostic),
    /// Something that we cannot decide, such as a value beyond what we can hold.
    Undecided(String),
    /// The budget is spent.
    Limit(Limit),
    /// A bound needs a wider lane.
    NarrowLane,
    /// A value needs more bits in the key.
    NarrowField,
}

/// Says that the machine holds a [`Fault`]; it takes no room in a result.
#[derive(Debug)]
pub(crate) struct Failed(());

pub(crate) struct Machine<'a> {
    pub network: &'a Network,
    layout: &'a Layout,
    slots: &'a [Slot],
    pub cells: Vec<i64>,
    /// The state that was loaded, which `undo` goes back to.
    key: Vec<u64>,
    /// The cells of the state that were written since, with their old values.
    log: Vec<(u32, i64)>,
    logged: Vec<bool>,
    /// The clocks that were set since, in terms of the old ones.
    pub clock_writes: Vec<ClockWrite>,
    /// The conditions on the old clocks under which none became negative.
    pub sign_checks: Vec<(Constraint, Span)>,
    /// The arguments of calls under way, and the latest result.
    pub(super) arguments: Vec<i64>,
    pub(super) result: i64,
    /// The results of tests on the loaded state, each with the number of the load that it is from.
    known: Vec<(u64, bool)>,
    loads: u64,
    /// While tracing, the cells of the loaded state that have been read, in order.
    tracing: bool,
    reads: Vec<u32>,
    is_read: Vec<bool>,
    fuel: u32,
    fault: Option<Fault>,
}

impl<'a> Machine<'a> {
    /// A machine in the initial state, with every process in its location 0.
    pub fn new(network: &'a Network, layout: &'a Layout) -> Self {
        Self {
            network,
            layout,
            slots: &layout.slots,
            cells: layout.initial.clone(),
            key: layout.initial_key(),
            log: Vec::new(),
            logged: vec![false; layout.slots.len()],
            clock_writes: Vec::new(),
            sign_checks: Vec::new(),
            arguments: Vec::new(),
            result: 0,
            known: Vec::new(),
            loads: 1,
            tracing: false,
            reads: Vec::new(),
            is_read: vec![false; layout.slots.len()],
            fuel: FUEL,
            fault: None,
        }
    }

    /// Unpacks a state. Neighbours in a search differ in few cells, and only those cost anything.
    #[inline]
    pub fn load(&mut self, key: &[u64]) {
        self.load_noting(key, |_, _| {});
    }

    /// The same, and shows `changed` each cell that differs from the last state's, once it has its value.
    #[inline(always)]
    pub fn load_noting(&mut self, key: &[u64], mut changed: impl FnMut(usize, &[i64])) {
        self.undo();
        self.loads += 1;
        let cells = &mut self.cells[..];
        self.layout.update(
            &mut self.key,
            key,
            #[inline(always)]
            |cell, value| {
                cells[cell] = value;
                changed(cell, cells);
            },
        );
    }

    /// The state that was loaded.
    #[inline]
    pub fn key(&self) -> &[u64] {
        &self.key
    }

    /// Goes back to the state that a new machine has.
    pub fn reset(&mut self) {
        self.load(&self.layout.initial_key());
    }

    /// Packs the present state.
    #[inline(always)]
    pub fn pack(&mut self, key: &mut [u64]) -> Result<(), Failed> {
        match key {
            [word] => *word = self.key[0],
            _ => key.copy_from_slice(&self.key),
        }
        let mut excess = 0;
        for &(cell, _) in &self.log {
            let field = &self.slots[cell as usize].field;
            let bits = self.cells[cell as usize].wrapping_sub(field.zero) as u64;
            let word = &mut key[field.word as usize];
            *word = *word & !(field.mask << field.shift) | bits << field.shift;
            excess |= bits & !field.mask;
        }
        if excess == 0 { Ok(()) } else { Err(self.fail(Fault::NarrowField)) }
    }

    /// Goes back to the loaded state.
    #[inline]
    pub fn undo(&mut self) {
        for &(cell, old) in &self.log {
            self.cells[cell as usize] = old;
            self.logged[cell as usize] = false;
        }
        self.log.clear();
        self.clock_writes.clear();
        self.sign_checks.clear();
        self.refuel();
    }

    /// Starts the count of rounds and calls anew.
    #[inline]
    pub fn refuel(&mut self) {
        self.fuel = FUEL;
    }

    /// Whether another round or call would be allowed.
    pub fn has_fuel(&self) -> bool {
        self.fuel > 0
    }

    /// The cells of the state that were written since it was loaded, with their values.
    pub fn writes(&self) -> impl Iterator<Item = (u32, i64)> {
        self.log.iter().map(|&(cell, _)| (cell, self.cells[cell as usize]))
    }

    /// The cells that differ from the loaded state, with their new values.
    pub fn changes(&self) -> impl Iterator<Item = (usize, i64)> {
        let now = |&(cell, old): &(u32, i64)| (cell as usize, self.cells[cell as usize], old);
        self.log
            .iter()
            .map(now)
            .filter(|(_, new, old)| new != old)
            .map(|(cell, new, _)| (cell, new))
    }

    /// Writes a cell of the state.
    #[inline]
    pub fn set(&mut self, cell: usize, value: i64) {
        let old = std::mem::replace(&mut self.cells[cell], value);
        if !std::mem::replace(&mut self.logged[cell], true) {
            self.log.push((cell as u32, old));
        }
    }

    /// Writes any cell, within its range.
    #[inline(always)]
    pub(super) fn store(&mut self, cell: usize, value: i64, span: Span) -> Result<(), Failed> {
        let slot = &self.slots[cell];
        if value < slot.range.low || value > slot.range.high {
            self.out_of_range(cell, value, span)?;
        }
        if slot.in_state {
            self.set(cell, value);
        } else {
            self.cells[cell] = value;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn out_of_range(
        &mut self,
        cell: usize,
        value: i64,
        span: Span,
    ) -> Result<(), Failed> {
        if self.network.rules.out_of_range == OutOfRange::DisablesStep {
            return Ok(());
        }
        let (name, range) = (&self.network.cells[cell].name, self.slots[cell].range);
        let (low, high) = (range.low, range.high);
        Err(self.error(
            span,
            format!("`{name}` would become {value}, outside its range {low} to {high}"),
        ))
    }

    /// Reads a cell. All code reads through this, so that tracing misses nothing.
    #[inline(always)]
    pub fn get(&mut self, cell: usize) -> i64 {
        self.depend_on(cell);
        self.cells[cell]
    }

    /// Says that what is being worked out depends on a cell.
    #[inline(always)]
    pub fn depend_on(&mut self, cell: usize) {
        if self.tracing {
            self.trace(cell);
        }
    }

    #[cold]
    fn trace(&mut self, cell: usize) {
        if self.slots[cell].field.mask != 0 && !self.logged[cell] && !self.is_read[cell] {
            self.is_read[cell] = true;
            self.reads.push(cell as u32);
        }
    }

    /// Starts to note which cells of the loaded state are read, other than the `known` one.
    pub fn start_tracing(&mut self, known: usize) {
        (self.tracing, self.is_read[known]) = (true, true);
        self.reads.push(known as u32);
    }

    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.tracing
    }

    /// The fields that were read since tracing started.
    pub fn stop_tracing(&mut self) -> Vec<Field> {
        self.tracing = false;
        self.reads.iter().for_each(|&cell| self.is_read[cell as usize] = false);
        self.reads.drain(..).skip(1).map(|cell| self.slots[cell as usize].field).collect()
    }

    /// Evaluates a test without effects, at most once on the loaded state for each `slot`.
    #[inline]
    pub(super) fn once(&mut self, slot: usize, test: &super::Code) -> Result<bool, Failed> {
        if self.tracing || !self.log.is_empty() {
            return test.holds(self);
        }
        if self.known.len() <= slot {
            self.known.resize(slot + 1, (0, false));
        }
        if self.known[slot].0 != self.loads {
            self.known[slot] = (self.loads, test.holds(self)?);
        }
        Ok(self.known[slot].1)
    }

    /// Stores consecutive cells.
    pub(super) fn copy(
        &mut self,
        to: usize,
        from: usize,
        len: usize,
        span: Span,
    ) -> Result<(), Failed> {
        self.spend_on_cells(len);
        (0..len).try_for_each(|offset| {
            let value = self.get(from + offset);
            self.store(to + offset, value, span)
        })
    }

    /// Whether all that was written lies in its range.
    pub fn is_in_range(&self) -> bool {
        self.log.iter().all(|&(cell, _)| {
            let range = self.slots[cell as usize].range;
            (range.low..=range.high).contains(&self.cells[cell as usize])
        })
    }

    /// The number of the clock at an address.
    #[inline]
    pub fn clock(&self, cell: usize) -> u16 {
        self.slots[cell].clock
    }

    /// What a clock has become, in terms of the old clocks.
    #[inline]
    pub fn written(&self, clock: u16) -> ClockWrite {
        let known = self.clock_writes.iter().find(|write| write.clock == clock);
        known.copied().unwrap_or(ClockWrite { clock, source: clock, offset: 0 })
    }

    /// Records a write whose source is an old clock, or 0.
    #[inline]
    pub fn write_clock(&mut self, write: ClockWrite) {
        match self.clock_writes.iter_mut().find(|known| known.clock == write.clock) {
            Some(known) => *known = write,
            None => self.clock_writes.push(write),
        }
    }

    /// `clock = source + offset`, as an update says it.
    pub(super) fn set_clock(
        &mut self,
        clock: u16,
        source: u16,
        offset: i64,
        span: Span,
    ) -> Result<(), Failed> {
        let old = self.written(source);
        let write = ClockWrite { clock, source: old.source, offset: old.offset + offset };
        if offset < 0 && write.offset < 0 {
            if write.source == 0 {
                return Err(self.negative_clock(span));
            }
            let check = Constraint::lower(write.source, -write.offset, false);
            self.sign_checks.push((check, span));
        }
        self.write_clock(write);
        Ok(())
    }

    #[cold]
    pub fn negative_clock(&mut self, span: Span) -> Failed {
        self.error(span, "a clock would become negative".into())
    }

    /// Pays for going through an array. The next round or call finds out if that was too much.
    pub(super) fn spend_on_cells(&mut self, len: usize) {
        self.fuel = self.fuel.saturating_sub(len as u32 / 8);
    }

    /// Pays for one round of a loop, or one call.
    #[inline]
    pub(super) fn spend(&mut self, span: Span) -> Result<(), Failed> {
        if self.fuel == 0 {
            let message = format!(
                "this does not end within the limit of {FUEL} rounds and calls for one step"
            );
            return Err(self.error(span, message));
        }
        self.fuel -= 1;
        Ok(())
    }

    #[cold]
    pub(super) fn arithmetic(
        &mut self,
        error: horolog_model::ArithmeticError,
        span: Span,
    ) -> Failed {
        let overflow = error == horolog_model::ArithmeticError::Overflow;
        if overflow && self.network.rules.out_of_range != OutOfRange::Error {
            return self.fail(Fault::Undecided(error.to_string()));
        }
        self.error(span, error.to_string())
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: String) -> Failed {
        self.fail(Fault::Error(Diagnostic::new(span, message)))
    }

    /// Turns a limit into a fault.
    #[inline]
    pub fn heed<T>(&mut self, result: Result<T, Limit>) -> Result<T, Failed> {
        result.map_err(|limit| self.fail(Fault::Limit(limit)))
    }

    #[cold]
    pub fn fail(&mut self, fault: Fault) -> Failed {
        self.fault = Some(fault);
        self.arguments.clear();
        Failed(())
    }

    pub fn take_fault(&mut self, _: Failed) -> Fault {
        self.fault.take().expect("only `fail` makes a `Failed`")
    }
}
