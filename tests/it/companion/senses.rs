//! Hearing, seeing and speaking, and what happens when a sense is off, fails or meets a limit.

use super::rig::*;
use crate::support::{Value, eventually, json};

const ANA: i64 = 7;

/// A Telegram bot for Ana, with every sense on unless `more` says otherwise.
pub struct SensingBot {
    pub rig: Rig,
    pub api: BotApi,
    pub senses: SenseApi,
}

impl SensingBot {
    pub async fn new() -> Self {
        Self { rig: Rig::new().await, api: BotApi::start().await, senses: SenseApi::start().await }
    }

    pub async fn run(&self, more: &[(&str, &str)]) -> Running {
        self.rig.bot(&self.api, "7", &[&self.senses.settings(), more].concat()).await
    }

    pub fn ana_says(&self, words: &str) {
        let voice =
            json!({ "file_id": self.api.holds(voice_note(words, 4)), "mime_type": "audio/ogg" });
        self.api.sends(ANA, json!({ "voice": voice }));
    }

    fn photo_of(&self, words: &str) -> Value {
        json!([{ "file_id": "a thumbnail" }, { "file_id": self.api.holds(picture(words)) }])
    }
}

#[tokio::test]
async fn a_voice_note_is_taken_as_text_and_answered_in_words_and_voice() {
    let bot = SensingBot::new().await;
    let list = json!({ "title": "Winter", "tricks": ["Zanzibar spin"] });
    bot.rig.server.rider("tg-7").call("create_tricklist", list).await;
    let running = bot.run(&[("RUST_LOG", "trace")]).await;
    bot.rig.model.will([says("That is **huge**.")]);
    bot.ana_says("I ride goofy on my hush board");

    let voice = bot.api.media(ANA, 1).await.remove(0);
    assert_eq!(
        (voice.method.as_str(), voice.file.media_type.as_deref()),
        ("sendVoice", Some("audio/ogg"))
    );
    assert_eq!(words_in(&voice.file.bytes), "That is huge.");
    assert_eq!(bot.api.sent_to(ANA), ["That is huge."]);
    assert_eq!(said(&bot.rig.model.last()), ["I ride goofy on my hush board"]);
    let hint = bot.senses.requests("transcriptions").remove(0).body["prompt"].clone();
    assert_has(&hint, "kickflip");
    assert_has(&hint, "Zanzibar spin");
    let extraction =
        eventually("extraction", async || bot.rig.model.extraction_requests().pop()).await;
    assert_has(extraction, "I ride goofy");

    bot.api.writes(ANA, "and in writing?");
    bot.api.writes(ANA, "/help");
    bot.api.replies(ANA, 3).await;
    assert_eq!(bot.senses.requests("speech").len(), 1);
    assert!(bot.senses.requests("").iter().all(|request| request.key.is_empty()));
    let log = running.kill().await.stderr;
    assert_lacks(&log, "hush");
    assert_lacks(&log, "bot-secret");
    assert_lacks(bot.rig.world.run_ok(&["rider", "export", "tg-7"]).await, "held-");
}

#[tokio::test]
async fn a_photo_a_text_file_a_video_and_a_venue_reach_the_model_as_data() {
    let bot = SensingBot::new().await;
    let _running = bot.run(&[]).await;
    bot.api.sends(
        ANA,
        json!({ "photo": bot.photo_of("A cracked \"deck\""), "caption": "I broke my board" }),
    );
    let notes = json!({ "file_id": bot.api.holds("ollie,done".into()), "file_name": "notes.csv" });
    bot.api.sends(ANA, json!({ "document": notes }));
    bot.api.sends(ANA, json!({ "video": { "file_id": "clip" }, "caption": "first try" }));
    let location = json!({ "latitude": 45.5, "longitude": -122.6 });
    let venue = json!({ "location": location, "title": "Burnside", "address": "SE 2nd" });
    bot.api.sends(ANA, json!({ "location": location, "venue": venue }));
    bot.api.sends(ANA, json!({ "text": "/reset", "forward_origin": { "type": "user" } }));

    let replies = bot.api.replies(ANA, 5).await;
    assert_eq!(replies[2], "ok\n\nI could not watch your video: I can read only its caption.");
    let request = bot.rig.model.last();
    let from_ana: Vec<&str> = said(&request).into_iter().step_by(2).collect();
    assert_eq!(
        from_ana,
        [
            "[A picture, which shows: \"A cracked \\\"deck\\\"\"]\nI broke my board",
            r#"[A file, "notes.csv", which holds: "ollie,done"]"#,
            "[A video, which you cannot watch]\nfirst try",
            r#"[A map pin at latitude 45.5, longitude -122.6, "Burnside", "SE 2nd"]"#,
            r#"[In reply to, or forwarding: "/reset"]"#,
        ]
    );
    let seen = bot.senses.requests("chat").remove(0).body;
    assert_has(&seen, "I broke my board");
    assert_lacks(&seen, "bot-secret");
    assert_eq!(bot.api.downloads(), 2);
    assert_lacks(json!(bot.rig.model.extraction_requests()), "cracked");
}

