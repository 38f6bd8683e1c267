//! Finds which of many identities may be the same trick as another. Comparing each with all the
//! others would take quadratic time.

use std::hash::Hash;

use ahash::RandomState;
use hashbrown::HashTable;

use super::TrickIdentity;

/// It holds positions in some list of the caller's. A key's hash stands for the key, so whatever
/// is found here must then be compared in full.
#[derive(Default)]
pub struct IdentityIndex {
    /// Several positions may have one hash.
    entries: HashTable<(u64, usize)>,
    hasher: RandomState,
}

impl IdentityIndex {
    pub fn with_capacity(count: usize) -> Self {
        Self { entries: HashTable::with_capacity(count), hasher: RandomState::new() }
    }

    pub fn of<'a>(identities: impl ExactSizeIterator<Item = &'a TrickIdentity>) -> Self {
        let Self { mut entries, hasher } = Self::with_capacity(identities.len());
        for (position, identity) in identities.enumerate() {
            // Thousands may be one trick, and `insert` would compare each with all of those.
            for hash in identity.hashes(&hasher) {
                entries.insert_unique(hash, (hash, position), |(hash, _)| *hash);
            }
        }
        Self { entries, hasher }
    }

    pub fn hash_of(&self, value: impl Hash) -> u64 {
        self.hasher.hash_one(value)
    }

    pub fn insert(&mut self, identity: &TrickIdentity, position: usize) {
        for hash in identity.hashes(&self.hasher) {
            let entry = (hash, position);
            self.entries.entry(hash, |it| *it == entry, |(hash, _)| *hash).or_insert(entry);
        }
    }

    /// They come in no order, and some more than once.
    pub fn candidates(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        identity.hashes(&self.hasher).flat_map(|hash| {
            let found = self.entries.iter_hash(hash).filter(move |(stored, _)| *stored == hash);
            found.map(|(_, position)| *position)
        })
    }
}
