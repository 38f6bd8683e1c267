//! GPX and KML files. Each place is cut out of the XML and parsed alone, so that a bad one has a
//! line number and does not take the others with it.

use anyhow::{Context, Result, bail, ensure};
use quick_xml::{Reader, escape::escape, events::Event as XmlEvent};

use super::{gpx, kml, lines::LineCounter, unsupported};
use crate::import::table::{MAX_DEPTH, Table};

/// A place whose end tag has not come yet.
struct OpenPlace {
    line: usize,
    depth: usize,
    xml: String,
}

pub fn read_into(table: &mut Table, text: &str) -> Result<()> {
    let mut lines = LineCounter::new(text);
    let mut reader = Reader::from_str(text);
    let mut depth = 0;
    let mut root_tag = "";
    let mut open_place: Option<OpenPlace> = None;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader
            .read_event()
            .with_context(|| format!("line {} is not valid XML", lines.line_at(start)))?;
        let source = text.get(start..reader.buffer_position() as usize).unwrap_or_default();

        if let XmlEvent::Start(tag) | XmlEvent::Empty(tag) = &event {
            let name = tag.local_name();
            if depth == 0 {
                unsupported::check_xml_root(name.as_ref())?;
                root_tag = source;
            } else if open_place.is_none() && is_place(name.as_ref(), depth) {
                let line = lines.line_at(start);
                open_place = Some(OpenPlace { line, depth, xml: String::new() });
            }
        }
        match &event {
            XmlEvent::Start(_) => depth += 1,
            XmlEvent::End(_) => depth -= 1,
            XmlEvent::Eof if depth == 0 => return Ok(()),
            XmlEvent::Eof => bail!("it ends in the middle of its XML"),
            _ => {}
        }
        ensure!(depth <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");

        if let Some(place) = &mut open_place {
            match &event {
                // The kml crate drops CDATA inside extended data, so it is given as plain text.
                XmlEvent::CData(data) => place.xml.push_str(&escape(data.decode()?)),
                XmlEvent::Comment(_) => {}
                _ => place.xml.push_str(source),
            }
        }
        if let Some(place) = open_place.take_if(|place| place.depth == depth) {
            let values = if root_tag.starts_with("<gpx") {
                gpx::read_place(root_tag, &place.xml)
            } else {
                kml::read_placemark(&place.xml)
            };
            table.push_named(place.line, values)?;
        }
    }
}

/// GPX has its places right under the root. KML's may be in folders.
fn is_place(element: &[u8], depth: usize) -> bool {
    element == b"Placemark" || (depth == 1 && matches!(element, b"wpt" | b"trk" | b"rte"))
}
