//! How large an OpenDocument spreadsheet is once its repeats are written out.
//!
//! The format can say "this cell, 16,000 times, in a million rows" in a few bytes, and the
//! spreadsheet library makes every copy as it opens the file. So we count them first.

use anyhow::{Context, Result, ensure};
use quick_xml::{
    Reader,
    events::{BytesStart, Event as XmlEvent},
};

use crate::import::table::{MAX_BYTES, MAX_CELLS, MAX_MEBIBYTES};

/// The counts are floats, so that no repeat can make them overflow.
#[derive(Default)]
struct SizeCounter {
    /// The cells of the sheets that have ended, with the empty ones between their values.
    earlier_cells: f64,
    text_bytes: f64,
    /// The last row and column of this sheet that have a value.
    sheet_height: f64,
    sheet_width: f64,
    /// Where the current row and cell end, and how many of each they stand for.
    row_end: f64,
    row_repeats: f64,
    cell_end: f64,
    cell_repeats: f64,
}

pub fn check(content_xml: &[u8]) -> Result<()> {
    let mut reader = Reader::from_reader(content_xml);
    let mut counter = SizeCounter::default();
    loop {
        match reader.read_event().context("its content is not valid XML")? {
            XmlEvent::Start(tag) | XmlEvent::Empty(tag) => counter.add_element(&tag),
            XmlEvent::Text(text) if !text.trim_ascii().is_empty() => counter.add_value(text.len()),
            XmlEvent::CData(text) => counter.add_value(text.len()),
            XmlEvent::GeneralRef(_) => counter.add_value(1),
            XmlEvent::Eof => return Ok(()),
            _ => {}
        }
        ensure!(
            counter.cells() <= MAX_CELLS as f64,
            "it has more than {MAX_CELLS} cells; split it"
        );
        ensure!(
            counter.text_bytes <= MAX_BYTES as f64,
            "it is larger than {MAX_MEBIBYTES} MiB when unpacked; split it"
        );
    }
}

impl SizeCounter {
    fn cells(&self) -> f64 {
        self.earlier_cells + self.sheet_height * self.sheet_width
    }

    fn add_element(&mut self, tag: &BytesStart) {
        match tag.name().as_ref() {
            b"table:table" => {
                let (earlier_cells, text_bytes) = (self.cells(), self.text_bytes);
                *self = Self { earlier_cells, text_bytes, ..Self::default() };
            }
            b"table:table-row" => {
                self.row_repeats = count_in(tag, "table:number-rows-repeated");
                self.row_end += self.row_repeats;
                self.cell_end = 0.0;
            }
            b"table:table-cell" | b"table:covered-table-cell" => {
                self.cell_repeats = count_in(tag, "table:number-columns-repeated");
                self.cell_end += self.cell_repeats;
                for attribute in tag.attributes().flatten() {
                    let name = attribute.key.as_ref();
                    if name.starts_with(b"office:") || name == b"table:formula" {
                        self.add_value(attribute.value.len());
                    }
                }
            }
            // This element stands for a run of spaces.
            b"text:s" => self.add_value(count_in(tag, "text:c") as usize),
            _ => {}
        }
    }

    fn add_value(&mut self, bytes: usize) {
        self.text_bytes += bytes as f64 * self.row_repeats * self.cell_repeats;
        self.sheet_height = self.row_end;
        self.sheet_width = self.sheet_width.max(self.cell_end);
    }
}

/// The number in an attribute that says how many times something comes.
fn count_in(tag: &BytesStart, name: &str) -> f64 {
    let Ok(Some(attribute)) = tag.try_get_attribute(name) else { return 1.0 };
    let count = String::from_utf8_lossy(&attribute.value).parse::<u64>();
    count.map_or(1.0, |count| count.max(1) as f64)
}
