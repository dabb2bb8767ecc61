//! Resetting, copying, dropping and adding clocks, all as one shuffle of rows and columns.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use crate::Zone;
use crate::closure::{Columns, load, prefix, splat};
use crate::lane::{Element, with_kernels};

impl Zone {
    /// Becomes the image of `source` in which clock `i` has the value of `source`'s clock
    /// `origins[i]`. An origin of 0 is a reset, and `origins[0]` is 0.
    pub fn rename_from(&mut self, source: &Zone, origins: &[u16]) {
        debug_assert!(origins[0] == 0 && origins.iter().all(|&o| usize::from(o) < source.dim));
        self.reshape(origins.len());
        self.overflowed |= source.overflowed;
        with_kernels!(self.kernels, simd, E => {
            let from = cast_slice::<_, E>(&source.blocks);
            let lanes = cast_slice_mut::<_, E>(&mut self.blocks);
            if self.vectors == 1 && source.vectors == 1 {
                gather(Columns::new(simd, lanes, self.dim, 1), from, 1, origins);
            } else {
                gather(Columns::new(simd, lanes, self.dim, self.vectors), from, source.vectors, origins);
            }
        });
    }
}

/// `new[i][j] = old[origins[i]][origins[j]]`, which is closed if `old` is.
#[inline(always)]
fn gather<S: Simd, E: Element>(
    mut new: Columns<'_, S, E>,
    old: &[E],
    old_vectors: usize,
    origins: &[u16],
) {
    let simd = new.simd;
    for vector in 0..new.vectors {
        let rows = &origins[vector * E::LEN..origins.len().min((vector + 1) * E::LEN)];
        let mut bytes = splat(simd, E::wrap(0));
        let mut homes = bytes;
        for (lane, &origin) in rows.iter().enumerate() {
            let first_byte = usize::from(origin) % E::LEN * size_of::<E>();
            bytes[lane] =
                E::wrap(first_byte as i64 * 0x0101_0101_0101_0101 + 0x0706_0504_0302_0100);
            if old_vectors > 1 {
                homes[lane] = E::wrap((usize::from(origin) / E::LEN) as i64);
            }
        }
        let bytes = bytes.to_bytes();
        let padding = prefix::<S, E>(simd, rows.len(), splat(simd, E::MIN), splat(simd, E::MAX));
        let mut blank = true;
        for home in 0..old_vectors {
            let from_here = homes.simd_eq(splat(simd, E::wrap(home as i64)));
            if from_here.all_false() {
                continue;
            }
            for (column, &origin) in origins.iter().enumerate() {
                let at = (usize::from(origin) * old_vectors + home) * E::LEN;
                let mut lanes = load(simd, old, at).swizzle_dyn(bytes).max(padding);
                if !blank {
                    lanes = from_here.select(lanes, new.load(column, vector));
                }
                new.store(column, vector, lanes);
            }
            blank = false;
        }
    }
}
