//! Where a row is: from two columns, from one cell with both, or from a map feature.

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    cells::{Cells, number, quoted, text_of},
    columns::{Columns, Field},
    formats::Row,
};
use crate::domain::{Coordinates, records::Place};

pub const FIELDS: &[Field] = &[
    ("latitude", "lat latdd latdeg decimallatitude gpslatitude breitengrad breite latitud y"),
    (
        "longitude",
        "lon lng long londd londeg decimallongitude gpslongitude langengrad lange longitud x",
    ),
    ("lonlat", "centreofgeometry lnglat longlat longitudelatitude"),
    ("latlon", "latlng latlong latitudelongitude geopoint geopoint2d"),
    ("coordinates", "coords coordinate gps geolocation point position wkt geometry geom thegeom"),
    ("city", "town locality municipality addrcity village place location ville stadt ort ciudad"),
    ("state", "region province addrstate stateprovince canton prefecture"),
    ("country", "addrcountry countryname countrycode pays land pais"),
];
const WAYS: [&str; 5] = ["latitude", "longitude", "lonlat", "latlon", "coordinates"];

/// Leaves one way of reading a point in `columns`, and refuses a file whose order is in doubt.
pub fn settle(
    rows: &[Row],
    columns: &mut Columns,
    is_mapped: impl Fn(&[usize]) -> bool,
) -> Result<()> {
    let holds_pairs = |columns: &Columns, field| {
        rows.iter().any(|row| Cells::new(row, columns).value(field).and_then(pair).is_some())
    };
    if !columns.has("coordinates") && holds_pairs(columns, "city") {
        columns.reassign("city", "coordinates");
    }
    let mapped = WAYS.into_iter().find(|way| is_mapped(columns.of(way)));
    let centre = columns.is_centre("lonlat").then_some("lonlat");
    let two = (columns.has("latitude") && columns.has("longitude")).then_some("latitude");
    let one = || WAYS.into_iter().skip(2).find(|way| holds_pairs(columns, way));
    let kept = match mapped.or(centre).or(two).or_else(one) {
        Some("latitude" | "longitude") | None => ["latitude", "longitude"],
        Some(way) => [way, way],
    };
    WAYS.into_iter().filter(|way| !kept.contains(way)).for_each(|way| columns.forget(way));
    if columns.has("latitude") || columns.has("longitude") {
        columns.require("latitude").and(columns.require("longitude"))?;
    }
    check_order(rows, columns, kept[0])
}

pub fn is_present(columns: &Columns) -> bool {
    WAYS.iter().any(|way| columns.has(way))
}

/// Only a number beyond 90 shows which of the two is the longitude.
fn check_order(rows: &[Row], columns: &mut Columns, way: &str) -> Result<()> {
    let read = |row| degrees(&Cells::new(row, columns)).ok().flatten();
    let points: Vec<_> = rows.iter().filter_map(read).collect();
    let only_fits = |a, b| Coordinates::parse(a, b).is_some() && Coordinates::parse(b, a).is_none();
    let straight = points.iter().filter(|[a, b]| only_fits(*a, *b)).count();
    let swapped = points.iter().filter(|[a, b]| only_fits(*b, *a)).count();
    let header = |field| {
        columns.of(field).first().and_then(|it| columns.names.get(*it)).map(|it| quoted(it))
    };
    let name = header(way).unwrap_or_default();
    let is_array = |row| Cells::new(row, columns).value("coordinates").is_some_and(Value::is_array);
    if rows.iter().any(is_array) && straight <= swapped {
        if straight > 0 || swapped == 0 {
            bail!(
                "the column {name} does not say whether latitude or longitude comes first; \
                 add --map latlon={name} or --map lonlat={name}"
            );
        }
        columns.reassign("coordinates", "lonlat");
    // A slip in one row of many is only a bad row.
    } else if swapped > straight && swapped * if swapped > 1 { 20 } else { 2 } >= points.len() {
        let fix = match (way, header("longitude")) {
            (_, Some(other)) => format!("--map latitude={other} --map longitude={name}"),
            ("lonlat", _) => format!("--map latlon={name}"),
            _ => format!("--map lonlat={name}"),
        };
        bail!(
            "latitude and longitude look swapped: {swapped} of {} latitudes are beyond 90. \
             If they are, use {fix}; if not, mend those rows",
            points.len()
        );
    }
    Ok(())
}

