//! The private spots that a rider adds for themselves.

use crate::{
    catalog::spots::is_same_place,
    domain::{
        Result,
        limits::{OWN_SPOTS_BYTES_PER_RIDER, OWN_SPOTS_PER_RIDER},
        records::Spot,
    },
    records::{
        Record,
        rider::{OwnSpot, RiderSession},
    },
    rider::{
        Rider, RiderError, RiderResult, RiderWrite,
        write::{DecisionContext, Edits},
    },
    store::Change,
};

/// Indexing more than this for a search takes long enough to hold up other calls.
const MAX_SPOTS_OF_LIGHT_CALL: usize = 50;
const MAX_BYTES_OF_LIGHT_CALL: usize = 5_000;

impl Rider {
    pub async fn own_spots(&self) -> Result<Vec<Spot>> {
        let spots: Vec<OwnSpot> = self.session().all().await?;
        let spots: Vec<Spot> = spots.iter().map(OwnSpot::to_spot).collect();
        let bytes: usize = spots.iter().map(text_bytes).sum();
        if spots.len() > MAX_SPOTS_OF_LIGHT_CALL || bytes > MAX_BYTES_OF_LIGHT_CALL {
            self.workload.mark_heavy().await;
        }
        Ok(spots)
    }
}

/// Fails if the changes of an undo bring back a spot for which there is no room any more.
pub async fn check_restored_spots(session: &RiderSession, changes: &[Change]) -> RiderResult<()> {
    let mut spots = OwnSpot::added_by(changes);
    if spots.is_empty() {
        return Ok(());
    }
    spots.extend(session.all().await?);
    check_limits(&Vec::from_iter(spots.iter().map(OwnSpot::to_spot)))
}

fn check_limits(spots: &[Spot]) -> RiderResult<()> {
    let bytes: usize = spots.iter().map(text_bytes).sum();
    if spots.len() > OWN_SPOTS_PER_RIDER || bytes > OWN_SPOTS_BYTES_PER_RIDER {
        return Err(RiderError::TooManyOwnSpots);
    }
    Ok(())
}

/// The size of what the rider wrote.
fn text_bytes(spot: &Spot) -> usize {
    spot.category.iter().chain(&spot.description).chain([&spot.name]).map(String::len).sum()
}

/// Adds a spot, unless the rider has one of that name at that place.
pub struct AddSpot {
    /// Its id is not used.
    pub spot: Spot,
}

pub struct OwnSpots {
    spots: Vec<OwnSpot>,
}

impl From<OwnSpots> for Edits {
    fn from(records: OwnSpots) -> Self {
        records.spots.into_iter().filter_map(Record::into_change).collect()
    }
}

pub struct SpotAdded {
    pub spot: Spot,
    pub is_new: bool,
}

impl RiderWrite for AddSpot {
    type Records = OwnSpots;
    type Output = SpotAdded;

    async fn read(&self, session: &RiderSession, _: &Rider) -> RiderResult<OwnSpots> {
        Ok(OwnSpots { spots: session.all().await? })
    }

    fn decide(&self, records: &mut OwnSpots, context: &DecisionContext) -> RiderResult<SpotAdded> {
        let mut existing: Vec<Spot> = records.spots.iter().map(OwnSpot::to_spot).collect();
        if let Some(spot) = existing.iter().find(|spot| is_same_place(spot, &self.spot)) {
            return Ok(SpotAdded { spot: spot.clone(), is_new: false });
        }
        existing.push(self.spot.clone());
        check_limits(&existing)?;
        let record = OwnSpot::new(context.rider_id, &self.spot, context.now);
        let spot = record.to_spot();
        records.spots.push(record);
        Ok(SpotAdded { spot, is_new: true })
    }
}
