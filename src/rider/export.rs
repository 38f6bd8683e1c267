//! All of a rider's tricks as flat rows, for a spreadsheet.

use std::borrow::Cow;

use ahash::{HashMap, HashMapExt};

use super::lists::{RiderTricks, SettledTricks, TrackedTrick};
use crate::domain::{LandingDate, Result, Sport, TrickStatus};

pub struct TrickRow<'a> {
    /// `None` for a landed trick that is on no list.
    pub list: Option<&'a ListLabel>,
    pub name: Cow<'a, str>,
    pub sport: Option<Sport>,
    pub status: TrickStatus,
    /// On an own list it is the first landing, which a trick that is being relearnt has too.
    pub landed_on: Option<LandingDate>,
    pub notes: Option<String>,
    pub clip_url: Option<String>,
    /// The id of a public spot.
    pub spot_id: Option<String>,
}

pub struct ListLabel {
    pub title: String,
    pub person: Option<String>,
    pub is_public: bool,
}

impl SettledTricks {
    /// Gives `visit` each row of each list in order, and then the landed tricks that are on no list.
    pub fn visit_rows(self, mut visit: impl FnMut(TrickRow) -> Result<()>) -> Result<()> {
        let Self { tricks, tracked } = self;
        let mut first_landings = HashMap::with_capacity(tricks.lists.loaded_count());
        for trick in tracked.iter().filter(|trick| !trick.rows.is_empty()) {
            let date = tricks.first_landing_date(trick);
            first_landings.extend(trick.rows.iter().map(|row| (row.location, date)));
        }
        let unlisted: Vec<_> = tracked.iter().filter_map(|it| unlisted_row(&tricks, it)).collect();
        // What the caller makes of the rows can then take the memory of the history.
        drop(tracked);
        let lists = tricks.into_lists();

        for list in lists.iter() {
            let label = ListLabel {
                title: list.name(),
                person: list.person(),
                is_public: list.is_public(),
            };
            for item in lists.items(list.id()) {
                let status = item.fields.status();
                let first_landing = first_landings.get(&item.location).copied().flatten();
                let landed_on = first_landing.or_else(|| item.fields.landing_date());
                visit(TrickRow {
                    list: Some(&label),
                    name: item.name,
                    sport: item.sport,
                    status,
                    landed_on: landed_on.filter(|_| status != TrickStatus::ToDo),
                    notes: item.fields.notes(),
                    clip_url: item.fields.clip_url(),
                    spot_id: item.fields.spot_id(),
                })?;
            }
        }
        unlisted.into_iter().try_for_each(visit)
    }
}

fn unlisted_row(tricks: &RiderTricks, trick: &TrackedTrick) -> Option<TrickRow<'static>> {
    let landing = trick.rows.is_empty().then(|| tricks.first_landing(trick))??;
    let details = tricks.kept_details(trick);
    Some(TrickRow {
        list: None,
        name: trick.name.to_string().into(),
        sport: trick.identity.sport,
        status: TrickStatus::Complete,
        landed_on: Some(landing.date),
        notes: details.notes,
        clip_url: details.clip_url,
        spot_id: landing.spot.and_then(|spot| spot.public_id().map(String::from)),
    })
}
