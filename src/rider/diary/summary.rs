//! Keeps a diary's summary: the totals of each sport, spot and trick, year by year.

use crate::{
    catalog::tricks::TrickCatalog,
    domain::{LandingDate, text::title_key},
    records::rider::{
        Landing, LandingSource, LoggedSession, StoredSpot, StoredTrick,
        diary_index::{
            DiarySummary, IndexRow, Month, SessionMark, SessionPosition, Subject, SubjectId,
            SubjectSummary, Totals, TrickCounts, YearSummary,
        },
    },
    rider::lists::TrickIdentity,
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
    /// Each comes once.
    fn subjects(&self) -> Vec<SubjectId> {
        let mut subjects = vec![ALL_SESSIONS];
        subjects.extend(self.sport.iter().chain(&self.spot));
        subjects.extend(self.tricks.iter().map(|counts| counts.trick));
        subjects.sort_unstable();
        subjects.dedup();
        subjects
    }

    pub fn has(&self, subject: SubjectId) -> bool {
        subject == ALL_SESSIONS
            || self.sport == Some(subject)
            || self.spot == Some(subject)
            || self.tricks.iter().any(|counts| counts.trick == subject)
    }

    /// The session's figures, counting only these tricks, or with `None` all of them. `is_new_day`
    /// is false if another session of its day has been counted already.
    pub fn totals(&self, tricks: Option<&[SubjectId]>, is_new_day: bool) -> Totals {
        let mut totals = Totals {
            sessions: 1,
            days: is_new_day.into(),
            minutes: self.minutes.into(),
            ..Totals::default()
        };
        for counts in &self.tricks {
            if tricks.is_some_and(|tricks| !tricks.contains(&counts.trick)) {
                continue;
            }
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
        self.subjects.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (SubjectId, &SubjectSummary)> {
        self.subjects.iter().enumerate().filter_map(|(id, line)| Some((id, line.as_ref()?)))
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

    /// The session's figures, with a subject for each thing that it names. Other spellings of a
    /// trick share its subject, as far as names can be matched today.
    pub fn row_for(&mut self, session: &LoggedSession, catalog_tricks: &TrickCatalog) -> IndexRow {
        self.id_of(Subject::AllSessions);
        let identify = |trick| TrickIdentity::of_stored(catalog_tricks, trick);
        let mut known: Vec<(SubjectId, TrickIdentity)> =
            self.tricks().map(|(id, trick)| (id, identify(trick))).collect();

        let mut tricks = Vec::new();
        for tried in &session.tricks {
            let identity = TrickIdentity::of_stored(catalog_tricks, &tried.trick);
            let same =
                known.iter().find(|(_, it)| it.sport == identity.sport && it.is_same_as(&identity));
            let trick = same.map(|(id, _)| *id).unwrap_or_else(|| {
                let id = self.id_of(Subject::Trick(tried.trick.clone()));
                known.push((id, identity));
                id
            });
            let landed = tried.landed.unwrap_or(0);
            tricks.push(TrickCounts { trick, landed, attempts: tried.attempts.unwrap_or(0) });
        }
        IndexRow {
            position: session.position(),
            minutes: session.minutes.unwrap_or(0),
            sport: session.sport.map(|sport| self.id_of(Subject::Sport(sport))),
            spot: session.spot.as_ref().map(|spot| self.id_of_spot(spot)),
            tricks,
        }
    }

    fn id_of_spot(&mut self, spot: &StoredSpot) -> SubjectId {
        let name_key = |spot: &StoredSpot| spot.name.as_deref().map(title_key);
        let key = name_key(spot);
        let is_same =
            |it: &StoredSpot| it.id == spot.id && (it.id.is_some() || name_key(it) == key);
        let known = self.spots().find(|(_, known)| is_same(known)).map(|(id, _)| id);
        known.unwrap_or_else(|| self.id_of(Subject::Spot(spot.clone())))
    }

    fn id_of(&mut self, subject: Subject) -> SubjectId {
        if let Some((id, _)) = self.iter().find(|(_, line)| line.subject == subject) {
            return id;
        }
        let line =
            SubjectSummary { subject, years: Vec::new(), last_day: None, first_landing: None };
        if let Some((id, gap)) = self.subjects.iter_mut().enumerate().find(|(_, it)| it.is_none()) {
            *gap = Some(line);
            return id;
        }
        self.subjects.push(Some(line));
        self.subjects.len() - 1
    }

    /// Adds a row to the totals. `same_day` are the rows of its day that have been counted.
    pub fn count(&mut self, row: &IndexRow, same_day: &[IndexRow]) {
        for id in row.subjects() {
            let Some(Some(line)) = self.subjects.get_mut(id) else { continue };
            let is_trick = matches!(line.subject, Subject::Trick(_));
            let is_new_day = !same_day.iter().rev().any(|other| other.has(id));
            let totals = row.totals(is_trick.then_some(&[id]), is_new_day);

            line.add(Month::of(row.position.day), totals);
            line.last_day = line.last_day.max(Some(row.position.day));
            let is_earliest =
                line.first_landing.as_ref().is_none_or(|it| row.position < it.position);
            if is_trick && totals.landed > 0 && is_earliest {
                line.first_landing =
                    Some(SessionMark { position: row.position.clone(), spot: row.spot });
            }
        }
    }

    /// Works everything out afresh, because an earliest or a latest day cannot be subtracted.
    pub fn recount<'a>(&mut self, months: impl Iterator<Item = &'a Vec<IndexRow>>) {
        for line in self.subjects.iter_mut().flatten() {
            line.years.clear();
            line.last_day = None;
            line.first_landing = None;
        }
        let days = months.flat_map(|rows| rows.chunk_by(|a, b| a.position.day == b.position.day));
        for day in days {
            for (counted, row) in day.iter().enumerate() {
                self.count(row, day.split_at(counted).0);
            }
        }
        for line in &mut self.subjects {
            line.take_if(|line| line.years.is_empty());
        }
    }

    /// For each trick, the first session in which it was landed.
    pub fn first_landings(&self) -> Vec<(StoredTrick, Landing)> {
        let mut landings = Vec::new();
        for (_, line) in self.iter() {
            if let (Subject::Trick(trick), Some(first)) = (&line.subject, &line.first_landing) {
                landings.push((trick.clone(), self.landing_in(&first.position, first.spot)));
            }
        }
        landings
    }

    pub fn landing_in(&self, session: &SessionPosition, spot: Option<SubjectId>) -> Landing {
        Landing {
            date: LandingDate::Day(session.day),
            spot: spot.and_then(|id| self.spot(id)).cloned(),
            source: LandingSource::Session { id: session.id.clone() },
        }
    }
}

impl SubjectSummary {
    fn add(&mut self, month: Month, totals: Totals) {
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
