//! An open bot has a daily limit for each person, and one for everyone together.

use super::rig::*;

const OWNER: &str = "1";
const OPEN: (&str, &str) = ("TELEGRAM_OPEN", "true");

/// A test that runs over midnight UTC would see the allowance start again.
pub fn today() -> i64 {
    jiff::Timestamp::now().as_second() / 86_400
}

#[tokio::test]
async fn by_default_a_stranger_has_fifty_messages_even_across_a_restart() {
    let (rig, api, day) = (Rig::new().await, BotApi::start().await, today());
    let first = rig.bot(&api, OWNER, &[OPEN]).await;
    (0..50).for_each(|_| api.writes(7, "hi"));
    assert_eq!(api.replies(7, 50).await, ["ok"; 50]);
    first.kill().await;

    let _second = rig.bot(&api, OWNER, &[OPEN]).await;
    api.writes(7, "one more");
    api.writes(7, "/reset");
    let last = crate::support::eventually("the reset", async || {
        Some(api.sent_to(7)).filter(|sent| sent.last().unwrap().contains("cleared"))
    });
    let sent = last.await;
    if today() == day {
        assert_has(&sent[sent.len() - 2], "You have reached today's limit");
        assert_eq!(rig.model.requests().len(), 50);
    }
    api.writes(8, "hi");
    assert_eq!(api.replies(8, 1).await, ["ok"]);
}

#[tokio::test]
async fn the_whole_bot_has_a_limit_that_people_writing_at_once_cannot_pass() {
    let (rig, api, day) = (Rig::new().await, BotApi::start().await, today());
    let _running = rig.bot(&api, OWNER, &[OPEN, ("COMPANION_DAILY_BOT_MESSAGES", "3")]).await;
    (10..18).for_each(|person| api.writes(person, "hi"));
    let mut refused = 0;
    for person in 10..18 {
        refused += usize::from(api.replies(person, 1).await[0].contains("This bot has reached"));
    }
    if today() == day {
        assert_eq!((refused, rig.model.requests().len()), (5, 3));
    }
}
