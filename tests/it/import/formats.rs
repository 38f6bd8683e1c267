//! Files as people save them give the same records, or a message that names the cause.

use super::{assert_says, attempt, import, named, sample, spots};
use crate::support::World;

pub const SPOTS: [&str; 3] = [
    "Café Ledges & Rail 55.6134 12.984",
    "Harbour Bowl 45.5231 -122.6634",
    "Unnamed skatepark -33.8915 151.2767",
];

#[tokio::test]
async fn every_format_and_ordinary_saving_gives_the_same_spots() {
    let read = |name| std::fs::read_to_string(sample(name)).unwrap();
    let csv = read("spots.csv");
    let european = "Våra spots;;;;\r\n\r\nNAME;Town;Latitude (°);LNG;Notes\r\n\
        Harbour Bowl;Portland;45,5231;−122,6634;Deep end, pool coping\r\n;;;;\r\n\
        \" Café Ledges & Rail \";Malmö;55,6134;12,984;\r\nN/A;;-33,8915;151,2767;\r\n";
    let one_cell = "Resort\tGeo Point\tcity\tdesc\n\
        Harbour Bowl\t45.5231, -122.6634\tPortland\tDeep end, pool coping\n\
        Café Ledges & Rail\tPOINT (12.984 55.6134)\tMalmö\n\t33.8915° S 151.2767° E\n";
    let utf16 = format!("\u{feff}{csv}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(&csv).0.into_owned();
    let renamed = csv.replace("name,city,lat,lon", "Wie,city,B,L");
    let mut files: Vec<(&str, Vec<u8>, &str)> = vec![
        ("bom.csv", format!("\u{feff}{csv}").into(), ""),
        ("european.csv", european.into(), ""),
        ("one-cell.tsv", one_cell.into(), ""),
        ("unicode.txt", utf16, ""),
        ("windows.csv", windows, " --encoding windows-1252"),
        ("renamed.csv", renamed.into(), " --map name=wie --map lat=B --map longitude=L"),
    ];
    let samples =
        ["spots.csv", "spots.json", "spots.jsonl", "spots.geojson", "spots.gpx", "spots.kml"];
    files.extend(samples.map(|name| (name, read(name).into(), "")));
    let world = World::sqlite().await;
    for (name, content, flags) in files {
        let summary = import(&world, name, content, &format!("spots --sport skate{flags}")).await;
        assert!(!summary.contains("Skipped"), "{name}: {summary}");
        assert_eq!(spots(&world).await, SPOTS, "{name}");
        let bowl = named(&world, "spots", "Harbour Bowl").await.1;
        assert_eq!(bowl.get_str("description").ok(), Some("Deep end, pool coping"), "{name}");
        assert_eq!(bowl.get_str("city").ok(), Some("Portland"), "{name}");
        world.file().execute("DELETE FROM documents WHERE collection = 'spots'", []).unwrap();
    }
}

#[tokio::test]
async fn what_is_wrong_with_a_whole_file_is_named_before_a_store_is_even_made() {
    let deep_xml = format!("<kml>{}", "<Folder>".repeat(100_000));
    let deep_json = format!("[{}1{}]", "{\"a\":".repeat(100_000), "}".repeat(100_000));
    let cases: [(&str, &[u8], &str, &[&str]); 16] = [
        (
            "a.csv",
            b"name,B,L\nBowl,1,2",
            "spots",
            &["\"name\", \"B\", \"L\"", "--map latitude=COLUMN"],
        ),
        ("a.csv", b"Wie,lat,lon\nBowl,1,2", "spots", &["\"Wie\"", "--map name=COLUMN"]),
        (
            "a.csv",
            b"name,lat,lon\nA,-122.6,45.5\nB,12.9,55.6",
            "spots",
            &["swapped", "--map latitude=\"lon\""],
        ),
        (
            "a.json",
            br#"[{"coordinates": [12.9, 55.6]}]"#,
            "spots",
            &["--map lonlat=\"coordinates\""],
        ),
        ("a.csv", b"name,lat,lon\nCaf\xe9,1,2", "spots", &["not UTF-8", "--encoding windows-1252"]),
        ("a.csv", b"name,lat,lat,lon\nA,1,2,3", "spots", &["could each be the latitude"]),
        ("a.csv", b"name,lat,lon\nA,1,2", "spots --where name=B", &["leaves no row", "\"a\""]),
        ("a.csv", b"name,lat,lon\nA,1,2", "spots --map colour=name", &["no field \"colour\""]),
        ("a.xlsx", b"PK\x03\x04", "spots", &["save it as CSV"]),
        ("a.kml", b"<kml><Placemark><name>A", "spots", &["ends in the middle"]),
        ("a.kml", deep_xml.as_bytes(), "spots", &["nested more than 64"]),
        ("a.json", deep_json.as_bytes(), "spots", &["recursion limit"]),
        ("a.json", br#"{"a": [{"name": "A"}], "b": [{"name": "B"}]}"#, "films", &["several lists"]),
        ("a.csv", b"name,category\nOllie,Flatground", "tricks", &["--sport"]),
        ("a.csv", b"title,date\nJam,04/07/2091", "events", &["line 2", "--date-order"]),
        ("a.csv", b"title,date\nA,14/07/2091\nB,07/14/2091", "events", &["line 2", "line 3"]),
    ];
    let world = World::untouched();
    for (name, content, flags, message) in cases {
        let ran = attempt(&world, name, content, flags).await;
        assert!(!ran.ok, "{message:?}: {}", ran.stdout);
        assert_says(&ran.stderr, message);
    }
    let huge = world.folder.path().join("huge.csv");
    std::fs::File::create(&huge).unwrap().set_len(1 << 30).unwrap();
    let ran = world.run(&["import", "spots", huge.to_str().unwrap()], &[]).await;
    assert_says(&ran.stderr, &["larger than 128 MiB"]);
    assert!(!world.file_path().exists());
}

#[tokio::test]
async fn a_bad_row_is_reported_by_its_line_and_the_rest_go_in() {
    let world = World::sqlite().await;
    let csv = "name,lat,lon,url\r\n\r\n\"Two\r\nlines\",1.5,122,javascript:alert(1)\r\nNorth,95,2,\r\n\r\n\
        Words,north,2,\r\nNull Island,0,0,\r\nCommas,45,5,12,5\r\nBlank,,,\r\nLast,3,4,\r\n\
        Total,9,9,\r\nOpen,5,6,\"x\r\nSwallowed,7,8,\r\n";
    let causes = [
        "line 3: the website \"javascript:alert(1)\" is not",
        "line 5: latitude 95",
        "line 7: \"north\" is not a latitude",
        "line 8: its coordinates are 0, 0",
        "line 9: it has 5 cells",
        "line 10: it has no coordinates",
        "line 12: it is a row of totals",
        "line 13: a quotation mark is not closed",
    ];
    assert_says(&import(&world, "a.csv", csv, "spots").await, &causes);
    let lines = "{\"name\": \"Lines\", \"lat\": 5, \"lon\": 6}\n{\"name\": \n";
    assert_says(
        &import(&world, "a.jsonl", lines, "spots").await,
        &["line 2: it is not valid JSON"],
    );
    let gpx = "<gpx version='1.1'>\n<wpt lat='x' lon='1'/>\n<wpt lat='7' lon='8'/></gpx>";
    assert_says(&import(&world, "a.gpx", gpx, "spots").await, &["line 2: it is not valid GPX"]);
    assert_eq!(
        spots(&world).await,
        ["Last 3 4", "Lines 5 6", "Two lines 1.5 122", "Unnamed spot 7 8"]
    );
}

#[tokio::test]
async fn a_dry_run_makes_no_file_and_counts_as_the_real_run_does() {
    let world = World::untouched();
    let arguments = ["import", "tricks", &sample("tricks.csv"), "--sport", "skate", "--dry-run"];
    let counts = ["1 trick added, 0 updated, 0 unchanged, 2 already there"];
    assert_says(&world.run_ok(&arguments).await, &counts);
    assert_eq!(std::fs::read_dir(world.folder.path()).unwrap().count(), 0);
    assert_says(&world.run_ok(&arguments[..5]).await, &counts);
}
