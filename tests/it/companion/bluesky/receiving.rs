//! Which posts are answered, and which are not.

use jiff::{SignedDuration, Timestamp};

use super::set_up;
use crate::{
    companion::{
        allowances::today,
        rig::{bluesky::*, *},
    },
    support::{eventually, json},
};

fn mentions_hours_ago(bluesky: &Bluesky, hours: i64, text: &str) -> Record {
    let created_at = Timestamp::now() - SignedDuration::from_hours(hours);
    bluesky.posts("ana", &format!("@pivot.test {text}"), json!({ "createdAt": created_at }))
}

#[tokio::test]
async fn the_backlog_is_left_but_a_backdated_post_is_found_even_on_a_later_page() {
    let (rig, bluesky) = set_up().await;
    for _ in 0..101 {
        mentions_hours_ago(&bluesky, 2, "backlog");
    }
    let first = bluesky.bot(&rig, &[]).await;
    bluesky.answer_to(&mentions_hours_ago(&bluesky, 1, "slow clock")).await;
    first.kill().await;

    mentions_hours_ago(&bluesky, 8 * 24, "too old");
    let buried = mentions_hours_ago(&bluesky, 3, "slower clock");
    let _second = bluesky.bot(&rig, &[]).await;
    bluesky.answer_to(&buried).await;
    assert_eq!(bluesky.bots_records(POSTS).len(), 2);
    assert_eq!(said(&rig.model.last()), ["slow clock", "ok", "slower clock"]);
}

#[tokio::test]
async fn bots_blocked_people_and_talk_between_others_are_not_answered() {
    let (rig, bluesky) = set_up().await;
    let _running = bluesky.bot(&rig, &[]).await;
    for (name, viewer) in [
        ("blocked", json!({ "blocking": "at://a" })),
        ("blocker", json!({ "blockedBy": true })),
        ("muted", json!({ "muted": true })),
    ] {
        bluesky.network().viewer_states.insert(format!("did:plc:{name}"), viewer);
        bluesky.mentions(name, "hi");
    }
    bluesky.network().labels.insert("did:plc:robot".into(), json!([{ "val": "bot" }]));
    bluesky.mentions("robot", "hi");
    let ours = bluesky.answer_to(&bluesky.mentions("ana", "hi")).await;
    let to_us = bluesky.replies("ana", "thanks", &ours);
    bluesky.answer_to(&to_us).await;
    bluesky.replies("ana", "said to myself", &to_us);
    bluesky.answer_to(&bluesky.mentions("ana", "last")).await;

    assert_eq!(rig.model.requests().len(), 3);
    assert_eq!(bluesky.bots_records(POSTS).len(), 3);
}

#[tokio::test]
async fn a_thread_is_left_after_eight_replies() {
    let (rig, bluesky) = set_up().await;
    let mut last = bluesky.posts("pivot", "reply", json!({}));
    for _ in 0..6 {
        last = bluesky.replies("pivot", "reply", &bluesky.replies("echo", "and?", &last));
    }
    last = bluesky.replies("pivot", "the same reply goes on", &last);
    let running = bluesky.bot(&rig, &[]).await;
    let eighth = bluesky.answer_to(&bluesky.replies("echo", "and?", &last)).await;
    bluesky.replies("echo", "@pivot.test and?", &eighth);
    running.until_logged("gone on for too long").await;
    assert_eq!(rig.model.requests().len(), 1);
}

#[tokio::test]
async fn past_the_allowance_nothing_is_posted_not_even_for_a_command() {
    let ((rig, bluesky), day) = (set_up().await, today());
    let running = bluesky.bot(&rig, &[("COMPANION_DAILY_MESSAGES", "1")]).await;
    assert_has(bluesky.answer_to(&bluesky.mentions("ana", "/reset")).await.text(), "cleared");
    bluesky.mentions("ana", "/reset");
    let is_settled = || running.has_logged("an allowance is spent") || today() != day;
    eventually("the refusal", async || is_settled().then_some(())).await;
    bluesky.answer_to(&bluesky.mentions("ben", "hi")).await;
    if today() == day {
        assert_eq!(bluesky.bots_records(POSTS).len(), 2);
    }
}

#[tokio::test]
async fn a_post_that_cannot_be_read_holds_up_no_other_and_is_not_lost() {
    let (rig, bluesky) = set_up().await;
    let running = bluesky.bot(&rig, &[]).await;
    bluesky.network().refusals.insert("listNotifications", [(429, "RateLimitExceeded")].into());
    bluesky.network().refusals.insert("getPostThread", [(500, "InternalServerError")].into());
    for post in [bluesky.mentions("ana", "hi"), bluesky.mentions("ben", "hi")] {
        bluesky.answer_to(&post).await;
    }
    assert_eq!(bluesky.network().calls_while_limited, 0);
    running.until_page_has("/metrics", r#"event="receive_failed"} 1"#).await;
}
