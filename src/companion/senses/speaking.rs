//! Speaking: text becomes a voice note in Ogg Opus, through `/audio/speech` or ElevenLabs.

use serde_json::{Value, json};
use url::Url;

use super::endpoint::{SenseEndpoint, SenseError, in_span};
use crate::companion::{media::MediaFile, span::Span};

/// OpenAI's limit for one request.
const MAX_SPOKEN_CHARS: usize = 4_096;

pub struct Speaking {
    pub(super) endpoint: SenseEndpoint,
    pub(super) api: SpeechApi,
    pub(super) voice: String,
}

pub(super) enum SpeechApi {
    OpenAi,
    ElevenLabs,
}

impl Speaking {
    /// Of a long text, only the first sentences are spoken.
    pub async fn speak(&self, text: &str, parent: &Span) -> Result<MediaFile, SenseError> {
        let endpoint = &self.endpoint;
        let (url, body) = self.request(spoken_start(text));
        in_span(parent, "speak", &endpoint.model, async |span| {
            let bytes = endpoint.post(&url, |request| request.json(&body)).await?;
            span.set_count("trickbook.media.bytes", bytes.len());
            // Chat apps play nothing else as a voice note.
            if !bytes.starts_with(b"OggS") {
                return Err(endpoint.error("did not answer with Ogg Opus", ""));
            }
            Ok(MediaFile { name: "voice.ogg".into(), media_type: "audio/ogg".into(), bytes })
        })
        .await
    }

    fn request(&self, text: &str) -> (Url, Value) {
        let Self { endpoint, voice, .. } = self;
        let model = &endpoint.model;
        match self.api {
            SpeechApi::OpenAi => {
                let body = json!({ "model": model, "voice": voice, "input": text, "response_format": "opus" });
                (endpoint.url(&["audio", "speech"]), body)
            }
            SpeechApi::ElevenLabs => {
                let mut url = endpoint.url(&["v1", "text-to-speech", voice]);
                url.query_pairs_mut().append_pair("output_format", "opus_48000_32");
                (url, json!({ "model_id": model, "text": text }))
            }
        }
    }
}

fn spoken_start(text: &str) -> &str {
    let Some((limit, _)) = text.char_indices().nth(MAX_SPOKEN_CHARS) else { return text };
    let fitting = &text[..limit];
    let last_stop = fitting.rfind(['.', '!', '?', '\n']).filter(|stop| *stop > limit / 2);
    last_stop.map_or(fitting, |stop| &fitting[..=stop])
}
