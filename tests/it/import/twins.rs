//! A starter spot and its imported twin are shown as one, and both ids work.

use bson::doc;

use super::{assert_says, import};
use crate::support::{Client, Value, World, column, eventually, json};

on_both_stores!(a_twin_is_shown_with_its_starter_spot_under_either_id);

/// The id of the imported spot of this name.
async fn imported_id(world: &World, name: &str) -> String {
    let is_it = |spot: &bson::Document| {
        spot.get_str("name").is_ok_and(|own| own == name)
            && spot.get_document("mcpImport").is_ok_and(|mark| mark.contains_key("key"))
    };
    let spot = world.documents("spots").await.into_iter().find(is_it).unwrap();
    spot.get_object_id("_id").unwrap().to_hex()
}

/// The spots of this name, once there are `count` of them and the first has `latitude`, if given.
async fn until_shown(
    client: &Client,
    name: &str,
    count: usize,
    latitude: Option<f64>,
) -> Vec<Value> {
    eventually(&format!("{count} of {name}"), async || {
        let found = client.call("search_spots", json!({ "query": name })).await;
        let mut spots = found["results"].as_array()?.clone();
        spots.retain(|spot| spot["name"] == name);
        let is_there = latitude
            .is_none_or(|latitude| spots.first().is_some_and(|spot| spot["latitude"] == latitude));
        (spots.len() == count && is_there).then_some(spots)
    })
    .await
}

async fn a_twin_is_shown_with_its_starter_spot_under_either_id(world: &World) {
    const NAME: &str = "Burnside Skatepark";
    let server = world.seed().await.server().await;
    let ana = server.rider("ana");
    let starter = until_shown(&ana, NAME, 1, None).await.remove(0);
    let starter_id = starter["id"].as_str().unwrap();
    let stored_starter = world.get("spots", starter_id).await;

    let file = "name,lat,lon,website\nBurnside Skatepark,45.5251,-122.6634,example.org\n";
    let summary = import(world, "a.csv", file, "spots --sport skate --credit Club").await;
    assert_says(&summary, &["1 spot added", "Shown as one"]);
    assert_eq!(world.get("spots", starter_id).await, stored_starter);
    let twin_id = imported_id(world, NAME).await;
    let history =
        doc! { "spotId": bson::oid::ObjectId::parse_str(&twin_id).unwrap(), "trickName": "Invert" };
    world.put("spot_trick_history", history).await;

    // One replica followed the change, and the other starts with both records there.
    until_shown(&ana, NAME, 1, Some(45.5251)).await;
    let restarted = world.server().await;
    for id in [starter_id, &twin_id] {
        let spot = &restarted.nobody().call("get_spot", json!({ "id": id })).await["spot"];
        assert_eq!((&spot["id"], &spot["description"]), (&starter["id"], &starter["description"]));
        assert_eq!([&spot["website"], &spot["credit"]], ["https://example.org", "Club"]);
        let tricks = restarted.nobody().call("tricks_at_spot", json!({ "spot_name": id })).await;
        assert_eq!(column(&tricks["results"], "trick"), ["Invert"]);
    }

    ana.call("save_spot", json!({ "spot_id": twin_id })).await;
    let saved = ana.call("search_spots", json!({ "saved": true })).await;
    assert_eq!(column(&saved["results"], "id"), [starter_id]);
    ana.call("save_spot", json!({ "spot_id": starter_id, "saved": false })).await;
    assert_eq!(ana.call("search_spots", json!({ "saved": true })).await["total"], 0);

    // Someone's correction outweighs the imported point, and a new name parts the two.
    world.set("spots", starter_id, doc! { "latitude": 45.524 }).await;
    until_shown(&ana, NAME, 1, Some(45.524)).await;
    world.set("spots", starter_id, doc! { "name": "Elsewhere", "aliases": [] }).await;
    assert_eq!(until_shown(&ana, NAME, 1, Some(45.5251)).await[0]["id"], twin_id);
    world.put("spots", stored_starter).await;
    world.run_ok(&["withdraw", "spots"]).await;
    until_shown(&ana, NAME, 1, starter["latitude"].as_f64()).await;
}

#[tokio::test]
async fn a_twin_is_the_only_imported_namesake_within_reach_and_for_the_same_sport() {
    let world = World::untouched();
    let file = "name,lat,lon,sport\n\
        Burnside Skatepark,45.5251,-122.6634,skate\nBurnside Skatepark,45.5211,-122.6634,skate\n\
        Stapelbäddsparken,55.63,12.984,skate\n\
        Whistler Blackcomb,50.07,-122.94,ski\nWhistler Blackcomb,50.11,-122.95,skate\n";
    assert_says(&import(&world, "a.csv", file, "spots").await, &["starter spots: 1 spot"]);
    let apps = doc! { "name": "Whistler Blackcomb", "latitude": 50.1, "longitude": -122.9, "approvalStatus": "approved" };
    world.put("spots", apps).await;

    let server = world.server().await;
    until_shown(&server.nobody(), "Burnside Skatepark", 3, None).await;
    until_shown(&server.nobody(), "Stapelbäddsparken", 2, None).await;
    let whistlers = until_shown(&server.nobody(), "Whistler Blackcomb", 3, None).await;
    assert!(
        whistlers.iter().any(|spot| spot["latitude"] == 50.07 && spot["description"].is_string())
    );
}
