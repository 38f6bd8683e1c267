use jiff::Timestamp;

use super::views::EventView;
use crate::{
    catalog::{
        Area,
        events::{DateRange, EventSearch},
    },
    domain::Zone,
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "search_events",
        title: "Search events",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Find dated contests, jams and premieres, soonest first. By default those \
                      upcoming or under way. For which big contests a sport has, use \
                      lookup_boardsport_knowledge.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: Option<String>,
    sport: Option<Sport>,
    city: Option<String>,
    region: Option<String>,
    country: Option<String>,
    /// A venue, city, region or country, if unsure which.
    location: Option<String>,
    date_range: Option<DateRange>,
    /// The rider's, such as America/Denver. Default UTC.
    #[serde(default)]
    timezone: Zone,
    /// Only events that can be entered now.
    #[serde(default)]
    registration_open: bool,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: Arguments) -> Result<Page<EventView>> {
    let Arguments { query, sport, city, region, country, location, registration_open, .. } =
        arguments;
    let (range, zone) = (arguments.date_range, arguments.timezone);
    let area = Area { city, state: region, country };
    let search = EventSearch { text: query, sport, area, location, range, zone, registration_open };
    let page = call.catalog.search_events(&search, &arguments.paging, Timestamp::now())?;
    Ok(page.map(|event| EventView::new(&event, call.site())))
}
