//! One replica's reading of the change stream, passed on to the others.
//!
//! A change stream unpacks every transaction only to skip most, so with a stream for each replica
//! the database's work would grow with replicas times writes. A replica that is writing therefore
//! posts what its stream reports to one document, the board, and the others read that.
//!
//! Nothing depends on who posts or on a post arriving. Each post is a true report of one range of
//! the stream, and a replica that lacks a range reads the stream itself.

use std::time::{Duration, Instant};

use bson::{Document, doc, oid::ObjectId};
use mongodb::{change_stream::event::ResumeToken, options::WriteConcern};
use serde::{Deserialize, Serialize};

use super::{Mongo, with_timeout};
use crate::{
    domain::Digest,
    store::{change::ChangedDocument, error::BackendError},
};

const RANGES_KEPT: i32 = 8;
/// Every replica reads the whole board after each post, so it has to stay small.
const MAX_CHANGES_PER_POST: usize = 500;
/// This is two missed polls, which leaves time to show a change within five seconds.
const SILENT_AFTER: Duration = Duration::from_millis(1_200);
/// How often an idle replica looks for a poster.
const IDLE_READ_INTERVAL: Duration = Duration::from_secs(5);

/// A resume token, in a form that can be stored and ordered.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StreamPosition {
    token: Document,
}

impl StreamPosition {
    pub fn from_token(token: ResumeToken) -> Option<Self> {
        Some(Self { token: bson::serialize_to_document(&token).ok()? })
    }

    pub fn into_token(self) -> mongodb::error::Result<ResumeToken> {
        Ok(bson::deserialize_from_document(self.token)?)
    }

    /// MongoDB's manual says that `_data` sorts in the stream's order.
    fn is_before(&self, other: &Self) -> bool {
        self.token.get_str("_data").ok() < other.token.get_str("_data").ok()
    }
}

/// All that changed after `from`, up to and including `to`.
#[derive(Serialize, Deserialize)]
pub struct ChangeRange {
    pub from: StreamPosition,
    pub to: StreamPosition,
    pub changed: Vec<ChangedDocument>,
}

impl ChangeRange {
    /// The range from `start` to the end of the last of `ranges`, or `None` if they leave a gap.
    pub fn join(start: &StreamPosition, ranges: &[Self]) -> Option<Self> {
        let mut reached = start;
        let mut changed = Vec::new();
        for range in ranges {
            let leads_on = !reached.is_before(&range.from) && reached.is_before(&range.to);
            if leads_on {
                changed.extend_from_slice(&range.changed);
                reached = &range.to;
            }
        }
        let has_gap = reached.is_before(&ranges.last()?.to);
        (!has_gap).then(|| Self { from: start.clone(), to: reached.clone(), changed })
    }
}

#[derive(Deserialize)]
struct Board {
    /// The replica that posted last.
    poster: ObjectId,
    /// New for each post.
    post: ObjectId,
    ranges: Vec<ChangeRange>,
}

pub struct SharedStream {
    mongo: Mongo,
    board_id: String,
    replica_id: ObjectId,
    board: Option<Board>,
    last_read: Option<Instant>,
    /// This is by our own clock, so that replicas' clocks need not agree.
    last_post_noticed: Option<Instant>,
}

impl SharedStream {
    pub fn new(mongo: Mongo, pipeline: &[Document]) -> Self {
        Self {
            mongo,
            board_id: board_id(pipeline),
            replica_id: ObjectId::new(),
            board: None,
            last_read: None,
            last_post_noticed: None,
        }
    }

    /// Whether this replica or another has cause to post.
    pub fn is_in_use(&self) -> bool {
        self.mongo.activity.is_busy() || self.has_recent_post()
    }

    /// The latest ranges, if another replica is posting.
    pub async fn read_posts(&mut self) -> Result<Option<&[ChangeRange]>, BackendError> {
        let is_due = self.last_read.is_none_or(|read| read.elapsed() > IDLE_READ_INTERVAL);
        if is_due || self.is_in_use() {
            self.read_board().await?;
        }
        let by_another = self.board.as_ref().filter(|board| board.poster != self.replica_id);
        let live = by_another.filter(|_| self.has_recent_post());
        Ok(live.map(|board| board.ranges.as_slice()))
    }

