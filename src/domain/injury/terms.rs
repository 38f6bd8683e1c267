//! Turns the words of a clause into the roles that data/injury-words.toml gives them.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;

use super::BodyArea;
use crate::domain::text::{is_unspaced, words};

const MAX_ENTRY_WORDS: usize = 3;

/// What a word or phrase says about an injury. The data file describes each role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Injury(BodyArea),
    Part(BodyArea),
    DoubtfulPart(BodyArea),
    Harm,
    Healed,
    Ceased,
    Unfinished,
    Negation,
    Fear,
    Cause,
    SomeoneElse,
    Own,
    Link,
    Thing,
    Technique,
    Other,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WordLists {
    injuries: HashMap<BodyArea, String>,
    parts: HashMap<BodyArea, String>,
    doubtful_parts: HashMap<BodyArea, String>,
    harm: String,
    healed: String,
    ceased: String,
    unfinished: String,
    negation: String,
    fear: String,
    cause: String,
    someone_else: String,
    own: String,
    link: String,
    thing: String,
    technique: String,
    harmless: String,
}

#[derive(Default)]
struct Dictionary {
    phrases: ahash::HashMap<String, Term>,
    /// The first words of the phrases that have several.
    openings: ahash::HashSet<String>,
    /// Under their first letter, in the order of the file.
    prefixes: ahash::HashMap<Option<char>, Vec<(String, Term)>>,
    /// Entries in scripts without spaces, which may be anywhere in a word.
    fragments: Vec<(String, Term)>,
}

static DICTIONARY: LazyLock<Dictionary> = LazyLock::new(|| {
    // The file is compiled in, and the tests read it, so this cannot fail at run time.
    let lists = toml::from_str(include_str!("../../../data/injury-words.toml"));
    Dictionary::new(&lists.unwrap_or_default())
});

pub fn terms_of(clause: &str) -> Vec<Term> {
    let words = words(clause);
    let mut terms = Vec::with_capacity(words.len());
    let mut rest = words.as_slice();
    while let Some(word) = rest.first() {
        let mut length = 1;
        if word.starts_with(is_unspaced) {
            terms.extend(DICTIONARY.fragments_in(word));
        } else if let Some((term, phrase_length)) = DICTIONARY.longest_phrase(rest) {
            terms.push(term);
            length = phrase_length;
        } else {
            terms.push(DICTIONARY.by_prefix(word));
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    terms
}

impl Dictionary {
    fn new(lists: &WordLists) -> Self {
        let mut dictionary = Self::default();
        for (area, list) in &lists.injuries {
            dictionary.add(list, Term::Injury(*area));
        }
        for (area, list) in &lists.parts {
            dictionary.add(list, Term::Part(*area));
        }
        for (area, list) in &lists.doubtful_parts {
            dictionary.add(list, Term::DoubtfulPart(*area));
        }
        dictionary.add(&lists.harm, Term::Harm);
        dictionary.add(&lists.healed, Term::Healed);
        dictionary.add(&lists.ceased, Term::Ceased);
        dictionary.add(&lists.unfinished, Term::Unfinished);
        dictionary.add(&lists.negation, Term::Negation);
        dictionary.add(&lists.fear, Term::Fear);
        dictionary.add(&lists.cause, Term::Cause);
        dictionary.add(&lists.someone_else, Term::SomeoneElse);
        dictionary.add(&lists.own, Term::Own);
        dictionary.add(&lists.link, Term::Link);
        dictionary.add(&lists.thing, Term::Thing);
        dictionary.add(&lists.technique, Term::Technique);
        dictionary.add(&lists.harmless, Term::Other);
        dictionary
    }

    /// An entry that is in two lists keeps the role of the first.
    fn add(&mut self, list: &str, term: Term) {
        for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            if entry.starts_with(is_unspaced) {
                self.fragments.push((entry.into(), term));
            } else if let Some(prefix) = entry.strip_suffix('*') {
                self.prefixes.entry(prefix.chars().next()).or_default().push((prefix.into(), term));
            } else {
                self.phrases.entry(entry.into()).or_insert(term);
                self.openings.extend(entry.split_once(' ').map(|(first, _)| first.into()));
            }
        }
    }

    /// The longest entry that `words` begins with, and its number of words.
    fn longest_phrase(&self, words: &[String]) -> Option<(Term, usize)> {
        let first = words.first()?;
        if !self.openings.contains(first) {
            return self.phrases.get(first).map(|term| (*term, 1));
        }
        let mut phrase = String::new();
        let mut longest = None;
        for (word, length) in words.iter().zip(1..=MAX_ENTRY_WORDS) {
            phrase.push_str(word);
            if let Some(term) = self.phrases.get(&phrase) {
                longest = Some((*term, length));
            }
            phrase.push(' ');
        }
        longest
    }

    fn by_prefix(&self, word: &str) -> Term {
        let mut prefixes = self.prefixes.get(&word.chars().next()).into_iter().flatten();
        let found = prefixes.find(|(prefix, _)| word.starts_with(prefix));
        found.map_or(Term::Other, |(_, term)| *term)
    }

    fn fragments_in(&self, word: &str) -> impl Iterator<Item = Term> {
        let found = self.fragments.iter().filter(move |(fragment, _)| word.contains(fragment));
        found.map(|(_, term)| *term)
    }
}
