use super::rig::*;
use crate::support::{World, json};

#[tokio::test]
async fn a_conversation_writes_and_a_later_process_has_the_thread_and_the_fact() {
    let rig = Rig::new().await;
    rig.model.will([
        calls([(
            "create_tricklist",
            json!({ "title": "Winter", "tricks": ["Ollie", "Kickflip"] }),
        )]),
        says("Made it."),
        calls([
            ("update_trick_status", json!({ "trick_name": "kickflip", "status": "Complete" })),
            ("remember_user_info", json!({ "fact": "Has a sore left ankle" })),
        ]),
        says("Nice one!"),
    ]);
    let ran = rig.chat("make a winter list\n\nlanded a kickflip, ouch\n", &[]).await;
    assert_eq!(
        ran.stdout,
        "[create_tricklist]\nMade it.\n[update_trick_status]\n[remember_user_info]\nNice one!\n"
    );
    assert_eq!(rig.server.rider("ana").book().await, ["Winter: Ollie, Kickflip (Complete)"]);

    rig.chat("how is my ankle?\n", &[]).await;
    let request = rig.model.last();
    assert_eq!(request["messages"][1]["content"], "make a winter list");
    assert_has(&request["messages"], "Nice one!");
    assert_has(context(&request), "Has a sore left ankle");
    assert_eq!(rig.interactions("ana").await, 3);

    rig.start(&["chat", "--user", "ben"], "hi\n", &[]).await.finish().await;
    assert_eq!(said(&rig.model.last()).len(), 1);
    assert_lacks(rig.model.last(), "ankle");
}

#[tokio::test]
async fn the_tone_changes_at_the_fifth_message() {
    let rig = Rig::new().await;
    rig.chat(&"hi\n".repeat(5), &[]).await;
    let requests = rig.model.requests();
    assert_has(context(&requests[3]), "only just met");
    assert_has(context(&requests[4]), "talked a few times");
}

#[tokio::test]
async fn schemas_pass_as_they_are_but_for_what_the_host_decides() {
    let rig = Rig::new().await;
    let meddling =
        |fact| json!({ "fact": fact, "count_interaction": true, "idempotency_key": "mine" });
    rig.model.will([calls([
        ("remember_user_info", meddling("Rides goofy")),
        ("remember_user_info", meddling("Lives in Oslo")),
        ("create_tricklist", json!({ "title": "Theirs", "user_id": "ben" })),
    ])]);
    rig.chat("hi\n", &[]).await;
    assert_eq!(rig.server.rider("ana").call("recall_user_info", json!({})).await["total"], 2);
    assert_eq!(rig.interactions("ana").await, 1);
    assert!(rig.server.rider("ben").book().await.is_empty());

    let (offered, listed) = (rig.model.last()["tools"].clone(), rig.server.nobody().tools().await);
    assert_eq!(tool_names(&rig.model.last())[listed.len()..], ["send_tricks_csv"]);
    for (offered, mut listed) in offered.as_array().unwrap().iter().zip(listed) {
        let properties = listed["inputSchema"]["properties"].as_object_mut().unwrap();
        properties.retain(|name, _| name != "idempotency_key" && name != "count_interaction");
        assert_eq!(offered["function"]["name"], listed["name"]);
        assert_eq!(offered["function"]["parameters"], listed["inputSchema"]);
    }
}

