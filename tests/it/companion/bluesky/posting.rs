//! Replies and reactions: their form, and that each is written once.

use super::set_up;
use crate::{
    companion::rig::{bluesky::*, *},
    support::{Value, json},
};

const LIKES: &str = "app.bsky.feed.like";
const FOLLOWS: &str = "app.bsky.graph.follow";

/// Each post must answer the one before it.
#[track_caller]
fn assert_thread(first: &Record, posts: &[Record]) {
    for (parent, post) in [first].into_iter().chain(posts).zip(posts) {
        assert_eq!(post.value["reply"], parent.as_parent());
    }
}

#[tokio::test]
async fn a_long_reply_is_one_thread_even_if_the_bot_is_killed_between_posting_and_knowing_it() {
    let (rig, bluesky) = set_up().await;
    let first = bluesky.bot(&rig, &[]).await;
    let texts = ["🏄🏽".repeat(300), "👨‍👩‍👧‍👦".repeat(120), "👨‍👩‍👧‍👦 done".to_owned()];
    rig.model.will([says(&texts.concat())]);
    bluesky.network().untrapped_posts = 1;
    bluesky.send_trap().set(Hold::Response);
    let mention =
        bluesky.replies("ana", "@pivot.test go on", &bluesky.posts("ana", "Hi", json!({})));
    let before = bluesky.until_written(POSTS, 2).await;
    first.kill().await;

    let _second = bluesky.bot(&rig, &[]).await;
    let posts = bluesky.until_written(POSTS, 3).await;
    assert_eq!(Vec::from_iter(posts.iter().map(Record::text)), texts);
    assert_eq!(posts[1].cid, before[1].cid);
    assert_thread(&mention, &posts);
    assert_eq!(rig.model.requests().len(), 1);
}

#[tokio::test]
async fn facets_count_bytes_and_tag_only_people_who_exist_and_are_not_blocked() {
    let (rig, bluesky) = set_up().await;
    let _running = bluesky.bot(&rig, &[]).await;
    bluesky.posts("eve", "Hi", json!({}));
    bluesky.network().viewer_states.insert("did:plc:eve".into(), json!({ "blockedBy": true }));
    rig.model
        .will([says("🛹 Olé @Ana.test, @nobody.test @eve.test: https://example.org/é. #ollie")]);
    let reply = bluesky.answer_to(&bluesky.mentions("ana", "hi")).await;

    let facets = reply.value["facets"].as_array().unwrap().iter().map(|facet| {
        let offset = |name: &str| facet["index"][name].as_u64().unwrap() as usize;
        json!([reply.text()[offset("byteStart")..offset("byteEnd")], facet["features"]])
    });
    let link = "https://example.org/é";
    assert_eq!(
        Value::from_iter(facets),
        json!([
            ["@Ana.test", [{ "$type": "app.bsky.richtext.facet#mention", "did": "did:plc:ana" }]],
            [link, [{ "$type": "app.bsky.richtext.facet#link", "uri": link }]],
            ["#ollie", [{ "$type": "app.bsky.richtext.facet#tag", "tag": "ollie" }]],
        ])
    );
}

#[tokio::test]
async fn the_model_can_like_repost_follow_or_say_nothing() {
    let (rig, bluesky) = set_up().await;
    let _running = bluesky.bot(&rig, &[]).await;
    let none = || json!({});
    rig.model.will([
        calls([("like_post", none()), ("like_post", none()), ("repost_post", none())]),
        calls([("follow_author", none()), ("ignore_post", none())]),
        calls([("ignore_post", none())]),
        says(""),
        calls([("follow_author", none())]),
        says("Already do."),
    ]);
    let posts = ["landed it", "spam", "bye", "follow me"].map(|text| bluesky.mentions("ana", text));
    assert_eq!(bluesky.answer_to(&posts[3]).await.text(), "Already do.");
    bluesky.answer_to(&bluesky.mentions("ana", "last")).await;

    assert_eq!(bluesky.bots_records(POSTS).len(), 2);
    let subjects = |collection| {
        Value::from_iter(
            bluesky.bots_records(collection).iter().map(|it| it.value["subject"].clone()),
        )
    };
    assert_eq!(subjects(LIKES), json!([posts[0].reference()]));
    assert_eq!(subjects("app.bsky.feed.repost"), json!([posts[0].reference()]));
    assert_eq!(subjects(FOLLOWS), json!(["did:plc:ana"]));
}

#[tokio::test]
async fn a_reply_waits_out_a_rate_limit_and_is_dropped_if_its_reader_is_blocked_meanwhile() {
    let (rig, bluesky) = set_up().await;
    let running = bluesky.bot(&rig, &[]).await;
    bluesky.until_written(PROFILES, 1).await;
    bluesky.network().refusals.insert("putRecord", [(429, "RateLimitExceeded")].into());
    bluesky.answer_to(&bluesky.mentions("ana", "hi")).await;
    assert_eq!(bluesky.network().calls_while_limited, 0);

    bluesky.network().refusals.insert("putRecord", [(502, "UpstreamFailure"); 20].into());
    bluesky.mentions("eve", "hi");
    running.until_logged("UpstreamFailure").await;
    bluesky.network().viewer_states.insert("did:plc:eve".into(), json!({ "blocking": "at://a" }));
    running.until_logged("someone who is blocked").await;
    assert_eq!(bluesky.bots_records(POSTS).len(), 1);
}

#[tokio::test]
async fn no_reply_takes_more_than_twenty_posts() {
    let (rig, bluesky) = set_up().await;
    let _running = bluesky.bot(&rig, &[]).await;
    rig.model.will([says(&"a".repeat(300 * 21))]);
    bluesky.mentions("ana", "flood");
    bluesky.answer_to(&bluesky.mentions("ana", "next")).await;
    let posts = bluesky.bots_records(POSTS);
    assert_eq!(posts.len(), 21);
    assert_has(posts[19].text(), "too long");
}

#[tokio::test]
async fn a_picture_is_seen_and_one_is_posted_with_its_description() {
    let ((rig, bluesky), senses) = (set_up().await, SenseApi::start().await);
    let _running = bluesky.bot(&rig, &senses.settings()).await;
    bluesky.network().blobs.push(picture("a kinked rail"));
    let draws = ("send_picture", json!({ "description": "a bowl at dawn" }));
    rig.model.will([calls([("like_post", json!({})), draws]), says("Mine:")]);
    let embed = json!({ "images": [{ "image": { "ref": { "$link": "0" } } }] });
    let mention = bluesky.posts("ana", "@pivot.test look", json!({ "embed": embed }));

    let posts = bluesky.until_written(POSTS, 2).await;
    assert_thread(&mention, &posts);
    assert_eq!(posts[1].value["embed"]["images"][0]["alt"], "a bowl at dawn");
    assert_eq!(words_in(&bluesky.network().blobs[1]), "a bowl at dawn");
    let request = rig.model.last();
    assert_has(said(&request)[0], "a kinked rail");
    let mut forms = tool_names(&request);
    forms.retain(|name| name.starts_with("send_"));
    assert_eq!(forms, ["send_picture"]);
}
