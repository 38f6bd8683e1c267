//! Reading a file into tables, whichever format it has. A workbook gives a table for each sheet,
//! and any other file gives one.

mod archive;
mod calendar;
mod delimited;
mod geojson;
mod gpx;
mod grid;
mod json;
mod kml;
mod lines;
mod ods_size;
mod osm;
mod outline;
mod overpass;
mod text;
mod unsupported;
mod workbook;
mod xml;

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;

use super::{
    progress::split_leading_mark,
    table::{MAX_BYTES, MAX_MEBIBYTES, Table, TableHints},
};
use archive::ArchiveContent;
use text::decode;
use workbook::WorkbookFormat;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The container of Office files from before 2007, and of newer ones that have a password.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

pub fn read(path: &Path, encoding: &'static Encoding, hints: &TableHints) -> Result<Vec<Table>> {
    let bytes = read_bytes(path)?;
    let mut tables = if bytes.starts_with(ZIP_SIGNATURE) {
        match archive::open(&bytes)? {
            ArchiveContent::Workbook(format) => workbook::read(&bytes, format, hints)?,
            ArchiveContent::Kml(documents) => vec![read_kml_documents(&documents, encoding)?],
        }
    } else if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        workbook::read(&bytes, WorkbookFormat::Xls, hints)?
    } else {
        let extension = extension_of(path);
        unsupported::check(&bytes, &extension)?;
        let text = decode(&bytes, encoding)?;
        drop(bytes);
        vec![read_text(&text, &extension, hints)?]
    };
    tables.retain(|table| !table.rows.is_empty());
    ensure!(!tables.is_empty(), "it holds no {}", hints.plural);
    Ok(tables)
}

/// The text of a file, or `None` if it is a workbook or an archive under another name.
pub fn read_plain_text(path: &Path, encoding: &'static Encoding) -> Result<Option<String>> {
    let bytes = read_bytes(path)?;
    if bytes.starts_with(ZIP_SIGNATURE) || bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return Ok(None);
    }
    unsupported::check(&bytes, &extension_of(path))?;
    Ok(Some(decode(&bytes, encoding)?))
}

pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = File::open(path)?;
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).context("it cannot be read")?;
    ensure!(bytes.len() <= MAX_BYTES, "it is larger than {MAX_MEBIBYTES} MiB; split it");
    Ok(bytes)
}

fn read_text(text: &str, extension: &str, hints: &TableHints) -> Result<Table> {
    let Some(first_letter) = text.trim_start().chars().next() else { bail!("it is empty") };
    if calendar::is_calendar(text) {
        return calendar::read(text);
    }
    match (extension, first_letter) {
        ("csv" | "tsv", _) => delimited::read(text, hints),
        ("ics", _) => bail!("it is not iCalendar, which starts with BEGIN:VCALENDAR"),
        ("jsonl" | "ndjson", _) if first_letter != '[' => json::read_lines(text),
        ("json" | "geojson", _) | (_, '{') => json::read(text, hints),
        (_, '[') if !starts_with_tick_box(text) => json::read(text, hints),
        ("gpx" | "kml", _) | (_, '<') => {
            let mut table = Table::default();
            xml::read_into(&mut table, text)?;
            Ok(table)
        }
        _ => delimited::read(text, hints),
    }
}

/// A line such as "[x] Ollie" starts as a JSON array does.
fn starts_with_tick_box(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    split_leading_mark(first_line).is_some_and(|(_, name)| !name.is_empty())
}

/// A KMZ's main document may only link to others beside it, so all of them are read.
fn read_kml_documents(documents: &[Vec<u8>], encoding: &'static Encoding) -> Result<Table> {
    let mut table = Table::default();
    for document in documents {
        xml::read_into(&mut table, &decode(document, encoding)?)?;
    }
    Ok(table)
}
