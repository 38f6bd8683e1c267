//! Turns what a rider typed into matches.
//!
//! | File | Its step |
//! |---|---|
//! | `lexicon` | Knows which words matter, and what else they are called |
//! | `text` | Splits a query into words, and gives each its role |
//! | `clauses` | Says how those words match a record, and what each match scores |
//! | `forgiving` | Tries the words as written, and then ever more loosely |
//! | `meaning` | Ranks by the embedding model where words are not enough |

mod clauses;
mod forgiving;
mod lexicon;
mod meaning;
mod text;

pub use clauses::{EXACT_NAME_SCORE, NAMED_SCORE};
pub use forgiving::Found;
pub use lexicon::{LEXICON, WordRole, is_specific};
pub use text::{QueryWord, SearchText, WordFields};
