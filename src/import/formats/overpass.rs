//! Raw JSON from OpenStreetMap's Overpass API.
//!
//! Its `elements` are not all places. A way is a list of nodes, and a relation a list of ways, so
//! an export also holds every corner of every outline. Those give a place its centre, and no more.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use super::{
    lines::LineCounter,
    osm,
    outline::{MapPoint, Outline},
};
use crate::import::{
    table::{CENTRE_HEADER, NamedValues, Table},
    values::quoted,
};

/// Relations can name the same long way any number of times, and this bounds the work.
const MAX_POINTS_PER_ELEMENT: usize = 20_000;

#[derive(Deserialize)]
pub struct OverpassExport<'a> {
    #[serde(borrow)]
    elements: Vec<&'a RawValue>,
    remark: Option<String>,
    osm3s: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
enum OsmType {
    Node,
    Way,
    Relation,
    /// A line of totals, or a search area that the query printed.
    #[serde(rename = "count", alias = "area")]
    Other,
}

/// An element, or a relation's member. Which fields it has depends on the query's `out`.
#[derive(Deserialize)]
struct OsmElement {
    #[serde(rename = "type")]
    kind: OsmType,
    #[serde(alias = "ref")]
    id: i64,
    #[serde(default)]
    tags: Map<String, Value>,
    lat: Option<f64>,
    lon: Option<f64>,
    center: Option<OsmPoint>,
    bounds: Option<OsmBounds>,
    /// A point outside the query's box is null.
    #[serde(default)]
    geometry: Vec<Option<OsmPoint>>,
    #[serde(default)]
    nodes: Vec<i64>,
    #[serde(default)]
    members: Vec<OsmElement>,
}

#[derive(Clone, Copy, Deserialize)]
struct OsmPoint {
    lat: f64,
    lon: f64,
}

#[derive(Deserialize)]
struct OsmBounds {
    minlat: f64,
    minlon: f64,
    maxlat: f64,
    maxlon: f64,
}

/// The elements of an export, as parts of one another.
#[derive(Default)]
struct ElementIndex<'a> {
    node_points: HashMap<i64, MapPoint>,
    ways: HashMap<i64, &'a OsmElement>,
    parts: HashSet<(OsmType, i64)>,
}

impl<'a> OverpassExport<'a> {
    /// `None` for any other JSON, even if it has a list called `elements`.
    pub fn recognise(document: &'a RawValue) -> Option<Self> {
        let export: Self = serde_json::from_str(document.get()).ok()?;
        let first = export.elements.first().map(|first| serde_json::from_str::<Value>(first.get()));
        let first = first.and_then(Result::ok).unwrap_or_default();
        let first_type = first.get("type").and_then(Value::as_str).unwrap_or_default();
        let starts_with_element = matches!(first_type, "node" | "way" | "relation");
        (starts_with_element || export.osm3s.is_some()).then_some(export)
    }

    /// `text` is the whole file, which the export's elements are slices of.
    pub fn read(self, text: &str) -> Result<Table> {
        if let Some(remark) = &self.remark {
            bail!(
                "Overpass cut this export short, and says {}; run the query again, with a longer \
                 timeout or a smaller area",
                quoted(remark)
            );
        }
        let mut lines = LineCounter::new(text);
        let mut elements = Vec::new();
        for source in &self.elements {
            let line = lines.line_of(source.get());
            let element: OsmElement = serde_json::from_str(source.get())
                .with_context(|| format!("line {line} is not an OpenStreetMap element"))?;
            elements.push((line, element));
        }

        let index = ElementIndex::new(elements.iter().map(|(_, element)| element));
        let mut table = Table::default();
        for (line, element) in &elements {
            if index.is_place(element) {
                table.push_named(*line, index.read_place(element))?;
            }
        }
        let passed_over = elements.len() - table.rows.len();
        if passed_over > 0 {
            table.notes.push(format!("Elements that are only parts of others: {passed_over}"));
        }
        Ok(table)
    }
}

