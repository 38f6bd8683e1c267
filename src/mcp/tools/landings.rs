//! Pages of a rider's landed tricks, as `get_progress` and `tricks_at_spot` show them.

use jiff::Timestamp;

use super::prelude::*;
use crate::{
    domain::Zone,
    mcp::reply_size::ByteBudget,
    rider::landings::{LandedTrick, LandingPosition},
};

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

pub struct LandingsPage {
    pub landings: Vec<LandingView>,
    pub next: Option<LandingPosition>,
}

impl LandingsPage {
    /// Takes as many of the landings as fit.
    pub fn new(landed: Vec<LandedTrick>, zone: &Zone, mut budget: ByteBudget) -> Self {
        let mut landings = Vec::new();
        for trick in landed {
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
                return Self { landings, next: Some(trick.position) };
            }
            landings.push(view);
        }
        Self { landings, next: None }
    }
}
