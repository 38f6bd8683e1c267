//! Searches some words for the tricks that they are made of, each as long as it can be.
//!
//! Most sports read a name alike, so they are searched together until they differ.

use smallvec::SmallVec;

use super::{
    MAX_PARTS,
    forms::Forms,
    modifiers::Modifiers,
    variant::{Combination, JoinedPart, WrittenPart},
    words::{MAX_BASE_WORDS, SpelledBases, Split, Word, spelled_bases, splits},
};
use crate::domain::{Sport, SportSet};

/// Each way in which the words were read, with the sports that read them so.
pub type Found = SmallVec<[(Combination, SportSet); 2]>;

/// Reads the words as one trick.
pub fn single_parts(forms: &Forms, words: &[Word], sports: SportSet) -> Found {
    let mut search = PartSearch::new(forms, 1);
    search.read(words, false, sports);
    search.found
}

/// Reads the words as several tricks.
pub fn combinations(forms: &Forms, words: &[Word], sports: SportSet) -> Found {
    let mut search = PartSearch::new(forms, MAX_PARTS);
    search.so_far.ends_with_out = words.last().is_some_and(|last| last.text == "out");
    search.read(words, false, sports);
    search.found.retain(|(combination, _)| combination.parts.len() > 1);
    search.found
}

struct PartSearch<'a> {
    forms: &'a Forms,
    max_parts: usize,
    so_far: Combination,
    found: Found,
}

impl<'a> PartSearch<'a> {
    fn new(forms: &'a Forms, max_parts: usize) -> Self {
        Self { forms, max_parts, so_far: Combination::default(), found: Found::new() }
    }

    /// Returns those of the sports in which all of `words` could be read.
    fn read(&mut self, words: &[Word], follows_to: bool, sports: SportSet) -> SportSet {
        let is_last_part = self.so_far.parts.len() + 1 == self.max_parts;
        let mut unread = sports;
        for Split { modifiers, sports: said_in, after } in splits(words) {
            let word_count = after.len() - usize::from(self.so_far.ends_with_out);
            let shortest = if is_last_part { word_count.max(1) } else { 1 };
            for length in (shortest..=word_count.min(MAX_BASE_WORDS)).rev() {
                let candidates = unread.intersection(said_in);
                if candidates.is_empty() {
                    break;
                }
                let Some(spelled) = spelled_bases(after, length, &self.forms.bases) else {
                    continue;
                };
                let rest = after.get(length..).filter(|_| length < word_count);
                for (part, sports) in self.parts(modifiers, spelled, follows_to, candidates) {
                    unread = unread.without(self.read_after(part, rest, sports));
                }
            }
        }
        sports.without(unread)
    }

    /// Like [`Self::read`], for the words after `part`. `None` means that the name ends with it.
    fn read_after(
        &mut self,
        part: JoinedPart,
        rest: Option<&[Word]>,
        sports: SportSet,
    ) -> SportSet {
        self.so_far.parts.push(part);
        let read_in = match rest {
            Some([to, rest @ ..]) if to.text == "to" => self.read(rest, true, sports),
            Some(rest) => self.read(rest, false, sports),
            None => {
                self.found.push((self.so_far.clone(), sports));
                sports
            }
        };
        self.so_far.parts.pop();
        read_in
    }

    /// What the next part may be, each with the sports in which it is that.
    fn parts(
        &self,
        modifiers: Modifiers,
        spelled: SpelledBases,
        follows_to: bool,
        sports: SportSet,
    ) -> SmallVec<[(JoinedPart, SportSet); 4]> {
        let mut parts: SmallVec<[(JoinedPart, SportSet); 4]> = SmallVec::new();
        for sport in sports.iter() {
            let Some(part) = self.part(modifiers, spelled, follows_to, sport) else { continue };
            match parts.iter_mut().find(|(known, _)| *known == part) {
                Some((_, its_sports)) => *its_sports = its_sports.with(sport),
                None => parts.push((part, SportSet::of(&[sport]))),
            }
        }
        parts
    }

    /// The next part, if the sport has one of the `spelled` bases.
    fn part(
        &self,
        modifiers: Modifiers,
        spelled: SpelledBases,
        follows_to: bool,
        sport: Sport,
    ) -> Option<JoinedPart> {
        let Self { forms, max_parts, .. } = *self;
        let (base, part) = spelled.into_iter().flatten().find_map(|base| {
            let base = forms.bases.in_full(base, modifiers, sport, max_parts > 1);
            Some((base, forms.part(modifiers, base, sport)?))
        })?;
        // A "kickflip to manual" is a kickflip manual. In other sports a "180 barspin" is done in
        // one jump, and a "180 to barspin" in two.
        let is_sequence =
            follows_to || (sport == Sport::Skateboarding && !self.so_far.parts.is_empty());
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
