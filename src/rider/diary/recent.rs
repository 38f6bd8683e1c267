//! How each trick has gone lately, which is what a plan goes by.

use ahash::HashMap;
use jiff::ToSpan;

use super::{DiaryIndex, selection::Selection};
use crate::{
    domain::{Day, Result, Sport},
    records::rider::{
        RiderSession, StoredTrick,
        diary_index::{IndexRow, Subject, SubjectId},
    },
};

/// A trick's form is that of its latest sessions, so that an old bad patch is soon forgotten.
const RECENT_SESSIONS: usize = 3;
const RECENT_DAYS: i32 = 90;
const RECENT_MONTHS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct RecentForm {
    /// These are over the latest sessions that counted attempts, and `sessions` counts those.
    pub landed: u32,
    pub attempts: u32,
    pub sessions: usize,
    /// Over all time.
    pub last_ridden_on: Option<Day>,
}

impl RecentForm {
    pub fn rate(&self) -> Option<f64> {
        (self.attempts > 0).then(|| f64::from(self.landed) / f64::from(self.attempts))
    }
}

pub struct RecentRiding {
    /// Every trick of the diary.
    pub tricks: Vec<(StoredTrick, RecentForm)>,
    /// The diary's sports, with the one that was ridden last first.
    pub sports: Vec<Sport>,
}

impl DiaryIndex {
    pub async fn recent_riding(
        mut self,
        session: &RiderSession,
        today: Day,
    ) -> Result<RecentRiding> {
        let from = Day(today.0.saturating_sub(RECENT_DAYS.days()));
        let selection = Selection { from: Some(from), ..Selection::default() };
        let mut forms = HashMap::default();
        self.visit_rows(session, &selection, None, RECENT_MONTHS, |row| {
            count_attempts(row, &mut forms);
            true
        })
        .await?;

        let mut sports = Vec::new();
        for (_, line) in self.summary.iter() {
            if let Subject::Sport(sport) = line.subject {
                sports.push((line.last_day, sport));
            }
        }
        sports.sort_by_key(|(last_day, _)| std::cmp::Reverse(*last_day));

        let mut tricks = Vec::with_capacity(self.summary.subjects.len());
        for (id, trick, last_ridden_on) in self.summary.into_tricks() {
            let form = forms.remove(&id).unwrap_or_default();
            tricks.push((trick, RecentForm { last_ridden_on, ..form }));
        }
        Ok(RecentRiding { tricks, sports: sports.into_iter().map(|(_, sport)| sport).collect() })
    }
}

fn count_attempts(row: &IndexRow, forms: &mut HashMap<SubjectId, RecentForm>) {
    // A stored row may have a trick several times, on different obstacles.
    let mut counted = Vec::new();
    for counts in row.tricks.iter().filter(|counts| counts.attempts > 0) {
        let form = forms.entry(counts.trick).or_default();
        if !counted.contains(&counts.trick) {
            if form.sessions == RECENT_SESSIONS {
                continue;
            }
            form.sessions += 1;
            counted.push(counts.trick);
        }
        form.landed += counts.landed;
        form.attempts += counts.attempts;
    }
}
