//! Each provider's departure from OpenAI's format, against a stand-in that enforces it.

use super::rig::*;
use crate::support::{Value, json};

fn messages(request: &Value) -> impl Iterator<Item = &Value> {
    request["messages"].as_array().unwrap().iter()
}

fn messages_with_calls(request: &Value) -> impl Iterator<Item = &Value> {
    messages(request).filter(|message| message.get("tool_calls").is_some())
}

fn list_call(title: &str) -> Value {
    let arguments = json!({ "title": title }).to_string();
    json!({ "function": { "name": "create_tricklist", "arguments": arguments } })
}

/// The write lands and its turn ends well, and so does a turn in a later process.
async fn assert_accepted(rig: &Rig, lists: &[&str]) {
    let calls = "[create_tricklist]\n".repeat(lists.len());
    assert_eq!(rig.chat("make it\n", &[]).await.stdout, calls + "ok\n");
    assert_eq!(rig.chat("thanks\n", &[]).await.stdout, "ok\n");
    assert_eq!(rig.server.rider("ana").book().await, lists);
    assert_eq!(messages_with_calls(&rig.model.last()).count(), 1);
    assert_eq!(rig.model.refusals(), 0);
}

#[tokio::test]
async fn gemini_gets_its_signature_back_and_its_unnumbered_calls_stay_apart() {
    let rig = Rig::new().await;
    rig.model.enforces(|request| {
        let signature = |message: &Value| message["tool_calls"][0]["extra_content"].clone();
        let expected = json!({ "google": { "thought_signature": "c2ln" } });
        let is_signed = messages_with_calls(request).all(|message| signature(message) == expected);
        (!is_signed).then_some("Function call is missing a thought_signature")
    });
    let mut signed = list_call("One");
    signed["extra_content"] = json!({ "google": { "thought_signature": "c2ln" } });
    let deltas = [signed, list_call("Two")].map(|call| json!({ "tool_calls": [call] }));
    rig.model.will([Answer::Stream(deltas.into())]);
    assert_accepted(&rig, &["One: ", "Two: "]).await;
}

fn deepseek(request: &Value) -> Option<&'static str> {
    let is_whole =
        messages_with_calls(request).all(|it| it["reasoning_content"] == "Hm, hm, a list.");
    (!is_whole).then_some("The `reasoning_content` in the thinking mode must be passed back")
}

#[tokio::test]
async fn deepseek_gets_its_reasoning_back_and_the_rider_never_sees_it() {
    let rig = Rig::new().await;
    rig.model.enforces(deepseek);
    let thinks = |text| json!({ "role": "assistant", "content": null, "reasoning_content": text });
    let call = json!({ "reasoning_content": null, "tool_calls": [list_call("One")] });
    rig.model.will([Answer::Stream(vec![thinks("Hm,"), thinks(" hm,"), thinks(" a list."), call])]);
    assert_accepted(&rig, &["One: "]).await;
}

#[tokio::test]
async fn a_thread_that_another_model_began_goes_on_with_deepseek() {
    let rig = Rig::new().await;
    let call = json!({ "odd_field": "of the first model", "tool_calls": [list_call("One")] });
    rig.model.will([Answer::Stream(vec![call]), says("Made.")]);
    rig.chat("make it\n", &[]).await;
    assert_has(rig.model.last(), "of the first model");

    rig.model.enforces(deepseek);
    rig.chat("thanks\n", &[("COMPANION_MODEL", "another")]).await;
    assert_eq!(said(&rig.model.last()), ["make it", "Made.", "thanks"]);
}

#[tokio::test]
async fn openrouter_gets_each_block_of_reasoning_back_whole() {
    let rig = Rig::new().await;
    rig.model.enforces(|request| {
        let expected = json!([
            { "type": "reasoning.text", "index": 0, "format": "v1", "text": "Let me", "signature": "c2ln" },
            { "type": "reasoning.encrypted", "index": 1, "data": "AAAA" },
        ]);
        let is_whole = messages_with_calls(request).all(|it| it["reasoning_details"] == expected);
        (!is_whole).then_some("Invalid `signature` in `thinking` block")
    });
    let pieces = [
        json!({ "type": "reasoning.text", "index": 0, "format": "v1", "text": "Let" }),
        json!({ "type": "reasoning.text", "index": 0, "format": "v1", "text": " me" }),
        json!({ "type": "reasoning.text", "index": 0, "format": "v1", "signature": "c2ln" }),
        json!({ "type": "reasoning.encrypted", "index": 1, "data": "AAAA" }),
    ];
    let mut deltas = Vec::from(pieces.map(|piece| json!({ "reasoning_details": [piece] })));
    deltas.push(json!({ "tool_calls": [list_call("One")] }));
    rig.model.will([Answer::Stream(deltas)]);
    assert_accepted(&rig, &["One: "]).await;
}

