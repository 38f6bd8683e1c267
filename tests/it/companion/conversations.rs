//! Conversations that run on every bot's channel, with kills. The terminal's are in `crashes`.

use std::collections::HashSet;

use super::rig::{bluesky::Bluesky, *};
use crate::support::{Value, eventually, json};

const ANA: i64 = 1;
const BEN: i64 = 2;

/// Where a turn is stopped, so that its process can be killed there.
#[derive(Clone, Copy)]
enum Step {
    Call(&'static str, Hold),
    FirstPrompt,
    PromptAfterWrite,
    Send(Hold),
}

const STEPS: [Step; 8] = [
    Step::Call("remember_user_info", Hold::Request),
    Step::Call("remember_user_info", Hold::Response),
    Step::FirstPrompt,
    Step::Call("create_tricklist", Hold::Request),
    Step::Call("create_tricklist", Hold::Response),
    Step::PromptAfterWrite,
    Step::Send(Hold::Request),
    Step::Send(Hold::Response),
];

/// It makes the list that the message names, and then says that name.
fn makes_the_list(request: &Value) -> Answer {
    let messages = request["messages"].as_array().unwrap();
    let asked = &messages.iter().rfind(|message| message["role"] == "user").unwrap()["content"];
    let title = format!("List {}", &asked.as_str().unwrap().rsplit("List ").next().unwrap()[..1]);
    match messages.last().unwrap()["role"].as_str() {
        Some("user") => calls([("create_tricklist", json!({ "title": title }))]),
        _ => says(&title),
    }
}

async fn killed_at_each_step_nothing_is_lost_or_written_twice<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    let relay = Relay::to(&rig.server.url).await;
    let settings = [
        ("MCP_URL", relay.url.as_str()),
        ("COMPANION_EXTRACT_FACTS", "false"),
        ("COMPANION_CONTEXT_TOKENS", "100000"),
    ];
    rig.model.improvises(makes_the_list);
    let mut running = peer.bot(&rig, &settings).await;
    let mut expected = Vec::new();

    for (number, step) in STEPS.into_iter().enumerate() {
        let title = format!("List {number}");
        let prompts = rig.model.requests().len();
        let write = calls([("create_tricklist", json!({ "title": title }))]);
        match step {
            Step::Call(tool, hold) => relay.trap(tool, hold),
            Step::FirstPrompt => rig.model.will([Answer::Silence]),
            Step::PromptAfterWrite => rig.model.will([write, Answer::Silence]),
            Step::Send(hold) => peer.send_trap().set(hold),
        }
        peer.writes(ANA, &title);
        match step {
            Step::Call(..) => relay.until_holding().await,
            Step::FirstPrompt => rig.model.until_asked(prompts + 1).await,
            Step::PromptAfterWrite => rig.model.until_asked(prompts + 2).await,
            Step::Send(_) => peer.send_trap().until_holding().await,
        }
        running.kill().await;
        peer.deliver_again();
        running = peer.bot(&rig, &settings).await;

        if matches!(step, Step::Send(Hold::Response)) && !P::SENDS_ONCE {
            expected.push(title.clone());
        }
        expected.push(title);
        assert_eq!(peer.replies(ANA, expected.len()).await, expected);
    }

    // Whatever was still to be repeated would come before this.
    peer.writes(ANA, "List 9");
    expected.push("List 9".into());
    assert_eq!(peer.replies(ANA, expected.len()).await, expected);
    let (rider, messages) = (peer.rider(ANA), STEPS.len() + 1);
    assert_eq!(rig.server.rider(&rider).book().await.len(), messages);
    assert_eq!(rig.interactions(&rider).await, messages);
    // Making a list twice would look the same in the book, but would need a second key.
    let writes = relay.calls_to("create_tricklist");
    let keys: HashSet<_> = writes.iter().map(|write| &write["idempotency_key"]).collect();
    assert_eq!((keys.len(), writes.len()), (messages, messages + 2));
}

async fn messages_that_wait_through_a_kill_are_answered_once_and_in_order<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    rig.model.will([Answer::Silence, says("one"), says("two"), says("three")]);
    let first = peer.bot(&rig, &[]).await;
    peer.writes(ANA, "first");
    peer.writes(ANA, "second");
    rig.model.until_asked(1).await;
    first.kill().await;

    peer.deliver_again();
    peer.writes(ANA, "third");
    let _second = peer.bot(&rig, &[]).await;
    assert_eq!(peer.replies(ANA, 3).await, ["one", "two", "three"]);
    let request = rig.model.last();
    assert_eq!(said(&request).len(), 5);
    for (text, words) in said(&request).iter().zip(["first", "one", "second", "two", "third"]) {
        assert_has(text, words);
    }
    assert_eq!(rig.interactions(&peer.rider(ANA)).await, 3);
}

