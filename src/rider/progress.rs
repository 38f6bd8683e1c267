//! What a rider has landed, when and where.
//!
//! A trick counts once, however many lists and sessions have it, and from its first landing.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Rider, RiderResult,
    landings::{DatedTrick, LandedTrick, LandingPosition},
    lists::{ListRef, RiderTricks, SettledTricks, TrackedTrick, TrackedTricks},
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
    pub trick: &'a TrackedTrick,
    /// The furthest status of its rows, or `None` if it is on no list.
    pub listed_status: Option<TrickStatus>,
    /// The date of its first landing.
    pub landed_on: Option<LandingDate>,
}

impl<'a> TrickProgress<'a> {
    pub fn of_all(SettledTricks { tricks, tracked }: &'a SettledTricks) -> Vec<Self> {
        let progress = |trick| {
            let first_tick = || first_tick(tricks, trick).map(|(date, _)| date);
            let landed_on = tricks.first_landing_date(trick).or_else(first_tick);
            Self { trick, listed_status: tricks.listed_status(trick), landed_on }
        };
        tracked.iter().map(progress).collect()
    }

    /// A trick that is being relearnt has been landed all the same.
    pub fn status(&self) -> Option<TrickStatus> {
        self.landed_on.map(|_| TrickStatus::Complete).or(self.listed_status)
    }
}

/// The date and the spot's id of the trick's earliest ticked row.
fn first_tick(tricks: &RiderTricks, trick: &TrackedTrick) -> Option<(LandingDate, Option<String>)> {
    let ticks =
        tricks.rows_of(trick).filter_map(|(_, row)| Some((row.landing_date()?, row.spot_id())));
    ticks.min_by_key(|(date, _)| date.first_day())
}

fn first_landing_spot(tricks: &RiderTricks, trick: &TrackedTrick) -> Option<StoredSpot> {
    match tricks.first_landing(trick) {
        Some(landing) => landing.spot,
        None => first_tick(tricks, trick)?.1.map(StoredSpot::public),
    }
}

pub struct RiderProgress {
    /// More than a page of the landings in the period, if there are so many.
    pub landed: Vec<LandedTrick>,
    pub landed_in_period: usize,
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
        start: Option<&LandingPosition>,
    ) -> RiderResult<RiderProgress> {
        let session = self.session();
        let (settled, _) = self.tricks_by(&session, list).await?;
        let mut tricks = TrickProgress::of_all(&settled);
        tricks.retain(|it| sport.is_none_or(|sport| it.trick.identity.may_be_in(sport)));

        let now = Timestamp::now();
        let mut counts = StatusCounts::default();
        let mut landed = Vec::new();
        for progress in tricks {
            match progress.status() {
                Some(TrickStatus::ToDo) => counts.to_do += 1,
                Some(TrickStatus::Learning) => counts.learning += 1,
                Some(TrickStatus::Complete) => counts.landed += 1,
                None => {}
            }
            let Some(date) = progress.landed_on else { continue };
            if date.first_day().is_none() {
                counts.landed_without_date += 1;
            }
            if period.contains(date, now) {
                landed.push(DatedTrick::new(progress.trick, date));
            }
        }
        let landed_in_period = landed.len();
        let spot_of = |trick: &TrackedTrick| first_landing_spot(&settled.tricks, trick);
        let landed = self.landings_page(&settled.tricks, landed, start, spot_of);
        Ok(RiderProgress { landed, landed_in_period, counts })
    }

    /// All of the rider's tricks, or else one list's. It also returns that list's person.
    pub(super) async fn tricks_by(
        &self,
        session: &RiderSession,
        list: Option<&ListRef>,
    ) -> RiderResult<(Arc<SettledTricks>, Option<String>)> {
        let Some(reference) = list else { return Ok((self.settled_tricks(session).await?, None)) };
        let mut lists = self.lists_for_read(session).await?;
        let list = reference.find_one(&lists)?;
        let (list_id, person) = (list.id().to_owned(), list.person());
        lists.load_tricks_of(session, &list_id).await?;
        let tracked = TrackedTricks::of_rows(&self.catalog.tricks, lists.items(&list_id));
        let tricks = RiderTricks::new(lists, Vec::new());
        Ok((Arc::new(SettledTricks { tricks, tracked }), person))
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
