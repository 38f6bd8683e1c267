//! `mcp_vectors`: a vector for each of a rider's facts, by the fact's id. They can all be made again.

use bson::{Binary, Bson, doc, spec::BinarySubtype};

use super::session::OwnedByRider;
use crate::{
    domain::{RiderId, Vector},
    records::{
        collections::Collection,
        edit::value_at,
        record::{Record, RecordKind},
    },
};

pub enum VectorsKind {}
pub type Vectors = Record<VectorsKind>;

impl RecordKind for VectorsKind {
    const COLLECTION: Collection = Collection::Vectors;
}

impl OwnedByRider for VectorsKind {}

impl Vectors {
    pub fn new(rider: &RiderId) -> Self {
        Self::inserted(doc! { "_id": rider.as_str(), "facts": {} })
    }

    pub fn get(&self, fact_id: &str) -> Option<Vector> {
        let facts = self.document().get_document("facts").ok()?;
        facts.get_binary_generic(fact_id).ok().and_then(|bytes| Vector::from_bytes(bytes))
    }

    pub fn set(&mut self, fact_id: &str, vector: &Vector) {
        let bytes = Binary { subtype: BinarySubtype::Generic, bytes: vector.to_bytes() };
        *value_at(self.edit(), &format!("facts.{fact_id}")) = Bson::Binary(bytes);
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&str) -> bool) {
        if let Ok(facts) = self.edit().get_document_mut("facts") {
            *facts = std::mem::take(facts).into_iter().filter(|(id, _)| is_wanted(id)).collect();
        }
    }
}
