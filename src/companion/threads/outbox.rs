//! The outbox: messages that a channel has yet to take. It is emptied before the next turn begins.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Lease, Turn,
    arrivals::Arrival,
    documents::{OUTBOX, ThreadDocument, Writes, find_owned, now_ms, random_key},
    files::delete_file_of,
};
use crate::{companion::message::ReplyPart, domain, store::CollectionSpec};

#[derive(Clone, Serialize, Deserialize)]
pub struct OutgoingMessage {
    /// It is the same at every attempt, for a channel that can use one to send only once.
    pub key: String,
    thread_id: String,
    #[serde(default)]
    turn_key: String,
    /// When it was written, in milliseconds since 1970. No two of one reply share one.
    pub position: i64,
    /// How many messages of its reply come before it. Their positions are just below its own.
    #[serde(default)]
    pub place: u32,
    pub part: ReplyPart,
    /// That of the message that this answers.
    pub reply_to: Option<String>,
    pub failed_attempts: u32,
    /// In milliseconds since 1970.
    pub not_before: i64,
}

impl ThreadDocument for OutgoingMessage {
    const COLLECTION: CollectionSpec = OUTBOX;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn owner(&self) -> String {
        self.thread_id.clone()
    }

    fn date(&self) -> i64 {
        self.position
    }
}

pub(super) fn add_to_outbox(
    writes: &mut Writes,
    turn: &Turn,
    parts: &[ReplyPart],
) -> domain::Result<()> {
    let written_at = now_ms();
    for (place, part) in (0..).zip(parts) {
        writes.insert(&OutgoingMessage {
            key: random_key(),
            thread_id: turn.thread_id.clone(),
            turn_key: turn.key.clone(),
            position: written_at + i64::from(place),
            place,
            part: part.clone(),
            reply_to: turn.reply_to.clone(),
            failed_attempts: 0,
            not_before: 0,
        })?;
    }
    Ok(())
}

impl Lease<'_> {
    /// In the order in which they are to be sent.
    pub async fn outbox(&self) -> Result<Vec<OutgoingMessage>> {
        Ok(find_owned(&self.session(), &self.job.thread.id()).await?)
    }

    pub async fn save_outgoing(&self, message: &OutgoingMessage) -> Result<()> {
        self.write(async |_, _, writes| writes.put(message)).await
    }

    /// `sent_id` is the id by which the person may quote it.
    pub async fn remove_outgoing(
        &self,
        message: &OutgoingMessage,
        sent_id: Option<&str>,
    ) -> Result<()> {
        let removed = self.write(async |_, _, writes| {
            if let Some(id) = sent_id {
                let arrival = Arrival::new(&self.job.thread, id, &message.turn_key);
                writes.put(&Arrival { is_reply: true, ..arrival })?;
            }
            writes.delete(message);
            delete_file_of(writes, &message.thread_id, &message.part);
            Ok(())
        });
        removed.await?;
        if message.part.file().is_some() {
            self.threads.store.wipe_deleted().await;
        }
        Ok(())
    }

    /// Puts words in the place of a medium that the channel will not take.
    pub async fn replace_outgoing(&self, message: &OutgoingMessage, text: String) -> Result<()> {
        let replacement = OutgoingMessage { part: ReplyPart::text(text), ..message.clone() };
        let replaced = self.write(async |_, _, writes| {
            delete_file_of(writes, &message.thread_id, &message.part);
            writes.put(&replacement)
        });
        replaced.await?;
        self.threads.store.wipe_deleted().await;
        Ok(())
    }

    /// Empties the outbox. A question that was in it has not been read, so its answer is no.
    pub async fn discard_outbox(&self) -> Result<()> {
        let mut asking = self.next_turn().await?.filter(|turn| turn.progress.question.is_some());
        if let Some(turn) = &mut asking {
            turn.answer_question(false);
        }
        let messages = self.outbox().await?;
        let discarded = self.write(async |_, _, writes| {
            for message in &messages {
                writes.delete(message);
                delete_file_of(writes, &message.thread_id, &message.part);
            }
            asking.as_ref().map_or(Ok(()), |turn| writes.put(turn))
        });
        discarded.await?;
        self.threads.store.wipe_deleted().await;
        Ok(())
    }
}
