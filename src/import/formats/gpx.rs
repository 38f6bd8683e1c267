//! One waypoint, route or track of a GPX file. A route or a track is one place, at its middle.

use anyhow::{Result, anyhow, bail};
use gpx::{Link, Waypoint};

use super::outline::{MapPoint, Outline};
use crate::import::table::{CENTRE_HEADER, NamedValues};

/// What waypoints, routes and tracks have in common.
struct GpxPlace {
    name: Option<String>,
    description: Option<String>,
    kind: Option<String>,
    links: Vec<Link>,
    points: Vec<Waypoint>,
}

pub fn read_place(root_tag: &str, place_xml: &str) -> Result<NamedValues> {
    let place = parse(&format!("{root_tag}{place_xml}</gpx>"))?;
    let mut outline = Outline::default();
    for waypoint in &place.points {
        let point = waypoint.point();
        outline.add_points([MapPoint { longitude: point.x(), latitude: point.y() }]);
    }

    let link = place.links.into_iter().next().map(|link| link.href);
    let texts =
        [("name", place.name), ("desc", place.description), ("type", place.kind), ("link", link)];
    let mut values = NamedValues::new();
    for (header, text) in texts {
        if let Some(text) = text {
            values.push((header.into(), text.into()));
        }
    }
    values.push((CENTRE_HEADER.into(), outline.centre_cell()));
    Ok(values)
}

/// Parses a GPX document that has one place.
fn parse(document: &str) -> Result<GpxPlace> {
    let mut file =
        gpx::read(document.as_bytes()).map_err(|cause| anyhow!("it is not valid GPX: {cause}"))?;
    if let Some(waypoint) = file.waypoints.pop() {
        return Ok(GpxPlace {
            points: vec![waypoint.clone()],
            name: waypoint.name,
            description: waypoint.description.or(waypoint.comment),
            kind: waypoint.type_,
            links: waypoint.links,
        });
    }
    if let Some(route) = file.routes.pop() {
        return Ok(GpxPlace {
            name: route.name,
            description: route.description,
            kind: route.type_,
            links: route.links,
            points: route.points,
        });
    }
    let Some(track) = file.tracks.pop() else { bail!("it is not a waypoint, route or track") };
    Ok(GpxPlace {
        name: track.name,
        description: track.description,
        kind: track.type_,
        links: track.links,
        points: track.segments.into_iter().flat_map(|segment| segment.points).collect(),
    })
}
