//! Making a finished turn into the messages that its channel can take.

use anyhow::Result;

use super::Worker;
use crate::companion::{
    channel::Channel,
    formatting::FormattedText,
    live_event::LiveEvent,
    message::{ReplyPart, ThreadKey, has_transcript},
    span::Span,
    split::split_text,
    threads::{Lease, Turn, join_paragraphs},
};

/// A stranger must not be able to have the companion flood a thread.
const MAX_PUBLIC_MESSAGES: usize = 20;

impl<C: Channel> Worker<'_, C> {
    /// Speaks the model's words, if the turn calls for that. If it fails, they only go as text.
    pub(super) async fn add_voice_note(
        &self,
        lease: &Lease<'_>,
        turn: &mut Turn,
        span: &Span,
    ) -> Result<()> {
        let speaking = self.companion.senses.speaking.as_ref();
        let (Some(speaking), Some(max_bytes)) = (speaking, C::LIMITS.media.voice_note_bytes) else {
            return Ok(());
        };
        let is_spoken = turn.progress.asked_for_voice || has_transcript(&turn.parts);
        if !is_spoken || turn.progress.has_failed {
            return Ok(());
        }
        let words = formatted_words(turn).text;
        if words.is_empty() {
            return Ok(());
        }
        match speaking.speak(&words, span).await {
            Ok(voice_note) if voice_note.bytes.len() <= max_bytes => {
                let handle = lease.store_file(format!("{}-voice", turn.key), voice_note).await?;
                turn.progress.attachments.insert(0, ReplyPart::VoiceNote(handle));
            }
            Ok(_) => {
                let summary = "a voice note was too large to send";
                self.channel.show(LiveEvent::Warning { summary, detail: "" });
            }
            Err(error) => self.channel.show(error.warning()),
        }
        Ok(())
    }
}

/// The words come first, so that no medium can hold them up.
pub(super) fn reply_parts<C: Channel>(thread: &ThreadKey, turn: &Turn) -> Vec<ReplyPart> {
    let mut words = if C::LIMITS.shows_live_text {
        FormattedText::default()
    } else if C::LIMITS.shows_formatting {
        formatted_words(turn)
    } else {
        FormattedText { text: models_words(turn), styles: Vec::new() }
    };
    // The host's own words may quote a rider, and are never taken for Markdown.
    words.text += "\n\n";
    words.text += &join_paragraphs(&turn.progress.notices);

    let mut parts = text_parts::<C>(&words);
    if thread.is_public() && parts.len() > MAX_PUBLIC_MESSAGES {
        parts.truncate(MAX_PUBLIC_MESSAGES - 1);
        parts.push(ReplyPart::text("[That was too long to post in full.]"));
    }
    parts.extend(turn.progress.attachments.iter().cloned());
    parts
}

pub(super) fn text_parts<C: Channel>(words: &FormattedText) -> Vec<ReplyPart> {
    let mut parts = Vec::new();
    let mut end = 0;
    for text in split_text(&words.text, C::LIMITS.max_text) {
        let start = end + words.text[end..].find(text).unwrap_or_default();
        end = start + text.len();
        parts.push(ReplyPart::Text {
            text: text.to_owned(),
            styles: words.styles_within(start..end),
        });
    }
    parts
}

fn models_words(turn: &Turn) -> String {
    join_paragraphs(turn.progress.rounds.iter().map(|round| &round.text))
}

fn formatted_words(turn: &Turn) -> FormattedText {
    // The service's results hold what riders have written. Only other servers' tools have `__`.
    let of_service = turn.steps().filter(|step| !step.call.name.contains("__"));
    let mut riders_texts = vec![turn.request()];
    riders_texts.extend(of_service.filter_map(|step| step.result.as_deref()));
    FormattedText::from_markdown(&models_words(turn), &riders_texts)
}
