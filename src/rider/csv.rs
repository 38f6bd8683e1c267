//! A rider's tricks as a CSV file, which is safe to open in a spreadsheet and which
//! `rider import` reads back.

use super::{Rider, export::TrickRow};
use crate::domain::{Failure, Result, Sport, Vocabulary, Zone, spreadsheet::escape_cell};

const HEADERS: [&str; 11] = [
    "trick",
    "status",
    "landed_on",
    "sport",
    "list",
    "person",
    "public",
    "notes",
    "spot",
    "spot_id",
    "clip",
];

/// A file that outgrew its buffer would be copied, and room that is never used costs nothing.
const ROOM_PER_TRICK: usize = 1_000;

impl Rider {
    pub async fn tricks_as_csv(&self) -> Result<String> {
        let zone = self.basics().await?.zone.unwrap_or_default();
        let settled = self.read_settled_tricks(&self.session()).await?;
        let room = settled.tracked.iter().count() * ROOM_PER_TRICK;
        let mut writer = csv::Writer::from_writer(Vec::with_capacity(room));
        writer.write_record(HEADERS).map_err(Failure::internal)?;
        settled.visit_rows(|row| self.write_row(&mut writer, &row, &zone))?;
        let bytes = writer.into_inner().map_err(Failure::internal)?;
        let mut text = String::from_utf8(bytes).map_err(Failure::internal)?;
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        if !text.is_ascii() {
            text.insert(0, '\u{feff}');
        }
        Ok(text)
    }

    fn write_row(
        &self,
        writer: &mut csv::Writer<Vec<u8>>,
        row: &TrickRow,
        zone: &Zone,
    ) -> Result<()> {
        let spot = row.spot_id.as_ref().and_then(|id| self.catalog.spots.get(id));
        let landed_on = row.landed_on.and_then(|date| date.text(zone));
        let cells: [Option<&str>; HEADERS.len()] = [
            Some(row.name),
            Some(row.status.name()),
            landed_on.as_deref(),
            row.sport.map(Sport::name),
            row.list.map(|list| list.title.as_str()),
            row.list.and_then(|list| list.person.as_deref()),
            Some(if row.list.is_some_and(|list| list.is_public) { "yes" } else { "no" }),
            row.notes.as_deref(),
            spot.map(|spot| spot.name.as_str()),
            row.spot_id.as_deref(),
            row.clip_url.as_deref(),
        ];
        let cells = cells.map(|cell| escape_cell(cell.unwrap_or_default()));
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(Failure::internal)
    }
}
