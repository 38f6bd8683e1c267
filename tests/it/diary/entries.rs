//! A pasted list, with its statuses, dates and notes, is one call.

use super::*;

on_both_stores!(
    a_list_of_120_rows_goes_in_whole_and_can_be_undone,
    one_bad_entry_is_named_and_none_is_added,
);

async fn a_list_of_120_rows_goes_in_whole_and_can_be_undone(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let mut entries = vec![
        json!({ "name": "kickflip", "landed_on": "2024-05", "notes": "Flick" }),
        json!({ "name": "tre flip", "status": "landed" }),
        json!({ "name": "Manual", "status": "Learning", "landed_on": 2019 }),
        json!({ "name": "heelflp", "status": "Learning", "landed_on": null, "notes": "" }),
    ];
    entries.extend((4..120).map(|number| json!({ "name": format!("Line {number}") })));
    let list = rider.call("create_tricklist", json!({ "title": "All", "entries": entries })).await;

    assert!(list.get("clipped").is_none());
    let statuses = column(&list["tricks"], "status");
    assert_eq!(statuses[..5], ["Complete", "Complete", "Learning", "Learning", "To Do"]);
    assert_eq!([statuses.len(), column(&list["unlinked"], "name").len()], [120, 117]);
    assert_eq!(list["unlinked"][0]["candidates"][0]["name"], "Heelflip");
    assert_eq!(landings(&rider).await, ["Kickflip 2024-05", "Manual 2019", "360 Flip undated"]);
    let row = &rider.call("get_user_tricklists", json!({})).await["lists"][0]["tricks"][0];
    assert_eq!([&row["landedOn"], &row["notes"]], ["2024-05", "Flick"]);

    let again =
        rider.call("add_trick_to_list", json!({ "list_name": "All", "entries": entries })).await;
    assert_eq!(again["created"], false);
    undo(&rider, &list).await;
    assert_eq!(landings(&rider).await, [""; 0]);
}

async fn one_bad_entry_is_named_and_none_is_added(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for (entry, cause) in [
        (json!({ "name": "B", "status": "maybe" }), "entries[1].status"),
        (json!({ "name": "B", "landed_on": "last June" }), "entries[1].landed_on"),
        (json!({ "name": "B", "landed_on": "2999" }), "future"),
        (json!({ "name": "B", "status": "To Do", "landed_on": "2020" }), "\"B\""),
        (json!({ "name": " " }), "entries[1].name"),
    ] {
        let arguments = json!({ "entries": [{ "name": "A" }, entry] });
        let error = rider.fail("invalid_argument", "add_trick_to_list", arguments).await;
        assert!(error["error"].as_str().unwrap().contains(cause), "{error}");
    }
    rider.fail("limit_exceeded", "add_trick_to_list", json!({ "entries": vec!["A"; 201] })).await;
    assert_eq!(rider.book().await, [""; 0]);
}
