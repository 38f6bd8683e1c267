//! Lists, by the names that riders use.

use crate::support::*;

on_both_stores!(
    a_rider_makes_a_list_adds_a_trick_lands_it_and_reads_it_back,
    names_match_through_spelling_aliases_and_abbreviations_but_never_a_near_miss,
    the_same_name_in_two_sports_is_two_tricks,
    a_status_goes_to_every_list_and_notes_to_one_private_row,
    a_list_can_be_renamed_published_pruned_and_deleted,
    an_ordinary_book_comes_whole_and_a_large_one_in_pages,
    progress_follows_the_riders_calendar,
    spots_are_saved_and_read_back,
    text_stays_text,
);

async fn a_rider_makes_a_list_adds_a_trick_lands_it_and_reads_it_back(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let empty = json!({ "totalListCount": 0, "lists": [], "truncated": false, "nextCursor": null });
    assert_eq!(rider.call("get_user_tricklists", json!({})).await, empty);

    let list = rider.call("create_tricklist", json!({ "title": "Winter" })).await;
    assert_eq!([&list["success"], &list["created"], &list["replayed"]], [true, true, false]);
    let added = rider
        .call("add_trick_to_list", json!({ "list_id": list["listId"], "trick_name": "Kickflip" }))
        .await;
    let landing =
        json!({ "trick_id": added["trickId"], "status": "Complete", "notes": "second try" });
    let landed = rider.call("update_trick_status", landing).await;
    assert_eq!([&landed["trickName"], &landed["newStatus"]], ["Kickflip", "Complete"]);

    let read = &rider.modern().call("get_user_tricklists", json!({})).await["lists"][0];
    assert_eq!(
        [&read["id"], &read["isPublic"], &read["completed"]],
        [&list["listId"], &json!(false), &json!(1)]
    );
    assert_eq!(
        [&read["tricks"][0]["id"], &read["tricks"][0]["notes"]],
        [&added["trickId"], &json!("second try")]
    );
    assert!(read["tricks"][0]["landedAt"].is_string());

    rider.call("add_trick_to_list", json!({ "trick_name": "Heelflip", "status": "landed" })).await;
    assert_eq!(
        rider.book().await,
        ["Winter: Kickflip (Complete)", "My Tricks: Heelflip (Complete)"]
    );
}

async fn names_match_through_spelling_aliases_and_abbreviations_but_never_a_near_miss(
    world: &World,
) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let tricks = ["kick flip", "tre flip", "bs 180", "Señor Wobble", "KICKFLIP"];
    let list =
        rider.call("create_tricklist", json!({ "title": "Café Street", "tricks": tricks })).await;
    let created: Vec<_> =
        list["tricks"].as_array().unwrap().iter().map(|it| &it["created"]).collect();
    assert_eq!(created, [true, true, true, true, false]);
    for name in ["Kick-Flip", "360 flip", "backside 180", "senor wobble"] {
        let change =
            json!({ "trick_name": name, "list_name": "cafe street", "status": "Learning" });
        rider.call("update_trick_status", change).await;
    }
    let learning = "Kickflip (Learning), 360 Flip (Learning), Backside 180 (Learning), Señor Wobble (Learning)";
    assert_eq!(rider.book().await, [format!("Café Street: {learning}")]);

    let typo = rider
        .fail(
            "not_found",
            "update_trick_status",
            json!({ "trick_name": "kickflp", "status": "Complete" }),
        )
        .await;
    assert_eq!(column(&typo["candidates"], "name")[0], "Kickflip");
    assert!(typo["error"].as_str().unwrap().contains("add_trick_to_list"));
    rider
        .fail(
            "not_found",
            "update_trick_status",
            json!({ "trick_name": "bs 360", "status": "Complete" }),
        )
        .await;
    let wrong = rider
        .fail("not_found", "add_trick_to_list", json!({ "trick_name": "x", "list_name": "Cafe" }))
        .await;
    assert_eq!(column(&wrong["candidates"], "name"), ["Café Street"]);

    let own = rider.call("add_trick_to_list", json!({ "trick_name": "heelflp" })).await;
    assert_eq!(own["trickName"], "heelflp");
    assert_eq!(column(&own["tricks"][0]["candidates"], "name"), ["Heelflip"]);
}

