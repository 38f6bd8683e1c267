//! Keeps a diary's summary: the totals of each sport, spot and trick, year by year.

use ahash::HashSet;

use crate::{
    domain::{Day, LandingDate},
    records::rider::{
        Landing, LandingSource, LoggedSession, StoredSpot, StoredTrick,
        diary_index::{
            DiarySummary, IndexRow, Month, SessionMark, SessionPosition, Subject, SubjectId,
            SubjectSummary, Totals, TrickCounts, YearSummary,
        },
    },
};

/// The id of [`Subject::AllSessions`], which every diary has first.
pub const ALL_SESSIONS: SubjectId = 0;

impl Totals {
    pub fn add(&mut self, other: Self) {
        self.sessions += other.sessions;
        self.days += other.days;
        self.minutes += other.minutes;
        self.landed += other.landed;
        self.attempts += other.attempts;
        self.landed_of_attempts += other.landed_of_attempts;
    }
}

impl IndexRow {
    /// A trick may come more than once.
    pub fn subjects(&self) -> impl Iterator<Item = SubjectId> {
        self.subjects_of_session().chain(self.tricks.iter().map(|counts| counts.trick))
    }

    /// The subjects that the whole session counts for.
    fn subjects_of_session(&self) -> impl Iterator<Item = SubjectId> {
        [ALL_SESSIONS].into_iter().chain(self.sport).chain(self.spot)
    }

    /// The session's figures, counting only these tricks, or with `None` all of them. `is_new_day`
    /// is false if another session of its day has been counted already.
    pub fn totals(&self, tricks: Option<&[SubjectId]>, is_new_day: bool) -> Totals {
        let is_counted = |it: &&TrickCounts| tricks.is_none_or(|tricks| tricks.contains(&it.trick));
        self.totals_of(self.tricks.iter().filter(is_counted), is_new_day)
    }

    fn totals_of<'a>(
        &self,
        tricks: impl IntoIterator<Item = &'a TrickCounts>,
        is_new_day: bool,
    ) -> Totals {
        let mut totals = Totals {
            sessions: 1,
            days: is_new_day.into(),
            minutes: self.minutes.into(),
            ..Totals::default()
        };
        for counts in tricks {
            totals.landed += u64::from(counts.landed);
            totals.attempts += u64::from(counts.attempts);
            if counts.attempts > 0 {
                totals.landed_of_attempts += u64::from(counts.landed);
            }
        }
        totals
    }
}

impl DiarySummary {
    pub fn get(&self, id: SubjectId) -> Option<&SubjectSummary> {
        self.subjects.get(id)?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (SubjectId, &SubjectSummary)> {
        self.subjects.iter().enumerate().filter_map(|(id, line)| Some((id, line.as_deref()?)))
    }

    pub fn tricks(&self) -> impl Iterator<Item = (SubjectId, &StoredTrick)> {
        self.iter().filter_map(|(id, line)| match &line.subject {
            Subject::Trick(trick) => Some((id, trick)),
            _ => None,
        })
    }

    pub fn spots(&self) -> impl Iterator<Item = (SubjectId, &StoredSpot)> {
        self.iter().filter_map(|(id, line)| match &line.subject {
            Subject::Spot(spot) => Some((id, spot)),
            _ => None,
        })
    }

    pub fn spot(&self, id: SubjectId) -> Option<&StoredSpot> {
        match &self.get(id)?.subject {
            Subject::Spot(spot) => Some(spot),
            _ => None,
        }
    }

    pub fn session_count(&self) -> usize {
        let years = self.get(ALL_SESSIONS).into_iter().flat_map(|all| &all.years);
        years.map(|year| year.totals.sessions as usize).sum()
    }

    /// Adds a row to the totals. `same_day` are the rows of its day that have been counted.
    pub fn count_beside<'a>(
        &mut self,
        row: &IndexRow,
        same_day: impl Iterator<Item = &'a IndexRow>,
    ) {
        let counted: HashSet<SubjectId> = same_day.flat_map(IndexRow::subjects).collect();
        self.count(row, |id, _| !counted.contains(&id));
    }

