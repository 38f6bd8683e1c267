//! Bad arguments and limits: a clear error that names the field, and nothing changed.

use bson::doc;

use crate::support::*;

on_both_stores!(a_riders_limits_hold_and_what_exists_is_still_given_back);

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_argument_of_every_tool_is_named_when_it_is_missing_blank_long_or_of_the_wrong_type()
{
    let world = World::sqlite().await;
    let server = world.server().await;
    let rider = server.rider("ana");
    for tool in rider.tools().await {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        let required: Vec<_> =
            schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();
        let plausible =
            |field: &str| schema["properties"][field]["enum"].get(0).cloned().unwrap_or("x".into());
        let valid: Value = required.iter().map(|field| (*field, plausible(field))).collect();
        for (field, property) in schema["properties"].as_object().unwrap() {
            let mut bad = vec![json!({ "$ne": null }), json!([[]]), json!("x".repeat(2_001))];
            if required.contains(&field.as_str()) {
                bad.extend([Value::Null, json!(""), json!(" \n")]);
            }
            bad.extend(
                property["maxLength"].as_u64().map(|most| json!("é".repeat(most as usize + 1))),
            );
            bad.extend(property["maximum"].as_f64().map(|most| json!(most + 1.0)));
            bad.extend(property["minimum"].as_f64().map(|least| json!(least - 1.0)));
            bad.extend(property.get("enum").map(|_| json!("neither")));
            bad.extend((property["type"] == "integer").then(|| json!(1.5)));
            for value in bad {
                let mut arguments = valid.clone();
                arguments[field] = value;
                let error = rider.fail("invalid_argument", name, arguments).await;
                assert!(
                    error["error"].as_str().unwrap().starts_with(field),
                    "{name} {field}: {error}"
                );
            }
        }
    }
    for collection in ["tricklists", "tricks", "spotlists", "companion_profiles", "mcp_receipts"] {
        assert_eq!(world.documents(collection).await, []);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn arguments_that_do_not_go_together_are_explained() {
    let world = World::sqlite().await;
    let server = world.server().await;
    let rider = server.rider("ana");
    for (tool, arguments, named) in [
        ("search_spots", json!({ "latitude": 1 }), "longitude"),
        ("search_spots", json!({ "radius_km": 1 }), "latitude"),
        ("search_spots", json!({ "cursor": "nonsense" }), "cursor"),
        ("search_events", json!({ "timezone": "Mars/Olympus" }), "timezone"),
        ("search_trickipedia", json!({ "sport": "surf", "category": "bmx" }), "category"),
        ("lookup_boardsport_knowledge", json!({ "topic": "gear" }), "sport"),
        ("add_trick_to_list", json!({}), "trick_name"),
        ("add_trick_to_list", json!({ "trick_names": "Ollie, Kickflip" }), "trick_names"),
        ("add_trick_to_list", json!({ "trick_names": ["Ollie", " "] }), "trick_names[1]"),
        ("update_trick_status", json!({ "status": "Complete" }), "trick_id"),
        (
            "update_trick_status",
            json!({ "trick_name": "x", "status": "To Do", "landed_on": "2026-01-01" }),
            "landed_on",
        ),
        ("update_tricklist", json!({ "list_name": "x" }), "title"),
        ("delete_tricklist", json!({}), "list_name"),
        ("get_progress", json!({ "from": "2026-02-30" }), "from"),
        ("get_progress", json!({ "from": "2026-02-02", "to": "2026-02-01" }), "from"),
        ("remember_user_info", json!({ "fact": " " }), "fact"),
        ("remember_user_info", json!({ "sports": ["chess"] }), "sports[0]"),
        ("remember_user_info", json!({ "count_interaction": true }), "idempotency_key"),
        ("forget_user_info", json!({}), "fact_id"),
        ("forget_user_info", json!({ "fact_id": "x", "everything": true }), "everything"),
    ] {
        let error = rider.fail("invalid_argument", tool, arguments).await;
        assert!(error["error"].as_str().unwrap().contains(named), "{tool}: {error}");
    }
    let long_key = rider.with("idempotency-key", &"k".repeat(256));
    long_key.fail("invalid_argument", "create_tricklist", json!({ "title": "x" })).await;
    rider
        .call(
            "create_tricklist",
            json!({ "title": "é".repeat(120), "idempotency_key": "k".repeat(255) }),
        )
        .await;
}

async fn a_riders_limits_hold_and_what_exists_is_still_given_back(world: &World) {
    let owner = doc! { "$ref": "users", "$id": "ana" };
    let embedded: Vec<_> = (0..1_999).map(|nth| doc! { "name": format!("T{nth}") }).collect();
    world.put("tricklists", doc! { "name": "Full", "user": &owner, "tricks": embedded }).await;
    for nth in 0..498 {
        world.put("tricklists", doc! { "name": format!("L{nth}"), "user": &owner }).await;
    }
    let facts: Vec<_> = (0..999).map(|nth| format!("Fact {nth}")).collect();
    let profile = doc! { "userId": "ana", "companionId": "69c15e55c7ebe2c6884f1267", "memory": { "knownFacts": facts } };
    world.put("companion_profiles", profile).await;
    let server = world.server().await;
    let rider = server.rider("ana");

    let too_many: Vec<_> = (0..101).map(|nth| format!("N{nth}")).collect();
    rider
        .fail("limit_exceeded", "create_tricklist", json!({ "title": "x", "tricks": too_many }))
        .await;
    rider
        .fail(
            "limit_exceeded",
            "add_trick_to_list",
            json!({ "list_name": "Full", "trick_names": ["A", "B"] }),
        )
        .await;
    for (tool, field, fixed) in [
        ("add_trick_to_list", "trick_name", json!({ "list_name": "Full" })),
        ("create_tricklist", "title", json!({})),
        ("remember_user_info", "fact", json!({})),
    ] {
        let with = |value: &str| {
            let mut arguments = fixed.clone();
            arguments[field] = value.into();
            arguments
        };
        assert_eq!(rider.call(tool, with("The last")).await["created"], true);
        rider.fail("limit_exceeded", tool, with("One more")).await;
        assert_eq!(rider.call(tool, with("the  LAST")).await["created"], false);
    }
}
