//! `spotlists`. Only the default one is ours to write; named ones are a paid feature of the app.

use bson::{doc, oid::ObjectId};
use jiff::Timestamp;

use super::session::OwnedByRider;
use crate::{
    domain::RiderId,
    records::{
        collections::Collection,
        edit::edit_items,
        record::{Record, RecordKind},
    },
    store::{Fields, NestedFields, date_value, id_of, id_value},
};

pub enum SpotListKind {}
pub type SpotList = Record<SpotListKind>;

impl RecordKind for SpotListKind {
    const COLLECTION: Collection = Collection::SpotLists;
}

impl OwnedByRider for SpotListKind {}

impl SpotList {
    pub fn new_default(rider: &RiderId, now: Timestamp) -> Self {
        Self::inserted(doc! {
            "_id": ObjectId::new(),
            "userId": rider.as_str(),
            "isDefaultSaved": true,
            "name": "Saved Spots",
            "description": "",
            "spotIds": [],
            "createdAt": date_value(now),
            "updatedAt": date_value(now),
        })
    }

    pub fn is_default(&self) -> bool {
        self.document().is_true("isDefaultSaved")
    }

    /// Newest last.
    pub fn spot_ids(&self) -> impl Iterator<Item = String> {
        self.document().items("spotIds").iter().filter_map(id_of)
    }

    pub fn set_saved(&mut self, spot_id: &str, saved: bool, now: Timestamp) {
        edit_items(self.edit(), "spotIds", |ids| {
            ids.retain(|id| id_of(id).as_deref() != Some(spot_id));
            ids.extend(saved.then(|| id_value(spot_id)));
        });
        self.edit().insert("updatedAt", date_value(now));
    }
}
