//! Making text of a message's parts, which is all that the responder reads.
//!
//! A part that cannot be made out costs nothing else. The rider is told why, and the model is told
//! that it was there.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use serde_json::json;

use super::Worker;
use crate::companion::{
    channel::Channel,
    live_event::LiveEvent,
    media::{DownloadError, MAX_FILE_BYTES, MediaFile, media_type_of, plain_name},
    message::{MapPin, MediaReference, MessagePart},
    model::tokens,
    senses::{SenseError, seconds_of},
    servers::McpConnection,
    span::Span,
    threads::Turn,
};

const DOWNLOAD_RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(2);
const MAX_RECORDING_SECONDS: u64 = 300;
const MAX_MEDIA_PER_MESSAGE: usize = 4;
const MAX_QUOTE_TOKENS: usize = 600;
const MAX_TEXT_FILE_TOKENS: usize = 4_000;
const NOTHING_READABLE: &str = "I could not read that message. Please send it as text.";

/// Why a part could not be made out.
pub(super) enum PerceptionError {
    Unsupported,
    SenseIsOff,
    TooMany,
    TooLarge,
    TooLong,
    NoWords,
    Failed,
}

impl<C: Channel> Worker<'_, C> {
    /// If not, no model will be asked about the message.
    pub(super) fn can_make_out(&self, parts: &[MessagePart]) -> bool {
        let senses = &self.companion.senses;
        parts.iter().any(|part| match part {
            MessagePart::Text { text }
            | MessagePart::Transcript { text }
            | MessagePart::Quote { text } => !text.trim().is_empty(),
            MessagePart::Location(_) | MessagePart::EarlierPosts { .. } => true,
            MessagePart::Audio(_) => senses.hearing.is_some(),
            MessagePart::Image(_) => senses.seeing.is_some(),
            MessagePart::File(reference) => is_text_file(reference),
            MessagePart::Video(_) => false,
        })
    }

    /// `None` if nothing could be made out, and then the turn has been answered.
    ///
    /// A transcript becomes the rider's own words. The references to media are dropped, as they
    /// would fetch the files for as long as the turn is kept.
    pub(super) async fn perceive(
        &self,
        turn: &mut Turn,
        service: &McpConnection,
        span: &Span,
    ) -> Option<String> {
        let caption = turn.own_words();
        let mut lines = Vec::new();
        // These come last, so that they are what is cut in a small window.
        let mut text_files = Vec::new();
        let mut has_content = false;
        let mut media_count = 0;
        for part in std::mem::take(&mut turn.parts) {
            if let Some(line) = line_of_words(&part) {
                if !line.is_empty() {
                    has_content = true;
                    lines.push(line);
                }
                turn.parts.push(part);
                continue;
            }
            media_count += 1;
            let perceived = match &part {
                _ if media_count > MAX_MEDIA_PER_MESSAGE => Err(PerceptionError::TooMany),
                MessagePart::Audio(reference) => self.hear(reference, service, span).await,
                MessagePart::Image(reference) => self.see(reference, &caption, span).await,
                MessagePart::File(reference) => self.read(reference).await,
                _ => Err(PerceptionError::Unsupported),
            };
            has_content |= perceived.is_ok();
            match (perceived, &part) {
                (Ok(words), MessagePart::Audio(reference)) => {
                    let heard = reference.heard_as(words);
                    lines.extend(line_of_words(&heard));
                    turn.parts.push(heard);
                }
                (Ok(text), MessagePart::File(_)) => text_files.push(text),
                (Ok(description), _) => lines.push(description),
                (Err(error), _) => {
                    lines.push(line_of_missed(&part));
                    let notice = error.notice(&part);
                    if !turn.progress.notices.contains(&notice) {
                        turn.progress.notices.push(notice);
                    }
                }
            }
        }

        if has_content {
            lines.append(&mut text_files);
            return Some(lines.join("\n"));
        }
        turn.progress.is_answered = true;
        if turn.progress.notices.is_empty() {
            turn.end_with(NOTHING_READABLE);
        }
        None
    }

    pub(super) async fn hear(
        &self,
        reference: &MediaReference,
        service: &McpConnection,
        span: &Span,
    ) -> Result<String, PerceptionError> {
        let hearing = self.companion.senses.hearing.as_ref().ok_or(PerceptionError::SenseIsOff)?;
        if reference.seconds.is_some_and(|seconds| u64::from(seconds) > MAX_RECORDING_SECONDS) {
            return Err(PerceptionError::TooLong);
        }
        let (recording, tricks) =
            tokio::join!(self.download(reference, "audio/ogg"), service.listed_trick_names(span));
        let recording = recording?;
        if seconds_of(&recording.bytes, reference.seconds) > MAX_RECORDING_SECONDS {
            return Err(PerceptionError::TooLong);
        }
        match hearing.transcribe(recording, &tricks, span).await {
            Ok(words) if words.is_empty() => Err(PerceptionError::NoWords),
            Ok(words) => Ok(words),
            Err(error) => Err(self.report(&error)),
        }
    }

    async fn see(
        &self,
        reference: &MediaReference,
        caption: &str,
        span: &Span,
    ) -> Result<String, PerceptionError> {
        let seeing = self.companion.senses.seeing.as_ref().ok_or(PerceptionError::SenseIsOff)?;
        let picture = self.download(reference, "image/jpeg").await?;
        let described = seeing.describe(&picture, caption, span).await;
        let description = described.map_err(|error| self.report(&error))?;
        Ok(format!("[A picture, which shows: {}]", json!(description)))
    }

    async fn read(&self, reference: &MediaReference) -> Result<String, PerceptionError> {
        if !is_text_file(reference) {
            return Err(PerceptionError::Unsupported);
        }
        let file = self.download(reference, "text/plain").await?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&file.bytes);
        let text = tokens::truncate(&text, MAX_TEXT_FILE_TOKENS);
        Ok(format!("[A file, {}, which holds: {}]", json!(file.name), json!(text)))
    }

    async fn download(
        &self,
        reference: &MediaReference,
        usual_type: &str,
    ) -> Result<MediaFile, PerceptionError> {
        if reference.bytes.is_some_and(|bytes| bytes > MAX_FILE_BYTES as u64) {
            return Err(PerceptionError::TooLarge);
        }
        let attempt = || self.channel.download(reference, MAX_FILE_BYTES);
        let is_transient = |error: &DownloadError| matches!(error, DownloadError::Transient { .. });
        let bytes = match attempt.retry(DOWNLOAD_RETRIES).when(is_transient).await {
            Ok(bytes) => bytes,
            Err(DownloadError::TooLarge) => return Err(PerceptionError::TooLarge),
            Err(DownloadError::Transient { cause } | DownloadError::Unavailable { cause }) => {
                let summary = format!("a file could not be had from {} ({cause})", C::TITLE);
                self.channel.show(LiveEvent::Warning { summary: &summary, detail: "" });
                return Err(PerceptionError::Failed);
            }
        };
        let name = reference.name.as_deref();
        let unnamed_type = name.is_none().then_some(usual_type);
        Ok(MediaFile::new(name, reference.media_type.as_deref().or(unnamed_type), bytes))
    }

    fn report(&self, error: &SenseError) -> PerceptionError {
        self.channel.show(error.warning());
        PerceptionError::Failed
    }
}