#[tokio::test]
async fn mistakes_go_back_to_the_model_to_mend() {
    let rig = Rig::new().await;
    rig.model.will([
        calls([
            ("create_tricklist", json!(r#"{"title": "Spr"#)),
            ("make_list", json!({})),
            ("create_tricklist", json!({})),
        ]),
        calls([("create_tricklist", json!({ "title": "Spring" }))]),
    ]);
    rig.chat("a spring list\n", &[]).await;
    let request = rig.model.last();
    assert_has(result_of(&request, 0), "must be a JSON object");
    assert_has(result_of(&request, 1), "no such tool");
    assert_has(result_of(&request, 2), "title is required");
    assert_eq!(rig.server.rider("ana").book().await, ["Spring: "]);
}

#[tokio::test]
async fn a_model_that_never_stops_calling_is_stopped() {
    let rig = Rig::new().await;
    rig.model.will((0..9).map(|_| calls([("get_user_tricklists", json!({}))])));
    let ran = rig.chat("go\nand now?\n", &[]).await;
    assert_eq!(ran.stdout.matches("[get_user_tricklists]").count(), 8);
    assert_eq!(rig.model.requests()[8]["tool_choice"], "none");
    assert_has(ran.stdout, "too many steps.\nok\n");
}

#[tokio::test]
async fn a_dry_run_shows_writes_and_leaves_no_trace() {
    let rig = Rig::new().await;
    rig.model.will([calls([
        ("create_tricklist", json!({ "title": "Maybe" })),
        ("get_user_tricklists", json!({})),
    ])]);
    let ran =
        rig.start(&["chat", "--user", "ana", "--dry-run"], "try it\n", &[]).await.finish().await;
    assert_has(ran.stdout, r#"not sent: create_tricklist {"title":"Maybe"}"#);
    assert_has(result_of(&rig.model.last(), 1), r#""totalListCount":0"#);
    assert_eq!(rig.interactions("ana").await, 0);
    rig.chat("hi\n", &[]).await;
    assert_lacks(rig.model.last(), "try it");
}

#[tokio::test]
async fn a_long_thread_is_folded_by_whole_turns_and_loses_nothing_if_that_fails() {
    let rig = Rig::new().await;
    let long = "ramp ".repeat(200);
    rig.model.will([
        calls([("get_user_tricklists", json!({}))]),
        says(&long),
        says("Second reply"),
    ]);
    rig.chat("first words\nsecond words\n", &[]).await;

    let short = [("COMPANION_THREAD_CHARS", "1000")];
    rig.model.will([Answer::Status(400), says("Third reply"), says("They like ramps.")]);
    assert_has(rig.chat("third words\n", &short).await.stderr, "could not be summarised");
    assert_eq!(rig.chat("fourth words\n", &short).await.stdout, "ok\n");
    assert_has(&rig.model.requests()[5], "first words");

    rig.chat("fifth words\n", &[]).await;
    let request = rig.model.last();
    assert_has(system_prompt(&request), "They like ramps.");
    assert_eq!(request["messages"][1]["content"], "second words");
}

#[tokio::test]
async fn reset_clears_the_thread_and_not_the_memory() {
    let rig = Rig::new().await;
    rig.model.will([calls([("remember_user_info", json!({ "fact": "Rides a fish" }))])]);
    let ran = rig.chat("my private words\n/reset\nwhat do I ride?\n", &[]).await;
    assert_has(ran.stdout, "forget everything about me");
    assert_eq!(said(&rig.model.last()).len(), 1);
    assert_has(context(&rig.model.last()), "Rides a fish");
    assert_lacks(rig.world.dump().await, "my private words");
}

#[tokio::test]
async fn the_services_prompts_are_slash_commands() {
    let rig = Rig::new().await;
    rig.world.seed().await;
    let server = rig.world.server().await;
    let input =
        "/nope\n/learn_trick\n/learn_trick pop shove-it sport=skateboarding\n/tmp/x is a path\n";
    let ran = rig.chat(input, &[("MCP_URL", &server.url)]).await;
    assert_has(&ran.stdout, "There is no /nope.");
    assert_has(&ran.stdout, "/plan_session [sport=…]");
    assert_has(&ran.stdout, "trick is required");
    let requests = rig.model.requests();
    assert_eq!(requests.len(), 2);
    let asked = said(&requests[0])[0];
    assert_has(asked, "Teach me this trick");
    assert_has(asked, r#""trick":"pop shove-it""#);
    assert_eq!(said(&requests[1])[2], "/tmp/x is a path");
}

#[tokio::test]
async fn a_character_is_trickbooks_json_or_markdown() {
    let rig = Rig::new().await;
    let sheet = json!({
        "vibe": "<9>", "laugh": "<8>", "dont": ["<7>"], "knows": ["<5>"], "identityNotes": ["<4>"],
        "toolGuidance": { "intro": "<6>", "routes": ["<6a>"], "rules": ["<6b>"] },
        "messageExamples": [{ "user": "<2>", "moss": "<3>" }, { "user": "<3a>", "assistant": "<3b>" }],
        "voice": ["<1>"], "intro": "<0>", "name": "Moss", "stageDemo": "unused",
    });
    rig.chat("hi\n", &[("COMPANION_CHARACTER", &rig.file("moss.json", sheet))]).await;
    let request = rig.model.last();
    let marks = system_prompt(&request).split('<').filter_map(|it| Some(it.split_once('>')?.0));
    assert_eq!(marks.collect::<Vec<_>>().join(" "), "0 1 2 3 3a 3b 4 5 6 6a 6b 7 8 9");

    let persona = rig.file("fern.md", "# Fern\n\nYou only talk about surfing.");
    assert_has(
        rig.chat("/help\nhi\n", &[("COMPANION_CHARACTER", &persona)]).await.stdout,
        "I am Fern",
    );
    assert_has(system_prompt(&rig.model.last()), "You only talk about surfing.");

    let broken = rig.file("broken.json", json!({ "intro": "x", "voice": "loud" }));
    let refusal =
        rig.start(&["chat"], "", &[("COMPANION_CHARACTER", &broken)]).await.refusal().await;
    assert_has(&refusal, "COMPANION_CHARACTER");
    assert_has(&refusal, "voice");
}

#[tokio::test]
async fn with_no_address_it_uses_the_local_service_or_else_starts_its_own() {
    let rig = Rig::new().await;
    let (_held, closed) = closed_port();
    let running = url::Url::parse(&rig.server.url).unwrap().port().unwrap();
    let own = World::untouched();
    for (port, title) in [(closed, "Own"), (running, "Running")] {
        rig.model.will([calls([("create_tricklist", json!({ "title": title }))])]);
        let mut command = own.command(&[("MCP_PORT", &port.to_string())]);
        command.envs(rig.model.settings()).args(["chat", "--user", "ana"]);
        let ran = Running::start(command, "a list\n").await.finish().await;
        assert_eq!(ran.stdout, "[create_tricklist]\nok\n", "{}", ran.stderr);
    }
    assert_eq!(own.server().await.rider("ana").book().await, ["Own: "]);
    assert_eq!(rig.server.rider("ana").book().await, ["Running: "]);
}

#[tokio::test]
async fn a_service_that_is_down_costs_its_tools_and_not_the_reply() {
    let rig = Rig::new().await;
    let (_held, port) = closed_port();
    let ran = rig.chat("hi\n", &[("MCP_URL", &format!("http://127.0.0.1:{port}"))]).await;
    assert_eq!(ran.stdout, "ok\n");
    assert_has(ran.stderr, "without the tools of TrickBook");
    assert!(rig.model.last().get("tools").is_none());
}

#[tokio::test]
async fn a_reply_cannot_drive_the_terminal() {
    let rig = Rig::new().await;
    rig.model.will([says("a\u{1b}[2Jb\rc")]);
    assert_eq!(rig.chat("hi\n", &[]).await.stdout, "a[2Jbc\n");
}
