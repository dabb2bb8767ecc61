//! Successors on their way into a partition, in one flat buffer.

use super::trail::Link;
use crate::Name;
use crate::store::{Extent, Hash};

/// A state that is offered to a partition, and where it comes from.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'s> {
    pub hash: Hash,
    pub key: &'s [u64],
    pub extent: Extent<'s>,
    pub link: Link,
    pub depth: u32,
    pub greatest: bool,
}

/// An offer's third word holds its depth above these flags, and below them its extent's name or length.
const NAMED: u64 = 1 << 31;
const GREATEST: u64 = 1 << 30;

/// Offers, each as three words, its key, and its extent unless that has a name.
pub(crate) struct Batch {
    pub key_words: usize,
    words: Vec<u64>,
    len: usize,
}

impl Batch {
    pub fn new(key_words: usize) -> Self {
        Self { key_words, words: Vec::new(), len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, offer: Offer<'_>) {
        let (extent, words) = match offer.extent {
            Extent::Named(name) => (NAMED | u64::from(name.number()), &[][..]),
            Extent::Words(words) => (words.len() as u64, words),
        };
        let third = u64::from(offer.depth) << 32 | (GREATEST * u64::from(offer.greatest)) | extent;
        let (hash, link) = (offer.hash.0, offer.link.0);
        if let [key] = *offer.key {
            self.words.extend_from_slice(&[hash, link, third, key]);
        } else {
            self.words.extend_from_slice(&[hash, link, third]);
            self.words.extend_from_slice(offer.key);
        }
        if !words.is_empty() {
            self.words.extend_from_slice(words);
        }
        self.len += 1;
    }

    /// `key_words` is the batch's own, for the sake of callers that know it.
    #[inline(always)]
    pub fn iter(&self, key_words: usize) -> impl Iterator<Item = Offer<'_>> + Clone {
        debug_assert_eq!(key_words, self.key_words);
        let mut rest = &self.words[..];
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (&[hash, link, third], after) = rest.split_first_chunk()?;
                let key;
                (key, rest) = after.split_at(key_words);
                let number = (third & (GREATEST - 1)) as u32;
                let extent = match Name::from_number(number).filter(|_| third & NAMED != 0) {
                    Some(name) => Extent::Named(name),
                    None => Extent::Words(rest.split_off(..number as usize)?),
                };
                let (depth, greatest) = ((third >> 32) as u32, third & GREATEST != 0);
                Some(Offer { hash: Hash(hash), key, extent, link: Link(link), depth, greatest })
            },
        )
    }
}
