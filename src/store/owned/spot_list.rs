//! `spotlists`. Only the default one is ours to write; named ones are a paid feature of the app.

use bson::{doc, oid::ObjectId};
use jiff::Timestamp;

use crate::{
    domain::RiderId,
    store::{
        Collection, Fields, Kind, Record,
        fields::{date, edit_items, id_of, id_value},
    },
};

pub enum SpotLists {}
pub type SpotList = Record<SpotLists>;

impl Kind for SpotLists {
    const COLLECTION: Collection = Collection::SpotLists;
}

impl SpotList {
    pub fn new_default(rider: &RiderId, now: Timestamp) -> Self {
        Self::inserted(doc! {
            "_id": ObjectId::new(),
            "userId": rider.as_str(),
            "isDefaultSaved": true,
            "name": "Saved Spots",
            "description": "",
            "spotIds": [],
            "createdAt": date(now),
            "updatedAt": date(now),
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
        self.edit().insert("updatedAt", date(now));
    }
}
