//! Answers questions about a diary: its sessions, their totals, and what was landed where.

use std::cmp::Reverse;

use ahash::HashMap;

use super::{DiaryIndex, TrickFigures, selection::Selection};
use crate::{
    catalog::tricks::{Reading, TrickCatalog},
    domain::{
        Candidate, Day, LandingDate, Result, Sport,
        text::{is_filler, near_misses, title_key, words},
    },
    records::rider::{
        DiarySession, LoggedSession, RiderSession, StoredSpot, StoredTrick,
        diary_index::{DiarySummary, SessionPosition, Subject, SubjectId, Totals},
    },
    rider::{
        Rider, RiderError, RiderResult,
        lists::{RiderTricks, SettledTricks, TrackedTricks, TrickIdentity},
        memory::Memory,
    },
};

/// A page seldom reaches further back than this month and the last.
const EXPECTED_MONTHS_OF_PAGE: usize = 2;
/// A usual page is one read. One session can be as large as a request, and fill a page by itself.
const SESSIONS_PER_READ: usize = 10;

#[derive(Default)]
pub struct SessionQuery {
    /// Both days are included.
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub sport: Option<Sport>,
    /// A spot's name or id.
    pub spot: Option<String>,
    pub trick_name: Option<String>,
    /// The last session of the previous page.
    pub before: Option<SessionPosition>,
    pub limit: usize,
    /// How much of the sessions the caller has room to show.
    pub shown_bytes: usize,
}

pub struct SessionsFound {
    /// Newest first.
    pub sessions: Vec<LoggedSession>,
    pub has_more: bool,
    /// Over all pages. With a trick, the landings and attempts are that trick's.
    pub totals: Totals,
    pub trick: Option<TrickFigures>,
}

impl Rider {
    pub async fn sessions(&self, query: &SessionQuery) -> RiderResult<SessionsFound> {
        let session = self.session();
        let mut index = DiaryIndex::read(&session, self, &[]).await?;
        let mut selection = Selection { from: query.from, to: query.to, ..Selection::default() };
        if let Some(words) = &query.spot {
            selection.spots = Some(self.spots_meant(&index.summary, words)?);
        }
        let mut trick = None;
        if let Some(name) = &query.trick_name {
            let (subjects, mut figures) =
                self.trick_meant(&session, &index.summary, name, query.sport).await?;
            selection.tricks = Some(subjects);
            index.add_weeks(&session, &selection, &mut figures).await?;
            trick = Some(figures);
        } else {
            selection.sports = query.sport.map(|sport| subjects_of_sport(&index.summary, sport));
        }
        let totals = index.totals(&session, &selection).await?;

        let mut ids = Vec::new();
        let before = query.before.as_ref();
        index
            .visit_rows(&session, &selection, before, EXPECTED_MONTHS_OF_PAGE, |row| {
                ids.push(row.position.id.clone());
                ids.len() <= query.limit
            })
            .await?;
        let mut has_more = ids.len() > query.limit;
        ids.truncate(query.limit);

        let mut sessions = Vec::new();
        let mut bytes = 0;
        for ids in ids.chunks(SESSIONS_PER_READ) {
            if bytes > query.shown_bytes {
                has_more = true;
                break;
            }
            let records: Vec<DiarySession> = session.with_ids(ids).await?;
            for content in records.into_iter().filter_map(|record| record.content()) {
                bytes += content.text_bytes();
                sessions.push(content);
            }
        }
        sessions.sort_by_cached_key(|session| Reverse(session.position()));
        Ok(SessionsFound { sessions, has_more, totals, trick })
    }

    /// How much the rider rode between two days, both included.
    pub async fn riding_totals(
        &self,
        from: Option<Day>,
        to: Option<Day>,
        sport: Option<Sport>,
    ) -> Result<Totals> {
        let session = self.session();
        let mut index = DiaryIndex::read(&session, self, &[]).await?;
        let sports = sport.map(|sport| subjects_of_sport(&index.summary, sport));
        index.totals(&session, &Selection { from, to, sports, ..Selection::default() }).await
    }

