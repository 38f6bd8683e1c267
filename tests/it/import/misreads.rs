//! Files that are easy to read wrongly with no error, and advice that must lose nothing.

use super::{assert_says, attempt, events, import, named, spots};
use crate::support::World;

fn feature(properties: &str, point: &str) -> String {
    let geometry = format!(r#"{{"type": "Point", "coordinates": {point}}}"#);
    format!(r#"{{"type": "Feature", "properties": {properties}, "geometry": {geometry}}}"#)
}

#[tokio::test]
async fn a_point_is_found_beside_projected_coordinates_or_in_a_link() {
    let world = World::sqlite().await;
    let projected = "X,Y,Name,LatLong\n556597.4,5012341.7,Columns,\"41,5 ; 5,5\"\n";
    import(&world, "a.csv", projected, "spots").await;
    let geometry = feature(r#"{"name": "Geometry", "lat": 42, "lon": 6}"#, "[667916.9, 5160979.4]");
    import(&world, "a.geojson", geometry, "spots").await;
    let pin =
        r#"{"location": {"name": "Pin"}, "google_maps_url": "http://maps.google.com/?q=43,7"}"#;
    import(&world, "a.json", feature(pin, "[0, 0]"), "spots").await;
    let saved = "Title,Note,URL\nSaved,,\"https://www.google.com/maps/search/44,8\"\n\
        Named only,,https://maps.google.com/?cid=1\n";
    assert_says(&import(&world, "a.csv", saved, "spots").await, &["line 3: it has no coordinates"]);
    assert_eq!(
        spots(&world).await,
        ["Columns 41.5 5.5", "Geometry 42 6", "Pin 43 7", "Saved 44 8"]
    );
}

#[tokio::test]
async fn a_map_keeps_its_names_and_loses_its_markup() {
    let world = World::sqlite().await;
    import(&world, "a.geojson", feature(r#"{"TRAIL_NAME": "Fox Run"}"#, "[1, 2]"), "spots").await;
    let unknown = feature(r#"{"SegName": "Owl Run"}"#, "[3, 4]");
    let ran = attempt(&world, "a.geojson", &unknown, "spots").await;
    assert_says(&ran.stderr, &["\"SegName\"", "--map name=COLUMN"]);
    import(&world, "a.geojson", &unknown, "spots --map name=SegName").await;
    let kml = "<kml><Placemark><name>Ditch</name><description><![CDATA[<img src='https://example.org/a.jpg'/>\
        <br>Steep &amp; dry.<br>Go early.]]></description><Point><coordinates>5,6</coordinates></Point>\
        </Placemark></kml>";
    import(&world, "a.kml", kml, "spots").await;
    assert_eq!(spots(&world).await, ["Ditch 6 5", "Fox Run 2 1", "Owl Run 4 3"]);
    let (_, ditch) = named(&world, "spots", "Ditch").await;
    assert_eq!(ditch.get_str("description").unwrap(), "Steep & dry. Go early.");
}

#[tokio::test]
async fn following_the_advice_on_dates_keeps_the_end() {
    let world = World::sqlite().await;
    import(&world, "a.csv", "Date From,Date To,Name\n2091-07-01,2091-07-03,Cup\n", "events").await;
    let foreign = "Alkaa,Loppuu,Name\n2091-08-01,2091-08-03,Kisa\n";
    let ran = attempt(&world, "a.csv", foreign, "events").await;
    assert_says(&ran.stderr, &["--map start=COLUMN", "--map end=COLUMN"]);
    let ran = attempt(&world, "a.csv", foreign, "events --map start=Alkaa").await;
    assert_says(&ran.stderr, &["--map end=\"Loppuu\""]);
    import(&world, "a.csv", foreign, "events --map start=Alkaa --map end=Loppuu").await;
    let expected = [
        "2091-07-01T00:00:00Z 2091-07-03T23:59:59Z Cup",
        "2091-08-01T00:00:00Z 2091-08-03T23:59:59Z Kisa",
    ];
    assert_eq!(events(&world).await, expected);
}

#[tokio::test]
async fn following_the_advice_on_a_missing_header_keeps_the_first_row() {
    let world = World::sqlite().await;
    let names = "Comet Flip\nGravel Grind\n";
    let ran = attempt(&world, "a.csv", names, "tricks --sport skate").await;
    assert_says(&ran.stderr, &["no header row", "--no-header"]);
    assert!(!ran.stderr.contains("--map"), "{}", ran.stderr);
    let summary = import(&world, "a.csv", names, "tricks --sport skate --no-header").await;
    assert_says(&summary, &["2 tricks added"]);

    // "park" is also a header that we know.
    let rows = "Bowl,1.5,2.5,park\nRail,3.5,4.5,street\n";
    let ran = attempt(&world, "a.csv", rows, "spots").await;
    assert_says(&ran.stderr, &["no header row", "--no-header"]);
    import(&world, "a.csv", rows, "spots --no-header --map name=1 --map lat=2 --map lon=3").await;
    assert_eq!(spots(&world).await, ["Bowl 1.5 2.5", "Rail 3.5 4.5"]);
}

#[tokio::test]
async fn a_personal_checklist_is_not_published() {
    let world = World::sqlite().await;
    for (name, checklist) in [
        ("a.csv", "Trick,Landed\nOllie,yes\nComet Flip,no\n"),
        ("a.csv", "Trick,Level,Status\nOllie,1,Done\nComet Flip,5,to do\n"),
        ("a.csv", "Trick,Level,Ana,Ben\nOllie,1,✅,✅\nComet Flip,5,,✅\n"),
        ("a.csv", "Trick,Level,Date landed\nOllie,1,last summer\n"),
        ("a.md", "# Mine\n- [x] Ollie\n- [ ] Comet Flip\n"),
        ("a.txt", "[x] Ollie\n[ ] Comet Flip\n"),
        ("a.md", "| Trick | Done |\n|---|---|\n| Ollie | x |\n"),
        ("a.json", r#"[{"name": "Ollie", "landed": true}]"#),
    ] {
        let ran = attempt(&world, name, checklist, "tricks --sport skate").await;
        assert_says(&ran.stderr, &["rider import"]);
    }
    assert_eq!(world.documents("trickipedia").await, []);

    let catalogue = "name,level,status,is flip\nComet Flip,5,published,yes\n";
    import(&world, "a.csv", catalogue, "tricks --sport skate").await;
    import(&world, "a.csv", "name,landed\nGravel Grind,yes\n", "tricks --sport skate --public")
        .await;
    assert_eq!(world.documents("trickipedia").await.len(), 2);
}

#[tokio::test]
async fn a_trick_under_another_name_is_no_twin_and_other_numbers_are_another_trick() {
    let world = World::sqlite().await;
    import(&world, "a.csv", "name,aka\nHeelflip,Heelie\nOllie,\n", "tricks --sport skate").await;
    let translated = "name,alias\nFersenflip,\"Hacke, Heelflip\"\nTalonazo,Heelie\n";
    let summary = import(&world, "b.csv", translated, "tricks --sport skate").await;
    assert_says(
        &summary,
        &["0 tricks added", "\"Fersenflip\" on line 2 is the catalogue's \"Heelflip\""],
    );

    let gaps = "name,description\nGap 1.2 m,Small\nGap 12 m,Huge\n";
    assert_says(&import(&world, "c.csv", gaps, "tricks --sport skate").await, &["2 tricks added"]);
    assert_says(&import(&world, "c.csv", gaps, "tricks --sport skate").await, &["2 unchanged"]);
}

#[tokio::test]
async fn a_spot_gets_its_town_unless_a_file_has_given_one() {
    let world = World::sqlite().await;
    let first =
        "name,lat,lon,city\nBowl,43.615,-116.2,\nRail,43.616,-116.2,Old Town\nRaft,30,-40,\n";
    assert_says(&import(&world, "a.csv", first, "spots").await, &["Given a town: 1 spot"]);
    let bare = "name,lat,lon\nBowl,43.615,-116.2\nRail,43.616,-116.2\n";
    assert_says(&import(&world, "b.csv", bare, "spots").await, &["2 unchanged"]);
    let (_, bowl) = named(&world, "spots", "Bowl").await;
    let place = ["city", "state", "country"].map(|field| bowl.get_str(field).unwrap());
    assert_eq!(place, ["Boise", "Idaho", "United States"]);
    assert_eq!(named(&world, "spots", "Rail").await.1.get_str("city").unwrap(), "Old Town");
    assert!(!named(&world, "spots", "Raft").await.1.contains_key("city"));
}
