//! Sharing a database with the TrickBook app: its odd shapes, its private fields, and its edits.

use bson::{Bson, Document, doc, oid::ObjectId};

use crate::support::*;

on_both_stores!(
    every_old_shape_of_a_list_is_read_and_can_be_edited,
    our_writes_have_the_apps_shapes_and_keep_fields_that_we_do_not_know,
    only_approved_spots_and_public_fields_are_shown,
    odd_tricks_are_read_and_bad_edges_left_out,
    events_go_by_their_dates_in_whatever_form,
    only_published_films_are_shown_and_feature_whole_words,
    the_catalogue_follows_the_apps_changes,
);

const RIDER: &str = "65a000000000000000000001";

fn oid(hex: &str) -> ObjectId {
    ObjectId::parse_str(hex).unwrap()
}

fn list(name: &str, owner: impl Into<Bson>) -> Document {
    doc! { "name": name, "user": { "$ref": "users", "$id": owner.into() } }
}

async fn every_old_shape_of_a_list_is_read_and_can_be_edited(world: &World) {
    let old = world.put("tricklists", list("Old", oid(RIDER))).await;
    let other = world.put("tricklists", list("Other", RIDER)).await;
    world.put("tricklists", doc! { "user": { "$ref": "users", "$id": RIDER }, "tricks": Bson::Null, "isPublic": "yes" }).await;
    let row = async |row: Document| oid(&world.put("tricks", row).await);
    let mut entries = Vec::new();
    for (name, checked) in [
        ("A", "Completed".into()),
        ("B", "LANDED".into()),
        ("C", "mastered".into()),
        ("D", Bson::Boolean(true)),
        ("E", Bson::Null),
        ("F", 7.into()),
    ] {
        entries.push(
            doc! { "_id": row(doc! { "list_id": &old, "name": name, "checked": checked }).await }
                .into(),
        );
    }
    entries.extend([
        doc! { "_id": row(doc! { "list_id": &old, "name": "Row wins", "checked": "Learning" }).await, "name": "Copy", "checked": "Complete" }.into(),
        doc! { "_id": ObjectId::new(), "name": "Row missing", "checked": "Complete" }.into(),
        doc! { "name": "No id" }.into(),
        doc! { "_id": ObjectId::new() }.into(),
        Bson::Null,
        doc! { "_id": row(doc! { "name": 360, "notes": [1] }).await }.into(),
        doc! { "_id": row(doc! { "list_id": &other, "name": "Shared" }).await }.into(),
    ]);
    row(doc! { "list_id": oid(&old), "name": "Points only" }).await;
    world.set("tricklists", &old, doc! { "tricks": Bson::Array(entries), "completed": 99 }).await;

    let server = world.server().await;
    let rider = server.rider(RIDER);
    let landed =
        "A (Complete), B (Complete), C (Complete), D (Complete), E, F, Row wins (Learning)";
    let expected = [
        &format!("Old: {landed}, Row missing (Complete), No id, 360, Shared, Points only"),
        "Other: Shared",
        "Untitled list: ",
    ];
    assert_eq!(rider.book().await, expected);
    let lists = rider.call("get_user_tricklists", json!({})).await["lists"].clone();
    assert_eq!(
        [&lists[0]["totalTricks"], &lists[0]["completed"], &lists[2]["isPublic"]],
        [&json!(12), &json!(5), &json!(false)]
    );
    assert_eq!(server.rider(&RIDER.to_uppercase()).book().await, [""; 0]);

    let mut changes = Vec::new();
    for trick in &lists[0]["tricks"].as_array().unwrap()[7..] {
        changes.push(
            rider
                .call(
                    "update_trick_status",
                    json!({ "trick_id": trick["id"], "status": "Learning" }),
                )
                .await,
        );
    }
    let remove = json!({ "list_name": "Old", "remove_tricks": ["A", "B", "C", "D", "E", "F", "No id", "Shared"] });
    changes.push(rider.call("update_tricklist", remove).await);
    let left =
        "Old: Row wins (Learning), Row missing (Learning), 360 (Learning), Points only (Learning)";
    assert_eq!(rider.book().await, [left, "Other: Shared (Learning)", "Untitled list: "]);
    for change in changes.iter().rev() {
        rider.call("undo_change", json!({ "change_id": change["changeId"] })).await;
    }
    assert_eq!(rider.book().await, expected);

    rider
        .call("add_trick_to_list", json!({ "list_name": "Untitled list", "trick_name": "New" }))
        .await;
    rider.call("delete_tricklist", json!({ "list_name": "Other" })).await;
    assert_eq!(rider.book().await, [expected[0], "Untitled list: New"]);
}

