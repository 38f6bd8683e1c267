//! Variants of the catalogue's tricks, on lists, in sessions and in advice.

use bson::doc;

use super::*;

on_both_stores!(
    a_variant_is_one_trick_however_it_is_spelled,
    a_variant_is_taught_from_its_base_and_credits_what_that_needs,
    rows_that_now_mean_the_same_stay_as_they_are,
);

async fn a_variant_is_one_trick_however_it_is_spelled(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let names = ["back smith", "bs smith grind", "front smith", "fs 50-50", "50-50", "bs board"];
    let list = create(&rider, "Ledge", &names).await;
    assert_eq!(list["unlinked"], json!([]));

    let logged = log(&rider, "2026-03-03", "B/S Smith", 2).await;
    assert_eq!(logged["firstLandings"], json!(["Backside Smith Grind"]));
    assert_eq!([&logged["sport"], &logged["unlinked"]], [&json!("skateboarding"), &json!([])]);
    log(&rider, "2026-03-04", "front smith", 0).await;
    let book = "Ledge: Backside Smith Grind (Complete), Frontside Smith Grind, \
                Frontside 50-50 Grind, 50-50 Grind, Backside Boardslide";
    assert_eq!(rider.book().await, [book]);
    let figures = rider.call("get_sessions", json!({ "trick_name": "back smiths" })).await;
    assert_eq!([&figures["total"], &figures["trick"]["landed"]], [1, 2]);

    // A name with no side is answered for the side that was ridden, and never as "not landed".
    log(&rider, "2026-03-05", "front 50", 4).await;
    let figures =
        rider.call("get_sessions", json!({ "trick_name": "50-50" })).await["trick"].take();
    assert_eq!(
        [&figures["name"], &figures["firstLandedOn"]],
        ["Frontside 50-50 Grind", "2026-03-05"]
    );
    let either = rider.fail("not_found", "get_sessions", json!({ "trick_name": "smith" })).await;
    assert_eq!(
        column(&either["candidates"], "name"),
        ["Frontside Smith Grind", "Backside Smith Grind"]
    );

    // With no sign of the sport, a name that two sports have goes to neither.
    let added =
        server.rider("bo").call("add_trick_to_list", json!({ "trick_name": "fs 50-50" })).await;
    assert_eq!(added["trickName"], "Frontside 50-50");
    assert_eq!(column(&added["unlinked"][0]["candidates"], "sport").len(), 2);
    let snow = create(&server.rider("cy"), "Park", &["method", "back tail", "cab 9"]).await;
    assert_eq!(column(&snow["tricks"], "name"), ["Method", "Backside Tailslide", "Cab 900"]);
    assert_eq!(column(&snow["tricks"], "sport"), ["snowboarding"; 3]);
}

async fn a_variant_is_taught_from_its_base_and_credits_what_that_needs(world: &World) {
    let server = world.seed().await.server().await;
    let rider = server.rider("ana");
    let lesson = async |name: &str| {
        rider.call("get_trick", json!({ "id_or_slug": name })).await["trick"].take()
    };
    let variant = lesson("sw big spin").await;
    assert_eq!(variant["name"], "Switch Bigspin");
    assert_eq!(variant["steps"], lesson("bigspin").await["steps"]);
    assert_eq!(column(&variant["prerequisites"], "name"), ["Bigspin", "Switch Ollie"]);
    assert_eq!(lesson(variant["id"].as_str().unwrap()).await, variant);

    let landed = json!({ "trick_names": ["back smith", "switch bigspin"], "status": "Complete" });
    rider.call("add_trick_to_list", landed).await;
    let advice = rider.call("recommend_next_trick", json!({ "limit": 50 })).await;
    let advised = column(&advice["recommendations"], "name");
    for known in ["Pushing", "Ollie", "5-0 Grind", "Smith Grind", "Bigspin", "Switch Ollie"] {
        assert!(!advised.contains(&known), "{known} is in {advised:?}");
    }
    assert_eq!(
        advice["basis"]["landed"],
        json!(["Smith Grind", "Backside Smith Grind", "Switch Bigspin"])
    );

    let path = async |name| rider.call("learning_path", json!({ "target_trick": name })).await;
    assert_eq!(path("bs smith").await["next"], Value::Null);
    assert_eq!(path("front smith").await["next"]["name"], "Frontside Smith Grind");
    let combination = path("kickflip to back smith").await;
    assert_eq!(combination["next"]["name"], "Kickflip");
    assert_eq!(
        column(&combination["path"], "name").last(),
        Some(&"Kickflip to Backside Smith Grind")
    );
}

async fn rows_that_now_mean_the_same_stay_as_they_are(world: &World) {
    let server = world.server().await;
    create(&server.rider("ana"), "Old", &["back smith", "bs smith grind"]).await;
    world.put("trickipedia", doc! { "name": "Smith Grind", "category": "Skateboarding" }).await;

    let server = world.server().await;
    let rider = server.rider("ana");
    assert_eq!(create(&rider, "Old", &["Backside Smith"]).await["tricks"][0]["created"], false);
    assert_eq!(rider.book().await, ["Old: back smith, bs smith grind"]);
    update(&rider, "b/s smith", json!({ "status": "Complete" })).await;
    assert_eq!(rider.book().await, ["Old: back smith (Complete), bs smith grind (Complete)"]);
    assert_eq!(landings(&rider).await.len(), 1);
}
