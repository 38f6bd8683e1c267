//! `add_spot` adds a private spot of the rider's own.

use tokio::task::block_in_place;

use crate::{
    domain::{
        Candidate, Coordinates,
        gazetteer::{self, KnownPlace},
        limits::{NAME_CHARS, NOTES_CHARS},
        records::{Place, Spot},
    },
    mcp::tools::{prelude::*, wording::point_from},
    rider::spots::{AddSpot, SpotAdded},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "add_spot",
        title: "Add a private spot",
        toolset: Toolset::Lists,
        description: "Add a private spot of the rider's own, at coordinates or near a town.",
    }
    .writes(WriteKind::Additive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct AddSpotArguments {
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    latitude: Option<f64>,
    longitude: Option<f64>,
    /// A town, or "me" for home.
    near: Option<String>,
    sport: Option<Sport>,
    #[schemars(length(max = NAME_CHARS))]
    category: Option<String>,
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddSpotResult {
    spot_id: String,
    name: String,
    /// False if the rider had a spot of that name there already.
    created: bool,
    location: Option<String>,
    #[serde(flatten)]
    coordinates: Option<Coordinates>,
}

async fn run(call: WriteCall, arguments: AddSpotArguments) -> Result<WriteResult<AddSpotResult>> {
    let AddSpotArguments { name, latitude, longitude, near, sport, category, notes } = arguments;
    let point = point_from(latitude, longitude)?;
    let town = match (point, &near) {
        // The first call builds a grid of all towns.
        (Some(point), _) => block_in_place(|| gazetteer::town_at(point)),
        (None, Some(near)) => Some(place_named(&call, near).await?),
        (None, None) => return Err(Failure::invalid("Pass latitude and longitude, or near.")),
    };
    let place = Place {
        city: town.filter(|town| town.is_town).map(|town| town.name.to_owned()),
        state: town.and_then(|town| town.region()).map(String::from),
        country: town.map(|town| town.country().to_owned()),
        coordinates: point.or(town.map(|town| town.coordinates)),
    };
    let spot = Spot {
        name,
        place,
        sports: Vec::from_iter(sport),
        category: category.map(|category| category.to_lowercase()),
        description: notes,
        credit: town.map(|_| gazetteer::CREDIT.to_owned()),
        ..Spot::default()
    };
    call.commit(&AddSpot { spot }, |added| describe(added, point.is_some())).await
}

/// Of several places with the name, it takes the one nearest to the rider's home, or else the
/// likeliest. The reply names it in full.
async fn place_named(call: &WriteCall, near: &str) -> Result<KnownPlace> {
    let means_home = ["me", "Me", "home", "Home", "here"].contains(&near);
    let mut places = if means_home { Vec::new() } else { gazetteer::likely_readings(near) };
    if means_home || places.len() > 1 {
        let home = call.rider().await?.basics().await?.home;
        match home.as_deref().and_then(gazetteer::find) {
            Some(home) if means_home => return Ok(home),
            Some(home) => places.sort_by_key(|it| it.coordinates.km_to(home.coordinates) as u32),
            None => {}
        }
    }
    places.first().copied().ok_or_else(|| {
        let guess = gazetteer::find_misspelled(near).filter(|_| !means_home);
        let candidates = guess.iter().map(|it| Candidate::new(&it.label(), &it.label())).collect();
        let message = "near is no place that we know, so nothing was added. Pass the nearest \
                       town, such as \"Bend, Oregon\", or latitude and longitude.";
        Failure::not_found(message, candidates)
    })
}

fn describe(added: SpotAdded, is_exact: bool) -> WriteReply<AddSpotResult> {
    let SpotAdded { spot, is_new } = added;
    let Spot { id, name, place, .. } = spot;
    let location = place.label();
    let at = match &location {
        Some(location) if is_exact => format!(" in {location}"),
        Some(location) => format!(" at the centre of {location}"),
        None => String::new(),
    };
    let message = if is_new {
        format!("Added the private spot \"{name}\"{at}. It is among the rider's saved spots.")
    } else {
        format!(
            "The rider has \"{name}\" there already, and it is unchanged. To change it, remove it \
             with save_spot and add it again."
        )
    };
    let coordinates = place.coordinates;
    let result = AddSpotResult { spot_id: id, name, created: is_new, location, coordinates };
    WriteReply { message, result }
}
