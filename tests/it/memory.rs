//! Remembering, recalling and forgetting.

use bson::doc;
use serde::Deserialize;

use crate::support::*;

on_both_stores!(
    without_the_model_recall_goes_by_keywords_and_says_so,
    a_fact_that_the_app_added_is_recalled_by_meaning_and_forgotten_without_trace,
    a_message_counts_once_towards_the_relationship,
    a_host_is_told_who_the_rider_is_and_that_something_was_forgotten,
);

async fn with_model(world: &World) -> Option<Server> {
    let settings = [("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", model_folder().await?)];
    let mut server = world.server_with(&settings).await;
    server.until_logged("the embedding model is loaded").await;
    Some(server)
}

async fn by_meaning(client: &Client, tool: &str, query: &str) -> Value {
    let ask = async || {
        Some(client.call_until_settled(tool, &json!({ "query": query })).await)
            .filter(|it| it["matchedBy"] == "meaning")
    };
    eventually("an answer by meaning", ask).await
}

async fn without_the_model_recall_goes_by_keywords_and_says_so(world: &World) {
    let empty_folder = tempfile::tempdir().unwrap();
    let settings =
        [("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", empty_folder.path().to_str().unwrap())];
    let mut server = world.seed().await.server_with(&settings).await;
    server.until_logged("no embedding model, so recall goes by keywords").await;
    let rider = server.rider("ana");
    let nothing = json!({ "userName": null, "sports": [], "stance": null, "home": null, "timezone": null, "cautions": [], "facts": [], "total": 0, "nextCursor": null });
    assert_eq!(rider.call("recall_user_info", json!({})).await, nothing);

    let saved = rider
        .call(
            "remember_user_info",
            json!({ "user_name": "Ana", "sports": ["skate"], "stance": "Goofy" }),
        )
        .await;
    assert_eq!(
        [&saved["saved"], &saved["changeId"]],
        [&json!(["user_name", "sports", "stance"]), &Value::Null]
    );
    let facts = ["Wants a tre flip", "I can kickflip", "I can't kickflip", "Fears rails"];
    for fact in facts {
        rider
            .call(
                "remember_user_info",
                json!({ "fact": fact, "sports": ["surf", "skateboarding"] }),
            )
            .await;
    }
    let found =
        rider.call("recall_user_info", json!({ "query": "any rail plans?", "limit": 1 })).await;
    assert_eq!(
        [&found["facts"][0]["text"], &found["matchedBy"], &found["stance"]],
        ["Fears rails", "keywords", "goofy"]
    );
    assert_eq!(found["sports"], json!(["skateboarding", "surfing"]));
    assert_eq!(
        rider.call("recall_user_info", json!({ "query": "treflip" })).await["facts"][0]["text"],
        facts[0]
    );
    let first = rider.call("recall_user_info", json!({ "limit": 3 })).await;
    assert_eq!(column(&first["facts"], "text"), [facts[3], facts[2], facts[1]]);
    assert_eq!(
        column(
            &rider.call("recall_user_info", json!({ "cursor": first["nextCursor"] })).await["facts"],
            "text"
        ),
        [facts[0]]
    );

    rider
        .call(
            "forget_user_info",
            json!({ "fields": ["user_name", "stance"], "fact_id": first["facts"][0]["id"] }),
        )
        .await;
    let left = rider.call("recall_user_info", json!({})).await;
    assert_eq!(
        [&left["userName"], &left["stance"], &left["total"]],
        [&Value::Null, &Value::Null, &json!(3)]
    );
    rider.call("forget_user_info", json!({ "everything": true })).await;
    assert_eq!(rider.call("recall_user_info", json!({})).await, nothing);
}

async fn a_fact_that_the_app_added_is_recalled_by_meaning_and_forgotten_without_trace(
    world: &World,
) {
    let Some(server) = with_model(world).await else { return };
    let rider = server.rider("ana");
    let write = json!({ "fact": "Is allergic to peanuts", "user_name": "Zephyrine", "idempotency_key": "allergic to peanuts" });
    rider.call_until_settled("remember_user_info", &write).await;
    let profile =
        world.documents("companion_profiles").await[0].get_object_id("_id").unwrap().to_hex();
    let memory = doc! { "userName": "Zephyrine", "knownFacts": ["Is allergic to peanuts", "Broke a wrist in May", "Works nights"] };
    world.set("companion_profiles", &profile, doc! { "memory": memory }).await;
    assert_eq!(
        by_meaning(&rider, "recall_user_info", "any injuries?").await["facts"][0]["text"],
        "Broke a wrist in May"
    );

    let fact =
        by_meaning(&rider, "recall_user_info", "which foods are unsafe?").await["facts"][0].clone();
    let traces =
        [fact["text"].as_str().unwrap(), fact["id"].as_str().unwrap(), "peanuts", "Zephyrine"];
    eventually("the vector to be stored", async || {
        world.dump().await.contains(traces[1]).then_some(())
    })
    .await;
    rider
        .call_until_settled(
            "forget_user_info",
            &json!({ "fact_id": fact["id"], "fields": ["user_name"] }),
        )
        .await;
    assert_eq!(rider.call_until_settled("remember_user_info", &write).await["replayed"], true);
    let dump = world.dump().await + &server.log();
    assert!(dump.contains("Works nights"));
    assert_eq!(traces.map(|trace| dump.contains(trace)), [false; 4]);
}

