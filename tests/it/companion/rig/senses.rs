//! OpenAI's APIs for transcription, speech, vision and images, and ElevenLabs' for speech.
//!
//! Its media have real headers, and words in place of sound or pixels. So it "hears" the words of a
//! [`voice_note`], and what it speaks or draws can be read back with [`words_in`].

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};

use super::form::parse_form;
use crate::support::{Value, json};

const START_OF_WORDS: &str = "words:";

pub fn voice_note(words: &str, seconds: u64) -> Vec<u8> {
    let page = |samples: u64| [b"OggS\0\0".as_slice(), &samples.to_le_bytes(), &[0; 14]].concat();
    let (first, last) = (page(0), page(seconds * 48_000));
    [&first, b"OpusHead".as_slice(), &last, START_OF_WORDS.as_bytes(), words.as_bytes()].concat()
}

pub fn picture(words: &str) -> Vec<u8> {
    [b"\x89PNG\r\n\x1a\n", START_OF_WORDS.as_bytes(), words.as_bytes()].concat()
}

pub fn words_in(medium: &[u8]) -> String {
    String::from_utf8_lossy(medium).split_once(START_OF_WORDS).unwrap().1.to_owned()
}

#[derive(Clone)]
pub struct SenseRequest {
    /// With its query.
    pub path: String,
    /// That of either provider, or empty.
    pub key: String,
    /// A form's fields are given as JSON, and its file as its name.
    pub body: Value,
}

#[derive(Default)]
struct Provider {
    requests: Vec<SenseRequest>,
    fixed_answer: Option<(u16, String)>,
}

pub struct SenseApi {
    pub origin: String,
    url: String,
    state: Arc<Mutex<Provider>>,
}

impl SenseApi {
    pub async fn start() -> Self {
        let state = Arc::<Mutex<Provider>>::default();
        let router = Router::new().fallback(answer).layer(DefaultBodyLimit::disable());
        let origin = super::serve(router.with_state(state.clone())).await;
        Self { url: format!("{origin}/v1"), origin, state }
    }

    /// They turn on all four senses.
    pub fn settings(&self) -> Vec<(&str, &str)> {
        vec![
            ("COMPANION_STT_MODEL", "whisper-1"),
            ("COMPANION_STT_URL", &self.url),
            ("COMPANION_TTS_MODEL", "tts-1"),
            ("COMPANION_TTS_URL", &self.url),
            ("COMPANION_VISION_MODEL", "eyes"),
            ("COMPANION_VISION_URL", &self.url),
            ("COMPANION_IMAGE_MODEL", "gpt-image-1"),
            ("COMPANION_IMAGE_URL", &self.url),
        ]
    }

    /// From now on every POST gets this. The body of a redirect is where it leads.
    pub fn always_answers(&self, status: u16, body: impl ToString) {
        self.state.lock().unwrap().fixed_answer = Some((status, body.to_string()));
    }

    pub fn requests(&self, part_of_path: &str) -> Vec<SenseRequest> {
        let requests = self.state.lock().unwrap().requests.clone();
        requests.into_iter().filter(|request| request.path.contains(part_of_path)).collect()
    }
}

async fn answer(
    State(state): State<Arc<Mutex<Provider>>>,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let form = parse_form(&headers, &bytes);
    let body: Value = match &form {
        Some(form) => form
            .iter()
            .map(|(name, field)| (name, field.file_name.clone().unwrap_or_else(|| field.text())))
            .collect(),
        None => serde_json::from_slice(&bytes).unwrap_or_default(),
    };
    let key = headers.get("authorization").or(headers.get("xi-api-key"));
    let key = key.map_or("", |key| key.to_str().unwrap()).to_owned();
    let mut state = state.lock().unwrap();
    state.requests.push(SenseRequest { path: uri.to_string(), key, body: body.clone() });

    if uri.path() == "/drawn.png" {
        return picture("fetched").into_response();
    }
    match state.fixed_answer.clone() {
        Some((307, address)) => {
            (StatusCode::TEMPORARY_REDIRECT, [("location", address)]).into_response()
        }
        Some((status, text)) => {
            (StatusCode::from_u16(status).unwrap(), [("content-type", "application/json")], text)
                .into_response()
        }
        None => {
            let recording = form.and_then(|mut form| form.remove("file")).unwrap_or_default();
            let answer = by_the_rules(&uri, &body, &recording.bytes);
            answer.unwrap_or_else(|refusal| (StatusCode::BAD_REQUEST, refusal).into_response())
        }
    }
}

fn by_the_rules(uri: &Uri, body: &Value, recording: &[u8]) -> Result<Response, &'static str> {
    let text = |field: &str| body[field].as_str().ok_or("a field is missing");
    let json = |value: Value| Ok(Json(value).into_response());
    match uri.path() {
        "/v1/audio/transcriptions" => {
            let extension = text("model").and(text("file"))?.rsplit('.').next().unwrap();
            if !["flac", "m4a", "mp3", "mp4", "ogg", "wav", "webm"].contains(&extension) {
                return Err("Invalid file format");
            }
            json(json!({ "text": format!(" {}\n", words_in(recording)) }))
        }
        "/v1/audio/speech" => match text("model").and(text("voice")).and(text("input"))? {
            input if input.chars().count() > 4_096 => Err("input is too long"),
            input if body["response_format"] == "opus" => Ok(voice_note(input, 3).into_response()),
            _ => Ok("ID3".into_response()),
        },
        path if path.starts_with("/v1/text-to-speech/") => match uri.query() {
            Some("output_format=opus_48000_32") => Ok(voice_note(text("text")?, 3).into_response()),
            _ => Ok("ID3".into_response()),
        },
        "/v1/chat/completions" => {
            let url = body["messages"][0]["content"][1]["image_url"]["url"].as_str().unwrap();
            let base64 = url.strip_prefix("data:image/png;base64,").ok_or("not an image")?;
            let content = words_in(&BASE64_STANDARD.decode(base64).unwrap());
            json(json!({ "choices": [{ "message": { "content": content } }] }))
        }
        "/v1/images/generations" => match (text("model")?, body.get("response_format")) {
            ("dall-e-3", None) => json(json!({ "data": [{ "url": "/drawn.png" }] })),
            ("gpt-image-1" | "an-alias", Some(_)) => Err("Unknown parameter: 'response_format'."),
            _ => {
                let base64 = BASE64_STANDARD.encode(picture(text("prompt")?));
                json(json!({ "data": [{ "b64_json": base64 }] }))
            }
        },
        _ => Ok(StatusCode::NOT_FOUND.into_response()),
    }
}
