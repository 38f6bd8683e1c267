//! Decides whether a word is a misspelling of a term: by a slip of the finger, or by ear.

use std::hash::{DefaultHasher, Hash, Hasher};

use rapidfuzz::distance::osa::BatchComparator;

/// Longer words are matched only as they are written.
const MAX_LETTERS: usize = 40;
const MIN_LETTERS_FOR_SOUND: usize = 3;
const MIN_LETTERS_FOR_ONE_EDIT: usize = 4;
const MIN_LETTERS_FOR_TWO_EDITS: usize = 8;
/// Words that sound alike must also look this much alike, or "tre" would find "tour".
const MIN_SOUND_ALIKE_SIMILARITY: f64 = 0.6;

/// A few bytes that rule out nearly every term without reading it.
pub struct SpellingSummary {
    /// One bit for each letter that occurs. An edit changes two bits at most.
    letters: u32,
    /// A hash of how the word sounds.
    sound: u16,
    length: u8,
}

impl SpellingSummary {
    /// Returns `None` for a word that is too long.
    pub fn of(word: &str) -> Option<Self> {
        let length = word.chars().take(MAX_LETTERS + 1).count();
        if length > MAX_LETTERS {
            return None;
        }
        let letters = word.chars().fold(0, |bits, letter| bits | 1 << (u32::from(letter) % 32));
        let mut hasher = DefaultHasher::new();
        sound_of(word).hash(&mut hasher);
        Some(Self { letters, sound: hasher.finish() as u16, length: length as u8 })
    }
}

/// A word from a query, ready to be compared with many terms.
pub struct Misspelling<'a> {
    word: &'a str,
    summary: SpellingSummary,
    comparator: BatchComparator<char>,
    max_edits: u8,
}

impl<'a> Misspelling<'a> {
    /// Returns `None` for a word that is too short or too long to be forgiven.
    pub fn new(word: &'a str) -> Option<Self> {
        let summary = SpellingSummary::of(word)?;
        let max_edits = match usize::from(summary.length) {
            MIN_LETTERS_FOR_TWO_EDITS.. => 2,
            MIN_LETTERS_FOR_ONE_EDIT.. => 1,
            MIN_LETTERS_FOR_SOUND.. => 0,
            _ => return None,
        };
        Some(Self { word, summary, comparator: BatchComparator::new(word.chars()), max_edits })
    }

    /// A quick test that passes for every term to which [`Self::likelihood`] gives a value.
    pub fn could_be_of(&self, term: &SpellingSummary) -> bool {
        let different_letters = (self.summary.letters ^ term.letters).count_ones();
        let is_close = different_letters <= 2 * u32::from(self.max_edits)
            && self.summary.length.abs_diff(term.length) <= self.max_edits;
        is_close || self.summary.sound == term.sound
    }

    /// What a match with `term` is worth, in percent of an exact match.
    pub fn likelihood(&self, term: &str, summary: &SpellingSummary) -> Option<u32> {
        // A 360 is not a misspelled 180.
        if !digits(self.word).eq(digits(term)) {
            return None;
        }
        let edits = self.comparator.distance(term.chars());
        let similarity = 1.0 - edits as f64 / f64::from(self.summary.length.max(summary.length));
        let sounds_alike = self.summary.sound == summary.sound
            && similarity >= MIN_SOUND_ALIKE_SIMILARITY
            && sound_of(self.word) == sound_of(term);
        let is_slip = edits <= usize::from(self.max_edits);
        match edits {
            0 | 1 if sounds_alike => Some(55),
            0 | 1 if is_slip => Some(50),
            2 if sounds_alike => Some(40),
            _ if sounds_alike || is_slip => Some(25),
            _ => None,
        }
    }
}

fn digits(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|character| character.is_numeric())
}

/// The consonants of a word as an English speaker hears them, so that "fakey" and "fakie" agree.
fn sound_of(word: &str) -> String {
    let mut sound = String::with_capacity(word.len());
    let mut letters = word.chars().peekable();
    let mut previous = None;
    while let Some(letter) = letters.next() {
        let heard = match (letter, letters.peek()) {
            ('p', Some('h')) => Some('f'),
            ('c', Some('h' | 'e' | 'i' | 'y')) | ('z', _) => Some('s'),
            ('c' | 'q', _) => Some('k'),
            ('g', Some('h')) => None,
            ('a' | 'e' | 'i' | 'o' | 'u' | 'y', _) if sound.is_empty() => Some('a'),
            ('a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'h' | 'w', _) if !sound.is_empty() => None,
            _ => Some(letter),
        };
        if heard != previous {
            sound.extend(heard);
        }
        previous = heard;
    }
    sound
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_forgiven(word: &str, term: &str) -> bool {
        let summary = SpellingSummary::of(term).unwrap();
        Misspelling::new(word).is_some_and(|misspelling| {
            misspelling.could_be_of(&summary) && misspelling.likelihood(term, &summary).is_some()
        })
    }

    #[test]
    fn slips_and_words_spelled_by_ear_are_forgiven() {
        for (word, term) in [
            ("burnsde", "burnside"),
            ("kcikflip", "kickflip"),
            ("olly", "ollie"),
            ("fakey", "fakie"),
            ("kaballereal", "caballerial"),
            ("stailphish", "stalefish"),
            ("бернсайд", "бёрнсайд"),
        ] {
            assert!(is_forgiven(word, term), "{word}");
        }
    }

    #[test]
    fn other_words_and_other_numbers_are_not() {
        let long_word = "ж".repeat(2_000);
        for (word, term) in
            [("tre", "tour"), ("backside361", "backside360"), ("to", "top"), (&long_word, "ж")]
        {
            assert!(!is_forgiven(word, term), "{word}");
        }
    }
}
