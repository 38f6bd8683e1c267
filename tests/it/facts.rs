//! Facts' dates, kinds and ends, the cautions that follow from them, and a rider's home.

use bson::doc;

use crate::support::*;

on_both_stores!(
    a_fact_has_a_date_and_can_end_or_be_replaced,
    an_injury_is_a_caution_however_it_was_saved_and_however_many_facts_follow,
    a_home_is_never_guessed_and_gives_the_time_zone,
);

async fn remember(rider: &Client, arguments: Value) -> Value {
    rider.call("remember_user_info", arguments).await
}

async fn recall(rider: &Client) -> Value {
    rider.call("recall_user_info", json!({})).await
}

async fn resource(rider: &Client, name: &str) -> Value {
    let uri = format!("trickbook://rider/{name}");
    let read = rider.rpc("resources/read", json!({ "uri": uri })).await;
    serde_json::from_str(read["result"]["contents"][0]["text"].as_str().unwrap()).unwrap()
}

/// The JSON with which a prompt's text ends.
pub async fn prompt_data(rider: &Client, name: &str, arguments: Value) -> Value {
    let prompt = rider.rpc("prompts/get", json!({ "name": name, "arguments": arguments })).await;
    let text = prompt["result"]["messages"][0]["content"]["text"].as_str();
    serde_json::from_str(text.unwrap_or_else(|| panic!("{prompt}")).lines().last().unwrap())
        .unwrap()
}

