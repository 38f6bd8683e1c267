//! Pages of a rider's landed tricks, as `get_progress` and `tricks_at_spot` show them.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::prelude::*;
use crate::{domain::Zone, mcp::reply_size::ByteBudget, rider::progress::LandedTrick};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LandingView {
    name: String,
    sport: Option<Sport>,
    #[schemars(with = "Option<String>")]
    landed_at: Option<Timestamp>,
    /// The day in the rider's time zone, or else a month, a year or "earlier". Null if unknown.
    landed_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot_id: Option<String>,
    /// It is Learning on the rider's lists just now.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    relearning: bool,
}

/// Where a page of landings starts. It is a place in their order and not an offset, so it holds
/// when tricks are landed or removed between two pages.
#[derive(Serialize, Deserialize)]
pub struct LandingCursor {
    landed_at: Option<Timestamp>,
    id: String,
}

pub struct LandingsPage {
    pub landings: Vec<LandingView>,
    pub next: Option<LandingCursor>,
}

impl LandingsPage {
    /// Takes as many landings from `start` on as fit. `landed` is in the order of its sort key.
    pub fn new(
        landed: Vec<LandedTrick>,
        start: Option<&LandingCursor>,
        zone: &Zone,
        mut budget: ByteBudget,
    ) -> Self {
        let start_key = start.map(|start| (Reverse(start.landed_at), start.id.as_str()));
        let mut landings = Vec::new();
        for trick in landed {
            if start_key.is_some_and(|start_key| trick.sort_key() < start_key) {
                continue;
            }
            let cursor = LandingCursor { landed_at: trick.sort_time(), id: trick.id };
            let view = LandingView {
                name: trick.name,
                sport: trick.sport,
                landed_at: trick.date.instant(),
                landed_on: trick.date.text(zone),
                spot: trick.spot_name,
                spot_id: trick.spot_id,
                relearning: trick.is_being_relearnt,
            };
            if !budget.try_add(&view) {
                return Self { landings, next: Some(cursor) };
            }
            landings.push(view);
        }
        Self { landings, next: None }
    }
}
