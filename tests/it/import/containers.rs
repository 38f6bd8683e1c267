//! Workbooks, KMZ, calendars and Overpass exports, which hold more than a list of records.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{assert_says, attempt, events, import, named, sample, spots};
use crate::support::World;

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn each_kind_of_workbook_gives_the_sheet_that_is_meant_with_its_dates() {
    let world = World::sqlite().await;
    for name in ["club.xlsx", "club.xls", "club.ods"] {
        let workbook = std::fs::read(sample(name)).unwrap();
        let summary = import(&world, name, &workbook, "spots --sport skate").await;
        assert_says(&summary, &["Not read: \"Season\"", "header is on line 3"]);
        assert_eq!(spots(&world).await, super::formats::SPOTS, "{name}");

        let refused = attempt(&world, name, &workbook, "events").await;
        assert_says(&refused.stderr, &["\"Spots\", \"Season\"", "--sheet"]);
        let summary = import(&world, name, &workbook, "events --sheet season").await;
        assert_says(&summary, &["line 5: its start \"soon\""]);
        let expected = [
            "2091-07-04T18:30:00Z - Harbour Jam",
            "2091-08-04T00:00:00Z 2091-08-05T23:59:59Z 360",
            "2091-09-01T21:15:00Z - Night Jam",
        ];
        assert_eq!(events(&world).await, expected, "{name}");

        let half = attempt(&world, name, &workbook[..workbook.len() / 2], "spots").await;
        assert_says(&half.stderr, &["save it as CSV"]);
        world.file().execute("DELETE FROM documents WHERE collection != 'mcp_meta'", []).unwrap();
    }
}

#[tokio::test]
async fn a_kmz_gives_what_its_kml_does() {
    let kml = std::fs::read(sample("spots.kml")).unwrap();
    let kmz =
        zipped(&[("images/pin.png", b"\x89PNG"), ("doc.kml", &kml), ("__MACOSX/._doc.kml", b"\0")]);
    let world = World::sqlite().await;
    import(&world, "map.kmz", kmz, "spots --sport skate").await;
    assert_eq!(spots(&world).await, super::formats::SPOTS);
}

#[tokio::test]
async fn a_small_file_that_unpacks_past_the_limits_is_refused() {
    let ods = |rows: u32, columns: u32, text: &str| {
        let content = format!(
            "<table:table><table:table-row table:number-rows-repeated='{rows}'>\
             <table:table-cell table:number-columns-repeated='{columns}'><text:p>{text}</text:p>\
             </table:table-cell></table:table-row></table:table>"
        );
        let media_type = b"application/vnd.oasis.opendocument.spreadsheet";
        zipped(&[("mimetype", media_type), ("content.xml", content.as_bytes())])
    };
    let daily = format!(
        "BEGIN:VEVENT\nDTSTART:20910101T100000Z\nRRULE:FREQ=DAILY;COUNT=900\nDESCRIPTION:{}\nEND:VEVENT\n",
        "x".repeat(200_000)
    );
    let cases = [
        ("a.kmz", zipped(&[("doc.kml", &vec![b' '; 129 << 20])]), "128 MiB when unpacked"),
        ("a.ods", ods(1_000_000, 50, "x"), "more than 10000000 cells"),
        ("a.ods", ods(100_000, 1, &"x".repeat(10_000)), "128 MiB when unpacked"),
        ("a.ics", format!("BEGIN:VCALENDAR\n{daily}END:VCALENDAR").into(), "128 MiB when unpacked"),
    ];
    let world = World::untouched();
    for (name, content, message) in cases {
        assert_says(&attempt(&world, name, content, "events").await.stderr, &[message]);
    }
}

#[tokio::test]
async fn a_format_that_is_not_read_is_named() {
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("a.pdf", b"%PDF-1.7\n\xE2\xE3".into(), "a PDF"),
        ("a.csv.gz", b"\x1F\x8B\x08\0".into(), "a gzip archive"),
        ("a.xls", b"<html><table><tr><td>name".into(), "an HTML page"),
        ("a.osm", b"<?xml version='1.0'?><osm/>".into(), "OpenStreetMap XML"),
        ("a.yaml", b"- name: Bowl\n  lat: 1".into(), "YAML"),
        ("a.json", br#"{"type": "Topology", "objects": {}, "arcs": []}"#.into(), "TopoJSON"),
        ("a.docx", zipped(&[("word/document.xml", b"")]), "a Word document"),
        ("a.zip", zipped(&[("parks.shp", b"")]), "a zipped shapefile"),
        ("a.zip", zipped(&[("parks.csv", b"")]), "a zip archive"),
    ];
    let world = World::untouched();
    for (name, content, format) in cases {
        let ran = attempt(&world, name, content, "spots").await;
        assert_says(&ran.stderr, &[&format!("it is {format}, a format that is not read")]);
    }
}

#[tokio::test]
async fn a_calendar_gives_each_public_date_in_its_own_zone() {
    let world = World::sqlite().await;
    let calendar = std::fs::read_to_string(sample("events.ics")).unwrap().replace('\n', "\r\n");
    let summary = import(&world, "club.ics", &calendar, "events --source club").await;
    let causes =
        ["line 37: it is cancelled", "line 42: it is marked private", "line 47: \"Club Time\""];
    assert_says(&summary, &causes);
    let expected = [
        "2091-07-14T16:30:00Z 2091-07-14T18:30:00Z Harbour Jam, the final",
        "2091-08-01T00:00:00Z 2091-08-03T23:59:59Z Camp",
        "2091-10-09T17:00:00Z 2091-10-09T19:00:00Z Club Night",
        "2091-10-24T16:00:00Z - Club Night",
        // The clocks have gone back, and the evening still starts at seven.
        "2091-10-30T18:00:00Z 2091-10-30T20:00:00Z Club Night",
    ];
    assert_eq!(events(&world).await, expected);
    assert_says(&world.dump().await, &["\"Bring a helmet.\"", "Europe/Berlin", "55.6134"]);

    let moved = calendar.replace("DTSTART:20911024T16", "DTSTART:20911025T16");
    let summary = import(&world, "club.ics", moved, "events --source club").await;
    assert_says(&summary, &["0 events added, 1 updated, 4 unchanged"]);
    let cut = attempt(&world, "club.ics", &calendar[..500], "events").await;
    assert_says(&cut.stderr, &["ends in the middle"]);
}

#[tokio::test]
async fn an_overpass_export_gives_its_places_and_not_their_corners() {
    let world = World::sqlite().await;
    let export = std::fs::read_to_string(sample("overpass.json")).unwrap();
    let summary = import(&world, "export.json", &export, "spots").await;
    assert_says(&summary, &["line 6: it is a shop", "line 7: the export does not say where"]);
    let expected = [
        "Dock Banks 41.5 3.5",
        "Long Ledge 42.1 4.1",
        "Mill Bowl 40.002 2.001",
        "Twin Pools 44.001 6.001",
    ];
    assert_eq!(spots(&world).await, expected);
    let (_, bowl) = named(&world, "spots", "Mill Bowl").await;
    assert_eq!(bowl.get("sportTypes"), Some(&bson::bson!(["skateboarding", "rollerblading"])));
    assert_ne!(bowl.get_str("city").ok(), Some("rooftop"));

    let cut_short = export.replacen('{', r#"{"remark": "runtime error: Query timed out","#, 1);
    let ran = attempt(&world, "export.json", cut_short, "spots").await;
    assert_says(&ran.stderr, &["cut this export short", "timed out"]);
}
