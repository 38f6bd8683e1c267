//! A draft set against the store: what would be written, and then writing it.

use std::collections::HashMap;

use super::{
    draft::Draft,
    identity::{Ownership, StoredRecord, assign_ids, lines_beside_namesakes},
    kinds::RecordReader,
    options::ImportOptions,
    summary::{ImportOutcome, ImportSummary},
};
use crate::{
    domain::{Result, text::counted},
    records::catalog::{
        ExistingRecord, ImportMark, IncomingRecord, WritableRecord, WriteEffect, write_records,
    },
    store::Store,
};

pub struct Plan<R> {
    pub summary: ImportSummary,
    /// The records that are new or have changed.
    to_write: Vec<IncomingRecord<R>>,
    /// What writing those is expected to do.
    expected_outcomes: Vec<ImportOutcome>,
    /// The outcomes of the rows that need no write.
    settled_outcomes: Vec<ImportOutcome>,
}

impl<R: WritableRecord> Plan<R> {
    pub fn new<K: RecordReader<Record = R>>(
        draft: Draft<K>,
        mut existing: Vec<ExistingRecord<R>>,
        options: &ImportOptions,
    ) -> Self {
        let Draft { reader, records: mut rows, mut summary } = draft;

        let to_match: Vec<_> = existing.iter().map(for_matching::<K>).collect();
        assign_ids(&mut rows, &to_match, K::PLURAL, options.source.as_deref());
        let beside = lines_beside_namesakes(&rows, &to_match);
        if let Some(line) = beside.first() {
            let count = counted(beside.len(), "row");
            summary.notes.push(format!(
                "For {count}, from line {line} on, a namesake is stored nearby; both are kept."
            ));
        }
        let records: Vec<_> =
            existing.iter_mut().filter_map(|stored| stored.record.take()).collect();
        reader.finish(&mut rows, &records, &mut summary);
        summary.skipped_values.sort_by_key(|message| message.line);

        let mut plan = Self {
            summary,
            to_write: Vec::new(),
            expected_outcomes: Vec::new(),
            settled_outcomes: Vec::new(),
        };
        let existing_by_id: HashMap<_, _> =
            existing.iter().map(|stored| (&stored.id, stored)).collect();
        let mut has_withdrawn = false;
        for row in rows {
            match row.ownership {
                Ownership::Theirs => plan.settled_outcomes.push(ImportOutcome::Theirs),
                Ownership::TurnedDown => plan.settled_outcomes.push(ImportOutcome::Withdrawn),
                Ownership::Ours => {
                    let source = options.source.clone();
                    let mark = ImportMark { source, file_id: row.file_id, digest: row.digest };
                    let credit = options.credit.as_deref();
                    let mut incoming = IncomingRecord::imported(&row.record, mark, credit);
                    incoming.restores = options.restore;
                    let existing = existing_by_id.get(&row.id).copied();
                    has_withdrawn |= existing.is_some_and(ExistingRecord::is_withdrawn);
                    plan.add(incoming, existing);
                }
            }
        }
        if has_withdrawn && !options.restore {
            let note = "Some of these were withdrawn. --restore brings back those in this file.";
            plan.summary.notes.push(note.into());
        }
        // Ids are hashes. In any other order, each batch would rewrite pages all over each index.
        plan.to_write.sort_by(|a, b| a.id().cmp(b.id()));
        plan
    }

    fn add(&mut self, incoming: IncomingRecord<R>, existing: Option<&ExistingRecord<R>>) {
        let effect = existing.map_or(WriteEffect::Added, |existing| incoming.effect_on(existing));
        if matches!(effect, WriteEffect::Unchanged | WriteEffect::Hidden) {
            self.settled_outcomes.push(outcome_of(effect));
        } else {
            self.expected_outcomes.push(outcome_of(effect));
            self.to_write.push(incoming);
        }
    }

    /// How many records would be written.
    pub fn writes(&self) -> usize {
        self.to_write.len()
    }

    /// The outcome of every row, unless the store changes first.
    pub fn expected(&self) -> Vec<ImportOutcome> {
        [self.expected_outcomes.as_slice(), &self.settled_outcomes].concat()
    }

    /// After an interruption, the same import finishes the rest.
    pub async fn write(
        self,
        store: &Store,
        progress: impl Fn(usize),
    ) -> Result<Vec<ImportOutcome>> {
        let effects = write_records(store, &self.to_write, progress).await?;
        let mut outcomes = self.settled_outcomes;
        outcomes.extend(effects.into_iter().map(outcome_of));
        Ok(outcomes)
    }
}

fn for_matching<K: RecordReader>(existing: &ExistingRecord<K::Record>) -> StoredRecord {
    let record = existing.record.as_ref();
    StoredRecord {
        id: existing.id.clone(),
        match_key: record.map(K::match_key).unwrap_or_default(),
        alias_keys: record.map(K::alias_keys).unwrap_or_default(),
        mark: existing.mark.clone(),
        is_turned_down: existing.is_turned_down,
        is_withdrawn: existing.is_withdrawn(),
    }
}

fn outcome_of(effect: WriteEffect) -> ImportOutcome {
    match effect {
        WriteEffect::Added => ImportOutcome::Added,
        WriteEffect::Updated => ImportOutcome::Updated,
        WriteEffect::UpdatedAroundEdits => ImportOutcome::UpdatedAroundEdits,
        WriteEffect::Unchanged => ImportOutcome::Unchanged,
        WriteEffect::Restored => ImportOutcome::Restored,
        WriteEffect::Hidden => ImportOutcome::Withdrawn,
    }
}
