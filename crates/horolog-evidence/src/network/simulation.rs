//! The valuations that a zone simulates under its [`Frame`].
//!
//! Those that simulate `v` under the clock bounds form a box, and a box misses a zone exactly if two
//! of its faces and one entry of the matrix contradict each other. So `v` *escapes* the zone exactly
//! if, for an entry `y - x < c` or `<= c`,
//!
//! ```text
//! v breaks the entry   and   v(x) <= upper(x)   and   v(x) <= lower(y) - c
//! ```
//!
//! (after Herbreteau, Srivathsan and Walukiewicz, "Better abstractions for timed automata", 2012).

use super::bound::{Bound, Constraint};
use super::fault::{Result, require};
use super::frame::Frame;
use super::union::subtract;
use super::zone::Zone;

/// A zone that straddles no cut of its frame, standing for all that it simulates.
#[derive(Clone, Debug)]
pub struct Class {
    /// The zone.
    pub zone: Zone,
    /// For each difference of clocks, the nearest cuts on either side of the zone.
    walls: Vec<Constraint>,
}

impl Frame {
    /// The condition on `x` under which breaking `y - x` within `bound` is an escape, if it can be.
    #[inline]
    fn exposure(&self, y: usize, x: usize, bound: Bound) -> Result<Option<Constraint>> {
        let (lower, upper) = (self.bounds[y].lower, self.bounds[x].upper);
        let limit = upper.min(lower - bound.constant());
        (lower >= 0 && limit >= 0).then(|| Constraint::at_most(x, limit)).transpose()
    }

    /// Cuts a zone into pieces that straddle no cut.
    pub fn split(&self, zone: Zone, pieces: &mut Vec<Zone>) -> Result<()> {
        let first = pieces.len();
        pieces.push(zone);
        for &cut in &self.cuts {
            for at in first..pieces.len() {
                if pieces[at].admits(cut) && !pieces[at].implies(cut) {
                    pieces.extend(pieces[at].clone().meet([cut.negated()])?);
                    pieces[at].constrain(cut)?;
                }
            }
        }
        Ok(())
    }

    /// A summary such that a class can cover the zone only if its [`Class::signature`] has all these
    /// bits. It saves comparisons, and a mistake in it could only make a cover go unseen.
    pub fn signature(&self, zone: &Zone) -> Result<u64> {
        let mut bits = 0;
        for (y, row) in zone.entries().chunks(self.dim()).enumerate() {
            for x in (0..row.len()).filter(|&x| row[x] > Bound::ZERO) {
                let exposed = self.exposure(y, x, Bound::ZERO)?.is_some_and(|low| zone.admits(low));
                bits |= u64::from(exposed) << ((y * row.len() + x) % 64);
            }
        }
        Ok(bits)
    }
}

impl Class {
    /// The class of a zone over the frame's clocks.
    pub fn new(frame: &Frame, zone: Zone) -> Result<Self> {
        let mut walls = Vec::new();
        for cuts in frame.cuts.chunk_by(|a, b| (a.left, a.right) == (b.left, b.right)) {
            let (below, above) = cuts.split_at(cuts.partition_point(|&cut| !zone.implies(cut)));
            walls.extend(below.last().map(|cut| cut.negated()));
            walls.extend(above.first());
        }
        require(walls.iter().all(|&wall| zone.implies(wall)), "a zone straddles a cut")?;
        Ok(Self { zone, walls })
    }

    /// The same for any frame without cuts.
    pub(crate) fn uncut(zone: Zone) -> Self {
        Self { zone, walls: Vec::new() }
    }

    /// See [`Frame::signature`].
    pub fn signature(&self) -> u64 {
        let entries = self.zone.entries().iter().enumerate();
        entries.fold(0, |bits, (at, &entry)| bits | u64::from(entry > Bound::ZERO) << (at % 64))
    }

    /// Whether it simulates every valuation of `zone`. The two conditions of an escape both bound
    /// `x` from above, so a zone that admits each admits them together.
    #[inline]
    pub fn covers(&self, frame: &Frame, zone: &Zone) -> Result<bool> {
        for (at, (&ours, &theirs)) in self.zone.entries().iter().zip(zone.entries()).enumerate() {
            if ours < theirs
                && let Some(low) = frame.exposure(at / frame.dim(), at % frame.dim(), ours)?
                && zone.admits(low)
            {
                return Ok(false);
            }
        }
        Ok(self.walls.iter().all(|&wall| zone.implies(wall)))
    }

    /// Zones whose union is the part of `zone` that it does not simulate.
    pub(crate) fn escapes(&self, frame: &Frame, zone: &Zone) -> Result<Vec<Zone>> {
        let mut pieces = subtract(vec![zone.clone()], &self.walls)?;
        for entry in self.zone.constraints().filter(|&entry| !zone.implies(entry)) {
            if let Some(low) = frame.exposure(entry.left, entry.right, entry.bound)? {
                pieces.extend(zone.clone().meet([entry.negated(), low])?);
            }
        }
        Ok(pieces)
    }
}
