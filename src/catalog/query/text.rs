//! A query's text, as words that each have a role.

use std::ops::Range;

use super::{LEXICON, WordRole};
use crate::{
    catalog::{
        index::{Filter, Indexed, SearchIndex},
        words::{self, SearchWord},
    },
    domain::text::trick_key,
};

/// Each word costs time, and no name is longer. A letter of an unspaced script counts as a word.
const MAX_WORDS: usize = 48;
/// The longest word that is looked for inside a run of unspaced letters.
const MAX_UNSPACED_WORD_LETTERS: usize = 12;

#[derive(Clone)]
pub struct QueryWord {
    pub word: SearchWord,
    pub role: WordRole,
    pub forgives_typos: bool,
    /// Scales what a match of this word scores.
    pub percent: u32,
}

impl QueryWord {
    fn new(word: SearchWord) -> Self {
        Self { role: LEXICON.role_of(&word), word, forgives_typos: false, percent: 100 }
    }

    pub fn written(&self) -> &str {
        &self.word.written
    }

    pub fn is_noise(&self) -> bool {
        self.role == WordRole::Noise
    }

    /// A number that was spelled out may be just a word, as in "the one with the flip".
    pub fn is_in_digits(&self) -> bool {
        self.written().starts_with(char::is_numeric)
    }

    pub fn is_specific(&self) -> bool {
        self.role == WordRole::Specific
    }
}

/// Where the words of a query may be found.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum WordFields {
    #[default]
    Anywhere,
    NotInDescriptions,
    /// The query only says what kind of spot is wanted. A sport or a category must then be one of
    /// the spot's labels, or "surf" would find the skatepark of Surf City.
    KindOnly,
}

/// With no words and no key, which is the default, it matches every record.
#[derive(Clone, Default)]
pub struct SearchText {
    pub words: Vec<QueryWord>,
    /// The key of the text as it was typed. It is `None` once words have been taken out.
    pub exact_key: Option<String>,
    /// Where the words may be found.
    pub fields: WordFields,
}

impl SearchText {
    pub fn parse(text: &str) -> Self {
        let mut words = Vec::new();
        let mut room = MAX_WORDS;
        for mut word in words::split(text) {
            if room == 0 {
                break;
            }
            if word.is_unspaced() {
                word.term = word.term.chars().take(room).collect();
                word.written.clone_from(&word.term);
                room -= word.term.chars().count();
            } else {
                room -= 1;
            }
            words.push(QueryWord::new(word));
        }
        mark_two_word_categories(&mut words);
        mark_abbreviations(&mut words, text);
        Self { words, exact_key: Some(trick_key(text)), fields: WordFields::default() }
    }

    /// Like [`Self::parse`], for an argument that may be absent. It also finds the words inside a
    /// run of unspaced letters, such as "東京のスケートパーク". `is_name` knows names that the index
    /// and the lexicon do not.
    pub fn parse_for<R: Indexed>(
        index: &SearchIndex<R>,
        text: Option<&str>,
        is_name: impl Fn(&str) -> bool,
    ) -> Self {
        let mut parsed = text.map(Self::parse).unwrap_or_default();
        if !parsed.words.iter().any(|word| word.word.is_unspaced()) {
            return parsed;
        }
        let is_word = |letters: &str| {
            let is_indexed = || index.has_match(&Self::parse(letters), &Filter::default());
            LEXICON.knows(letters)
                || (letters.chars().count() > 1 && (is_name(letters) || is_indexed()))
        };
        let mut words = Vec::new();
        for word in parsed.words {
            if word.word.is_unspaced() && !is_word(word.written()) {
                let spaced = insert_spaces(word.written(), is_word);
                words.extend(words::split(&spaced).into_iter().map(QueryWord::new));
            } else {
                words.push(word);
            }
        }
        parsed.words = words;
        parsed
    }

    /// The text with only the words that `keep` accepts, given each word and its position.
    pub fn filtered(&self, keep: impl Fn(usize, &QueryWord) -> bool) -> Self {
        let kept = self.words.iter().enumerate().filter(|(position, word)| keep(*position, word));
        let words: Vec<_> = kept.map(|(_, word)| word.clone()).collect();
        let exact_key = self.exact_key.clone().filter(|_| words.len() == self.words.len());
        Self { words, exact_key, fields: self.fields }
    }

    pub fn without(&self, positions: &Range<usize>) -> Self {
        self.filtered(|position, _| !positions.contains(&position))
    }

    /// Marks the text as [`WordFields::KindOnly`] if it is like "surf" or "indoor skatepark".
    pub fn marked_if_kind_only(&self) -> Self {
        let is_kind_only = !self.words.is_empty() && !self.has_specific_word();
        let fields = if is_kind_only { WordFields::KindOnly } else { self.fields };
        Self { fields, ..self.clone() }
    }

    pub fn has_specific_word(&self) -> bool {
        self.words.iter().any(QueryWord::is_specific)
    }

    /// The words at `positions`, with spaces between.
    pub fn phrase(&self, positions: Range<usize>) -> String {
        let words = self.words.get(positions).unwrap_or_default();
        words.iter().map(QueryWord::written).collect::<Vec<_>>().join(" ")
    }

    /// The positions of `phrase`, if the text has it at `start`.
    pub fn phrase_at(&self, start: usize, phrase: &[String]) -> Option<Range<usize>> {
        let positions = start..start + phrase.len();
        let words = self.words.get(positions.clone())?;
        words.iter().map(QueryWord::written).eq(phrase).then_some(positions)
    }
}

/// In "mountain bike" and "skate board", both words belong to the sport.
fn mark_two_word_categories(words: &mut [QueryWord]) {
    for start in 0..words.len() {
        if let Some([first, second]) = words.get_mut(start..start + 2)
            && let Some(joined) = first.word.joined_with(&second.word)
            && first.role.min(second.role) > WordRole::Filler
            && LEXICON.role_of_term(&joined) == Some(WordRole::Category)
        {
            first.role = WordRole::Category;
            second.role = WordRole::Category;
        }
    }
}

/// In capitals among lower case, "LA" and "ME" are not the little words that they look like.
fn mark_abbreviations(words: &mut [QueryWord], typed: &str) {
    if !typed.contains(char::is_lowercase) {
        return;
    }
    let pieces = typed.split(|character: char| !character.is_alphanumeric()).take(2 * MAX_WORDS);
    for piece in pieces.filter(|it| it.len() == 2 && it.bytes().all(|it| it.is_ascii_uppercase())) {
        for word in words.iter_mut().filter(|word| word.written().eq_ignore_ascii_case(piece)) {
            word.role = WordRole::Specific;
        }
    }
}

/// Puts spaces around the words in `run`, taking the longest word at each point.
fn insert_spaces(run: &str, is_word: impl Fn(&str) -> bool) -> String {
    let mut spaced = String::new();
    let mut rest = run;
    while let Some(letter) = rest.chars().next() {
        let ends = rest.char_indices().map(|(offset, letter)| offset + letter.len_utf8());
        let starts: Vec<&str> =
            ends.take(MAX_UNSPACED_WORD_LETTERS).map(|it| &rest[..it]).collect();
        match starts.into_iter().rfind(|start| is_word(start)) {
            Some(word) => {
                spaced.extend([" ", word, " "]);
                rest = &rest[word.len()..];
            }
            None => {
                spaced.push(letter);
                rest = &rest[letter.len_utf8()..];
            }
        }
    }
    spaced
}
