//! `mcp_receipts`: proof that a write happened, with its reply and what undoing it needs.

use bson::{Bson, doc, oid::ObjectId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    ERASED_OWNER,
    session::{OwnedByRider, RiderSession},
    undo::UndoData,
    undo_parts,
};
use crate::{
    domain::{Digest, Failure, Result, RiderId, limits::RECEIPT_LIFE},
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Change, DatePage, DocumentBuf, Fields, Query, date_value, id_value},
};

/// For a receipt with its parts. This is well under MongoDB's 16 MiB for one document.
const MAX_RECEIPT_BYTES: usize = 12 << 20;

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

/// Undo data can be large, so a receipt is written straight into bytes, and never unpacked.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredReceipt<'a> {
    #[serde(rename = "_id")]
    id: Bson,
    rider: &'a str,
    tool: &'a str,
    fingerprint: &'a str,
    message: &'a str,
    reply: String,
    created_at: Bson,
    #[serde(skip_serializing_if = "Option::is_none")]
    undo: Option<UndoData>,
}

#[derive(Deserialize)]
struct WithUndoData {
    #[serde(alias = "undoPart")]
    undo: UndoData,
}

impl Receipt {
    /// The key itself is not stored, because a caller may have built it from the rider's words.
    pub fn id_for(rider: &RiderId, key: Option<&str>) -> String {
        match key {
            Some(key) => Digest::of(&[rider.as_str(), key]).hex(12),
            None => ObjectId::new().to_hex(),
        }
    }

    /// Returns the changes that store the receipt.
    pub fn insertions(mut new: NewReceipt) -> Result<Vec<Change>> {
        let mut documents = match &mut new.undo {
            Some(undo) => undo_parts::split_off(undo, new.rider, new.now)?,
            None => Vec::new(),
        };
        let stored = StoredReceipt {
            id: id_value(new.id),
            rider: new.rider.as_str(),
            tool: new.tool,
            fingerprint: new.fingerprint,
            message: new.message,
            reply: serde_json::to_string(new.reply).map_err(Failure::internal)?,
            created_at: date_value(new.now),
            undo: new.undo,
        };
        let bytes = bson::serialize_to_vec(&stored).map_err(Failure::internal)?;
        documents.push(DocumentBuf::Packed(bytes.into()));
        if documents.iter().map(|it| it.view().size_hint()).sum::<usize>() > MAX_RECEIPT_BYTES {
            return Err(Failure::over_limit(
                "That is too much to change, and be able to undo, in one call. \
                 Remove some tricks first.",
            ));
        }
        let insert = |document| Change::insert(Collection::Receipts.spec(), document);
        Ok(documents.into_iter().map(insert).collect())
    }

    /// If so, the receipt only says that its key has been used.
    pub fn is_erased(&self) -> bool {
        self.view().scalar("rider") == Some(ERASED_OWNER.into())
    }

    pub fn tool(&self) -> String {
        self.view().string("tool").unwrap_or_default()
    }

    pub fn message(&self) -> String {
        self.view().string("message").unwrap_or_default()
    }

    pub fn has_fingerprint(&self, fingerprint: &str) -> bool {
        self.view().scalar("fingerprint") == Some(fingerprint.into())
    }

    pub fn reply(&self) -> Result<Map<String, Value>> {
        let text = self.view().string("reply").unwrap_or_default();
        serde_json::from_str(&text).map_err(|_| Failure::internal("a receipt's reply is damaged"))
    }

    pub fn created_at(&self) -> Timestamp {
        self.view().instant("createdAt").unwrap_or_default()
    }

    /// The store deletes an expired receipt only some minutes later.
    pub fn is_live(&self, now: Timestamp) -> bool {
        self.created_at() > now - RECEIPT_LIFE
    }

    pub fn can_be_undone(&self) -> bool {
        self.view().contains_key("undo")
    }

    /// Only what this one document holds. See [`RiderSession::whole_undo_data`].
    pub fn undo_data(&self) -> Result<UndoData> {
        let stored: Option<WithUndoData> = self.view().deserialize().ok();
        let undo = stored.map(|it| it.undo).filter(|it| it.has_parts() || !it.steps.is_empty());
        undo.ok_or_else(|| Failure::internal("a receipt's undo data is damaged"))
    }

    pub fn is_undone(&self) -> bool {
        self.view().contains_key("undoneAt")
    }

    pub fn change_to_mark_undone(&self, now: Timestamp) -> Change {
        self.change_to_set(doc! { "undoneAt": date_value(now) })
    }
}

impl RiderSession {
    /// Also finds what erasure left of a receipt, which holds nothing of any rider.
    pub async fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        let owners = [self.rider.as_str(), ERASED_OWNER];
        let query = Query::OwnersAndIds { owners: &owners, ids: &[id.to_owned()] };
        Ok(self.find(query).await?.pop())
    }

    /// A receipt's undo data, with all of its steps. Returns `None` if a part has expired.
    pub async fn whole_undo_data(&self, mut undo: UndoData) -> Result<Option<UndoData>> {
        for id in std::mem::take(&mut undo.part_ids) {
            let part: Option<Receipt> = self.with_ids(&[id]).await?.pop();
            let Some(part) = part else { return Ok(None) };
            undo.steps.extend(part.undo_data()?.steps);
        }
        Ok(Some(undo))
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
