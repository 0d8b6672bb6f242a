//! Sorting through one shared routine. The standard sorts are compiled anew for every call, and two dozen copies
//! would be a twentieth of the page's download.

use std::cmp::Ordering;

/// Stable, like the slice's own `sort_by` and `sort_by_key`.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = sorted_indexes(self.len(), &|a, b| compare(&self[a], &self[b]));
        for start in 0..self.len() {
            let mut at = start;
            while sources[at] != start {
                let source = std::mem::replace(&mut sources[at], at);
                self.swap(at, source);
                at = source;
            }
            sources[at] = at;
        }
    }
}

#[inline(never)]
fn sorted_indexes(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..count).collect();
    indexes.sort_by(|&a, &b| compare(a, b));
    indexes
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_the_standard_sort(mut items in prop::collection::vec((0..9, 0..999), 0..80)) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.order_by_key(|item| item.0);
            prop_assert_eq!(items, expected);
        }
    }
}
