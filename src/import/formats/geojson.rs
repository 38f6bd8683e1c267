//! Recognising GeoJSON's objects, and finding the centre of a geometry.

use anyhow::{Result, anyhow};
use geojson::{Geometry, GeometryValue, Position};
use serde_json::{Map, Value};

use super::outline::{MapPoint, Outline};

pub fn is_feature(object: &Map<String, Value>) -> bool {
    let says_so = object.get("type").is_some_and(|kind| kind == "Feature");
    object.contains_key("geometry") && (says_so || object.contains_key("properties"))
}

pub fn is_geometry(object: &Map<String, Value>) -> bool {
    object.contains_key("type") && object.get("coordinates").is_some_and(Value::is_array)
}

/// The centre as a table's cell.
pub fn centre_of(mut geometry: Value) -> Result<Value> {
    if let Some(coordinates) = geometry.get_mut("coordinates") {
        unquote_numbers(coordinates);
    }
    let geometry: Geometry = serde_json::from_value(geometry)
        .map_err(|cause| anyhow!("its geometry is not valid GeoJSON: {cause}"))?;
    let mut outline = Outline::default();
    add_geometry(&mut outline, &geometry);
    Ok(outline.centre_cell())
}

/// Files that were converted from a spreadsheet often have their coordinates as strings.
fn unquote_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(unquote_numbers),
        Value::String(text) => {
            if let Ok(number) = text.trim().parse::<f64>() {
                *value = number.into();
            }
        }
        _ => {}
    }
}

fn add_geometry(outline: &mut Outline, geometry: &Geometry) {
    match &geometry.value {
        GeometryValue::Point { coordinates } => outline.add_points(map_point(coordinates)),
        GeometryValue::MultiPoint { coordinates } | GeometryValue::LineString { coordinates } => {
            outline.add_points(coordinates.iter().filter_map(map_point));
        }
        GeometryValue::MultiLineString { coordinates } => {
            outline.add_points(coordinates.iter().flatten().filter_map(map_point));
        }
        GeometryValue::Polygon { coordinates } => add_polygon(outline, coordinates),
        GeometryValue::MultiPolygon { coordinates } => {
            for polygon in coordinates {
                add_polygon(outline, polygon);
            }
        }
        GeometryValue::GeometryCollection { geometries } => {
            for part in geometries {
                add_geometry(outline, part);
            }
        }
    }
}

/// The first ring is the polygon's edge. The others are holes, which hardly move its centre.
fn add_polygon(outline: &mut Outline, rings: &[Vec<Position>]) {
    if let Some(edge) = rings.first() {
        outline.add_ring(edge.iter().filter_map(map_point));
    }
}

fn map_point(position: &Position) -> Option<MapPoint> {
    let [longitude, latitude] = *position.as_slice().first_chunk()?;
    Some(MapPoint { longitude, latitude })
}
