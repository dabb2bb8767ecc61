//! The many extents of one key, with an index that finds those that a newcomer may be comparable to.
//!
//! Each member has a signature that only gains bits as its extent grows. The signatures of the
//! newest members lie in a list. Every 64 of them are then turned on their side, into one word for
//! each bit, so that a few operations on words rule out all 64.

use std::ops::ControlFlow;

use super::shelf::{Extent, Shelf, Shelved};

/// An extent in a store, with the number that its search gave the state.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub extent: Shelved,
    pub node: u32,
}

type Signature = [u64; 2];

const BLOCK: usize = 64;

/// So many members, with a bit for each in every word.
struct Block {
    /// Who has each bit of the signature.
    columns: [u64; 128],
    /// Who has not been displaced.
    alive: u64,
}

/// The bits on which members of blocks disagree, or did once.
#[derive(Default)]
struct Disputed {
    some_have: u128,
    some_lack: u128,
}

pub(super) struct Bucket {
    /// Those of the blocks, then those of `signatures`.
    members: Vec<Member>,
    signatures: Vec<Signature>,
    blocks: Option<Box<(Vec<Block>, Disputed)>>,
    /// What signatures are measured against. The bucket holds a use of it.
    pivot: Shelved,
    /// The members of blocks that have been displaced.
    dead: u32,
}

/// Which members a search is for.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

