//! Adds a session to the diary, perhaps in place of another.

use jiff::Timestamp;

use super::{DiaryRecords, LandingEffects, delete::SessionRemoval};
use crate::{
    domain::{
        Candidate, Day, Digest, RiderId, Sport, Vocabulary,
        text::{title_key, trick_key},
    },
    records::rider::{
        DiarySession, LoggedSession, RiderSession, SessionTrick, StoredSpot,
        diary_index::{Month, Subject},
    },
    rider::{
        Rider, RiderError, RiderResult, RiderWrite,
        lists::{LinkedName, TrackedTricks, TrickIdentity, link_name},
        memory::Memory,
        spots::FoundSpot,
        write::{DecisionContext, Edits},
    },
};

#[derive(Default)]
pub struct LogSession {
    /// `None` is the day of the session that is replaced, or else today in the rider's zone.
    pub day: Option<Day>,
    pub sport: Option<Sport>,
    /// A spot's name or id, or any words for the place.
    pub spot: Option<String>,
    pub minutes: Option<u32>,
    pub notes: Option<String>,
    pub tricks: Vec<TrickTried>,
    /// The id of a session to remove.
    pub replaces: Option<String>,
}

#[derive(Default)]
pub struct TrickTried {
    pub name: String,
    pub landed: Option<u32>,
    pub attempts: Option<u32>,
    pub obstacle: Option<String>,
    pub clip_url: Option<String>,
    pub notes: Option<String>,
}

pub struct LogSessionRecords {
    diary: DiaryRecords,
    day: Day,
    spot: FoundSpot,
    remembered_sports: Vec<Sport>,
    replaced: Option<SessionRemoval>,
}

impl From<LogSessionRecords> for Edits {
    fn from(records: LogSessionRecords) -> Self {
        records.diary.into()
    }
}

pub struct SessionLogged {
    pub session: LoggedSession,
    /// False if the diary had the very same session already.
    pub is_new: bool,
    pub replaced: Option<LoggedSession>,
    pub effects: LandingEffects,
    /// The tricks that are linked to none in the catalogue.
    pub unlinked: Vec<LinkedName>,
    /// The spots that the place may be, if it was kept as the rider's words.
    pub spot_candidates: Vec<Candidate>,
}

impl RiderWrite for LogSession {
    const READS_HISTORY: bool = true;
    type Records = LogSessionRecords;
    type Output = SessionLogged;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<LogSessionRecords> {
        let mut replaced = None;
        if let Some(id) = &self.replaces {
            replaced = SessionRemoval::read(session, id).await?;
        }
        let known_day = self.day.or(replaced.as_ref().map(|old| old.session.day));
        let mut memory = Memory::default();
        if known_day.is_none() || self.sport.is_none() {
            memory = Memory::read(session, rider).await?;
        }
        let day =
            known_day.unwrap_or_else(|| memory.zone().unwrap_or_default().day_of(Timestamp::now()));

        let diary =
            DiaryRecords::read(session, rider, &[Month::of(day)], replaced.is_some()).await?;
        let mut spot = FoundSpot::default();
        if let Some(words) = &self.spot {
            let ridden: Vec<&StoredSpot> = diary.index.summary.spots().map(|(_, it)| it).collect();
            spot = rider.find_spot(session, words, &ridden).await?;
        }
        Ok(LogSessionRecords {
            diary,
            day,
            spot,
            remembered_sports: memory.known_sports(),
            replaced,
        })
    }

    fn decide(
        &self,
        records: &mut LogSessionRecords,
        context: &DecisionContext,
    ) -> RiderResult<SessionLogged> {
        if records.day.is_future(context.now) {
            return Err(RiderError::SessionInFuture);
        }
        let tracked = records.diary.tricks.catch_up(context)?;
        let (session, mut unlinked) = self.to_session(records, &tracked, context)?;
        unlinked.retain(|name| !name.is_linked);

        let diary = &mut records.diary;
        let is_new = !diary.index.contains(&session)?;
        // Where the old session is gone and the new one is there, this call has been made before.
        if self.replaces.is_some() && records.replaced.is_none() && is_new {
            return Err(RiderError::SessionNotFound);
        }
        let mut replaced = None;
        if let Some(old) = records.replaced.take().filter(|old| old.session.id != session.id) {
            diary.changes.extend(old.change);
            replaced = Some(old.session);
        }
        if is_new {
            diary.changes.extend(DiarySession::new(context.rider_id, &session).into_change());
        }

        let effects = diary.follow_sessions(tracked, context)?;
        let spot_candidates = records.spot.candidates.clone();
        Ok(SessionLogged { session, is_new, replaced, effects, unlinked, spot_candidates })
    }
}