async fn one_slow_turn_holds_up_nobody_else<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    let _running = peer.bot(&rig, &[("COMPANION_TIMEOUT_SECONDS", "600")]).await;
    rig.model.will([Answer::Silence]);
    peer.writes(ANA, "think hard");
    rig.model.until_asked(1).await;
    peer.writes(BEN, "hi");
    assert_eq!(peer.replies(BEN, 1).await, ["ok"]);
    assert_lacks(rig.model.last(), "think hard");
}

async fn health_metrics_and_the_status_page_follow_a_conversation<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    let running = peer.bot(&rig, &[("COMPANION_DRAIN_SECONDS", "600")]).await;
    peer.writes(ANA, "hi");
    running.until_page_has("/status", "1 received, 1 sent").await;
    running.until_page_has("/status", "last heard from").await;
    running.until_page_has("/metrics", r#"event="turn_answered"} 1"#).await;
    running.until_page_has("/metrics", r#"direction="receive"} 1"#).await;
    assert_eq!(running.admin_page("/ready").await.0, 200);

    running.signal("TERM");
    running.until_page_has("/status", "draining").await;
    assert_eq!(running.admin_page("/ready").await.0, 503);
    assert_eq!(running.admin_page("/health").await.0, 200);
}

async fn a_question_survives_a_kill<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    let club = json!({ "url": rig.server.url, "headers": { "x-user-id": "club" } });
    let config = rig.mcp_json(json!({ "club": club }));
    let settings = [("COMPANION_MCP_CONFIG", config.as_str())];
    rig.model.will([calls([("club__create_tricklist", json!({ "title": "Shared" }))])]);
    let first = peer.bot(&rig, &settings).await;
    peer.writes(ANA, "make it");
    peer.replies(ANA, 1).await;
    first.kill().await;

    peer.deliver_again();
    peer.writes(ANA, "yes");
    let _second = peer.bot(&rig, &settings).await;
    eventually("the reply", async || peer.sent_to(ANA).pop().filter(|last| last == "ok")).await;
    assert_eq!(rig.server.rider("club").book().await, ["Shared: "]);
    assert_eq!(rig.model.requests().len(), 2);

    peer.writes(BEN, "me too");
    peer.replies(BEN, 1).await;
    assert_lacks(&rig.model.last()["tools"], "club__");
}

async fn linking_survives_a_kill<P: ChannelPeer>() {
    let (rig, peer) = (Rig::new().await, P::start().await);
    let code = rig.world.run_ok(&["rider", "link", "ana"]).await;
    let first = peer.bot(&rig, &[]).await;
    peer.writes(ANA, &format!("/link {code}"));
    assert_has(&peer.replies(ANA, 1).await[0], r#"the account "ana"?"#);
    first.kill().await;

    rig.model.will([calls([("create_tricklist", json!({ "title": "Linked" }))])]);
    peer.deliver_again();
    peer.writes(ANA, "yes");
    peer.writes(ANA, "make a list");
    let _second = peer.bot(&rig, &[]).await;
    eventually("the reply", async || peer.sent_to(ANA).pop().filter(|last| last == "ok")).await;
    assert_eq!(rig.server.rider("ana").book().await, ["Linked: "]);
}

/// Runs every conversation on a channel, and then those that are named.
macro_rules! conversations {
    ($channel:ident, $peer:ty $(, $more:ident)*) => {
        mod $channel {
            use super::*;

            conversations!(
                @tests $peer,
                killed_at_each_step_nothing_is_lost_or_written_twice,
                messages_that_wait_through_a_kill_are_answered_once_and_in_order,
                one_slow_turn_holds_up_nobody_else,
                health_metrics_and_the_status_page_follow_a_conversation
                $(, $more)*
            );
        }
    };
    (@tests $peer:ty $(, $test:ident)+) => {$(
        #[tokio::test]
        async fn $test() {
            super::$test::<$peer>().await;
        }
    )+};
}

conversations!(telegram, BotApi, a_question_survives_a_kill, linking_survives_a_kill);
conversations!(whatsapp, CloudApi, a_question_survives_a_kill, linking_survives_a_kill);
conversations!(bluesky, Bluesky);
