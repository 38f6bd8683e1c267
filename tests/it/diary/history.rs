//! A landing belongs to the rider and the trick, whatever becomes of the rows.

use bson::{DateTime, doc};

use super::*;

on_both_stores!(
    a_first_landing_keeps_its_date_and_place_whatever_follows,
    a_move_in_either_order_keeps_the_note_and_the_clip,
    one_call_moves_tricks_with_their_status_and_can_be_undone,
    to_do_is_a_correction_here_and_in_the_app,
    a_named_list_changes_alone_and_a_given_status_wins,
    a_note_needs_no_status_and_the_reply_has_what_it_replaced,
    an_old_landing_is_not_this_months_progress,
    ticks_of_the_app_and_of_format_1_are_read_at_once_and_copied_at_the_next_write,
);

async fn a_first_landing_keeps_its_date_and_place_whatever_follows(world: &World) {
    let (docks, quarry) = (put_spot(world, "Docks").await, put_spot(world, "Quarry").await);
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    let landing = |date, spot| json!({ "status": "Complete", "landed_on": date, "spot_id": spot });
    update(&rider, "Wobble", landing("2026-03-01", &docks)).await;
    let first = ["Wobble 2026-03-01 at Docks"];

    let later = update(&rider, "Wobble", landing("2026-05-01", &quarry)).await;
    assert_message_has(&later, "keeps its first landing (2026-03-01)");
    assert_eq!(log(&rider, "2026-06-01", "Wobble", 5).await["firstLandings"], json!([]));
    for status in ["Learning", "Complete"] {
        update(&rider, "Wobble", json!({ "status": status })).await;
        assert_eq!(landings(&rider).await, first);
    }
    rider.call("delete_tricklist", json!({ "list_name": "A" })).await;
    assert_eq!(landings(&rider).await, first);
    for (spot, date) in [("Docks", "2026-03-01"), ("Quarry", "2026-05-01")] {
        let there = rider.call("tricks_at_spot", json!({ "spot_name": spot })).await;
        assert_eq!(column(&there["myTricks"], "landedOn"), [date]);
    }

    // With no status, a date is a correction, and it needs no list.
    let corrected = update(&rider, "wobble", json!({ "landed_on": "2026-04-01" })).await;
    assert_eq!(corrected["previous"]["landedOn"], "2026-03-01");
    assert_eq!(landings(&rider).await, ["Wobble 2026-04-01 at Docks"]);
    assert_eq!(log(&rider, "2026-01-01", "Wobble", 1).await["firstLandings"], json!(["Wobble"]));
    assert_eq!(landings(&rider).await, ["Wobble 2026-01-01"]);
}

async fn a_move_in_either_order_keeps_the_note_and_the_clip(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    let details =
        json!({ "landed_on": "2026-03-01", "notes": "Lean", "clip_url": "https://a.example/" });
    update(&rider, "Wobble", details).await;
    let remove_from = async |list| {
        rider
            .call("update_tricklist", json!({ "list_name": list, "remove_tricks": ["Wobble"] }))
            .await
    };
    let row_on = async |list| {
        let lists = rider.call("get_user_tricklists", json!({ "list_name": list })).await;
        ["landedAt", "notes", "clipUrl"].map(|field| lists["lists"][0]["tricks"][0][field].clone())
    };
    let whole = ["2026-03-01T12:00:00Z", "Lean", "https://a.example/"];

    remove_from("A").await;
    let public = json!({ "title": "Shown", "is_public": true, "tricks": ["Wobble"] });
    rider.call("create_tricklist", public).await;
    assert_eq!(row_on("Shown").await, [whole[0].into(), Value::Null, Value::Null]);
    create(&rider, "B", &["Wobble"]).await;
    assert_eq!(row_on("B").await, whole);

    create(&rider, "C", &["Wobble"]).await;
    rider.call("delete_tricklist", json!({ "list_name": "B" })).await;
    assert_eq!(row_on("C").await, whole);
}

async fn one_call_moves_tricks_with_their_status_and_can_be_undone(world: &World) {
    put_spot(world, "Docks Skatepark").await;
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble", "Spin", "Stays"]).await;
    create(&rider, "B", &[]).await;
    update(&rider, "Wobble", json!({ "landed_on": "2026-03-01", "spot_id": "docks" })).await;
    update(&rider, "Spin", json!({ "status": "Learning", "notes": "Lean" })).await;
    let before = rider.call("get_user_tricklists", json!({})).await;

    let to =
        |list| json!({ "list_name": "A", "remove_tricks": ["spin", "wobble"], "move_to": list });
    rider.fail("not_found", "update_tricklist", to("C")).await;
    rider.fail("invalid_argument", "update_tricklist", to("a")).await;
    let moved = rider.call("update_tricklist", to("B")).await;
    assert_eq!(rider.book().await, ["A: Stays", "B: Wobble (Complete), Spin (Learning)"]);
    let lists = rider.call("get_user_tricklists", json!({})).await;
    assert_eq!(column(&lists["lists"][1]["tricks"], "notes"), ["", "Lean"]);
    assert_eq!(landings(&rider).await, ["Wobble 2026-03-01 at Docks Skatepark"]);

    undo(&rider, &moved).await;
    assert_eq!(rider.call("get_user_tricklists", json!({})).await, before);
}

