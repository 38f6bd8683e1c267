//! The grammar of tricks' names.
//!
//! ```text
//! name = part { ["to"] part } ["out"]
//! part = { stance | side | other modifier } base
//! ```
//!
//! A base is a name or an alias in the catalogue, or a spin. Every word must be accounted for
//! within one sport, so a name is either read whole or not at all.

mod forms;
mod modifiers;
#[cfg(test)]
mod tests;
mod variant;

use std::{borrow::Cow, sync::Arc};

pub(super) use forms::Forms;
pub(super) use modifiers::{Modifier, Modifiers};
pub use variant::Variant;

use crate::domain::{Candidate, Difficulty, Sport, Vocabulary, records::Trick};
use forms::{normal_words, splits};
use variant::{JoinedPart, name_of_part};

/// With the limit on a name's words, these bound the search for its parts.
const MAX_PARTS: usize = 4;
const MAX_BASE_WORDS: usize = 4;

/// What a name means in one sport.
#[derive(Clone)]
pub enum Reading<'a> {
    Trick(&'a Arc<Trick>),
    Variant(Arc<Variant<'a>>),
}

impl<'a> Reading<'a> {
    pub fn id(&self) -> &str {
        match self {
            Self::Trick(trick) => &trick.id,
            Self::Variant(variant) => &variant.id,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Trick(trick) => &trick.name,
            Self::Variant(variant) => &variant.name,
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
        Candidate { sport: self.sport(), ..Candidate::new(self.id(), self.name()) }
    }

    /// Keeps the readings in any of `sports`, or all of them if there is none.
    ///
    /// A trick that the catalogue has then wins over a variant in a smaller sport. So "Backside
    /// Tailslide" is the skateboarder's, but "Frontside 50-50" is not only the snowboarder's.
    pub fn narrow(mut readings: Vec<Self>, sports: &[Sport]) -> Vec<Self> {
        if readings.iter().any(|reading| reading.is_in(sports)) {
            readings.retain(|reading| reading.is_in(sports));
        }
        let tricks = readings.iter().filter_map(Self::catalog_trick);
        if let Some(largest) = tricks.filter_map(|trick| trick.sport).min() {
            readings.retain(|it| it.catalog_trick().is_some() || it.sport() < Some(largest));
        }
        readings
    }

    pub fn is_in(&self, sports: &[Sport]) -> bool {
        self.sport().is_some_and(|sport| sports.contains(&sport))
    }
}

impl Forms {
    /// What the name means in each sport that `is_wanted`.
    pub fn read(&self, name: &str, is_wanted: impl Fn(Sport) -> bool) -> Vec<Reading<'_>> {
        let words = normal_words(name).unwrap_or_default();
        if !words.first().is_some_and(|first| self.may_begin_with(first)) {
            return Vec::new();
        }
        let sports = Sport::all().filter(|sport| is_wanted(*sport));
        sports.filter_map(|sport| self.read_words(&words, sport)).collect()
    }

    /// The trick's name, with the side that `written` has where that name takes it for granted.
    pub fn name_with_side(&self, trick: &Trick, written: &str) -> Option<String> {
        let sport = trick.sport?;
        let words = normal_words(written)?;
        let words = with_bracket_first(&words, sport)?;
        let JoinedPart { part, .. } = self.parts(&words, sport, 1, false)?.pop()?;
        let has_lost_side = part.written_side.is_some() && part.modifiers.side.is_none();
        let is_that_trick = part.is_in_catalog() && part.nearest.id == trick.id;
        let name = (has_lost_side && is_that_trick).then(|| name_of_part(&part, sport))?;
        // "Frontside Half Cab" is no name for a snowboarder's Half Cab, which is frontside anyway.
        let reading = self.read_words(&normal_words(&name)?, sport)?;
        (reading.id() == trick.id).then_some(name)
    }

    fn read_words(&self, words: &[String], sport: Sport) -> Option<Reading<'_>> {
        let mut words = with_bracket_first(words, sport)?;
        drop_180_before_flip(&mut words, sport);
        spell_out_cab(&mut words, sport);
        if let Some(joined) = self.parts(&words, sport, 1, false) {
            return Some(match joined.as_slice() {
                [only] if only.part.is_in_catalog() => Reading::Trick(only.part.nearest),
                _ => Reading::Variant(Variant::new(joined, false, sport).into()),
            });
        }
        let ends_with_out = words.last().is_some_and(|last| last == "out");
        let words = words.get(..words.len() - usize::from(ends_with_out))?;
        let joined = self.parts(words, sport, MAX_PARTS, true).filter(|it| it.len() > 1)?;
        Some(Reading::Variant(Variant::new(joined, ends_with_out, sport).into()))
    }

    /// Reads all of `words` as at most `max_parts` tricks, each as long as it can be.
    fn parts(
        &self,
        words: &[String],
        sport: Sport,
        max_parts: usize,
        is_combined: bool,
    ) -> Option<Vec<JoinedPart<'_>>> {
        for (modifiers, after) in splits(words, sport) {
            let shortest = if max_parts == 1 { after.len() } else { 1 };
            let longest = after.len().min(MAX_BASE_WORDS);
            if shortest > longest {
                continue;
            }
            let all_joined = after.get(..longest)?.concat();
            for length in (shortest..=longest).rev() {
                let (base, rest) = after.split_at(length);
                let joined_base = all_joined.get(..base.iter().map(String::len).sum())?;
                let Some(mut part) = self.part(modifiers, joined_base, sport, is_combined) else {
                    continue;
                };
                if is_combined && base == ["fakie"] {
                    // The catalogue's name for it would give "Boardslide to Riding Fakie".
                    part.base_name = "Fakie".into();
                }
                let mut joined = vec![JoinedPart { follows_to: false, part }];
                let Some((next_word, after_next)) = rest.split_first() else { return Some(joined) };

                let follows_to = next_word == "to";
                let rest = if follows_to { after_next } else { rest };
                if let Some(others) = self.parts(rest, sport, max_parts - 1, true) {
                    joined.extend(others);
                    joined.get_mut(1)?.follows_to = follows_to;
                    return Some(joined);
                }
            }
        }
        None
    }
}

