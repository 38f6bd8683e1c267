//! Works out the sport and the terrain of a session from what was said of it.

use super::PlanRequest;
use crate::{
    catalog::tricks::{Reading, terrain_of},
    domain::{Sport, Terrain, TerrainMention, Vocabulary, records::Spot},
    records::rider::{OwnSpot, RiderSession},
    rider::{Rider, RiderResult},
};

/// Their spots have some obstacles and lack others. What a resort's description names is only a
/// small part of what it has.
const SPORTS_ON_CONCRETE: [Sport; 4] =
    [Sport::Skateboarding, Sport::Bmx, Sport::Scooter, Sport::Rollerblading];

pub struct Setting {
    pub sport: Sport,
    /// The sport was not given, and the rider is not known to do it.
    pub is_unfamiliar_sport: bool,
    /// Empty means any.
    pub terrain: Vec<Terrain>,
    /// The terrain was not given, and was read from the spot's name and description.
    pub is_terrain_inferred: bool,
    pub spot_name: Option<String>,
}

impl Setting {
    /// A trick whose terrain is not known fits only where any terrain will do.
    pub(super) fn allows(&self, terrain: &[Terrain]) -> bool {
        self.terrain.is_empty() || terrain.iter().any(|kind| self.terrain.contains(kind))
    }
}

impl Rider {
    /// `riders_sports` has the likeliest first.
    pub(super) async fn setting(
        &self,
        session: &RiderSession,
        request: &PlanRequest,
        riders_sports: &[Sport],
    ) -> RiderResult<Setting> {
        let mut spot = Spot::default();
        if let Some(words) = &request.spot {
            spot = self.spot_to_plan_for(session, words).await?;
        }
        let mut setting = Setting {
            sport: Sport::Skateboarding,
            is_unfamiliar_sport: false,
            terrain: request.terrain.clone(),
            is_terrain_inferred: false,
            spot_name: request.spot.is_some().then(|| spot.name.clone()),
        };

        let mut sports: Vec<Sport> = Vec::new();
        for sport in riders_sports.iter().copied().chain(Sport::all()) {
            if !sports.contains(&sport) && (spot.sports.is_empty() || spot.sports.contains(&sport))
            {
                sports.push(sport);
            }
        }
        let has_tricks_there = |sport: &&Sport| {
            let mut tricks =
                self.catalog.tricks.all().iter().filter(|it| it.sport == Some(**sport));
            request.terrain.is_empty()
                || tricks.any(|trick| setting.allows(terrain_of(&Reading::Trick(trick))))
        };
        let likeliest = sports.iter().find(has_tricks_there).or(sports.first()).copied();
        setting.sport = request.sport.or(likeliest).unwrap_or(setting.sport);
        setting.is_unfamiliar_sport =
            request.sport.is_none() && !riders_sports.contains(&setting.sport);

        if setting.terrain.is_empty() && SPORTS_ON_CONCRETE.contains(&setting.sport) {
            setting.terrain = terrain_at(&spot);
            setting.is_terrain_inferred = !setting.terrain.is_empty();
        }
        Ok(setting)
    }

    /// Words that are no known spot give a spot that has only them for its name.
    async fn spot_to_plan_for(&self, session: &RiderSession, words: &str) -> RiderResult<Spot> {
        let found = self.find_spot(session, words, &[]).await?;
        let Some(id) = found.spot.and_then(|spot| spot.id) else {
            return Ok(Spot { name: words.to_owned(), ..Spot::default() });
        };
        if let Some(spot) = self.catalog.spots.get(&id) {
            return Ok(spot.clone());
        }
        let own: Vec<OwnSpot> = session.with_ids(&[id]).await?;
        Ok(own.first().map(OwnSpot::to_spot).unwrap_or_default())
    }
}

/// The obstacles that the spot is said to have, and flat ground with them.
fn terrain_at(spot: &Spot) -> Vec<Terrain> {
    // A public spot's name tells little: Washington Street is all transition.
    let name = (spot.is_private || spot.id.is_empty()).then_some(&spot.name);
    let texts = name.into_iter().chain(&spot.category).chain(&spot.description).chain(&spot.tags);
    let mut terrain: Vec<Terrain> =
        texts.flat_map(|text| TerrainMention::read(text).terrain).collect();
    terrain.retain(|kind| Terrain::IN_A_PARK.contains(kind));
    if !terrain.is_empty() {
        terrain.push(Terrain::Flat);
    }
    terrain.sort_unstable();
    terrain.dedup();
    terrain
}
