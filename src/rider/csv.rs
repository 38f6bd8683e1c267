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

impl Rider {
    pub async fn tricks_as_csv(&self) -> Result<String> {
        let zone = self.basics().await?.zone.unwrap_or_default();
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(HEADERS).map_err(Failure::internal)?;
        for row in self.every_trick().await? {
            let cells = self.cells_of(row, &zone).map(|cell| escape_cell(&cell).into_owned());
            writer.write_record(cells).map_err(Failure::internal)?;
        }
        let bytes = writer.into_inner().map_err(Failure::internal)?;
        let text = String::from_utf8(bytes).map_err(Failure::internal)?;
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
    }

    /// The cells, in the order of [`HEADERS`].
    fn cells_of(&self, row: TrickRow, zone: &Zone) -> [String; HEADERS.len()] {
        let spot = row.spot_id.as_ref().and_then(|id| self.catalog.spots.get(id));
        let is_public = row.list.as_ref().is_some_and(|list| list.is_public);
        let (title, person) = row.list.map(|list| (list.title, list.person)).unwrap_or_default();
        [
            row.name,
            row.status.name().into(),
            row.landed_on.and_then(|date| date.text(zone)).unwrap_or_default(),
            row.sport.map_or("", Sport::name).into(),
            title,
            person.unwrap_or_default(),
            if is_public { "yes" } else { "no" }.into(),
            row.notes.unwrap_or_default(),
            spot.map(|spot| spot.name.clone()).unwrap_or_default(),
            row.spot_id.unwrap_or_default(),
            row.clip_url.unwrap_or_default(),
        ]
    }
}
