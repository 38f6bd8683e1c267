//! What a write may hold. Reads serve whatever the app has stored, however large.

use std::time::Duration;

pub const BODY_BYTES: usize = 256 * 1024;
pub const NAME_CHARS: usize = 120;
pub const NOTES_CHARS: usize = 2_000;
pub const FACT_CHARS: usize = 500;
pub const KEY_CHARS: usize = 255;
pub const TRICKS_PER_CALL: usize = 100;
pub const TRICKS_PER_LIST: usize = 2_000;
pub const LISTS_PER_RIDER: usize = 500;
pub const FACTS_PER_RIDER: usize = 1_000;

/// How long a write can be replayed or undone.
pub const RECEIPT_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
