//! The grammar of tricks' names.
//!
//! ```text
//! name = part { ["to"] part } ["out"]
//! part = { stance | side | other modifier } base
//! ```
//!
//! A base is a name or an alias in the catalogue, or a spin. Every word must be accounted for
//! within one sport, so a name is either read whole or not at all.

mod bases;
mod forms;
mod meanings;
mod modifiers;
mod search;
#[cfg(test)]
mod tests;
mod variant;
mod words;

use std::{borrow::Cow, sync::Arc};

pub(super) use forms::{Forms, Part};
pub use meanings::{Meaning, Meanings};
pub(super) use modifiers::{Modifier, Modifiers};
pub use variant::Variant;
pub(super) use variant::{Combination, WrittenPart};

use crate::domain::{Candidate, Difficulty, Sport, SportSet, records::Trick};
use search::Found;
use variant::name_of_part;
use words::{Word, analysed, normal_words, normal_words_if, reworded, with_bracket_first};

/// With the limit on a name's words, this bounds the search for its parts.
const MAX_PARTS: usize = 4;

/// What a name means in one sport.
#[derive(Clone)]
pub enum Reading<'a> {
    Trick(&'a Arc<Trick>),
    Variant(Variant<'a>),
}

impl<'a> Reading<'a> {
    pub fn id(&self) -> Cow<'a, str> {
        match self {
            Self::Trick(trick) => Cow::from(&trick.id),
            Self::Variant(variant) => variant.id().into(),
        }
    }

    pub fn name(&self) -> Cow<'a, str> {
        match self {
            Self::Trick(trick) => Cow::from(&trick.name),
            Self::Variant(variant) => variant.name().into(),
        }
    }

    pub fn sport(&self) -> Option<Sport> {
        match self {
            Self::Trick(trick) => trick.sport,
            Self::Variant(variant) => Some(variant.sport),
        }
    }

    pub fn difficulty(&self) -> Option<Difficulty> {
        match self {
            Self::Trick(trick) => trick.difficulty,
            Self::Variant(variant) => variant.difficulty(),
        }
    }

    /// `None` for a variant, which has no record of its own.
    pub fn catalog_trick(&self) -> Option<&'a Arc<Trick>> {
        match self {
            Self::Trick(trick) => Some(trick),
            Self::Variant(_) => None,
        }
    }

    pub fn candidate(&self) -> Candidate {
        Candidate { sport: self.sport(), ..Candidate::new(&self.id(), &self.name()) }
    }

    /// Keeps those that [`Meanings::narrow`] does, in their order.
    pub fn narrow(mut readings: Vec<Self>, sports: &[Sport]) -> Vec<Self> {
        let kept = Meanings::from_iter(readings.iter().cloned()).narrow(SportSet::of(sports));
        readings.retain(|reading| kept.overlap(&Meanings::from_iter([reading.clone()])));
        readings
    }

    pub fn is_in(&self, sports: &[Sport]) -> bool {
        self.sport().is_some_and(|sport| sports.contains(&sport))
    }
}

/// What the grammar makes of a name, in no order.
#[derive(Default)]
struct Parsed<'a> {
    single_tricks: Vec<Reading<'a>>,
    combinations: Found,
}

impl Forms {
    /// What the name means in each of the sports, in their order.
    pub fn read(&self, name: &str, sports: SportSet) -> Vec<Reading<'_>> {
        let Parsed { single_tricks: mut readings, combinations } = self.parse(name, sports);
        readings.extend(self.variants(&combinations).map(Reading::Variant));
        readings.sort_by_key(Reading::sport);
        readings
    }

    /// Like [`Self::read`], together with some `known` readings.
    pub fn meanings(&self, name: &str, sports: SportSet, known: Vec<Reading>) -> Meanings {
        let Parsed { single_tricks, combinations } = self.parse(name, sports);
        Meanings::new(known.into_iter().chain(single_tricks), combinations)
    }

    fn parse(&self, name: &str, sports: SportSet) -> Parsed<'_> {
        let mut parsed = Parsed::default();
        if sports.is_empty() {
            return parsed;
        }
        let Some(texts) = normal_words_if(name, |first| self.may_begin_with(first)) else {
            return parsed;
        };
        let has_bracket = texts.iter().any(|text| text == "(");
        let mut as_written = SportSet::default();
        for sport in sports.iter() {
            match reworded(&texts, has_bracket, sport) {
                Some(own) => self.parse_words(&analysed(&own), SportSet::of(&[sport]), &mut parsed),
                None => as_written = as_written.with(sport),
            }
        }
        self.parse_words(&analysed(&texts), as_written, &mut parsed);
        parsed
    }

    /// Whether any name may begin with this word. Most names that are no trick fail here.
    fn may_begin_with(&self, word: &str) -> bool {
        self.bases.any_begins_with(word.strip_suffix('s').unwrap_or(word))
            || Modifier::begins(word)
            || word.starts_with(|letter: char| letter.is_ascii_digit())
            || matches!(word, "flip" | "half" | "full")
    }

    /// The trick's name, with the side that `written` has where that name takes it for granted.
    pub fn name_with_side(&self, trick: &Trick, written: &str) -> Option<String> {
        let sport = trick.sport?;
        let texts = normal_words(written)?;
        let words = analysed(&with_bracket_first(&texts, sport).unwrap_or(texts));
        let found = search::single_parts(self, &words, SportSet::of(&[sport]));
        let part = self.variants(&found).next()?.parts().next()?;
        let has_lost_side = part.written_side.is_some() && part.modifiers.side().is_none();
        let is_that_trick = part.is_in_catalog() && part.nearest.id == trick.id;
        let name = (has_lost_side && is_that_trick).then(|| name_of_part(&part, sport))?;
        // "Frontside Half Cab" is no name for a snowboarder's Half Cab, which is frontside anyway.
        let reading = self.read(&name, SportSet::of(&[sport])).pop()?;
        (reading.id() == trick.id).then_some(name)
    }

    /// Adds what the words mean in each of the sports.
    fn parse_words<'a>(&'a self, words: &[Word], sports: SportSet, parsed: &mut Parsed<'a>) {
        let mut unread = sports;
        for variant in self.variants(&search::single_parts(self, words, sports)) {
            unread = unread.without(SportSet::of(&[variant.sport]));
            let known = variant.parts().find(Part::is_in_catalog);
            let reading = known.map_or(Reading::Variant(variant), |it| Reading::Trick(it.nearest));
            parsed.single_tricks.push(reading);
        }
        parsed.combinations.extend(search::combinations(self, words, unread));
    }

    fn variants<'a>(&'a self, found: &Found) -> impl Iterator<Item = Variant<'a>> {
        found.iter().flat_map(move |(combination, sports)| {
            sports.iter().map(move |sport| self.variant(combination, sport))
        })
    }
}
