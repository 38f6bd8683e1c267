//! A rider's tricks as a CSV file, which is safe to open in a spreadsheet and which
//! `rider import` reads back.

use std::io;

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

/// The file in small pieces. They fit into memory that has just been freed, as one buffer would not.
#[derive(Default)]
struct Chunks {
    chunks: Vec<Vec<u8>>,
    bytes: usize,
}

impl io::Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.chunks.push(bytes.to_vec());
        self.bytes += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Rider {
    /// Returns `None` if the file would pass `max_bytes`. Little more than that is ever held.
    pub async fn tricks_as_csv(&self, max_bytes: usize) -> Result<Option<String>> {
        let zone = self.basics().await?.zone.unwrap_or_default();
        let settled = self.read_settled_tricks(&self.session()).await?;
        let mut writer = csv::Writer::from_writer(Chunks::default());
        writer.write_record(HEADERS).map_err(Failure::internal)?;
        settled.visit_rows(|row| {
            let has_room = writer.get_ref().bytes <= max_bytes;
            if has_room { self.write_row(&mut writer, &row, &zone) } else { Ok(()) }
        })?;
        let Chunks { mut chunks, bytes } = writer.into_inner().map_err(Failure::internal)?;
        if bytes > max_bytes {
            return Ok(None);
        }
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        if !chunks.iter().all(|chunk| chunk.is_ascii()) {
            chunks.insert(0, "\u{feff}".into());
        }
        String::from_utf8(chunks.concat()).map(Some).map_err(Failure::internal)
    }

    fn write_row(
        &self,
        writer: &mut csv::Writer<Chunks>,
        row: &TrickRow,
        zone: &Zone,
    ) -> Result<()> {
        let spot = row.spot_id.as_ref().and_then(|id| self.catalog.spots.get(id));
        let landed_on = row.landed_on.and_then(|date| date.text(zone));
        let cells: [Option<&str>; HEADERS.len()] = [
            Some(&row.name),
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
