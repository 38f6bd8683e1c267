//! Picks sessions out of a diary's index, and adds them up.

use std::collections::BTreeSet;

use super::{DiaryIndex, summary::ALL_SESSIONS};
use crate::{
    domain::{Day, Result},
    records::rider::{
        RiderSession,
        diary_index::{DiarySummary, IndexRow, Month, SessionPosition, SubjectId, Totals},
    },
};

/// A session must be within the days, and have one of the subjects of each filter that is set.
/// Those are in ascending order.
#[derive(Clone, Default)]
pub struct Selection {
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub sports: Option<Vec<SubjectId>>,
    pub spots: Option<Vec<SubjectId>>,
    /// Only these tricks' landings and attempts are then counted.
    pub tricks: Option<Vec<SubjectId>>,
}

impl Selection {
    fn filters(&self) -> impl Iterator<Item = &Vec<SubjectId>> {
        [&self.sports, &self.spots, &self.tricks].into_iter().flatten()
    }

    fn includes(&self, row: &IndexRow) -> bool {
        let day = row.position.day;
        let has_one_of =
            |ids: &Vec<SubjectId>| row.subjects().any(|id| ids.binary_search(&id).is_ok());
        self.from.is_none_or(|from| from <= day)
            && self.to.is_none_or(|to| day <= to)
            && self.filters().all(has_one_of)
    }

    /// The months that may have a selected session, newest first.
    fn months(&self, summary: &DiarySummary) -> Vec<Month> {
        let months_of = |subjects: &[SubjectId]| -> BTreeSet<Month> {
            subjects.iter().filter_map(|id| summary.get(*id)).flat_map(|it| it.months()).collect()
        };
        let mut months = months_of(&[ALL_SESSIONS]);
        for subjects in self.filters() {
            months = &months & &months_of(subjects);
        }
        months.retain(|month| {
            self.from.is_none_or(|from| Month::of(from) <= *month)
                && self.to.is_none_or(|to| *month <= Month::of(to))
        });
        months.into_iter().rev().collect()
    }

    /// The subject whose own totals are those of the selection, if there is one.
    fn only_subject(&self) -> Option<SubjectId> {
        let mut filters = self.filters();
        match (filters.next().map(Vec::as_slice), filters.next()) {
            (None, _) => Some(ALL_SESSIONS),
            (Some([only]), None) => Some(*only),
            _ => None,
        }
    }

    fn includes_all_of(&self, year: i16) -> bool {
        let starts_before = |Day(from): Day| (from.year(), from.day_of_year()) <= (year, 1);
        let ends_after =
            |Day(to): Day| to.year() > year || to == to.last_of_year() && to.year() == year;
        self.from.is_none_or(starts_before) && self.to.is_none_or(ends_after)
    }

    /// Adds up rows that are in the order of their days, one way or the other.
    pub fn add_up<'a>(&self, rows: impl IntoIterator<Item = &'a IndexRow>) -> Totals {
        let mut totals = Totals::default();
        let mut last_day = None;
        for row in rows {
            let is_new_day = last_day.replace(row.position.day) != Some(row.position.day);
            totals.add(row.totals(self.tricks.as_deref(), is_new_day));
        }
        totals
    }
}

impl DiaryIndex {
    /// Whole years come from the summary where they can, and only the rest is read.
    pub async fn totals(
        &mut self,
        session: &RiderSession,
        selection: &Selection,
    ) -> Result<Totals> {
        let mut totals = Totals::default();
        let mut months = selection.months(&self.summary);
        if let Some(subject) = selection.only_subject().and_then(|id| self.summary.get(id)) {
            for year in subject.years.iter().filter(|it| selection.includes_all_of(it.year)) {
                totals.add(year.totals);
            }
            months.retain(|month| !selection.includes_all_of(month.year));
        }

        self.load(session, &months).await?;
        for month in months {
            let rows = self.rows(month)?;
            totals.add(selection.add_up(rows.iter().filter(|row| selection.includes(row))));
        }
        Ok(totals)
    }

    /// Gives `visit` the selected rows that are older than `before`, newest first, for as long as
    /// it returns true. It reads `expected_months` at first, and then ever more at a time.
    pub async fn visit_rows(
        &mut self,
        session: &RiderSession,
        selection: &Selection,
        before: Option<&SessionPosition>,
        expected_months: usize,
        mut visit: impl FnMut(&IndexRow) -> bool,
    ) -> Result<()> {
        let mut months = selection.months(&self.summary);
        months.retain(|month| before.is_none_or(|before| *month <= Month::of(before.day)));

        let mut remaining = months.as_slice();
        let mut batch_size = expected_months;
        while !remaining.is_empty() {
            let (batch, rest) = remaining.split_at(batch_size.min(remaining.len()));
            self.load(session, batch).await?;
            for month in batch {
                for row in self.rows(*month)?.iter().rev() {
                    let is_older = before.is_none_or(|before| row.position < *before);
                    if is_older && selection.includes(row) && !visit(row) {
                        return Ok(());
                    }
                }
            }
            remaining = rest;
            batch_size = batch_size.saturating_mul(4);
        }
        Ok(())
    }
}
