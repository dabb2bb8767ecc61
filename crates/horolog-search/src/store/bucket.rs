//! The many extents of one key, with an index that finds those that a newcomer may be comparable to.
//!
//! Each member has a signature that only gains bits as its extent grows. A small bucket keeps them in
//! a list. A large one turns them on their side, into a word for each bit of 64 members, so that a
//! few operations on words rule all 64 out.

use std::ops::ControlFlow;

use super::shelf::{Extent, Shelf, Shelved};
use crate::ones;

/// An extent in a store, with the number that its search gave the state.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub extent: Shelved,
    pub node: u32,
}

type Signature = [u64; 2];

/// The most signatures in a list.
const LIST: usize = 32;
const BLOCK: usize = 64;

/// So many members, with a bit for each in every word.
struct Block {
    /// Who has each bit of the signature.
    columns: [u64; 128],
    /// Who is there and has not been displaced.
    alive: u64,
}

/// The signatures of a large bucket.
struct Blocks {
    all: Vec<Block>,
    /// The pivot's signature, which most others nearly equal, and the bits in which some differs.
    usual: Signature,
    varying: Signature,
    /// The members that have been displaced.
    dead: usize,
}

enum Index {
    List(Vec<Signature>),
    Blocks(Box<Blocks>),
}

pub(super) struct Bucket {
    members: Vec<Member>,
    index: Index,
    /// What signatures are measured against. The bucket holds a use of it.
    pivot: Shelved,
}

/// What to flip in signatures so that a member has all of a newcomer's bits if it may lie above it,
/// or if it may lie below it.
const ABOVE: u64 = 0;
const BELOW: u64 = !0;

impl Blocks {
    /// Adds the signature of the member with this number, which is the next.
    fn push(&mut self, number: usize, signature: Signature) {
        if number.is_multiple_of(BLOCK) {
            let column = |bit: usize| 0u64.wrapping_sub(self.usual[bit / 64] >> (bit % 64) & 1);
            self.all.push(Block { columns: std::array::from_fn(column), alive: 0 });
        }
        let (block, row) = (&mut self.all[number / BLOCK], 1 << (number % BLOCK));
        block.alive |= row;
        for (half, word) in signature.into_iter().enumerate() {
            let unusual = word ^ self.usual[half];
            self.varying[half] |= unusual;
            ones(unusual).for_each(|bit| block.columns[64 * half + bit % 64] ^= row);
        }
    }

    #[inline(always)]
    fn candidates<T>(
        &self,
        ours: Signature,
        flip: u64,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let needed = ours.map(|word| word ^ flip);
        let rare = [0, 1].map(|half| needed[half] & !(self.usual[half] ^ flip));
        if rare[0] & !self.varying[0] != 0 || rare[1] & !self.varying[1] != 0 {
            return ControlFlow::Continue(());
        }
        // The bits that few members have go first. The others are listed once they are needed.
        let (mut tests, mut count, mut is_complete) = ([0u8; 128 + 2 * GROUP], 0, false);
        list(rare, &mut tests, &mut count);
        for (index, block) in self.all.iter().enumerate().rev() {
            let (mut left, mut done) = (block.alive, 0);
            while left != 0 && !(is_complete && done == count) {
                if done == count {
                    let common = [0, 1].map(|half| needed[half] & self.varying[half] & !rare[half]);
                    list(common, &mut tests, &mut count);
                    is_complete = true;
                    continue;
                }
                let column = |&bit: &u8| block.columns[usize::from(bit) % 128] ^ flip;
                left =
                    tests[done..done + GROUP].iter().map(column).fold(left, |left, has| left & has);
                done += GROUP;
            }
            ones(left).try_for_each(|row| visit(index * BLOCK + row))?;
        }
        ControlFlow::Continue(())
    }
}

/// Columns are tested so many at a time.
const GROUP: usize = 8;

/// Appends the numbers of some bits, and repeats one of them up to a whole group.
#[inline(always)]
fn list(signature: Signature, tests: &mut [u8; 128 + 2 * GROUP], count: &mut usize) {
    for (half, word) in signature.into_iter().enumerate() {
        for bit in ones(word) {
            tests[*count] = (64 * half + bit) as u8;
            *count += 1;
        }
    }
    let first = tests[0];
    tests[*count..*count + GROUP].fill(first);
    *count = count.next_multiple_of(GROUP);
}

