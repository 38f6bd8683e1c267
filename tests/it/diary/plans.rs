//! What `plan_session` goes by.

use bson::doc;
use jiff::{Timestamp, ToSpan};

use super::*;

on_both_stores!(
    a_plan_goes_by_time_terrain_and_recent_consistency,
    a_plan_minds_injuries_and_keeps_a_student_apart,
    a_trick_that_was_just_landed_is_no_warm_up,
    the_apps_tricks_have_the_terrain_of_their_namesake_or_base,
);

fn days_ago(days: i64) -> String {
    (Timestamp::now() - (24 * days).hours()).strftime("%F").to_string()
}

async fn plan(rider: &Client, arguments: Value) -> Value {
    let reply = rider.call("plan_session", arguments).await;
    let items = reply["plan"].as_array().unwrap();
    let minutes: u64 = items.iter().map(|item| item["minutes"].as_u64().unwrap()).sum();
    assert!(items.is_empty() || reply["minutes"] == minutes, "{reply}");
    assert!(column(&reply["plan"], "reason").iter().all(|reason| reason.ends_with('.')));
    reply
}

fn named<'a>(reply: &'a Value, purpose: &str) -> Vec<&'a str> {
    let items = reply["plan"].as_array().unwrap().iter().filter(|it| it["purpose"] == purpose);
    items.map(|item| item["name"].as_str().unwrap()).collect()
}

async fn a_plan_goes_by_time_terrain_and_recent_consistency(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    log(&rider, &days_ago(60), "heelflip", 15).await;
    // Only a trick's latest sessions count, so these two have changed places.
    for (days, pop_shuvits, kickflips) in
        [(20, 0, 20), (19, 0, 20), (4, 14, 9), (3, 14, 9), (2, 14, 9)]
    {
        log(&rider, &days_ago(days), "pop shuvit", pop_shuvits).await;
        log(&rider, &days_ago(days), "kickflip", kickflips).await;
    }
    log(&rider, &days_ago(5), "back tail", 0).await;

    let flat = plan(&rider, json!({ "minutes": 45, "terrain": "flat ground" })).await;
    assert_eq!(column(&flat["plan"], "purpose"), ["warm_up", "refresh", "practice", "new"]);
    assert_eq!(column(&flat["plan"], "name")[..3], ["Pop Shove-it", "Heelflip", "Kickflip"]);
    assert!(column(&flat["plan"], "reason")[2].contains("27 of 60"), "{flat}");
    let short = plan(&rider, json!({ "minutes": 10, "terrain": "flat" })).await;
    assert_eq!(column(&short["plan"], "name"), ["Pop Shove-it", "Kickflip"]);

    let ledge = plan(&rider, json!({ "terrain": "curb" })).await;
    assert_eq!(named(&ledge, "practice"), ["Backside Tailslide"]);
    rider
        .call("add_spot", json!({ "name": "Backyard", "near": "Denver", "notes": "A mini ramp" }))
        .await;
    let backyard = plan(&rider, json!({ "spot": "backyard" })).await;
    assert_eq!(backyard["terrain"], json!(["flat", "transition"]));
    assert_eq!(named(&backyard, "practice"), ["Kickflip"]);
    assert_eq!(plan(&rider, json!({ "terrain": "wave" })).await["sport"], "surfing");
    assert_eq!(named(&plan(&rider, json!({ "minutes": 1 })).await, "practice"), ["Kickflip"]);
    rider.fail("invalid_argument", "plan_session", json!({ "terrain": "no rails" })).await;

    let asked = json!({ "name": "plan_session", "arguments": { "terrain": "curb" } });
    let prompt = rider.rpc("prompts/get", asked).await;
    let text = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
    assert!(text.contains(&ledge["plan"].to_string()), "{text}");
}

async fn a_plan_minds_injuries_and_keeps_a_student_apart(world: &World) {
    let server = world.seed().await.server().await;
    let coach = server.rider("ana");
    log(&coach, &days_ago(1), "tre flip", 2).await;
    let entries = json!([{ "name": "Kickturn", "status": "Complete" }, { "name": "Caveman", "status": "Learning" }, "Ollie"]);
    coach
        .call("create_tricklist", json!({ "title": "Mia", "person": "Mia", "entries": entries }))
        .await;
    assert_eq!(named(&plan(&coach, json!({})).await, "practice"), ["360 Flip"]);

    coach.call("remember_user_info", json!({ "fact": "Rolled my ankle" })).await;
    let careful = plan(&coach, json!({})).await;
    assert_eq!(column(&careful["cautions"], "text"), ["Rolled my ankle"]);
    assert!(!column(&careful["plan"], "name").contains(&"360 Flip"), "{careful}");
    assert!(careful["notes"].to_string().contains("360 Flip"), "{careful}");
    assert!(named(&careful, "new").is_empty(), "{careful}");
    let without_memory = plan(&coach.with("x-mcp-toolsets", "lists"), json!({})).await;
    assert!(!without_memory.to_string().contains("ankle"));

    let lesson = plan(&coach, json!({ "list_name": "Mia" })).await;
    assert_eq!(column(&lesson["plan"], "name"), ["Kickturn", "Caveman", "Ollie"]);
    assert_eq!([&lesson["person"], &lesson["cautions"]], [&json!("Mia"), &json!([])]);

    let wrist = "Student Mia's wrist is sprained";
    coach.call("remember_user_info", json!({ "fact": wrist, "kind": "injury" })).await;
    assert_eq!(plan(&coach, json!({})).await["cautions"], careful["cautions"]);
    for tool in ["plan_session", "recommend_next_trick"] {
        let advice = coach.call(tool, json!({ "list_name": "Mia" })).await;
        assert_eq!(column(&advice["cautions"], "text"), [wrist]);
    }

    coach.call("remember_user_info", json!({ "fact": "Has a mild concussion" })).await;
    let resting = plan(&coach, json!({})).await;
    assert_eq!(resting["plan"], json!([]));
    assert!(resting["notes"].to_string().contains("head injury"), "{resting}");
}

async fn a_trick_that_was_just_landed_is_no_warm_up(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let session =
        json!({ "sport": "bmx", "tricks": [{ "name": "360", "landed": 1, "attempts": 1 }] });
    rider.call("log_session", session).await;

    let trails = plan(&rider, json!({ "terrain": "trails", "minutes": 15 })).await;
    assert_eq!(column(&trails["plan"], "name"), ["Bunny Hop", "360"]);
    assert_eq!([&trails["sport"], &trails["plan"][1]["purpose"]], ["bmx", "practice"]);
    // The catalogue has nothing after a 360, but the rider has more to learn.
    let next = rider.call("recommend_next_trick", json!({ "trick_name": "360" })).await;
    assert_ne!(next["recommendations"], json!([]));
}

async fn the_apps_tricks_have_the_terrain_of_their_namesake_or_base(world: &World) {
    let names = ["Tre Flip", "Switch Back Smith", "Señor Wobble"];
    for name in names {
        world.put("trickipedia", doc! { "name": name, "category": "Skateboarding" }).await;
    }
    let server = world.server().await;
    let rider = server.rider("ana");
    rider.call("add_trick_to_list", json!({ "trick_names": names, "status": "Learning" })).await;

    for (terrain, name) in [("flat", "Tre Flip"), ("rail", "Switch Back Smith")] {
        let reply = plan(&rider, json!({ "terrain": terrain })).await;
        assert_eq!(column(&reply["plan"], "name"), [name]);
        assert!(reply["notes"].to_string().contains("Señor Wobble"), "{reply}");
    }
    assert_eq!(named(&plan(&rider, json!({})).await, "practice").len(), 3);
}
