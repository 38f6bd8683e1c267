//! What the catalogue's advice needs to know of a rider: their sports, and the tricks they can do.

use std::{cmp::Reverse, collections::HashMap};

use super::{Rider, RiderResult, lists::ListRef, memory::Memory, progress::TrickProgress};
use crate::{
    catalog::tricks::{Reading, Repertoire, TrickCatalog},
    domain::{Sport, SportSet, TrickStatus},
};

/// The default is that of a stranger, who has no sport and has landed nothing.
#[derive(Default)]
pub struct RiderBackground {
    pub repertoire: Repertoire,
    /// The sports of their tricks, most landings first, and then those that they told us of.
    pub(super) sports: Vec<Sport>,
    /// Whose it is, if it was taken from a list that is not the rider's own.
    pub person: Option<String>,
}

impl RiderBackground {
    pub(super) fn new(
        tricks: &[TrickProgress],
        remembered_sports: Vec<Sport>,
        catalog_tricks: &TrickCatalog,
    ) -> Self {
        let mut sports = sports_by_landings(tricks);
        sports.extend(remembered_sports);
        let riders_sports = SportSet::of(&sports);

        let mut repertoire = Repertoire::default();
        for progress in tricks {
            let Some(status) = progress.status() else { continue };
            let meanings = progress.trick.identity.meanings.narrow(riders_sports);
            repertoire.add(meanings, status, catalog_tricks);
        }
        Self { repertoire, sports, person: None }
    }

    pub fn main_sport(&self) -> Option<Sport> {
        self.sports.first().copied()
    }

    /// Of the tricks that share a name, keeps those in a sport that the rider does. If there is
    /// none, it keeps all.
    pub fn narrow<'a>(&self, tricks: Vec<Reading<'a>>) -> Vec<Reading<'a>> {
        Reading::narrow(tricks, &self.sports)
    }
}

/// The order of the fields is the order in which two sports are compared.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SportTally {
    landed: usize,
    listed: usize,
}

fn sports_by_landings(tricks: &[TrickProgress]) -> Vec<Sport> {
    let mut tallies: HashMap<Sport, SportTally> = HashMap::new();
    for progress in tricks {
        let Some(sport) = progress.trick.identity.evident_sport() else { continue };
        let tally = tallies.entry(sport).or_default();
        tally.listed += 1;
        if progress.status() == Some(TrickStatus::Complete) {
            tally.landed += 1;
        }
    }
    let mut sports: Vec<Sport> = tallies.keys().copied().collect();
    sports.sort_by_key(|sport| (Reverse(tallies.get(sport)), *sport));
    sports
}

impl Rider {
    /// With a `list`, it goes by that list alone, which may be a student's.
    pub async fn background(&self, list: Option<&ListRef>) -> RiderResult<RiderBackground> {
        let session = self.session();
        let mut remembered_sports = Vec::new();
        if list.is_none() {
            remembered_sports = Memory::read(&session, self).await?.known_sports();
        }
        let (settled, person) = self.tricks_by(&session, list).await?;
        let tricks = TrickProgress::of_all(&settled);
        let background = RiderBackground::new(&tricks, remembered_sports, &self.catalog.tricks);
        Ok(RiderBackground { person, ..background })
    }
}
