//! What a write tool is given: the only way to commit a change, with the call's idempotency key
//! and fingerprint already attached.

use std::marker::PhantomData;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{
    advice::explain,
    call::Call,
    reply_size::{PAGE_BYTES, clip_to_fit},
};
use crate::{
    domain::{Code, Failure, Result, RiderId},
    rider::{Committed, IdempotencyKey, Rider, RiderWrite, StoredReply, WriteRequest},
};

pub struct WriteCall {
    pub(super) call: Call,
    pub(super) tool_name: &'static str,
    pub(super) idempotency: Option<IdempotencyKey>,
}

/// A tool's own part of the reply to a write.
#[derive(Serialize)]
pub struct WriteReply<R> {
    /// Says in a sentence or two what happened.
    pub message: String,
    #[serde(flatten)]
    pub result: R,
}

/// The whole result of a write tool. `R` is the type of the tool's own fields.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", bound = "")]
#[schemars(bound = "R: JsonSchema")]
pub struct WriteResult<R> {
    success: bool,
    message: String,
    /// This is the stored reply of an earlier call with the same key.
    replayed: bool,
    /// For undo_change. Absent if nothing changed or it cannot be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    change_id: Option<String>,
    // These are JSON and not an `R`, because a replayed reply may be another release's.
    #[serde(flatten)]
    #[schemars(with = "R")]
    fields: JsonObject,
    #[serde(skip)]
    fields_type: PhantomData<fn() -> R>,
}

impl<R> WriteResult<R> {
    /// Gives a value that must stay out of the receipt to a field that was stored blank. The value
    /// has to follow from the call's arguments alone, so that a replay gives the same.
    pub fn fill_blank(&mut self, field: &str, value: Option<String>) {
        if let (Some(blank), Some(value)) = (self.fields.get_mut(field), value) {
            *blank = value.into();
        }
    }
}

impl WriteCall {
    pub fn rider_id(&self) -> Option<&RiderId> {
        self.call.caller.rider.as_ref()
    }

    pub fn has_idempotency_key(&self) -> bool {
        self.idempotency.is_some()
    }

    /// For a read that a tool needs in order to make up its write.
    pub async fn rider(&self) -> Result<&Rider> {
        self.call.rider().await
    }

    /// Commits the write, or replays the earlier call that has the same key.
    ///
    /// `describe` runs inside the transaction, because the receipt stores the reply. It does not
    /// run for a replay.
    pub async fn commit<W: RiderWrite, R: Serialize>(
        &self,
        write: &W,
        describe: impl Fn(W::Output) -> WriteReply<R> + Send + Sync,
    ) -> Result<WriteResult<R>> {
        let request = WriteRequest {
            action: self.tool_name,
            idempotency: self.idempotency.as_ref(),
            deadline: self.call.store_deadline,
            describe: &|output| to_stored_reply(describe(output)),
            explain,
        };
        let committed = self.call.rider().await?.write(write, request).await;
        self.count_retries(&committed);

        let Committed { reply, replayed, change_id } = committed?;
        Ok(WriteResult {
            success: true,
            message: reply.message,
            replayed,
            change_id,
            fields: reply.fields,
            fields_type: PhantomData,
        })
    }

    fn count_retries(&self, committed: &Result<Committed>) {
        let tool = self.tool_name;
        match committed {
            Ok(committed) if committed.replayed => {
                metrics::counter!("trickbook_replays_total", "tool" => tool).increment(1);
            }
            Err(failure) if failure.code == Code::IdempotencyConflict => {
                metrics::counter!("trickbook_idempotency_conflicts_total", "tool" => tool)
                    .increment(1);
            }
            _ => {}
        }
    }
}

/// The reply is cut to size before it is stored, so that a receipt is as small as what was sent.
fn to_stored_reply(reply: WriteReply<impl Serialize>) -> Result<StoredReply> {
    let mut reply = serde_json::to_value(reply).map_err(Failure::internal)?;
    clip_to_fit(&mut reply, PAGE_BYTES);
    if let Value::Object(mut fields) = reply
        && let Some(Value::String(message)) = fields.shift_remove("message")
    {
        return Ok(StoredReply { message, fields });
    }
    Err(Failure::internal("a write's reply is not an object with a message"))
}