async fn a_message_counts_once_towards_the_relationship(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    for (message, stage) in [
        (1, "stranger"),
        (2, "stranger"),
        (3, "stranger"),
        (4, "stranger"),
        (4, "stranger"),
        (5, "acquaintance"),
    ] {
        rider
            .call(
                "remember_user_info",
                json!({ "count_interaction": true, "idempotency_key": message }),
            )
            .await;
        let read = rider.rpc("resources/read", json!({ "uri": "trickbook://rider/profile" })).await;
        let profile: Value =
            serde_json::from_str(read["result"]["contents"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(
            [&profile["interactionCount"], &profile["relationshipStage"]],
            [&json!(message), &json!(stage)]
        );
    }
    assert_eq!(
        world.documents("companion_profiles").await[0].get_str("relationshipStage").unwrap(),
        "acquaintance"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn questions_in_other_words_find_their_fact_among_the_first_three() {
    #[derive(Deserialize)]
    struct Set {
        facts: Vec<String>,
        questions: Vec<Question>,
    }
    #[derive(Deserialize)]
    struct Question {
        text: String,
        answer: String,
    }
    let world = World::untouched();
    let Some(server) = with_model(&world).await else { return };
    let rider = server.rider("ana");
    let set: Set = toml::from_str(include_str!("../fixtures/recall.toml")).unwrap();
    for fact in &set.facts {
        rider.call_until_settled("remember_user_info", &json!({ "fact": fact })).await;
    }
    let mut misses = Vec::new();
    for Question { text, answer } in &set.questions {
        let found = by_meaning(&rider, "recall_user_info", text).await;
        let rank = column(&found["facts"], "text").iter().position(|fact| fact == answer);
        misses.extend(rank.is_none_or(|rank| rank >= 3).then(|| format!("{text} {rank:?}")));
    }
    let (facts, questions) = (set.facts.len(), set.questions.len());
    println!("{} of {questions} over {facts} facts; missed: {misses:#?}", questions - misses.len());
    assert!(facts >= 40 && questions >= 30 && misses.len() * 5 <= questions);

    let knowledge = by_meaning(
        &rider,
        "lookup_boardsport_knowledge",
        "surfing: the sea is dragging me away from shore",
    )
    .await;
    assert_eq!(knowledge["results"][0]["topic"], "safety", "{knowledge}");
}

async fn a_host_is_told_who_the_rider_is_and_that_something_was_forgotten(world: &World) {
    let server = world.server().await;
    let rider = server.rider("ana");
    let identity = async || {
        let narrowed = rider.with("x-mcp-toolsets", "lists");
        let uri = json!({ "uri": "trickbook://rider/identity" });
        let read = narrowed.rpc("resources/read", uri).await;
        let text = read["result"]["contents"][0]["text"].as_str().unwrap();
        serde_json::from_str::<Value>(text).unwrap()
    };
    let nothing = json!({ "count": 0, "marks": [] });
    assert_eq!(
        identity().await,
        json!({ "riderId": "ana", "memoryId": null, "forgotten": nothing })
    );

    rider.call("remember_user_info", json!({ "fact": "Fears rails" })).await;
    let id = rider.call("recall_user_info", json!({})).await["facts"][0]["id"].clone();
    rider.call("forget_user_info", json!({ "fact_id": id, "fields": ["stance"] })).await;
    let after_one = identity().await;
    assert_eq!(after_one["forgotten"]["marks"][0]["words"], 2);
    assert_eq!(after_one["forgotten"]["marks"][1], json!({ "field": "stance" }));

    let reply = rider.call("forget_user_info", json!({ "everything": true })).await;
    assert!(reply["message"].as_str().unwrap().contains("lists stay"));
    let after_all = identity().await;
    assert_eq!(after_all["forgotten"], json!({ "count": 3, "marks": [] }));
    assert_eq!(after_all["memoryId"], after_one["memoryId"]);
}
