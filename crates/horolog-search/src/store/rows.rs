//! Short lists of states, packed end to end.

use super::bucket::Member;
use crate::Limit;

/// The longest row.
pub(super) const MAX_ROW: usize = 8;

/// Where a row starts, and its length.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub start: u32,
    pub len: u32,
}

#[derive(Default)]
pub(super) struct Rows {
    members: Vec<Member>,
    /// The starts of the rows that are no longer used, by length.
    free: [Vec<u32>; MAX_ROW + 1],
}

impl Rows {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.members[..])
    }

    #[inline]
    pub fn get(&self, row: Row) -> &[Member] {
        &self.members[row.start as usize..][..row.len as usize]
    }

    #[inline]
    pub fn prefetch(&self, row: Row) {
        prefetch_index::prefetch_index(&self.members, row.start as usize);
    }

    #[inline]
    pub fn add(&mut self, members: &[Member]) -> Result<Row, Limit> {
        let len = members.len() as u32;
        if let Some(start) = self.free[members.len()].pop() {
            self.members[start as usize..][..members.len()].copy_from_slice(members);
            return Ok(Row { start, len });
        }
        let start = u32::try_from(self.members.len()).map_err(|_| Limit::Capacity)?;
        self.members.try_reserve(members.len()).map_err(|_| Limit::Memory)?;
        self.members.extend_from_slice(members);
        Ok(Row { start, len })
    }

    #[inline]
    pub fn remove(&mut self, row: Row) {
        self.free[row.len as usize].push(row.start);
    }
}