impl Bucket {
    /// A bucket of members of which none covers another.
    pub fn new(members: &[Member], shelf: &mut Shelf<'_>) -> Self {
        let pivot = members[members.len() / 2].extent;
        shelf.retain(pivot);
        let room = members.len().next_multiple_of(16);
        let index = Index::List(Vec::with_capacity(room.min(LIST)));
        let mut bucket = Self { members: Vec::with_capacity(room), index, pivot };
        for &member in members {
            bucket.push(member, bucket.signature(shelf.get(member.extent), shelf), shelf);
        }
        bucket
    }

    #[inline]
    fn signature(&self, extent: &[u64], shelf: &Shelf<'_>) -> Signature {
        bytemuck::cast(shelf.order.signature_beside(extent, shelf.get(self.pivot)))
    }

    #[inline]
    pub fn prefetch(&self) {
        let last = self.members.len().saturating_sub(1);
        prefetch_index::prefetch_index(&self.members, last);
        prefetch_index::prefetch_index(&self.members, last.saturating_sub(8));
    }

    pub fn iter(&self) -> impl Iterator<Item = Member> {
        let is_alive = |&(at, _): &(usize, _)| match &self.index {
            Index::List(_) => true,
            Index::Blocks(blocks) => blocks.all[at / BLOCK].alive >> (at % BLOCK) & 1 == 1,
        };
        self.members.iter().copied().enumerate().filter(is_alive).map(|(_, member)| member)
    }

    pub fn push(&mut self, member: Member, signature: Signature, shelf: &Shelf<'_>) {
        match &mut self.index {
            Index::List(list) if list.len() < LIST => list.push(signature),
            Index::List(list) => {
                let all = std::mem::take(list).into_iter().chain([signature]);
                let usual = self.signature(shelf.get(self.pivot), shelf);
                let all_blocks = Vec::with_capacity(1);
                let mut blocks = Blocks { all: all_blocks, usual, varying: [0; 2], dead: 0 };
                all.enumerate().for_each(|(number, signature)| blocks.push(number, signature));
                self.index = Index::Blocks(blocks.into());
            }
            Index::Blocks(blocks) => blocks.push(self.members.len(), signature),
        }
        self.members.push(member);
    }

    /// Visits the members whose signatures allow them to lie on one side, those of a list from the back.
    #[inline(always)]
    fn candidates<T>(
        &self,
        ours: Signature,
        flip: u64,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let list = match &self.index {
            Index::List(list) => list,
            Index::Blocks(blocks) => return blocks.candidates(ours, flip, visit),
        };
        let lacks = |theirs: &Signature, half: usize| (ours[half] ^ flip) & !(theirs[half] ^ flip);
        let fits = |theirs| u64::from(lacks(theirs, 0) | lacks(theirs, 1) == 0);
        let fitting = list.iter().fold(0, |fitting, theirs| 2 * fitting + fits(theirs));
        ones(fitting).try_for_each(|age| visit(list.len() - 1 - age))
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
        let found = self.candidates(ours, ABOVE, |at| {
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

    /// Whether a recent member has or had this name. If it was displaced, a larger one is there.
    #[inline(always)]
    pub fn has_lately_seen(&self, name: Shelved) -> bool {
        let recent = &self.members[self.members.len().saturating_sub(BLOCK)..];
        recent.iter().fold(false, |found, member| found | (member.extent == name))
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
        let ours = self.signature(shelf.words(new), shelf);
        if self.cover_with(ours, new, shelf, |_| true).is_some() {
            return None;
        }
        let _ = self.candidates::<()>(ours, BELOW, |at| {
            if shelf.compare_words(new, self.members[at].extent).above {
                doomed.push(at);
            }
            ControlFlow::Continue(())
        });
        for at in doomed.drain(..) {
            displace(self.members[at], shelf);
            match &mut self.index {
                // They come from the back, so a removal moves none that is still to come.
                Index::List(list) => _ = (self.members.swap_remove(at), list.swap_remove(at)),
                Index::Blocks(blocks) => {
                    blocks.all[at / BLOCK].alive &= !(1 << (at % BLOCK));
                    blocks.dead += 1;
                }
            }
        }
        if matches!(&self.index, Index::Blocks(blocks) if 2 * blocks.dead > self.members.len()) {
            let members: Vec<_> = self.iter().collect();
            self.members.clear();
            self.index = Index::List(Vec::new());
            for member in members {
                self.push(member, self.signature(shelf.get(member.extent), shelf), shelf);
            }
        }
        Some(ours)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Gives up the memory of an empty bucket.
    pub fn dissolve(&mut self, shelf: &mut Shelf<'_>) {
        shelf.release(self.pivot);
        (self.members, self.index) = (Vec::new(), Index::List(Vec::new()));
    }
}
