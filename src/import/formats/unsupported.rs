//! Naming the formats that we do not read. Otherwise such a file would be taken for a broken CSV,
//! and its owner told to name an encoding or a column.

use anyhow::{Result, bail};

pub const SAVE_AS_TABLE: &str = "save its data as CSV or .xlsx";
pub const SAVE_AS_MAP: &str = "export it as GeoJSON, KML or GPX";
pub const UNPACK: &str = "unpack it, and import the file inside";

/// The error for a format that we know and do not read.
pub fn refuse<T>(format: &str, advice: &str) -> Result<T> {
    bail!("it is {format}, a format that is not read; {advice}")
}

/// Fails if the file's first bytes or its extension show such a format.
pub fn check(bytes: &[u8], extension: &str) -> Result<()> {
    let starts = |signature: &[u8]| bytes.starts_with(signature);
    let has_at = |offset: usize, signature: &[u8]| {
        bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    let text_start = String::from_utf8_lossy(bytes.get(..64).unwrap_or(bytes)).to_lowercase();
    let text_start = text_start.trim_start_matches('\u{feff}').trim_start();

    let (format, advice) = match extension {
        _ if starts(b"%PDF-") => ("a PDF", SAVE_AS_TABLE),
        _ if starts(b"{\\rtf") => ("an RTF document", SAVE_AS_TABLE),
        _ if starts(b"PAR1") => ("a Parquet file", SAVE_AS_TABLE),
        _ if starts(b"\x89PNG") || starts(b"\xFF\xD8\xFF") => ("a picture", SAVE_AS_TABLE),
        _ if starts(b"\x1F\x8B") => ("a gzip archive", UNPACK),
        _ if starts(b"7z\xBC\xAF") || starts(b"Rar!\x1A") => ("a 7z or RAR archive", UNPACK),
        _ if starts(b"\0\0\x27\x0A") => ("a shapefile", SAVE_AS_MAP),
        _ if has_at(6, b"OSMHeader") => ("an OpenStreetMap PBF file", SAVE_AS_MAP),
        _ if has_at(8, b".FIT") => ("a FIT activity", SAVE_AS_MAP),
        "gpkg" => ("a GeoPackage", SAVE_AS_MAP),
        _ if starts(b"SQLite format 3\0") => ("a SQLite database", SAVE_AS_TABLE),
        _ if text_start.starts_with("begin:vcard") => ("a vCard", SAVE_AS_TABLE),
        // Many sites offer a web page for download under the name of a spreadsheet.
        _ if text_start.starts_with("<!doctype html") || text_start.starts_with("<html") => {
            ("an HTML page", SAVE_AS_TABLE)
        }
        "dbf" | "shx" => ("part of a shapefile", SAVE_AS_MAP),
        "bz2" | "xz" | "zst" | "tar" => ("a compressed archive", UNPACK),
        "yaml" | "yml" => ("YAML", "convert it to JSON"),
        "toml" => ("TOML", "convert it to JSON"),
        "sql" => ("SQL", SAVE_AS_TABLE),
        _ => return Ok(()),
    };
    refuse(format, advice)
}

/// Fails unless an XML file's root element is that of GPX or KML.
pub fn check_xml_root(element: &[u8]) -> Result<()> {
    let (format, advice) = match element {
        b"gpx" | b"kml" | b"Document" => return Ok(()),
        b"osm" => ("OpenStreetMap XML", "ask Overpass for [out:json], or export GeoJSON"),
        b"html" | b"table" => ("an HTML page", SAVE_AS_TABLE),
        b"Workbook" => ("an Excel 2003 XML spreadsheet", SAVE_AS_TABLE),
        b"document" => ("a flat OpenDocument file", SAVE_AS_TABLE),
        b"TrainingCenterDatabase" => ("a TCX activity", SAVE_AS_MAP),
        b"FeatureCollection" => ("GML", SAVE_AS_MAP),
        b"rss" | b"feed" => ("an RSS or Atom feed", SAVE_AS_TABLE),
        _ => bail!("it is XML, but neither GPX nor KML, and no other XML is read"),
    };
    refuse(format, advice)
}
