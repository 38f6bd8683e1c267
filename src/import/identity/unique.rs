//! Looking records up by a key that proves something only when no other record has it.

use std::{collections::HashMap, hash::Hash};

/// A map of the entries whose key comes just once.
pub fn with_unique_keys<K: Eq + Hash, V>(entries: impl Iterator<Item = (K, V)>) -> HashMap<K, V> {
    let mut seen: HashMap<K, Option<V>> = HashMap::new();
    for (key, value) in entries {
        seen.entry(key).and_modify(|repeated| *repeated = None).or_insert(Some(value));
    }
    seen.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