async fn our_writes_have_the_apps_shapes_and_keep_fields_that_we_do_not_know(world: &World) {
    let trick =
        world.put("trickipedia", doc! { "name": "Kickflip", "category": "Skateboarding" }).await;
    let spot = world.put("spots", doc! { "name": "Ledge", "approvalStatus": "approved" }).await;
    let named = doc! { "_id": ObjectId::new(), "userId": RIDER, "name": "Road trip", "spotIds": [oid(&spot)] };
    world.put("spotlists", named.clone()).await;
    let companion = "69c15e55c7ebe2c6884f1267";
    let profile = doc! { "userId": RIDER, "companionId": companion, "memory": { "knownFacts": ["From the app", 5.5], "mood": "up" }, "traits": Bson::Null, "xp": 7 };
    let profile = world.put("companion_profiles", profile).await;
    world.put("companion_profiles", doc! { "userId": RIDER, "companionId": "another", "memory": { "userName": "Not ours" } }).await;
    let server = world.server().await;
    let rider = server.rider(RIDER);

    let made =
        rider.call("create_tricklist", json!({ "title": "Winter", "tricks": ["kick flip"] })).await;
    let (list_id, row_id) =
        (made["listId"].as_str().unwrap(), made["tricks"][0]["id"].as_str().unwrap());
    let dateless = async |collection, id| {
        let mut document = world.get(collection, id).await;
        assert!(matches!(document.remove("createdAt"), Some(Bson::DateTime(_))));
        document
    };
    let expected = doc! {
        "_id": oid(list_id), "name": "Winter", "user": { "$ref": "users", "$id": RIDER }, "completed": 0,
        "tricks": [{ "_id": oid(row_id) }], "isPublic": false, "createdBy": "kaori",
    };
    assert_eq!(dateless("tricklists", list_id).await, expected);
    let expected = doc! {
        "_id": oid(row_id), "list_id": list_id, "name": "Kickflip", "checked": "To Do", "createdBy": "kaori",
        "sport": "skateboarding", "trickipediaId": &trick,
    };
    assert_eq!(dateless("tricks", row_id).await, expected);

    world.set("tricklists", list_id, doc! { "colour": { "hue": 3 } }).await;
    world.set("tricks", row_id, doc! { "videoUrl": "v", "odd": f64::NAN }).await;
    rider.call("update_tricklist", json!({ "list_id": list_id, "title": "Summer" })).await;
    rider
        .call(
            "update_trick_status",
            json!({ "trick_id": row_id, "status": "Complete", "spot_id": spot }),
        )
        .await;
    assert_eq!(
        world.get("tricklists", list_id).await.get_document("colour").unwrap(),
        &doc! { "hue": 3 }
    );
    let row = world.get("tricks", row_id).await;
    assert_eq!([row.get_str("videoUrl").unwrap(), row.get_str("spotId").unwrap()], ["v", &spot]);
    assert!(row.get_f64("odd").unwrap().is_nan());

    rider.call("save_spot", json!({ "spot_id": spot })).await;
    let mut spot_lists = world.documents("spotlists").await;
    spot_lists.sort_by_key(|list| list.contains_key("isDefaultSaved"));
    assert_eq!(spot_lists[0], named);
    for (field, value) in doc! { "userId": RIDER, "isDefaultSaved": true, "name": "Saved Spots", "description": "", "spotIds": [oid(&spot)] }
    {
        assert_eq!(spot_lists[1].get(field), Some(&value));
    }

    rider.call("remember_user_info", json!({ "fact": "Ours", "sports": ["surf"] })).await;
    let expected = doc! {
        "_id": oid(&profile), "userId": RIDER, "companionId": companion, "xp": 7,
        "memory": { "knownFacts": ["From the app", 5.5, "Ours"], "mood": "up" }, "traits": { "sports": ["surfing"] },
    };
    let mut stored = world.get("companion_profiles", &profile).await;
    let dates_of_facts = stored.remove("mcpFacts").unwrap();
    assert_eq!(dates_of_facts.as_document().unwrap().len(), 1);
    assert_eq!(stored, expected);
    assert_eq!(rider.call("recall_user_info", json!({})).await["userName"], Value::Null);
}

