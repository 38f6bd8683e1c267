//! JSON, JSON Lines and GeoJSON. Nested objects become dotted columns, such as `venue.city`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use geojson::{Geometry, GeometryValue, Position};
use serde_json::{Map, Value, json, value::RawValue};

use super::{CENTRE, Lines, MAX_DEPTH, Table, Wanted, outline::Outline};
use crate::domain::text::name_key;

const WRAPPERS: usize = 4;
const USUAL_KEYS: [&str; 7] =
    ["features", "elements", "results", "records", "items", "rows", "data"];

pub fn read(text: &str, wanted: &Wanted) -> Result<Table> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let values: Vec<_> = values.collect::<Result<_, _>>().context("it is not valid JSON")?;
    let mut records = match values.as_slice() {
        [only] => unwrap(only, wanted)?,
        _ => values,
    };
    let offset = |record: &RawValue| record.get().as_ptr().addr() - text.as_ptr().addr();
    records.sort_by_key(|record| offset(record));
    let (mut table, mut lines) = (Table::default(), Lines::of(text));
    for record in records {
        table.push_named(lines.at(offset(record)), cells(record.get()))?;
    }
    Ok(table)
}

pub fn read_lines(text: &str) -> Result<Table> {
    let mut table = Table::default();
    for (record, line) in text.lines().zip(1..).filter(|(record, _)| !record.trim().is_empty()) {
        table.push_named(line, cells(record))?;
    }
    Ok(table)
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn members(value: &RawValue) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(value.get()).unwrap_or_default()
}

fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// The records: an array, one inside a wrapper, the members of an object, or the object itself.
fn unwrap<'a>(whole: &'a RawValue, wanted: &Wanted) -> Result<Vec<&'a RawValue>> {
    if let Some(items) = items(whole) {
        return Ok(items);
    }
    let top = members(whole);
    let (mut arrays, mut level) = (Vec::new(), Vec::from_iter(top.clone()));
    for _ in 0..WRAPPERS {
        let found = level.iter().filter_map(|(key, value)| Some((key.clone(), items(value)?)));
        arrays.extend(found);
        level = level.iter().flat_map(|(_, value)| members(value)).collect();
    }
    for usual in [wanted.plural].into_iter().chain(USUAL_KEYS) {
        let mut named = arrays.iter().filter(|(key, _)| name_key(key) == usual);
        if let (Some((_, records)), None) = (named.next(), named.next()) {
            return Ok(records.clone());
        }
    }
    arrays.retain(|(key, items)| !(wanted.is_column)(key) && items.iter().any(|it| is_object(it)));
    let keys: Vec<_> = arrays.iter().take(10).map(|(key, _)| key).collect();
    ensure!(
        keys.len() < 2,
        "it has several lists of records, {keys:?}; rename the one to import to {:?}",
        wanted.plural
    );
    Ok(match arrays.pop() {
        Some((_, records)) => records,
        None if top.values().all(|value| is_object(value)) => top.into_values().collect(),
        None => vec![whole],
    })
}

fn cells(record: &str) -> Result<Vec<(String, Value)>> {
    let mut cells = Vec::new();
    match serde_json::from_str(record).map_err(|cause| anyhow!("it is not valid JSON: {cause}"))? {
        Value::Object(mut feature) if is_feature(&feature) => {
            if let Some(Value::Object(properties)) = feature.remove("properties") {
                flatten("", properties, &mut cells)?;
            }
            cells.retain(|(name, _)| name != CENTRE);
            if !cells.iter().any(|(name, _)| name_key(name) == "id") {
                cells.extend(feature.remove_entry("id"));
            }
            if let Some(geometry) = feature.remove("geometry").filter(|it| !it.is_null()) {
                cells.push((CENTRE.into(), centre(geometry)?));
            }
        }
        Value::Object(record) => flatten("", record, &mut cells)?,
        Value::String(name) => cells.push(("name".into(), name.into())),
        _ => bail!("it is not an object with named fields"),
    }
    Ok(cells)
}

fn flatten(path: &str, object: Map<String, Value>, cells: &mut Vec<(String, Value)>) -> Result<()> {
    ensure!(path.matches('.').count() < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
    for (key, value) in object {
        match value {
            Value::Object(shape) if shape.contains_key("type") && is_geometry(&shape) => {
                cells.push((CENTRE.into(), centre(shape.into())?));
            }
            Value::Object(inner) => flatten(&format!("{path}{key}."), inner, cells)?,
            value => cells.push((format!("{path}{key}"), value)),
        }
    }
    Ok(())
}

fn is_feature(record: &Map<String, Value>) -> bool {
    record.contains_key("geometry")
        && (record.contains_key("properties")
            || record.get("type").is_some_and(|it| it == "Feature"))
}

fn is_geometry(shape: &Map<String, Value>) -> bool {
    shape.get("coordinates").is_some_and(Value::is_array)
}

fn centre(mut geometry: Value) -> Result<Value> {
    geometry.get_mut("coordinates").into_iter().for_each(unquote_numbers);
    let geometry: Geometry = serde_json::from_value(geometry)
        .map_err(|cause| anyhow!("its geometry is not valid GeoJSON: {cause}"))?;
    let mut outline = Outline::default();
    trace(&geometry, &mut outline);
    Ok(json!(outline.centre()))
}

fn unquote_numbers(value: &mut Value) {
    if let Some(items) = value.as_array_mut() {
        items.iter_mut().for_each(unquote_numbers);
    } else if let Some(number) = value.as_str().and_then(|it| it.trim().parse::<f64>().ok()) {
        *value = number.into();
    }
}

fn trace(geometry: &Geometry, outline: &mut Outline) {
    let points = |positions: &[Position]| -> Vec<[f64; 2]> {
        positions.iter().filter_map(|it| it.as_slice().first_chunk().copied()).collect()
    };
    match &geometry.value {
        GeometryValue::Point { coordinates } => {
            outline.add_points(points(std::slice::from_ref(coordinates)));
        }
        GeometryValue::MultiPoint { coordinates } | GeometryValue::LineString { coordinates } => {
            outline.add_points(points(coordinates));
        }
        GeometryValue::MultiLineString { coordinates } => {
            outline.add_points(points(&coordinates.concat()));
        }
        GeometryValue::Polygon { coordinates } => {
            coordinates.iter().take(1).for_each(|outer| outline.add_ring(points(outer)));
        }
        GeometryValue::MultiPolygon { coordinates } => {
            let outers = coordinates.iter().filter_map(|rings| rings.first());
            outers.for_each(|outer| outline.add_ring(points(outer)));
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().for_each(|part| trace(part, outline));
        }
    }
}
