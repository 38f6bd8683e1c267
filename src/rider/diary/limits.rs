//! Checks that a write has not taken a diary past a limit. One that is over can still be pruned.

use crate::{
    domain::limits::{
        NAMES_BYTES_PER_DIARY, NAMES_PER_DIARY, SESSIONS_PER_RIDER, TRICKS_PER_DIARY,
    },
    records::rider::diary_index::{DiarySummary, Subject},
    rider::{RiderError, RiderResult},
};

#[derive(Clone, Copy, Default)]
pub struct DiarySize {
    sessions: usize,
    tricks: u64,
    names: usize,
    names_bytes: usize,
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
        Ok(())
    }
}
