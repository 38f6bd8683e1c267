//! `search_spots` finds places to ride by words, place and distance, or among a rider's saved spots.

use super::{own_spots, rider_whereabouts, search_reply::PlacedReply, views::SpotView};
use crate::{
    catalog::{
        places::{AreaFilter, PlaceArguments, PlaceProblem, PlacedPage},
        spots::SpotSearch,
    },
    domain::records::Spot,
    mcp::tools::{prelude::*, wording::point_from},
};

/// If the nearest spot is further away than this, the catalogue probably lacks the area.
const FAR_KM: f64 = 50.0;
const SEED_WORLD: &str = "Whoever runs this service can add the world's skateparks and ski areas \
                          with `trickbook-mcp seed --world`.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "search_spots",
        title: "Search spots",
        toolset: Toolset::Catalog,
        description: "Find places to ride (skateparks, street spots, resorts, surf breaks) by \
                      name, kind or place, or list the rider's saved spots. With a place, the \
                      nearest come first.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct SearchSpotsArguments {
    /// A name, kind, feature or place.
    query: Option<String>,
    /// A town or region, or "me" for the rider's home.
    near: Option<String>,
    city: Option<String>,
    /// Or any region.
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

async fn run(call: Call, arguments: SearchSpotsArguments) -> Result<PlacedReply<SpotView>> {
    let point = point_from(arguments.latitude, arguments.longitude)?;
    let SearchSpotsArguments { query, near, city, state, country, sport, paging, .. } = arguments;
    // A model fills a number that it does not mean to use with 0.
    let radius_km = arguments.radius_km.filter(|radius| *radius > 0.0);
    let mut among = None;
    let mut own = Vec::new();
    if arguments.saved {
        let rider = call.rider().await?;
        own = rider.own_spots().await?;
        let mut ids = rider.saved_spot_ids().await?;
        ids.extend(own.iter().map(|spot| spot.id.clone()));
        among = Some(ids);
    }

    let area = AreaFilter { city, state, country };
    let place = PlaceArguments { area, near, point, radius_km, home: None };
    let mut search = SpotSearch { text: query, place, sport, among };
    let mut placed = call.catalog.spots.search(&search, &paging)?;
    if placed.problem == Some(PlaceProblem::HomeNeeded) {
        search.place.home = rider_whereabouts(&call).await?.home;
        placed = call.catalog.spots.search(&search, &paging)?;
    }
    if !arguments.saved && may_be_about_own_spots(&search, &placed) {
        own = own_spots(&call).await?;
    }
    let with_own;
    if !own.is_empty() {
        with_own = call.catalog.spots.including(own);
        placed = with_own.search(&search, &paging)?;
    }
    if radius_km.is_some() && placed.centre.is_none() && placed.problem.is_none() {
        let message = "radius_km needs near, or latitude and longitude that are not both 0.";
        return Err(Failure::invalid(message));
    }

    let centre = placed.measured_from;
    let hint = hint(&search, &placed);
    Ok(PlacedReply::new(placed, hint, &call, |spot| SpotView::new(spot, centre, call.site())))
}

/// Most searches need no rider, and stay cheap by not reading theirs.
fn may_be_about_own_spots(search: &SpotSearch, public: &PlacedPage<&Spot>) -> bool {
    let has_place = public.centre.is_some() || !search.place.area.is_empty();
    let page = &public.page;
    has_place || page.total == 0 || page.approximate || !page.ignored_words.is_empty()
}

fn hint(search: &SpotSearch, placed: &PlacedPage<&Spot>) -> Option<String> {
    let is_empty = placed.page.total == 0;
    if search.among.is_some() {
        let hint = "The rider has no saved spot that fits. Search again without saved.";
        return is_empty.then(|| hint.to_owned());
    }
    if !is_empty {
        let km = placed.nearest_km.filter(|km| *km > FAR_KM)?;
        return Some(format!("The nearest is {km:.0} km away. {SEED_WORLD}"));
    }
    let advice = if search.place.radius_km.is_some() {
        "No spot within radius_km fits. Leave it out to get the nearest."
    } else if placed.centre.is_some() && search.place.near.is_none() && search.place.point.is_none()
    {
        "No spot there fits. Pass the place as near, to get the nearest however far."
    } else if !search.place.area.is_empty() {
        "No spot there fits. Pass the place as near, in place of city, state and country."
    } else {
        "No spot fits. Try fewer words, no sport, or only a town as near."
    };
    Some(format!("{advice} {SEED_WORLD}"))
}
