//! Where the processes are in the loaded state, kept up to date from one state to the next.

use crate::program::{Lead, LocationCode, Program};

pub(crate) struct Crowd<'a> {
    pub current: Vec<&'a LocationCode>,
    /// What each process may follow, and then all bits.
    pub signals: Vec<u64>,
    /// How many are in urgent locations, in committed ones, and in committed ones that may follow.
    pub urgent: i32,
    pub committed: i32,
    listening: i32,
    /// A bit for each process whose location has a lead.
    pub leading: Vec<u64>,
}

impl<'a> Crowd<'a> {
    /// Every process in its location 0.
    pub fn new(program: &'a Program<'a>) -> Self {
        let current: Vec<_> = program.locations.iter().map(|all| &all[0]).collect();
        let signals = current.iter().map(|at| at.signals).chain([u64::MAX]).collect();
        let leading = vec![0; current.len().div_ceil(64)];
        let mut crowd = Self { current, signals, urgent: 0, committed: 0, listening: 0, leading };
        for all in &program.locations {
            crowd.count(&all[0], 1);
            crowd.go(&all[0]);
        }
        crowd
    }

    #[inline(always)]
    fn count(&mut self, at: &LocationCode, sign: i32) {
        self.urgent += sign * i32::from(at.urgent);
        self.committed += sign * i32::from(at.committed);
        self.listening += sign * i32::from(at.committed & (at.signals != 0));
    }

    /// Moves the process that the location belongs to.
    #[inline(always)]
    pub fn go(&mut self, to: &'a LocationCode) {
        let from = std::mem::replace(&mut self.current[to.process as usize], to);
        self.signals[to.process as usize] = to.signals;
        let (word, bit) = (&mut self.leading[to.process as usize / 64], to.process % 64);
        *word = *word & !(1 << bit) | u64::from(!to.leads.is_empty()) << bit;
        if from.urgent | from.committed | to.urgent | to.committed {
            self.count(from, -1);
            self.count(to, 1);
        }
    }

    /// Whether a process that is not committed may start a move.
    #[inline(always)]
    pub fn all_may_lead(&self) -> bool {
        self.committed == 0 || self.listening > 0
    }

    /// A test that rules most leads out at once.
    #[inline(always)]
    pub fn may_start(&self, lead: &Lead) -> bool {
        self.signals[lead.partner as usize] & lead.signals != 0
    }
}
