//! Seeing: a picture becomes a description, through a chat model that takes `image_url`.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tokio::time::timeout;

use super::endpoint::{SenseError, in_span};
use crate::companion::{
    media::MediaFile,
    model::{ChatModel, ChatRequest, tokens},
    span::Span,
};

pub(super) const SETTINGS: &str = "COMPANION_VISION";
const INSTRUCTION: &str = "Describe this picture in a few sentences. Name any trick, board, \
    obstacle or place, and copy any writing in it.";
const MAX_CAPTION_TOKENS: usize = 200;
const MAX_DESCRIPTION_TOKENS: usize = 400;

pub struct Seeing {
    pub(super) model: ChatModel,
    /// For all attempts together.
    pub(super) timeout: Duration,
}

impl Seeing {
    /// The caption tells the model what to look for.
    pub async fn describe(
        &self,
        picture: &MediaFile,
        caption: &str,
        parent: &Span,
    ) -> Result<String, SenseError> {
        let request = request_for(picture, caption);
        in_span(parent, "see", &self.model.name, async |span| {
            span.set_count("trickbook.media.bytes", picture.bytes.len());
            let failure =
                |what_happened, detail: &str| SenseError::new(SETTINGS, what_happened, detail);
            let completion =
                match timeout(self.timeout, self.model.complete(&request, span, &|_| {})).await {
                    Ok(Ok(completion)) => completion,
                    Ok(Err(error)) => return Err(failure("refused or failed", &error.detail)),
                    Err(_) => return Err(failure("did not answer", "it took too long")),
                };
            match completion.text.trim() {
                "" => Err(failure("gave no description", "")),
                description => Ok(tokens::truncate(description, MAX_DESCRIPTION_TOKENS)),
            }
        })
        .await
    }
}

/// The picture goes as data, since a channel's address for it may hold the channel's token.
fn request_for(picture: &MediaFile, caption: &str) -> ChatRequest {
    let mut instruction = INSTRUCTION.to_owned();
    if !caption.is_empty() {
        let caption = json!(tokens::truncate(caption, MAX_CAPTION_TOKENS));
        instruction += &format!(" Its sender wrote: {caption}");
    }
    let url =
        format!("data:{};base64,{}", picture.media_type, BASE64_STANDARD.encode(&picture.bytes));
    let content = json!([
        { "type": "text", "text": instruction },
        { "type": "image_url", "image_url": { "url": url } },
    ]);
    let messages = vec![json!({ "role": "user", "content": content })];
    ChatRequest { messages, ..ChatRequest::default() }
}
