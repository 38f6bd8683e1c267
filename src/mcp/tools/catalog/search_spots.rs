use super::views::SpotView;
use crate::{
    catalog::{Area, spots::SpotSearch},
    domain::Coordinates,
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "search_spots",
        title: "Search spots",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Find places to ride (skateparks, street spots, resorts, surf breaks) by \
                      name, place or distance, or list the rider's saved spots. For \"near me\" \
                      or near a town, pass its latitude and longitude: the nearest come first.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A name, a place or a feature. Every word must match.
    query: Option<String>,
    city: Option<String>,
    /// A US state by code or name, or any region.
    state: Option<String>,
    country: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(min = -90, max = 90))]
    latitude: Option<f64>,
    #[schemars(range(min = -180, max = 180))]
    longitude: Option<f64>,
    #[schemars(range(min = 0))]
    radius_km: Option<f64>,
    /// Only the rider's saved spots.
    #[serde(default)]
    saved: bool,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: Arguments) -> Result<Page<SpotView>> {
    let Arguments { query, city, state, country, sport, radius_km, .. } = arguments;
    let near = match (arguments.latitude, arguments.longitude, radius_km) {
        (Some(latitude), Some(longitude), _) => Coordinates::parse(latitude, longitude),
        (None, None, None) => None,
        (None, None, Some(_)) => {
            return Err(Failure::invalid("radius_km needs latitude and longitude."));
        }
        _ => return Err(Failure::invalid("Pass latitude and longitude together.")),
    };
    let among = if arguments.saved { Some(call.rider()?.saved_spot_ids().await?) } else { None };
    let area = Area { city, state, country };
    let search = SpotSearch { text: query, area, sport, near, radius_km, among };
    let page = call.catalog.search_spots(&search, &arguments.paging)?;
    Ok(page.map(|spot| SpotView::new(&spot, near, call.site())))
}
