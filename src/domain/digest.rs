//! Hashes that every replica and every release agree on.

use data_encoding::HEXLOWER;
use sha2::{Digest as _, Sha256};

pub struct Digest([u8; 32]);

impl Digest {
    /// Lengths are hashed too, so text cannot move from one part to the next unnoticed.
    pub fn of(parts: &[&str]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    /// The first `bytes` bytes in hexadecimal. Twelve make a well-formed ObjectId.
    pub fn hex(&self, bytes: usize) -> String {
        HEXLOWER.encode(self.0.get(..bytes).unwrap_or(&self.0))
    }

    pub fn number(&self) -> u64 {
        self.0.iter().take(8).fold(0, |number, &byte| number << 8 | u64::from(byte))
    }
}
