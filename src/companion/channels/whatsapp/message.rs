//! Reading the content of one WhatsApp message as typed parts.

use serde::Deserialize;

use crate::companion::{
    channels::lossy_text::LossyText,
    message::{MapPin, MediaReference, MessagePart},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WebhookContent {
    context: MessageContext,
    text: Option<TextBody>,
    image: Option<WhatsAppFile>,
    sticker: Option<WhatsAppFile>,
    audio: Option<WhatsAppFile>,
    video: Option<WhatsAppFile>,
    document: Option<WhatsAppFile>,
    location: Option<WhatsAppLocation>,
    contacts: Vec<ContactCard>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MessageContext {
    /// That of the message that this one quotes.
    id: Option<String>,
    forwarded: bool,
    frequently_forwarded: bool,
}

#[derive(Deserialize)]
struct TextBody {
    body: LossyText,
}

#[derive(Deserialize)]
struct WhatsAppFile {
    id: String,
    mime_type: Option<String>,
    filename: Option<LossyText>,
    caption: Option<LossyText>,
}

#[derive(Deserialize)]
struct WhatsAppLocation {
    latitude: f64,
    longitude: f64,
    name: Option<LossyText>,
    address: Option<LossyText>,
}

/// Its phone numbers are someone else's, and are not read.
#[derive(Deserialize)]
struct ContactCard {
    name: ContactName,
}

#[derive(Deserialize)]
struct ContactName {
    formatted_name: LossyText,
}

impl WebhookContent {
    pub fn quoted_message_id(&self) -> Option<&str> {
        self.context.id.as_deref()
    }

    pub fn into_parts(self) -> Vec<MessagePart> {
        let mut parts = Vec::new();
        let is_forwarded = self.context.forwarded || self.context.frequently_forwarded;
        let mut words = self.text.map(|text| text.body);
        let mut add_file = |file: Option<WhatsAppFile>, part: fn(MediaReference) -> MessagePart| {
            if let Some(WhatsAppFile { id, mime_type, filename, caption }) = file {
                let name = filename.map(|name| name.text);
                parts.push(part(MediaReference {
                    id,
                    media_type: mime_type,
                    name,
                    is_forwarded,
                    ..Default::default()
                }));
                words = caption;
            }
        };
        add_file(self.image.or(self.sticker), MessagePart::Image);
        add_file(self.audio, MessagePart::Audio);
        add_file(self.video, MessagePart::Video);
        add_file(self.document, MessagePart::for_file);

        if let Some(WhatsAppLocation { latitude, longitude, name, address }) = self.location {
            let (name, address) = (name.map(|it| it.text), address.map(|it| it.text));
            parts.push(MessagePart::Location(MapPin { latitude, longitude, name, address }));
        }
        if !self.contacts.is_empty() {
            let names = self.contacts.into_iter().map(|card| card.name.formatted_name.text);
            let text = format!("The contact cards of {}", Vec::from_iter(names).join(", "));
            parts.push(MessagePart::Quote { text });
        }
        if let Some(LossyText { text }) = words {
            // Someone else's words must give no facts, run no command and allow no call.
            parts.push(if is_forwarded {
                MessagePart::Quote { text }
            } else {
                MessagePart::text(text)
            });
        }
        parts
    }
}
