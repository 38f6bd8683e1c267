//! Reading posts and people from Bluesky's AppView, in the shapes of its `app.bsky` lexicons.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{session::BlueskySession, xrpc::XrpcError};

/// Names one version of a record.
#[derive(Clone, Serialize, Deserialize)]
pub struct StrongRef {
    pub uri: String,
    pub cid: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReplyRef {
    pub root: StrongRef,
    pub parent: StrongRef,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PostRecord {
    pub text: String,
    pub reply: Option<ReplyRef>,
}

#[derive(Deserialize)]
pub struct ProfileView {
    pub did: String,
    pub handle: String,
    #[serde(default)]
    pub viewer: ProfileViewerState,
    #[serde(default)]
    labels: Vec<LabelView>,
}

/// How the bot stands with a person.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProfileViewerState {
    muted: bool,
    blocked_by: bool,
    blocking: Option<String>,
    pub following: Option<String>,
}

#[derive(Deserialize)]
pub struct LabelView {
    val: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PostView {
    pub uri: String,
    pub author: ProfileView,
    pub cid: String,
    pub record: PostRecord,
    pub embed: Option<EmbedView>,
    pub indexed_at: Timestamp,
    #[serde(default)]
    pub viewer: PostViewerState,
    #[serde(default)]
    pub labels: Vec<LabelView>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PostViewerState {
    pub like: Option<String>,
    pub repost: Option<String>,
    thread_muted: bool,
    reply_disabled: bool,
}

/// The fields of every kind of embed that we read. Each kind has only some.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EmbedView {
    #[serde(alias = "items")]
    pub images: Vec<ImageView>,
    /// That of a video.
    pub playlist: Option<String>,
    /// What goes with a quoted post.
    pub media: Option<Box<EmbedView>>,
    pub record: Option<QuotedView>,
}

#[derive(Deserialize)]
pub struct ImageView {
    pub fullsize: Option<String>,
}

/// A post that is deleted or blocked has no value. Beside media, the post is one level further in.
#[derive(Deserialize)]
pub struct QuotedView {
    pub value: Option<PostRecord>,
    pub author: Option<QuotedAuthor>,
    pub record: Option<Box<QuotedView>>,
}

#[derive(Deserialize)]
pub struct QuotedAuthor {
    pub handle: Option<String>,
}

/// One that is deleted or blocked has no post.
#[derive(Deserialize)]
struct ThreadView {
    post: Option<PostView>,
    parent: Option<Box<ThreadView>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub uri: String,
    pub reason: String,
    /// It is the time that the post claims, if that is earlier than when it was seen.
    pub indexed_at: Timestamp,
}

#[derive(Deserialize)]
pub struct NotificationPage {
    pub notifications: Vec<Notification>,
    pub cursor: Option<String>,
}

impl ProfileView {
    /// A block may be either side's, or that of a list.
    pub fn is_blocked_or_muted(&self) -> bool {
        self.viewer.muted || self.viewer.blocked_by || self.viewer.blocking.is_some()
    }

    pub fn is_bot(&self) -> bool {
        self.labels.iter().any(|label| label.val == "bot")
    }
}

impl PostView {
    pub fn may_be_answered(&self) -> bool {
        let is_closed = self.viewer.thread_muted || self.viewer.reply_disabled;
        !is_closed && !self.author.is_blocked_or_muted()
    }

    pub fn reference(&self) -> StrongRef {
        StrongRef { uri: self.uri.clone(), cid: self.cid.clone() }
    }
}

impl BlueskySession {
    /// The newest come first.
    pub async fn mentions_and_replies(
        &self,
        cursor: Option<&str>,
    ) -> Result<NotificationPage, XrpcError> {
        let mut parameters = vec![("reasons", "mention"), ("reasons", "reply"), ("limit", "100")];
        parameters.extend(cursor.map(|cursor| ("cursor", cursor)));
        self.query("app.bsky.notification.listNotifications", &parameters).await
    }

    /// A post and then up to `height` of those above it, as far as the first that cannot be seen.
    pub async fn post_and_parents(
        &self,
        uri: &str,
        height: usize,
    ) -> Result<Vec<PostView>, XrpcError> {
        #[derive(Deserialize)]
        struct ThreadAnswer {
            thread: ThreadView,
        }
        let parameters = [("uri", uri), ("depth", "0"), ("parentHeight", &height.to_string())];
        let mut next = match self.query("app.bsky.feed.getPostThread", &parameters).await {
            Ok(ThreadAnswer { thread }) => Some(thread),
            Err(error) if error.is("NotFound") => None,
            Err(error) => return Err(error),
        };
        let mut posts = Vec::new();
        while let Some(ThreadView { post: Some(post), parent }) = next {
            posts.push(post);
            next = parent.map(|parent| *parent);
        }
        Ok(posts)
    }

    /// `None` if nobody has that handle.
    pub async fn profile_of(&self, handle: &str) -> Result<Option<ProfileView>, XrpcError> {
        match self.query("app.bsky.actor.getProfile", &[("actor", handle)]).await {
            Err(error) if error.has_status(&[400]) && !error.is_about_token() => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn search_posts(&self, query: &str) -> Result<Vec<PostView>, XrpcError> {
        /// Each is left unparsed, so that one which cannot be read does not hide the others.
        #[derive(Deserialize)]
        struct SearchAnswer {
            posts: Vec<Box<RawValue>>,
        }
        let parameters = [("q", query), ("sort", "latest"), ("limit", "10")];
        let SearchAnswer { posts } = self.query("app.bsky.feed.searchPosts", &parameters).await?;
        Ok(posts.iter().filter_map(|post| serde_json::from_str(post.get()).ok()).collect())
    }
}
