//! JSON, JSON Lines and GeoJSON. Nested objects become columns with dots, such as `venue.city`.
//!
//! Records stay unparsed slices of the text until each is read. That gives each its line number,
//! and keeps a large file from being held twice.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Deserializer, Map, Value, value::RawValue};

use super::{geojson, lines::LineCounter, osm, overpass::OverpassExport, unsupported};
use crate::{
    domain::text::title_key,
    import::table::{CENTRE_HEADER, MAX_DEPTH, NamedValues, Table, TableHints},
};

/// How many objects may stand around the array of records.
const MAX_WRAPPER_DEPTH: usize = 4;
/// What APIs and exports call their array of records, best first.
const RECORD_ARRAY_KEYS: [&str; 7] =
    ["features", "elements", "results", "records", "items", "rows", "data"];

pub fn read(text: &str, hints: &TableHints) -> Result<Table> {
    let values = Deserializer::from_str(text).into_iter::<&RawValue>();
    let values: Vec<_> = values.collect::<Result<_, _>>().context("it is not valid JSON")?;
    let mut records = match values.as_slice() {
        [document] => match OverpassExport::recognise(document) {
            Some(export) => return export.read(text),
            None => find_records(document, hints)?,
        },
        _ => values,
    };
    records.sort_by_key(|record| record.get().as_ptr());

    let mut table = Table::default();
    let mut lines = LineCounter::new(text);
    for record in records {
        table.push_named(lines.line_of(record.get()), read_record(record.get()))?;
    }
    Ok(table)
}

/// In JSON Lines, a line that is not valid spoils only itself.
pub fn read_lines(text: &str) -> Result<Table> {
    let mut table = Table::default();
    for (index, record) in text.lines().enumerate() {
        if !record.trim().is_empty() {
            table.push_named(index + 1, read_record(record))?;
        }
    }
    Ok(table)
}

/// An array that is a member of some object.
struct NamedArray<'a> {
    key: String,
    items: Vec<&'a RawValue>,
}

/// The records are an array, an array inside a wrapper, an object's members, or the object itself.
fn find_records<'a>(document: &'a RawValue, hints: &TableHints) -> Result<Vec<&'a RawValue>> {
    if let Some(items) = items_of(document) {
        return Ok(items);
    }
    if members_of(document).get("type").is_some_and(|kind| kind.get() == r#""Topology""#) {
        return unsupported::refuse("TopoJSON", unsupported::SAVE_AS_MAP);
    }
    let mut arrays = nested_arrays(document);
    for usual_key in std::iter::once(hints.plural).chain(RECORD_ARRAY_KEYS) {
        let named: Vec<_> =
            arrays.iter().filter(|array| title_key(&array.key) == usual_key).collect();
        if let [only] = named.as_slice() {
            return Ok(only.items.clone());
        }
    }

    // An array under a field's name, such as `tutorials`, belongs to one record.
    arrays.retain(|array| {
        !(hints.is_known_header)(&array.key) && array.items.iter().any(|item| is_object(item))
    });
    if arrays.len() > 1 {
        let keys: Vec<_> = arrays.iter().take(10).map(|array| &array.key).collect();
        bail!(
            "it has several lists of records, {keys:?}; rename the one to import to {:?}",
            hints.plural
        );
    }
    if let Some(only) = arrays.pop() {
        return Ok(only.items);
    }
    let members: Vec<_> = members_of(document).into_values().collect();
    if members.iter().all(|member| is_object(member)) { Ok(members) } else { Ok(vec![document]) }
}

fn nested_arrays(document: &RawValue) -> Vec<NamedArray<'_>> {
    let mut arrays = Vec::new();
    let mut wrappers = vec![document];
    for _ in 0..MAX_WRAPPER_DEPTH {
        let members = std::mem::take(&mut wrappers).into_iter().flat_map(members_of);
        for (key, member) in members {
            match items_of(member) {
                Some(items) => arrays.push(NamedArray { key, items }),
                None => wrappers.push(member),
            }
        }
    }
    arrays
}

/// `None` if the value is not an array.
fn items_of(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

/// Empty if the value is not an object.
fn members_of(value: &RawValue) -> BTreeMap<String, &RawValue> {
    serde_json::from_str(value.get()).unwrap_or_default()
}

fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

fn read_record(text: &str) -> Result<NamedValues> {
    let record =
        serde_json::from_str(text).map_err(|cause| anyhow!("it is not valid JSON: {cause}"))?;
    match record {
        Value::Object(feature) if geojson::is_feature(&feature) => read_feature(feature),
        Value::Object(object) => {
            let mut values = Vec::new();
            flatten("", object, &mut values)?;
            Ok(values)
        }
        Value::String(name) => Ok(vec![("name".into(), name.into())]),
        _ => bail!("it is not an object with named fields"),
    }
}

fn read_feature(mut feature: Map<String, Value>) -> Result<NamedValues> {
    let mut values = Vec::new();
    match feature.remove("properties") {
        Some(Value::Object(tags)) if osm::is_element(&tags) => values = osm::read_tags(tags)?,
        Some(Value::Object(properties)) => flatten("", properties, &mut values)?,
        _ => {}
    }
    // The feature's own geometry says where it is, and not one among its properties.
    values.retain(|(header, _)| header != CENTRE_HEADER);
    let has_id = values.iter().any(|(header, _)| title_key(header) == "id");
    if !has_id && let Some(id) = feature.remove("id") {
        values.push(("id".into(), id));
    }
    if let Some(geometry) = feature.remove("geometry").filter(|geometry| !geometry.is_null()) {
        values.push((CENTRE_HEADER.into(), geojson::centre_of(geometry)?));
    }
    Ok(values)
}

fn flatten(prefix: &str, object: Map<String, Value>, values: &mut NamedValues) -> Result<()> {
    ensure!(prefix.matches('.').count() < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
    for (key, value) in object {
        match value {
            Value::Object(geometry) if geojson::is_geometry(&geometry) => {
                values.push((CENTRE_HEADER.into(), geojson::centre_of(geometry.into())?));
            }
            Value::Object(inner) => flatten(&format!("{prefix}{key}."), inner, values)?,
            value => values.push((format!("{prefix}{key}"), value)),
        }
    }
    Ok(())
}
