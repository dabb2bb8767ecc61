//! The clock bounds that a file claims for a discrete state, and the tests that they are enough.
//!
//! Under a frame, the valuation `w` *simulates* `v` if both lie on the same side of every cut, and
//! for every clock `x`, `w(x) < v(x)` only if `w(x) > lower(x)`, and `w(x) > v(x)` only if
//! `v(x) > upper(x)`. Clocks outside the frame may differ freely. Every constraint that is applied
//! to a zone comes through [`Frame::admit`], and every step through [`Frame::carry`]; together they
//! make sure that `w` can do whatever `v` can, with the same delays.

use smallvec::SmallVec;

use super::bound::{Bound, ClockBounds, Constraint, Write};
use super::fault::{Result, rejected, require};
use super::record::FrameRecord;
use super::zone::Zone;

const ABSENT: usize = usize::MAX;

/// The clocks of a state's zones. A clock has its *global* number in the model, from 1, and its
/// *local* number in these zones.
#[derive(Clone, Debug)]
pub struct Frame {
    /// By local number.
    pub(crate) clocks: Vec<usize>,
    pub(crate) bounds: Vec<ClockBounds>,
    /// Diagonal constraints in local numbers, the lower one on the left, sorted.
    pub(crate) cuts: Vec<Constraint>,
    /// A valuation simulates only itself, so there is nothing to check.
    is_exact: bool,
}

impl Frame {
    /// Reads a frame over clocks up to the number `last`.
    pub fn new(record: &FrameRecord, last: usize) -> Result<Self> {
        let (mut clocks, mut bounds) = (vec![0], vec![ClockBounds { lower: 0, upper: 0 }]);
        for &(clock, ClockBounds { lower, upper }) in &record.clocks {
            let rises = clocks.last() < Some(&clock);
            require(rises && clock <= last, "a frame's clocks are out of order, or unknown")?;
            Bound::new(lower.max(upper), false)?;
            clocks.push(clock);
            bounds.push(ClockBounds { lower: lower.max(-1), upper: upper.max(-1) });
        }
        let mut frame = Self { clocks, bounds, cuts: Vec::new(), is_exact: false };
        for &(left, right, code) in &record.cuts {
            let cut = frame.localise(Constraint { left, right, bound: Bound::decode(code)? })?;
            require(0 < left && left < right && code != 0, "a cut is no diagonal constraint")?;
            frame.cuts.push(cut);
        }
        frame.cuts.sort_unstable();
        Ok(frame)
    }

    /// All clocks up to the number `last`, without abstraction.
    pub(crate) fn exact(last: usize) -> Self {
        Self { clocks: (0..=last).collect(), bounds: Vec::new(), cuts: Vec::new(), is_exact: true }
    }

    pub(crate) fn dim(&self) -> usize {
        self.clocks.len()
    }

    /// Whether simulation is mutual, as it has to be to ask what a valuation can *not* do.
    pub(crate) fn is_symmetric(&self) -> bool {
        self.bounds.iter().all(|bounds| bounds.lower == bounds.upper)
    }

    #[inline]
    pub(crate) fn local(&self, clock: usize) -> Option<usize> {
        self.clocks.binary_search(&clock).ok()
    }

    #[inline]
    fn localise(&self, atom: Constraint) -> Result<Constraint> {
        let [left, right] = [atom.left, atom.right].map(|x| self.local(x).unwrap_or(ABSENT));
        require(left.max(right) != ABSENT, "a clock that matters is missing from the zone")?;
        Ok(Constraint { left, right, bound: atom.bound })
    }

    /// Whether a valuation that simulates one with this local constraint meets it too.
    #[inline]
    fn respects(&self, atom: Constraint) -> bool {
        match (atom.left, atom.right) {
            (x, 0) => atom.bound.constant() <= self.bounds[x].upper,
            (0, x) => -atom.bound.constant() <= self.bounds[x].lower,
            (x, y) => self.cuts.binary_search(&if x < y { atom } else { atom.negated() }).is_ok(),
        }
    }

    /// Whether a valuation of the zone simulates only valuations with its own value of `x`.
    fn pins(&self, x: usize, zone: &Zone) -> bool {
        let ClockBounds { lower, upper } = self.bounds[x];
        zone.get(x, 0).constant() <= lower.min(upper)
    }

    /// A constraint that is not trivial, in local numbers, once it is clear that a valuation meets
    /// it if one that it simulates does. With `both`, that has to go for its negation too.
    #[inline]
    pub(crate) fn admit(&self, atom: Constraint, both: bool) -> Result<Constraint> {
        let local = self.localise(atom)?;
        if self.is_exact || self.respects(local) && (!both || self.respects(local.negated())) {
            return Ok(local);
        }
        let constant = atom.bound.constant().abs();
        Err(rejected(format!("the clock bounds do not cover a comparison with {constant}")))
    }

    /// The same for what a step's writes ask of the valuations in `zone`, from which it is taken.
    /// A clock that is known exactly there needs no greater bound, which lets `x = x - 1` pass.
    #[inline]
    pub(crate) fn admit_in(&self, zone: &Zone, atom: Constraint, both: bool) -> Result<Constraint> {
        self.admit(atom, both).or_else(|fault| {
            let local = self.localise(atom)?;
            let pinned = self.pins(local.left, zone) && self.pins(local.right, zone);
            if pinned { Ok(local) } else { Err(fault) }
        })
    }

    /// The zone after the writes, over the clocks of `target`, whose bounds must flow back to ours.
    pub(crate) fn carry(&self, zone: &Zone, writes: &[Write], target: &Self) -> Result<Zone> {
        const SHORT: &str = "the clock bounds are below what the target's ask for";
        let mut origins = SmallVec::<[(usize, i64); 32]>::new();
        for (x, &clock) in target.clocks.iter().enumerate() {
            let Write { source, offset, .. } = Write::of(clock, writes);
            let source = self.local(source).ok_or_else(|| rejected(SHORT))?;
            origins.push((source, offset));
            if source != 0 && !self.is_exact {
                let (ours, theirs) = (self.bounds[source], target.bounds[x]);
                let reaches = |ours: i64, theirs: i64| theirs < 0 || theirs - offset <= ours;
                let flows = reaches(ours.lower, theirs.lower) && reaches(ours.upper, theirs.upper);
                require(flows || self.pins(source, zone), SHORT)?;
            }
        }
        for cut in &target.cuts {
            let (left, right) = (target.clocks[cut.left], target.clocks[cut.right]);
            let before = Constraint { left, right, bound: cut.bound }.before(writes)?;
            if before.trivially().is_none() {
                self.admit_in(zone, before, true)?;
            }
        }
        zone.image(&origins)
    }
}