#[tokio::test]
async fn mistral_sends_parts_and_takes_only_one_system_message() {
    let rig = Rig::new().await;
    rig.model.enforces(|request| {
        let is_late = messages(request).skip(1).any(|message| message["role"] == "system");
        is_late.then_some("Unexpected role 'system' after role 'assistant'")
    });
    let thinking =
        json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Secret" }] });
    let parts = json!({ "content": [thinking, { "type": "text", "text": "Bonjour" }] });
    rig.model.will([Answer::Stream(vec![parts, json!({ "content": "!" })])]);
    assert_eq!(rig.chat("hi\nagain\n", &[]).await.stdout, "Bonjour!\nok\n");
    assert_eq!(rig.model.refusals(), 1);
    let request = rig.model.last();
    assert!(said(&request)[2].contains("today") && said(&request)[2].ends_with("again"));
}

#[tokio::test]
async fn reasoning_between_tags_reaches_neither_the_rider_nor_the_thread() {
    for pieces in [["<thi", "nk>Secret</th", "ink>\n\nGo."], ["Secret ", "plan</think>", "Go."]] {
        let rig = Rig::new().await;
        let answer = || Answer::Stream(pieces.map(|piece| json!({ "content": piece })).into());
        rig.model.will([answer(), answer()]);
        assert_eq!(rig.chat("hi\nagain\n", &[]).await.stdout, "Go.\nGo.\n");
        assert_lacks(rig.world.dump().await, "Secret");
    }
}

#[tokio::test]
async fn a_reply_that_was_cut_short_is_marked_and_a_cut_call_is_not_run() {
    let rig = Rig::new().await;
    let ends = |delta: Value, reason: &str| {
        Answer::Choices(vec![json!({ "delta": delta, "finish_reason": reason })])
    };
    let cut_call = json!({ "index": 0, "id": "a", "function": { "name": "undo_change" } });
    rig.model.will([
        ends(json!({ "content": "First, bend your" }), "length"),
        ends(json!({ "content": "You could" }), "content_filter"),
        ends(json!({ "refusal": "I cannot help with that." }), "stop"),
        ends(json!({ "tool_calls": [cut_call] }), "length"),
    ]);
    let ran = rig.chat("one\ntwo\nthree\nfour\n", &[]).await;
    assert_has(&ran.stdout, "First, bend your\n[My reply was cut short");
    assert_has(&ran.stdout, "You could\n[My reply was cut short");
    assert_has(&ran.stdout, "I cannot help with that.\n[");
    assert_eq!(ran.stdout.matches("cut short").count(), 4);
    assert_lacks(ran.stdout, "undo_change");
}

#[tokio::test]
async fn the_extra_body_satisfies_a_model_that_needs_it() {
    let rig = Rig::new().await;
    rig.model.enforces(|request| {
        let is_refused = request.get("tools").is_some() && request["reasoning_effort"] != "none";
        is_refused.then_some("Function tools with reasoning_effort are not supported")
    });
    assert_has(rig.start(&["chat"], "hi\n", &[]).await.refusal().await, "COMPANION_EXTRA_BODY");

    let extra = r#"{"reasoning_effort": "none", "stream_options": null}"#;
    assert_eq!(rig.chat("hi\n", &[("COMPANION_EXTRA_BODY", extra)]).await.stdout, "ok\n");
    assert!(rig.model.last().get("stream_options").is_none());
    for bad in ["[1]", r#"{"messages": []}"#] {
        let refusal =
            rig.start(&["chat"], "", &[("COMPANION_EXTRA_BODY", bad)]).await.refusal().await;
        assert_has(refusal, "COMPANION_EXTRA_BODY");
    }
}

pub fn has_long_max_length(schema: &Value) -> bool {
    let is_long = schema["maxLength"].as_u64().is_some_and(|length| length >= 2_000);
    match schema {
        Value::Object(fields) => is_long || fields.values().any(has_long_max_length),
        Value::Array(items) => items.iter().any(has_long_max_length),
        _ => false,
    }
}

#[tokio::test]
async fn llama_cpp_can_build_a_grammar_from_the_services_tools_in_any_host() {
    let rig = Rig::new().await;
    let inputs =
        rig.server.nobody().tools().await.into_iter().map(|tool| tool["inputSchema"].clone());
    assert!(!has_long_max_length(&inputs.collect()));
}
