//! Finds the spot that a write names, among the rider's own and the catalogue's.
//!
//! A wrong guess would be stored, so this takes only a name that leaves no doubt. Any other is kept
//! as the rider's words.

use crate::{
    catalog::spots::is_same_place,
    domain::{
        Candidate, Sport,
        records::Spot,
        text::{title_key, words},
    },
    records::rider::{OwnSpot, RiderSession, StoredSpot},
    rider::{Rider, RiderError, RiderResult},
};

const MAX_CANDIDATES: usize = 5;
/// Riders leave these out of a spot's name, and say "Burnside" for "Burnside Skatepark".
const GENERIC_WORDS: [&str; 15] = [
    "the",
    "skatepark",
    "skate",
    "park",
    "plaza",
    "diy",
    "bike",
    "bikepark",
    "ski",
    "resort",
    "area",
    "mountain",
    "beach",
    "cable",
    "wakepark",
];

#[derive(Default)]
pub struct FoundSpot {
    pub spot: Option<StoredSpot>,
    /// The sports that the spot is for, if that is known.
    pub sports: Vec<Sport>,
    /// The spots that the words may mean, if they were linked to none.
    pub candidates: Vec<Candidate>,
}

impl FoundSpot {
    fn new(spot: &Spot) -> Self {
        let is_own = spot.is_private;
        let stored =
            StoredSpot { id: Some(spot.id.clone()), name: Some(spot.name.clone()), is_own };
        Self { spot: Some(stored), sports: spot.sports.clone(), candidates: Vec::new() }
    }
}

impl Rider {
    /// Like [`Self::find_spot`], where words that are no spot will not do.
    pub(in crate::rider) async fn known_spot(
        &self,
        session: &RiderSession,
        name_or_id: &str,
    ) -> RiderResult<StoredSpot> {
        let FoundSpot { spot, mut candidates, .. } =
            self.find_spot(session, name_or_id, &[]).await?;
        if let Some(spot) = spot.filter(|spot| spot.id.is_some()) {
            return Ok(spot);
        }
        if candidates.is_empty() {
            let alike = self.catalog.spots.with_words(name_or_id).into_iter();
            candidates.extend(alike.take(MAX_CANDIDATES).map(Spot::candidate));
        }
        Err(RiderError::SpotNotFound { candidates })
    }

    /// `given` is an id, a name or any words. Among namesakes, one that has been `ridden` wins.
    pub(in crate::rider) async fn find_spot(
        &self,
        session: &RiderSession,
        given: &str,
        ridden: &[&StoredSpot],
    ) -> RiderResult<FoundSpot> {
        if let Some(spot) = self.catalog.spots.get(given) {
            return Ok(FoundSpot::new(spot));
        }
        let own: Vec<OwnSpot> = session.all().await?;
        let own: Vec<Spot> = own.iter().map(OwnSpot::to_spot).collect();
        if let Some(spot) = own.iter().find(|spot| spot.id == given) {
            return Ok(FoundSpot::new(spot));
        }
        if given.len() == 24 && given.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(RiderError::SpotNotFound { candidates: Vec::new() });
        }

        let key = title_key(given);
        let mut fitting: Vec<&Spot> = own.iter().filter(|it| title_key(&it.name) == key).collect();
        if fitting.is_empty() {
            fitting = self.catalog.spots.named(given);
        }
        if fitting.is_empty() {
            fitting.extend(own.iter().filter(|spot| is_short_for(given, spot)));
        }
        if fitting.is_empty() {
            fitting = self.catalog.spots.with_words(given);
            fitting.retain(|spot| is_short_for(given, spot));
        }

        let is_ridden = |spot: &&Spot| ridden.iter().any(|it| it.id.as_ref() == Some(&spot.id));
        if fitting.iter().any(is_ridden) {
            fitting.retain(is_ridden);
        }
        match fitting.as_slice() {
            [first, ..] if fitting.iter().all(|other| is_same_place(first, other)) => {
                Ok(FoundSpot::new(first))
            }
            _ => Ok(FoundSpot {
                spot: Some(StoredSpot { id: None, name: Some(given.to_owned()), is_own: false }),
                sports: Vec::new(),
                candidates: fitting.into_iter().take(MAX_CANDIDATES).map(Spot::candidate).collect(),
            }),
        }
    }

    /// The name that was stored, or else the one that the catalogue has now.
    pub(in crate::rider) fn name_of_spot(&self, spot: &StoredSpot) -> Option<String> {
        let public_name = || Some(self.catalog.spots.get(spot.public_id()?)?.name.clone());
        spot.name.clone().or_else(public_name)
    }
}

/// Whether the two are the same but for generic words, and perhaps the spot's town.
fn is_short_for(given: &str, spot: &Spot) -> bool {
    let distinctive = |text: &str| {
        let mut words = words(text);
        words.retain(|word| !GENERIC_WORDS.contains(&word.as_str()));
        words.concat()
    };
    let name = distinctive(&spot.name);
    let town = spot.place.city.as_deref().map(distinctive).unwrap_or_default();
    let given = distinctive(given);
    !name.is_empty() && (given == name || given == format!("{name}{town}"))
}
