//! One placemark of a KML file.

use anyhow::{Result, anyhow, bail};
use kml::{
    Kml,
    types::{Coord, Element, Geometry},
};

use super::outline::{MapPoint, Outline};
use crate::import::table::{CENTRE_HEADER, NamedValues};

pub fn read_placemark(xml: &str) -> Result<NamedValues> {
    let parsed: Kml = xml.parse().map_err(|cause| anyhow!("it is not valid KML: {cause}"))?;
    let Kml::Placemark(mut placemark) = parsed else { bail!("it is not a placemark") };
    let mut outline = Outline::default();
    if let Some(geometry) = &placemark.geometry {
        add_geometry(&mut outline, geometry);
    }

    let id = placemark.attrs.remove("id");
    let texts = [("name", placemark.name), ("description", placemark.description), ("id", id)];
    let mut values = NamedValues::new();
    for (header, text) in texts {
        if let Some(text) = text {
            values.push((header.into(), text.into()));
        }
    }
    values.push((CENTRE_HEADER.into(), outline.centre_cell()));
    for child in &placemark.children {
        add_extended_data(&mut values, child);
    }
    Ok(values)
}

/// `<Data name="…">` has its text in a `<value>`, and `<SimpleData name="…">` has it directly.
fn add_extended_data(values: &mut NamedValues, element: &Element) {
    let value_element = element.children.iter().find(|child| child.name == "value");
    if matches!(element.name.as_str(), "Data" | "SimpleData")
        && let Some(header) = element.attrs.get("name")
        && let Some(text) = &value_element.unwrap_or(element).content
    {
        values.push((header.clone(), text.as_str().into()));
        return;
    }
    for child in &element.children {
        add_extended_data(values, child);
    }
}

fn add_geometry(outline: &mut Outline, geometry: &Geometry) {
    match geometry {
        Geometry::Point(point) => outline.add_points([map_point(&point.coord)]),
        Geometry::LineString(line) => outline.add_points(line.coords.iter().map(map_point)),
        Geometry::LinearRing(ring) => outline.add_ring(ring.coords.iter().map(map_point)),
        Geometry::Polygon(polygon) => outline.add_ring(polygon.outer.coords.iter().map(map_point)),
        Geometry::MultiGeometry(multiple) => {
            for part in &multiple.geometries {
                add_geometry(outline, part);
            }
        }
        _ => {}
    }
}

fn map_point(coord: &Coord) -> MapPoint {
    MapPoint { longitude: coord.x, latitude: coord.y }
}
