//! `mcp_spots`: the private spots that riders have added for themselves.

use bson::{doc, oid::ObjectId};
use jiff::Timestamp;

use super::{
    references::{insert_some, read_sport},
    session::OwnedByRider,
};
use crate::{
    domain::{
        Coordinates, RiderId, Vocabulary,
        records::{Place, Spot},
    },
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Change, Fields, date_value},
};

pub enum OwnSpotKind {}
pub type OwnSpot = Record<OwnSpotKind>;

impl RecordKind for OwnSpotKind {
    const COLLECTION: Collection = Collection::OwnSpots;
}

impl OwnedByRider for OwnSpotKind {}

impl OwnSpot {
    /// Keeps the spot's name, place, first sport, category and description, and gives it a new id.
    pub fn new(rider: &RiderId, spot: &Spot, now: Timestamp) -> Self {
        let mut document = doc! {
            "_id": ObjectId::new(),
            "rider": rider.as_str(),
            "name": &spot.name,
            "createdAt": date_value(now),
        };
        let Place { city, state, country, coordinates } = &spot.place;
        insert_some(&mut document, "latitude", coordinates.map(Coordinates::latitude));
        insert_some(&mut document, "longitude", coordinates.map(Coordinates::longitude));
        insert_some(&mut document, "city", city.as_deref());
        insert_some(&mut document, "state", state.as_deref());
        insert_some(&mut document, "country", country.as_deref());
        insert_some(&mut document, "sport", spot.sports.first().map(|sport| sport.name()));
        insert_some(&mut document, "category", spot.category.as_deref());
        insert_some(&mut document, "notes", spot.description.as_deref());
        insert_some(&mut document, "credit", spot.credit.as_deref());
        Self::inserted(document)
    }

    /// The spots that these changes bring into the store.
    pub fn added_by(changes: &[Change]) -> Vec<Self> {
        let added = changes.iter().filter_map(|change| match change {
            Change::Insert { collection, document } => Some((collection, document)),
            _ => None,
        });
        let spots = added.filter(|(collection, _)| collection.name == Collection::OwnSpots.name());
        spots.map(|(_, document)| Self::stored(document.clone())).collect()
    }

    pub fn name(&self) -> String {
        self.document().string("name").unwrap_or_default()
    }

    /// In the shape of the catalogue's spots, so that it can be searched and shown like them.
    pub fn to_spot(&self) -> Spot {
        let document = self.document();
        let point = document.number("latitude").zip(document.number("longitude"));
        Spot {
            id: self.id().to_owned(),
            name: self.name(),
            place: Place {
                city: document.string("city"),
                state: document.string("state"),
                country: document.string("country"),
                coordinates: point.and_then(|(north, east)| Coordinates::parse(north, east)),
            },
            category: document.string("category"),
            sports: Vec::from_iter(read_sport(document)),
            description: document.string("notes"),
            credit: document.string("credit"),
            is_private: true,
            ..Spot::default()
        }
    }
}