    /// A board that has not changed is not sent again.
    async fn read_board(&mut self) -> Result<(), BackendError> {
        let known_post = self.board.as_ref().map(|board| board.post);
        let meta = self.mongo.collection(&self.mongo.schema.meta);
        let filter = doc! { "_id": &self.board_id, "post": { "$ne": known_post } };
        let found = with_timeout(meta.find_one(filter)).await?;

        let is_first_read = self.last_read.replace(Instant::now()).is_none();
        if let Some(board) = found.and_then(|board| bson::deserialize_from_document(board).ok()) {
            self.board = Some(board);
            // What the first read finds may be days old.
            if !is_first_read {
                self.last_post_noticed = Some(Instant::now());
            }
        }
        Ok(())
    }

    fn has_recent_post(&self) -> bool {
        self.last_post_noticed.is_some_and(|noticed| noticed.elapsed() < SILENT_AFTER)
    }

    /// Returns at once. If several replicas post, all but the last stop when they next read.
    pub fn post(&self, mut range: ChangeRange) {
        // An idle or read-only replica writes nothing.
        if !self.mongo.activity.is_busy() {
            return;
        }
        if range.changed.len() > MAX_CHANGES_PER_POST {
            // An empty range at the end shows readers the gap at once.
            range.from = range.to.clone();
            range.changed.clear();
        }
        let Ok(range) = bson::serialize_to_document(&range) else { return };
        let filter = doc! { "_id": &self.board_id };
        let update = doc! {
            "$set": { "poster": self.replica_id, "post": ObjectId::new() },
            "$push": { "ranges": { "$each": [range], "$slice": -RANGES_KEPT } },
        };
        let meta = self.mongo.collection(&self.mongo.schema.meta);
        tokio::spawn(async move {
            let post = meta.update_one(filter, update).upsert(true);
            // A lost post only makes the others read their own streams.
            let _ = with_timeout(post.write_concern(WriteConcern::nodes(1))).await;
        });
    }
}

/// Replicas share a board only if their streams report the same things. A release that watches
/// another collection would otherwise miss its changes in an older replica's posts.
fn board_id(pipeline: &[Document]) -> String {
    let pipeline = bson::Bson::from(pipeline).to_string();
    format!("stream-{}", Digest::of(&[&pipeline]).hex(6))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a reader at `start` gets to and what it learns, given ranges such as "13a".
    fn join(start: &str, ranges: &str) -> Option<String> {
        let at = |place: &str| StreamPosition { token: doc! { "_data": place } };
        let change = |id: char| ChangedDocument { collection: "spots".into(), id: id.into() };
        let range = |text: &str| ChangeRange {
            from: at(&text[..1]),
            to: at(&text[1..2]),
            changed: text[2..].chars().map(change).collect(),
        };
        let ranges: Vec<_> = ranges.split_whitespace().map(range).collect();
        let ChangeRange { to, changed, .. } = ChangeRange::join(&at(start), &ranges)?;
        let end = to.token.get_str("_data").unwrap().to_owned();
        Some(changed.into_iter().fold(end, |told, change| told + &change.id))
    }

    #[test]
    fn ranges_that_meet_or_overlap_carry_a_reader_to_their_end() {
        assert_eq!(join("1", "13a 35bc").unwrap(), "5abc");
        assert_eq!(join("3", "13a 35bc").unwrap(), "5bc");
        assert_eq!(join("2", "13a 25b 46c").unwrap(), "6abc");
        assert_eq!(join("4", "12a 35b").unwrap(), "5b");
    }

    #[test]
    fn a_reader_who_is_ahead_does_not_go_back() {
        assert_eq!(join("7", "13a 35b").unwrap(), "7");
    }

    #[test]
    fn a_gap_is_never_stepped_over() {
        for (start, ranges) in [("1", "23a"), ("1", "13a 45b"), ("1", "13a 55"), ("1", "")] {
            assert_eq!(join(start, ranges), None, "{start} in {ranges}");
        }
    }

    #[test]
    fn streams_that_watch_different_collections_do_not_share_a_board() {
        let watching = |names: &[&str]| [doc! { "$match": { "ns.coll": { "$in": names } } }];
        let spots = board_id(&watching(&["spots"]));
        assert_eq!(spots, board_id(&watching(&["spots"])));
        assert_ne!(spots, board_id(&watching(&["spots", "shops"])));
    }
}
