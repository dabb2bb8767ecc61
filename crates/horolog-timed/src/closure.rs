//! What can be reached in a graph that a function describes.

use std::hash::Hash;

use foldhash::HashSet;

/// The least set that holds the `starts`, and all that is `next` to a member.
pub(crate) fn closure<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> HashSet<T> {
    let (mut seen, mut stack) = (HashSet::default(), Vec::from_iter(starts));
    while let Some(one) = stack.pop() {
        if seen.insert(one) {
            stack.extend(next(one));
        }
    }
    seen
}
