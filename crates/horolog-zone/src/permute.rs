//! Profiles whose clocks change places. Each clock takes its bounds along.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::Kernels;
use crate::lane::{Element, with_element};

impl Kernels {
    /// Gives clock `x` of `target`, which is a copy of `source`, the bounds of clock `origins[x]`.
    pub fn permute_profile(self, source: &[u64], origins: &[u16], target: &mut [u64]) {
        let dim = origins.len();
        let stays = |&(at, &origin): &(usize, &u16)| at == usize::from(origin);
        let first = origins.iter().enumerate().take_while(stays).count();
        let end = dim - origins.iter().enumerate().skip(first).rev().take_while(stays).count();
        with_element!(self.lane, E => {
            let source = cast_slice::<_, E>(source);
            let columns = cast_slice_mut::<_, E>(target).chunks_exact_mut(dim);
            for ((column, &origin), x) in columns.zip(origins).zip(0..) {
                let old = &source[usize::from(origin) * dim..][..dim];
                if origin != x {
                    column.copy_from_slice(old);
                }
                for (lane, &origin) in column[first..end].iter_mut().zip(&origins[first..end]) {
                    *lane = old[usize::from(origin)];
                }
            }
        })
    }

    /// Whether exchanging the clocks of each pair leaves a profile as it is. `partners` has each
    /// clock's partner, or the clock itself.
    pub fn is_profile_fixed(self, profile: &[u64], pairs: &[(u16, u16)], partners: &[u16]) -> bool {
        let dim = partners.len();
        with_element!(self.lane, E => {
            let lanes = cast_slice::<_, E>(profile);
            pairs.iter().map(|&(a, b)| (usize::from(a), usize::from(b))).all(|(a, b)| {
                partners.iter().map(|&z| usize::from(z)).enumerate().all(|(y, z)| {
                    lanes[a * dim + y] == lanes[b * dim + z] && lanes[y * dim + a] == lanes[z * dim + b]
                })
            })
        })
    }

    /// A number for each of `weights.len()` clocks that does not depend on their order, and that is
    /// larger for the clock that is further ahead.
    pub fn weigh_clocks(self, profile: &[u64], weights: &mut [i32]) {
        let dim = weights.len();
        weights.fill(0);
        with_element!(self.lane, E => {
            for (x, column) in cast_slice::<_, E>(profile).chunks_exact(dim).take(dim).enumerate() {
                let mut behind = 0i32;
                for (weight, lane) in weights.iter_mut().zip(column) {
                    let lane = lane.widen().clamp(-(1 << 20), 1 << 20) as i32;
                    (*weight, behind) = (weight.wrapping_add(lane), behind.wrapping_add(lane));
                }
                weights[x] = weights[x].wrapping_sub(behind);
            }
        })
    }
}
