//! Where a row is. Its point comes from two columns, from one cell with both coordinates, or from
//! the centre of a map feature. Failing those, it comes from a link to a map.

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    columns::ColumnMap,
    coordinates::{EAST_WEST, NORTH_SOUTH, parse_angle, split_pair, split_well_known_text},
    fields::{ImportField, field},
    map_links::point_in_link,
    row_fields::RowFields,
    table::TableRow,
    values::{quoted, text_of},
};
use crate::domain::{Coordinates, records::Place, text::title_key};

pub const PLACE_FIELDS: &[ImportField] = &[
    field("latitude", "lat latdd latdeg decimallatitude gpslatitude breitengrad breite latitud y"),
    field(
        "longitude",
        "lon lng long londd londeg decimallongitude gpslongitude langengrad lange longitud x",
    ),
    field("lonlat", "centreofgeometry lnglat longlat longitudelatitude"),
    field("latlon", "latlng latlong latitudelongitude geopoint geopoint2d"),
    field(
        "coordinates",
        "coords coordinate gps geolocation point position wkt geometry geom thegeom",
    ),
    field(
        "map_link",
        "googlemapsurl googlemapslink googlemaps gmaps mapsurl mapurl mapslink map maps",
    ),
    field(
        "city",
        "town locality municipality addrcity village place location ville stadt ort ciudad",
    ),
    field("state", "region province addrstate stateprovince canton prefecture"),
    field("country", "addrcountry countryname countrycode pays land pais"),
];

const POINT_FIELDS: [&str; 5] = ["latitude", "longitude", "lonlat", "latlon", "coordinates"];
/// The fields that hold both coordinates in one cell.
const PAIR_FIELDS: [&str; 3] = ["lonlat", "latlon", "coordinates"];

/// A point as it was written, which may be off the globe.
struct WrittenPoint {
    latitude: f64,
    longitude: f64,
}

impl WrittenPoint {
    fn is_zero(&self) -> bool {
        self.latitude == 0.0 && self.longitude == 0.0
    }
}

/// Whether the file has a column for points, or links that hold them.
pub fn has_points(rows: &[TableRow], columns: &ColumnMap) -> bool {
    POINT_FIELDS.iter().any(|field| columns.has(field))
        || rows.iter().any(|row| linked_point(&RowFields::new(row, columns)).is_some())
}

/// Leaves one way of reading a point in `columns`, and refuses a file whose order is in doubt.
pub fn choose_point_columns(rows: &[TableRow], columns: &mut ColumnMap) -> Result<()> {
    // A column called "Location" may hold a town or a point.
    if !columns.has("coordinates") && holds_pairs(rows, columns, "city") {
        columns.reassign("city", "coordinates");
    }
    let pair_field = best_pair_field(rows, columns);
    for field in POINT_FIELDS {
        let is_kept = match pair_field {
            Some(pair_field) => field == pair_field,
            None => !PAIR_FIELDS.contains(&field),
        };
        if !is_kept {
            columns.remove(field);
        }
    }
    if columns.has("latitude") || columns.has("longitude") {
        columns.require("latitude")?;
        columns.require("longitude")?;
    }
    check_order(rows, columns, pair_field.unwrap_or("latitude"))
}

/// The one field to read both coordinates from, or `None` to read them from two.
fn best_pair_field(rows: &[TableRow], columns: &ColumnMap) -> Option<&'static str> {
    let is_mapped = |field: &&str| columns.is_mapped(field) && columns.has(field);
    if let Some(mapped) = POINT_FIELDS.into_iter().find(is_mapped) {
        return PAIR_FIELDS.contains(&mapped).then_some(mapped);
    }
    // A file from a GIS may have its geometry, or its X and Y, in metres, and degrees beside them.
    let holds_degrees = |field: &str| holds_degrees(rows, columns, field);
    if columns.is_feature_centre("lonlat") && holds_degrees("lonlat") {
        return Some("lonlat");
    }
    let has_two_columns = columns.has("latitude") && columns.has("longitude");
    let are_x_and_y = columns.header_of("latitude").is_some_and(|header| title_key(header) == "y");
    if has_two_columns && holds_degrees("latitude") && !are_x_and_y {
        return None;
    }
    if let Some(field) = PAIR_FIELDS.into_iter().find(|field| holds_degrees(field)) {
        return Some(field);
    }
    if has_two_columns {
        return None;
    }
    // The rows will be refused, each with the value that is wrong.
    let is_centre = |field: &str| columns.is_feature_centre(field);
    PAIR_FIELDS.into_iter().find(|field| is_centre(field) || holds_pairs(rows, columns, field))
}

/// Whether the field has any value, or pair of values, that is small enough to be degrees.
fn holds_degrees(rows: &[TableRow], columns: &ColumnMap, field: &str) -> bool {
    let is_degrees = |text: &String| {
        let angle = parse_angle(text, NORTH_SOUTH).or(parse_angle(text, EAST_WEST));
        angle.is_some_and(|angle| angle.abs() <= 180.0)
    };
    let mut values = rows.iter().filter_map(|row| RowFields::new(row, columns).value(field));
    values.any(|value| match PAIR_FIELDS.contains(&field) {
        true => split_pair(value).is_some_and(|pair| pair.iter().all(is_degrees)),
        false => text_of(value).as_ref().is_some_and(is_degrees),
    })
}

