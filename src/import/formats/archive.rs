//! Zip archives, which .xlsx, .ods and .kmz files are.

use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::{
    ods_size,
    unsupported::{SAVE_AS_MAP, SAVE_AS_TABLE, UNPACK, refuse},
    workbook::WorkbookFormat,
};
use crate::import::table::{MAX_BYTES, MAX_MEBIBYTES};

const DAMAGED: &str = "it is a damaged zip archive, as .xlsx, .ods and .kmz files can be; \
    get it again, or open it in its own program and save it as CSV or KML";
const ODS_MEDIA_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub enum ArchiveContent {
    /// A workbook that is small enough to be given to the spreadsheet library.
    Workbook(WorkbookFormat),
    /// The KML documents of a KMZ file, unpacked.
    Kml(Vec<Vec<u8>>),
}

pub fn open(bytes: &[u8]) -> Result<ArchiveContent> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?;
    check_unpacked_size(&mut zip)?;
    let mut names = Vec::new();
    for name in zip.file_names() {
        names.push(name.context(DAMAGED)?.into_owned());
    }
    // macOS adds a shadow of each file, with the same ending.
    names.retain(|name| !name.starts_with("__MACOSX/"));
    let has = |ending: &str| names.iter().any(|name| name.to_lowercase().ends_with(ending));

    if has("xl/workbook.xml") {
        return Ok(ArchiveContent::Workbook(WorkbookFormat::Xlsx));
    }
    if has("content.xml") && has("mimetype") {
        if !unpack(&mut zip, "mimetype")?.starts_with(ODS_MEDIA_TYPE) {
            return refuse("an OpenDocument text or drawing", SAVE_AS_TABLE);
        }
        ods_size::check(&unpack(&mut zip, "content.xml")?)?;
        return Ok(ArchiveContent::Workbook(WorkbookFormat::Ods));
    }
    if has(".kml") {
        let kml_names = names.iter().filter(|name| name.to_lowercase().ends_with(".kml"));
        let documents = kml_names.map(|name| unpack(&mut zip, name)).collect::<Result<_>>()?;
        return Ok(ArchiveContent::Kml(documents));
    }

    if has("xl/workbook.bin") {
        refuse("a binary Excel workbook (.xlsb)", SAVE_AS_TABLE)
    } else if has("word/document.xml") {
        refuse("a Word document", SAVE_AS_TABLE)
    } else if has(".iwa") {
        refuse("an Apple Numbers or Pages file", SAVE_AS_TABLE)
    } else if has(".shp") {
        refuse("a zipped shapefile", SAVE_AS_MAP)
    } else {
        refuse("a zip archive", UNPACK)
    }
}

/// The sizes that an archive declares may be false, so this unpacks everything and counts.
fn check_unpacked_size(zip: &mut Zip) -> Result<()> {
    let mut bytes_left = MAX_BYTES as u64;
    for index in 0..zip.len() {
        let entry = zip.by_index(index).context(DAMAGED)?;
        let size = io::copy(&mut entry.take(bytes_left + 1), &mut io::sink()).context(DAMAGED)?;
        ensure!(
            size <= bytes_left,
            "it is larger than {MAX_MEBIBYTES} MiB when unpacked; split it"
        );
        bytes_left -= size;
    }
    Ok(())
}

fn unpack(zip: &mut Zip, name: &str) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    zip.by_name(name).context(DAMAGED)?.read_to_end(&mut content).context(DAMAGED)?;
    Ok(content)
}
