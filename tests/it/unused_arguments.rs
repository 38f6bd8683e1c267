//! Hosts and models fill the arguments that they do not use with `""`, `null`, `[]` or 0. Those
//! mean nothing, so removing something takes an argument of its own.

use bson::doc;

use crate::support::*;

on_both_stores!(a_blank_keeps_a_note_and_clear_removes_it_with_the_spot_and_the_clip);

async fn a_blank_keeps_a_note_and_clear_removes_it_with_the_spot_and_the_clip(world: &World) {
    let spot = world.put("spots", doc! { "name": "Ledge", "approvalStatus": "approved" }).await;
    let server = world.server().await;
    let rider = server.rider("ana");
    let update = async |mut arguments: Value| {
        arguments["trick_name"] = "Wobble".into();
        rider.attempt("update_trick_status", &arguments).await.unwrap()
    };
    for title in ["A", "B"] {
        let list = json!({ "title": title, "tricks": ["Wobble"] });
        let created = rider.call("create_tricklist", list).await;
        let row = created["tricks"][0]["id"].as_str().unwrap();
        world.set("tricks", row, doc! { "notes": "From the app", "videoUrl": "clip.mp4" }).await;
    }
    update(json!({ "status": "Complete", "notes": "Knee", "spot_id": spot })).await.unwrap();
    let before = world.documents("tricks").await;

    for blank in [json!(""), Value::Null] {
        let same = json!({ "status": "Complete", "notes": blank, "spot_id": blank, "clear": [] });
        let unchanged = update(same).await.unwrap();
        assert!(unchanged["message"].as_str().unwrap().contains("pass clear"), "{unchanged}");
        let refused = update(json!({ "notes": blank })).await.unwrap_err();
        assert!(refused["error"].as_str().unwrap().contains("pass clear"), "{refused}");
    }
    for both in [
        json!({ "notes": "New", "clear": ["notes"] }),
        json!({ "spot_id": spot, "clear": ["spot"] }),
    ] {
        assert_eq!(update(both).await.unwrap_err()["code"], "invalid_argument");
    }
    assert_eq!(world.documents("tricks").await, before);

    let mut changes = Vec::new();
    let mut fields_left = vec!["landedAt", "videoUrl", "spotId", "notes"];
    for detail in ["notes", "spot", "clip"] {
        let cleared = update(json!({ "clear": [detail] })).await.unwrap();
        assert_eq!(cleared["newStatus"], "Complete");
        changes.push(cleared["changeId"].clone());

        let removed_field = fields_left.pop().unwrap();
        for row in world.documents("tricks").await {
            assert!(!row.contains_key(removed_field), "{row}");
            assert!(fields_left.iter().all(|field| row.contains_key(field)), "{row}");
        }
    }
    assert!(update(json!({ "clear": "notes" })).await.unwrap().get("changeId").is_none());

    for change in changes.iter().rev() {
        rider.call("undo_change", json!({ "change_id": change })).await;
    }
    assert_eq!(world.documents("tricks").await, before);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn zero_in_every_number_of_a_tool_is_the_same_as_no_numbers() {
    let world = World::untouched();
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("add_trick_to_list", json!({ "trick_name": "Kickflip" })).await;
    rider.call("remember_user_info", json!({ "fact": "Fears rails" })).await;

    let mut checked = Vec::new();
    for tool in rider.tools().await.iter().filter(|it| it["annotations"]["readOnlyHint"] == true) {
        let name = tool["name"].as_str().unwrap();
        let without = match name {
            "search_spots" => json!({ "query": "burnside" }),
            "tricks_at_spot" => json!({ "spot_name": "burnside" }),
            "learning_path" => json!({ "target_trick": "tre flip" }),
            "similar_tricks" | "films_featuring_trick" => json!({ "trick_name": "kickflip" }),
            "lookup_boardsport_knowledge" => json!({ "sport": "surf" }),
            _ => json!({}),
        };
        let mut with_zeros = without.clone();
        for (argument, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            if schema["type"] == "integer" || schema["type"] == "number" {
                with_zeros[argument] = 0.into();
            }
        }
        if with_zeros != without {
            assert_eq!(rider.call(name, with_zeros).await, rider.call(name, without).await);
            checked.push(name.to_owned());
        }
    }
    assert!(checked.len() > 10, "{checked:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_point_on_the_equator_is_a_point_even_with_a_radius_of_zero() {
    let world = World::sqlite().await;
    let spot =
        doc! { "name": "Line", "approvalStatus": "approved", "latitude": 0, "longitude": 33 };
    world.put("spots", spot).await;
    let server = world.server().await;

    let search = json!({ "latitude": 0, "longitude": 32, "radius_km": "0" });
    let found = server.nobody().call("search_spots", search).await;
    assert_eq!(found["results"][0]["distanceKm"], 111.2);

    let nowhere = json!({ "latitude": 0, "longitude": 0, "radius_km": 50 });
    server.nobody().fail("invalid_argument", "search_spots", nowhere).await;
}