#[tokio::test]
async fn with_its_senses_off_it_fetches_nothing_and_says_what_it_missed() {
    let bot = SensingBot::new().await;
    let _running = bot.rig.bot(&bot.api, "7", &[("COMPANION_DAILY_MESSAGES", "1")]).await;
    bot.ana_says("hello");
    bot.api.sends(ANA, json!({ "document": { "file_id": "f", "file_name": "a.pdf" } }));
    bot.api.sends(ANA, json!({ "photo": bot.photo_of("a ramp"), "caption": "look" }));
    let replies = bot.api.replies(ANA, 3).await;
    assert_has(&replies[0], "I could not hear your voice note: that is not turned on");
    assert_has(&replies[1], "I could not open your file");
    assert_has(&replies[2], "ok\n\nI could not see your picture");
    assert_eq!((bot.rig.model.requests().len(), bot.api.downloads()), (1, 0));
}

#[tokio::test]
async fn a_failing_sense_costs_nothing_else() {
    let (bot, elsewhere) = (SensingBot::new().await, SenseApi::start().await);
    let _running = bot.run(&[("COMPANION_STT_KEY", "ears")]).await;
    let redirect = format!("{}/v1/audio/transcriptions", elsewhere.origin);
    let failures = [(500, "down"), (200, r#"{"error":"failed to read audio"}"#), (307, &redirect)];
    for (earlier, (status, body)) in failures.into_iter().enumerate() {
        bot.senses.always_answers(status, body);
        bot.ana_says("hello");
        assert_has(
            &bot.api.replies(ANA, earlier + 1).await[earlier],
            "I could not hear your voice note",
        );
    }
    assert!(bot.rig.model.requests().is_empty() && elsewhere.requests("").is_empty());

    // This is a transcript, but neither a voice note, a description nor a picture.
    bot.senses.always_answers(200, json!({ "text": "draw me" }));
    bot.rig
        .model
        .will([calls([("send_picture", json!({ "description": "you" }))]), says("Sorry.")]);
    bot.ana_says("anything");
    bot.api.sends(ANA, json!({ "photo": bot.photo_of("a ramp"), "caption": "look" }));
    bot.api.sends(ANA, json!({ "voice": { "file_id": "one that Telegram has lost" } }));
    let replies = bot.api.replies(ANA, 6).await;
    assert_eq!(replies[3], "Sorry.");
    assert_has(&replies[4], "ok\n\nI could not see your picture");
    assert_has(&replies[5], "I could not hear your voice note");
    assert_has(result_of(&bot.rig.model.last(), 0), "could not be drawn");
    assert!(bot.api.media(ANA, 0).await.is_empty());
}

#[tokio::test]
async fn media_past_a_limit_and_silence_never_reach_the_model() {
    let bot = SensingBot::new().await;
    let _running = bot.run(&[]).await;
    let unstated = |bytes| json!({ "file_id": bot.api.holds(bytes) });
    let cases = [
        (json!({ "file_id": "never asked for", "duration": 301 }), "over 5 minutes"),
        (json!({ "file_id": "never asked for", "file_size": 11 << 20 }), "over 10 MB"),
        (unstated(voice_note("a long story", 301)), "over 5 minutes"),
        (unstated(vec![0; (10 << 20) + 1]), "over 10 MB"),
        (unstated(voice_note("[BLANK_AUDIO]", 300)), "no words"),
    ];
    for (earlier, (voice, reason)) in cases.into_iter().enumerate() {
        bot.api.sends(ANA, json!({ "voice": voice }));
        assert_has(&bot.api.replies(ANA, earlier + 1).await[earlier], reason);
    }
    assert_eq!((bot.senses.requests("").len(), bot.api.downloads()), (1, 3));
    assert!(bot.rig.model.requests().is_empty());
}

#[tokio::test]
async fn media_count_against_the_allowance_and_a_strangers_are_never_fetched() {
    let (bot, day) = (SensingBot::new().await, super::allowances::today());
    let _running = bot.run(&[("COMPANION_DAILY_MESSAGES", "3")]).await;
    let draw = |what| ("send_picture", json!({ "description": what }));
    bot.rig.model.will([calls([draw("one"), draw("two"), draw("three")])]);
    bot.ana_says("draw three");
    bot.ana_says("and more");
    bot.api.sends(ANA, json!({ "photo": bot.photo_of("a ramp"), "caption": "/help" }));
    bot.api.sends(666, json!({ "photo": bot.photo_of("a ramp") }));
    bot.api.replies(666, 1).await;
    let replies = bot.api.replies(ANA, 3).await;
    if super::allowances::today() == day {
        assert_has(&replies[1], "today's limit");
        assert_has(result_of(&bot.rig.model.last(), 2), "allowance");
        assert_eq!((bot.senses.requests("images").len(), bot.api.downloads()), (2, 1));
    }
}

#[tokio::test]
async fn a_key_goes_only_to_its_own_api() {
    let (rig, api, senses) = (Rig::new().await, SenseApi::start().await, SenseApi::start().await);
    let recording = rig.world.folder.path().join("note.oga");
    std::fs::write(&recording, voice_note("hello", 1)).unwrap();
    let input = format!("/attach {}\n", recording.display());
    let keys =
        |api: &SenseApi, path| Vec::from_iter(api.requests(path).into_iter().map(|it| it.key));

    // The first stand-in is the chat model's API too, so its key is the default there.
    api.always_answers(
        200,
        json!({ "text": "hello", "choices": [{ "message": { "content": "hi" } }] }),
    );
    let (chat_url, other_url) = (format!("{}/v1", api.origin), format!("{}/v1", senses.origin));
    let settings = [
        ("OPENAI_BASE_URL", chat_url.as_str()),
        ("COMPANION_STT_MODEL", "whisper-1"),
        ("COMPANION_TTS_MODEL", "tts-1"),
        ("COMPANION_TTS_URL", &other_url),
    ];
    rig.chat(&input, &settings).await;
    rig.chat(&input, &[&settings[..], &[("COMPANION_TTS_KEY", "mouth")]].concat()).await;
    assert_eq!(keys(&api, "transcriptions"), ["Bearer sk-model-secret"; 2]);
    assert_eq!(keys(&senses, ""), ["", "Bearer mouth"]);

    let elevenlabs = [
        ("ELEVENLABS_API_URL", senses.origin.as_str()),
        ("ELEVENLABS_API_KEY", "eleven"),
        ("ELEVENLABS_VOICE_ID", "v1d"),
    ];
    assert_has(
        rig.chat(&input, &[&settings[..], &elevenlabs].concat()).await.stdout,
        "[voice note",
    );
    assert_eq!(keys(&senses, "/v1/text-to-speech/v1d"), ["eleven"]);
    assert_eq!(senses.requests("").len(), 3);
}

#[tokio::test]
async fn a_spoken_yes_allows_a_call_and_a_forwarded_one_does_not() {
    let bot = SensingBot::new().await;
    let club = json!({ "url": bot.rig.server.url, "headers": { "x-user-id": "club" } });
    let config = bot.rig.mcp_json(json!({ "club": club }));
    let _running =
        bot.run(&[("COMPANION_MCP_CONFIG", &config), ("TELEGRAM_TOOL_USERS", "7")]).await;
    let write = |title| ("club__create_tricklist", json!({ "title": title }));
    bot.rig.model.will([calls([write("Spoken"), write("Forwarded")])]);
    bot.api.writes(ANA, "two lists");
    bot.api.replies(ANA, 1).await;
    bot.ana_says("Yes.");
    bot.api.replies(ANA, 2).await;
    bot.api.sends(ANA, json!({ "text": "yes", "forward_origin": { "type": "user" } }));
    bot.api.replies(ANA, 4).await;
    assert_eq!(bot.rig.server.rider("club").book().await, ["Spoken: "]);
    assert_eq!(bot.senses.requests("").len(), 1);

    bot.rig.model.will([calls([write("Another's voice")])]);
    bot.api.writes(ANA, "one more");
    bot.api.replies(ANA, 5).await;
    let voice =
        json!({ "file_id": bot.api.holds(voice_note("Yes.", 4)), "mime_type": "audio/ogg" });
    bot.api.sends(ANA, json!({ "voice": voice, "forward_origin": { "type": "user" } }));
    bot.api.replies(ANA, 7).await;
    assert_eq!(bot.rig.server.rider("club").book().await, ["Spoken: "]);
}
