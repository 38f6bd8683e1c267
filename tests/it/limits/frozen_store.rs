//! While the database does not answer, the catalogue serves a signed-in rider as it would anyone.

use futures_util::future::join_all;

use super::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_catalogue_answers_without_the_riders_part_and_says_so() {
    let Some(mongod) = Mongod::replica_set().await else { return };
    let world = World::on(&mongod.uri()).await;
    let proxy = Proxy::to(mongod.port).await;
    let server = world.seed().await.server_with(&[("MONGODB_URI", &proxy.mongodb_uri())]).await;
    let rider = server.rider("ana");
    let landing = json!({ "trick_name": "Kickflip", "status": "Complete" });
    rider.call_until_settled("add_trick_to_list", &landing).await;

    proxy.freeze();
    let calls = [
        ("search_spots", json!({ "near": "Portland, OR" })),
        ("learning_path", json!({ "target_trick": "tre flip" })),
        ("similar_tricks", json!({ "trick_name": "heelflip" })),
        ("recommend_next_trick", json!({})),
        ("tricks_at_spot", json!({ "spot_name": "burnside" })),
    ];
    let check_call = async |(tool, arguments): &(&str, Value)| {
        let mut for_rider = rider.call(tool, arguments.clone()).await;
        let mut for_stranger = server.nobody().call(tool, arguments.clone()).await;
        assert_eq!(for_rider["riderUnavailable"].take(), true, "{tool}");
        assert_eq!(for_stranger["riderUnavailable"].take(), Value::Null, "{tool}");
        // The catalogue may turn stale between the two calls.
        for_rider["stale"].take();
        for_stranger["stale"].take();
        assert_eq!(for_rider, for_stranger, "{tool}");
    };
    join_all(calls.iter().map(check_call)).await;

    rider.call("get_trick", json!({ "id_or_slug": "ollie", "sport": "skate" })).await;
    let shared_name = rider.fail("ambiguous", "get_trick", json!({ "id_or_slug": "ollie" })).await;
    assert!(shared_name["error"].as_str().unwrap().contains("could not be read"));
    let resource = json!({ "uri": "trickbook://tricks/skateboarding/ollie" });
    assert!(text_of(&rider.rpc("resources/read", resource).await).contains("commonMistakes"));
    let lesson = json!({ "name": "learn_trick", "arguments": { "trick": "tre flip" } });
    let lesson = text_of(&rider.rpc("prompts/get", lesson).await);
    assert!(lesson.contains("commonMistakes") && lesson.contains("\"riderUnavailable\":true"));

    proxy.open();
    eventually("the rider's part", async || {
        let path = rider.call("learning_path", json!({ "target_trick": "kickflip" })).await;
        let is_whole = path.get("riderUnavailable").is_none() && path["next"].is_null();
        is_whole.then_some(())
    })
    .await;
}
