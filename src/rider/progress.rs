//! What a rider has landed, when and where.
//!
//! A trick counts once, however many lists and sessions have it, and from its first landing.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{
    Rider, RiderResult,
    lists::{ListRef, RiderTricks, TrackedTrick, TrackedTricks, TrickIdentity},
};
use crate::{
    domain::{Day, DaySpan, LandingDate, Result, Sport, TrickStatus, Zone},
    records::rider::{RiderSession, StoredSpot},
};

const RECENT_CHANGE_COUNT: u32 = 10;

/// A range of days in the rider's time zone. Both ends are included, and either may be open.
#[derive(Default)]
pub struct Period {
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub zone: Zone,
}

impl Period {
    /// A landing that is dated to a month or a year is in the period if all of that time is, as far
    /// as it has passed. One with no date is only in the period that is open at both ends.
    fn contains(&self, date: LandingDate, now: Timestamp) -> bool {
        let Some(DaySpan { first, last }) = date.span(&self.zone) else {
            return self.from.is_none() && self.to.is_none();
        };
        let last = last.min(self.zone.day_of(now)).max(first);
        self.from.is_none_or(|from| from <= first) && self.to.is_none_or(|to| last <= to)
    }
}

/// How far a rider has got with one trick.
pub(super) struct TrickProgress<'a> {
    pub id: String,
    pub name: String,
    pub identity: TrickIdentity<'a>,
    /// The furthest status of its rows, or `None` if it is on no list.
    pub listed_status: Option<TrickStatus>,
    /// The date and place of its first landing.
    pub landed_on: Option<LandingDate>,
    pub landed_at: Option<StoredSpot>,
}

impl<'a> TrickProgress<'a> {
    pub fn of_all(tricks: &RiderTricks, tracked: TrackedTricks<'a>) -> Vec<Self> {
        tracked.into_tricks().into_iter().map(|trick| Self::new(tricks, trick)).collect()
    }

    fn new(tricks: &RiderTricks, trick: TrackedTrick<'a>) -> Self {
        let (landed_on, landed_at) = match tricks.first_landing(&trick) {
            Some(landing) => (Some(landing.date), landing.spot),
            None => {
                let rows = tricks.rows_of(&trick).map(|(_, fields)| fields);
                let ticks = rows.filter_map(|row| Some((row.landing_date()?, row.spot_id())));
                let (date, spot_id) = ticks.min_by_key(|(date, _)| date.first_day()).unzip();
                (date, spot_id.flatten().map(StoredSpot::public))
            }
        };
        let listed_status = tricks.listed_status(&trick);
        let TrackedTrick { id, name, identity, .. } = trick;
        Self { id, name, identity, listed_status, landed_on, landed_at }
    }

    /// A trick that is being relearnt has been landed all the same.
    pub fn status(&self) -> Option<TrickStatus> {
        self.landed_on.map(|_| TrickStatus::Complete).or(self.listed_status)
    }
}

pub struct RiderProgress {
    /// The landings in the period, in the order of [`LandedTrick::sort_key`].
    pub landed: Vec<LandedTrick>,
    /// These count all of the rider's tricks in the sport, whatever the period.
    pub counts: StatusCounts,
}

#[derive(Debug, Default, PartialEq)]
pub struct StatusCounts {
    pub to_do: usize,
    pub learning: usize,
    pub landed: usize,
    pub landed_without_date: usize,
}

pub struct LandedTrick {
    /// It tells two tricks of one date apart.
    pub id: String,
    pub name: String,
    pub sport: Option<Sport>,
    pub date: LandingDate,
    pub spot_id: Option<String>,
    pub spot_name: Option<String>,
    pub is_being_relearnt: bool,
}

impl LandedTrick {
    /// The moment that orders it among landings.
    pub fn sort_time(&self) -> Option<Timestamp> {
        self.date.instant().or_else(|| Some(self.date.first_day()?.noon()))
    }

    /// Newest first, and those with no date last. No two tricks have the same key.
    pub fn sort_key(&self) -> (Reverse<Option<Timestamp>>, &str) {
        (Reverse(self.sort_time()), &self.id)
    }
}

/// A write that can be undone, or has been.
pub struct RecentChange {
    pub change_id: String,
    pub action: String,
    pub message: String,
    pub at: Timestamp,
    pub is_undone: bool,
}

impl Rider {
    /// With a `list`, it goes by that list's rows alone, whoever's it is.
    pub async fn progress(
        &self,
        period: &Period,
        sport: Option<Sport>,
        list: Option<&ListRef>,
    ) -> RiderResult<RiderProgress> {
        let session = self.session();
        let (mut tricks, _) = self.trick_progress(&session, list).await?;
        tricks.retain(|trick| sport.is_none_or(|sport| trick.identity.may_be_in(sport)));

        let now = Timestamp::now();
        let mut counts = StatusCounts::default();
        let mut landed = Vec::new();
        for trick in tricks {
            match trick.status() {
                Some(TrickStatus::ToDo) => counts.to_do += 1,
                Some(TrickStatus::Learning) => counts.learning += 1,
                Some(TrickStatus::Complete) => counts.landed += 1,
                None => {}
            }
            let Some(date) = trick.landed_on else { continue };
            if date.first_day().is_none() {
                counts.landed_without_date += 1;
            }
            if period.contains(date, now) {
                landed.push(self.landed_trick(trick, date));
            }
        }
        landed.sort_unstable_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        Ok(RiderProgress { landed, counts })
    }

