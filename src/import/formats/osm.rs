//! What OpenStreetMap's tags mean for us, in raw Overpass JSON and in GeoJSON made from it.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::import::table::NamedValues;

/// These tags would be taken for a town, a category or a description, and mean something else:
/// `location=indoor`, `type=multipolygon`, or a note from one mapper to the next.
const MISLEADING_TAGS: [&str; 5] = ["location", "place", "type", "note", "comment"];

/// Whether a GeoJSON feature's properties are an OpenStreetMap element's tags.
pub fn is_element(properties: &Map<String, Value>) -> bool {
    let id = properties.get("@id").and_then(Value::as_str).unwrap_or_default();
    ["node/", "way/", "relation/"].iter().any(|kind| id.starts_with(kind))
}

/// Whether the tags say that this is somewhere to do a sport. A gate in its fence has tags too.
pub fn describes_a_venue(tags: &Map<String, Value>) -> bool {
    ["sport", "leisure", "landuse"].iter().any(|tag| tags.contains_key(*tag))
}

/// An element's tags as a row's values, or why the element is no spot.
pub fn read_tags(tags: Map<String, Value>) -> Result<NamedValues> {
    // A skate shop has `sport=skateboard` too. One with a ramp also has a `leisure` tag.
    let is_shop = tags.get("shop").is_some_and(|shop| shop != "no");
    ensure!(!is_shop || tags.contains_key("leisure"), "it is a shop, and not a place to ride");
    let is_only_a_member = tags.contains_key("@relations") && !describes_a_venue(&tags);
    ensure!(!is_only_a_member, "it is only a part of another feature");

    let mut values = NamedValues::new();
    for (tag, value) in tags {
        let is_misleading = MISLEADING_TAGS.contains(&tag.as_str());
        values.push((if is_misleading { format!("osm:{tag}") } else { tag }, value));
    }
    Ok(values)
}