async fn only_approved_spots_and_public_fields_are_shown(world: &World) {
    let private = doc! { "userId": "hush", "reviewedBy": "hush", "submittedBy": "hush", "rejectionReason": "hush", "userPhotos": ["hush"] };
    let mut ramp = doc! {
        "name": "C++ (ramp", "approvalStatus": "approved", "isPublic": false, "latitude": 45, "longitude": -122_i64,
        "state": "OR", "tags": "bowl, lights", "rating": 4, "sportTypes": ["Skateboarding", 9, "kiting"],
    };
    ramp.extend(private);
    let ramp = world.put("spots", ramp).await;
    let odd = doc! { "name": "Odd ramp", "approvalStatus": "approved", "latitude": "north", "rating": f64::NAN, "tags": ["lights"], "state": "Oregon", "city": [] , "sportTypes": Bson::Null };
    world.put("spots", odd).await;
    world.put("spots", doc! { "approvalStatus": "approved", "name": { "en": "ramp" } }).await;
    let mut hidden = Vec::new();
    for status in ["pending".into(), "rejected".into(), Bson::Null, Bson::Boolean(true)] {
        hidden.push(
            world
                .put(
                    "spots",
                    doc! { "name": "hush ramp", "approvalStatus": status, "isPublic": true },
                )
                .await,
        );
    }
    for (year, trick) in
        [(Bson::Int32(1999), "Ollie"), (f64::NAN.into(), "Wallride"), (2011.0.into(), "Kickflip")]
    {
        let done = doc! { "spotId": oid(&ramp), "trickName": trick, "skaterName": "A local", "year": year, "userId": "hush" };
        world.put("spot_trick_history", done).await;
    }
    world.put("spot_trick_history", doc! { "spotId": oid(&hidden[0]), "trickName": "hush" }).await;
    let server = world.server_with(&[("MCP_SITE_URL", "https://site.example")]).await;
    let client = server.nobody();

    let names = async |arguments| {
        column(&client.call("search_spots", arguments).await["results"], "name").join("|")
    };
    for arguments in [
        json!({}),
        json!({ "query": "ramp" }),
        json!({ "query": "lights" }),
        json!({ "state": "or" }),
        json!({ "state": "Oregon", "country": "USA" }),
    ] {
        assert_eq!(names(arguments).await, "C++ (ramp|Odd ramp");
    }
    assert_eq!(names(json!({ "query": "C++ (ramp" })).await, "C++ (ramp");
    assert_eq!(names(json!({ "query": ".*" })).await, "");
    let spot = client.call("get_spot", json!({ "id": ramp })).await["spot"].clone();
    assert_eq!(
        [&spot["latitude"], &spot["rating"], &spot["tags"], &spot["sportTypes"]],
        [&json!(45.0), &json!(4.0), &json!(["bowl", "lights"]), &json!(["skateboarding"])]
    );
    assert_eq!(spot["webUrl"], format!("https://site.example/spots/or/c-ramp?id={ramp}"));
    let history = client.call("tricks_at_spot", json!({ "spot_name": "c++ ramp" })).await;
    assert_eq!(column(&history["results"], "trick"), ["Kickflip", "Ollie", "Wallride"]);
    assert_eq!(history["results"][2]["year"], Value::Null);
    assert!(!format!("{spot}{history}").contains("hush"));
    client.fail("not_found", "get_spot", json!({ "id": hidden[0] })).await;
    client.fail("not_found", "tricks_at_spot", json!({ "spot_name": hidden[0] })).await;
}

