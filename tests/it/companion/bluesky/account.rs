//! The login, the profile and the dry run.

use std::{fs, os::unix::fs::PermissionsExt};

use super::set_up;
use crate::{
    companion::{
        replicas::ThreadDatabase,
        rig::{bluesky::*, *},
    },
    support::{Value, eventually, json},
};

async fn profile_ending_in(bluesky: &Bluesky, line: &str) -> Value {
    eventually(line, async || {
        let profile = bluesky.bots_records(PROFILES).pop()?.value;
        profile["description"].as_str()?.ends_with(line).then_some(profile)
    })
    .await
}

#[tokio::test]
async fn one_login_lasts_through_expiry_and_restarts_until_it_is_revoked() {
    let (rig, bluesky) = set_up().await;
    let first = bluesky.bot(&rig, &[]).await;
    bluesky.network().access_tokens.clear();
    bluesky.answer_to(&bluesky.mentions("ana", "one")).await;
    let log = first.kill().await.stderr;

    bluesky.network().access_tokens.clear();
    let meanwhile = bluesky.mentions("ana", "two");
    let second = bluesky.bot(&rig, &[]).await;
    bluesky.answer_to(&meanwhile).await;
    let counts = || {
        let network = bluesky.network();
        (network.logins, network.refreshes)
    };
    assert_eq!(counts(), (1, 2));

    bluesky.network().refresh_tokens.clear();
    bluesky.network().access_tokens.clear();
    bluesky.answer_to(&bluesky.mentions("ana", "three")).await;
    assert_eq!(counts(), (2, 2));

    let log = log + &second.kill().await.stderr;
    assert_lacks(&log, "secret");
    assert_lacks(&log, APP_PASSWORD);
    let store = fs::metadata(rig.world.folder.path().join("companion.sqlite")).unwrap();
    assert_eq!(store.permissions().mode() & 0o077, 0);
}

#[tokio::test]
async fn the_login_moves_to_mongodb_where_replicas_share_it() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let (rig, bluesky) = set_up().await;
    bluesky.bot(&rig, &[]).await.kill().await;
    let meanwhile = bluesky.mentions("ana", "one");

    let settings = [database.setting()];
    let first = bluesky.bot(&rig, &settings).await;
    let second = bluesky.start_bot(&rig, &settings).await;
    bluesky.answer_to(&meanwhile).await;
    first.signal("TERM");
    assert!(first.finish().await.ok);
    second.until_logged("polling Bluesky").await;
    bluesky.answer_to(&bluesky.mentions("ana", "two")).await;

    profile_ending_in(&bluesky, "Online").await;
    assert_eq!(bluesky.network().logins, 1);
    assert_eq!(bluesky.bots_records(POSTS).len(), 2);
}

#[tokio::test]
async fn a_wrong_password_is_tried_once_and_an_outage_is_waited_out() {
    let (rig, bluesky) = set_up().await;
    let unset = bluesky.start_bot(&rig, &[("BLUESKY_APP_PASSWORD", " ")]).await;
    assert_has(unset.refusal().await, "set BLUESKY_HANDLE");
    let wrong = bluesky.start_bot(&rig, &[("BLUESKY_APP_PASSWORD", "wrong")]).await;
    assert_has(wrong.refusal().await, "refused BLUESKY_HANDLE and BLUESKY_APP_PASSWORD");
    assert_eq!(bluesky.network().logins, 1);

    bluesky.network().refusals.insert("createSession", [(502, "UpstreamFailure")].into());
    bluesky.network().refusals.insert("refreshSession", [(502, "UpstreamFailure")].into());
    let _running = bluesky.bot(&rig, &[("BLUESKY_HANDLE", "@Pivot.test")]).await;
    bluesky.network().access_tokens.clear();
    bluesky.answer_to(&bluesky.mentions("ana", "hi")).await;
    assert_eq!(bluesky.network().logins, 2);
}

#[tokio::test]
async fn the_profile_gains_a_label_and_a_status_and_loses_nothing_of_its_owners() {
    let (rig, bluesky) = set_up().await;
    let labels = |values| json!({ "$type": "com.atproto.label.defs#selfLabels", "values": values });
    let mut expected = json!({
        "$type": PROFILES, "displayName": "Pivot", "description": "I ride.",
        "avatar": { "$type": "blob", "ref": { "$link": "bafkrei" } }, "ofAnotherApp": [1, 2],
        "labels": labels(json!([{ "val": "!no-unauthenticated" }])),
    });
    bluesky.network().put(BOT, PROFILES, "self", json!({ "description": "Out of date" }));
    bluesky.network().owners_edit = Some(expected.clone());

    let running = bluesky.bot(&rig, &[]).await;
    expected["labels"] = labels(json!([{ "val": "!no-unauthenticated" }, { "val": "bot" }]));
    expected["description"] = "I ride.\n🟢 Online".into();
    assert_eq!(profile_ending_in(&bluesky, "Online").await, expected);

    running.signal("TERM");
    assert!(running.finish().await.ok);
    expected["description"] = "I ride.\n🔴 Offline".into();
    assert_eq!(bluesky.bots_records(PROFILES)[0].value, expected);
}

#[tokio::test]
async fn a_dry_run_prints_what_it_would_do_and_keeps_only_the_login() {
    let (rig, bluesky) = set_up().await;
    let running = bluesky.bot(&rig, &[("COMPANION_DRY_RUN", "true")]).await;
    let make_list = ("create_tricklist", json!({ "title": "Rails" }));
    rig.model.will([calls([make_list, ("like_post", json!({}))]), says("Made it.")]);
    let post = bluesky.mentions("ana", "make a list");
    // A person's second message is begun only when the first one's reply has gone.
    rig.model.until_asked(2).await;
    bluesky.mentions("ana", "thanks");
    rig.model.until_asked(3).await;
    running.signal("TERM");

    let printed = running.finish().await.stdout;
    for words in ["create_tricklist", "Rails", "Made it.", r#""kind":"like""#, &post.uri()] {
        assert_has(&printed, words);
    }
    assert!(bluesky.network().records.iter().all(|record| record.did != BOT));
    assert!(rig.server.rider("bsky-did:plc:ana").book().await.is_empty());

    let _real = bluesky.bot(&rig, &[]).await;
    bluesky.answer_to(&bluesky.mentions("ana", "for real")).await;
    assert_eq!(said(&rig.model.last()), ["for real"]);
    assert_eq!(bluesky.network().logins, 1);
}
