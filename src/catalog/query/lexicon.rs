//! What search knows about words, read from data/search-words.toml.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use serde::Deserialize;

use crate::{
    catalog::words::{self, SearchWord},
    domain::text::{self, is_filler},
};

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    // The file is compiled in, and a test reads it, so the default is never used.
    let file = toml::from_str(include_str!("../../../data/search-words.toml"));
    Lexicon::new(file.unwrap_or_default())
});

/// How much a word says about which record is wanted. The least comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordRole {
    /// It only frames the question, as "how" does, and never has to match.
    Filler,
    /// It can be left out without changing what is wanted, as "tips" can.
    Noise,
    /// It names a sport or a kind of spot.
    Category,
    /// It describes many records, as "bowl" does.
    Feature,
    /// Any other word, which may be part of a name.
    Specific,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct LexiconFile {
    english_noise: String,
    other_noise: String,
    film_words: String,
    near_cues: Vec<String>,
    near_me: Vec<String>,
    /// In each table, a word that records use leads to the words that riders use for it.
    categories: BTreeMap<String, String>,
    features: BTreeMap<String, String>,
    synonyms: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Lexicon {
    /// Both maps hold words as they are written, and English words by their stem too.
    roles: HashMap<String, WordRole>,
    synonyms: HashMap<String, Vec<String>>,
    film_terms: Vec<String>,
    /// The phrases that come before a place, each as its words.
    pub near_cues: Vec<Vec<String>>,
    /// The phrases that stand for the rider's home, each as its words.
    pub near_me: Vec<Vec<String>>,
}

impl Lexicon {
    fn new(file: LexiconFile) -> Self {
        let mut lexicon = Self {
            film_terms: words::split(&file.film_words).into_iter().map(|word| word.term).collect(),
            near_cues: phrases(&file.near_cues),
            near_me: phrases(&file.near_me),
            ..Self::default()
        };
        for word in words::split(&file.other_noise) {
            lexicon.roles.insert(word.written, WordRole::Noise);
        }
        for word in words::split(&file.english_noise) {
            lexicon.add_role(word, WordRole::Noise);
        }
        lexicon.add_table(&file.synonyms, None);
        lexicon.add_table(&file.features, Some(WordRole::Feature));
        lexicon.add_table(&file.categories, Some(WordRole::Category));
        lexicon
    }

    fn add_role(&mut self, word: SearchWord, role: WordRole) {
        self.roles.insert(word.written, role);
        self.roles.insert(word.term, role);
    }

    fn add_table(&mut self, table: &BTreeMap<String, String>, role: Option<WordRole>) {
        for (record_word, rider_words) in table {
            let Some(record_word) = words::split(record_word).pop() else { continue };
            let rider_words = words::split(rider_words);
            for word in rider_words.iter().filter(|word| word.term != record_word.term) {
                let synonyms = self.synonyms.entry(word.term.clone()).or_default();
                if !synonyms.contains(&record_word.term) {
                    synonyms.push(record_word.term.clone());
                }
            }
            if let Some(role) = role {
                for word in rider_words.into_iter().chain([record_word]) {
                    self.add_role(word, role);
                }
            }
        }
    }

    pub fn role_of(&self, word: &SearchWord) -> WordRole {
        if word.is_number() {
            return WordRole::Specific;
        }
        if is_filler(&word.written) {
            return WordRole::Filler;
        }
        let role = self.roles.get(&word.written).or_else(|| self.roles.get(&word.term));
        role.copied().unwrap_or(WordRole::Specific)
    }

    /// The role of a term that the file lists.
    pub fn role_of_term(&self, term: &str) -> Option<WordRole> {
        self.roles.get(term).copied()
    }

    /// Whether the word asks for a film, as "movie" and "watch" do.
    pub fn is_film_word(&self, word: &SearchWord) -> bool {
        self.film_terms.contains(&word.term)
    }

    /// The terms that records use for `term`.
    pub fn synonyms_of(&self, term: &str) -> &[String] {
        self.synonyms.get(term).map_or(&[], Vec::as_slice)
    }

    /// Whether `text` is one of the words or one-word phrases in the file.
    pub fn knows(&self, text: &str) -> bool {
        let mut phrases = self.near_cues.iter().chain(&self.near_me);
        self.roles.contains_key(text) || phrases.any(|phrase| *phrase == [text])
    }
}

/// Whether a text has a word that could name one record. "Unnamed skatepark" has none.
pub fn is_specific(text: &str) -> bool {
    words::split(text).iter().any(|word| LEXICON.role_of(word) == WordRole::Specific)
}

/// The longest phrase comes first, so that "close to me" is tried before "close".
fn phrases(texts: &[String]) -> Vec<Vec<String>> {
    let mut phrases: Vec<_> = texts.iter().map(|phrase| text::words(phrase)).collect();
    phrases.sort_by_key(|phrase| Reverse(phrase.len()));
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_gives_words_their_roles_in_any_inflection() {
        let words = words::split("how tutorials skateparks Skigebiet benches Burnside");
        let roles: Vec<_> = words.iter().map(|word| LEXICON.role_of(word)).collect();
        use WordRole::*;
        assert_eq!(roles, [Filler, Noise, Category, Category, Feature, Specific]);
    }
}
