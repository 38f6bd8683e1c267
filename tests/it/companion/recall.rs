//! Folded turns are kept, and come back when they fit the message.

use super::rig::*;
use crate::support::{Value, json, model_folder};

const SHORT: (&str, &str) = ("COMPANION_THREAD_CHARS", "400");
const RAMP: &str = "my neighbour Quillon is building a ramp";

/// Says `RAMP`, and then enough else to fold it away.
async fn bury_the_ramp(rig: &Rig, settings: &[(&str, &str)]) {
    let filler: String = (0..14).map(|day| format!("on day {day} it was raining\n")).collect();
    rig.chat(&format!("{RAMP}\n{filler}"), settings).await;
    assert!(!said(&rig.model.last()).contains(&RAMP));
}

fn recalled(request: &Value) -> Vec<Value> {
    let data: Value = serde_json::from_str(context(request).split_once('\n').unwrap().1).unwrap();
    data["olderTurnsThatMayBeRelevant"].as_array().cloned().unwrap_or_default()
}

#[tokio::test]
async fn five_old_turns_come_back_with_their_dates_until_a_reset() {
    let rig = Rig::new().await;
    bury_the_ramp(&rig, &[SHORT]).await;
    rig.chat("who builds ramps?\n", &[SHORT]).await;
    let turns = recalled(&rig.model.last());
    assert_eq!((turns.len(), &turns[0]["rider"]), (5, &json!(RAMP)));
    turns[0]["date"].as_str().unwrap().parse::<jiff::civil::Date>().unwrap();

    rig.chat("who builds ramps?\n/reset\nwho builds ramps?\n", &[SHORT]).await;
    assert!(recalled(&rig.model.last()).is_empty());
    assert_lacks(rig.world.dump().await, "Quillon");
}

#[tokio::test]
async fn an_old_turn_is_found_by_meaning_and_forgotten_with_its_vector() {
    let Some(folder) = model_folder().await else { return };
    let rig = Rig::new().await;
    bury_the_ramp(&rig, &[SHORT]).await;
    // Turns that were kept without the model get their vectors once it is there.
    let settings = [SHORT, ("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", folder)];
    let vectors = async || rig.world.dump().await.matches("$binary").count();
    crate::support::eventually("the turns' vectors", async || {
        rig.chat("which person next door does carpentry for skating?\n", &settings).await;
        recalled(&rig.model.last()).iter().any(|turn| turn["rider"] == RAMP).then_some(())
    })
    .await;
    assert!(vectors().await > 0);

    rig.server.rider("ana").call("forget_user_info", json!({ "everything": true })).await;
    rig.chat("", &settings).await;
    assert_eq!(vectors().await, 0);
}

#[tokio::test]
async fn forgetting_a_fact_reaches_the_folded_turns_of_a_running_bot() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = rig.bot(&api, "2", &[SHORT]).await;
    api.writes(2, RAMP);
    (0..10).for_each(|day| api.writes(2, &format!("on day {day} it was raining")));
    api.writes(2, "who builds ramps?");
    api.replies(2, 12).await;
    assert_has(context(&rig.model.last()), "Quillon");

    let rider = rig.server.rider("tg-2");
    rider.call("remember_user_info", json!({ "fact": "Quillon is building a ramp" })).await;
    let id = rider.call("recall_user_info", json!({})).await["facts"][0]["id"].clone();
    rider.call("forget_user_info", json!({ "fact_id": id })).await;
    api.writes(2, "who builds ramps?");
    api.replies(2, 13).await;
    assert_lacks(rig.model.last(), "Quillon");
    assert_eq!(recalled(&rig.model.last()).len(), 5);
    assert_lacks(rig.world.dump().await, "Quillon");
}
