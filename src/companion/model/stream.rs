//! Reading a model's answer as it comes, and passing on the text that the rider may see.

use std::{cell::Cell, pin::pin, time::Duration};

use futures_util::TryStreamExt;
use reqwest::{Response, header::CONTENT_TYPE};
use sse_stream::SseByteStream;
use tokio::time::timeout;

use super::{Completion, ModelError, completion::CompletionBuilder};

/// Text that is held back is shown after all if the model pauses for this long.
const MAX_PAUSE_WHILE_HELD: Duration = Duration::from_millis(700);

/// Whether a model's answers start inside their reasoning, with no opening tag to show it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AnswerOpening {
    #[default]
    NotYetSeen,
    Visible,
    InReasoning,
}

pub async fn read_completion(
    response: Response,
    opening: &Cell<AnswerOpening>,
    show_text: &dyn Fn(&str),
) -> Result<Completion, ModelError> {
    let mut reader = AnswerReader {
        builder: CompletionBuilder::default(),
        opening: opening.get(),
        shown: String::new(),
        show_text,
    };
    let content_type = response.headers().get(CONTENT_TYPE);
    if content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json")) {
        let body = response.text().await.map_err(ModelError::broken_stream)?;
        reader.builder.add_chunk(&body)?;
    } else if let Err(error) = reader.read_events(response).await {
        if reader.opening == AnswerOpening::NotYetSeen {
            reader.show_new_text();
        }
        return Err(error);
    }

    if reader.builder.text.began_in_reasoning {
        opening.set(AnswerOpening::InReasoning);
    } else if opening.get() == AnswerOpening::NotYetSeen {
        opening.set(AnswerOpening::Visible);
    }
    let completion = reader.builder.build()?;
    let rest = completion.text.strip_prefix(&reader.shown).unwrap_or(&completion.text);
    if !rest.is_empty() {
        show_text(rest);
    }
    Ok(completion)
}

struct AnswerReader<'a> {
    builder: CompletionBuilder,
    opening: AnswerOpening,
    shown: String,
    show_text: &'a dyn Fn(&str),
}

impl AnswerReader<'_> {
    async fn read_events(&mut self, response: Response) -> Result<(), ModelError> {
        let mut events = pin!(SseByteStream::new(response.bytes_stream()));
        loop {
            let Ok(event) = timeout(MAX_PAUSE_WHILE_HELD, events.try_next()).await else {
                if self.opening == AnswerOpening::NotYetSeen && self.show_new_text() {
                    self.opening = AnswerOpening::Visible;
                }
                continue;
            };
            let Some(event) = event.map_err(ModelError::broken_stream)? else { break };
            match event.data.as_deref() {
                Some("[DONE]") => return Ok(()),
                Some("") | None => continue,
                Some(chunk) => self.builder.add_chunk(chunk)?,
            }
            if self.opening == AnswerOpening::Visible || self.builder.text.began_in_reasoning {
                self.show_new_text();
            }
        }
        if self.builder.has_finish_reason() {
            return Ok(());
        }
        Err(ModelError::broken_stream(anyhow::anyhow!("the stream ended early")))
    }

    /// Returns whether there was any.
    fn show_new_text(&mut self) -> bool {
        let visible = self.builder.text.visible();
        let new_text = visible.strip_prefix(&self.shown).unwrap_or(visible);
        if new_text.is_empty() {
            return false;
        }
        (self.show_text)(new_text);
        visible.clone_into(&mut self.shown);
        true
    }
}