async fn a_fact_has_a_date_and_can_end_or_be_replaced(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let first = json!({ "fact": "Lives in Portland", "idempotency_key": "first" });
    let old_id = remember(&rider, first.clone()).await["factId"].clone();
    assert_eq!(recall(&rider).await["facts"][0]["id"], old_id);

    let moved = json!({ "fact": "Moved to Denver", "replaces": old_id });
    server.rider("bo").fail("not_found", "remember_user_info", moved.clone()).await;
    assert_eq!(remember(&rider, moved.clone()).await["replaced"], old_id);
    assert_eq!(remember(&rider, moved).await["created"], false);
    assert_eq!(remember(&rider, first).await["factId"], old_id);
    let facts = &recall(&rider).await["facts"];
    assert_eq!(column(facts, "text"), ["Moved to Denver"]);
    assert!(facts[0]["savedAt"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert_eq!(resource(&rider, "identity").await["forgotten"]["count"], 0);
    let dump = world.dump().await;
    assert!(!dump.contains("Portland") && !dump.contains(old_id.as_str().unwrap()));

    let sore = "Left heel, again";
    remember(&rider, json!({ "fact": sore, "kind": "injury", "until": "2999-01-01" })).await;
    assert_eq!(recall(&rider).await["cautions"][0]["until"], "2999-01-01");
    remember(&rider, json!({ "fact": sore, "until": "2020-01-01" })).await;
    let after_its_end = recall(&rider).await;
    assert_eq!(after_its_end["cautions"], json!([]));
    let fact = &after_its_end["facts"][0];
    assert_eq!([&fact["kind"], &fact["ended"]], [&json!("injury"), &json!(true)]);
    remember(&rider, json!({ "fact": sore })).await;
    assert_eq!(column(&recall(&rider).await["cautions"], "text"), [sore]);

    for bad in [json!({ "replaces": old_id }), json!({ "fact": "x", "until": "soon" })] {
        rider.fail("invalid_argument", "remember_user_info", bad).await;
    }
    rider.call("forget_user_info", json!({ "everything": true })).await;
    assert!(!world.dump().await.contains(fact["id"].as_str().unwrap()));
}

async fn an_injury_is_a_caution_however_it_was_saved_and_however_many_facts_follow(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    remember(&rider, json!({ "fact": "Wrist thing", "kind": "injury" })).await;
    remember(&rider, json!({ "fact": "Bad back", "kind": "injury" })).await;
    remember(&rider, json!({ "fact": "Wants no more sore knees", "kind": "goal" })).await;

    // The app replaces `memory` whole. It drops one fact, and adds its own.
    let mut facts = vec!["Wrist thing".to_owned(), "Wants no more sore knees".into()];
    facts.extend(["rolled my ankle", "broke my board", "knee has healed"].map(String::from));
    facts.extend((0..60).map(|number| format!("Did sick line number {number}")));
    let profile = &world.documents("companion_profiles").await[0];
    let profile_id = profile.get_object_id("_id").unwrap().to_hex();
    world.set("companion_profiles", &profile_id, doc! { "memory": { "knownFacts": facts } }).await;

    let trick = json!({ "trick": "Kickflip" });
    for reply in [
        recall(&rider).await,
        resource(&rider, "profile").await,
        rider.call("plan_session", json!({})).await,
        rider.call("recommend_next_trick", json!({})).await,
        rider.call("learning_path", json!({ "target_trick": "Kickflip" })).await,
        prompt_data(&rider, "plan_session", json!({})).await,
        prompt_data(&rider, "learn_trick", trick.clone()).await,
        prompt_data(&rider, "review_progress", json!({})).await,
    ] {
        assert_eq!(column(&reply["cautions"], "text"), ["Wrist thing", "rolled my ankle"]);
    }
    for other in [server.rider("bo"), rider.with("x-mcp-toolsets", "catalog,lists")] {
        assert_eq!(prompt_data(&other, "learn_trick", trick.clone()).await["cautions"], json!([]));
    }

    let long_injury = |number| format!("Sore knee {number} {}", "\u{1}".repeat(3_000));
    let memory = doc! { "knownFacts": Vec::from_iter((0..200).map(long_injury)) };
    world.set("companion_profiles", &profile_id, doc! { "memory": memory }).await;
    let crowded = recall(&rider).await;
    let shown = crowded["cautions"].as_array().unwrap().len();
    assert_eq!(
        [&crowded["moreCautions"], &crowded["clipped"]],
        [&json!(200 - shown), &Value::Null]
    );
}

async fn a_home_is_never_guessed_and_gives_the_time_zone(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let whereabouts = async || {
        let recalled = recall(&rider).await;
        let profile = resource(&rider, "profile").await;
        assert_eq!(
            [&recalled["home"], &recalled["timezone"]],
            [&profile["home"], &profile["timezone"]]
        );
        ["home", "timezone"].map(|field| recalled[field].as_str().unwrap_or_default().to_owned())
    };
    let several =
        rider.fail("ambiguous", "remember_user_info", json!({ "home": "Portland" })).await;
    let maine = "Portland, Maine, United States";
    assert_eq!(several["candidates"][1]["name"], maine);
    let typo = rider.fail("not_found", "remember_user_info", json!({ "home": "Barcelonna" })).await;
    assert_eq!(typo["candidates"][0]["name"], "Barcelona, Catalonia, Spain");
    rider.fail("invalid_argument", "remember_user_info", json!({ "timezone": "Mars" })).await;
    assert_eq!(whereabouts().await, ["", ""]);

    let saved =
        remember(&rider, json!({ "home": "Portland", "timezone": "America/New_York" })).await;
    assert_eq!(saved["home"], maine);
    let denver = "Denver, Colorado, United States";
    remember(&rider, json!({ "home": "denver", "idempotency_key": "move" })).await;
    assert_eq!(whereabouts().await, [denver, "America/Denver"]);
    remember(&rider, json!({ "timezone": "europe/lisbon" })).await;
    assert_eq!(whereabouts().await, [denver, "Europe/Lisbon"]);

    rider.call("forget_user_info", json!({ "fields": ["timezone"] })).await;
    assert_eq!(whereabouts().await, [denver, ""]);
    rider.call("forget_user_info", json!({ "fields": ["home"] })).await;
    assert!(!world.dump().await.contains("Denver"));
}
