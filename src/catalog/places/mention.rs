//! Finds a place among the words of a query.
//!
//! Best, Street and Ski are all towns, so a word of our own trade is a place only where nothing
//! else makes sense, as in "skateparks near Best".

use std::ops::Range;

use crate::{
    catalog::query::{LEXICON, QueryWord, SearchText, WordRole},
    domain::{
        gazetteer::{self, KnownPlace},
        text::place_words,
    },
};

/// Each span of words costs look-ups, so a place is looked for in only this many.
const MAX_PLACE_WORDS: usize = 12;
const MAX_CUES: usize = 4;
/// Below this size, a town's name is more likely to be meant as an ordinary word or a spot's name.
pub const WELL_KNOWN_POPULATION: u32 = 15_000;
/// From this size, a town's nickname counts even if it is an ordinary word, as in "parks in la".
const METROPOLIS: u32 = 2_000_000;

/// Some words of a query that name a place.
pub struct Mention {
    /// The name as it was written.
    pub name: String,
    /// The places that the name can mean, most likely first.
    pub readings: Vec<KnownPlace>,
    /// The query without the name and its cue.
    pub rest: SearchText,
}

impl Mention {
    /// Whether a region or a country follows the name, as in "portland maine".
    pub fn is_qualified(&self) -> bool {
        let words = place_words(&self.name);
        let name_words = self.readings.first().map(|place| place_words(place.name));
        name_words.is_some_and(|name| words.len() > name.len() && words.starts_with(&name))
    }
}

/// The query without its "near me", if it has one.
pub fn without_near_me(text: &SearchText) -> Option<SearchText> {
    let positions = find_phrases(text, &LEXICON.near_me).next()?;
    Some(text.without(&positions))
}

/// The longest name that follows a cue such as "near" or "in". If the gazetteer knows none, it is
/// the specific words after the last cue, with no readings.
pub fn after_cue(text: &SearchText) -> Option<Mention> {
    let mut unknown = None;
    for cue in find_phrases(text, &LEXICON.near_cues).take(MAX_CUES) {
        let mention = |name: Range<usize>, readings| Mention {
            rest: text.without(&(cue.start..name.end)),
            name: text.phrase(name),
            readings,
        };
        let has_article = text.words.get(cue.end).is_some_and(|word| word.written() == "the");
        let last_end = text.words.len().min(cue.end + MAX_PLACE_WORDS);
        for end in (cue.end + 1..=last_end).rev() {
            for start in cue.end..=cue.end + usize::from(has_article) {
                let readings = readings_of(text, start..end, end == text.words.len());
                if !readings.is_empty() {
                    return Some(mention(start..end, readings));
                }
            }
        }
        let is_specific =
            |position: &usize| text.words.get(*position).is_some_and(QueryWord::is_specific);
        if let Some(last) = (cue.end..last_end).rfind(is_specific) {
            unknown = Some(mention(cue.end..last + 1, Vec::new()));
        }
    }
    unknown
}

/// The longest run of words that names a place, and of those the last.
pub fn without_cue(text: &SearchText) -> Option<Mention> {
    let word_count = text.words.len();
    if word_count > MAX_PLACE_WORDS {
        return None;
    }
    for length in (1..=word_count).rev() {
        for start in (0..=word_count - length).rev() {
            let positions = start..start + length;
            let readings = readings_of(text, positions.clone(), false);
            if !readings.is_empty() {
                let rest = text.without(&positions);
                return Some(Mention { name: text.phrase(positions), readings, rest });
            }
        }
    }
    None
}

fn find_phrases(text: &SearchText, phrases: &[Vec<String>]) -> impl Iterator<Item = Range<usize>> {
    (0..text.words.len())
        .filter_map(|start| phrases.iter().find_map(|phrase| text.phrase_at(start, phrase)))
}

/// `must_be_place` is true where a cue comes before these words and nothing comes after.
fn readings_of(text: &SearchText, positions: Range<usize>, must_be_place: bool) -> Vec<KnownPlace> {
    let words = text.words.get(positions.clone()).unwrap_or_default();
    let has_specific_word = words.iter().any(QueryWord::is_specific);
    let starts_with_filler = words.first().is_none_or(|word| word.role == WordRole::Filler);
    if words.len() == 1 && !has_specific_word && !must_be_place {
        return Vec::new();
    }

    let name = text.phrase(positions);
    let mut readings = gazetteer::readings(&name);
    if !has_specific_word || (starts_with_filler && !must_be_place) {
        // "Park City" is a town, but "to ride" is not Toride.
        readings.retain(|place| {
            let is_well_known = place.is_town && place.population >= WELL_KNOWN_POPULATION;
            let is_qualified = must_be_place && words.len() > 2;
            let is_spelled_so = place_words(place.name) == place_words(&name);
            let is_nickname = must_be_place && place.is_town && place.population >= METROPOLIS;
            is_qualified || is_nickname || (is_spelled_so && (words.len() > 1 || is_well_known))
        });
    }
    readings
}
