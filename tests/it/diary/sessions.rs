//! Logging, replacing, deleting and undoing sessions, and what each does to the rider's lists.

use super::*;

on_both_stores!(
    one_call_logs_a_session_and_the_same_call_again_adds_nothing,
    a_bad_session_is_refused_by_name_and_changes_nothing,
    what_a_session_caused_goes_with_it_unless_another_shows_it_too,
    a_session_is_replaced_whole_and_that_can_be_undone,
    a_row_with_no_sport_follows_a_session_whose_sport_is_corrected,
    a_row_with_no_sport_follows_another_sports_landing_when_its_own_goes,
    an_undo_of_a_list_edit_keeps_a_later_sessions_tick,
    a_place_is_linked_only_when_it_leaves_no_doubt,
    today_is_the_day_in_the_riders_zone,
);

async fn one_call_logs_a_session_and_the_same_call_again_adds_nothing(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    create(&rider, "Street", &["Kickflip", "Heelflip"]).await;
    let session = json!({
        "date": "2026-03-03", "spot": "Burnside", "minutes": "90", "notes": "Windy",
        "tricks": [
            { "name": "kick flip", "landed": 3, "attempts": 20, "clip_url": "https://example.com/1" },
            { "name": "heelflip", "landed": 0, "attempts": 5, "obstacle": "hip" },
            "Ollie",
        ],
    });
    let logged = rider.call("log_session", session.clone()).await;
    assert_eq!(
        [&logged["created"], &logged["firstLandings"]],
        [&json!(true), &json!(["Kickflip"])]
    );
    assert_message_has(&logged, "Ticked on Street");
    assert_eq!(rider.book().await, ["Street: Kickflip (Complete), Heelflip"]);
    assert_eq!(landings(&rider).await, ["Kickflip 2026-03-03 at Burnside Skatepark"]);

    let again = rider.call("log_session", session).await;
    assert_eq!([&again["sessionId"], &again["created"]], [&logged["sessionId"], &json!(false)]);
    assert!(again.get("changeId").is_none());

    let expected = json!([{
        "id": logged["sessionId"], "date": "2026-03-03", "sport": "skateboarding",
        "spot": "Burnside Skatepark", "spotId": logged["spotId"], "minutes": 90, "notes": "Windy",
        "tricks": [
            { "name": "Kickflip", "landed": 3, "attempts": 20, "clipUrl": "https://example.com/1" },
            { "name": "Heelflip", "landed": 0, "attempts": 5, "obstacle": "hip" },
            { "name": "Ollie", "landed": null, "attempts": null },
        ],
    }]);
    assert_eq!(rider.call("get_sessions", json!({})).await["results"], expected);
    let there = rider.call("tricks_at_spot", json!({ "spot_name": "burnside" })).await;
    assert_eq!(column(&there["myTricks"], "name"), ["Kickflip"]);
    let riding = &rider.call("get_progress", json!({ "from": "2026-03-01" })).await["riding"];
    assert_eq!(riding, &json!({ "sessions": 1, "days": 1, "minutes": 90 }));
    let path = rider.call("learning_path", json!({ "target_trick": "Kickflip" })).await;
    assert_eq!(path["next"], Value::Null);
}

async fn a_bad_session_is_refused_by_name_and_changes_nothing(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let unknown = "0123456789abcdef01234567";
    let with_trick = |trick: Value| json!({ "tricks": ["Fine", trick] });
    for (code, arguments, cause) in [
        ("invalid_argument", json!({ "date": "2999-01-01" }), "future"),
        ("invalid_argument", json!({ "date": "Tuesday" }), "date"),
        ("invalid_argument", json!({ "minutes": 1_441 }), "minutes"),
        ("invalid_argument", json!({ "replaces": unknown }), "delete_session"),
        ("invalid_argument", with_trick(json!({ "landed": 1 })), "tricks[1].name"),
        ("invalid_argument", with_trick(json!({ "name": "A", "landed": -1 })), "tricks[1].landed"),
        ("invalid_argument", with_trick(json!({ "name": "A", "tries": 1 })), "attempts"),
        ("invalid_argument", with_trick(json!({ "name": "A", "landed": 2, "attempts": 1 })), "[1]"),
        (
            "invalid_argument",
            with_trick(json!({ "name": "A", "clip_url": "javascript:1" })),
            "http",
        ),
        ("limit_exceeded", json!({ "tricks": vec!["A"; 101] }), "tricks"),
        ("not_found", json!({ "minutes": 5, "replaces": unknown }), "get_sessions"),
        ("not_found", json!({ "spot": unknown }), "spot"),
    ] {
        let error = rider.fail(code, "log_session", arguments).await;
        assert!(error["error"].as_str().unwrap().contains(cause), "{error}");
    }
    rider.fail("not_found", "delete_session", json!({ "session_id": unknown })).await;
    assert_eq!(world.documents("mcp_sessions").await, []);
}

