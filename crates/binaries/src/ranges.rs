//! Finds what an address lies in.

use std::ops::Range;

/// The item whose addresses hold `address`. The items are sorted by their first addresses, and do not overlap.
pub(crate) fn holder<T>(
    items: &[T],
    address: u64,
    addresses: impl Fn(&T) -> &Range<u64>,
) -> Option<&T> {
    let after = items.partition_point(|item| addresses(item).start <= address);
    items[..after]
        .last()
        .filter(|item| addresses(item).contains(&address))
}
