//! `mcp_receipts`: proof that a write happened, with its reply and what undoing it needs.

use bson::{doc, oid::ObjectId};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::{
    ERASED_OWNER,
    session::{OwnedByRider, RiderSession},
    undo::UndoData,
};
use crate::{
    domain::{Digest, Failure, Result, RiderId, limits::RECEIPT_LIFE},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{DatePage, Fields, Query, date_value, id_value},
};

/// This is well under MongoDB's 16 MiB for a document.
const MAX_UNDO_BYTES: usize = 12 << 20;

pub enum ReceiptKind {}
pub type Receipt = Record<ReceiptKind>;

impl RecordKind for ReceiptKind {
    const COLLECTION: Collection = Collection::Receipts;
}

impl OwnedByRider for ReceiptKind {}

pub struct NewReceipt<'a> {
    pub id: &'a str,
    pub rider: &'a RiderId,
    pub tool: &'a str,
    pub fingerprint: &'a str,
    pub message: &'a str,
    pub reply: &'a Map<String, Value>,
    pub undo: Option<UndoData>,
    pub now: Timestamp,
}

impl Receipt {
    /// The key itself is not stored, because a caller may have built it from the rider's words.
    pub fn id_for(rider: &RiderId, key: Option<&str>) -> String {
        match key {
            Some(key) => Digest::of(&[rider.as_str(), key]).hex(12),
            None => ObjectId::new().to_hex(),
        }
    }

    pub fn new(new: NewReceipt) -> Result<Self> {
        let mut document = doc! {
            "_id": id_value(new.id),
            "rider": new.rider.as_str(),
            "tool": new.tool,
            "fingerprint": new.fingerprint,
            "message": new.message,
            "reply": serde_json::to_string(new.reply).map_err(Failure::internal)?,
            "createdAt": date_value(new.now),
        };
        if let Some(undo) = new.undo {
            let undo = bson::serialize_to_document(&undo).map_err(Failure::internal)?;
            let bytes = undo.to_vec().map_err(Failure::internal)?;
            if bytes.len() > MAX_UNDO_BYTES {
                return Err(Failure::over_limit(
                    "That is too much to change, and be able to undo, in one call. \
                     Remove some tricks first.",
                ));
            }
            document.insert("undo", undo);
        }
        Ok(Self::inserted(document))
    }

    /// If so, the receipt only says that its key has been used.
    pub fn is_erased(&self) -> bool {
        self.document().get_str("rider").is_ok_and(|owner| owner == ERASED_OWNER)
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
        let text = self.document().text("reply").unwrap_or_default();
        serde_json::from_str(&text).map_err(|_| Failure::internal("a receipt's reply is damaged"))
    }

    pub fn created_at(&self) -> Timestamp {
        self.document().instant("createdAt").unwrap_or_default()
    }

    /// The store deletes an expired receipt only some minutes later.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.created_at() > now - RECEIPT_LIFE
    }

    pub fn can_be_undone(&self) -> bool {
        self.document().contains_key("undo")
    }

    pub fn undo_data(&self) -> Result<UndoData> {
        let stored = self.document().get("undo").cloned().unwrap_or_default();
        bson::deserialize_from_bson(stored)
            .map_err(|_| Failure::internal("a receipt's undo data is damaged"))
    }

    pub fn is_undone(&self) -> bool {
        self.document().contains_key("undoneAt")
    }

    pub fn mark_undone(&mut self, now: Timestamp) {
        self.edit().insert("undoneAt", date_value(now));
    }
}

impl RiderSession {
    /// Also finds what erasure left of a receipt, which holds nothing of any rider.
    pub async fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        let owners = [self.rider.as_str(), ERASED_OWNER];
        let query = Query::OwnersAndIds { owners: &owners, ids: &[id.to_owned()] };
        Ok(self.find(query).await?.pop())
    }

    /// The newest receipts of writes that can be undone. They lack their reply and undo data.
    pub async fn recent_changes(&self, limit: u32) -> Result<Vec<Receipt>> {
        let page = DatePage {
            limit,
            required_field: Some("undo"),
            unneeded_fields: &["undo", "reply"],
            ..DatePage::default()
        };
        self.page(&page).await
    }
}
