//! When two spellings are the same. Writes and searches both start from these rules.
//!
//! | To compare | Use |
//! |---|---|
//! | Titles of lists and films, names of spots, headers | [`title_key`] |
//! | Names of tricks, where "bs" means "backside" | [`trick_key`] |
//! | Names of towns, regions and countries | [`place_key`] |
//! | Anything that is stored, or is hashed into an id | [`frozen_key`] or [`wording`] |
//!
//! All of them take time in proportion to the length of the text, whatever its script.

mod frozen;
mod keys;
mod near_misses;
mod tokens;
mod trick_words;
mod words;

pub use frozen::{frozen_key, slug, wording};
pub use keys::{place_key, place_words, title_key, trick_key};
pub use near_misses::near_misses;
pub use tokens::is_unspaced;
pub use trick_words::trick_words;
pub use words::{is_filler, stem, words};

/// Writes a count with its noun: "1 trick", "2 tricks".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
