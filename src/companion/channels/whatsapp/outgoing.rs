//! Sending each kind of a reply's parts as the Cloud API's message for it.

use serde_json::{Map, Value, json};

use super::{
    api::{CloudApi, CloudApiError},
    markup::with_markers,
    person::is_phone_number,
};
use crate::companion::{
    channel::OutgoingContent,
    media::MediaFile,
    message::MapPin,
    split::{TextLimit, split_text},
};

pub const MAX_TEXT_UNITS: usize = 4_096;

/// Returns the message's id.
pub async fn send(
    api: &CloudApi,
    person: &str,
    content: OutgoingContent<'_>,
) -> Result<Option<String>, CloudApiError> {
    let send = async |kind: &str, content: Value| {
        let address = if is_phone_number(person) { "to" } else { "recipient" };
        let message = json!({
            "messaging_product": "whatsapp", "recipient_type": "individual",
            address: person, "type": kind, kind: content,
        });
        api.post_message(&message).await
    };
    match content {
        OutgoingContent::Text { text, styles } => {
            let mut message_id = None;
            // It is one message, unless the addresses of many links have made it too long.
            for body in
                split_text(&with_markers(text, styles), TextLimit::Utf16Units(MAX_TEXT_UNITS))
            {
                // With no preview, nobody fetches a link in it.
                message_id = send("text", json!({ "body": body, "preview_url": false })).await?;
            }
            Ok(message_id)
        }
        OutgoingContent::VoiceNote(file) => {
            let id = api.upload(file, "audio/ogg").await?;
            send("audio", json!({ "id": id, "voice": true })).await
        }
        OutgoingContent::Picture(file) => {
            let id = api.upload(file, &file.media_type).await?;
            send("image", json!({ "id": id })).await
        }
        OutgoingContent::File(file) => {
            let id = api.upload(file, document_type(file)).await?;
            send("document", json!({ "id": id, "filename": file.name })).await
        }
        OutgoingContent::Pin(pin) => send("location", location(pin)).await,
    }
}

/// The API takes no CSV or other text under its own type. The file's name still says what it is.
fn document_type(file: &MediaFile) -> &str {
    let is_text = file.media_type.starts_with("text/") || file.media_type == "application/json";
    if is_text { "text/plain" } else { &file.media_type }
}

fn location(pin: &MapPin) -> Value {
    let mut fields = Map::new();
    fields.insert("latitude".into(), pin.latitude.into());
    fields.insert("longitude".into(), pin.longitude.into());
    fields.extend(pin.name.as_deref().map(|name| ("name".into(), name.into())));
    fields.extend(pin.address.as_deref().map(|address| ("address".into(), address.into())));
    fields.into()
}
