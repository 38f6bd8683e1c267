//! `mcp_receipts`: proof that a write happened, with its reply and what undoing it needs.

use bson::{doc, oid::ObjectId};
use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::{
    domain::{Digest, Failure, Result, RiderId, limits::RECEIPT_LIFE},
    store::{
        Collection, Fields, Kind, Query, Record, Session, Undo,
        fields::{date, id_value},
    },
};

/// Well under MongoDB's 16 MiB for a document.
const MAX_UNDO_BYTES: usize = 12 << 20;

pub enum Receipts {}
pub type Receipt = Record<Receipts>;

impl Kind for Receipts {
    const COLLECTION: Collection = Collection::Receipts;
}

pub struct NewReceipt<'a> {
    pub id: &'a str,
    pub rider: &'a RiderId,
    pub tool: &'a str,
    pub fingerprint: &'a str,
    pub message: &'a str,
    pub reply: &'a Map<String, Value>,
    pub undo: Option<Undo>,
    pub now: Timestamp,
}

impl Receipt {
    /// The key itself is not stored. A caller may have built it from the rider's words.
    pub fn id_for(rider: &RiderId, key: Option<&str>) -> String {
        match key {
            Some(key) => Digest::of(&[rider.as_str(), key]).hex(12),
            None => ObjectId::new().to_hex(),
        }
    }

    /// Takes the place of `expired`, which has the same id and has not been cleared away yet.
    pub fn new(new: NewReceipt, expired: Option<Self>) -> Result<Self> {
        let mut receipt = doc! {
            "_id": id_value(new.id),
            "rider": new.rider.as_str(),
            "tool": new.tool,
            "fingerprint": new.fingerprint,
            "message": new.message,
            "reply": serde_json::to_string(new.reply).map_err(Failure::internal)?,
            "createdAt": date(new.now),
        };
        if let Some(undo) = new.undo {
            let undo = bson::serialize_to_document(&undo).map_err(Failure::internal)?;
            if undo.to_vec().map_err(Failure::internal)?.len() > MAX_UNDO_BYTES {
                return Err(Failure::over_limit(
                    "That is too much to change, and be able to undo, in one call. \
                     Remove some tricks first.",
                ));
            }
            receipt.insert("undo", undo);
        }
        let Some(mut expired) = expired else { return Ok(Self::inserted(receipt)) };
        *expired.edit() = receipt;
        Ok(expired)
    }

    pub fn tool(&self) -> String {
        self.document().string("tool").unwrap_or_default()
    }

    pub fn message(&self) -> String {
        self.document().string("message").unwrap_or_default()
    }

    pub fn has_fingerprint(&self, fingerprint: &str) -> bool {
        self.document().get_str("fingerprint").is_ok_and(|stored| stored == fingerprint)
    }

    pub fn reply(&self) -> Result<Map<String, Value>> {
        serde_json::from_str(&self.document().text("reply").unwrap_or_default())
            .map_err(|_| Failure::internal("a receipt's reply is damaged"))
    }

    pub fn created_at(&self) -> Timestamp {
        self.document().instant("createdAt").unwrap_or_default()
    }

    pub fn is_live(&self, now: Timestamp) -> bool {
        now.duration_since(self.created_at()).as_secs_f64() < RECEIPT_LIFE.as_secs_f64()
    }

    pub fn can_be_undone(&self) -> bool {
        self.document().contains_key("undo")
    }

    pub fn undo(&self) -> Result<Undo> {
        let undo = self.document().get("undo").cloned().unwrap_or_default();
        bson::deserialize_from_bson(undo)
            .map_err(|_| Failure::internal("a receipt's undo data is damaged"))
    }

    pub fn is_undone(&self) -> bool {
        self.document().contains_key("undoneAt")
    }

    pub fn mark_undone(&mut self, now: Timestamp) {
        self.edit().insert("undoneAt", date(now));
    }
}

impl Session {
    pub async fn receipt(&mut self, rider: &RiderId, id: &str) -> Result<Option<Receipt>> {
        Ok(self.records(Query::Receipt { rider: rider.as_str(), id }).await?.pop())
    }

    pub async fn recent_changes(&mut self, rider: &RiderId, limit: u32) -> Result<Vec<Receipt>> {
        self.records(Query::RecentChanges { rider: rider.as_str(), limit }).await
    }
}
