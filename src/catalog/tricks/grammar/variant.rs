//! A trick that the catalogue lacks, but whose name is made of tricks that it has.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use smallvec::SmallVec;

use super::{
    MAX_PARTS,
    bases::{BaseId, capitalized},
    forms::{Forms, Part},
    modifiers::Modifiers,
};
use crate::domain::{Difficulty, Sport, Vocabulary, records::Trick};

#[derive(Clone)]
pub struct Variant<'a> {
    pub(super) forms: &'a Forms,
    pub sport: Sport,
    pub combination: Combination,
}

/// A variant apart from its sport. A call may hold thousands, so it has numbers and no text.
#[derive(Clone, Default, PartialEq)]
pub struct Combination {
    pub(super) parts: SmallVec<[JoinedPart; MAX_PARTS]>,
    pub(super) ends_with_out: bool,
}

/// A part of a combination, and how it was joined to the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct JoinedPart {
    pub written: WrittenPart,
    /// The same for every spelling.
    pub meant: WrittenPart,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WrittenPart {
    pub(super) follows_to: bool,
    pub(super) modifiers: Modifiers,
    pub(super) base: BaseId,
}

impl Combination {
    /// Whether the two are one trick, if they are of one sport.
    pub fn means_the_same(&self, other: &Self) -> bool {
        self.meant_parts().eq(other.meant_parts())
    }

    fn meant_parts(&self) -> impl Iterator<Item = WrittenPart> {
        self.parts.iter().map(|part| part.meant)
    }

    pub fn written_parts(&self) -> impl Iterator<Item = WrittenPart> {
        self.parts.iter().map(|part| part.written)
    }
}

/// Two that mean the same have the same hash.
impl Hash for Combination {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.meant_parts().for_each(|part| part.hash(state));
    }
}

impl<'a> Variant<'a> {
    /// The same for every spelling, such as "skateboarding:backside smithgrind". It is never
    /// stored, and what follows the colon is itself a name of the variant.
    pub fn id(&self) -> String {
        let mut words: Vec<&str> = Vec::new();
        for WrittenPart { follows_to, modifiers, base } in self.combination.meant_parts() {
            words.extend(follows_to.then_some("to"));
            words.extend(modifiers.iter().map(|modifier| modifier.word()));
            words.extend(self.forms.bases.get(base).map(|base| base.key.as_str()));
        }
        format!("{}:{}", self.sport.name(), words.join(" "))
    }

    pub fn name(&self) -> String {
        let is_combined = self.combination.parts.len() > 1;
        let mut words: Vec<String> = Vec::new();
        for (written, mut part) in self.combination.written_parts().zip(self.parts()) {
            if is_combined && self.forms.bases.id_of("fakie") == Some(written.base) {
                // The catalogue's name for it would give "Boardslide to Riding Fakie".
                part.base_name = "Fakie";
            }
            words.extend(written.follows_to.then(|| "to".into()));
            words.push(name_of_part(&part, self.sport));
        }
        words.extend(self.combination.ends_with_out.then(|| "Out".into()));
        words.join(" ")
    }

    pub(in crate::catalog::tricks) fn parts(&self) -> impl Iterator<Item = Part<'a>> {
        self.combination.written_parts().filter_map(|written| self.part(written))
    }

    pub(in crate::catalog::tricks) fn part(&self, written: WrittenPart) -> Option<Part<'a>> {
        self.forms.part(written.modifiers, written.base, self.sport)
    }

    /// The catalogue's tricks that it is made of, in order.
    pub fn bases(&self) -> impl Iterator<Item = &'a Arc<Trick>> {
        self.parts().map(|part| part.nearest)
    }

    /// It is one level above its hardest base, unless it is only one side of that.
    pub fn difficulty(&self) -> Option<Difficulty> {
        let hardest = self.bases().filter_map(|base| base.difficulty).max()?;
        let harder = Difficulty::all().find(|level| *level > hardest);
        harder.filter(|_| self.sideless_trick().is_none()).or(Some(hardest))
    }

    /// The trick of which this is only one side. Whoever has a back smith has a Smith Grind.
    pub fn sideless_trick(&self) -> Option<&'a Arc<Trick>> {
        let [only] = self.combination.parts.as_slice() else { return None };
        let part = self.part(only.written)?;
        let adds_only_a_side = part.added.iter().eq(part.added.side()) && !part.is_other_spin;
        (adds_only_a_side && !part.nearest_has_side).then_some(part.nearest)
    }
}

/// It has the side that was written, even where the catalogue leaves that out.
pub(super) fn name_of_part(part: &Part, sport: Sport) -> String {
    let modifiers = part.written_side.map_or(part.modifiers, |side| part.modifiers.with(side));
    let mut words: Vec<String> = modifiers.iter().map(|it| capitalized(it.word())).collect();
    let is_cab = modifiers == Modifiers::CAB
        && sport == Sport::Snowboarding
        && part.base_name.parse::<u32>().is_ok();
    if is_cab {
        words = vec!["Cab".into()];
    }
    words.push(part.base_name.into());
    words.join(" ")
}
