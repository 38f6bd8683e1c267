//! A rider's totals limit only the writes that add to them.

use super::*;

on_both_stores!(
    past_6000_tricks_none_is_added_and_all_else_works,
    past_1250_kb_of_notes_none_grows_and_any_can_shrink,
    past_360_kb_of_names_no_trick_is_added,
    past_420_kb_of_names_in_the_history_no_landing_is_added,
    a_students_landings_are_not_taken_into_a_full_history,
    a_removal_says_which_notes_a_full_history_could_not_keep,
    only_250_kb_of_notes_wait_for_another_list,
    past_6500_names_on_lists_and_in_the_history_only_known_ones_are_added,
    past_100_kb_of_text_in_own_spots_none_is_added,
    past_180_kb_of_names_a_diary_takes_no_new_one,
    past_500_kb_of_facts_none_is_added_and_any_can_be_shortened,
);

/// Makes the call until it gets an answer that is not a time-out, which a busy machine can cause.
async fn settled_code(rider: &Client, tool: &str, arguments: Value) -> Value {
    eventually(tool, async || match rider.attempt(tool, &arguments).await? {
        Ok(_) => Some("ok".into()),
        Err(error) if error["code"] == "unavailable" || error["code"] == "outcome_unknown" => None,
        Err(error) => Some(error["code"].clone()),
    })
    .await
}

async fn past_6000_tricks_none_is_added_and_all_else_works(world: &World) {
    for (title, count) in [("A", 2_000), ("B", 2_000), ("C", 1_999)] {
        let tricks = (0..count).map(|nth| doc! { "name": format!("{title} {nth}") });
        put_list(world, "ana", title, tricks.collect()).await;
    }
    let server = world.server().await;
    let rider = server.rider("ana");
    let add = |name| settled_code(&rider, "add_trick_to_list", json!({ "trick_name": name }));
    assert_eq!(
        [add("Last").await, add("More").await, add("last").await],
        ["ok", "limit_exceeded", "ok"]
    );

    put_list(world, "ana", "From the app", vec![doc! { "name": "Extra" }]).await;
    let landing = json!({ "trick_name": "Extra", "status": "Complete" });
    rider.call_until_settled("update_trick_status", &landing).await;
    let progress = rider.call_until_settled("get_progress", &json!({})).await;
    assert_eq!([&progress["totals"]["tricks"], &progress["totals"]["landed"]], [6_001, 1]);

    // Or else deleting, filling up and undoing would go round the limit without end.
    let deletion = json!({ "list_name": "From the app", "idempotency_key": "k" });
    let deleted = rider.call_until_settled("delete_tricklist", &deletion).await;
    let undo = json!({ "change_id": deleted["changeId"] });
    assert_eq!(settled_code(&rider, "undo_change", undo).await, "limit_exceeded");
}

async fn past_1250_kb_of_notes_none_grows_and_any_can_shrink(world: &World) {
    let full = |nth| doc! { "name": format!("T{nth}"), "notes": "🛹".repeat(2_000) };
    put_list(world, "ana", "Full", (0..157).map(full).collect()).await;
    put_list(world, "ana", "Other", vec![doc! { "name": "Bare" }]).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let update = |arguments| settled_code(&rider, "update_trick_status", arguments);

    let first_note = json!({ "list_name": "Other", "trick_name": "Bare", "notes": "Hi" });
    assert_eq!(update(first_note.clone()).await, "limit_exceeded");
    assert_eq!(update(json!({ "trick_name": "T0", "notes": "Short" })).await, "ok");
    assert_eq!(update(json!({ "trick_name": "T1", "clear": ["notes"] })).await, "ok");
    assert_eq!(update(first_note).await, "ok");
}

