//! How far a rider has got with the catalogue's tricks and their variants.

use ahash::{HashMap, HashSet};

use super::{
    TrickCatalog,
    grammar::{Combination, Meaning, Meanings, Reading, WrittenPart},
};
use crate::domain::{Sport, SportSet, TrickStatus, records::Trick};

#[derive(Clone, Default)]
pub struct Repertoire {
    /// By the trick's id.
    statuses: HashMap<String, TrickStatus>,
    /// One variant may be here in several spellings.
    landed_variants: Vec<Meanings>,
    /// The ids of the tricks that landed variants are built on.
    foundations: HashSet<String>,
    /// Thousands of variants are made of a few parts, whose foundations are found only once.
    landed_parts: HashMap<WrittenPart, SportSet>,
}

impl Repertoire {
    /// Adds all that one name means. Of two statuses for one trick, the further one stands.
    pub fn add(&mut self, meanings: Meanings, status: TrickStatus, tricks: &TrickCatalog) {
        let mut has_landed_variant = false;
        for meaning in meanings.iter() {
            match meaning {
                Meaning::Trick(trick) => self.raise(trick, status),
                Meaning::Variant(combination, sports) if status == TrickStatus::Complete => {
                    self.add_foundations(combination, *sports, tricks);
                    has_landed_variant = true;
                }
                Meaning::Variant(..) => {}
            }
        }
        if has_landed_variant {
            self.landed_variants.push(meanings);
        }
    }

    fn add_foundations(
        &mut self,
        combination: &Combination,
        sports: SportSet,
        tricks: &TrickCatalog,
    ) {
        let variant_in = |sport| tricks.names.forms.variant(combination, sport);
        if combination.written_parts().count() == 1 {
            for trick in sports.iter().filter_map(|sport| variant_in(sport).sideless_trick()) {
                self.raise(trick, TrickStatus::Complete);
            }
        }
        for written in combination.written_parts() {
            let seen = self.landed_parts.entry(written).or_default();
            let new_sports = sports.iter().filter(|sport| !seen.contains(*sport));
            for part in new_sports.filter_map(|sport| variant_in(sport).part(written)) {
                let foundations = tricks.stance_trick(&part).into_iter().chain([part.nearest]);
                self.foundations.extend(foundations.map(|trick| trick.id.clone()));
            }
            *seen = seen.union(sports);
        }
    }

    fn raise(&mut self, trick: &Trick, status: TrickStatus) {
        let furthest = self.statuses.entry(trick.id.clone()).or_default();
        *furthest = status.max(*furthest);
    }

    pub fn status_of(&self, trick: &Trick) -> Option<TrickStatus> {
        self.statuses.get(&trick.id).copied()
    }

    pub fn has_landed(&self, trick: &Trick) -> bool {
        self.status_of(trick) == Some(TrickStatus::Complete)
    }

    pub fn has_landed_reading(&self, reading: &Reading) -> bool {
        match reading {
            Reading::Trick(trick) => self.has_landed(trick),
            Reading::Variant(variant) => {
                let mut landed = self.landed_combinations(variant.sport);
                landed.any(|landed| landed.means_the_same(&variant.combination))
            }
        }
    }

    /// Whether the rider has landed the trick, or a variant that is built on it.
    pub fn has_shown(&self, trick: &Trick) -> bool {
        self.has_landed(trick) || self.foundations.contains(&trick.id)
    }

    /// The name of each landed variant, once.
    pub fn landed_variants(
        &self,
        sport: Sport,
        tricks: &TrickCatalog,
    ) -> impl Iterator<Item = String> {
        let mut seen_ids = HashSet::default();
        let variants =
            self.landed_combinations(sport).map(move |it| tricks.names.forms.variant(it, sport));
        variants.filter(move |variant| seen_ids.insert(variant.id())).map(|variant| variant.name())
    }

    fn landed_combinations(&self, sport: Sport) -> impl Iterator<Item = &Combination> {
        let meanings = self.landed_variants.iter().flat_map(Meanings::iter);
        meanings.filter_map(move |meaning| match meaning {
            Meaning::Variant(combination, sports) if sports.contains(sport) => Some(combination),
            _ => None,
        })
    }
}
