//! What is kept of a rider's forgetting, so that a host can forget the same in its own records.
//!
//! The text is never kept. A host that still holds it can recognise it by its mark. So can anyone
//! who guesses it word for word, which is why forgetting everything removes the marks too.

use serde::{Deserialize, Serialize};

use super::{Digest, text::is_unspaced};

/// A host that has missed more than this many has to forget everything.
const MAX_MARKS: usize = 100;
const CHECKSUM_BYTES: usize = 4;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ForgettingLog {
    /// How often anything has been forgotten. It never goes down.
    pub count: u32,
    /// The latest of those times, oldest first.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Mark {
    Fact(FactMark),
    /// A name or a stance could be guessed from any checksum, so only the field is named.
    Field {
        field: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FactMark {
    words: u32,
    salt: String,
    checksum: String,
}

impl ForgettingLog {
    pub fn add(&mut self, mark: Mark) {
        self.count = self.count.saturating_add(1);
        self.marks.push(mark);
        let excess = self.marks.len().saturating_sub(MAX_MARKS);
        self.marks.drain(..excess);
    }

    /// It counts once and leaves no mark, so every host finds that a mark is missing.
    pub fn add_everything(&mut self) {
        self.count = self.count.saturating_add(1);
        self.marks.clear();
    }

    /// What was forgotten after the first `seen` times. `None` means everything.
    #[cfg(feature = "companion")]
    pub fn marks_since(&self, seen: u32) -> Option<&[Mark]> {
        let missed = self.count.saturating_sub(seen) as usize;
        let first = self.marks.len().checked_sub(missed)?;
        self.marks.get(first..)
    }
}

impl FactMark {
    pub fn of(fact: &str) -> Self {
        let words = plain_words(fact);
        let salt = format!("{:08x}", fastrand::u32(..));
        let checksum = checksum(&salt, &words);
        Self { words: words.len() as u32, salt, checksum }
    }

    /// The fact's words, if they stand in a row among `words`, which come from [`plain_words`].
    #[cfg(feature = "companion")]
    pub fn find_in<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        let length = (self.words as usize).max(1);
        words.windows(length).find(|run| checksum(&self.salt, run) == self.checksum)
    }
}

fn checksum(salt: &str, words: &[String]) -> String {
    Digest::of(&[salt, &words.join(" ")]).hex(CHECKSUM_BYTES)
}

/// Lower-case words, without punctuation. Stored marks depend on this rule, so it must not change.
pub fn plain_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut is_in_word = false;
    for letter in text.chars().flat_map(char::to_lowercase) {
        let is_emoji = letter >= '\u{1F000}';
        let stands_alone = is_emoji || is_unspaced(letter);
        let joins = letter.is_alphanumeric() && !stands_alone;
        match words.last_mut() {
            Some(word) if joins && is_in_word => word.push(letter),
            _ if joins || stands_alone => words.push(letter.into()),
            _ => {}
        }
        is_in_word = joins;
    }
    words
}

#[cfg(all(test, feature = "companion"))]
mod tests {
    use super::*;

    #[test]
    fn a_mark_finds_its_fact_whatever_the_case_and_punctuation() {
        for (fact, text, is_found) in [
            ("Has a sore ankle.", "noted: \"has a SORE ankle\", ouch", true),
            ("Has a sore ankle.", "has a sore wrist", false),
            ("膝が痛い", "昨日から膝が痛いです", true),
            ("🛹", "I like 🛹!", true),
        ] {
            let found = FactMark::of(fact).find_in(&plain_words(text)).is_some();
            assert_eq!(found, is_found, "{fact} in {text}");
        }
    }

    #[test]
    fn a_host_that_lacks_a_mark_is_told_to_forget_everything() {
        let mut log = ForgettingLog::default();
        let mark = || Mark::Fact(FactMark::of("anything"));
        let missed = |log: &ForgettingLog, seen| log.marks_since(seen).map(<[Mark]>::len);
        log.add(mark());
        log.add_everything();
        log.add(mark());
        assert_eq!([0, 1, 2, 3].map(|seen| missed(&log, seen)), [None, None, Some(1), Some(0)]);
        for _ in 0..MAX_MARKS {
            log.add(mark());
        }
        assert_eq!([missed(&log, 2), missed(&log, 3)], [None, Some(MAX_MARKS)]);
    }
}
