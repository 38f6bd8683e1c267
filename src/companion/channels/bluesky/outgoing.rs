//! Writing a reply's posts and reactions, each exactly once.
//!
//! A record's key follows from what the outbox stored, and it is written only where there is none.
//! So another attempt, by any replica, finds the first one's record and changes nothing.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    facets::facets_of,
    session::BlueskySession,
    views::{PostView, ReplyRef, StrongRef},
};
use crate::{
    companion::{
        channel::{OutgoingContent, SendError},
        message::Reaction,
        threads::OutgoingMessage,
    },
    domain::Digest,
};

const POSTS: &str = "app.bsky.feed.post";
const TID_ALPHABET: &[u8; 32] = b"234567abcdefghijklmnopqrstuvwxyz";

pub async fn post(
    session: &BlueskySession,
    message: &OutgoingMessage,
    content: OutgoingContent<'_>,
) -> Result<(), SendError> {
    let answered = answered_post(session, message).await?;
    let root = answered.record.reply.clone().map_or(answered.reference(), |reply| reply.root);
    let parent = previous_post(session, message).await?.unwrap_or(answered.reference());
    let reply = ReplyRef { root, parent };
    let fields = match content {
        OutgoingContent::Text { text, .. } => {
            json!({ "reply": reply, "text": text, "facets": facets_of(session, text).await? })
        }
        OutgoingContent::Picture(file) => {
            let alt = message.part.file().and_then(|handle| handle.description.as_deref());
            let image = json!({ "image": session.upload(file).await?, "alt": alt.unwrap_or("") });
            let embed = json!({ "$type": "app.bsky.embed.images", "images": [image] });
            json!({ "reply": reply, "text": "", "embed": embed })
        }
        _ => return Err(SendError::Rejected { cause: "a post cannot hold that".into() }),
    };
    create(session, POSTS, message, fields).await
}

pub async fn react(
    session: &BlueskySession,
    message: &OutgoingMessage,
    kind: Reaction,
) -> Result<(), SendError> {
    let post = answered_post(session, message).await?;
    let (collection, subject, existing) = match kind {
        Reaction::Like => ("app.bsky.feed.like", json!(post.reference()), post.viewer.like),
        Reaction::Repost => ("app.bsky.feed.repost", json!(post.reference()), post.viewer.repost),
        Reaction::Follow => {
            ("app.bsky.graph.follow", json!(post.author.did), post.author.viewer.following)
        }
    };
    if existing.is_some() {
        return Ok(());
    }
    create(session, collection, message, json!({ "subject": subject })).await
}

/// It is read again for each record, as it may have been deleted or its author blocked meanwhile.
async fn answered_post(
    session: &BlueskySession,
    message: &OutgoingMessage,
) -> Result<PostView, SendError> {
    let uri = message.reply_to.as_deref().unwrap_or_default();
    let post = session.post_and_parents(uri, 0).await?.into_iter().next();
    post.filter(PostView::may_be_answered).ok_or_else(|| SendError::Rejected {
        cause: "the post is gone, closed to replies, or by someone who is blocked".into(),
    })
}

/// The last post of the same reply. Some of its messages may have been reactions.
async fn previous_post(
    session: &BlueskySession,
    message: &OutgoingMessage,
) -> Result<Option<StrongRef>, SendError> {
    for places_back in 1..=message.place {
        if let Some(post) = session.get_record(POSTS, &record_key(message, places_back)).await? {
            return Ok(Some(StrongRef { uri: post.uri, cid: post.cid }));
        }
    }
    Ok(None)
}

async fn create(
    session: &BlueskySession,
    collection: &str,
    message: &OutgoingMessage,
    mut record: Value,
) -> Result<(), SendError> {
    if let Some(fields) = record.as_object_mut() {
        fields.insert("$type".into(), collection.into());
        fields.insert("createdAt".into(), format!("{:.3}", Timestamp::now()).into());
    }
    session.swap_record(collection, &record_key(message, 0), None, &record).await?;
    Ok(())
}

/// The key of the message that is so many places before this one in its reply.
fn record_key(message: &OutgoingMessage, places_back: u32) -> String {
    let milliseconds = message.position - i64::from(places_back);
    let answered = Digest::of(&[message.reply_to.as_deref().unwrap_or_default()]);
    tid(milliseconds.unsigned_abs(), answered.number())
}

/// A TID is a time in microseconds and ten more bits. All that is finer than a millisecond comes
/// from `noise`, which keeps apart the replies that are written in one instant.
fn tid(milliseconds: u64, noise: u64) -> String {
    let steps_per_millisecond = 1_000 << 10;
    let number = milliseconds * steps_per_millisecond + noise % steps_per_millisecond;
    let digits = (0..13).rev().map(|place| (number >> (5 * place)) as usize % 32);
    digits.filter_map(|digit| TID_ALPHABET.get(digit).copied()).map(char::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_is_the_tid_that_blueskys_own_library_makes() {
        assert_eq!(super::tid(1_798_679_345_123, (456 << 10) + 7), "3n5wipqwo622b");
    }
}
