use super::rig::*;
use crate::support::World;

#[tokio::test]
async fn with_no_model_it_says_what_to_set() {
    let (_held, port) = closed_port();
    let ran = World::untouched().run(&["chat"], &[("MCP_PORT", &port.to_string())]).await;
    assert!(!ran.ok);
    assert_has(&ran.stderr, "OPENAI_BASE_URL");
    assert_has(&ran.stderr, "COMPANION_MODEL");
}

#[tokio::test]
async fn passing_faults_are_retried_and_the_message_counts_once() {
    let rig = Rig::new().await;
    rig.model.will([
        Answer::Status(429),
        Answer::Status(503),
        Answer::BrokenOff("Half a"),
        Answer::Unstreamed("Whole."),
    ]);
    let ran = rig.chat("hi\nagain\n", &[]).await;
    assert_eq!(ran.stdout, "Half a\n[the model broke off; trying again]\nWhole.\nok\n");
    assert_lacks(rig.model.last(), "Half a");
    assert_eq!(rig.interactions("ana").await, 2);
}

#[tokio::test]
async fn silence_is_retried() {
    let rig = Rig::new().await;
    rig.model.will([Answer::Silence]);
    assert_eq!(rig.chat("hi\n", &[("COMPANION_TIMEOUT_SECONDS", "3")]).await.stdout, "ok\n");
}

#[tokio::test]
async fn retries_end_and_a_refusal_gets_none() {
    let rig = Rig::new().await;
    rig.model.will([500, 500, 500, 500, 404].map(Answer::Status));
    let ran = rig.start(&["chat"], "one\ntwo\nthree\n", &[]).await.finish().await;
    assert!(!ran.ok);
    assert_eq!(ran.stdout.matches("no answer from my model").count(), 2);
    assert!(ran.stdout.ends_with("\nok\n"));
    assert_has(ran.stderr, "check OPENAI_BASE_URL and COMPANION_MODEL: scripted trouble");
    assert_eq!(rig.model.requests().len(), 6);
}