async fn to_do_is_a_correction_here_and_in_the_app(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let names = ["Here", "In app", "Shown", "App only"];
    let list = create(&rider, "A", &names).await;
    world.set("tricks", row_id(&list, 3), doc! { "checked": "Complete" }).await;
    for name in &names[..3] {
        update(&rider, name, json!({ "status": "Complete", "landed_on": "2026-01-01" })).await;
    }
    log(&rider, "2026-02-02", "Shown", 1).await;

    let withdrawal = update(&rider, "Here", json!({ "status": "To Do" })).await;
    assert_message_has(&withdrawal, "no longer counts");
    assert_message_has(&update(&rider, "Shown", json!({ "status": "To Do" })).await, "session");
    for position in [1, 3] {
        world.set("tricks", row_id(&list, position), doc! { "checked": "To Do" }).await;
    }
    assert_eq!(landings(&rider).await, ["Shown 2026-02-02"]);

    // The correction outlasts the row on which it was made.
    undo(&rider, &withdrawal).await;
    rider.call("delete_tricklist", json!({ "list_name": "A" })).await;
    create(&rider, "B", &names).await;
    assert_eq!(rider.book().await, ["B: Here (Complete), In app, Shown (Complete), App only"]);
}

async fn a_named_list_changes_alone_and_a_given_status_wins(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble", "Spin"]).await;
    create(&rider, "B", &["Wobble"]).await;
    update(&rider, "Wobble", json!({ "status": "Complete", "list_name": "B" })).await;
    rider.call("add_trick_to_list", json!({ "trick_name": "Wobble", "status": "To Do" })).await;
    let spin = json!({ "trick_name": "Spin", "status": "Complete" });
    assert_message_has(&rider.call("add_trick_to_list", spin).await, "other lists");
    let expected = [
        "A: Wobble, Spin (Complete)",
        "B: Wobble (Complete)",
        "My Tricks: Wobble, Spin (Complete)",
    ];
    assert_eq!(rider.book().await, expected);
    assert_eq!(landings(&rider).await.len(), 2);

    let reset =
        update(&rider, "Spin", json!({ "status": "To Do", "list_name": "My Tricks" })).await;
    assert_message_has(&reset, "Complete on another");
    assert_eq!(landings(&rider).await.len(), 2);
}

async fn a_note_needs_no_status_and_the_reply_has_what_it_replaced(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Wobble"]).await;
    update(&rider, "Wobble", json!({ "landed_on": "2026-03-01" })).await;
    let first =
        update(&rider, "Wobble", json!({ "notes": "One", "clip_url": "http://a.example" })).await;
    assert!(first.get("previous").is_none());

    let second = update(&rider, "Wobble", json!({ "notes": "Two", "clear": ["clip"] })).await;
    assert_eq!(second["previous"], json!({ "notes": "One", "clipUrl": "http://a.example" }));
    assert_message_has(&second, "Replaced its notes");
    assert_eq!(second["newStatus"], "Complete");
    assert_eq!(landings(&rider).await, ["Wobble 2026-03-01"]);
    let not_a_link = json!({ "trick_name": "Wobble", "clip_url": "on my phone" });
    rider.fail("invalid_argument", "update_trick_status", not_a_link).await;
}

async fn an_old_landing_is_not_this_months_progress(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    create(&rider, "A", &["Year", "Month", "Long ago"]).await;
    for (name, date) in
        [("Year", json!(2019)), ("Month", json!("2019-06")), ("Long ago", json!("Earlier"))]
    {
        update(&rider, name, json!({ "status": "Complete", "landed_on": date })).await;
    }
    assert_eq!(log(&rider, "2026-03-01", "Long ago", 9).await["firstLandings"], json!([]));
    assert_eq!(landings(&rider).await, ["Month 2019-06", "Year 2019", "Long ago earlier"]);

    for (period, expected) in [
        (json!({ "from": "2026-01-01" }), vec![]),
        (json!({ "from": "2019-06-01", "to": "2019-06-30" }), vec!["Month"]),
        (json!({ "from": "2019-01-01", "to": "2019-12-31" }), vec!["Month", "Year"]),
    ] {
        assert_eq!(column(&rider.call("get_progress", period).await["landed"], "name"), expected);
    }
}

async fn ticks_of_the_app_and_of_format_1_are_read_at_once_and_copied_at_the_next_write(
    world: &World,
) {
    let docks = put_spot(world, "Docks").await;
    let server = world.server().await;
    for (name, tool, arguments) in [
        ("ana", "add_trick_to_list", json!({ "trick_name": "Ticked" })),
        ("ben", "log_session", json!({ "tricks": [{ "name": "Ticked", "landed": 1 }] })),
        ("cy", "remember_user_info", json!({ "stance": "goofy" })),
    ] {
        let owner = doc! { "$ref": "users", "$id": name };
        let list = world.put("tricklists", doc! { "name": "Old", "user": owner }).await;
        let date = DateTime::parse_rfc3339_str("2026-06-01T08:00:00Z").unwrap();
        let mut dated = doc! { "name": "Dated", "checked": "Complete", "landedAt": date };
        dated.extend(doc! { "list_id": &list, "spotId": &docks });
        world.put("tricks", dated).await;
        world.put("tricks", doc! { "list_id": &list, "name": "Ticked", "checked": true }).await;

        let rider = server.rider(name);
        let expected = ["Dated 2026-06-01 at Docks", "Ticked undated"];
        let history_before = world.documents("mcp_trick_history").await;
        assert_eq!(landings(&rider).await, expected);
        assert_eq!(world.documents("mcp_trick_history").await, history_before);

        rider.call(tool, arguments).await;
        world.delete("tricklists", &list).await;
        assert_eq!(landings(&rider).await, expected, "{tool}");
    }
    assert_eq!(server.rider("ana").book().await, ["My Tricks: Ticked (Complete)"]);
}
