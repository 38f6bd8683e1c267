//! Large undo data, stored in several documents beside its receipt.
//!
//! Deleting a list keeps all of its tricks, which can be megabytes, and a document is copied several
//! times on its way to the store. A part has its receipt's rider and date, so it expires, moves and
//! is erased as that is.

use bson::{Bson, oid::ObjectId};
use jiff::Timestamp;
use serde::Serialize;

use super::undo::{UndoData, UndoStep};
use crate::{
    domain::{Failure, Result, RiderId},
    store::{DocumentBuf, chunks_by_size, date_value},
};

const PART_BYTES: usize = 128 << 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredPart<'a> {
    #[serde(rename = "_id")]
    id: ObjectId,
    rider: &'a str,
    created_at: Bson,
    undo_part: PartSteps<'a>,
}

#[derive(Serialize)]
struct PartSteps<'a> {
    steps: &'a [UndoStep],
}

/// Moves the steps into documents of their own, unless they all fit in one.
///
/// The receipt is then left with no `steps` at all. So a release that knows no parts refuses to undo
/// it, and does not undo only some of it.
pub(super) fn split_off(
    undo: &mut UndoData,
    rider: &RiderId,
    now: Timestamp,
) -> Result<Vec<DocumentBuf>> {
    let chunks: Vec<_> = chunks_by_size(&undo.steps, PART_BYTES, UndoStep::size_hint).collect();
    if chunks.len() == 1 {
        return Ok(Vec::new());
    }

    let mut parts = Vec::new();
    let mut buffer = Vec::new();
    for steps in chunks {
        let part = StoredPart {
            id: ObjectId::new(),
            rider: rider.as_str(),
            created_at: date_value(now),
            undo_part: PartSteps { steps },
        };
        buffer.clear();
        bson::ser::serialize_to_buffer(&part, &mut buffer).map_err(Failure::internal)?;
        parts.push(DocumentBuf::Packed(buffer.clone().into()));
        undo.part_ids.push(part.id.to_hex());
    }
    undo.steps.clear();
    Ok(parts)
}