impl<'a> ElementIndex<'a> {
    fn new(elements: impl Iterator<Item = &'a OsmElement>) -> Self {
        let mut index = Self::default();
        for element in elements {
            if let Some(point) = element.own_point() {
                index.node_points.insert(element.id, point);
            }
            if element.kind == OsmType::Way {
                index.ways.insert(element.id, element);
            }
            index.parts.extend(element.nodes.iter().map(|id| (OsmType::Node, *id)));
            index.parts.extend(element.members.iter().map(|member| (member.kind, member.id)));
        }
        index
    }

    fn is_place(&self, element: &OsmElement) -> bool {
        if element.kind == OsmType::Other || element.tags.is_empty() {
            return false;
        }
        let is_part = self.parts.contains(&(element.kind, element.id));
        !is_part || osm::describes_a_venue(&element.tags)
    }

    fn read_place(&self, element: &OsmElement) -> Result<NamedValues> {
        let mut values = osm::read_tags(element.tags.clone())?;
        let centre = self.outline_of(element).centre_cell();
        if centre.is_null() {
            bail!("the export does not say where it is; end the query with `out center;`");
        }
        // The id is written as overpass-turbo's GeoJSON has it, so that either file updates the other.
        let kind = match element.kind {
            OsmType::Way => "way",
            OsmType::Relation => "relation",
            OsmType::Node | OsmType::Other => "node",
        };
        values.push(("@id".into(), format!("{kind}/{}", element.id).into()));
        values.push((CENTRE_HEADER.into(), centre));
        Ok(values)
    }

    fn outline_of(&self, element: &OsmElement) -> Outline {
        let mut outline = Outline::default();
        if let Some(center) = element.center {
            outline.add_points([center.into()]);
            return outline;
        }
        let mut point_count = 0;
        for part in std::iter::once(element).chain(&element.members) {
            let points = self.points_of(part);
            point_count += points.len();
            let is_closed = points.len() > 3 && points.first() == points.last();
            if is_closed {
                outline.add_ring(points)
            } else {
                outline.add_points(points)
            }
            if point_count > MAX_POINTS_PER_ELEMENT {
                break;
            }
        }
        if point_count == 0
            && let Some(bounds) = &element.bounds
        {
            outline.add_points([
                MapPoint { longitude: bounds.minlon, latitude: bounds.minlat },
                MapPoint { longitude: bounds.maxlon, latitude: bounds.maxlat },
            ]);
        }
        outline
    }

    /// The points that an element or a member has itself, or else those that it refers to.
    fn points_of(&self, part: &OsmElement) -> Vec<MapPoint> {
        match part.kind {
            OsmType::Node => {
                let point = part.own_point().or(self.node_points.get(&part.id).copied());
                point.into_iter().collect()
            }
            OsmType::Way => {
                let is_bare_reference = part.geometry.is_empty() && part.nodes.is_empty();
                let listed = self.ways.get(&part.id).copied().filter(|_| is_bare_reference);
                self.points_of_way(listed.unwrap_or(part))
            }
            OsmType::Relation | OsmType::Other => Vec::new(),
        }
    }

    fn points_of_way(&self, way: &OsmElement) -> Vec<MapPoint> {
        if way.geometry.is_empty() {
            way.nodes.iter().filter_map(|id| self.node_points.get(id).copied()).collect()
        } else {
            way.geometry.iter().flatten().copied().map(MapPoint::from).collect()
        }
    }
}

impl OsmElement {
    fn own_point(&self) -> Option<MapPoint> {
        Some(MapPoint { longitude: self.lon?, latitude: self.lat? })
    }
}

impl From<OsmPoint> for MapPoint {
    fn from(point: OsmPoint) -> Self {
        Self { longitude: point.lon, latitude: point.lat }
    }
}
