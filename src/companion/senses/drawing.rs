//! Drawing: a description becomes a picture, through `/images/generations`.

use std::cell::Cell;

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::endpoint::{SenseEndpoint, SenseError, in_span};
use crate::companion::{
    media::{MediaFile, extension_of, picture_type},
    span::Span,
};

/// The lowest limit among OpenAI's models.
const MAX_PROMPT_CHARS: usize = 1_000;

pub struct Drawing {
    endpoint: SenseEndpoint,
    /// Some models give an address unless they are asked for Base64. Others always give Base64,
    /// and refuse to be asked.
    asks_for_base64: Cell<bool>,
}

#[derive(Deserialize)]
struct GeneratedImages {
    data: Vec<GeneratedImage>,
}

#[derive(Deserialize)]
struct GeneratedImage {
    b64_json: Option<String>,
    url: Option<String>,
}

impl Drawing {
    pub(super) fn new(endpoint: SenseEndpoint) -> Self {
        let asks_for_base64 = Cell::new(!endpoint.model.contains("gpt-image"));
        Self { endpoint, asks_for_base64 }
    }

    /// The picture is a PNG or a JPEG.
    pub async fn draw(&self, description: &str, parent: &Span) -> Result<MediaFile, SenseError> {
        let prompt: String = description.chars().take(MAX_PROMPT_CHARS).collect();
        in_span(parent, "draw", &self.endpoint.model, async |span| {
            let answer = self.generate(&prompt).await?;
            let bytes = self.picture_in(&answer).await?;
            span.set_count("trickbook.media.bytes", bytes.len());
            let Some(media_type) = picture_type(&bytes) else {
                return Err(self.endpoint.error("gave neither a PNG nor a JPEG", ""));
            };
            let name = format!("picture.{}", extension_of(media_type));
            Ok(MediaFile { name, media_type: media_type.to_owned(), bytes })
        })
        .await
    }

    async fn generate(&self, prompt: &str) -> Result<Vec<u8>, SenseError> {
        let endpoint = &self.endpoint;
        let url = endpoint.url(&["images", "generations"]);
        if self.asks_for_base64.get() {
            let body =
                json!({ "model": endpoint.model, "prompt": prompt, "response_format": "b64_json" });
            match endpoint.post(&url, |request| request.json(&body)).await {
                Err(error) if refuses_response_format(&error) => self.asks_for_base64.set(false),
                outcome => return outcome,
            }
        }
        let body = json!({ "model": endpoint.model, "prompt": prompt });
        endpoint.post(&url, |request| request.json(&body)).await
    }

    async fn picture_in(&self, answer: &[u8]) -> Result<Vec<u8>, SenseError> {
        let no_picture =
            || self.endpoint.error("gave no picture", &String::from_utf8_lossy(answer));
        let images: GeneratedImages = serde_json::from_slice(answer).map_err(|_| no_picture())?;
        let image = images.data.first().ok_or_else(no_picture)?;
        let url = image.url.as_deref().filter(|url| !url.is_empty());
        let in_data_url = url.and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
        let base64 = image.b64_json.as_deref().filter(|base64| !base64.is_empty());
        match (base64.or(in_data_url.map(|(_, base64)| base64)), url) {
            (Some(base64), _) => BASE64_STANDARD.decode(base64).map_err(|_| no_picture()),
            (None, Some(url)) => self.endpoint.get_from_own_server(url).await,
            (None, None) => Err(no_picture()),
        }
    }
}

fn refuses_response_format(error: &SenseError) -> bool {
    let is_about_request =
        matches!(error.status, Some(StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY));
    is_about_request && error.detail.contains("response_format")
}