    /// It also returns the list's person, if it has one.
    pub(super) async fn trick_progress(
        &self,
        session: &RiderSession,
        list: Option<&ListRef>,
    ) -> RiderResult<(Vec<TrickProgress<'_>>, Option<String>)> {
        let mut person = None;
        let (tricks, tracked) = match list {
            Some(reference) => {
                let mut lists = self.lists_for_read(session).await?;
                let list = reference.find_one(&lists)?;
                let list_id = list.id().to_owned();
                person = list.person();
                lists.load_tricks_of(session, &list_id).await?;
                let tracked = TrackedTricks::of_rows(&self.catalog.tricks, lists.items(&list_id));
                (RiderTricks::new(lists, Vec::new()), tracked)
            }
            None => self.settled_tricks(session).await?,
        };
        Ok((TrickProgress::of_all(&tricks, tracked), person))
    }

    /// The tricks landed at a place, each from the first time there, newest first. The place has
    /// one name, and may have several ids.
    pub async fn landed_at(&self, spot_ids: &[String], name: &str) -> Result<Vec<LandedTrick>> {
        let session = self.session();
        let (tricks, mut tracked) = self.settled_tricks(&session).await?;
        let is_there = |id: Option<String>| id.is_some_and(|id| spot_ids.contains(&id));

        let mut landings = Vec::new();
        for (stored, landing) in self.session_landings_at(&session, spot_ids, name).await? {
            let identity = TrickIdentity::of_stored(&self.catalog.tricks, &stored);
            let trick = tracked.find_or_add(&stored.name, &stored.name, identity);
            landings.push((TrickProgress::new(&tricks, trick.clone()), landing.date));
        }
        for trick in tracked.iter() {
            let mut in_history = tricks.landings_of(trick).into_iter().map(|(_, landing)| landing);
            let stated = in_history.find(|it| is_there(it.spot.clone().and_then(|spot| spot.id)));
            let rows_there = tricks.rows_of(trick).filter(|(_, row)| is_there(row.spot_id()));
            let ticked = rows_there.filter_map(|(_, row)| row.landing_date()).next();
            if let Some(date) = stated.map(|landing| landing.date).or(ticked) {
                landings.push((TrickProgress::new(&tricks, trick.clone()), date));
            }
        }

        let mut landed = Vec::new();
        for (trick, date) in landings {
            landed.push(self.landed_trick(TrickProgress { landed_at: None, ..trick }, date));
        }
        landed.sort_by_cached_key(|trick| (trick.id.clone(), trick.sort_time()));
        landed.dedup_by(|later, first| later.id == first.id);
        landed.sort_unstable_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        Ok(landed)
    }

    fn landed_trick(&self, trick: TrickProgress, date: LandingDate) -> LandedTrick {
        LandedTrick {
            sport: trick.identity.evident_sport(),
            date,
            spot_name: trick.landed_at.as_ref().and_then(|spot| self.name_of_spot(spot)),
            spot_id: trick.landed_at.and_then(|spot| spot.id),
            is_being_relearnt: trick.listed_status == Some(TrickStatus::Learning),
            id: trick.id,
            name: trick.name,
        }
    }

    /// Newest first.
    pub async fn recent_changes(&self) -> Result<Vec<RecentChange>> {
        let session = self.session();
        let receipts = session.recent_changes(RECENT_CHANGE_COUNT).await?;
        let now = Timestamp::now();

        let mut changes = Vec::new();
        for receipt in receipts.iter().filter(|receipt| receipt.is_live(now)) {
            changes.push(RecentChange {
                change_id: receipt.id().to_owned(),
                action: receipt.tool(),
                message: receipt.message(),
                at: receipt.created_at(),
                is_undone: receipt.is_undone(),
            });
        }
        Ok(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contains(from: &str, to: &str, date: &str) -> bool {
        let period = Period { from: Day::parse(from), to: Day::parse(to), ..Period::default() };
        period.contains(LandingDate::parse(date).unwrap(), "2026-06-15T12:00:00Z".parse().unwrap())
    }

    #[test]
    fn a_period_includes_both_ends_and_leaves_out_landings_with_no_date() {
        let dates = ["2026-01-31", "2026-02-01", "2026-02-28", "2026-03-01", "earlier"];
        let contained = dates.map(|date| contains("2026-02-01", "2026-02-28", date));
        assert_eq!(contained, [false, true, true, false, false]);
        assert!(contains("", "", "earlier"));
    }

    #[test]
    fn a_month_or_a_year_is_in_a_period_that_has_all_of_it_so_far() {
        assert!(contains("2026-06-01", "2026-06-15", "2026-06"));
        assert!(contains("2026-01-01", "", "2026"));
        assert!(!contains("2026-06-01", "2026-06-30", "2026"));
        assert!(!contains("2026-01-01", "2026-01-31", "2026"));
    }
}