async fn what_a_session_caused_goes_with_it_unless_another_shows_it_too(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    update(&rider, "Wobble", json!({ "status": "Learning" })).await;
    let first = log(&rider, "2026-03-01", "Wobble", 1).await;
    let second = log(&rider, "2026-04-01", "wobble", 2).await;
    assert_eq!(second["firstLandings"], json!([]));
    assert_message_has(&create(&rider, "B", &["Wobble"]).await, "Landed before");

    undo(&rider, &first).await;
    assert_eq!(rider.book().await, ["A: Wobble (Complete)", "B: Wobble (Complete)"]);
    assert_eq!(landings(&rider).await, ["Wobble 2026-04-01"]);
    let lists = rider.call("get_user_tricklists", json!({})).await;
    assert_eq!(lists["lists"][0]["tricks"][0]["landedAt"], "2026-04-01T12:00:00Z");

    let deletion = rider.call("delete_session", json!({ "session_id": second["sessionId"] })).await;
    assert_eq!(deletion["withdrawnLandings"], json!(["Wobble"]));
    assert_eq!(rider.book().await, ["A: Wobble (Learning)", "B: Wobble"]);
    for collection in ["mcp_sessions", "mcp_diary_index", "mcp_trick_history"] {
        assert_eq!(world.documents(collection).await, [], "{collection}");
    }

    undo(&rider, &deletion).await;
    assert_eq!(rider.book().await, ["A: Wobble (Complete)", "B: Wobble (Complete)"]);
    // A tick that the rider has made by hand is their own.
    update(&rider, "Wobble", json!({ "status": "Complete", "list_name": "A" })).await;
    rider.call("delete_session", json!({ "session_id": second["sessionId"] })).await;
    assert_eq!(rider.book().await[0], "A: Wobble (Complete)");
    assert_eq!(landings(&rider).await.len(), 1);
}

async fn a_session_is_replaced_whole_and_that_can_be_undone(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble", "Spin"]).await;
    let wrong =
        json!({ "date": "2026-03-01", "minutes": 30, "tricks": { "name": "Wobble", "landed": 1 } });
    let wrong = rider.call("log_session", wrong).await;

    let right =
        json!({ "replaces": wrong["sessionId"], "tricks": [{ "name": "Spin", "landed": 1 }] });
    let replacement = rider.call("log_session", right.clone()).await;
    assert_message_has(&replacement, "minutes did not carry over");
    assert_eq!(rider.book().await, ["A: Wobble, Spin (Complete)"]);
    assert_eq!(landings(&rider).await, ["Spin 2026-03-01"]);

    let mut retry = right;
    retry["date"] = "2026-03-01".into();
    assert_eq!(rider.call("log_session", retry).await["created"], false);
    assert_eq!(rider.call("get_sessions", json!({})).await["total"], 1);

    undo(&rider, &replacement).await;
    assert_eq!(rider.book().await, ["A: Wobble (Complete), Spin"]);
    assert_eq!(rider.call("get_sessions", json!({})).await["results"][0]["id"], wrong["sessionId"]);
}

