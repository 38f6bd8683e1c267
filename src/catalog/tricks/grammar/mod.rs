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

use crate::domain::{Candidate, Difficulty, Sport, SportSet, Vocabulary, records::Trick};
use variant::{JoinedPart, name_of_part};
use words::{
    MAX_BASE_WORDS, SpelledBases, Word, analysed, normal_words, normal_words_if, reworded,
    spelled_bases, splits, with_bracket_first,
};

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

impl Forms {
    /// What the name means in each sport that `is_wanted`.
    pub fn read(&self, name: &str, is_wanted: impl Fn(Sport) -> bool) -> Vec<Reading<'_>> {
        let Some(texts) = normal_words_if(name, |first| self.may_begin_with(first)) else {
            return Vec::new();
        };
        let words = analysed(&texts);
        let has_bracket = texts.iter().any(|text| text == "(");
        let read_in = |sport| match reworded(&texts, has_bracket, sport) {
            Some(reworded) => self.read_words(&analysed(&reworded), sport),
            None => self.read_words(&words, sport),
        };
        let mut readings = Vec::with_capacity(Sport::TERMS.len());
        readings.extend(Sport::all().filter(|sport| is_wanted(*sport)).filter_map(read_in));
        readings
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
        let part = self.single_part(&words, sport)?.parts().next()?;
        let has_lost_side = part.written_side.is_some() && part.modifiers.side().is_none();
        let is_that_trick = part.is_in_catalog() && part.nearest.id == trick.id;
        let name = (has_lost_side && is_that_trick).then(|| name_of_part(&part, sport))?;
        // "Frontside Half Cab" is no name for a snowboarder's Half Cab, which is frontside anyway.
        let reading = self.read(&name, |other| other == sport).pop()?;
        (reading.id() == trick.id).then_some(name)
    }

    fn read_words(&self, words: &[Word], sport: Sport) -> Option<Reading<'_>> {
        if let Some(variant) = self.single_part(words, sport) {
            let known = variant.parts().find(Part::is_in_catalog);
            return Some(known.map_or(Reading::Variant(variant), |it| Reading::Trick(it.nearest)));
        }
        let ends_with_out = words.last().is_some_and(|last| last.text == "out");
        let mut search = PartSearch::new(self, sport, MAX_PARTS);
        search.found.ends_with_out = ends_with_out;
        search.read(words, false).filter(|_| search.found.parts.len() > 1)?;
        Some(Reading::Variant(Variant { forms: self, sport, combination: search.found }))
    }

    fn single_part(&self, words: &[Word], sport: Sport) -> Option<Variant<'_>> {
        let mut search = PartSearch::new(self, sport, 1);
        search.read(words, false)?;
        Some(Variant { forms: self, sport, combination: search.found })
    }
}

/// Reads some words as tricks of one sport, each as long as it can be.
struct PartSearch<'a> {
    forms: &'a Forms,
    sport: Sport,
    max_parts: usize,
    found: Combination,
}

impl<'a> PartSearch<'a> {
    fn new(forms: &'a Forms, sport: Sport, max_parts: usize) -> Self {
        Self { forms, sport, max_parts, found: Combination::default() }
    }

    /// Adds the parts that all of `words` make, or else returns `None` and adds none.
    fn read(&mut self, words: &[Word], follows_to: bool) -> Option<()> {
        let is_last_part = self.found.parts.len() + 1 == self.max_parts;
        for (modifiers, after) in splits(words, self.sport) {
            let word_count = after.len() - usize::from(self.found.ends_with_out);
            let shortest = if is_last_part { word_count.max(1) } else { 1 };
            if shortest > MAX_BASE_WORDS {
                continue;
            }
            let spelled = spelled_bases(after, &self.forms.bases)?;
            for length in (shortest..=word_count.min(MAX_BASE_WORDS)).rev() {
                let Some(part) = self.part(modifiers, *spelled.get(length - 1)?, follows_to) else {
                    continue;
                };
                self.found.parts.push(part);
                let read_rest = match after.get(length..)? {
                    _ if length == word_count => Some(()),
                    [to, rest @ ..] if to.text == "to" => self.read(rest, true),
                    rest => self.read(rest, false),
                };
                if read_rest.is_some() {
                    return read_rest;
                }
                self.found.parts.pop();
            }
        }
        None
    }

    /// The next part, if the sport has one of the `spelled` bases.
    fn part(
        &self,
        modifiers: Modifiers,
        spelled: SpelledBases,
        follows_to: bool,
    ) -> Option<JoinedPart> {
        let Self { forms, sport, max_parts, .. } = *self;
        let (base, part) = spelled.into_iter().flatten().find_map(|base| {
            let base = forms.bases.in_full(base, modifiers, sport, max_parts > 1);
            Some((base, forms.part(modifiers, base, sport)?))
        })?;
        // A "kickflip to manual" is a kickflip manual. In other sports a "180 barspin" is done in
        // one jump, and a "180 to barspin" in two.
        let is_sequence =
            follows_to || (sport == Sport::Skateboarding && !self.found.parts.is_empty());
        Some(JoinedPart {
            written: WrittenPart { follows_to, modifiers, base },
            meant: WrittenPart {
                follows_to: is_sequence,
                modifiers: part.modifiers,
                base: part.base,
            },
        })
    }
}