pub fn place(cells: &Cells) -> Result<Place, String> {
    let point = |[latitude, longitude]: [f64; 2]| match Coordinates::parse(latitude, longitude) {
        Some(_) if latitude == 0.0 && longitude == 0.0 => {
            Err("its coordinates are 0, 0, which stands for unknown".to_owned())
        }
        Some(point) => Ok(point),
        None => Err(format!(
            "latitude {latitude} and longitude {longitude} are not degrees within ±90 and ±180"
        )),
    };
    Ok(Place {
        city: cells.label("city"),
        state: cells.label("state"),
        country: cells.label("country"),
        coordinates: degrees(cells)?.map(point).transpose()?,
    })
}

/// Latitude and longitude as written, which may be off the globe.
fn degrees(cells: &Cells) -> Result<Option<[f64; 2]>, String> {
    let Some(field) = WAYS.into_iter().find(|way| cells.value(way).is_some()) else {
        return Ok(None);
    };
    let [first, second] = match (field, cells.value(field)) {
        ("latitude" | "longitude", _) => {
            [cells.required("latitude")?, cells.required("longitude")?]
        }
        (_, value) => value.and_then(pair).ok_or_else(|| {
            format!(
                "{} is not a pair of coordinates",
                quoted(&cells.text(field).unwrap_or_default())
            )
        })?,
    };
    let is_turned = field == "lonlat" && cells.value(field).and_then(well_known_text).is_none();
    let (latitude, longitude) = if is_turned { (second, first) } else { (first, second) };
    let read = |name, text: &str, sides| {
        angle(text, sides).ok_or_else(|| format!("{} is not a {name}", quoted(text)))
    };
    Ok(Some([read("latitude", &latitude, ['N', 'S'])?, read("longitude", &longitude, ['E', 'W'])?]))
}

/// `POINT (longitude latitude)`, latitude first.
fn well_known_text(value: &Value) -> Option<[String; 2]> {
    let text = value.as_str()?.trim().to_uppercase();
    let mut parts = text
        .strip_prefix("POINT")?
        .split_once('(')?
        .1
        .split([' ', ')'])
        .filter(|it| !it.is_empty());
    let longitude = parts.next()?.to_owned();
    Some([parts.next()?.to_owned(), longitude])
}

fn pair(value: &Value) -> Option<[String; 2]> {
    if let Some(items) = value.as_array() {
        return Some([text_of(items.first()?)?, text_of(items.get(1)?)?]);
    }
    well_known_text(value).or_else(|| {
        let text = value.as_str()?.trim().trim_matches(['(', ')', '[', ']']);
        let cuts =
            [";", ", ", " ", ",", "/"].into_iter().flat_map(|it| text.match_indices(it).take(8));
        let halves = cuts.filter_map(|(at, separator)| {
            let halves = [text.get(..at)?, text.get(at + separator.len()..)?];
            // "45,52" is one number with a decimal comma.
            (separator != "," || text.contains('.')).then_some(halves)
        });
        let is_angle = |half: &&str| angle(half, ['N', 'S']).or(angle(half, ['E', 'W'])).is_some();
        halves.into_iter().find(|halves| halves.iter().all(is_angle)).map(|it| it.map(Into::into))
    })
}

/// `-122.66`, `122,66° W` or `122°39'48"W`.
fn angle(text: &str, [positive, negative]: [char; 2]) -> Option<f64> {
    if let Some(plain) = number(text) {
        return Some(plain);
    }
    let text = text.trim().to_uppercase();
    let bare = text.trim_matches([positive, negative]);
    let marks = ['°', 'º', '\'', '′', '’', '"', '″', '”', ' '];
    let parts = bare.split(marks).filter(|part| !part.is_empty()).map(number);
    let parts: Vec<_> = parts.collect::<Option<_>>()?;
    let (degrees, rest) = parts.split_first()?;
    let is_sexagesimal = bare.contains(['°', 'º']) && degrees.fract() == 0.0 && rest.len() < 3;
    let fits = rest.is_empty() || is_sexagesimal && rest.iter().all(|it| (0.0..60.0).contains(it));
    let size = degrees.abs() + rest.iter().zip([60.0, 3600.0]).map(|(a, b)| a / b).sum::<f64>();
    let is_negative = degrees.is_sign_negative() || text.contains(negative);
    (fits && !(is_negative && text.contains(positive))).then_some(if is_negative {
        -size
    } else {
        size
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_angle_is_read_as_people_write_it_or_not_at_all() {
        for text in ["-122.5", "−122,5", "122.5 W", "W122.5°", "122°30'W", "-122° 29′ 60"] {
            let expected = (!text.ends_with("60")).then_some(-122.5);
            assert_eq!(angle(text, ['E', 'W']), expected, "{text}");
        }
        for text in ["122.5 N", "-122.5 E", "1.225.000", "12 25", "NaN", "W"] {
            assert_eq!(angle(text, ['E', 'W']), None, "{text}");
        }
    }
}
