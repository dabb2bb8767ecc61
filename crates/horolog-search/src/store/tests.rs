//! The store of maximal states, against a plain list.

use super::{Antichains, Dictionary, Extent, Hash};
use crate::{Comparison, Explorer, Order, StateSpace};

/// Vectors, compared word by word.
struct Vectors {
    key_words: usize,
    dictionary: Dictionary,
}

fn is_below(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b)
}

impl Order for Vectors {
    fn compare(&self, a: &[u64], b: &[u64]) -> Comparison {
        Comparison { below: is_below(a, b), above: is_below(b, a) }
    }

    fn signature(&self, _: &[u64]) -> u128 {
        0
    }

    fn signature_beside(&self, extent: &[u64], pivot: &[u64]) -> u128 {
        let bits = |(lane, (a, b))| (u128::from(a > b) << 64 | u128::from(a >= b)) << (9 * lane);
        extent.iter().zip(pivot).enumerate().map(bits).sum()
    }
}

impl StateSpace for Vectors {
    fn key_words(&self) -> usize {
        self.key_words
    }

    fn order(&self) -> &dyn Order {
        self
    }

    fn explorer(&self) -> Box<dyn Explorer + '_> {
        unreachable!("nothing is searched")
    }

    fn dictionary(&self) -> Option<&Dictionary> {
        Some(&self.dictionary)
    }
}

#[test]
fn exactly_the_maximal_states_are_kept() {
    let mut largest = 0;
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let space = Vectors { key_words: rng.usize(1..3), dictionary: Dictionary::default() };
        let (keys, lanes, named) = ([1, 3, 200][seed as usize % 3], 2 + seed / 3 % 6, rng.u8(..3));
        let (mut store, mut plain) =
            (Antichains::new(&space), Vec::<(Vec<u64>, Vec<u64>, u32)>::new());
        for node in 1..1500 {
            let key = vec![rng.u64(..keys); space.key_words];
            // They grow slowly, and now and then one covers all.
            let least = u64::from(node / 300 + 9 * u32::from(node % 700 == 0) + 9 * (node / 700));
            let words: Vec<_> = (0..lanes).map(|_| least + rng.u64(..9)).collect();
            let name = space.dictionary.name(0, &words, usize::MAX).filter(|_| rng.u8(..2) < named);
            let (hash, extent) =
                (Hash::of(&key), name.map_or(Extent::Words(&words), Extent::Named));

            let is_covered = plain.iter().any(|old| old.0 == key && is_below(&words, &old.1));
            assert_eq!(store.cover((hash, &key), extent, |_| true).is_some(), is_covered);
            let mut displaced = Vec::new();
            let stored = store.insert((hash, &key), extent, node, |old| displaced.push(old));
            assert_eq!(stored.unwrap().is_none(), is_covered);
            if !is_covered {
                let smaller = plain.extract_if(.., |old| old.0 == key && is_below(&old.1, &words));
                displaced.sort_unstable();
                assert_eq!(displaced, smaller.map(|old| old.2).collect::<Vec<_>>());
                plain.push((key, words, node));
            }
            largest = largest.max(plain.len() / keys as usize);
        }
        let mut kept: Vec<_> = store.iter().collect();
        kept.sort_unstable_by_key(|stored| stored.node);
        let spell = |stored| {
            let state = store.state(stored);
            (state.key.to_vec(), state.extent.to_vec(), stored.node)
        };
        assert_eq!(kept.iter().map(spell).collect::<Vec<_>>(), plain);
        assert_eq!(store.len(), plain.len() as u64);
    }
    assert!(largest > 64, "some bucket has several blocks");
}