async fn past_360_kb_of_names_no_trick_is_added(world: &World) {
    // Each of these is 470 bytes long, which leaves room for 450 more.
    let long = |nth| doc! { "name": format!("{}{nth:06}", "🛹".repeat(116)) };
    put_list(world, "ana", "Long", (0..765).map(long).collect()).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let add = |name| settled_code(&rider, "add_trick_to_list", json!({ "trick_name": name }));
    assert_eq!(
        [add("🛹".repeat(113)).await, add("🛹".repeat(112)).await],
        ["limit_exceeded", "ok"]
    );
}

async fn past_420_kb_of_names_in_the_history_no_landing_is_added(world: &World) {
    let old = doc! { "rider": "ana", "kind": "landing", "name": "x".repeat(419_990) };
    world.put("mcp_trick_history", old).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let log = |name, landed| {
        let session = json!({ "tricks": [{ "name": name, "landed": landed }] });
        settled_code(&rider, "log_session", session)
    };
    assert_eq!(
        [log("Ten bytes!", 1).await, log("X", 1).await, log("X", 0).await],
        ["ok", "limit_exceeded", "ok"]
    );
}

async fn a_students_landings_are_not_taken_into_a_full_history(world: &World) {
    let old = doc! { "rider": "ana", "kind": "landing", "name": "x".repeat(420_000) };
    world.put("mcp_trick_history", old).await;
    put_list(world, "ana", "Mine", Vec::new()).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let entries = json!([{ "name": "Wobble", "status": "Complete" }]);
    let of_student = json!({ "title": "Hers", "person": "Mia", "entries": entries });
    assert_eq!(settled_code(&rider, "create_tricklist", of_student).await, "ok");

    for update in [
        json!({ "list_name": "Hers", "remove_tricks": ["Wobble"], "move_to": "Mine" }),
        json!({ "list_name": "Hers", "person": "me" }),
    ] {
        assert_eq!(settled_code(&rider, "update_tricklist", update).await, "limit_exceeded");
    }
}

async fn a_removal_says_which_notes_a_full_history_could_not_keep(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let noted = |name| json!({ "name": name, "status": "Complete", "notes": "Lean back" });
    let entries = json!([noted("Early"), noted("Wobble"), "Bare"]);
    rider.call("create_tricklist", json!({ "title": "Park", "entries": entries })).await;
    let removal = |name| json!({ "list_name": "Park", "remove_tricks": [name] });
    let kept = rider.call("update_tricklist", removal("Early")).await;
    assert_eq!(kept["message"], "Changed \"Park\": removed Early.");

    let old = doc! { "rider": "ana", "kind": "landing", "name": "x".repeat(420_000) };
    world.put("mcp_trick_history", old).await;
    for (tool, arguments) in [
        ("update_tricklist", removal("Wobble")),
        ("delete_tricklist", json!({ "list_name": "Park" })),
    ] {
        let removed = rider.call(tool, arguments).await;
        let message = removed["message"].as_str().unwrap();
        assert!(message.contains("the notes and clips of Wobble were not kept"), "{message}");

        rider.call("undo_change", json!({ "change_id": removed["changeId"] })).await;
        let lists = rider.call("get_user_tricklists", json!({})).await;
        assert!(lists.to_string().contains("Lean back"), "{lists}");
    }
}

async fn only_250_kb_of_notes_wait_for_another_list(world: &World) {
    let notes = "x".repeat(2_000);
    let landed = |nth| doc! { "name": format!("T{nth}"), "checked": "Complete", "notes": &notes };
    put_list(world, "ana", "Full", (0..126).map(landed).collect()).await;
    let server = world.server().await;
    let rider = server.rider("ana");

    let deletion = json!({ "list_name": "Full", "idempotency_key": "k" });
    let deleted = rider.call_until_settled("delete_tricklist", &deletion).await;
    let message = deleted["message"].as_str().unwrap();
    assert!(message.contains("the notes and clips of T125 were not kept"), "{message}");

    rider.call("add_trick_to_list", json!({ "trick_name": "T124" })).await;
    let lists = rider.call("get_user_tricklists", json!({})).await;
    assert!(lists.to_string().contains(&notes), "{lists}");
}

