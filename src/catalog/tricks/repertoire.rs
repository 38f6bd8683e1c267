//! How far a rider has got with the catalogue's tricks and their variants.

use ahash::{HashMap, HashSet};

use super::{
    TrickCatalog,
    grammar::{Combination, Meaning, Meanings, Reading, Variant, WrittenPart},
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
    pub fn add(&mut self, mut readings: Vec<Reading>, status: TrickStatus, tricks: &TrickCatalog) {
        for reading in &readings {
            match reading {
                Reading::Trick(trick) => self.raise(trick, status),
                Reading::Variant(variant) if status == TrickStatus::Complete => {
                    self.add_foundations(variant, tricks);
                }
                Reading::Variant(_) => {}
            }
        }
        readings.retain(|reading| reading.catalog_trick().is_none());
        if status == TrickStatus::Complete && !readings.is_empty() {
            self.landed_variants.push(readings.into_iter().collect());
        }
    }

    fn add_foundations(&mut self, variant: &Variant, tricks: &TrickCatalog) {
        if let Some(trick) = variant.sideless_trick() {
            self.raise(trick, TrickStatus::Complete);
        }
        for written in variant.combination.written_parts() {
            let sports = self.landed_parts.entry(written).or_default();
            if !sports.contains(variant.sport)
                && let Some(part) = variant.part(written)
            {
                *sports = sports.with(variant.sport);
                let foundations = tricks.stance_trick(&part).into_iter().chain([part.nearest]);
                self.foundations.extend(foundations.map(|trick| trick.id.clone()));
            }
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
