//! Reads and changes the spots that a rider has saved.

use crate::{
    domain::Result,
    records::{
        Record,
        rider::{OwnSpot, RiderSession, SpotList, StoredSpot},
    },
    rider::{
        Rider, RiderResult, RiderWrite,
        write::{DecisionContext, Edits},
    },
};

/// A rider's lists of saved spots. There is one at most, unless the app has made duplicates.
pub struct SavedSpots {
    lists: Vec<SpotList>,
}

impl SavedSpots {
    async fn read(session: &RiderSession) -> Result<Self> {
        let mut lists: Vec<SpotList> = session.all().await?;
        // The others are the app's named lists, which this service never uses.
        lists.retain(SpotList::is_default);
        Ok(Self { lists })
    }

    fn contains(&self, spot_id: &str) -> bool {
        self.lists.iter().any(|list| has_spot(list, spot_id))
    }

    fn add(&mut self, spot_id: &str, context: &DecisionContext) {
        if self.lists.is_empty() {
            self.lists.push(SpotList::new_default(context.rider_id, context.now));
        }
        if let Some(oldest) = self.lists.first_mut() {
            oldest.set_saved(spot_id, true, context.now);
        }
    }

    fn remove(&mut self, spot_id: &str, context: &DecisionContext) {
        for list in &mut self.lists {
            if has_spot(list, spot_id) {
                list.set_saved(spot_id, false, context.now);
            }
        }
    }
}

fn has_spot(list: &SpotList, spot_id: &str) -> bool {
    list.spot_ids().any(|id| id == spot_id)
}

impl Rider {
    pub async fn saved_spot_ids(&self) -> Result<Vec<String>> {
        let session = self.session();
        let saved = SavedSpots::read(&session).await?;
        Ok(saved.lists.iter().flat_map(SpotList::spot_ids).collect())
    }
}

/// Saves a spot, or unsaves it. One of the rider's own is always saved, so unsaving removes it.
pub struct SaveSpot {
    /// A spot's id, or its name.
    pub spot_id: String,
    pub saved: bool,
}

pub struct SaveSpotRecords {
    saved_spots: SavedSpots,
    own_spot: Option<OwnSpot>,
    spot_id: String,
    spot_name: Option<String>,
    /// Those of the spot's ids under which it is saved. A spot with a twin has two.
    saved_ids: Vec<String>,
}

impl From<SaveSpotRecords> for Edits {
    fn from(records: SaveSpotRecords) -> Self {
        let list_changes = records.saved_spots.lists.into_iter().filter_map(Record::into_change);
        list_changes.chain(records.own_spot.and_then(Record::into_change)).collect()
    }
}

pub struct SpotSaved {
    pub id: String,
    /// `None` for a spot that has been withdrawn from the catalogue.
    pub name: Option<String>,
    pub was_saved: bool,
    pub is_own: bool,
}

impl RiderWrite for SaveSpot {
    type Records = SaveSpotRecords;
    type Output = SpotSaved;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<SaveSpotRecords> {
        let saved_spots = SavedSpots::read(session).await?;
        // A spot that has been withdrawn can still be unsaved.
        let spot = if !self.saved && saved_spots.contains(&self.spot_id) {
            StoredSpot::public(self.spot_id.clone())
        } else {
            rider.known_spot(session, &self.spot_id).await?
        };
        let spot_name = rider.name_of_spot(&spot);
        let spot_id = spot.id.unwrap_or_default();
        let mut own_spot = None;
        if spot.is_own {
            own_spot = session.with_ids(std::slice::from_ref(&spot_id)).await?.pop();
        }
        let mut saved_ids = rider.catalog.spots.all_ids(&spot_id);
        saved_ids.retain(|id| saved_spots.contains(id));
        Ok(SaveSpotRecords { saved_spots, own_spot, spot_id, spot_name, saved_ids })
    }

    fn decide(
        &self,
        records: &mut SaveSpotRecords,
        context: &DecisionContext,
    ) -> RiderResult<SpotSaved> {
        let (id, name) = (records.spot_id.clone(), records.spot_name.clone());
        if let Some(own_spot) = &mut records.own_spot {
            if !self.saved {
                own_spot.delete();
            }
            return Ok(SpotSaved { id, name, was_saved: true, is_own: true });
        }

        let saved_spots = &mut records.saved_spots;
        let was_saved = !records.saved_ids.is_empty();
        if !self.saved {
            for saved_id in &records.saved_ids {
                saved_spots.remove(saved_id, context);
            }
        } else if !was_saved {
            saved_spots.add(&id, context);
        }
        Ok(SpotSaved { id, name, was_saved, is_own: false })
    }
}
