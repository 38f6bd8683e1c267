//! Reading one of Telegram's updates as a message with typed parts.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::companion::{
    channels::lossy_text::LossyText,
    message::{IncomingMessage, MapPin, MediaReference, MessagePart},
};

#[derive(Deserialize)]
struct UpdateId {
    update_id: i64,
}

#[derive(Deserialize)]
struct TelegramUpdate<M> {
    message: M,
}

#[derive(Deserialize)]
struct MessageHeader {
    chat: TelegramChat,
}

#[derive(Deserialize)]
struct TelegramChat {
    id: i64,
    r#type: String,
}

#[derive(Deserialize)]
struct MessageContent {
    text: Option<LossyText>,
    caption: Option<LossyText>,
    /// The same picture in several sizes, the largest last.
    #[serde(default)]
    photo: Vec<TelegramFile>,
    voice: Option<TelegramFile>,
    audio: Option<TelegramFile>,
    video: Option<TelegramFile>,
    video_note: Option<TelegramFile>,
    document: Option<TelegramFile>,
    sticker: Option<TelegramSticker>,
    location: Option<TelegramLocation>,
    venue: Option<TelegramVenue>,
    reply_to_message: Option<QuotedMessage>,
    /// The stretch of that message that the sender picked out.
    quote: Option<QuotedMessage>,
    forward_origin: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct QuotedMessage {
    text: Option<LossyText>,
    caption: Option<LossyText>,
    location: Option<TelegramLocation>,
    venue: Option<TelegramVenue>,
}

#[derive(Deserialize)]
struct TelegramFile {
    file_id: String,
    mime_type: Option<String>,
    file_name: Option<LossyText>,
    file_size: Option<u64>,
    duration: Option<u32>,
}

#[derive(Deserialize)]
struct TelegramSticker {
    emoji: Option<LossyText>,
}

#[derive(Deserialize)]
struct TelegramVenue {
    location: TelegramLocation,
    title: LossyText,
    address: Option<LossyText>,
}

#[derive(Deserialize)]
struct TelegramLocation {
    latitude: f64,
    longitude: f64,
}

pub fn id_of(update: &RawValue) -> Option<i64> {
    serde_json::from_str::<UpdateId>(update.get()).ok().map(|update| update.update_id)
}

/// `None` unless the update is a message in a private chat. One whose content cannot be read has no
/// parts, so that its sender is told.
pub fn private_message(
    update: &RawValue,
    delivery_id: String,
    bots_name: Option<&str>,
) -> Option<IncomingMessage> {
    let header: TelegramUpdate<MessageHeader> = serde_json::from_str(update.get()).ok()?;
    let chat = header.message.chat;
    if chat.r#type != "private" {
        return None;
    }
    let content = serde_json::from_str::<TelegramUpdate<MessageContent>>(update.get());
    Some(IncomingMessage {
        person: chat.id.to_string(),
        delivery_id: Some(delivery_id),
        parts: content.map(|update| update.message.into_parts(bots_name)).unwrap_or_default(),
        ..Default::default()
    })
}

impl MessageContent {
    fn into_parts(mut self, bots_name: Option<&str>) -> Vec<MessagePart> {
        let mut parts = Vec::new();
        if let Some(text) = self.quote.or(self.reply_to_message).and_then(QuotedMessage::into_text)
        {
            parts.push(MessagePart::Quote { text });
        }
        if let Some(file) = self.photo.pop() {
            parts.push(MessagePart::Image(file.into()));
        }
        if let Some(file) = self.voice.or(self.audio) {
            let is_forwarded = self.forward_origin.is_some();
            parts.push(MessagePart::Audio(MediaReference { is_forwarded, ..file.into() }));
        }
        if let Some(file) = self.video.or(self.video_note) {
            parts.push(MessagePart::Video(file.into()));
        }
        if let Some(file) = self.document {
            parts.push(MessagePart::for_file(file.into()));
        }
        parts.extend(pin_of(self.venue, self.location).map(MessagePart::Location));

        let emoji = self.sticker.and_then(|sticker| sticker.emoji);
        if let Some(LossyText { text }) = self.text.or(self.caption).or(emoji) {
            // Someone else's words must give no facts, run no command and allow no call.
            parts.push(match self.forward_origin {
                Some(_) => MessagePart::Quote { text },
                None => MessagePart::text(without_bots_name(text, bots_name)),
            });
        }
        parts
    }
}

impl QuotedMessage {
    fn into_text(self) -> Option<String> {
        if let Some(words) = self.text.or(self.caption) {
            return Some(words.text);
        }
        let pin = pin_of(self.venue, self.location)?;
        let name = pin.name.unwrap_or_else(|| "A map pin".to_owned());
        Some(format!("{name}, at latitude {}, longitude {}", pin.latitude, pin.longitude))
    }
}

fn pin_of(venue: Option<TelegramVenue>, location: Option<TelegramLocation>) -> Option<MapPin> {
    let (location, name, address) = match venue {
        Some(venue) => (venue.location, Some(venue.title.text), venue.address),
        None => (location?, None, None),
    };
    let TelegramLocation { latitude, longitude } = location;
    Some(MapPin { latitude, longitude, name, address: address.map(|address| address.text) })
}

/// Makes `/help` of `/help@this_bot`. Until the bot's name is known, any name is taken for it.
fn without_bots_name(text: String, bots_name: Option<&str>) -> String {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let is_ours = |name: &str| bots_name.is_none_or(|ours| ours.eq_ignore_ascii_case(name));
    match word.split_once('@') {
        Some((command, name)) if command.starts_with('/') && is_ours(name) => {
            format!("{command}{rest}")
        }
        _ => text,
    }
}

impl From<TelegramFile> for MediaReference {
    fn from(file: TelegramFile) -> Self {
        Self {
            id: file.file_id,
            media_type: file.mime_type,
            name: file.file_name.map(|name| name.text),
            bytes: file.file_size,
            seconds: file.duration,
            is_forwarded: false,
        }
    }
}