impl LogSession {
    /// The session as it is to be stored, and how each of its tricks was linked.
    fn to_session(
        &self,
        records: &LogSessionRecords,
        tracked: &TrackedTricks,
        context: &DecisionContext,
    ) -> RiderResult<(LoggedSession, Vec<LinkedName>)> {
        let catalog_tricks = context.catalog_tricks;
        let identify =
            |tried: &TrickTried| TrickIdentity::of_name(catalog_tricks, &tried.name, self.sport);
        let identities: Vec<TrickIdentity> = self.tricks.iter().map(identify).collect();
        let evident: Vec<Sport> = identities.iter().filter_map(|it| it.evident_sport()).collect();
        let likely = likely_sports(records, tracked);

        let mut linked_names = Vec::new();
        for (tried, identity) in self.tricks.iter().zip(&identities) {
            let known = tracked.matching(identity).into_iter().filter_map(|it| it.identity.sport);
            let known: Vec<Sport> = known.filter(|sport| likely.contains(sport)).collect();
            let hints = [evident.as_slice(), &known, &likely];
            linked_names.push(link_name(&tried.name, identity, &hints, catalog_tricks)?);
        }
        let trick_sports: Vec<Sport> =
            linked_names.iter().filter_map(|it| it.trick.sport).collect();
        let only_likely = likely.first().copied().filter(|_| likely.len() == 1);
        let sport = self.sport.or_else(|| most_frequent(&trick_sports)).or(only_likely);

        let mut tricks = Vec::new();
        for (tried, linked) in self.tricks.iter().zip(&linked_names) {
            let mut trick = linked.trick.clone();
            trick.sport = trick.sport.or(sport);
            tricks.push(SessionTrick {
                trick,
                landed: tried.landed.or(tried.attempts.map(|_| 0)),
                attempts: tried.attempts,
                obstacle: tried.obstacle.clone(),
                clip_url: tried.clip_url.clone(),
                notes: tried.notes.clone(),
            });
        }
        let mut session = LoggedSession {
            id: String::new(),
            logged_at: context.now,
            day: records.day,
            sport,
            spot: records.spot.spot.clone(),
            minutes: self.minutes,
            notes: self.notes.clone(),
            tricks,
        };
        session.id = content_id(context.rider_id, &session);
        Ok((session, linked_names))
    }
}

/// The sports that the rider does, and of those the ones that the spot is for, if it says.
fn likely_sports(records: &LogSessionRecords, tracked: &TrackedTricks) -> Vec<Sport> {
    let mut sports = tracked.sports();
    sports.extend(&records.remembered_sports);
    for (_, line) in records.diary.index.summary.iter() {
        if let Subject::Sport(sport) = line.subject {
            sports.push(sport);
        }
    }
    sports.sort_unstable();
    sports.dedup();

    let at_spot = &records.spot.sports;
    if !at_spot.is_empty() {
        sports.retain(|sport| at_spot.contains(sport));
    }
    if sports.is_empty() { at_spot.clone() } else { sports }
}

/// Of several that are as frequent, the first.
fn most_frequent(sports: &[Sport]) -> Option<Sport> {
    let count = |sport: &Sport| sports.iter().filter(|other| *other == sport).count();
    sports.iter().copied().rev().max_by_key(count)
}

/// The id is a hash of what the session says, so that the same session sent twice is one.
fn content_id(rider: &RiderId, session: &LoggedSession) -> String {
    let text = |text: &Option<String>| text.clone().unwrap_or_default();
    let number = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
    let Day(date) = session.day;
    let spot = session.spot.as_ref();
    let spot_key = spot.and_then(|it| it.id.clone().or(it.name.as_deref().map(title_key)));

    let mut tricks = Vec::new();
    for tried in &session.tricks {
        tricks.push([
            trick_key(&tried.trick.name),
            number(tried.landed),
            number(tried.attempts),
            text(&tried.obstacle),
            text(&tried.clip_url),
            text(&tried.notes),
        ]);
    }
    tricks.sort();

    let heading = [
        rider.as_str().to_owned(),
        date.to_string(),
        session.sport.map_or("", Sport::name).to_owned(),
        text(&spot_key),
        number(session.minutes),
        text(&session.notes),
    ];
    let parts: Vec<&str> =
        heading.iter().chain(tricks.iter().flatten()).map(String::as_str).collect();
    Digest::of(&parts).hex(12)
}