fn bits(mut word: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

impl Bucket {
    /// A bucket of members of which none covers another.
    pub fn new(members: &[Member], shelf: &mut Shelf<'_>) -> Self {
        let pivot = members[members.len() / 2].extent;
        shelf.retain(pivot);
        let room = members.len().next_multiple_of(16);
        let mut bucket = Self {
            members: Vec::with_capacity(room),
            signatures: Vec::with_capacity(room.min(BLOCK)),
            blocks: None,
            pivot,
            dead: 0,
        };
        for &member in members {
            bucket.push(member, bucket.signature(shelf.get(member.extent), shelf));
        }
        bucket
    }

    #[inline]
    fn signature(&self, extent: &[u64], shelf: &Shelf<'_>) -> Signature {
        bytemuck::cast(shelf.order.signature_beside(extent, shelf.get(self.pivot)))
    }

    /// The number of the first member that is in no block.
    #[inline]
    fn first_loose(&self) -> usize {
        self.members.len() - self.signatures.len()
    }

    #[inline]
    pub fn prefetch(&self) {
        let last = self.members.len().saturating_sub(1);
        prefetch_index::prefetch_index(&self.members, last);
        prefetch_index::prefetch_index(&self.members, last.saturating_sub(8));
    }

    pub fn iter(&self) -> impl Iterator<Item = Member> {
        let blocks = self.blocks.as_ref().map_or(&[][..], |blocks| &blocks.0);
        let is_alive = |&(at, _): &(usize, _)| {
            blocks.get(at / BLOCK).is_none_or(|block| block.alive >> (at % BLOCK) & 1 == 1)
        };
        self.members.iter().copied().enumerate().filter(is_alive).map(|(_, member)| member)
    }

    pub fn push(&mut self, member: Member, signature: Signature) {
        if self.signatures.len() == 2 * BLOCK {
            self.seal();
        }
        self.members.push(member);
        self.signatures.push(signature);
    }

    /// Makes a block of the oldest loose members.
    #[cold]
    fn seal(&mut self) {
        let (blocks, disputed) = &mut **self.blocks.get_or_insert_default();
        let mut block = Block { columns: [0; 128], alive: !0 };
        for (row, signature) in self.signatures.drain(..BLOCK).enumerate() {
            let signature: u128 = bytemuck::cast(signature);
            disputed.some_have |= signature;
            disputed.some_lack |= !signature;
            for (bit, column) in block.columns.iter_mut().enumerate() {
                *column |= ((signature >> bit) as u64 & 1) << row;
            }
        }
        blocks.push(block);
    }

    /// Visits the members whose signatures allow them to lie on that side, the newest first.
    #[inline(always)]
    fn candidates<T>(
        &self,
        ours: Signature,
        side: Side,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        // To lie below is to have all the zeros.
        let flip = if side == Side::Above { 0 } else { !0 };
        let needed = ours.map(|word| word ^ flip);
        let fits = |theirs: &Signature| {
            (needed[0] & !(theirs[0] ^ flip)) | (needed[1] & !(theirs[1] ^ flip)) == 0
        };
        let mut end = self.signatures.len();
        while let Some(at) = self.signatures[..end].iter().rposition(fits) {
            end = at;
            visit(self.first_loose() + at)?;
        }
        let Some((blocks, disputed)) = self.blocks.as_deref() else {
            return ControlFlow::Continue(());
        };
        let needed: u128 = bytemuck::cast(needed);
        let (may_fit, may_fail) = match side {
            Side::Above => (disputed.some_have, disputed.some_lack),
            Side::Below => (disputed.some_lack, disputed.some_have),
        };
        if needed & !may_fit != 0 {
            return ControlFlow::Continue(());
        }
        let (mut tests, mut count) = ([0u8; 128], 0);
        for bit in bits(needed & may_fail) {
            tests[count] = bit as u8;
            count += 1;
        }
        let first = tests[0];
        tests[count..count.next_multiple_of(8)].fill(first);
        let (tests, _) = tests[..count.next_multiple_of(8)].as_chunks::<8>();
        for (index, block) in blocks.iter().enumerate().rev() {
            let mut left = block.alive;
            for group in tests {
                let column = |&bit: &u8| block.columns[usize::from(bit) % 128] ^ flip;
                left = group.iter().map(column).fold(left, |left, column| left & column);
                if left == 0 {
                    break;
                }
            }
            bits(left.into()).try_for_each(|row| visit(index * BLOCK + row))?;
        }
        ControlFlow::Continue(())
    }

    /// A `wanted` node that covers the extent, and whether it has that very extent.
    #[inline]
    pub fn cover(
        &self,
        extent: Extent<'_>,
        shelf: &Shelf<'_>,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(u32, bool)> {
        let ours = self.signature(shelf.words(extent), shelf);
        self.cover_with(ours, extent, shelf, wanted)
    }

    #[inline(always)]
    fn cover_with(
        &self,
        ours: Signature,
        extent: Extent<'_>,
        shelf: &Shelf<'_>,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(u32, bool)> {
        let found = self.candidates(ours, Side::Above, |at| {
            let Member { extent: theirs, node } = self.members[at];
            match wanted(node).then(|| shelf.compare_words(extent, theirs)) {
                Some(comparison) if comparison.below => {
                    ControlFlow::Break((node, comparison.above))
                }
                _ => ControlFlow::Continue(()),
            }
        });
        found.break_value()
    }

    /// Unless a member covers the newcomer, hands those that it covers to `displace`, and gives the
    /// signature to [`push`](Self::push) it with.
    #[inline]
    pub fn make_room(
        &mut self,
        new: Extent<'_>,
        shelf: &mut Shelf<'_>,
        doomed: &mut Vec<usize>,
        mut displace: impl FnMut(Member, &mut Shelf<'_>),
    ) -> Option<Signature> {
        // Most newcomers have just been here by another way.
        if let Extent::Named(name) = new {
            let recent = &self.members[self.first_loose()..];
            let is_it = |found, member: &Member| found | (member.extent.0 == name.number());
            if recent.iter().fold(false, is_it) {
                return None;
            }
        }
        let ours = self.signature(shelf.words(new), shelf);
        if self.cover_with(ours, new, shelf, |_| true).is_some() {
            return None;
        }
        let _ = self.candidates::<()>(ours, Side::Below, |at| {
            if shelf.compare_words(new, self.members[at].extent).above {
                doomed.push(at);
            }
            ControlFlow::Continue(())
        });
        if doomed.is_empty() {
            return Some(ours);
        }
        // The loose ones come from the back, so that a removal moves none that is still to come.
        let first_loose = self.first_loose();
        for at in doomed.drain(..) {
            displace(self.members[at], shelf);
            match (at.checked_sub(first_loose), &mut self.blocks) {
                (None, Some(blocks)) => {
                    blocks.0[at / BLOCK].alive &= !(1 << (at % BLOCK));
                    self.dead += 1;
                }
                (loose, _) => {
                    self.members.swap_remove(at);
                    self.signatures.swap_remove(loose.expect("the others are in blocks"));
                }
            }
        }
        if 2 * self.dead as usize <= self.members.len() {
            return Some(ours);
        }
        let members: Vec<_> = self.iter().collect();
        (self.blocks, self.dead) = (None, 0);
        self.members.clear();
        self.signatures.clear();
        for member in members {
            self.push(member, self.signature(shelf.get(member.extent), shelf));
        }
        Some(ours)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Gives up the memory of an empty bucket.
    pub fn dissolve(&mut self, shelf: &mut Shelf<'_>) {
        shelf.release(self.pivot);
        (self.members, self.signatures) = (Vec::new(), Vec::new());
    }
}
