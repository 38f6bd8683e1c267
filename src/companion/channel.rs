//! What the worker needs of a place where people talk to the companion.
//!
//! A channel only receives, sends and states its limits. Admission, allowances, order, retries,
//! confirmations and identity are the worker's, and are the same in every channel.

use std::{convert::Infallible, time::Duration};

use futures_util::future::LocalBoxFuture;

use super::{
    formatting::StyledRange,
    live_event::LiveEvent,
    media::{DownloadError, MediaFile},
    message::{MapPin, MediaReference, PublicPost, Reaction, ThreadKey},
    split::TextLimit,
    threads::OutgoingMessage,
};

pub trait Channel {
    /// It is stored in the keys of threads, so it must never change.
    const NAME: &'static str;
    /// What logs call it.
    const TITLE: &'static str;
    /// With a person's id after it, this is their rider id.
    const RIDER_PREFIX: &'static str;
    const LIMITS: ChannelLimits;

    /// Makes one attempt. After a crash, a message that was sent may be given here again.
    ///
    /// Returns the delivery id by which a person may quote it, if the channel quotes by id.
    async fn send(
        &self,
        thread: &ThreadKey,
        message: &OutgoingMessage,
        content: OutgoingContent<'_>,
    ) -> Result<Option<String>, SendError>;

    /// As [`Self::send`], for a reaction to the post that is being answered.
    async fn react(&self, _message: &OutgoingMessage, _kind: Reaction) -> Result<(), SendError> {
        Err(SendError::Rejected { cause: "this channel takes no reactions".into() })
    }

    fn post_search(&self) -> Option<&dyn PostSearch> {
        None
    }

    /// A bot's dry run sends nothing to its channel, writes with no tool, and keeps no thread.
    fn is_dry_run(&self) -> bool {
        false
    }

    /// Makes one attempt at the bytes of a file that a person has sent.
    async fn download(
        &self,
        _reference: &MediaReference,
        _max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        Err(DownloadError::Unavailable { cause: "this channel takes no files".into() })
    }

    /// Runs while a reply is being made, and is dropped when it is ready.
    async fn show_typing(&self, _thread: &ThreadKey, _reply_to: Option<&str>) -> Infallible {
        std::future::pending().await
    }

    /// Tells of a turn as it goes. Nothing here is stored, so a channel may ignore it.
    fn show(&self, event: LiveEvent<'_>) {
        if let LiveEvent::Warning { summary, .. } = event {
            tracing::warn!("{summary}");
        }
    }
}

/// Finds what anyone has posted in a public channel.
pub trait PostSearch {
    /// The error is a cause, which the model is told.
    fn search<'a>(&'a self, query: &'a str) -> LocalBoxFuture<'a, Result<Vec<PublicPost>, String>>;
}

/// One message to send. A channel is given only what its [`ChannelLimits`] allow.
#[derive(Clone, Copy)]
pub enum OutgoingContent<'a> {
    Text {
        text: &'a str,
        styles: &'a [StyledRange],
    },
    /// It is Ogg Opus.
    VoiceNote(&'a MediaFile),
    /// It is a PNG or a JPEG.
    Picture(&'a MediaFile),
    File(&'a MediaFile),
    Pin(&'a MapPin),
}

pub struct ChannelLimits {
    /// The length of one message. A longer reply is split.
    pub max_text: TextLimit,
    /// It shows [`LiveEvent::Text`], so the model's words are not sent again through the outbox.
    pub shows_live_text: bool,
    /// It shows styles, so the model may write Markdown.
    pub shows_formatting: bool,
    pub media: MediaLimits,
    /// What follows a question that needs a yes or a no.
    pub how_to_confirm: &'static str,
    /// Silence for this long is a no.
    pub time_to_confirm: Option<Duration>,
}

/// What a channel can send besides text. A size is the largest that it takes, if it takes any.
#[derive(Clone, Copy)]
pub struct MediaLimits {
    pub voice_note_bytes: Option<usize>,
    pub picture_bytes: Option<usize>,
    pub file_bytes: Option<usize>,
    pub sends_pins: bool,
    pub sends_reactions: bool,
}

/// A cause is logged, so it must hold neither a secret nor anyone's words.
pub enum SendError {
    /// The message is tried again, no sooner than after `wait`.
    Transient { cause: String, wait: Duration },
    /// It will never be taken, as when the person has blocked the bot. If it is text, the rest of
    /// the reply goes too.
    Rejected { cause: String },
}
