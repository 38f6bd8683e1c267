//! Every prompt fits the model's window, however that is found out.

use super::rig::*;
use crate::support::{Value, json};

const LLAMA_CPP: &str = "the request exceeds the available context size, try increasing it";
const SMALL: (&str, &str) = ("COMPANION_CONTEXT_TOKENS", "4096");

/// It reads the lists for every fifth message, and sometimes runs on.
fn talkative(request: &Value) -> Answer {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let text = last["content"].as_str().unwrap();
    match last["role"].as_str() {
        Some("user") if text.ends_with('5') => calls([("get_user_tricklists", json!({}))]),
        Some("user") if text.ends_with('7') => says(&"Keep your shoulders level. ".repeat(60)),
        _ => says("Good going. Try it again a little faster."),
    }
}

async fn give_ana_a_long_list(rig: &Rig) {
    let tricks = Value::from_iter((0..100).map(|number| format!("Trick number {number}")));
    rig.server
        .rider("ana")
        .call("create_tricklist", json!({ "title": "Big", "tricks": tricks }))
        .await;
}

#[tokio::test]
async fn two_hundred_messages_in_a_small_window_never_overflow() {
    let rig = Rig::new().await;
    give_ana_a_long_list(&rig).await;
    rig.model.has_window(Window::Refusing(4_096, LLAMA_CPP));
    rig.model.serves("/props", json!({ "default_generation_settings": { "n_ctx": 4_096 } }));
    rig.model.improvises(talkative);
    let message = |number| match number {
        100 => format!("{}\n", "a pasted page ".repeat(3_000)),
        _ => format!("I went riding again, and this is story {number}\n"),
    };
    // In several runs, so that none of them nears a test's deadline on a busy machine.
    for first in (0..200).step_by(40) {
        let input: String = (first..first + 40).map(message).collect();
        let ran = rig.chat(&input, &[]).await;
        assert_eq!((ran.stdout.lines().count(), ran.stderr.as_str()), (44, ""));
    }
    assert_eq!(rig.model.refusals(), 0);
    assert_has(rig.model.last(), "story 198");
}

#[tokio::test]
async fn an_overflow_is_learned_from_however_it_is_reported() {
    let stated = "This model's maximum context length is 4096 tokens.";
    for window in [
        Window::Refusing(4_096, LLAMA_CPP),
        Window::Refusing(4_096, stated),
        Window::Cutting(4_096),
    ] {
        let rig = Rig::new().await;
        rig.model.has_window(window);
        assert_eq!(rig.chat("one\ntwo\nthree\n", &[]).await.stdout, "ok\nok\nok\n");
        assert!((1..=3).contains(&rig.model.refusals()));
        // What the model made of a cut prompt is not acted on.
        assert!(rig.server.rider("ana").book().await.is_empty());
    }
}

#[tokio::test]
async fn a_provider_that_states_its_window_is_never_sent_too_much() {
    for (path, page) in [
        ("/api/ps", json!({ "models": [] })),
        ("/api/ps", json!({ "models": [{ "name": "scripted:latest", "context_length": 4_096 }] })),
        ("/v1/models", json!({ "data": [{ "id": "scripted", "max_model_len": 4_096 }] })),
    ] {
        let rig = Rig::new().await;
        rig.model.has_window(Window::Cutting(4_096));
        rig.model.serves(path, page);
        rig.chat("hi\n", &[]).await;
        assert_eq!(rig.model.refusals(), 0);
    }
}

#[tokio::test]
async fn tools_that_suit_the_message_are_offered_and_the_model_can_ask_for_others() {
    let rig = Rig::new().await;
    rig.model.will([
        calls([("find_tools", json!({ "query": "a tool that teaches the way to a goal trick, prerequisites in order" }))]),
        says("Done."),
    ]);
    rig.chat("any good skateparks around Lisbon?\n", &[SMALL]).await;
    let requests = rig.model.requests();
    let first = tool_names(&requests[0]);
    assert!(first.contains(&"search_spots") && !first.contains(&"learning_path"), "{first:?}");
    assert!(tool_names(&requests[1]).contains(&"learning_path"));

    rig.chat("hi\n", &[]).await;
    assert!(!tool_names(&rig.model.last()).contains(&"find_tools"));
}

#[tokio::test]
async fn a_result_that_does_not_fit_loses_whole_items_and_says_so() {
    let rig = Rig::new().await;
    give_ana_a_long_list(&rig).await;
    let read = || ("get_user_tricklists", json!({}));
    rig.model.will([calls([read()])]);
    rig.model.will((0..6).map(|_| calls([read(), read(), read(), read()])));
    rig.chat("show my list\n", &[SMALL]).await;

    let requests = rig.model.requests();
    let result: Value = serde_json::from_str(result_of(&requests[1], 0)).unwrap();
    let tricks = result["lists"][0]["tricks"].as_array().unwrap();
    assert!((5..100).contains(&tricks.len()) && tricks.iter().all(|it| it["status"] == "To Do"));
    assert_has(&result["leftOut"], &format!("{} items", 100 - tricks.len()));
    assert!(requests.iter().all(|request| prompt_tokens(request) < 3_700));
}

#[tokio::test]
async fn what_changes_comes_last_so_that_a_prefix_cache_works() {
    let rig = Rig::new().await;
    rig.model.will([calls([("remember_user_info", json!({ "fact": "Rides a fish" }))])]);
    rig.chat(&"hello there\n".repeat(6), &[]).await;
    for pair in rig.model.requests()[1..].windows(2) {
        let [before, after] = [0, 1].map(|place| pair[place]["messages"].as_array().unwrap());
        let context_place = before.iter().rposition(|message| message["role"] == "system").unwrap();
        assert!(after.starts_with(&before[..context_place]));
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
    }
}

#[tokio::test]
async fn even_a_small_prompt_has_the_riders_date_home_and_cautions() {
    let rig = Rig::new().await;
    let ana = rig.server.rider("ana");
    let injury = json!({ "home": "Auckland", "fact": "Cracked a rib", "kind": "injury" });
    ana.call("remember_user_info", injury).await;
    for number in 0..12 {
        let fact = format!("Likes bowl number {number}");
        ana.call("remember_user_info", json!({ "fact": fact })).await;
    }
    let today = || jiff::Timestamp::now().in_tz("Pacific/Auckland").unwrap().date().to_string();
    let day_before = today();
    rig.chat("which bowl do I like?\n", &[SMALL]).await;

    let request = rig.model.last();
    let known = context(&request);
    assert!(known.contains(&day_before) || known.contains(&today()), "{known}");
    for part in ["New Zealand", "Pacific/Auckland", "Cracked a rib"] {
        assert_has(known, part);
    }
}
