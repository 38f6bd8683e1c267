//! Finds which of many identities may be the same trick as another. Comparing each with all the
//! others would take quadratic time.

use std::hash::Hash;

use ahash::{HashMap, HashMapExt, RandomState};
use smallvec::SmallVec;

use super::TrickIdentity;

/// It holds positions in some list of the caller's. A key's hash stands for the key, so whatever
/// is found here must then be compared in full.
#[derive(Default)]
pub struct IdentityIndex {
    positions_by_hash: HashMap<u64, SmallVec<[usize; 2]>>,
    hasher: RandomState,
}

impl IdentityIndex {
    pub fn with_capacity(count: usize) -> Self {
        Self { positions_by_hash: HashMap::with_capacity(count), hasher: RandomState::new() }
    }

    pub fn of<'a>(identities: impl ExactSizeIterator<Item = &'a TrickIdentity>) -> Self {
        let mut index = Self::with_capacity(identities.len());
        for (position, identity) in identities.enumerate() {
            index.insert(identity, position);
        }
        index
    }

    pub fn hash_of(&self, value: impl Hash) -> u64 {
        self.hasher.hash_one(value)
    }

    pub fn insert(&mut self, identity: &TrickIdentity, position: usize) {
        for hash in identity.hashes(&self.hasher) {
            let positions = self.positions_by_hash.entry(hash).or_default();
            if !positions.contains(&position) {
                positions.push(position);
            }
        }
    }

    /// They come in no order, and some more than once.
    pub fn candidates(&self, identity: &TrickIdentity) -> impl Iterator<Item = usize> {
        let found = identity.hashes(&self.hasher).filter_map(|it| self.positions_by_hash.get(&it));
        found.flatten().copied()
    }
}
