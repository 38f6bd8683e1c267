//! `get_event` shows one event in full.

use super::views::EventView;
use crate::{domain::Coordinates, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_event",
        title: "Get an event",
        toolset: Toolset::Catalog,
        description: "Get one event in full, with its venue and how to register, by an id or \
                      slug from search_events.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct GetEventArguments {
    slug_or_id: String,
}

#[derive(Serialize, JsonSchema)]
struct GetEventResult {
    event: FullEventView,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FullEventView {
    #[serde(flatten)]
    summary: EventView,
    description: Option<String>,
    series: Option<String>,
    organizer: Option<String>,
    venue: Option<String>,
    coordinates: Option<Coordinates>,
    registration_url: Option<String>,
}

async fn run(call: Call, arguments: GetEventArguments) -> Result<GetEventResult> {
    let event = call.catalog.events.with_slug_or_id(&arguments.slug_or_id)?;
    let details = FullEventView {
        summary: EventView::new(event, None, call.site()),
        description: event.description.clone(),
        series: event.series.clone(),
        organizer: event.organizer.clone(),
        venue: event.venue.clone(),
        coordinates: event.place.coordinates,
        registration_url: event.registration_url.clone(),
    };
    Ok(GetEventResult { event: details })
}
