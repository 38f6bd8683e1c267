//! A rider's landed tricks, newest first and a page at a time.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Rider,
    lists::{RiderTricks, SettledTricks, TrackedTrick},
};
use crate::{
    domain::{LandingDate, Result, Sport, TrickStatus},
    records::rider::StoredSpot,
};

/// More landings than any reply has room for.
const LANDINGS_PER_READ: usize = 600;

pub struct LandedTrick {
    pub position: LandingPosition,
    pub name: String,
    pub sport: Option<Sport>,
    pub date: LandingDate,
    pub spot_id: Option<String>,
    pub spot_name: Option<String>,
    pub is_being_relearnt: bool,
}

/// A place in the order of landings. It is not an offset, so it holds when tricks are landed or
/// removed between two pages.
#[derive(Serialize, Deserialize)]
pub struct LandingPosition {
    landed_at: Option<Timestamp>,
    /// It tells two tricks of one date apart.
    id: String,
}

pub(super) struct DatedTrick<'a> {
    trick: &'a TrackedTrick,
    date: LandingDate,
    /// The moment that orders it among landings.
    time: Option<Timestamp>,
}

impl<'a> DatedTrick<'a> {
    pub fn new(trick: &'a TrackedTrick, date: LandingDate) -> Self {
        let time = date.instant().or_else(|| Some(date.first_day()?.noon()));
        Self { trick, date, time }
    }

    /// Newest first, and those with no date last. No two tricks have the same key.
    fn sort_key(&self) -> (Reverse<Option<Timestamp>>, &'a str) {
        (Reverse(self.time), &self.trick.id)
    }
}

impl Rider {
    /// The first of the landings from `start` on.
    pub(super) fn landings_page(
        &self,
        tricks: &RiderTricks,
        mut landings: Vec<DatedTrick>,
        start: Option<&LandingPosition>,
        spot_of: impl Fn(&TrackedTrick) -> Option<StoredSpot>,
    ) -> Vec<LandedTrick> {
        if let Some(LandingPosition { landed_at, id }) = start {
            landings.retain(|landing| landing.sort_key() >= (Reverse(*landed_at), id));
        }
        landings.sort_unstable_by_key(DatedTrick::sort_key);

        let mut page = Vec::new();
        for DatedTrick { trick, date, time } in landings.into_iter().take(LANDINGS_PER_READ) {
            let spot = spot_of(trick);
            page.push(LandedTrick {
                position: LandingPosition { landed_at: time, id: trick.id.to_string() },
                name: trick.name.to_string(),
                sport: trick.identity.evident_sport(),
                date,
                spot_name: spot.as_ref().and_then(|spot| self.name_of_spot(spot)),
                spot_id: spot.and_then(|spot| spot.id),
                is_being_relearnt: tricks.listed_status(trick) == Some(TrickStatus::Learning),
            });
        }
        page
    }

    /// The newest of the tricks landed at a place, each from the first time there. The place has
    /// one name, and may have several ids.
    pub async fn landed_at(&self, spot_ids: &[String], name: &str) -> Result<Vec<LandedTrick>> {
        let session = self.session();
        let in_sessions = self.session_landings_at(&session, spot_ids, name).await?;
        let SettledTricks { tricks, mut tracked } = self.read_settled_tricks(&session).await?;

        let mut dates = Vec::new();
        for (stored, day) in in_sessions {
            let position =
                tracked.position_for(&self.catalog.tricks, &stored.name, &stored.words());
            dates.push((position, LandingDate::Day(day)));
        }
        for (position, trick) in tracked.iter().enumerate() {
            dates.extend(stated_date_at(&tricks, trick, spot_ids).map(|date| (position, date)));
        }

        let dated = |(position, date)| Some(DatedTrick::new(tracked.get(position)?, date));
        let mut landings: Vec<DatedTrick> = dates.into_iter().filter_map(dated).collect();
        landings.sort_by_key(|landing| (&landing.trick.id, landing.time));
        landings.dedup_by_key(|landing| &landing.trick.id);
        Ok(self.landings_page(&tricks, landings, None, |_| None))
    }
}

/// When the history, or else a row, says that the trick was landed at one of these spots.
fn stated_date_at(
    tricks: &RiderTricks,
    trick: &TrackedTrick,
    spot_ids: &[String],
) -> Option<LandingDate> {
    let is_there = |id: Option<&String>| id.is_some_and(|id| spot_ids.contains(id));
    let mut in_history = tricks.landings_of(trick).into_iter().map(|(_, landing)| landing);
    let stated = in_history.find(|it| is_there(it.spot.as_ref().and_then(|it| it.id.as_ref())));
    let mut rows = tricks.rows_of(trick).filter(|(_, row)| is_there(row.spot_id().as_ref()));
    stated.map(|landing| landing.date).or_else(|| rows.find_map(|(_, row)| row.landing_date()))
}
