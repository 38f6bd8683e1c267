//! Hashes that every replica and every release agree on.
//!
//! Stored ids and fingerprints are made with this, so what it computes must never change.

use data_encoding::HEXLOWER;
use sha2::{Digest as _, Sha256};

/// A SHA-256 hash of some texts.
pub struct Digest {
    bytes: [u8; 32],
}

impl Digest {
    /// Each part's length is hashed too, so `["ab", "c"]` differs from `["a", "bc"]`.
    pub fn of(parts: &[&str]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self { bytes: hasher.finalize().into() }
    }

    /// The first `byte_count` bytes in hexadecimal. Twelve make a well-formed ObjectId.
    pub fn hex(&self, byte_count: usize) -> String {
        HEXLOWER.encode(self.bytes.get(..byte_count).unwrap_or(&self.bytes))
    }

    /// Half of the hash, which is still too long for two texts ever to share.
    pub fn half(&self) -> [u8; 16] {
        self.bytes.first_chunk().copied().unwrap_or_default()
    }

    /// The first eight bytes as a number.
    pub fn number(&self) -> u64 {
        let first_bytes = self.bytes.first_chunk().copied().unwrap_or_default();
        u64::from_be_bytes(first_bytes)
    }
}