async fn odd_tricks_are_read_and_bad_edges_left_out(world: &World) {
    let trick = async |name: &str, category: &str| {
        oid(&world.put("trickipedia", doc! { "name": name, "category": category }).await)
    };
    let (first, second, draft) = (
        trick("First", "Inline Skating").await,
        trick("Second", "Inline Skating").await,
        trick("Draft", "Inline Skating").await,
    );
    let prerequisites = [
        doc! { "trickId": second, "order": 2.0, "reason": "Balance" },
        doc! { "trickId": first.to_hex(), "order": 1, "research": { "status": "published" } },
        doc! { "trickId": draft, "research": { "status": "draft" } },
        doc! { "trickId": draft, "research": { "status": "disputed" } },
        doc! { "trickId": ObjectId::new() },
        doc! { "trickId": trick("Elsewhere", "Surfing").await },
    ];
    let soul = doc! {
        "name": "Soul Grind", "category": "Inline Skating", "url": "the-soul", "aliases": Bson::Null, "difficulty": 3, "steps": "Jump on",
        "tutorials": [
            { "title": "Plain", "canonicalUrl": "plain", "availability": "active" },
            { "canonicalUrl": "gone", "availability": "removed" },
            { "canonicalUrl": "best", "availability": "active", "featured": true },
        ],
        "videos": ["old", { "url": "older" }, "gone"], "videoUrl": "oldest",
        "progression": { "prerequisites": prerequisites.to_vec(), "nextSteps": "none" },
    };
    world.put("trickipedia", soul).await;
    let server = world.server_with(&[("MCP_SITE_URL", "https://site.example/")]).await;

    let trick =
        &server.nobody().call("get_trick", json!({ "id_or_slug": "the-soul" })).await["trick"];
    assert_eq!(column(&trick["tutorials"], "url"), ["best", "plain", "old", "older", "oldest"]);
    assert_eq!(column(&trick["prerequisites"], "name"), ["First", "Second"]);
    assert_eq!([&trick["steps"], &trick["difficulty"]], [&json!(["Jump on"]), &Value::Null]);
    assert_eq!(trick["webUrl"], "https://site.example/trickipedia/inline%20skating/the-soul");
    assert_eq!(
        server.nobody().call("search_trickipedia", json!({ "category": "rollerblading" })).await["total"],
        4
    );
}

async fn events_go_by_their_dates_in_whatever_form(world: &World) {
    let now = jiff::Timestamp::now();
    let at = |days: i64| now + jiff::SignedDuration::from_hours(24 * days);
    let date = |days| Bson::from(bson::DateTime::from_millis(at(days).as_millisecond()));
    for (title, start, end) in [
        ("Over", date(-9), date(-8)),
        ("Under way", date(-2), at(2).to_string().into()),
        ("Soon", at(20).to_string().into(), "".into()),
        ("Later", at(40).to_string()[..10].into(), Bson::Null),
        ("Undated", "".into(), Bson::Null),
    ] {
        let event = doc! {
            "title": title, "slug": title.to_lowercase(), "startAt": start, "endAt": end, "status": "upcoming", "sports": ["skateboarding"],
            "venue": { "name": "The Shed", "city": title, "region": "CA" }, "organizer": { "name": "Club", "email": "hush" },
            "participation": { "registrationStatus": if title == "Soon" { "open" } else { "closed" } },
        };
        world.put("events", event).await;
    }
    let server = world.server().await;
    let client = server.nobody();
    for (arguments, expected) in [
        (json!({}), "Under way|Soon|Later|Undated"),
        (
            json!({ "date_range": "upcoming", "region": "California", "sport": "skate" }),
            "Under way|Soon|Later",
        ),
        (json!({ "date_range": "today", "timezone": "Asia/Tokyo" }), "Under way"),
        (json!({ "date_range": "past" }), "Over"),
        (json!({ "registration_open": true }), "Soon"),
        (json!({ "location": "later, california" }), "Later"),
        (json!({ "query": "shed", "city": "soon", "country": "US" }), "Soon"),
        (json!({ "sport": "surf" }), ""),
    ] {
        assert_eq!(
            column(&client.call("search_events", arguments.clone()).await["results"], "title")
                .join("|"),
            expected,
            "{arguments}"
        );
    }
    let event = client.call("get_event", json!({ "slug_or_id": "over" })).await["event"].clone();
    assert_eq!([&event["location"], &event["organizer"]], ["The Shed, Over, CA", "Club"]);
    assert_eq!(
        client.call("get_event", json!({ "slug_or_id": event["id"] })).await["event"],
        event
    );
    assert!(!event.to_string().contains("hush"));
}

