use super::views::EventView;
use crate::{
    domain::{Coordinates, records::Event},
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "get_event",
        title: "Get an event",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Get one event in full, with its venue and how to register, by an id or \
                      slug from search_events.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    slug_or_id: String,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    event: WholeEvent,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WholeEvent {
    #[serde(flatten)]
    summary: EventView,
    description: Option<String>,
    series: Option<String>,
    organizer: Option<String>,
    venue: Option<String>,
    coordinates: Option<Coordinates>,
    registration_url: Option<String>,
}

async fn run(call: Call, Arguments { slug_or_id }: Arguments) -> Result<Answer> {
    let event = call.catalog.event(&slug_or_id)?;
    let summary = EventView::new(&event, call.site());
    let Event { description, series, organizer, venue, place, registration_url, .. } =
        Event::clone(&event);
    let coordinates = place.coordinates;
    let event = WholeEvent {
        summary,
        description,
        series,
        organizer,
        venue,
        coordinates,
        registration_url,
    };
    Ok(Answer { event })
}
