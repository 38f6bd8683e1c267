//! What each kind of record takes from a row.

mod events;
mod films;
mod knowledge;
mod spots;
mod tricks;

use anyhow::{Result, ensure};
use bson::Document;

use super::{
    Options,
    cells::Cells,
    columns::{Columns, Field},
    formats::Row,
    identity::{Likeness, Match},
    summary::Summary,
};
use crate::{domain::Coordinates, store::shapes::Writable};

pub use events::Events;
pub use films::Films;
pub use knowledge::Entries;
pub use spots::Spots;
pub use tricks::Tricks;

/// A reader for one file, which holds what was settled for the whole of it.
pub trait Kind: Sized {
    type Record: Writable;
    const NOUN: &str;
    const PLURAL: &str;
    const FIELDS: &[&[Field]];

    /// Refuses a file that lacks a column, or that could be read in two ways.
    fn settle(file: Settling) -> Result<Self>;

    /// The record has no id yet.
    fn read(&mut self, cells: &mut Cells) -> Result<Self::Record, String>;

    fn likeness(record: &Self::Record) -> Likeness;

    /// The other likenesses by which a stored record is known.
    fn aliases(_: &Self::Record) -> Vec<Likeness> {
        Vec::new()
    }

    /// Whether a record of this name and place was turned down, in a way that an import must keep.
    fn is_turned_down(_: &Document) -> bool {
        false
    }

    /// Gives each record its id, and whatever else depends on the other records.
    fn finish(
        self,
        matches: &mut [Match<Self::Record>],
        stored: &[Self::Record],
        summary: &mut Summary,
    );

    fn point(_: &Self::Record) -> Option<Coordinates> {
        None
    }
}

pub struct Settling<'a> {
    pub rows: &'a [Row],
    pub columns: &'a mut Columns,
    pub options: &'a Options,
    pub notes: &'a mut Vec<String>,
}

impl Settling<'_> {
    /// Each value of a field, with its line.
    fn values(&self, field: &str) -> Vec<(usize, String)> {
        let value = |row: &Row| Some((row.line, Cells::new(row, self.columns).text(field)?));
        self.rows.iter().filter_map(value).collect()
    }

    fn settle_points(&mut self) -> Result<()> {
        let mapped = self.options.map.iter().filter_map(|it| self.columns.named(&it.1, "").ok());
        let mapped: Vec<_> = mapped.collect();
        super::points::settle(self.rows, self.columns, |it| it.iter().any(|it| mapped.contains(it)))
    }

    fn require_one_sport(&self) -> Result<()> {
        ensure!(self.options.sports.len() < 2, "these belong to one sport each; give --sport once");
        if self.options.sports.is_empty() {
            self.columns.require("sport").map_err(|it| anyhow::anyhow!("{it}, or give --sport"))?;
        }
        Ok(())
    }

    fn note_missing_sport(&mut self) {
        if self.options.sports.is_empty() && !self.columns.has("sport") {
            self.notes.push(
                "With no sport column and no --sport, a search by sport misses these.".into(),
            );
        }
    }
}

const ID: Field = ("id", "uid uuid guid osmid objectid fid identifier");
const SPORT: Field = ("sport", "sports sporttypes sporttype");
const DESCRIPTION: Field = ("description", "desc summary about details notes note comment info");
const TAGS: Field = ("tags", "keywords features");