async fn only_published_films_are_shown_and_feature_whole_words(world: &World) {
    world
        .put(
            "trickipedia",
            doc! { "name": "Ollie", "aliases": ["No-hands air"], "category": "Skateboarding" },
        )
        .await;
    for (title, description, kind, published) in [
        ("Ollie Days", "", "film", true),
        ("Pool", "Hot days. The first no hands air on film.", "film", true),
        ("Near Miss", "A nollie and a border collie.", "film", true),
        ("Hush Ollie", "", "film", false),
        ("Hush Ollie clip", "", "clip", true),
    ] {
        let film = doc! {
            "title": title, "description": description, "type": kind, "isPublished": published, "releaseYear": 1990.0 + title.len() as f64,
            "riders": ["A Local"], "thumbnails": { "poster": "poster.jpg" }, "bunnyVideoId": "hush", "hlsUrl": "hush", "driveFileId": "hush",
        };
        world.put("couch_videos", film).await;
    }
    let server = world.server().await;
    let all = server.nobody().call("search_films", json!({ "query": "local" })).await;
    assert_eq!(column(&all["results"], "title"), ["Ollie Days", "Near Miss", "Pool"]);
    assert_eq!(all["results"][0]["thumbnailUrl"], "poster.jpg");
    assert_eq!(
        column(
            &server.nobody().call("search_films", json!({ "year": 1994 })).await["results"],
            "title"
        ),
        ["Pool"]
    );
    let featuring =
        server.nobody().call("films_featuring_trick", json!({ "trick_name": "ollie" })).await;
    assert_eq!(
        column(&featuring["results"], "evidence"),
        ["title: Ollie Days", "description: The first no hands air on film."]
    );
    assert!(!format!("{all}{featuring}").to_lowercase().contains("hush"));
}

async fn the_catalogue_follows_the_apps_changes(world: &World) {
    let server = world.server().await;
    let client = server.nobody();
    let shows = async |tool: &str, expected: &[&str]| {
        eventually("the change to show", async || {
            (column(&client.call(tool, json!({})).await["results"], "name") == expected)
                .then_some(())
        })
        .await;
    };
    let spot = world.put("spots", doc! { "name": "New", "approvalStatus": "approved" }).await;
    let other = world.put("spots", doc! { "name": "Another", "approvalStatus": "approved" }).await;
    shows("search_spots", &["New", "Another"]).await;
    world.set("spots", &spot, doc! { "name": "Renamed at last" }).await;
    shows("search_spots", &["Another", "Renamed at last"]).await;
    world.set("spots", &spot, doc! { "approvalStatus": "rejected" }).await;
    shows("search_spots", &["Another"]).await;
    client.fail("not_found", "get_spot", json!({ "id": spot })).await;
    world.delete("spots", &other).await;
    shows("search_spots", &[]).await;
    world.put("trickipedia", doc! { "name": "Wobble" }).await;
    shows("search_trickipedia", &["Wobble"]).await;
    if let Some((_, database)) = &world.mongo {
        database.collection::<Document>("trickipedia").drop().await.unwrap();
        shows("search_trickipedia", &[]).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_bad_byte_or_a_field_named_like_extended_json_spoils_nothing_in_mongodb() {
    let Some(world) = World::mongodb().await else { return };
    let database = &world.mongo.as_ref().unwrap().1;
    for (collection, mut document) in
        [("spots", doc! { "approvalStatus": "approved" }), ("tricklists", list("", RIDER))]
    {
        document
            .extend(doc! { "_id": ObjectId::new(), "name": "Caf~~~", "tags": { "$date": "soon" } });
        let mut bytes = document.to_vec().unwrap();
        let at = bytes.windows(3).position(|it| it == b"~~~").unwrap();
        bytes[at] = 0xE9;
        let raw = bson::RawDocumentBuf::from_bytes(bytes).unwrap();
        let insert = bson::rawdoc! { "insert": collection, "documents": [raw] };
        database.run_raw_command(insert).await.unwrap();
    }
    let server = world.server().await;
    let rider = server.rider(RIDER);
    assert_eq!(rider.call("search_spots", json!({})).await["results"][0]["name"], "Caf\u{FFFD}~~");
    assert_eq!(rider.book().await, ["Caf\u{FFFD}~~: "]);
}
