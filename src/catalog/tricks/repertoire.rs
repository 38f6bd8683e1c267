//! How far a rider has got with the catalogue's tricks and their variants.

use std::collections::{HashMap, HashSet};

use super::{TrickCatalog, grammar::Reading};
use crate::domain::{Sport, TrickStatus, records::Trick};

#[derive(Clone, Default)]
pub struct Repertoire {
    /// By the id of a trick or of a variant.
    statuses: HashMap<String, TrickStatus>,
    /// The ids of the tricks that landed variants are built on.
    foundations: HashSet<String>,
    /// The sport and the name of each landed variant.
    variants: Vec<(Sport, String)>,
}

impl Repertoire {
    /// Of two statuses for one trick, the further one stands.
    pub fn add<'a>(
        &mut self,
        reading: &Reading<'a>,
        status: TrickStatus,
        tricks: &'a TrickCatalog,
    ) {
        let was_landed = self.status_of(reading.id()) == Some(TrickStatus::Complete);
        self.raise(reading.id(), status);
        if let Reading::Variant(variant) = reading
            && status == TrickStatus::Complete
            && !was_landed
        {
            self.variants.push((variant.sport, variant.name.clone()));
            self.foundations.extend(tricks.foundations(variant).iter().map(|it| it.id.clone()));
            if let Some(trick) = variant.sideless_trick() {
                self.raise(&trick.id, status);
            }
        }
    }

    fn raise(&mut self, id: &str, status: TrickStatus) {
        let furthest = self.statuses.entry(id.to_owned()).or_default();
        *furthest = status.max(*furthest);
    }

    pub fn status_of(&self, id: &str) -> Option<TrickStatus> {
        self.statuses.get(id).copied()
    }

    pub fn has_landed(&self, trick: &Trick) -> bool {
        self.status_of(&trick.id) == Some(TrickStatus::Complete)
    }

    /// Whether the rider has landed the trick, or a variant that is built on it.
    pub fn has_shown(&self, trick: &Trick) -> bool {
        self.has_landed(trick) || self.foundations.contains(&trick.id)
    }

    pub fn landed_variants(&self, sport: Option<Sport>) -> impl Iterator<Item = &str> {
        let in_sport = self.variants.iter().filter(move |(own, _)| Some(*own) == sport);
        in_sport.map(|(_, name)| name.as_str())
    }
}
