//! One replica's reading of the change stream, passed on to the others.
//!
//! A change stream unpacks every rider's transaction, only to skip it, so with a stream each the
//! database's work would grow with replicas times writes. Nothing depends on who relays or on a
//! post arriving: each is a true report of one stretch, and whoever lacks one reads the stream.

use std::time::{Duration, Instant};

use bson::{Document, doc, oid::ObjectId};
use mongodb::options::WriteConcern;
use serde::{Deserialize, Serialize};

use super::{Mongo, patiently};
use crate::store::{Collection, session::Fault};

/// In `mcp_meta`. A release that watches other collections needs another name.
const BOARD: &str = "relay";
const STRETCHES_KEPT: i32 = 8;
/// Each replica reads the whole board at every poll, so it has to stay small.
const MOST_CHANGES: usize = 500;
/// Two missed polls, which leaves time to show a change within five seconds.
const SILENT_AFTER: Duration = Duration::from_millis(1_200);
/// Only a replica that has written this lately relays, so an idle or read-only one writes nothing.
const BUSY_FOR: Duration = Duration::from_secs(3);

/// A resume token.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position(pub Document);

impl Position {
    /// MongoDB documents `_data` as sorting in the stream's order.
    fn is_before(&self, other: &Self) -> bool {
        self.0.get_str("_data").ok() < other.0.get_str("_data").ok()
    }
}

/// All that changed after `from`, up to and including `to`.
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    pub from: Position,
    pub to: Position,
    pub changed: Vec<(Collection, String)>,
}

impl Stretch {
    /// From `start` to the end of the last stretch. `None` if a part of the way is not reported.
    pub fn joining(start: &Position, stretches: &[Self]) -> Option<Self> {
        let (mut reached, mut changed) = (start, Vec::new());
        for stretch in stretches {
            if !reached.is_before(&stretch.from) && reached.is_before(&stretch.to) {
                changed.extend_from_slice(&stretch.changed);
                reached = &stretch.to;
            }
        }
        let is_whole = !reached.is_before(&stretches.last()?.to);
        is_whole.then(|| Self { from: start.clone(), to: reached.clone(), changed })
    }
}

#[derive(Deserialize)]
struct Board {
    by: ObjectId,
    posts: i64,
    stretches: Vec<Stretch>,
}

pub struct Relay {
    mongo: Mongo,
    me: ObjectId,
    posts_seen: Option<i64>,
    /// By our own clock, so that replicas' clocks need not agree.
    last_post_noticed: Option<Instant>,
}

impl Relay {
    pub fn new(mongo: Mongo) -> Self {
        Self { mongo, me: ObjectId::new(), posts_seen: None, last_post_noticed: None }
    }

    /// The latest stretches, if another replica is relaying.
    pub(in crate::store) async fn listen(&mut self) -> Result<Option<Vec<Stretch>>, Fault> {
        let meta = self.mongo.collection(Collection::Meta);
        let board = patiently(meta.find_one(doc! { "_id": BOARD })).await?;
        let board = board.and_then(|it| bson::deserialize_from_document::<Board>(it).ok());
        let Some(Board { by, posts, stretches }) = board else { return Ok(None) };
        if self.posts_seen.replace(posts).is_some_and(|seen| seen != posts) {
            self.last_post_noticed = Some(Instant::now());
        }
        let is_live = self.last_post_noticed.is_some_and(|at| at.elapsed() < SILENT_AFTER);
        Ok((is_live && by != self.me).then_some(stretches))
    }

    /// Waits for nothing. If several post at once, all but the last stop when they next listen.
    pub fn post(&self, mut stretch: Stretch) {
        if self.mongo.last_commit.borrow().is_none_or(|at| at.elapsed() > BUSY_FOR) {
            return;
        }
        if stretch.changed.len() > MOST_CHANGES {
            // An empty stretch at the end shows the gap at once.
            stretch = Stretch { from: stretch.to.clone(), changed: Vec::new(), ..stretch };
        }
        let Ok(stretch) = bson::serialize_to_document(&stretch) else { return };
        let update = doc! {
            "$set": { "by": self.me },
            "$inc": { "posts": 1_i64 },
            "$push": { "stretches": { "$each": [stretch], "$slice": -STRETCHES_KEPT } },
        };
        let meta = self.mongo.collection(Collection::Meta);
        tokio::spawn(async move {
            let post = meta.update_one(doc! { "_id": BOARD }, update).upsert(true);
            let _ = patiently(post.write_concern(WriteConcern::nodes(1))).await;
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a reader at `start` gets to and what it learns, given stretches such as "13a".
    fn join(start: &str, stretches: &str) -> Option<String> {
        let at = |place: &str| Position(doc! { "_data": place });
        let stretch = |text: &str| Stretch {
            from: at(&text[..1]),
            to: at(&text[1..2]),
            changed: text[2..].chars().map(|id| (Collection::Spots, id.into())).collect(),
        };
        let stretches: Vec<_> = stretches.split_whitespace().map(stretch).collect();
        let Stretch { to, changed, .. } = Stretch::joining(&at(start), &stretches)?;
        let end = to.0.get_str("_data").unwrap().to_owned();
        Some(changed.into_iter().fold(end, |told, (_, id)| told + &id))
    }

    #[test]
    fn stretches_that_meet_or_overlap_carry_a_reader_to_their_end() {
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
        for (start, stretches) in [("1", "23a"), ("1", "13a 45b"), ("1", "13a 55"), ("1", "")] {
            assert_eq!(join(start, stretches), None, "{start} in {stretches}");
        }
    }
}
