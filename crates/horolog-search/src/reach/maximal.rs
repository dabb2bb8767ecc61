//! What a finished reachability search leaves to the cycle searches.

use super::partition::Partition;
use super::trail::Trail;
use super::{ReachOptions, Reached, explore, report};
use crate::store::{Extent, Hash, Stored};
use crate::{Budget, Name, Path, State, StateSpace};

/// In place of a number.
const TRANSIENT: u32 = u32::MAX;

/// The maximal reachable states that are not transient, numbered from 0.
pub(crate) struct Maximal<'a> {
    partitions: Vec<Partition<'a>>,
    /// Each with its partition.
    states: Vec<(Stored, u8)>,
    /// For each partition and node, its number.
    numbers: Vec<Vec<u32>>,
}

impl<'a> Maximal<'a> {
    /// Searches the space. Unless that exhausts it, no state is numbered.
    pub fn explore(
        space: &'a dyn StateSpace,
        options: &ReachOptions,
        budget: &Budget,
    ) -> (Reached, Self) {
        let (partitions, result) = explore(space, options, budget);
        let (mut states, mut numbers) = (Vec::new(), vec![Vec::new(); partitions.len()]);
        for (index, partition) in partitions.iter().enumerate().filter(|_| result.is_ok()) {
            for stored in partition.states.iter() {
                if !space.is_transient(partition.states.state(&stored).key) {
                    let (numbers, node) = (&mut numbers[index], stored.node as usize);
                    numbers.resize(numbers.len().max(node + 1), TRANSIENT);
                    numbers[node] = states.len() as u32;
                    states.push((stored, index as u8));
                }
            }
        }
        (report(&partitions, result), Self { partitions, states, numbers })
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn state(&self, number: u32) -> State<'_> {
        let (stored, partition) = &self.states[number as usize];
        self.partitions[usize::from(*partition)].states.state(stored)
    }

    /// The name of a state's extent, if it has one.
    #[inline]
    pub(crate) fn name(&self, number: u32) -> Option<Name> {
        self.states[number as usize].0.extent.name()
    }

    /// The way to a state.
    pub fn path(&self, number: u32) -> Path {
        let (stored, partition) = self.states[number as usize];
        let trails: Vec<&Trail> = self.partitions.iter().map(|p| &p.trail).collect();
        Trail::path(&trails, self.partitions[usize::from(partition)].node(stored))
    }

    #[inline]
    fn owner(&self, hash: Hash) -> usize {
        match self.partitions.len() - 1 {
            0 => 0,
            threads => 1 + hash.partition(threads),
        }
    }

    #[inline]
    pub fn prefetch(&self, hash: Hash) {
        self.partitions[self.owner(hash)].states.prefetch(hash);
    }

    /// The number of a state that covers this one, and whether it is that very state.
    /// With `wanted`, only such numbers count.
    #[inline]
    pub fn cover(
        &self,
        state: State<'_>,
        wanted: Option<&dyn Fn(u32) -> bool>,
    ) -> Option<(u32, bool)> {
        self.cover_parts(state.key, Extent::Words(state.extent), wanted)
    }

    /// The same, for an extent that may come by its name.
    #[inline]
    pub(crate) fn cover_parts(
        &self,
        key: &[u64],
        extent: Extent<'_>,
        wanted: Option<&dyn Fn(u32) -> bool>,
    ) -> Option<(u32, bool)> {
        let hash = Hash::of(key);
        let owner = self.owner(hash);
        let number =
            |node: u32| self.numbers[owner].get(node as usize).filter(|&&n| n != TRANSIENT);
        let wanted = |node| wanted.is_none_or(|wanted| number(node).is_some_and(|&n| wanted(n)));
        let (node, equal) = self.partitions[owner].states.cover((hash, key), extent, wanted)?;
        Some((*number(node)?, equal))
    }
}
