//! Sending a thread's outbox in order, for as long as it takes.

use std::{collections::VecDeque, time::Duration};

use anyhow::Result;

use super::Worker;
use crate::companion::{
    channel::{Channel, OutgoingContent, SendError},
    health::ChannelEvent,
    message::ReplyPart,
    threads::{Lease, OutgoingMessage, now_ms},
};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

impl<C: Channel> Worker<'_, C> {
    /// Returns when to try again, if the channel cannot take a message just now.
    pub(super) async fn send_outbox(&self, lease: &Lease<'_>) -> Result<Option<i64>> {
        let mut outbox = VecDeque::from(lease.outbox().await?);
        while let Some(mut message) = outbox.pop_front() {
            if message.not_before > now_ms() {
                return Ok(Some(message.not_before));
            }
            match self.send_once(lease, &message).await? {
                Ok(sent_id) => {
                    self.health.record(ChannelEvent::Sent);
                    lease.remove_outgoing(&message, sent_id.as_deref()).await?;
                }
                Err(SendError::Rejected { cause }) => {
                    self.health.record(ChannelEvent::SendRejected);
                    tracing::warn!(cause, "{} refused a message", C::TITLE);
                    give_up_on(lease, &message).await?;
                    outbox = lease.outbox().await?.into();
                }
                Err(SendError::Transient { cause, wait }) => {
                    self.health.record(ChannelEvent::SendPostponed);
                    let backoff = FIRST_BACKOFF * 2_u32.pow(message.failed_attempts.min(10));
                    let wait = wait.max(backoff.min(MAX_BACKOFF));
                    tracing::warn!(
                        cause,
                        seconds = wait.as_secs(),
                        "waiting to try {} again",
                        C::TITLE
                    );
                    message.failed_attempts += 1;
                    message.not_before = now_ms().saturating_add(wait.as_millis() as i64);
                    lease.save_outgoing(&message).await?;
                    return Ok(Some(message.not_before));
                }
            }
        }
        Ok(None)
    }

    /// The outer error is the store's, and the inner one the channel's.
    async fn send_once(
        &self,
        lease: &Lease<'_>,
        message: &OutgoingMessage,
    ) -> Result<Result<Option<String>, SendError>> {
        let file = match message.part.file() {
            Some(handle) => lease.load_file(handle).await?,
            None => None,
        };
        let content = match (&message.part, &file) {
            (ReplyPart::Text { text, styles }, _) => OutgoingContent::Text { text, styles },
            (ReplyPart::Pin(pin), _) => OutgoingContent::Pin(pin),
            (ReplyPart::Reaction { kind }, _) => {
                return Ok(self.channel.react(message, *kind).await.map(|()| None));
            }
            (ReplyPart::VoiceNote(_), Some(file)) => OutgoingContent::VoiceNote(file),
            (ReplyPart::Picture(_), Some(file)) => OutgoingContent::Picture(file),
            (ReplyPart::File(_), Some(file)) => OutgoingContent::File(file),
            (_, None) => return Ok(Err(SendError::Rejected { cause: "its file is gone".into() })),
        };
        Ok(self.channel.send(&lease.job.thread, message, content).await)
    }
}

/// A medium that is refused costs nothing else. If text is, the person cannot be reached at all.
async fn give_up_on(lease: &Lease<'_>, message: &OutgoingMessage) -> Result<()> {
    let notice = match &message.part {
        ReplyPart::Text { .. } => return lease.discard_outbox().await,
        // Its words have gone as text.
        ReplyPart::VoiceNote(_) => return lease.remove_outgoing(message, None).await,
        ReplyPart::Reaction { .. } => return lease.remove_outgoing(message, None).await,
        ReplyPart::Picture(_) => "I could not send the picture.".to_owned(),
        ReplyPart::File(file) => format!("I could not send {}.", file.name),
        ReplyPart::Pin(pin) => {
            format!("I could not send the map pin. It is at {}, {}.", pin.latitude, pin.longitude)
        }
    };
    lease.replace_outgoing(message, notice).await
}
