//! The private spots that riders add for themselves.

use super::*;

on_both_stores!(
    an_own_spot_is_found_by_its_rider_alone_and_only_where_a_search_reads_it,
    sessions_and_landings_use_an_own_spot_and_keep_its_name_when_it_goes,
    a_spot_with_no_place_that_we_know_is_refused,
);

async fn names_found(rider: &Client, search: Value) -> Vec<String> {
    let found = rider.call("search_spots", search).await;
    column(&found["results"], "name").into_iter().map(String::from).collect()
}

async fn an_own_spot_is_found_by_its_rider_alone_and_only_where_a_search_reads_it(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let spot = json!({ "name": "Burnside Okapi", "near": "Portland, OR", "sport": "skate", "notes": "Waxed" });
    let added = rider.call("add_spot", spot.clone()).await;
    assert_eq!(added["location"], "Portland, Oregon, United States");
    let again = rider.call("add_spot", spot).await;
    assert_eq!([&again["spotId"], &again["created"]], [&added["spotId"], &json!(false)]);

    for search in [
        json!({ "saved": true }),
        json!({ "near": "Portland, OR" }),
        json!({ "city": "Portland", "query": "waxed" }),
        json!({ "query": "okapi" }),
        json!({ "query": "burnside okapi" }),
    ] {
        assert_eq!(names_found(&rider, search.clone()).await[0], "Burnside Okapi", "{search}");
        let others = names_found(&server.rider("ben"), search).await;
        assert!(!others.contains(&"Burnside Okapi".to_owned()));
    }
    assert_eq!(names_found(&rider, json!({ "query": "burnside" })).await, ["Burnside Skatepark"]);

    let by_id = json!({ "id": added["spotId"] });
    let shown = &rider.call("get_spot", by_id.clone()).await["spot"];
    assert_eq!([&shown["private"], &shown["webUrl"]], [&json!(true), &Value::Null]);
    server.rider("ben").fail("not_found", "get_spot", by_id).await;
    undo(&rider, &added).await;
    assert_eq!(names_found(&rider, json!({ "saved": true })).await, [""; 0]);
}

async fn sessions_and_landings_use_an_own_spot_and_keep_its_name_when_it_goes(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let spot = json!({ "name": "Library Ledge", "latitude": 39.74, "longitude": -104.99 });
    let added = rider.call("add_spot", spot).await;
    assert_eq!(added["location"], "Denver, Colorado, United States");
    let id = added["spotId"].as_str().unwrap();

    create(&rider, "A", &["Wobble", "Spin", "Open"]).await;
    let tricks = json!([{ "name": "Wobble", "landed": 1 }]);
    let session = json!({ "date": "2026-03-01", "spot": "library ledge", "tricks": tricks });
    assert_eq!(rider.call("log_session", session).await["spotId"], id);
    update(&rider, "Spin", json!({ "landed_on": "2026-02-01", "spot_id": id })).await;
    let practice = json!({ "trick_name": "Open", "spot_id": id });
    rider.fail("invalid_argument", "update_trick_status", practice).await;
    create(&rider, "B", &["Wobble", "Spin"]).await;
    assert!(
        rider
            .call("save_spot", json!({ "spot_id": "library ledge" }))
            .await
            .get("changeId")
            .is_none()
    );

    let there = rider.call("tricks_at_spot", json!({ "spot_name": "Library Ledge" })).await;
    assert_eq!(column(&there["myTricks"], "name"), ["Wobble", "Spin"]);
    for collection in ["tricks", "tricklists", "spotlists", "spots"] {
        assert!(!format!("{:?}", world.documents(collection).await).contains(id), "{collection}");
    }

    let removal = rider.call("save_spot", json!({ "spot_id": id, "saved": false })).await;
    assert_eq!(world.documents("mcp_spots").await, []);
    let found = rider.call("get_sessions", json!({ "spot": "Library Ledge" })).await;
    assert_eq!(column(&found["results"], "spot"), ["Library Ledge"]);
    assert_eq!(landings(&rider).await[1], "Spin 2026-02-01 at Library Ledge");
    undo(&rider, &removal).await;
    assert_eq!(names_found(&rider, json!({ "saved": true })).await, ["Library Ledge"]);
}

async fn a_spot_with_no_place_that_we_know_is_refused(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for (code, mut spot) in [
        ("invalid_argument", json!({})),
        ("invalid_argument", json!({ "latitude": 45 })),
        ("invalid_argument", json!({ "latitude": 91, "longitude": 5 })),
        ("invalid_argument", json!({ "latitude": 0, "longitude": 0 })),
        ("not_found", json!({ "near": "Qwxzv" })),
        ("not_found", json!({ "near": "me" })),
    ] {
        spot["name"] = "Ledge".into();
        rider.fail(code, "add_spot", spot).await;
    }
    assert_eq!(world.documents("mcp_spots").await, []);

    rider.call("remember_user_info", json!({ "home": "Bangor, Maine" })).await;
    for (near, town) in [("me", "Bangor"), ("Portland", "Portland")] {
        let added = rider.call("add_spot", json!({ "name": "Ledge", "near": near })).await;
        assert_eq!(added["location"], format!("{town}, Maine, United States"));
    }
}
