//! Reads and edits the index of one rider's diary. A call reads only the months that it needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::summary::ALL_SESSIONS;
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Failure, Result, RiderId},
    records::{
        Record,
        rider::{
            LoggedSession, RiderSession,
            diary_index::{DiarySummary, IndexPart, IndexRow, Month},
        },
    },
    rider::Rider,
    store::Change,
};

/// Up to this many sessions, counting them all takes a few milliseconds at most.
const MAX_ROWS_OF_LIGHT_CALL: usize = 2_000;

pub struct DiaryIndex {
    rider_id: RiderId,
    pub summary: DiarySummary,
    /// The months that have been read, whether or not they have a session.
    months: BTreeMap<Month, Vec<IndexRow>>,
    edited_months: BTreeSet<Month>,
    /// The documents that have been read, by their ids.
    parts: HashMap<String, IndexPart>,
}

impl DiaryIndex {
    pub fn empty(rider_id: &RiderId) -> Self {
        Self {
            rider_id: rider_id.clone(),
            summary: DiarySummary::default(),
            months: BTreeMap::new(),
            edited_months: BTreeSet::new(),
            parts: HashMap::new(),
        }
    }

    /// Reads the summary and these months, in one query.
    pub async fn read(session: &RiderSession, rider: &Rider, months: &[Month]) -> Result<Self> {
        let mut index = Self::empty(&rider.id);
        let summary_id = IndexPart::summary_id(&rider.id);
        index.read_parts(session, months, Some(summary_id.clone())).await?;
        if let Some(part) = index.parts.get(&summary_id) {
            index.summary = part.data()?;
        }
        Ok(index)
    }

    /// Reads those of the months that have not been read yet.
    pub async fn load(&mut self, session: &RiderSession, months: &[Month]) -> Result<()> {
        let mut missing = months.to_vec();
        missing.retain(|month| !self.months.contains_key(month));
        self.read_parts(session, &missing, None).await
    }

    pub async fn load_all(&mut self, session: &RiderSession, rider: &Rider) -> Result<()> {
        if self.summary.session_count() > MAX_ROWS_OF_LIGHT_CALL {
            rider.workload.mark_heavy().await;
        }
        let all_sessions = self.summary.get(ALL_SESSIONS);
        let months: Vec<Month> = all_sessions.into_iter().flat_map(|all| all.months()).collect();
        self.load(session, &months).await
    }

    async fn read_parts(
        &mut self,
        session: &RiderSession,
        months: &[Month],
        other_id: Option<String>,
    ) -> Result<()> {
        let month_ids = months.iter().map(|month| IndexPart::month_id(&self.rider_id, *month));
        let ids: Vec<String> = month_ids.chain(other_id).collect();
        let parts: Vec<IndexPart> = session.with_ids(&ids).await?;
        self.parts.extend(parts.into_iter().map(|part| (part.id().to_owned(), part)));

        for (month, id) in months.iter().zip(&ids) {
            let rows = self.parts.get(id).map(IndexPart::data).transpose()?;
            self.months.insert(*month, rows.unwrap_or_default());
        }
        Ok(())
    }

    /// Oldest first. The month must have been read.
    pub fn rows(&self, month: Month) -> &[IndexRow] {
        self.months.get(&month).map_or(&[], Vec::as_slice)
    }

    /// Whether the session is among the months that have been read.
    pub fn contains(&self, session_id: &str) -> bool {
        self.months.values().flatten().any(|row| row.position.id == session_id)
    }

    /// The session's month must have been read.
    pub fn add(&mut self, session: &LoggedSession, catalog_tricks: &TrickCatalog) {
        let row = self.summary.row_for(session, catalog_tricks);
        let month = Month::of(session.day);
        let rows = self.months.entry(month).or_default();

        let day_start = rows.partition_point(|other| other.position.day < session.day);
        let day_end = rows.partition_point(|other| other.position.day <= session.day);
        self.summary.count(&row, rows.get(day_start..day_end).unwrap_or_default());
        rows.insert(rows.partition_point(|other| other.position < row.position), row);
        self.edited_months.insert(month);
    }

    /// All the months must have been read.
    pub fn remove(&mut self, session_ids: &[String]) {
        for (month, rows) in &mut self.months {
            if rows.extract_if(.., |row| session_ids.contains(&row.position.id)).count() > 0 {
                self.edited_months.insert(*month);
            }
        }
        self.summary.recount(self.months.values());
    }

    /// What makes the store hold the index as it is now.
    pub fn take_changes(&mut self) -> Result<Vec<Change>> {
        let mut edited = Vec::new();
        for month in std::mem::take(&mut self.edited_months) {
            let mut part = self.take_part(&IndexPart::month_id(&self.rider_id, month));
            match self.months.get(&month) {
                Some(rows) if rows.is_empty() => part.delete(),
                Some(rows) => part.set_data(rows)?,
                None => return Err(Failure::internal("a month that was edited is gone")),
            }
            edited.push(part);
        }
        if !edited.is_empty() {
            let mut part = self.take_part(&IndexPart::summary_id(&self.rider_id));
            if self.summary.session_count() == 0 {
                part.delete();
            } else {
                part.set_data(&self.summary)?;
            }
            edited.push(part);
        }
        Ok(edited.into_iter().filter_map(Record::into_change).collect())
    }

    fn take_part(&mut self, id: &str) -> IndexPart {
        self.parts.remove(id).unwrap_or_else(|| IndexPart::new(&self.rider_id, id))
    }
}
