//! All of a rider's tricks as flat rows, for a spreadsheet.

use super::Rider;
use crate::domain::{LandingDate, Result, Sport, TrickStatus};

pub struct TrickRow {
    /// `None` for a landed trick that is on no list.
    pub list: Option<ListLabel>,
    pub name: String,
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

impl Rider {
    /// Each row of each list in order, and then the landed tricks that are on no list.
    pub async fn every_trick(&self) -> Result<Vec<TrickRow>> {
        let session = self.session();
        let (tricks, tracked) = self.settled_tricks(&session).await?;

        let mut first_landings = std::collections::HashMap::new();
        let mut unlisted = Vec::new();
        for trick in tracked.iter() {
            let Some(landing) = tricks.first_landing(trick) else { continue };
            first_landings.extend(trick.rows.iter().map(|row| (row.location, landing.date)));
            if trick.rows.is_empty() {
                let details = tricks.kept_details(trick);
                unlisted.push(TrickRow {
                    list: None,
                    name: trick.name.clone(),
                    sport: trick.identity.sport,
                    status: TrickStatus::Complete,
                    landed_on: Some(landing.date),
                    notes: details.notes,
                    clip_url: details.clip_url,
                    spot_id: landing.spot.and_then(|spot| spot.public_id().map(String::from)),
                });
            }
        }

        let mut rows = Vec::new();
        for item in tricks.lists.all_items() {
            let status = item.fields.status();
            let first_landing = first_landings.get(&item.location).copied();
            let landed_on = first_landing.or(item.fields.landing_date());
            rows.push(TrickRow {
                list: Some(ListLabel {
                    title: item.list.name(),
                    person: item.list.person(),
                    is_public: item.list.is_public(),
                }),
                name: item.name.to_string(),
                sport: item.fields.sport(),
                status,
                landed_on: landed_on.filter(|_| status != TrickStatus::ToDo),
                notes: item.fields.notes(),
                clip_url: item.fields.clip_url(),
                spot_id: item.fields.spot_id(),
            });
        }
        rows.extend(unlisted);
        Ok(rows)
    }
}