async fn an_undo_of_a_list_edit_keeps_a_later_sessions_tick(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    let tick = update(&rider, "Wobble", json!({ "status": "Complete", "landed_on": "2025" })).await;
    create(&rider, "B", &["Spin"]).await;
    let deletion = rider.call("delete_tricklist", json!({ "list_name": "B" })).await;
    log(&rider, "2026-03-01", "Wobble", 1).await;
    let spin = log(&rider, "2026-03-02", "Spin", 1).await;

    undo(&rider, &tick).await;
    undo(&rider, &deletion).await;
    assert_eq!(rider.book().await, ["A: Wobble (Complete)", "B: Spin (Complete)"]);
    assert_eq!(landings(&rider).await, ["Spin 2026-03-02", "Wobble 2026-03-01"]);

    // A row that comes back after its session has gone comes back unticked.
    let deletion = rider.call("delete_tricklist", json!({ "list_name": "B" })).await;
    undo(&rider, &spin).await;
    undo(&rider, &deletion).await;
    assert_eq!(rider.book().await, ["A: Wobble (Complete)", "B: Spin"]);
}

async fn a_place_is_linked_only_when_it_leaves_no_doubt(world: &World) {
    let harbour = put_spot(world, "Harbour Skatepark").await;
    let riverside = put_spot(world, "Riverside Park").await;
    put_spot(world, "Riverside Park").await;
    put_spot(world, "Old Garage Ledges").await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let log_at = async |spot: &str| rider.call("log_session", json!({ "spot": spot })).await;

    assert_eq!(log_at("the harbour").await["spotId"], harbour);
    for words in ["garage", "Harbor", "the park"] {
        let logged = log_at(words).await;
        assert_eq!([&logged["spot"], &logged["spotId"]], [&json!(words), &Value::Null]);
    }
    assert_eq!(column(&log_at("Riverside Park").await["spotCandidates"], "name").len(), 2);
    log_at(&riverside).await;
    assert_eq!(log_at("riverside").await["spotId"], riverside);

    for (spot, total) in [("Garage", 1), ("harbour", 1), ("Riverside Park", 2), ("Zzz", 0)] {
        assert_eq!(rider.call("get_sessions", json!({ "spot": spot })).await["total"], total);
    }
    let typo = rider.fail("not_found", "get_sessions", json!({ "spot": "garadge" })).await;
    assert_eq!(typo["candidates"][0]["name"], "garage");
}

async fn today_is_the_day_in_the_riders_zone(world: &World) {
    let server = world.server().await;
    // These are 25 hours apart, so they never have the same date.
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        let rider = server.rider(zone);
        rider.call("remember_user_info", json!({ "timezone": zone })).await;
        let today = || json!(jiff::Timestamp::now().in_tz(zone).unwrap().date().to_string());
        let before = today();
        let logged = rider.call("log_session", json!({ "minutes": 5 })).await;
        assert!([before, today()].contains(&logged["date"]), "{logged}");
    }
}

async fn a_row_with_no_sport_follows_a_session_whose_sport_is_corrected(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    let mut session = json!({ "sport": "bmx", "tricks": [{ "name": "Wobble", "landed": 1 }] });
    session["replaces"] = rider.call("log_session", session.clone()).await["sessionId"].take();
    session["sport"] = "scooter".into();

    let corrected = rider.call("log_session", session).await;
    assert_eq!(corrected["firstLandings"], json!(["Wobble"]));
    assert_eq!(rider.book().await, ["A: Wobble (Complete)"]);
    let progress = rider.call("get_progress", json!({})).await;
    assert_eq!(column(&progress["landed"], "sport"), ["scooter"]);
}

async fn a_row_with_no_sport_follows_another_sports_landing_when_its_own_goes(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    let mut ids = Vec::new();
    for (date, sport) in [("2026-01-01", "bmx"), ("2026-03-01", "mtb"), ("2026-02-01", "scooter")] {
        let tricks = json!([{ "name": "Wobble", "landed": 1 }]);
        let session = json!({ "date": date, "sport": sport, "tricks": tricks });
        ids.push(rider.call("log_session", session).await["sessionId"].take());
    }

    for (id, next_date) in ids.iter().zip(["2026-03-01T12:00:00Z", "2026-02-01T12:00:00Z"]) {
        rider.call("delete_session", json!({ "session_id": id })).await;
        let row = &world.documents("tricks").await[0];
        assert_eq!(
            row.get_datetime("landedAt").unwrap().try_to_rfc3339_string().unwrap(),
            next_date
        );
    }
}
