//! Reading one delivery to the webhook, which may hold many people's messages, and statuses.
//!
//! Each change, message and status is parsed by itself, so that one which cannot be read does not
//! hide the others.

use serde::{Deserialize, de::DeserializeOwned, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{api::ErrorCode, message::WebhookContent, person::is_usable_id};
use crate::{companion::message::IncomingMessage, domain::Digest};

/// These come as messages, but nobody waits for an answer to them.
const UNANSWERED_TYPES: [&str; 4] = ["reaction", "request_welcome", "revoke", "system"];

#[derive(Default)]
pub struct Delivery {
    /// In the order in which they were sent.
    pub messages: Vec<IncomingMessage>,
    /// The error's code, for each message of ours that did not arrive.
    pub failures: Vec<Option<i64>>,
    /// An app's one webhook gets the messages of all its numbers.
    pub is_for_other_numbers: bool,
}

#[derive(Deserialize)]
struct Envelope {
    entry: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    changes: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct FieldChange {
    value: MessagesValue,
}

#[derive(Deserialize)]
struct MessagesValue {
    metadata: Metadata,
    #[serde(default)]
    contacts: Vec<Box<RawValue>>,
    #[serde(default)]
    messages: Vec<Box<RawValue>>,
    #[serde(default)]
    statuses: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Metadata {
    phone_number_id: String,
}

#[derive(Deserialize)]
struct Contact {
    wa_id: Option<String>,
    user_id: Option<String>,
}

#[derive(Deserialize)]
struct WebhookHeader {
    id: String,
    from: Option<String>,
    from_user_id: Option<String>,
    group_id: Option<IgnoredAny>,
    /// Seconds since 1970, which Meta writes in quotes.
    timestamp: Option<Box<RawValue>>,
    #[serde(default)]
    r#type: String,
}

#[derive(Deserialize)]
struct MessageStatus {
    status: String,
    #[serde(default)]
    errors: Vec<ErrorCode>,
}

impl Delivery {
    pub fn parse(body: &[u8], phone_number_id: &str) -> Option<Self> {
        let envelope: Envelope = serde_json::from_slice(body).ok()?;
        let mut delivery = Self::default();
        let changes = envelope.entry.iter().flat_map(|entry| &entry.changes);
        for FieldChange { value } in changes.filter_map(|change| parse(change)) {
            if value.metadata.phone_number_id != phone_number_id {
                delivery.is_for_other_numbers = true;
                continue;
            }
            let contacts: Vec<Contact> = value.contacts.iter().filter_map(|it| parse(it)).collect();
            let messages = value.messages.iter().filter_map(|it| private_message(it, &contacts));
            delivery.messages.extend(messages);

            let statuses = value.statuses.iter().filter_map(|it| parse::<MessageStatus>(it));
            for failed in statuses.filter(|status| status.status == "failed") {
                delivery.failures.push(failed.errors.first().map(|error| error.code));
            }
        }
        delivery.messages.sort_by_key(|message| message.sent_at);
        Some(delivery)
    }
}

/// A message's id holds the person's phone number, and a delivery id outlives their erasure.
pub fn delivery_id_of(message_id: &str) -> String {
    Digest::of(&[message_id]).hex(16)
}

/// A message whose content cannot be read has no parts, so that its sender is told.
fn private_message(message: &RawValue, contacts: &[Contact]) -> Option<IncomingMessage> {
    let header: WebhookHeader = parse(message)?;
    if header.group_id.is_some() || UNANSWERED_TYPES.contains(&header.r#type.as_str()) {
        return None;
    }
    let phone_number = usable(&header.from);
    let (person, alias) = match header.user_id(contacts) {
        Some(user_id) => (user_id, phone_number),
        None => (phone_number?, None),
    };
    let content: WebhookContent = parse(message).unwrap_or_default();
    Some(IncomingMessage {
        person: person.to_owned(),
        alias: alias.map(str::to_owned),
        delivery_id: Some(delivery_id_of(&header.id)),
        reply_to: Some(header.id.clone()),
        sent_at: header.sent_at(),
        quoted_id: content.quoted_message_id().map(delivery_id_of),
        parts: content.into_parts(),
        ..Default::default()
    })
}

impl WebhookHeader {
    /// It comes first, because a person can hide their number at any time.
    fn user_id<'a>(&'a self, contacts: &'a [Contact]) -> Option<&'a str> {
        let is_sender = |contact: &&Contact| usable(&contact.wa_id) == usable(&self.from);
        let senders = contacts.iter().filter(is_sender);
        let mut ids = senders.filter_map(|contact| usable(&contact.user_id));
        // Two people with no number cannot be told apart by their contacts.
        let of_contact = ids.next().filter(|first| ids.all(|other| other == *first));
        usable(&self.from_user_id).or(of_contact)
    }

    fn sent_at(&self) -> Option<i64> {
        self.timestamp.as_ref()?.get().trim_matches('"').parse().ok()
    }
}

fn usable(id: &Option<String>) -> Option<&str> {
    id.as_deref().filter(|id| is_usable_id(id))
}

fn parse<T: DeserializeOwned>(json: &RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}
