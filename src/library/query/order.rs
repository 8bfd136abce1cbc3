//! Finds the first entries of a long list without sorting all of it.

use std::cmp::Reverse;

/// A sort key with its direction. Entries without one go last either way.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SortKey<K> {
    Ascending(K),
    Descending(Reverse<K>),
    Missing,
}

impl<K> SortKey<K> {
    pub(super) fn new(key: Option<K>, descending: bool) -> Self {
        match key {
            Some(key) if descending => Self::Descending(Reverse(key)),
            Some(key) => Self::Ascending(key),
            None => Self::Missing,
        }
    }
}

/// Returns the first `count` by `key`. Equals keep their order, so that pages fit together.
pub(super) fn first<T: Copy, K: Ord>(entries: &[T], count: usize, key: impl Fn(T) -> K) -> Vec<T> {
    let mut keyed: Vec<(K, usize)> = entries.iter().copied().map(key).zip(0..).collect();
    if count < keyed.len() {
        keyed.select_nth_unstable(count);
        keyed.truncate(count);
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, place)| entries[place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_are_those_of_a_stable_sort_with_the_keyless_last() {
        let key = |number: u32| Some(number * 7 % 5).filter(|key| *key != 3);
        let numbers = Vec::from_iter(0..100);
        for (descending, keys) in [(false, [0, 1, 2, 4, 3]), (true, [4, 2, 1, 0, 3])] {
            let with = |key| (0..100).filter(move |number| number * 7 % 5 == key);
            let sorted = Vec::from_iter(keys.into_iter().flat_map(with));
            for count in 0..=101 {
                let found = first(&numbers, count, |n| SortKey::new(key(n), descending));
                assert_eq!(found, sorted[..count.min(100)], "{count}");
            }
        }
    }
}
