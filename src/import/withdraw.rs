//! Choosing the imported records that `withdraw` hides or brings back. The app's records and the
//! starter catalogue's have no import's mark, and so are never chosen.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::values::quoted;
use crate::{
    domain::text::title_key,
    records::catalog::{ExistingRecord, VisibilityChange, WritableRecord},
};

pub struct ImportSelection {
    /// `None` means the records that were imported with no source.
    pub source: Option<String>,
    pub name: Option<String>,
    /// The earliest time at which a record was first imported.
    pub since: Option<Timestamp>,
}

impl ImportSelection {
    /// The ids of the selected records that `change` would alter. Fails if the selection matches no
    /// record at all, as it is then most likely mistyped.
    pub fn ids_to_change<R: WritableRecord>(
        &self,
        existing: &[ExistingRecord<R>],
        change: VisibilityChange,
    ) -> Result<Vec<String>> {
        let selected: Vec<_> = existing.iter().filter(|record| self.includes(record)).collect();
        if selected.is_empty() {
            bail!("no imported record matches; {}", describe_sources(existing));
        }
        let changing = selected.into_iter().filter(|record| record.is_altered_by(change));
        Ok(changing.map(|record| record.id.clone()).collect())
    }

    fn includes<R: WritableRecord>(&self, record: &ExistingRecord<R>) -> bool {
        let has_source = record.mark.as_ref().is_some_and(|mark| mark.source == self.source);
        let has_name =
            self.name.as_ref().is_none_or(|name| title_key(name) == title_key(&record.name()));
        let is_recent = self.since.is_none_or(|since| record.created_at() >= Some(since));
        has_source && has_name && is_recent
    }
}

/// Such as `there are 12 with no source, 40 with --source "club"`.
fn describe_sources<R>(existing: &[ExistingRecord<R>]) -> String {
    let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
    for mark in existing.iter().filter_map(|record| record.mark.as_ref()) {
        *counts.entry(mark.source.as_deref()).or_default() += 1;
    }
    if counts.is_empty() {
        return "none of this kind has been imported".into();
    }
    let mut parts = Vec::new();
    for (source, count) in counts {
        parts.push(match source {
            Some(source) => format!("{count} with --source {}", quoted(source)),
            None => format!("{count} with no source"),
        });
    }
    format!("there are {}", parts.join(", "))
}
