//! Sending each kind of a reply's parts with the Bot API's method for it.

use reqwest::multipart::Form;
use serde_json::{Value, json};

use super::api::{BotApi, BotApiError};
use crate::companion::{
    channel::OutgoingContent,
    formatting::{StyledRange, TextStyle},
    media::MediaFile,
    message::MapPin,
};

pub async fn send(
    api: &BotApi,
    chat_id: i64,
    content: OutgoingContent<'_>,
) -> Result<(), BotApiError> {
    let form = |field, file: &MediaFile| {
        Form::new().text("chat_id", chat_id.to_string()).part(field, file.form_part())
    };
    match content {
        OutgoingContent::Text { text, styles } => send_text(api, chat_id, text, styles).await,
        OutgoingContent::VoiceNote(file) => api.upload("sendVoice", form("voice", file)).await,
        OutgoingContent::Picture(file) => api.upload("sendPhoto", form("photo", file)).await,
        OutgoingContent::File(file) => api.upload("sendDocument", form("document", file)).await,
        OutgoingContent::Pin(pin) => send_pin(api, chat_id, pin).await,
    }
}

/// With no `parse_mode` the text stays text, and with no preview nobody fetches a link in it.
async fn send_text(
    api: &BotApi,
    chat_id: i64,
    text: &str,
    styles: &[StyledRange],
) -> Result<(), BotApiError> {
    let preview = json!({ "is_disabled": true });
    if !styles.is_empty() {
        let entities: Vec<Value> = styles.iter().map(|styled| entity(text, styled)).collect();
        let body = json!({
            "chat_id": chat_id, "text": text, "entities": entities, "link_preview_options": preview,
        });
        match api.send("sendMessage", &body).await {
            // The words matter more than their styles.
            Err(error) if error.status == Some(400) => {}
            outcome => return outcome,
        }
    }
    let body = json!({ "chat_id": chat_id, "text": text, "link_preview_options": preview });
    api.send("sendMessage", &body).await
}

/// Telegram counts in UTF-16 units.
fn entity(text: &str, styled: &StyledRange) -> Value {
    let units = |start, end| text.get(start..end).unwrap_or_default().encode_utf16().count();
    let (offset, length) = (units(0, styled.start), units(styled.start, styled.end));
    let kind = match &styled.style {
        TextStyle::Bold => "bold",
        TextStyle::Italic => "italic",
        TextStyle::Strikethrough => "strikethrough",
        TextStyle::Code => "code",
        TextStyle::CodeBlock => "pre",
        TextStyle::Link { url } => {
            return json!({ "type": "text_link", "offset": offset, "length": length, "url": url });
        }
    };
    json!({ "type": kind, "offset": offset, "length": length })
}

/// Only a venue shows a name, and a venue must have an address.
async fn send_pin(api: &BotApi, chat_id: i64, pin: &MapPin) -> Result<(), BotApiError> {
    let MapPin { latitude, longitude, name, address } = pin;
    let Some(title) = name else {
        let body = json!({ "chat_id": chat_id, "latitude": latitude, "longitude": longitude });
        return api.send("sendLocation", &body).await;
    };
    let address = address.clone().unwrap_or_else(|| format!("{latitude}, {longitude}"));
    let body = json!({
        "chat_id": chat_id, "latitude": latitude, "longitude": longitude,
        "title": title, "address": address,
    });
    api.send("sendVenue", &body).await
}
