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
mod search_spots;
mod search_trickipedia;
mod similar_tricks;
mod tricks_at_spot;
mod views;

use std::sync::Arc;

use super::prelude::*;
use crate::{domain::records::Trick, rider::progress::Background};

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

/// The one trick that a reference means, given the sports that the rider does.
fn one_trick<'a>(
    call: &'a Call,
    reference: &str,
    sport: Option<Sport>,
    background: &Background,
) -> Result<&'a Arc<Trick>> {
    let tricks = &call.catalog.tricks;
    match background.narrow(tricks.referred_to(reference, sport)).as_slice() {
        [trick] => Ok(trick),
        [] => Err(Failure::not_found(
            "The catalogue has no such trick. Use a candidate, or try search_trickipedia.",
            tricks.suggestions(reference, sport)?,
        )),
        several => Err(Failure::ambiguous(
            "More than one trick has that name. Pass the sport, or a candidate's id.",
            several.iter().map(|trick| trick.candidate()).collect(),
        )),
    }
}
