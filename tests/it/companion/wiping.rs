//! A companion does not end with deleted turns left in its file, unless it says so.

use super::rig::*;
use crate::wiping::STILL_THERE;

#[tokio::test]
async fn a_chat_that_cannot_wipe_says_so_and_the_next_one_does_it() {
    let rig = Rig::new().await;
    rig.chat("Quokka words\n", &[]).await;
    let reader = rig.world.begin_reading("companion.sqlite");
    assert_has(rig.chat("/reset\n", &[]).await.stderr, STILL_THERE);

    reader.execute_batch("COMMIT").unwrap();
    assert!(rig.world.files_hold("Quokka"));
    assert_lacks(rig.chat("", &[]).await.stderr, STILL_THERE);
    assert!(!rig.world.files_hold("Quokka"));
}

#[tokio::test]
async fn a_bot_finishes_a_blocked_wipe_before_it_stops() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let running = rig.bot(&api, "2", &[]).await;
    api.writes(2, "Quokka words");
    api.replies(2, 1).await;
    let reader = rig.world.begin_reading("companion.sqlite");
    api.writes(2, "/reset");
    api.replies(2, 2).await;
    assert!(rig.world.files_hold("Quokka"));

    reader.execute_batch("COMMIT").unwrap();
    running.signal("TERM");
    assert!(running.finish().await.ok);
    assert!(!rig.world.files_hold("Quokka"));
}
