//! The `app.bsky` methods: what the bot sees of everyone's records.
//!
//! It lists the notifications of blocked people too, as the real one does until it has seen the block.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;

use super::{BOT, Network, POSTS, Record, Refusal};
use crate::support::{Value, json};

/// A post of ours that is this many levels up, or fewer, is told of a reply.
const REPLY_NOTIFICATION_DEPTH: usize = 4;

impl Network {
    pub(super) fn serve_view(
        &self,
        method: &str,
        parameters: &HashMap<String, String>,
    ) -> Result<Value, Refusal> {
        let number = |name: &str| parameters.get(name).map(|it| it.parse::<usize>().unwrap());
        match method {
            "app.bsky.notification.listNotifications" if number("limit") <= Some(100) => {
                Ok(self.notifications(number("cursor").unwrap_or(0), number("limit").unwrap_or(50)))
            }
            "app.bsky.feed.getPostThread" => {
                let post = self.find(&parameters["uri"]).ok_or((400, "NotFound"))?;
                Ok(json!({ "thread": self.thread(post, number("parentHeight").unwrap_or(80)) }))
            }
            "app.bsky.feed.searchPosts" => {
                let found = self.posts().filter(|post| post.text().contains(&parameters["q"]));
                Ok(json!({ "posts": Value::from_iter(found.map(|post| self.post_view(post))) }))
            }
            "app.bsky.actor.getProfile" => {
                let did = format!("did:plc:{}", parameters["actor"].trim_end_matches(".test"));
                let exists = self.records.iter().any(|record| record.did == did);
                exists.then(|| self.profile_view(&did)).ok_or((400, "InvalidRequest"))
            }
            _ => Err((501, "MethodNotImplemented")),
        }
    }

    fn posts(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.collection == POSTS)
    }

    fn parent_of(&self, post: &Record) -> Option<&Record> {
        self.find(post.value["reply"]["parent"]["uri"].as_str()?)
    }

    /// They are in the order of the times that the posts claim.
    fn notifications(&self, skipped: usize, limit: usize) -> Value {
        let mut all = Vec::new();
        for post in self.posts().filter(|post| post.did != BOT) {
            let parents = std::iter::successors(self.parent_of(post), |it| self.parent_of(it));
            let reason = if post.value["facets"].to_string().contains(BOT) {
                "mention"
            } else if parents.take(REPLY_NOTIFICATION_DEPTH).any(|parent| parent.did == BOT) {
                "reply"
            } else {
                continue;
            };
            let mut notification = self.post_view(post);
            notification["reason"] = reason.into();
            notification["isRead"] = true.into();
            all.push(notification);
        }
        all.sort_by_key(|it| {
            Reverse(it["indexedAt"].as_str().unwrap().parse::<Timestamp>().unwrap())
        });
        let cursor = (skipped + limit < all.len()).then(|| (skipped + limit).to_string());
        let page = Value::from_iter(all.into_iter().skip(skipped).take(limit));
        json!({ "notifications": page, "cursor": cursor })
    }

    fn thread(&self, post: &Record, height: usize) -> Value {
        let viewer = &self.profile_view(&post.did)["viewer"];
        if viewer["blockedBy"] == true || viewer["blocking"].is_string() {
            let author = json!({ "did": post.did, "viewer": viewer });
            return json!({ "uri": post.uri(), "blocked": true, "author": author });
        }
        let mut thread = json!({ "post": self.post_view(post) });
        if let Some(parent) = self.parent_of(post).filter(|_| height > 0) {
            thread["parent"] = self.thread(parent, height - 1);
        }
        thread
    }

    fn post_view(&self, post: &Record) -> Value {
        let mut view = json!({
            "uri": post.uri(), "cid": post.cid, "author": self.profile_view(&post.did),
            "record": post.value, "indexedAt": post.value["createdAt"],
        });
        let embed = &post.value["embed"];
        if let Some(place) = embed["images"][0]["image"]["ref"]["$link"].as_str() {
            view["embed"] =
                json!({ "images": [{ "fullsize": format!("{}/img/{place}", self.origin) }] });
        }
        if let Some(quoted) = embed["record"]["uri"].as_str().and_then(|uri| self.find(uri)) {
            let author = self.profile_view(&quoted.did);
            view["embed"] = json!({ "record": { "author": author, "value": quoted.value } });
        }
        view
    }

    fn profile_view(&self, did: &str) -> Value {
        let mut viewer = self.viewer_states.get(did).cloned().unwrap_or(json!({}));
        if let Some(follow) = self.records.iter().find(|record| record.value["subject"] == did) {
            viewer["following"] = follow.uri().into();
        }
        let handle = format!("{}.test", did.trim_start_matches("did:plc:"));
        let labels = self.labels.get(did).cloned().unwrap_or(json!([]));
        json!({ "did": did, "handle": handle, "viewer": viewer, "labels": labels })
    }
}
