//! Finite unions of zones, for what is left of a zone when others are taken away.

use crate::Zone;

/// Disjoint zones over the same clocks. It keeps the room of zones that it has dropped.
#[derive(Clone, Debug, Default)]
pub struct Union {
    zones: Vec<Zone>,
    spare: Vec<Zone>,
}

impl Union {
    /// The parts.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// Whether no valuation is left.
    pub fn is_empty(&self) -> bool {
        self.zones.is_empty()
    }

    /// Whether a bound was ever too large for the lane, in a dropped part too.
    pub fn overflowed(&self) -> bool {
        self.zones.iter().chain(&self.spare).any(Zone::overflowed)
    }

    /// Becomes empty.
    pub fn clear(&mut self) {
        self.spare.append(&mut self.zones);
    }

    /// Becomes the one zone.
    pub fn reset(&mut self, zone: &Zone) {
        self.clear();
        let copy = self.copy(zone);
        self.zones.push(copy);
    }

    fn copy(&mut self, zone: &Zone) -> Zone {
        let Some(mut copy) = self.spare.pop() else { return zone.clone() };
        copy.copy_from(zone);
        copy
    }

    /// Removes the valuations of `hole`.
    pub fn subtract(&mut self, hole: &Zone) {
        for index in (0..self.zones.len()).rev() {
            let mut rest = self.zones.swap_remove(index);
            if hole.includes(&rest) {
                self.spare.push(rest);
            } else if hole.constraints().any(|constraint| !rest.admits(constraint)) {
                self.zones.push(rest);
            } else {
                for constraint in hole.constraints() {
                    if rest.implies(constraint) {
                        continue;
                    }
                    let mut outside = self.copy(&rest);
                    let remains = outside.constrain(&[constraint.complement()]);
                    if remains { &mut self.zones } else { &mut self.spare }.push(outside);
                    if !rest.constrain(&[constraint]) {
                        break;
                    }
                }
                self.spare.push(rest);
            }
        }
    }
}