impl PerceptionError {
    fn notice(&self, part: &MessagePart) -> String {
        let missed = match part {
            MessagePart::Audio(_) => "hear your voice note",
            MessagePart::Image(_) => "see your picture",
            MessagePart::Video(_) => "watch your video",
            _ => "open your file",
        };
        let reason = match self {
            Self::Unsupported if matches!(part, MessagePart::Video(_)) => {
                "I can read only its caption".to_owned()
            }
            Self::Unsupported => "I can open only text, pictures and recordings".to_owned(),
            Self::SenseIsOff => "that is not turned on here, so please send text".to_owned(),
            Self::TooMany => format!("I take at most {MAX_MEDIA_PER_MESSAGE} files in a message"),
            Self::TooLarge => format!("it is too large, at over {} MB", MAX_FILE_BYTES >> 20),
            Self::TooLong => {
                format!("it is too long, at over {} minutes", MAX_RECORDING_SECONDS / 60)
            }
            Self::NoWords => "I made out no words in it".to_owned(),
            Self::Failed => "something went wrong, so please try again or send text".to_owned(),
        };
        format!("I could not {missed}: {reason}.")
    }
}

/// `None` for a medium. Other people's words are JSON, so that where they end is beyond doubt.
fn line_of_words(part: &MessagePart) -> Option<String> {
    match part {
        MessagePart::Text { text } | MessagePart::Transcript { text } => {
            Some(text.trim().to_owned())
        }
        MessagePart::Quote { text } => {
            let quoted = json!(tokens::truncate(text, MAX_QUOTE_TOKENS));
            Some(format!("[In reply to, or forwarding: {quoted}]"))
        }
        MessagePart::EarlierPosts { posts } => {
            Some(format!("[The posts above this one, the nearest first: {}]", json!(posts)))
        }
        MessagePart::Location(MapPin { latitude, longitude, name, address }) => {
            let mut line = format!("[A map pin at latitude {latitude}, longitude {longitude}");
            for label in name.iter().chain(address) {
                line += &format!(", {}", json!(label));
            }
            Some(line + "]")
        }
        _ => None,
    }
}

fn line_of_missed(part: &MessagePart) -> String {
    match part {
        MessagePart::Audio(_) => "[A recording, which you cannot hear]".to_owned(),
        MessagePart::Image(_) => "[A picture, which you cannot see]".to_owned(),
        MessagePart::Video(_) => "[A video, which you cannot watch]".to_owned(),
        MessagePart::File(MediaReference { name: Some(name), .. }) => {
            format!("[A file, {}, which you cannot open]", json!(plain_name(name)))
        }
        _ => "[A file, which you cannot open]".to_owned(),
    }
}

fn is_text_file(reference: &MediaReference) -> bool {
    let media_type = media_type_of(reference.name.as_deref(), reference.media_type.as_deref());
    media_type.starts_with("text/") || media_type == "application/json"
}