async fn the_same_name_in_two_sports_is_two_tricks(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    for sport in ["skate", "Snowboard"] {
        let added =
            rider.call("add_trick_to_list", json!({ "trick_name": "Ollie", "sport": sport })).await;
        assert_eq!(added["created"], true);
    }
    let both = rider
        .fail(
            "ambiguous",
            "update_trick_status",
            json!({ "trick_name": "ollie", "status": "Complete" }),
        )
        .await;
    assert_eq!(column(&both["candidates"], "sport"), ["skateboarding", "snowboarding"]);
    rider
        .fail("ambiguous", "add_trick_to_list", json!({ "trick_names": ["Kickflip", "Ollie"] }))
        .await;
    rider
        .call(
            "update_trick_status",
            json!({ "trick_name": "ollie", "sport": "snow", "status": "Complete" }),
        )
        .await;
    assert_eq!(rider.book().await, ["My Tricks: Ollie, Ollie (Complete)"]);

    let sport_of_ollie = async |rider: &Client, tricks: Value| {
        rider.call("create_tricklist", json!({ "title": "New", "tricks": tricks })).await["tricks"]
            [0]["sport"]
            .clone()
    };
    assert_eq!(
        sport_of_ollie(&server.rider("bo"), json!(["Ollie", "Kickflip"])).await,
        "skateboarding"
    );
    assert_eq!(sport_of_ollie(&server.rider("cy"), json!(["Ollie"])).await, Value::Null);
    let snowboarder = server.rider("di");
    snowboarder.call("remember_user_info", json!({ "sports": ["snowboarding"] })).await;
    assert_eq!(sport_of_ollie(&snowboarder, json!(["Ollie"])).await, "snowboarding");
    snowboarder.call("remember_user_info", json!({ "sports": ["skateboarding"] })).await;
    snowboarder.fail("ambiguous", "add_trick_to_list", json!({ "trick_name": "Ollie" })).await;
}

async fn a_status_goes_to_every_list_and_notes_to_one_private_row(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for (title, is_public) in [("Shown", true), ("Mine", false), ("Other", false)] {
        rider
            .call(
                "create_tricklist",
                json!({ "title": title, "is_public": is_public, "tricks": ["Wobble"] }),
            )
            .await;
    }
    rider
        .call(
            "update_trick_status",
            json!({ "trick_name": "wobble", "status": "Learning", "notes": "knee" }),
        )
        .await;
    let only_one = json!({ "trick_name": "wobble", "list_name": "other", "status": "Complete" });
    assert!(rider.call("update_trick_status", only_one.clone()).await["changeId"].is_string());
    assert!(rider.call("update_trick_status", only_one).await.get("changeId").is_none());
    let statuses =
        ["Shown: Wobble (Learning)", "Mine: Wobble (Learning)", "Other: Wobble (Complete)"];
    assert_eq!(rider.book().await, statuses);
    let lists =
        rider.call("get_user_tricklists", json!({ "status": "Learning" })).await["lists"].clone();
    assert_eq!(
        [0, 1, 2].map(|at| column(&lists[at]["tricks"], "notes")),
        [vec![""], vec!["knee"], vec![]]
    );

    rider.fail("conflict", "create_tricklist", json!({ "title": "shown" })).await;
    let still_private =
        rider.call("create_tricklist", json!({ "title": "MINE", "is_public": true })).await;
    assert_eq!([&still_private["created"], &still_private["isPublic"]], [false, false]);
}

async fn a_list_can_be_renamed_published_pruned_and_deleted(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let list =
        rider.call("create_tricklist", json!({ "title": "Old", "tricks": ["A", "B", "C"] })).await;
    rider.call("create_tricklist", json!({ "title": "Taken" })).await;
    rider
        .fail("conflict", "update_tricklist", json!({ "list_name": "Old", "title": "taken" }))
        .await;
    let partly_wrong = json!({ "list_name": "Old", "title": "New", "remove_tricks": ["A", "Z"] });
    rider.fail("not_found", "update_tricklist", partly_wrong).await;
    assert_eq!(rider.book().await, ["Old: A, B, C", "Taken: "]);

    let remove = json!(["a", list["tricks"][2]["id"]]);
    let change =
        json!({ "list_name": "old", "title": "New", "is_public": true, "remove_tricks": remove });
    let changed = rider.call("update_tricklist", change).await;
    assert_eq!(
        [&changed["name"], &changed["isPublic"], &changed["removed"]],
        [&json!("New"), &json!(true), &json!(["A", "C"])]
    );
    assert_eq!(column(&changed["tricks"], "name"), ["B"]);
    assert_eq!(world.documents("tricks").await.len(), 1);

    rider.call("delete_tricklist", json!({ "list_name": "new" })).await;
    assert_eq!(rider.book().await, ["Taken: "]);
    assert_eq!(world.documents("tricks").await, []);
}

async fn an_ordinary_book_comes_whole_and_a_large_one_in_pages(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let names =
        |list, from: usize, to| (from..to).map(|n| format!("L{list} T{n}")).collect::<Vec<_>>();
    let mut expected = Vec::new();
    for list in 0..10 {
        rider
            .call(
                "create_tricklist",
                json!({ "title": format!("L{list}"), "tricks": names(list, 0, 20) }),
            )
            .await;
        expected.extend(names(list, 0, if list == 4 { 720 } else { 20 }));
    }
    let whole = rider.call("get_user_tricklists", json!({})).await;
    assert_eq!([&whole["truncated"], &whole["totalListCount"]], [&json!(false), &json!(10)]);
    assert!(
        whole["lists"]
            .as_array()
            .unwrap()
            .iter()
            .all(|list| column(&list["tricks"], "id").len() == 20)
    );

    for from in (20..720).step_by(100) {
        rider
            .call(
                "add_trick_to_list",
                json!({ "list_name": "L4", "trick_names": names(4, from, from + 100) }),
            )
            .await;
    }
    for limit in [3, 50] {
        let (mut seen, mut cursor) = (Vec::new(), Value::Null);
        loop {
            let page = rider
                .call("get_user_tricklists", json!({ "limit": limit, "cursor": cursor }))
                .await;
            let lists = page["lists"].as_array().unwrap();
            seen.extend(
                lists.iter().flat_map(|list| column(&list["tricks"], "name")).map(String::from),
            );
            cursor = page["nextCursor"].clone();
            assert_eq!(page["truncated"], cursor.is_string());
            if cursor.is_null() {
                break;
            }
        }
        assert_eq!(seen, expected);
    }
}

