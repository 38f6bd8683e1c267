//! Pairing a file's rows, one to one, with the records that earlier imports of the same data made.
//!
//! There are six passes, from the strongest evidence to the weakest. Each pairs only what the
//! earlier ones have left.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use super::{
    key::MatchKey,
    records::{DraftRecord, StoredRecord},
    unique::with_unique_keys,
};
use crate::records::catalog::ImportMark;

/// Gives each row that finds its record that record's id, and returns those ids.
pub fn pair_with_earlier_imports<'a, R>(
    rows: &mut [DraftRecord<R>],
    stored: &'a [StoredRecord],
    source: Option<&str>,
) -> HashSet<&'a str> {
    // What was imported with no source is ours too, because it may be given one later.
    let mut ours = Vec::new();
    let mut last_edition = Vec::new();
    for record in stored {
        let Some(mark) = &record.mark else { continue };
        let imported = ImportedRecord { id: &record.id, match_key: &record.match_key, mark };
        if mark.source.is_none() {
            ours.push(imported);
        } else if mark.source.as_deref() == source {
            ours.push(imported);
            last_edition.push(imported);
        }
    }
    let file_has_ids = rows.iter().any(|row| row.file_id.is_some());
    let mut pairing = Pairing { rows, paired_ids: HashSet::new() };

    pairing.same_id_in_source(&last_edition);
    pairing.same_id_and_content(&ours);
    pairing.same_content(&ours);
    pairing.same_id_and_name_nearby(&ours);
    // Where both editions have ids and those differ, so do the records.
    if file_has_ids {
        last_edition.retain(|record| record.mark.file_id.is_none());
    }
    pairing.renamed_in_place(&last_edition);
    pairing.same_name_moved(&last_edition);
    pairing.paired_ids
}

/// A stored record that an import made.
#[derive(Clone, Copy)]
struct ImportedRecord<'a> {
    id: &'a str,
    match_key: &'a MatchKey,
    mark: &'a ImportMark,
}

struct Pairing<'a, 'rows, R> {
    rows: &'rows mut [DraftRecord<R>],
    paired_ids: HashSet<&'a str>,
}

impl<'a, R> Pairing<'a, '_, R> {
    /// Pass 1. Within a named source an id is proof enough, whatever else has changed.
    fn same_id_in_source(&mut self, last_edition: &[ImportedRecord<'a>]) {
        self.pair_by_unique_key(
            last_edition,
            |row| row.file_id.clone(),
            |record| record.mark.file_id.clone(),
            anywhere,
        );
    }

    /// Pass 2. Where several records say the same, their ids tell which is which.
    fn same_id_and_content(&mut self, ours: &[ImportedRecord<'a>]) {
        self.pair_by_unique_key(
            ours,
            |row| Some((row.file_id.clone()?, row.digest.clone())),
            |record| Some((record.mark.file_id.clone()?, record.mark.digest.clone())),
            anywhere,
        );
    }

    /// Pass 3. The row says what the record said when it was imported. This is the usual case.
    fn same_content(&mut self, ours: &[ImportedRecord<'a>]) {
        let mut records_by_digest: HashMap<&str, Vec<&ImportedRecord>> = HashMap::new();
        for record in ours {
            if !self.paired_ids.contains(record.id) {
                records_by_digest.entry(&record.mark.digest).or_default().push(record);
            }
        }
        for row in self.rows.iter_mut().filter(|row| !row.has_id()) {
            let Some(records) = records_by_digest.get_mut(row.digest.as_str()) else { continue };
            let is_same =
                |record: &&ImportedRecord| !record.match_key.is_false_namesake_of(&row.match_key);
            if let Some(position) = records.iter().rposition(is_same) {
                let record = records.remove(position);
                self.paired_ids.insert(record.id);
                row.id = record.id.to_owned();
            }
        }
    }

    /// Pass 4. A spot with the same id and name has had its point corrected.
    fn same_id_and_name_nearby(&mut self, ours: &[ImportedRecord<'a>]) {
        self.pair_by_unique_key(
            ours,
            |row| Some((row.file_id.clone()?, name_of(&row.match_key)?)),
            |record| Some((record.mark.file_id.clone()?, name_of(record.match_key)?)),
            |old, new| old.point.is_some() && old.could_have_moved_to(new),
        );
    }

    /// Pass 5. A newer edition has renamed the only spot at this point.
    fn renamed_in_place(&mut self, last_edition: &[ImportedRecord<'a>]) {
        self.pair_by_unique_key(
            last_edition,
            |row| point_of(&row.match_key),
            |record| point_of(record.match_key),
            anywhere,
        );
    }

    /// Pass 6. A newer edition has moved or redated the only record of this name.
    fn same_name_moved(&mut self, last_edition: &[ImportedRecord<'a>]) {
        self.pair_by_unique_key(
            last_edition,
            |row| name_of(&row.match_key),
            |record| name_of(record.match_key),
            MatchKey::could_have_moved_to,
        );
    }

    /// Pairs a row and a record that share a key which no other row and no other record has.
    fn pair_by_unique_key<K: Eq + Hash>(
        &mut self,
        records: &[ImportedRecord<'a>],
        key_of_row: impl Fn(&DraftRecord<R>) -> Option<K>,
        key_of_record: impl Fn(&ImportedRecord) -> Option<K>,
        is_plausible: impl Fn(&MatchKey, &MatchKey) -> bool,
    ) {
        let keyed_records =
            records.iter().filter_map(|record| Some((key_of_record(record)?, record)));
        let record_by_key = with_unique_keys(keyed_records);
        if record_by_key.is_empty() {
            return;
        }
        let keyed_rows = self.rows.iter_mut().filter_map(|row| Some((key_of_row(row)?, row)));
        for (key, row) in with_unique_keys(keyed_rows) {
            let Some(record) = record_by_key.get(&key) else { continue };
            let are_both_free = !row.has_id() && !self.paired_ids.contains(record.id);
            if are_both_free && is_plausible(record.match_key, &row.match_key) {
                self.paired_ids.insert(record.id);
                row.id = record.id.to_owned();
            }
        }
    }
}

fn anywhere(_old: &MatchKey, _new: &MatchKey) -> bool {
    true
}

fn name_of(key: &MatchKey) -> Option<String> {
    (!key.name.is_empty()).then(|| key.exact_name.clone())
}

/// A spot's detail is its point, written out.
fn point_of(key: &MatchKey) -> Option<String> {
    key.point.is_some().then(|| key.detail.clone())
}
