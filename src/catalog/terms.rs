//! From text to the terms that are indexed and searched for.

use crate::domain::text::{is_unspaced, singular, words};

/// Endings that riders also write as a word of their own: "skatepark", "kickflip".
const COMPOUND_ENDINGS: [&str; 6] = ["park", "flip", "slide", "grind", "whip", "spin"];
/// Words of place names that are written both short and in full.
const SHORT_FORMS: [(&str, &str); 4] =
    [("mt", "mount"), ("mtn", "mountain"), ("st", "saint"), ("ft", "fort")];

/// One unit of a text: a word, a number, or two letters of a script that has no spaces.
pub struct Word {
    pub term: String,
    /// As it was written, before a plural was cut.
    pub written: String,
}

impl Word {
    pub fn is_number(&self) -> bool {
        self.term.starts_with(|first: char| first.is_ascii_digit())
    }

    /// Only these are joined with a neighbour, or forgiven a typo.
    pub fn is_spelled(&self) -> bool {
        !self.is_number() && !self.term.starts_with(is_unspaced)
    }

    /// "kick flip" as "kickflip".
    pub fn joined(&self, next: &Self) -> Option<String> {
        (self.is_spelled() && next.is_spelled())
            .then(|| singular(&format!("{}{}", self.written, next.written)).to_owned())
    }

    fn other_form(&self) -> Option<&'static str> {
        let mut both_ways = SHORT_FORMS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways.find(|(form, _)| self.written == *form).map(|(_, other)| other)
    }

    pub fn compound_parts(&self) -> Option<[&str; 2]> {
        let split = |ending| Some([self.term.strip_suffix(ending)?, ending]);
        COMPOUND_ENDINGS.into_iter().find_map(split).filter(|[stem, _]| stem.len() > 2)
    }
}

pub fn split(text: &str) -> Vec<Word> {
    let mut split = Vec::new();
    for written in words(text) {
        if written.starts_with(is_unspaced) && written.chars().nth(1).is_some() {
            let pairs = written.chars().zip(written.chars().skip(1));
            let pairs = pairs.map(|(a, b)| String::from_iter([a, b]));
            split.extend(pairs.map(|pair| Word { term: pair.clone(), written: pair }));
        } else {
            split.push(Word { term: singular(&written).to_owned(), written });
        }
    }
    split
}

/// "Mt. Hood" as "mount hood", and the other way round.
pub fn respelled(name: &[Word]) -> Option<String> {
    name.iter().find_map(Word::other_form)?;
    let words = name.iter().map(|word| word.other_form().unwrap_or(&word.written));
    Some(Vec::from_iter(words).join(" "))
}

/// Every term under which a name is found: its words, each pair joined, and lone CJK letters.
pub fn of_name(name: &[Word]) -> impl Iterator<Item = String> {
    let joined = name.iter().zip(name.iter().skip(1)).filter_map(|(a, b)| a.joined(b));
    let letters = name.iter().flat_map(|word| word.term.chars()).filter(|it| is_unspaced(*it));
    name.iter().map(|word| word.term.clone()).chain(joined).chain(letters.map(String::from))
}
