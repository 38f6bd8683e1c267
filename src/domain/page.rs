//! Paging by rank, not by offset.
//!
//! A cursor is the rank of the last row that was given. It therefore works on any replica, and
//! neither repeats nor skips a row when other rows come and go.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Digest, Failure, Result};

const CURSOR_VERSION: u8 = 1;
const DEFAULT_LIMIT: usize = 5;

/// A row's place among the results. The fields are compared in order, and lower comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// How well the row matches.
    pub tier: u32,
    /// What the search sorts by within a tier, such as a distance or a date.
    pub order: u64,
    /// The row's default place, whatever the search.
    pub standing: u32,
    /// Differs between any two rows.
    pub unique: u64,
}

/// A rank as a cursor holds it. Field names would only make the cursor longer.
type RankInCursor = (u32, u64, u32, u64);

/// The [`Rank::order`] for a similarity, where more is better.
pub fn best_first(similarity: f32) -> u64 {
    ((100.0 - f64::from(similarity)) * 1e6) as u64
}

// The arguments that every search takes.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// Default 5.
    #[schemars(range(max = 50))]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// Writes and reads the cursors of one question, and refuses those of any other.
#[derive(Clone, Copy)]
pub struct Cursors {
    question_hash: u32,
}

impl Cursors {
    pub fn of(question: &impl Serialize) -> Self {
        let question = serde_json::to_string(question).unwrap_or_default();
        Self { question_hash: Digest::of(&[&question]).number() as u32 }
    }

    pub fn write(&self, position: impl Serialize) -> String {
        let cursor = serde_json::to_vec(&(CURSOR_VERSION, self.question_hash, position));
        BASE64_URL_SAFE_NO_PAD.encode(cursor.unwrap_or_default())
    }

    pub fn read<P: DeserializeOwned>(&self, cursor: Option<&str>) -> Result<Option<P>> {
        let Some(cursor) = cursor else { return Ok(None) };
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
        match serde_json::from_slice::<(u8, u32, P)>(&bytes) {
            Ok((CURSOR_VERSION, hash, position)) if hash == self.question_hash => {
                Ok(Some(position))
            }
            _ => Err(Failure::invalid(
                "cursor must be the nextCursor of a call with the same other arguments.",
            )),
        }
    }
}

/// One page of a search's results.
pub struct Page<T> {
    /// The rows in order.
    pub rows: BTreeMap<Rank, T>,
    /// The number of matches, on all pages together.
    pub total: usize,
    pub has_more: bool,
    /// The rows are not what the query said, only the closest to it.
    pub approximate: bool,
    /// The words of the query that were left out in order to find anything.
    pub ignored_words: Vec<String>,
    cursors: Cursors,
}

impl<T> Page<T> {
    /// The cursor that continues after the row with this rank, which need not be the page's last.
    pub fn cursor_after(&self, rank: Rank) -> String {
        let position: RankInCursor = (rank.tier, rank.order, rank.standing, rank.unique);
        self.cursors.write(position)
    }
}

/// Counts the rows that are offered to it, in any order, and keeps the page that was asked for.
#[derive(Clone)]
pub struct Pager<T> {
    cursors: Cursors,
    limit: usize,
    /// Rows up to this rank were on earlier pages.
    after: Option<Rank>,
    /// The best rank that did not fit on the page.
    first_left_out: Option<Rank>,
    rows: BTreeMap<Rank, T>,
    total: usize,
}

impl<T> Pager<T> {
    /// Fails if the cursor is not one that a page of the same `question` gave.
    pub fn new(paging: &Paging, question: &impl Serialize) -> Result<Self> {
        let cursors = Cursors::of(question);
        let position: Option<RankInCursor> = cursors.read(paging.cursor.as_deref())?;
        let after =
            position.map(|(tier, order, standing, unique)| Rank { tier, order, standing, unique });
        let limit = paging.limit.unwrap_or(DEFAULT_LIMIT);
        Ok(Self { cursors, limit, after, first_left_out: None, rows: BTreeMap::new(), total: 0 })
    }

    /// Whether the page is already full of better rows.
    pub fn is_past_page(&self, rank: Rank) -> bool {
        self.first_left_out.is_some_and(|first_left_out| rank > first_left_out)
    }

    pub fn offer(&mut self, rank: Rank, row: T) {
        self.total += 1;
        if self.is_past_page(rank) || self.after.is_some_and(|after| rank <= after) {
            return;
        }
        self.rows.insert(rank, row);
        if self.rows.len() > self.limit {
            self.first_left_out = self.rows.pop_last().map(|(rank, _)| rank);
        }
    }

    pub fn finish(self) -> Page<T> {
        Page {
            rows: self.rows,
            total: self.total,
            has_more: self.first_left_out.is_some(),
            approximate: false,
            ignored_words: Vec::new(),
            cursors: self.cursors,
        }
    }
}