    /// For each trick that a session at one of these spots has landed, the first such day.
    /// A session that has only words for its place counts if they are the spot's `name`.
    pub(in crate::rider) async fn session_landings_at(
        &self,
        session: &RiderSession,
        spot_ids: &[String],
        name: &str,
    ) -> Result<Vec<(StoredTrick, Day)>> {
        let mut index = DiaryIndex::read(session, self, &[]).await?;
        let spots = subjects_of_spot(&index.summary, spot_ids, name);
        let selection = Selection { spots: Some(spots), ..Selection::default() };

        let mut earliest = HashMap::default();
        index
            .visit_rows(session, &selection, None, usize::MAX, |row| {
                for counts in row.tricks.iter().filter(|counts| counts.landed > 0) {
                    earliest.insert(counts.trick, row.position.day);
                }
                true
            })
            .await?;

        let tricks = index.summary.into_tricks();
        Ok(tricks.filter_map(|(id, trick, _)| Some((trick, *earliest.get(&id)?))).collect())
    }

    /// The diary's spots that have this id or name, or else all of these words in their name.
    fn spots_meant(&self, summary: &DiarySummary, given: &str) -> RiderResult<Vec<SubjectId>> {
        let public = self.catalog.spots.named(given);
        let mut ids = vec![given.to_owned()];
        ids.extend(public.iter().flat_map(|spot| self.catalog.spots.all_ids(&spot.id)));
        let mut subjects =
            subjects_of_spot(summary, &ids, public.first().map_or(given, |it| &it.name));

        let name_of = |spot: &StoredSpot| spot.name.clone().unwrap_or_default();
        let mut wanted_words = words(given);
        wanted_words.retain(|word| !is_filler(word));
        wanted_words.sort_unstable();
        wanted_words.dedup();
        let key = title_key(given);
        let has_name = |spot: &StoredSpot| title_key(&name_of(spot)) == key;
        let has_words = |spot: &StoredSpot| {
            let name_words = words(&name_of(spot));
            !wanted_words.is_empty() && wanted_words.iter().all(|word| name_words.contains(word))
        };
        subjects.extend(summary.spots().filter(|(_, spot)| has_name(spot)).map(|(id, _)| id));
        if subjects.is_empty() {
            subjects.extend(summary.spots().filter(|(_, spot)| has_words(spot)).map(|(id, _)| id));
        }
        subjects.sort_unstable();
        subjects.dedup();

        if subjects.is_empty() && public.is_empty() {
            let ridden = summary.spots().map(|(_, spot)| {
                let name = name_of(spot);
                Candidate::new(spot.id.as_ref().unwrap_or(&name), &name)
            });
            refuse_near_miss(given, ridden)?;
        }
        Ok(subjects)
    }

