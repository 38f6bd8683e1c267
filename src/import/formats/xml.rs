//! GPX and KML. Each place is cut out and parsed alone, so that a bad one has a line number and
//! does not take the others with it.

use anyhow::{Context, Result, anyhow, bail, ensure};
use kml::{
    Kml,
    types::{Coord, Element, Geometry},
};
use quick_xml::{Reader, escape::escape, events::Event};
use serde_json::{Value, json};

use super::{CENTRE, Lines, MAX_DEPTH, Table, outline::Outline};

type Cells = Vec<(String, Value)>;

pub fn read(text: &str) -> Result<Table> {
    let (mut table, mut lines, mut reader) =
        (Table::default(), Lines::of(text), Reader::from_str(text));
    let (mut depth, mut root) = (0, "");
    // The place being cut out: its line, its depth and its text so far.
    let mut open: Option<(usize, usize, String)> = None;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let event = event.with_context(|| format!("line {} is not valid XML", lines.at(start)))?;
        let written = text.get(start..reader.buffer_position() as usize).unwrap_or_default();
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            match (depth, tag.local_name().as_ref()) {
                (0, b"gpx" | b"kml" | b"Document") => root = written,
                (0, _) => bail!("it is XML, but neither GPX nor KML"),
                (1, b"wpt" | b"trk" | b"rte") | (_, b"Placemark") if open.is_none() => {
                    open = Some((lines.at(start), depth, String::new()));
                }
                _ => {}
            }
        }
        match &event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof if depth == 0 => return Ok(table),
            Event::Eof => bail!("it ends in the middle of its XML"),
            _ => {}
        }
        ensure!(depth <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
        match (&mut open, &event) {
            // The kml crate drops CDATA inside extended data.
            (Some((.., place)), Event::CData(data)) => place.push_str(&escape(data.decode()?)),
            (None, _) | (_, Event::Comment(_)) => {}
            (Some((.., place)), _) => place.push_str(written),
        }
        if let Some((line, _, place)) = open.take_if(|open| open.1 == depth) {
            let cells = if root.starts_with("<gpx") { gpx(root, &place) } else { kml(&place) };
            table.push_named(line, cells)?;
        }
    }
}

fn cells<const N: usize>(texts: [(&str, Option<String>); N], outline: &Outline) -> Cells {
    let texts = texts.into_iter().filter_map(|(name, text)| Some((name.into(), text?.into())));
    texts.chain([(CENTRE.into(), json!(outline.centre()))]).collect()
}

/// A track or a route is one place, at its middle.
fn gpx(root: &str, place: &str) -> Result<Cells> {
    let mut file = gpx::read(format!("{root}{place}</gpx>").as_bytes())
        .map_err(|cause| anyhow!("it is not valid GPX: {cause}"))?;
    let (name, description, kind, links, points) =
        match (file.waypoints.pop(), file.routes.pop(), file.tracks.pop()) {
            (Some(point), ..) => {
                let it = point.clone();
                (it.name, it.description.or(it.comment), it.type_, it.links, vec![point])
            }
            (_, Some(it), _) => (it.name, it.description, it.type_, it.links, it.points),
            (.., Some(it)) => {
                let points = it.segments.into_iter().flat_map(|segment| segment.points).collect();
                (it.name, it.description, it.type_, it.links, points)
            }
            _ => bail!("it is not a waypoint, route or track"),
        };
    let mut outline = Outline::default();
    outline.add_points(points.iter().map(|it| [it.point().x(), it.point().y()]));
    let link = links.into_iter().next().map(|link| link.href);
    Ok(cells([("name", name), ("desc", description), ("type", kind), ("link", link)], &outline))
}

fn kml(place: &str) -> Result<Cells> {
    let place = place.parse::<Kml>().map_err(|cause| anyhow!("it is not valid KML: {cause}"))?;
    let Kml::Placemark(mut place) = place else { bail!("it is not a placemark") };
    let mut outline = Outline::default();
    place.geometry.iter().for_each(|geometry| trace(geometry, &mut outline));
    let id = place.attrs.remove("id");
    let mut cells =
        cells([("name", place.name), ("description", place.description), ("id", id)], &outline);
    place.children.iter().for_each(|child| extended_data(child, &mut cells));
    Ok(cells)
}

fn extended_data(element: &Element, cells: &mut Cells) {
    let holder = element.children.iter().find(|child| child.name == "value").unwrap_or(element);
    match (element.name.as_str(), element.attrs.get("name"), &holder.content) {
        ("Data" | "SimpleData", Some(name), Some(text)) => {
            cells.push((name.clone(), text.as_str().into()));
        }
        _ => element.children.iter().for_each(|child| extended_data(child, cells)),
    }
}

fn trace(geometry: &Geometry, outline: &mut Outline) {
    let points = |coords: &[Coord]| coords.iter().map(|it| [it.x, it.y]).collect::<Vec<_>>();
    match geometry {
        Geometry::Point(point) => outline.add_points(points(&[point.coord])),
        Geometry::LineString(line) => outline.add_points(points(&line.coords)),
        Geometry::LinearRing(ring) => outline.add_ring(points(&ring.coords)),
        Geometry::Polygon(polygon) => outline.add_ring(points(&polygon.outer.coords)),
        Geometry::MultiGeometry(all) => all.geometries.iter().for_each(|it| trace(it, outline)),
        _ => {}
    }
}