async fn progress_follows_the_riders_calendar(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let list = rider
        .call(
            "create_tricklist",
            json!({ "title": "A", "tricks": ["Late", "Named", "Undated", "Open"] }),
        )
        .await;
    rider.call("create_tricklist", json!({ "title": "B", "tricks": ["Named"] })).await;
    let row = |at: usize| list["tricks"][at]["id"].as_str().unwrap();
    let late = bson::DateTime::parse_rfc3339_str("2026-03-01T03:00:00Z").unwrap();
    world.set("tricks", row(0), bson::doc! { "checked": "Complete", "landedAt": late }).await;
    world.set("tricks", row(2), bson::doc! { "checked": "Landed" }).await;
    let named = json!({ "trick_name": "Named", "status": "Complete", "landed_on": "2026-02-28" });
    let change = rider.call("update_trick_status", named).await;
    let future = json!({ "trick_name": "Open", "status": "Complete", "landed_on": "2999-01-01" });
    rider.fail("invalid_argument", "update_trick_status", future).await;

    for (timezone, expected) in [
        ("America/Denver", vec!["Late", "Named"]),
        ("UTC", vec!["Named"]),
        ("Pacific/Kiritimati", vec!["Named"]),
    ] {
        let february = json!({ "from": "2026-02-01", "to": "2026-02-28", "timezone": timezone });
        assert_eq!(column(&rider.call("get_progress", february).await["landed"], "name"), expected);
    }
    let all = rider.call("get_progress", json!({})).await;
    let totals = json!({ "tricks": 4, "toDo": 1, "learning": 0, "landed": 3, "landedInPeriod": 3, "landedWithoutDate": 1 });
    assert_eq!(all["totals"], totals);
    assert_eq!(all["recentChanges"][0]["changeId"], change["changeId"]);
    assert_eq!(
        column(&all["recentChanges"], "tool"),
        ["update_trick_status", "create_tricklist", "create_tricklist"]
    );
}

async fn spots_are_saved_and_read_back(world: &World) {
    // The same place again, as an import would bring it.
    let twin = bson::doc! { "name": "Burnside Skatepark", "approvalStatus": "approved", "latitude": 45.5229, "longitude": -122.6634 };
    let spot = world.seed().await.put("spots", twin).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let saved =
        async || rider.call("search_spots", json!({ "saved": true })).await["results"].clone();
    assert_eq!(saved().await, json!([]));
    assert!(rider.call("save_spot", json!({ "spot_id": spot })).await["changeId"].is_string());
    assert!(rider.call("save_spot", json!({ "spot_id": spot })).await.get("changeId").is_none());
    assert_eq!(column(&saved().await, "name"), ["Burnside Skatepark"]);
    rider.fail("not_found", "save_spot", json!({ "spot_id": "0123456789abcdef01234567" })).await;
    rider.call("save_spot", json!({ "spot_id": spot, "saved": false })).await;
    assert_eq!(saved().await, json!([]));

    rider.call("add_trick_to_list", json!({ "trick_names": ["Kickflip", "Heelflip"] })).await;
    rider
        .call(
            "update_trick_status",
            json!({ "trick_name": "Kickflip", "status": "Complete", "spot_id": spot }),
        )
        .await;
    let there = rider.call("tricks_at_spot", json!({ "spot_name": "burnside" })).await;
    assert_eq!(column(&there["myTricks"], "name"), ["Kickflip"]);
}

async fn text_stays_text(world: &World) {
    let server = world.server().await;
    let rider = server.rider("$ne' OR 1=1 --");
    let names = [
        "$set",
        "{\"$oid\": \"x\"}",
        "Robert'); DROP TABLE documents;--",
        "a.b\u{0}c",
        "🔥",
        "❄️",
        "360",
    ];
    rider.call("create_tricklist", json!({ "title": "$where", "tricks": names })).await;
    rider
        .call(
            "update_trick_status",
            json!({ "trick_name": "🔥", "status": "To Do", "notes": "$name" }),
        )
        .await;
    let list =
        &rider.call("get_user_tricklists", json!({ "list_name": "$where" })).await["lists"][0];
    assert_eq!(column(&list["tricks"], "name"), names);
    assert_eq!(list["tricks"][4]["notes"], "$name");
    assert_eq!(server.rider("$ne").book().await, [""; 0]);
}
