//! Tools over the public catalogue. Some say more to a rider who is known.

mod films_featuring_trick;
mod get_event;
mod get_spot;
mod get_trick;
mod learning_path;
mod lookup_boardsport_knowledge;
mod recommend_next_trick;
mod search_events;
mod search_films;
mod search_reply;
mod search_spots;
mod search_trickipedia;
mod similar_tricks;
mod tricks_at_spot;
mod views;

use super::prelude::*;
use crate::{
    catalog::tricks::Reading,
    domain::{
        Zone,
        gazetteer::{self, KnownPlace},
        records::Spot,
    },
    rider::background::RiderBackground,
};

pub const TOOLS: &[fn() -> Tool] = &[
    search_spots::tool,
    get_spot::tool,
    tricks_at_spot::tool,
    search_trickipedia::tool,
    get_trick::tool,
    similar_tricks::tool,
    learning_path::tool,
    recommend_next_trick::tool,
    search_events::tool,
    get_event::tool,
    search_films::tool,
    films_featuring_trick::tool,
    lookup_boardsport_knowledge::tool,
];

/// What a search may use of the rider's memory. All of it is absent for a stranger.
#[derive(Default)]
struct RiderWhereabouts {
    home: Option<KnownPlace>,
    zone: Option<Zone>,
}

/// It costs a query, so a search asks only once it knows that it needs the answer.
async fn rider_whereabouts(call: &Call) -> Result<RiderWhereabouts> {
    let read = async {
        let basics = call.rider().await?.basics().await?;
        let home = basics.home.as_deref().and_then(gazetteer::find);
        Ok(RiderWhereabouts { home, zone: basics.zone })
    };
    call.optional_rider_data(read).await
}

/// It costs a query, so a tool asks only when the public spots cannot be the whole answer.
async fn own_spots(call: &Call) -> Result<Vec<Spot>> {
    call.optional_rider_data(async { call.rider().await?.own_spots().await }).await
}

/// The one trick or variant that a reference means, given the sports that the rider does.
fn one_trick<'a>(
    call: &'a Call,
    reference: &str,
    sport: Option<Sport>,
    background: &RiderBackground,
) -> Result<Reading<'a>> {
    let tricks = &call.catalog.tricks;
    match background.narrow(tricks.referred_to(reference, sport)).as_slice() {
        [trick] => Ok(trick.clone()),
        [] => {
            // The digits in an unknown id would suggest tricks such as the 180.
            let is_id = reference.len() == 24 && reference.bytes().all(|it| it.is_ascii_hexdigit());
            let candidates = if is_id { Vec::new() } else { tricks.suggestions(reference, sport) };
            let message =
                "The catalogue has no such trick. Use a candidate, or try search_trickipedia.";
            Err(Failure::not_found(message, candidates))
        }
        several => Err(Failure::ambiguous(
            "More than one trick has that name. Pass the sport, or a candidate's id.",
            several.iter().take(10).map(Reading::candidate).collect(),
        )),
    }
}
