//! `search_events` finds contests, jams and premieres by words, place and date.

use jiff::Timestamp;

use super::{rider_whereabouts, search_reply::PlacedReply, views::EventView};
use crate::{
    catalog::{
        events::{DateRange, EventSearch},
        places::{AreaFilter, PlaceArguments, PlaceProblem},
    },
    domain::Zone,
    mcp::tools::prelude::*,
};

const NOTHING_FOUND: &str = "No listed event fits. Try fewer filters, a place as near, or \
                             date_range past. lookup_boardsport_knowledge with topic events has \
                             each sport's big contests.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "search_events",
        title: "Search events",
        toolset: Toolset::Catalog,
        description: "Find dated contests, jams and premieres, soonest first. By default those \
                      upcoming or under way. For which big contests a sport has, use \
                      lookup_boardsport_knowledge.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct SearchEventsArguments {
    query: Option<String>,
    sport: Option<Sport>,
    /// A town or region, or "me" for the rider's home.
    near: Option<String>,
    city: Option<String>,
    region: Option<String>,
    country: Option<String>,
    /// A venue, city, region or country, if unsure which.
    location: Option<String>,
    date_range: Option<DateRange>,
    /// Such as America/Denver. Default: the rider's, or UTC.
    timezone: Option<Zone>,
    /// Only events that can be entered now.
    #[serde(default)]
    registration_open: bool,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: SearchEventsArguments) -> Result<PlacedReply<EventView>> {
    let area =
        AreaFilter { city: arguments.city, state: arguments.region, country: arguments.country };
    let mut zone = arguments.timezone;
    if zone.is_none() && arguments.date_range.is_some_and(DateRange::follows_the_calendar) {
        zone = rider_whereabouts(&call).await?.zone;
    }
    let mut search = EventSearch {
        text: arguments.query,
        sport: arguments.sport,
        place: PlaceArguments { area, near: arguments.near, ..PlaceArguments::default() },
        location: arguments.location,
        range: arguments.date_range,
        zone: zone.unwrap_or_default(),
        registration_open: arguments.registration_open,
    };
    let (paging, now) = (arguments.paging, Timestamp::now());
    let events = &call.catalog.events;
    let mut placed = events.search(&search, &paging, now, &call.catalog.spots)?;
    if placed.problem == Some(PlaceProblem::HomeNeeded) {
        search.place.home = rider_whereabouts(&call).await?.home;
        placed = events.search(&search, &paging, now, &call.catalog.spots)?;
    }

    let centre = placed.measured_from;
    let hint = (placed.page.total == 0).then(|| NOTHING_FOUND.to_owned());
    Ok(PlacedReply::new(placed, hint, &call, |dated| {
        EventView::new(&dated.event, centre, call.site())
    }))
}
