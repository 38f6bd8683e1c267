//! Paging by rank, not by offset: a cursor is the rank of the last row given, so it works on any
//! replica and neither repeats nor skips a row when others come and go.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Digest, Failure, Result};

const CURSOR_VERSION: u8 = 1;
const DEFAULT_LIMIT: usize = 5;

/// Lower comes first. The second number settles ties, and differs between any two rows.
pub type Rank = (u64, u64);

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// Default 5.
    #[schemars(range(min = 1, max = 50))]
    pub limit: Option<usize>,
    /// nextCursor of the previous page.
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub results: Vec<T>,
    /// All matches, on every page.
    pub total: usize,
    pub next_cursor: Option<String>,
    /// Nothing matched as spelled, so these are near spellings.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approximate: bool,
}

impl<T> Page<T> {
    pub fn map<U>(self, show: impl FnMut(T) -> U) -> Page<U> {
        let Self { results, total, next_cursor, approximate } = self;
        Page { results: results.into_iter().map(show).collect(), total, next_cursor, approximate }
    }
}

/// Ties a cursor to the question that it answers.
pub struct Cursors(u32);

impl Cursors {
    pub fn of(question: &impl Serialize) -> Self {
        let question = serde_json::to_string(question).unwrap_or_default();
        Self(Digest::of(&[&question]).number() as u32)
    }

    pub fn write(&self, position: impl Serialize) -> String {
        let cursor = serde_json::to_vec(&(CURSOR_VERSION, self.0, position));
        BASE64_URL_SAFE_NO_PAD.encode(cursor.unwrap_or_default())
    }

    pub fn read<P: DeserializeOwned>(&self, cursor: Option<&str>) -> Result<Option<P>> {
        let Some(cursor) = cursor else { return Ok(None) };
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).unwrap_or_default();
        match serde_json::from_slice::<(u8, u32, P)>(&bytes) {
            Ok((CURSOR_VERSION, question, position)) if question == self.0 => Ok(Some(position)),
            _ => Err(Failure::invalid(
                "cursor must be the nextCursor of a call with the same other arguments.",
            )),
        }
    }
}

/// Counts every row offered to it, and keeps only the page that was asked for.
pub struct Pager<T> {
    cursors: Cursors,
    limit: usize,
    after: Option<Rank>,
    best: BTreeMap<Rank, T>,
    /// The best rank that has been pushed off the page.
    overflow: Option<Rank>,
    total: usize,
}

impl<T> Pager<T> {
    pub fn new(paging: &Paging, question: &impl Serialize) -> Result<Self> {
        let cursors = Cursors::of(question);
        Ok(Self {
            after: cursors.read(paging.cursor.as_deref())?,
            cursors,
            limit: paging.limit.unwrap_or(DEFAULT_LIMIT),
            best: BTreeMap::new(),
            overflow: None,
            total: 0,
        })
    }

    pub fn offer(&mut self, rank: Rank, row: T) {
        self.total += 1;
        if self.overflow.is_some_and(|overflow| rank > overflow) || Some(rank) <= self.after {
            return;
        }
        self.best.insert(rank, row);
        if self.best.len() > self.limit {
            self.overflow = self.best.pop_last().map(|(rank, _)| rank);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    pub fn finish(self) -> Page<T> {
        let last = self.overflow.and(self.best.last_key_value());
        Page {
            next_cursor: last.map(|(rank, _)| self.cursors.write(rank)),
            results: self.best.into_values().collect(),
            total: self.total,
            approximate: false,
        }
    }
}

/// The first part of a rank, for a score of at most 100 where more is better.
pub fn best_first(score: f32) -> u64 {
    ((100.0 - f64::from(score)) * 1e6) as u64
}