async fn past_6500_names_on_lists_and_in_the_history_only_known_ones_are_added(world: &World) {
    for nth in 0..1_000 {
        let landing = doc! { "rider": "ana", "kind": "landing", "name": format!("Old {nth}") };
        world.put("mcp_trick_history", landing).await;
    }
    let tricks = (0..5_498).map(|nth| doc! { "name": format!("Wish {nth}") });
    put_list(world, "ana", "Wishes", tricks.collect()).await;
    put_list(world, "ana", "Goals", vec![doc! { "name": "Listed" }]).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let add = |name| {
        let trick = json!({ "list_name": "Goals", "trick_name": name });
        settled_code(&rider, "add_trick_to_list", trick)
    };
    let log = |name| {
        settled_code(&rider, "log_session", json!({ "tricks": [{ "name": name, "landed": 1 }] }))
    };
    assert_eq!([add("Last").await, add("Old 7").await], ["ok", "ok"]);
    assert_eq!([add("More").await, log("More").await], ["limit_exceeded", "limit_exceeded"]);

    let removal =
        json!({ "list_name": "Goals", "remove_tricks": ["Last"], "idempotency_key": "k" });
    let removed = rider.call_until_settled("update_tricklist", &removal).await;
    assert_eq!(add("More").await, "ok");
    let undo = json!({ "change_id": removed["changeId"] });
    assert_eq!(settled_code(&rider, "undo_change", undo).await, "limit_exceeded");

    put_list(world, "ana", "From the app", vec![doc! { "name": "Extra" }]).await;
    assert_eq!(log("Extra").await, "ok");
}

async fn past_100_kb_of_text_in_own_spots_none_is_added(world: &World) {
    world
        .put("mcp_spots", doc! { "rider": "ana", "name": "Old", "notes": "x".repeat(99_987) })
        .await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let add = |name, notes| {
        let spot = json!({ "name": name, "notes": notes, "latitude": 45, "longitude": 5 });
        settled_code(&rider, "add_spot", spot)
    };
    assert_eq!(
        [add("Ledge", "Marble").await, add("Ledge", "Waxed").await],
        ["limit_exceeded", "ok"]
    );

    let removal = json!({ "spot_id": "Ledge", "saved": false, "idempotency_key": "k" });
    let removed = rider.call_until_settled("save_spot", &removal).await;
    assert_eq!(add("Rail", "Low").await, "ok");
    let undo = json!({ "change_id": removed["changeId"] });
    assert_eq!(settled_code(&rider, "undo_change", undo).await, "limit_exceeded");
}

async fn past_180_kb_of_names_a_diary_takes_no_new_one(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let log = |numbers: std::ops::Range<usize>| {
        // Each of these is 450 bytes long, so 400 fill the diary.
        let tried = |nth| json!({ "name": format!("{}{nth:06}", "🛹".repeat(111)), "attempts": 1 });
        settled_code(&rider, "log_session", json!({ "tricks": Vec::from_iter(numbers.map(tried)) }))
    };
    for start in (0..400).step_by(100) {
        assert_eq!(log(start..start + 100).await, "ok");
    }
    assert_eq!([log(400..401).await, log(0..1).await], ["limit_exceeded", "ok"]);
}

async fn past_500_kb_of_facts_none_is_added_and_any_can_be_shortened(world: &World) {
    let facts: Vec<_> = (0..252).map(|nth| numbered_text(nth, "🛹", 500)).collect();
    put_facts(world, "ana", &facts).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let remember = |arguments| settled_code(&rider, "remember_user_info", arguments);

    assert_eq!(remember(json!({ "fact": "New" })).await, "limit_exceeded");
    let known = rider.call("remember_user_info", json!({ "fact": facts[0] })).await;
    assert_eq!(remember(json!({ "fact": "Shorter", "replaces": known["factId"] })).await, "ok");
}
