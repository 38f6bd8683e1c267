//! What the catalogue's advice needs to know of a rider: their sports, and the tricks they can do.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use super::{
    Rider, RiderResult,
    lists::{ListRef, in_sports},
    memory::Memory,
    progress::TrickProgress,
};
use crate::{
    catalog::tricks::Repertoire,
    domain::{Sport, TrickStatus, records::Trick},
};

/// The default is that of a stranger, who has no sport and has landed nothing.
#[derive(Default)]
pub struct RiderBackground {
    pub repertoire: Repertoire,
    /// The sports of their tricks, most landings first, and then those that they told us of.
    sports: Vec<Sport>,
}

impl RiderBackground {
    fn new(tricks: &[TrickProgress], remembered_sports: Vec<Sport>) -> Self {
        let mut sports = sports_by_landings(tricks);
        sports.extend(remembered_sports);
        let mut background = Self { repertoire: Repertoire::new(), sports };

        for trick in tricks {
            let Some(status) = trick.status() else { continue };
            for known in background.narrow(trick.identity.catalog_matches.clone()) {
                let furthest = background.repertoire.entry(known.id.clone()).or_default();
                *furthest = status.max(*furthest);
            }
        }
        background
    }

    pub fn main_sport(&self) -> Option<Sport> {
        self.sports.first().copied()
    }

    /// Of the tricks that share a name, keeps those in a sport that the rider does. If there is
    /// none, it keeps all.
    pub fn narrow<'a>(&self, tricks: Vec<&'a Arc<Trick>>) -> Vec<&'a Arc<Trick>> {
        let in_riders_sports = in_sports(&tricks, &self.sports);
        if in_riders_sports.is_empty() { tricks } else { in_riders_sports }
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
    for trick in tricks {
        let Some(sport) = trick.identity.evident_sport() else { continue };
        let tally = tallies.entry(sport).or_default();
        tally.listed += 1;
        if trick.status() == Some(TrickStatus::Complete) {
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
        let session = self.session().await?;
        let mut remembered_sports = Vec::new();
        if list.is_none() {
            remembered_sports = Memory::read(&session, self).await?.known_sports();
        }
        let tricks = self.trick_progress(&session, list).await?;
        Ok(RiderBackground::new(&tricks, remembered_sports))
    }
}
