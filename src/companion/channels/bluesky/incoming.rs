//! Deciding whether a post is to be answered, and making a message of it and its thread.

use super::views::{EmbedView, PostView, QuotedView};
use crate::companion::message::{
    Audience, IncomingMessage, MediaReference, MessagePart, PostAuthor, PublicPost,
};

/// How far up a thread is read.
pub const THREAD_HEIGHT: usize = 50;
const MAX_POSTS_SHOWN: usize = 12;
/// Not every bot is labelled as one, so a thread that has this much of ours is left.
const MAX_REPLIES_IN_THREAD: usize = 8;
const MAX_POSTS_IN_THREAD: usize = 30;

/// A post that the bot was notified of.
pub struct NotifiedPost<'a> {
    pub post: &'a PostView,
    /// The nearest first.
    pub parents: &'a [PostView],
    pub is_mention: bool,
    pub bots_did: &'a str,
}

impl NotifiedPost<'_> {
    /// The reason is for the log.
    pub fn reason_to_pass_over(&self) -> Option<&'static str> {
        let is_ours = |post: &PostView| post.author.did == self.bots_did;
        let our_runs = self.parents.split(|post| !is_ours(post)).filter(|run| !run.is_empty());
        let our_posts = self.parents.iter().filter(|post| is_ours(post));
        // Bluesky also tells of replies to other people, further down from a post of ours.
        if !self.is_mention && !self.parents.first().is_some_and(is_ours) {
            Some("it is addressed to someone else")
        } else if !self.post.may_be_answered() {
            Some("its author is blocked or muted, or its thread is closed or muted")
        } else if self.post.author.is_bot() || is_ours(self.post) {
            Some("its author is a bot")
        } else if our_runs.count() >= MAX_REPLIES_IN_THREAD
            || our_posts.count() >= MAX_POSTS_IN_THREAD
        {
            Some("its thread has gone on for too long")
        } else {
            None
        }
    }

    /// The rider's words come first, so that it is the far end of the thread that a small window cuts.
    pub fn to_message(&self, delivery_id: String, bots_handle: &str) -> IncomingMessage {
        let mut parts = vec![MessagePart::text(without_tag(&self.post.record.text, bots_handle))];
        if let Some(embed) = &self.post.embed {
            parts.extend(media_of(embed.media.as_deref().unwrap_or(embed)));
            parts.extend(embed.record.as_ref().and_then(quotation_of));
        }
        if self.post.record.reply.is_some() {
            parts.push(MessagePart::EarlierPosts { posts: self.earlier_posts() });
        }
        IncomingMessage {
            person: self.post.author.did.clone(),
            audience: Audience::Public,
            delivery_id: Some(delivery_id),
            reply_to: Some(self.post.uri.clone()),
            parts,
            ..IncomingMessage::default()
        }
    }

    fn earlier_posts(&self) -> Vec<PublicPost> {
        let shown =
            |author, text: &str| PublicPost { author, text: text.into(), date: None, url: None };
        let readable = self.parents.iter().take_while(|post| !post.author.is_blocked_or_muted());
        let mut posts = Vec::new();
        let mut highest = self.post;
        for post in readable.take(MAX_POSTS_SHOWN) {
            let author = match &post.author.did {
                did if did == self.bots_did => PostAuthor::Companion,
                did if *did == self.post.author.did => PostAuthor::Rider,
                _ => PostAuthor::SomeoneElse(post.author.handle.clone()),
            };
            posts.push(shown(author, &post.record.text));
            highest = post;
        }
        // Our own posts may repeat what a stranger wrote further up, so this counts as theirs.
        if highest.record.reply.is_some() {
            let unknown = PostAuthor::SomeoneElse("unknown".into());
            posts.push(shown(unknown, "[Earlier posts are not shown.]"));
        }
        posts
    }
}

/// A post that a search found. Those that a moderator or their author has labelled are left out.
pub fn found_post(post: PostView) -> Option<PublicPost> {
    if post.author.is_blocked_or_muted() || !post.labels.is_empty() {
        return None;
    }
    let key = post.uri.rsplit('/').next()?;
    Some(PublicPost {
        url: Some(format!("https://bsky.app/profile/{}/post/{key}", post.author.did)),
        date: Some(post.indexed_at.strftime("%F").to_string()),
        author: PostAuthor::SomeoneElse(post.author.handle),
        text: post.record.text,
    })
}

/// Makes `/help` of `@this.bot /help`. A post that is only the tag keeps it.
fn without_tag<'a>(text: &'a str, bots_handle: &str) -> &'a str {
    let Some((word, rest)) = text.trim().split_once(char::is_whitespace) else { return text };
    let tagged = word.trim_end_matches([',', ':']).strip_prefix('@');
    if tagged.is_some_and(|handle| handle.eq_ignore_ascii_case(bots_handle)) { rest } else { text }
}

/// A picture's address is one that the AppView made for its own image service. The author's data
/// server has the original, but is at an address of the author's choosing.
fn media_of(embed: &EmbedView) -> Vec<MessagePart> {
    let mut parts = Vec::new();
    for address in embed.images.iter().filter_map(|image| image.fullsize.as_deref()) {
        // It would otherwise be WebP, which not every model reads.
        let id = format!("{}@jpeg", address.trim_end_matches("@jpeg").trim_end_matches("@webp"));
        parts.push(MessagePart::Image(MediaReference { id, ..MediaReference::default() }));
    }
    if embed.playlist.is_some() {
        parts.push(MessagePart::Video(MediaReference::default()));
    }
    parts
}

fn quotation_of(quoted: &QuotedView) -> Option<MessagePart> {
    let quoted = quoted.record.as_deref().unwrap_or(quoted);
    let handle = quoted.author.as_ref()?.handle.as_ref()?;
    Some(MessagePart::Quote { text: format!("@{handle}: {}", quoted.value.as_ref()?.text) })
}
