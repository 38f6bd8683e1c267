//! Checks that a write has not taken a diary past a limit. One that is over can still be pruned.

use crate::{
    domain::limits::{
        NAMES_BYTES_PER_DIARY, NAMES_PER_DIARY, SESSIONS_PER_MONTH, SESSIONS_PER_RIDER,
        TRICKS_PER_DIARY, TRICKS_PER_MONTH, YEARS_OF_NAMES_PER_DIARY,
    },
    records::rider::diary_index::{DiarySummary, IndexRow, Subject},
    rider::{RiderError, RiderResult},
};

#[derive(Clone, Copy, Default)]
pub struct DiarySize {
    sessions: usize,
    tricks: u64,
    names: usize,
    names_bytes: usize,
    years_of_names: usize,
}

impl DiarySize {
    pub fn of(summary: &DiarySummary) -> Self {
        let mut size = Self { sessions: summary.session_count(), ..Self::default() };
        for (_, line) in summary.iter() {
            let name = match &line.subject {
                Subject::Trick(trick) => {
                    size.tricks += line.years.iter().map(|year| year.totals.sessions).sum::<u64>();
                    trick.name.as_str()
                }
                Subject::Spot(spot) => spot.name.as_deref().unwrap_or_default(),
                Subject::AllSessions | Subject::Sport(_) => continue,
            };
            size.names += 1;
            size.names_bytes += name.len();
            size.years_of_names += line.years.len();
        }
        size
    }

    /// Fails if a total has grown and is now past its limit.
    pub fn check_growth_since(self, before: Self) -> RiderResult<()> {
        if self.sessions > before.sessions.max(SESSIONS_PER_RIDER) {
            return Err(RiderError::TooManySessions);
        }
        if self.tricks > before.tricks.max(TRICKS_PER_DIARY) {
            return Err(RiderError::TooManyTricksInDiary);
        }
        if self.names > before.names.max(NAMES_PER_DIARY)
            || self.names_bytes > before.names_bytes.max(NAMES_BYTES_PER_DIARY)
        {
            return Err(RiderError::TooManyNamesInDiary);
        }
        if self.years_of_names > before.years_of_names.max(YEARS_OF_NAMES_PER_DIARY) {
            return Err(RiderError::TooManyYearsInDiary);
        }
        Ok(())
    }
}

/// `rows` are those of a month to which a session has been added.
pub fn check_month(rows: &[IndexRow]) -> RiderResult<()> {
    let tricks: usize = rows.iter().map(|row| row.tricks.len()).sum();
    if rows.len() > SESSIONS_PER_MONTH || tricks > TRICKS_PER_MONTH {
        return Err(RiderError::MonthIsFull);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use jiff::civil::date;

    use super::*;
    use crate::{
        domain::Day,
        records::rider::{LoggedSession, SessionTrick, StoredTrick},
        rider::{lists::TrackedTricks, test_data::TestRider},
    };

    fn row_of_100_tricks(summary: &mut DiarySummary) -> IndexRow {
        let tried = |nth| SessionTrick {
            trick: StoredTrick { name: format!("Trick {nth}"), sport: None, trickipedia_id: None },
            landed: None,
            attempts: None,
            obstacle: None,
            clip_url: None,
            notes: None,
        };
        let session = LoggedSession {
            id: "session".into(),
            logged_at: jiff::Timestamp::UNIX_EPOCH,
            day: Day::parse("2026-01-01").unwrap(),
            sport: None,
            spot: None,
            minutes: None,
            notes: None,
            tricks: (0..100).map(tried).collect(),
        };
        summary.row_for(&session, &TrackedTricks::default(), &TestRider::new().catalog_tricks)
    }

    #[test]
    fn past_20_000_years_of_names_a_diary_takes_no_new_year() {
        let mut summary = DiarySummary::default();
        let mut row = row_of_100_tricks(&mut summary);
        let mut size_with = |years: Range<i16>| {
            for year in years {
                row.position.day = Day(date(year, 1, 1));
                summary.count_latest(&row);
            }
            DiarySize::of(&summary)
        };
        let [full, same_years, over] = [1800..2000, 1999..2000, 2000..2001].map(&mut size_with);

        assert!(full.check_growth_since(DiarySize::default()).is_ok());
        assert!(same_years.check_growth_since(full).is_ok());
        assert!(matches!(over.check_growth_since(full), Err(RiderError::TooManyYearsInDiary)));
    }

    #[test]
    fn a_month_holds_2_000_sessions_and_20_000_tricks() {
        let long = row_of_100_tricks(&mut DiarySummary::default());
        let empty = IndexRow { tricks: Vec::new(), ..long.clone() };
        for (row, most) in [(long, 200), (empty, 2_000)] {
            assert!(check_month(&vec![row.clone(); most]).is_ok());
            assert!(matches!(check_month(&vec![row; most + 1]), Err(RiderError::MonthIsFull)));
        }
    }

    #[test]
    fn past_200_000_tricks_a_diary_can_only_shrink() {
        let mut summary = DiarySummary::default();
        let row = row_of_100_tricks(&mut summary);
        let mut size_after = |more_sessions| {
            (0..more_sessions).for_each(|_| summary.count_latest(&row));
            DiarySize::of(&summary)
        };
        let [full, over, further_over] = [2_000, 1, 1].map(&mut size_after);

        assert!(full.check_growth_since(DiarySize::default()).is_ok());
        assert!(matches!(over.check_growth_since(full), Err(RiderError::TooManyTricksInDiary)));
        assert!(over.check_growth_since(further_over).is_ok());
    }
}
