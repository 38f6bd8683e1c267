//! The rows that no earlier import of the same data made. Each is someone else's record, or new.

use std::collections::{HashMap, HashSet};

use super::{
    key::{MAX_MOVE_KM, MatchKey},
    records::{DraftRecord, Ownership, StoredRecord},
    unique::with_unique_keys,
};
use crate::domain::Digest;

/// A namesake this near to a spot that was turned down is taken to be that spot.
const SAME_GROUND_KM: f64 = 0.25;

/// Gives an id to each row that has none yet.
pub fn identify<R>(
    rows: &mut [DraftRecord<R>],
    stored: &[StoredRecord],
    paired_ids: &HashSet<&str>,
    plural: &str,
) {
    let unpaired = stored.iter().filter(|record| !paired_ids.contains(record.id.as_str()));
    // What another source had, and was withdrawn, must not keep this one's record out.
    let unpaired = unpaired.filter(|record| !record.is_withdrawn);
    let others = OtherRecords::index(&unpaired.collect::<Vec<_>>());
    let mut taken_ids: HashSet<_> = stored.iter().map(|record| record.id.clone()).collect();

    for row in rows.iter_mut().filter(|row| !row.has_id()) {
        match others.find(row) {
            Some(other) => {
                row.id.clone_from(&other.id);
                row.ownership =
                    if other.is_turned_down { Ownership::TurnedDown } else { Ownership::Theirs };
            }
            None => row.id = take_new_id(row, plural, &mut taken_ids),
        }
    }
}

/// The stored records that this import must leave alone.
struct OtherRecords<'a> {
    by_digest: HashMap<String, &'a StoredRecord>,
    turned_down_by_name: HashMap<&'a str, Vec<&'a StoredRecord>>,
}

impl<'a> OtherRecords<'a> {
    fn index(records: &[&'a StoredRecord]) -> Self {
        // A later entry replaces an earlier one, so the best evidence is inserted last: aliases,
        // then what a record said when it was imported, then what it says now.
        let mut by_digest = HashMap::new();
        for &record in records {
            for alias_key in &record.alias_keys {
                by_digest.insert(alias_key.digest(), record);
            }
        }
        for &record in records {
            if let Some(mark) = &record.mark {
                by_digest.insert(mark.digest.clone(), record);
            }
        }
        let mut turned_down_by_name: HashMap<&str, Vec<_>> = HashMap::new();
        for &record in records {
            by_digest.insert(record.match_key.digest(), record);
            if record.is_turned_down && !record.match_key.name.is_empty() {
                turned_down_by_name.entry(&record.match_key.name).or_default().push(record);
            }
        }
        Self { by_digest, turned_down_by_name }
    }

    fn find<R>(&self, row: &DraftRecord<R>) -> Option<&'a StoredRecord> {
        if let Some(record) = self.by_digest.get(&row.digest)
            && !record.match_key.is_false_namesake_of(&row.match_key)
        {
            return Some(record);
        }
        let namesakes = self.turned_down_by_name.get(row.match_key.name.as_str())?;
        let is_near =
            |record: &&StoredRecord| record.match_key.is_within(SAME_GROUND_KM, &row.match_key);
        namesakes.iter().copied().find(is_near)
    }
}

/// The id is a hash, and so the same on every run. Two imports at once then make one record.
fn take_new_id<R>(row: &DraftRecord<R>, plural: &str, taken_ids: &mut HashSet<String>) -> String {
    let file_id = row.file_id.as_deref().unwrap_or_default();
    let mut attempt = 0_u32;
    loop {
        let id = Digest::of(&[plural, &row.digest, file_id, &attempt.to_string()]).hex(12);
        if taken_ids.insert(id.clone()) {
            return id;
        }
        attempt += 1;
    }
}

/// The lines of the rows that will be stored beside a nearby namesake which no import made.
pub fn lines_beside_namesakes<R>(rows: &[DraftRecord<R>], stored: &[StoredRecord]) -> Vec<usize> {
    let not_imported = stored.iter().filter(|record| record.mark.is_none());
    let keys = not_imported.map(|record| &record.match_key).filter(|key| !key.name.is_empty());
    let key_by_name: HashMap<&String, &MatchKey> =
        with_unique_keys(keys.map(|key| (&key.name, key)));

    let mut lines = Vec::new();
    for row in rows.iter().filter(|row| row.ownership == Ownership::Ours) {
        if let Some(namesake) = key_by_name.get(&row.match_key.name)
            && namesake.is_within(MAX_MOVE_KM, &row.match_key)
        {
            lines.push(row.line);
        }
    }
    lines
}
