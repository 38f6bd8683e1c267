//! Reads and edits the index of one rider's diary. A call reads only the months that it needs.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use super::summary::ALL_SESSIONS;
use crate::{
    domain::{Result, RiderId},
    records::rider::{
        LoggedSession, RiderSession,
        diary_index::{DiarySummary, IndexPart, IndexRow, Month},
    },
    rider::{Rider, Workload},
    store::Change,
};

/// Up to this much of the index, which is about 1,500 sessions, takes a few milliseconds at most.
const MAX_BYTES_OF_LIGHT_CALL: usize = 80_000;

pub struct DiaryIndex {
    rider_id: RiderId,
    workload: Workload,
    pub summary: DiarySummary,
    is_summary_stored: bool,
    /// The months that have been read, with their documents if they have a session. Decoded, they
    /// take several times the memory, so that is done only while one is in use.
    months: BTreeMap<Month, Option<IndexPart>>,
    edited_months: BTreeMap<Month, Vec<IndexRow>>,
}

impl DiaryIndex {
    pub fn empty(rider: &Rider) -> Self {
        Self {
            rider_id: rider.id.clone(),
            workload: rider.workload.clone(),
            summary: DiarySummary::default(),
            months: BTreeMap::new(),
            is_summary_stored: false,
            edited_months: BTreeMap::new(),
        }
    }

    /// Reads the summary and these months, in one query.
    pub async fn read(session: &RiderSession, rider: &Rider, months: &[Month]) -> Result<Self> {
        let mut index = Self::empty(rider);
        let summary_id = IndexPart::summary_id(&rider.id);
        if let Some(part) = index.read_parts(session, months, Some(summary_id)).await? {
            index.is_summary_stored = true;
            index.summary = part.data()?;
        }
        Ok(index)
    }

    /// Reads those of the months that have not been read yet.
    pub async fn load(&mut self, session: &RiderSession, months: &[Month]) -> Result<()> {
        let mut missing = months.to_vec();
        missing.retain(|month| !self.months.contains_key(month));
        self.read_parts(session, &missing, None).await?;
        Ok(())
    }

    pub async fn load_all(&mut self, session: &RiderSession) -> Result<()> {
        let all_sessions = self.summary.get(ALL_SESSIONS);
        let months: Vec<Month> = all_sessions.into_iter().flat_map(|all| all.months()).collect();
        self.load(session, &months).await
    }

    /// Returns the document that has `other_id`.
    async fn read_parts(
        &mut self,
        session: &RiderSession,
        months: &[Month],
        other_id: Option<String>,
    ) -> Result<Option<IndexPart>> {
        let month_ids = months.iter().map(|month| IndexPart::month_id(&self.rider_id, *month));
        let ids: Vec<String> = month_ids.chain(other_id).collect();
        let parts: Vec<IndexPart> = session.with_ids(&ids).await?;
        if parts.iter().map(IndexPart::size).sum::<usize>() > MAX_BYTES_OF_LIGHT_CALL {
            self.workload.mark_heavy().await;
        }
        let mut parts: HashMap<_, _> =
            parts.into_iter().map(|it| (it.id().to_owned(), it)).collect();

        for (month, id) in months.iter().zip(&ids) {
            self.months.entry(*month).or_insert_with(|| parts.remove(id));
        }
        Ok(parts.into_values().next())
    }

    /// Oldest first. The month must have been read.
    pub fn rows(&self, month: Month) -> Result<Cow<'_, [IndexRow]>> {
        if let Some(edited) = self.edited_months.get(&month) {
            return Ok(edited.into());
        }
        let part = self.months.get(&month).and_then(Option::as_ref);
        let rows: Option<Vec<IndexRow>> = part.map(IndexPart::data).transpose()?;
        Ok(rows.unwrap_or_default().into())
    }

    /// The session's month must have been read.
    pub fn contains(&self, session: &LoggedSession) -> Result<bool> {
        Ok(self.rows(Month::of(session.day))?.iter().any(|row| row.position.id == session.id))
    }

    /// The row's month must have been read.
    pub fn add(&mut self, row: IndexRow) -> Result<()> {
        let day = row.position.day;
        let mut rows = self.rows(Month::of(day))?.into_owned();
        self.summary.count_beside(&row, rows.iter().filter(|other| other.position.day == day));
        rows.insert(rows.partition_point(|other| other.position < row.position), row);
        self.edited_months.insert(Month::of(day), rows);
        Ok(())
    }

    /// All the months must have been read. Everything is then counted afresh, because an earliest
    /// or a latest day cannot be subtracted.
    pub fn remove(&mut self, session_ids: &[String]) -> Result<()> {
        self.summary.clear_counts();
        for month in Vec::from_iter(self.months.keys().copied()) {
            let mut rows = self.rows(month)?.into_owned();
            let removed = rows.extract_if(.., |row| session_ids.contains(&row.position.id)).count();
            rows.iter().for_each(|row| self.summary.count_latest(row));
            if removed > 0 {
                self.edited_months.insert(month, rows);
            }
        }
        self.summary.remove_unused_subjects();
        Ok(())
    }

    /// What makes the store hold the index as it is now. No month can be read afterwards.
    pub fn take_changes(&mut self) -> Result<Vec<Change>> {
        let months = std::mem::take(&mut self.months);
        let mut changes = Vec::new();
        if self.edited_months.is_empty() {
            return Ok(changes);
        }
        for (month, rows) in std::mem::take(&mut self.edited_months) {
            let id = IndexPart::month_id(&self.rider_id, month);
            let data = (!rows.is_empty()).then_some(&rows);
            let is_stored = months.get(&month).is_some_and(Option::is_some);
            changes.extend(IndexPart::change(&self.rider_id, &id, is_stored, data)?);
        }
        let id = IndexPart::summary_id(&self.rider_id);
        let data = (self.summary.session_count() > 0).then_some(&self.summary);
        changes.extend(IndexPart::change(&self.rider_id, &id, self.is_summary_stored, data)?);
        Ok(changes)
    }
}