    /// The diary's subjects that are this trick, and what the rider's history says of it.
    async fn trick_meant(
        &self,
        session: &RiderSession,
        summary: &DiarySummary,
        name: &str,
        sport: Option<Sport>,
    ) -> RiderResult<(Vec<SubjectId>, TrickFigures)> {
        let catalog_tricks = &self.catalog.tricks;
        let SettledTricks { tricks, tracked } = &*self.settled_tricks(session).await?;
        let wanted = TrickIdentity::of_name(catalog_tricks, name, sport);
        let identify = |trick: &StoredTrick| tracked.identify(catalog_tricks, &trick.words());
        let is_wanted = |(_, trick): &(_, &StoredTrick)| identify(trick).is_same_as(&wanted);
        let in_diary: Vec<(SubjectId, &StoredTrick)> = summary.tricks().filter(is_wanted).collect();

        let sport = sport.or_else(|| in_diary.iter().find_map(|(_, trick)| trick.sport));
        if in_diary.iter().any(|(_, trick)| trick.sport.is_some() && trick.sport != sport) {
            let candidates = in_diary.iter().map(|(_, trick)| candidate(trick)).collect();
            return Err(RiderError::AmbiguousDiaryTrick { name: name.into(), candidates });
        }

        let wanted = TrickIdentity::of_name(catalog_tricks, name, sport);
        let known = tracked.matching(&wanted);
        if in_diary.is_empty() && known.is_empty() && wanted.meanings.is_empty() {
            refuse_near_miss(name, summary.tricks().map(|(_, trick)| candidate(trick)))?;
        }

        let landings = known.iter().filter_map(|trick| tricks.first_landing(trick));
        let first = landings.min_by_key(|landing| landing.date.first_day());
        if in_diary.is_empty() && first.is_none() {
            // "You have never landed a 50-50" would be untrue of a rider with a frontside one.
            let mut sides = sides_ridden(name, sport, summary, tricks, tracked, catalog_tricks);
            if sides.len() > 1 {
                return Err(RiderError::NotInDiary { candidates: sides });
            }
            if let Some(side) = sides.pop() {
                return Box::pin(self.trick_meant(session, summary, &side.name, side.sport)).await;
            }
        }
        let mut first_landed_on = first.as_ref().map(|landing| landing.date);
        if let Some(LandingDate::At(instant)) = first_landed_on {
            let zone = Memory::read(session, self).await?.zone().unwrap_or_default();
            first_landed_on = Some(LandingDate::Day(zone.day_of(instant)));
        }
        let catalog_name = || Some(catalog_tricks.readings(name, sport).first()?.name().into());
        let diary_names = in_diary.iter().map(|(_, trick)| trick.name.clone());
        let mut names = diary_names.chain(known.iter().map(|trick| trick.name.to_string()));
        let figures = TrickFigures {
            name: names.next().or_else(catalog_name).unwrap_or_else(|| name.to_owned()),
            sport: wanted.evident_sport(),
            first_landed_on,
            first_landed_spot: first.and_then(|landing| self.name_of_spot(&landing.spot?)),
            last_ridden_on: None,
            weeks: Vec::new(),
            has_earlier_weeks: false,
        };
        Ok((in_diary.into_iter().map(|(id, _)| id).collect(), figures))
    }
}

/// The frontside and backside forms of a name with no side, where the rider has ridden or landed them.
fn sides_ridden(
    name: &str,
    sport: Option<Sport>,
    summary: &DiarySummary,
    tricks: &RiderTricks,
    tracked: &TrackedTricks,
    catalog_tricks: &TrickCatalog,
) -> Vec<Candidate> {
    let sided = |side| catalog_tricks.readings(&format!("{side} {name}"), sport);
    let readings: Vec<Reading> = ["Frontside", "Backside"].into_iter().flat_map(sided).collect();
    let mut in_diary = Vec::new();
    if !readings.is_empty() {
        in_diary
            .extend(summary.tricks().map(|(_, it)| tracked.identify(catalog_tricks, &it.words())));
    }

    let is_ridden = |reading: &&Reading| {
        let sided = TrickIdentity::of_name(catalog_tricks, &reading.name(), reading.sport());
        in_diary.iter().any(|identity| identity.is_same_as(&sided))
            || tracked.matching(&sided).iter().any(|trick| tricks.is_landed(trick))
    };
    readings.iter().filter(is_ridden).map(Reading::candidate).collect()
}

fn subjects_of_sport(summary: &DiarySummary, sport: Sport) -> Vec<SubjectId> {
    let of_sport = summary.iter().filter(|(_, line)| line.subject == Subject::Sport(sport));
    of_sport.map(|(id, _)| id).collect()
}

fn subjects_of_spot(summary: &DiarySummary, spot_ids: &[String], name: &str) -> Vec<SubjectId> {
    let key = Some(title_key(name));
    let is_there = |spot: &StoredSpot| match &spot.id {
        Some(id) => spot_ids.contains(id),
        None => spot.name.as_deref().map(title_key) == key,
    };
    summary.spots().filter(|(_, spot)| is_there(spot)).map(|(id, _)| id).collect()
}

fn candidate(trick: &StoredTrick) -> Candidate {
    let id = trick.trickipedia_id.as_ref().unwrap_or(&trick.name);
    Candidate { sport: trick.sport, ..Candidate::new(id, &trick.name) }
}

/// An empty answer to a misspelt name would read as "you have never ridden that".
fn refuse_near_miss(name: &str, known: impl Iterator<Item = Candidate>) -> RiderResult<()> {
    let candidates = near_misses(name, known, |candidate| &candidate.name);
    if candidates.is_empty() { Ok(()) } else { Err(RiderError::NotInDiary { candidates }) }
}
