//! What people and the companion send each other, in terms that belong to no channel.

use serde::{Deserialize, Serialize};

use super::{formatting::StyledRange, media::media_type_of};

/// Names one conversation. Its messages are answered one at a time, in order.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ThreadKey {
    pub channel: String,
    /// The person's id in that channel.
    pub person: String,
    pub audience: Audience,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    #[default]
    Private,
    /// Others can read it, so it has only the outside tools that are named as fit for the public,
    /// and no facts are picked out of it.
    Public,
}

/// A part of what a person has sent.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MessagePart {
    Text {
        text: String,
    },
    /// The words of a voice note, which take its place once it has been heard.
    Transcript {
        text: String,
    },
    Image(MediaReference),
    Audio(MediaReference),
    Video(MediaReference),
    File(MediaReference),
    Location(MapPin),
    /// An earlier message that this one answers or forwards. The words may be someone else's.
    Quote {
        text: String,
    },
    /// The public posts that this one stands under, the nearest first.
    EarlierPosts {
        posts: Vec<PublicPost>,
    },
}

/// A post as the model is shown it.
#[derive(Clone, Serialize, Deserialize)]
pub struct PublicPost {
    pub author: PostAuthor,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PostAuthor {
    #[serde(rename = "you")]
    Companion,
    Rider,
    /// It has their handle.
    SomeoneElse(String),
}

/// What can be done about a public post besides replying. It never concerns any other post or person.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reaction {
    Like,
    Repost,
    Follow,
}

/// Where a file's bytes can be had. They are never stored with a message.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MediaReference {
    /// The channel's own id for the file.
    pub id: String,
    pub media_type: Option<String>,
    pub name: Option<String>,
    /// This and the next are as the channel states them, so that too large a file is not fetched.
    pub bytes: Option<u64>,
    pub seconds: Option<u32>,
    #[serde(default)]
    pub is_forwarded: bool,
}

impl MediaReference {
    /// What takes a recording's place once it has been heard. A forwarded one is someone else's
    /// voice, which must give no facts, run no command and allow no call.
    pub fn heard_as(&self, text: String) -> MessagePart {
        if self.is_forwarded {
            MessagePart::Quote { text }
        } else {
            MessagePart::Transcript { text }
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MapPin {
    pub latitude: f64,
    pub longitude: f64,
    pub name: Option<String>,
    pub address: Option<String>,
}

/// One message of a reply, as the outbox holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReplyPart {
    Text {
        text: String,
        #[serde(default)]
        styles: Vec<StyledRange>,
    },
    VoiceNote(FileHandle),
    Picture(FileHandle),
    File(FileHandle),
    Pin(MapPin),
    Reaction {
        kind: Reaction,
    },
}

/// Stands for a file in the threads' store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileHandle {
    pub key: String,
    pub name: String,
    /// What a picture shows, for those who cannot see it.
    #[serde(default)]
    pub description: Option<String>,
}

/// A message as a channel hands it over.
#[derive(Default)]
pub struct IncomingMessage {
    pub person: String,
    /// Another id by which the operator may have listed the person, such as a phone number.
    pub alias: Option<String>,
    pub audience: Audience,
    /// The channel's own id for this delivery. One that has been seen before is not stored again.
    pub delivery_id: Option<String>,
    /// Whatever the channel will need in order to address a reply. It is handed back unread.
    pub reply_to: Option<String>,
    /// By the channel's own clock, if its deliveries can overtake one another.
    pub sent_at: Option<i64>,
    /// The delivery id of a message that this one quotes, if the channel does not give its words.
    pub quoted_id: Option<String>,
    pub parts: Vec<MessagePart>,
}

impl ThreadKey {
    pub fn private(channel: &str, person: &str) -> Self {
        Self { channel: channel.to_owned(), person: person.to_owned(), audience: Audience::Private }
    }

    pub fn is_public(&self) -> bool {
        self.audience == Audience::Public
    }

    pub fn id(&self) -> String {
        match self.audience {
            Audience::Private => format!("{}:{}", self.channel, self.person),
            Audience::Public => format!("{}-public:{}", self.channel, self.person),
        }
    }
}

impl MessagePart {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    /// A picture or a recording that is sent as a file is still seen or heard.
    pub fn for_file(reference: MediaReference) -> Self {
        let media_type = media_type_of(reference.name.as_deref(), reference.media_type.as_deref());
        match media_type.split_once('/') {
            Some(("image", "jpeg" | "png" | "webp" | "gif")) => Self::Image(reference),
            Some(("audio", _)) => Self::Audio(reference),
            Some(("video", _)) => Self::Video(reference),
            _ => Self::File(reference),
        }
    }
}

impl ReplyPart {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into(), styles: Vec::new() }
    }

    pub fn file(&self) -> Option<&FileHandle> {
        match self {
            Self::VoiceNote(file) | Self::Picture(file) | Self::File(file) => Some(file),
            Self::Text { .. } | Self::Pin(_) | Self::Reaction { .. } => None,
        }
    }
}

pub fn has_transcript(parts: &[MessagePart]) -> bool {
    parts.iter().any(|part| matches!(part, MessagePart::Transcript { .. }))
}

/// A quotation does not say whose it is, so it counts as someone else's.
pub fn has_others_posts(parts: &[MessagePart]) -> bool {
    parts.iter().any(|part| match part {
        MessagePart::Quote { .. } => true,
        MessagePart::EarlierPosts { posts } => {
            posts.iter().any(|post| matches!(post.author, PostAuthor::SomeoneElse(_)))
        }
        _ => false,
    })
}

/// What the person wrote or said themselves, without quotations or media.
pub fn own_words(parts: &[MessagePart]) -> String {
    let mut texts = Vec::new();
    for part in parts {
        if let MessagePart::Text { text } | MessagePart::Transcript { text } = part {
            texts.push(text.trim());
        }
    }
    texts.retain(|text| !text.is_empty());
    texts.join("\n")
}
