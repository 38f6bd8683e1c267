//! Hearing: a recording becomes its words, through `/audio/transcriptions`.

use reqwest::multipart::Form;
use serde::Deserialize;

use super::endpoint::{SenseEndpoint, SenseError, in_span};
use crate::companion::{
    media::{MediaFile, extension_of},
    model::tokens,
    span::Span,
};

/// Names that speech models misspell unless they have just read them.
const COMMON_TRICKS: &str = "ollie, nollie, fakie, kickflip, heelflip, pop shove-it, varial flip, \
    tre flip, hardflip, bigspin, frontside 180, backside 50-50, 5-0, boardslide, noseslide, \
    crooked grind, feeble, nose manual, indy, stalefish, tailwhip, barspin";
/// Whisper reads only the last 224 tokens of a hint.
const MAX_HINT_TOKENS: usize = 200;
const OPUS_SAMPLES_PER_SECOND: u64 = 48_000;
/// 128 kbit/s, at which phones save MP3 and AAC.
const USUAL_BYTES_PER_SECOND: u64 = 16_000;

pub struct Hearing {
    pub(super) endpoint: SenseEndpoint,
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
}

impl Hearing {
    /// The words are empty if nothing was said.
    pub async fn transcribe(
        &self,
        mut recording: MediaFile,
        riders_tricks: &[String],
        parent: &Span,
    ) -> Result<String, SenseError> {
        let endpoint = &self.endpoint;
        recording.name = format!("recording.{}", extension_of(&recording.media_type));
        let hint = hint(riders_tricks);
        let form = || {
            Form::new()
                .text("model", endpoint.model.clone())
                .text("prompt", hint.clone())
                .part("file", recording.form_part())
        };
        let url = endpoint.url(&["audio", "transcriptions"]);
        in_span(parent, "hear", &endpoint.model, async |span| {
            span.set_count("trickbook.media.bytes", recording.bytes.len());
            let body = endpoint.post(&url, |request| request.multipart(form())).await?;
            // whisper.cpp reports an error with 200.
            let Ok(Transcription { text }) = serde_json::from_slice(&body) else {
                return Err(endpoint.error("gave no transcript", &String::from_utf8_lossy(&body)));
            };
            Ok(spoken_words(&text))
        })
        .await
    }
}

fn hint(riders_tricks: &[String]) -> String {
    let mut hint = COMMON_TRICKS.to_owned();
    for name in riders_tricks {
        let is_new = !hint.to_lowercase().contains(&name.to_lowercase());
        if is_new && tokens::count(&hint) + tokens::count(name) < MAX_HINT_TOKENS {
            hint = format!("{hint}, {name}");
        }
    }
    hint + "."
}

/// Whisper writes what is not speech in brackets, such as `[BLANK_AUDIO]` or `(wind blowing)`.
fn spoken_words(transcript: &str) -> String {
    let mut words = Vec::new();
    for line in transcript.lines().map(str::trim) {
        let inner = line.strip_prefix(['[', '(']).and_then(|rest| rest.strip_suffix([']', ')']));
        let is_noise = inner.is_some_and(|inner| !inner.contains([']', ')']));
        if !is_noise {
            words.extend(line.split_whitespace());
        }
    }
    words.join(" ")
}

/// The length of a recording: as Ogg Opus or WAV records it, or else as stated, or else by its size.
pub fn seconds_of(bytes: &[u8], stated: Option<u32>) -> u64 {
    let recorded = opus_seconds(bytes).or_else(|| wav_seconds(bytes));
    recorded.or(stated.map(u64::from)).unwrap_or(bytes.len() as u64 / USUAL_BYTES_PER_SECOND)
}

/// The header of the last page counts the samples so far (RFC 7845, section 4).
fn opus_seconds(bytes: &[u8]) -> Option<u64> {
    if !bytes.starts_with(b"OggS") || bytes.get(28..36)? != b"OpusHead" {
        return None;
    }
    let last_page = bytes.windows(5).rposition(|window| window == b"OggS\0")?;
    let samples = i64::from_le_bytes(*bytes.get(last_page + 6..)?.first_chunk()?);
    Some(u64::try_from(samples).ok()? / OPUS_SAMPLES_PER_SECOND)
}

fn wav_seconds(bytes: &[u8]) -> Option<u64> {
    if bytes.get(8..16)? != b"WAVEfmt " {
        return None;
    }
    let bytes_per_second = u32::from_le_bytes(*bytes.get(28..)?.first_chunk()?);
    (bytes.len() as u64).checked_div(bytes_per_second.into())
}