fn holds_pairs(rows: &[TableRow], columns: &ColumnMap, field: &str) -> bool {
    let mut values = rows.iter().filter_map(|row| RowFields::new(row, columns).value(field));
    values.any(|value| split_pair(value).is_some())
}

/// What a file's points show of their order. Only a number beyond 90 shows which is the longitude.
#[derive(Default)]
struct OrderEvidence {
    points: usize,
    only_as_read: usize,
    only_swapped: usize,
}

impl OrderEvidence {
    fn gather(rows: &[TableRow], columns: &ColumnMap) -> Self {
        let mut evidence = Self::default();
        for row in rows {
            let Ok(Some(point)) = read_point(&RowFields::new(row, columns)) else { continue };
            let fits_as_read = Coordinates::parse(point.latitude, point.longitude).is_some();
            let fits_swapped = Coordinates::parse(point.longitude, point.latitude).is_some();
            evidence.points += 1;
            evidence.only_as_read += usize::from(fits_as_read && !fits_swapped);
            evidence.only_swapped += usize::from(fits_swapped && !fits_as_read);
        }
        evidence
    }

    /// A slip in a few rows of many makes only those rows bad. It takes a twentieth of the rows to
    /// condemn a file, and a lone row must be half of it.
    fn looks_swapped(&self) -> bool {
        let rows_per_swap = if self.only_swapped > 1 { 20 } else { 2 };
        self.only_swapped > self.only_as_read && self.only_swapped * rows_per_swap >= self.points
    }
}

fn check_order(rows: &[TableRow], columns: &mut ColumnMap, point_field: &str) -> Result<()> {
    let evidence = OrderEvidence::gather(rows, columns);
    let header = columns.header_of(point_field).map(quoted).unwrap_or_default();

    // A JSON array has the longitude first in GeoJSON, and the latitude first in much else.
    let mut values =
        rows.iter().filter_map(|row| RowFields::new(row, columns).value("coordinates"));
    if values.any(Value::is_array) && evidence.only_as_read <= evidence.only_swapped {
        if evidence.only_as_read > 0 || evidence.only_swapped == 0 {
            bail!(
                "the column {header} does not say whether latitude or longitude comes first; \
                 add --map latlon={header} or --map lonlat={header}"
            );
        }
        columns.reassign("coordinates", "lonlat");
        return Ok(());
    }

    if evidence.looks_swapped() {
        let advice = match columns.header_of("longitude").map(quoted) {
            Some(other) => format!("--map latitude={other} --map longitude={header}"),
            None if point_field == "lonlat" => format!("--map latlon={header}"),
            None => format!("--map lonlat={header}"),
        };
        bail!(
            "latitude and longitude look swapped: {} of {} latitudes are beyond 90. \
             If they are, use {advice}; if not, mend those rows",
            evidence.only_swapped,
            evidence.points
        );
    }
    Ok(())
}

pub fn read_place(row: &RowFields) -> Result<Place, String> {
    let coordinates = match read_point(row)? {
        // Google Takeout has 0, 0 for a dropped pin, and the true point in its link.
        Some(point) if point.is_zero() && linked_point(row).is_some() => linked_point(row),
        Some(point) => Some(check_point(point)?),
        None => linked_point(row),
    };
    Ok(Place {
        city: row.label("city"),
        state: row.label("state"),
        country: row.label("country"),
        coordinates,
    })
}

fn linked_point(row: &RowFields) -> Option<Coordinates> {
    ["map_link", "website"].into_iter().find_map(|field| match row.hyperlink(field) {
        Some(link) => point_in_link(link),
        None => point_in_link(&row.text(field)?),
    })
}

fn check_point(point: WrittenPoint) -> Result<Coordinates, String> {
    if point.is_zero() {
        return Err("its coordinates are 0, 0, which stands for unknown".to_owned());
    }
    let WrittenPoint { latitude, longitude } = point;
    Coordinates::parse(latitude, longitude).ok_or_else(|| {
        format!("latitude {latitude} and longitude {longitude} are not degrees within ±90 and ±180")
    })
}

fn read_point(row: &RowFields) -> Result<Option<WrittenPoint>, String> {
    let Some([latitude, longitude]) = coordinate_texts(row)? else { return Ok(None) };
    Ok(Some(WrittenPoint {
        latitude: parse_angle(&latitude, NORTH_SOUTH)
            .ok_or_else(|| format!("{} is not a latitude", quoted(&latitude)))?,
        longitude: parse_angle(&longitude, EAST_WEST)
            .ok_or_else(|| format!("{} is not a longitude", quoted(&longitude)))?,
    }))
}

/// The text of the row's latitude and of its longitude, in that order.
fn coordinate_texts(row: &RowFields) -> Result<Option<[String; 2]>, String> {
    if row.value("latitude").is_some() || row.value("longitude").is_some() {
        return Ok(Some([row.required_label("latitude")?, row.required_label("longitude")?]));
    }
    for field in PAIR_FIELDS {
        let Some(value) = row.value(field) else { continue };
        let Some(mut pair) = split_pair(value) else {
            let text = row.text(field).unwrap_or_default();
            return Err(format!("{} is not a pair of coordinates", quoted(&text)));
        };
        if field == "lonlat" && split_well_known_text(value).is_none() {
            pair.reverse();
        }
        return Ok(Some(pair));
    }
    Ok(None)
}