    /// Adds a row that is no older than any that has been counted.
    pub fn count_latest(&mut self, row: &IndexRow) {
        self.count(row, |_, line| line.last_day != Some(row.position.day));
    }

    fn count(&mut self, row: &IndexRow, is_new_day: impl Fn(SubjectId, &SubjectSummary) -> bool) {
        for id in row.subjects_of_session() {
            let Some(Some(line)) = self.subjects.get_mut(id) else { continue };
            line.add(row.position.day, row.totals(None, is_new_day(id, line)));
        }

        let mut tricks: Vec<&TrickCounts> = row.tricks.iter().collect();
        tricks.sort_unstable_by_key(|counts| counts.trick);
        for of_trick in tricks.chunk_by(|a, b| a.trick == b.trick) {
            let Some(id) = of_trick.first().map(|counts| counts.trick) else { continue };
            let Some(Some(line)) = self.subjects.get_mut(id) else { continue };
            let totals = row.totals_of(of_trick.iter().copied(), is_new_day(id, line));
            line.add(row.position.day, totals);
            let is_earliest =
                line.first_landing.as_ref().is_none_or(|it| row.position < it.position);
            if totals.landed > 0 && is_earliest {
                line.first_landing =
                    Some(SessionMark { position: row.position.clone(), spot: row.spot });
            }
        }
    }

    pub fn clear_counts(&mut self) {
        for line in self.subjects.iter_mut().flatten() {
            line.years.clear();
            line.last_day = None;
            line.first_landing = None;
        }
    }

    pub fn remove_unused_subjects(&mut self) {
        for line in &mut self.subjects {
            line.take_if(|line| line.years.is_empty());
        }
    }

    /// Gives up all but the tricks' words, each with the last day on which it was ridden.
    pub fn into_tricks(self) -> impl Iterator<Item = (SubjectId, StoredTrick, Option<Day>)> {
        self.subjects.into_iter().enumerate().filter_map(|(id, line)| match *line? {
            SubjectSummary { subject: Subject::Trick(trick), last_day, .. } => {
                Some((id, trick, last_day))
            }
            _ => None,
        })
    }

    /// For each trick, the first session in which it was landed.
    pub fn first_landings(&self) -> Vec<(&StoredTrick, Landing)> {
        let mut landings = Vec::with_capacity(self.subjects.len());
        for (_, line) in self.iter() {
            if let (Subject::Trick(trick), Some(first)) = (&line.subject, &line.first_landing) {
                landings.push((trick, self.landing_in(&first.position, first.spot)));
            }
        }
        landings
    }

    fn landing_in(&self, session: &SessionPosition, spot: Option<SubjectId>) -> Landing {
        Landing {
            date: LandingDate::Day(session.day),
            spot: spot.and_then(|id| self.spot(id)).cloned(),
            source: LandingSource::Session { id: session.id.as_str().into() },
        }
    }
}

impl SubjectSummary {
    fn add(&mut self, day: Day, totals: Totals) {
        self.last_day = self.last_day.max(Some(day));
        let month = Month::of(day);
        let position = self.years.partition_point(|it| it.year < month.year);
        if self.years.get(position).is_none_or(|it| it.year != month.year) {
            let year = YearSummary { year: month.year, months: 0, totals: Totals::default() };
            self.years.insert(position, year);
        }
        if let Some(year) = self.years.get_mut(position) {
            year.months |= 1 << month.number;
            year.totals.add(totals);
        }
    }

    /// The months that have a session, oldest first.
    pub fn months(&self) -> impl Iterator<Item = Month> {
        self.years.iter().flat_map(|summary| {
            let numbers = (1..=12).filter(|number| summary.months & (1 << number) != 0);
            numbers.map(|number| Month { year: summary.year, number })
        })
    }
}

impl LoggedSession {
    pub fn position(&self) -> SessionPosition {
        let logged_ms = self.logged_at.as_millisecond();
        SessionPosition { day: self.day, logged_ms, id: self.id.clone() }
    }
}
