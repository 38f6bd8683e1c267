use super::rig::*;
use crate::support::{Value, json};

const ANA: [&str; 3] = ["chat", "--user", "ana"];

/// Kills a turn that makes a list, at `hold` or else once the write has been answered, and resumes
/// it. Returns each attempt at the write, and the result that the model was given.
async fn kill_and_resume(hold: Option<Hold>) -> (Vec<Value>, Value) {
    let rig = Rig::new().await;
    let relay = Relay::to(&rig.server.url).await;
    let settings = [("MCP_URL", relay.url.as_str())];
    rig.model
        .will([calls([("create_tricklist", json!({ "title": "Once", "tricks": ["Ollie"] }))])]);
    match hold {
        Some(hold) => relay.trap("create_tricklist", hold),
        None => rig.model.will([Answer::Silence]),
    }
    let first = rig.start(&ANA, "make a list\n", &settings).await;
    match hold {
        Some(_) => relay.until_holding().await,
        None => rig.model.until_asked(2).await,
    }
    first.kill().await;
    let ana = rig.server.rider("ana");
    assert_eq!(ana.book().await.is_empty(), hold == Some(Hold::Request));

    let resumed = rig.chat("", &settings).await.stdout;
    assert!(
        resumed.starts_with("[resuming: make a list]\n") && resumed.ends_with("\nok\n"),
        "{resumed}"
    );
    assert_eq!(ana.book().await, ["Once: Ollie"]);
    assert_eq!(rig.interactions("ana").await, 1);
    assert_eq!(rig.chat("", &settings).await.stdout, "");
    let result = serde_json::from_str(result_of(&rig.model.last(), 0)).unwrap();
    (relay.calls_to("create_tricklist"), result)
}

#[track_caller]
fn assert_two_with_one_key(attempts: &[Value]) {
    assert_eq!(attempts.len(), 2);
    assert!(attempts[0]["idempotency_key"].is_string());
    assert_eq!(attempts[0], attempts[1]);
}

#[tokio::test]
async fn killed_before_a_write_arrives_it_is_sent_again() {
    let (attempts, result) = kill_and_resume(Some(Hold::Request)).await;
    assert_two_with_one_key(&attempts);
    assert_eq!(result["replayed"], false);
}

#[tokio::test]
async fn killed_after_a_write_is_sent_it_is_replayed() {
    let (attempts, result) = kill_and_resume(Some(Hold::Response)).await;
    assert_two_with_one_key(&attempts);
    assert_eq!(result["replayed"], true);
}

#[tokio::test]
async fn killed_after_a_writes_reply_it_is_not_sent_again() {
    let (attempts, result) = kill_and_resume(None).await;
    assert_eq!(attempts.len(), 1);
    assert_eq!(result["created"], true);
}

#[tokio::test]
async fn killed_while_counting_a_message_it_counts_once_and_no_second_process_joins_in() {
    let rig = Rig::new().await;
    let relay = Relay::to(&rig.server.url).await;
    relay.trap("remember_user_info", Hold::Response);
    let first = rig.start(&ANA, "hi\n", &[("MCP_URL", &relay.url)]).await;
    relay.until_holding().await;
    assert_has(rig.start(&ANA, "", &[]).await.refusal().await, "open in another process");
    first.kill().await;
    rig.chat("", &[("MCP_URL", &relay.url)]).await;
    assert_two_with_one_key(&relay.calls_to("remember_user_info"));
    assert_eq!(rig.interactions("ana").await, 1);
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_is_retried_under_its_key() {
    let rig = Rig::new().await;
    let relay = Relay::to(&rig.server.url).await;
    relay.trap("create_tricklist", Hold::Spoil);
    rig.model.will([calls([("create_tricklist", json!({ "title": "Once" }))])]);
    rig.chat("make a list\n", &[("MCP_URL", &relay.url)]).await;
    assert_two_with_one_key(&relay.calls_to("create_tricklist"));
    assert_has(result_of(&rig.model.last(), 0), r#""replayed":true"#);
}