/// "Kickflip (switch)" is a switch kickflip. Anything else in brackets is beyond the grammar.
fn with_bracket_first(words: &[String], sport: Sport) -> Option<Cow<'_, [String]>> {
    let Some(bracket) = words.iter().position(|word| word == "(") else {
        return Some(words.into());
    };
    let (before, inside) = (words.get(..bracket)?, words.get(bracket + 1..)?);
    Modifiers::parse(inside, sport).map(|_| [inside, before].concat().into())
}

/// On a bike or a scooter, a cab is a spin out of fakie.
fn spell_out_cab(words: &mut Cow<[String]>, sport: Sport) {
    let [size, cab, ..] = &**words else { return };
    let spin = match (size.as_str(), cab.as_str(), sport) {
        ("half", "cab" | "cabs", Sport::Bmx | Sport::Scooter) => "180",
        ("full", "cab" | "cabs", Sport::Bmx | Sport::Scooter) => "360",
        _ => return,
    };
    words.to_mut().splice(..2, ["fakie".into(), spin.into()]);
}

/// A flip with a side turns 180 degrees, whether or not that is said.
fn drop_180_before_flip(words: &mut Cow<[String]>, sport: Sport) {
    let is_said = |three: &[String]| {
        let [side, spin, flip] = three else { return false };
        spin == "180"
            && matches!(flip.as_str(), "flip" | "kickflip" | "heel" | "heelflip")
            && matches!(side.as_str(), "frontside" | "backside")
    };
    if let Some(position) = words.windows(3).position(is_said)
        && sport == Sport::Skateboarding
    {
        words.to_mut().remove(position + 1);
    }
}
