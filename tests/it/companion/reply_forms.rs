//! The forms that the model can give a reply, and how long their files are kept.

use std::fs;

use super::{outside::filesystem_server, replicas::ThreadDatabase, rig::*, senses::SensingBot};
use crate::support::{Value, eventually, json};

const ANA: i64 = 7;

fn reply_tools(request: &Value) -> Vec<&str> {
    tool_names(request).into_iter().filter(|name| name.starts_with("send_")).collect()
}

fn draws(description: &str) -> Answer {
    calls([("send_picture", json!({ "description": description }))])
}

/// How many files the threads' SQLite store holds.
fn stored_files(rig: &Rig) -> i64 {
    let store =
        rusqlite::Connection::open(rig.world.folder.path().join("companion.sqlite")).unwrap();
    let count = "SELECT count(*) FROM documents WHERE collection = 'companion_files'";
    store.query_row(count, [], |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn only_what_the_settings_allow_is_offered_or_run() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let _running = rig.bot(&api, "7", &[]).await;
    rig.model.will([draws("a ramp")]);
    api.writes(ANA, "draw");
    assert_eq!(api.replies(ANA, 1).await, ["ok"]);
    assert_eq!(reply_tools(&rig.model.last()), ["send_map_pin", "send_tricks_csv"]);
    assert_has(result_of(&rig.model.last(), 0), "no such tool");
}

#[tokio::test]
async fn the_model_can_choose_a_voice_note_pictures_and_pins() {
    let bot = SensingBot::new().await;
    let burnside = json!({ "latitude": 45.5, "longitude": -122.6, "name": "Burnside" });
    bot.rig.model.will([
        calls([
            ("send_picture", json!({ "description": "a bowl at dawn" })),
            ("send_picture", json!({ "description": "waving", "shows_you": true })),
            ("send_map_pin", burnside.clone()),
            ("send_map_pin", burnside),
            ("send_map_pin", json!({ "latitude": 1, "longitude": 2 })),
            ("send_map_pin", json!({ "latitude": 91, "longitude": 2 })),
            ("send_voice_note", json!({})),
        ]),
        says(&"Here. ".repeat(1_000)),
    ]);
    let _running = bot.run(&[]).await;
    bot.api.writes(ANA, "show me");

    let media = bot.api.media(ANA, 5).await;
    let methods: Vec<&str> = media.iter().map(|sent| sent.method.as_str()).collect();
    assert_eq!(methods, ["sendVoice", "sendPhoto", "sendPhoto", "sendVenue", "sendLocation"]);
    assert_eq!(words_in(&media[0].file.bytes), "Here. ".repeat(682).trim_end());
    assert_eq!(bot.api.sent_to(ANA).join(" "), "Here. ".repeat(1_000).trim_end());
    assert_eq!(words_in(&media[1].file.bytes), "a bowl at dawn");
    for words in ["Pivot", "orange helmet", "What they are doing: ", "waving"] {
        assert_has(words_in(&media[2].file.bytes), words);
    }
    assert_eq!(
        (&media[3].body["title"], &media[3].body["latitude"]),
        (&json!("Burnside"), &json!(45.5))
    );
    assert_has(result_of(&bot.rig.model.last(), 5), "latitude must be");
    eventually("the files to go", async || (stored_files(&bot.rig) == 0).then_some(())).await;
}

#[tokio::test]
async fn a_picture_is_had_from_each_kind_of_model_but_never_from_another_host() {
    let (rig, senses, elsewhere) =
        (Rig::new().await, SenseApi::start().await, SenseApi::start().await);
    let draw_with = async |model| {
        rig.model.will([draws("a ramp"), says("")]);
        let settings = [senses.settings(), vec![("COMPANION_IMAGE_MODEL", model)]].concat();
        rig.chat("draw\n", &settings).await.stdout
    };
    for model in ["dall-e-3", "an-alias"] {
        assert_eq!(
            draw_with(model).await,
            "[send_picture]\n[picture: picture.png, 20 bytes; /save keeps it]\n"
        );
    }
    for (host, is_fetched) in [(&senses, true), (&elsewhere, false)] {
        senses.always_answers(
            200,
            json!({ "data": [{ "url": format!("{}/drawn.png", host.origin) }] }),
        );
        assert_eq!(draw_with("local").await.contains("[picture:"), is_fetched);
        assert_eq!(host.requests("drawn.png").len(), usize::from(is_fetched));
    }
}

#[tokio::test]
async fn a_file_that_a_real_file_server_returns_arrives_as_an_attachment() {
    let Some(program) = filesystem_server().await else { return };
    let (bot, folder) = (SensingBot::new().await, tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    let trip =
        [b"%PDF-1.7\n".as_slice(), &Vec::from_iter((0..=255).cycle().take(300_000))].concat();
    fs::write(path("road trip.pdf"), &trip).unwrap();
    fs::write(path("ramp.png"), picture("a ramp")).unwrap();
    fs::write(path("unsent.pdf"), "read, and not sent").unwrap();
    fs::write(path("unread.pdf"), "never read").unwrap();
    let config =
        bot.rig.mcp_json(json!({ "files": { "command": program, "args": [folder.path()] } }));
    let read = |name| ("files__read_media_file", json!({ "path": path(name) }));
    let send = |name: Value| ("send_file", json!({ "name": name }));
    bot.rig.model.will([
        calls([read("road trip.pdf"), read("ramp.png"), read("unsent.pdf")]),
        calls([
            send(json!(path("road trip.pdf"))),
            send(json!("ramp.png")),
            send(json!(path("unread.pdf"))),
        ]),
    ]);
    let _running =
        bot.run(&[("COMPANION_MCP_CONFIG", &config), ("TELEGRAM_TOOL_USERS", "7")]).await;
    bot.api.writes(ANA, "Get me the trip");

    let media = bot.api.media(ANA, 2).await;
    let named = |sent: &SentMedium| json!([sent.method, sent.file.file_name, sent.file.media_type]);
    assert_eq!(named(&media[0]), json!(["sendDocument", "road trip.pdf", "application/pdf"]));
    assert_eq!(named(&media[1]), json!(["sendDocument", "ramp.png", "image/png"]));
    assert!(media[0].file.bytes == trip);
    let request = bot.rig.model.last();
    assert_has(result_of(&request, 0), r#"call send_file with "road trip.pdf""#);
    assert_has(result_of(&request, 5), "No tool has returned that file");
    assert!(request.to_string().len() < trip.len());
    eventually("the files to go", async || (stored_files(&bot.rig) == 0).then_some(())).await;
}

#[tokio::test]
async fn the_riders_own_export_arrives_whole_and_once_as_an_attachment() {
    let (rig, api) = (Rig::new().await, BotApi::start().await);
    let notes = "é".repeat(1_000);
    let entries = (0..50).map(|nth| json!({ "name": format!("Line {nth}"), "notes": notes }));
    let list = json!({ "title": "Goals", "entries": Vec::from_iter(entries) });
    rig.server.rider("tg-7").call("create_tricklist", list).await;
    rig.server.rider("tg-8").call("add_trick_to_list", json!({ "trick_name": "Not hers" })).await;
    let export = || ("send_tricks_csv", json!({}));
    let add = ("add_trick_to_list", json!({ "trick_name": "Kickflip", "list_name": "Goals" }));
    rig.model.will([calls([export(), add, export()])]);
    let _running = rig.bot(&api, "7", &[]).await;
    api.writes(ANA, "Export my tricks");

    let sent = &api.media(ANA, 1).await[0];
    assert_eq!(
        json!([sent.method, sent.file.file_name, sent.file.media_type]),
        json!(["sendDocument", "tricks.csv", "text/csv"])
    );
    let csv = std::str::from_utf8(&sent.file.bytes).unwrap();
    assert!(csv.starts_with("\u{feff}trick,status,"));
    assert_eq!((csv.lines().count(), csv.matches(&notes).count()), (52, 50));
    assert_has(csv, "Kickflip,To Do");
    eventually("the file to go", async || (stored_files(&rig) == 0).then_some(())).await;
    assert_eq!(api.media(ANA, 1).await.len(), 1);
}

#[tokio::test]
async fn the_export_is_not_offered_when_the_service_has_no_lists() {
    let rig = Rig::with(&[("MCP_TOOLSETS", "catalog,memory")]).await;
    rig.chat("Export my tricks\n", &[]).await;
    assert_eq!(reply_tools(&rig.model.last()), [""; 0]);
}

#[tokio::test]
async fn a_medium_that_telegram_refuses_costs_only_itself() {
    let bot = SensingBot::new().await;
    let pin = ("send_map_pin", json!({ "latitude": 1, "longitude": 2 }));
    bot.rig.model.will([calls([("send_picture", json!({ "description": "a ramp" })), pin])]);
    bot.api.answer_sends_with([200, 400, 413]);
    let _running = bot.run(&[]).await;
    bot.ana_says("show me");
    assert_eq!(bot.api.media(ANA, 1).await[0].method, "sendLocation");
    assert_eq!(bot.api.sent_to(ANA), ["ok", "I could not send the picture."]);
    assert_eq!(stored_files(&bot.rig), 0);
}

#[tokio::test]
async fn another_replica_sends_a_picture_that_a_killed_one_drew() {
    let Some(database) = ThreadDatabase::new().await else { return };
    let bot = SensingBot::new().await;
    bot.rig.model.will([draws("a ramp"), Answer::Silence]);
    let first = bot.run(&[database.setting()]).await;
    bot.ana_says("draw a ramp");
    bot.rig.model.until_asked(2).await;
    first.kill().await;

    let _second = bot.run(&[database.setting()]).await;
    let media = bot.api.media(ANA, 2).await;
    assert_eq!([words_in(&media[0].file.bytes), words_in(&media[1].file.bytes)], ["ok", "a ramp"]);
    assert_eq!(
        (bot.senses.requests("images").len(), bot.senses.requests("transcriptions").len()),
        (1, 1)
    );
}

#[tokio::test]
async fn erasing_a_rider_takes_the_files_that_were_not_sent_yet() {
    let bot = SensingBot::new().await;
    bot.rig.model.will([draws("a ramp"), Answer::Silence]);
    let running = bot.run(&[]).await;
    bot.api.writes(ANA, "draw");
    bot.rig.model.until_asked(2).await;
    running.kill().await;
    assert_eq!(stored_files(&bot.rig), 1);
    bot.rig.world.run_ok(&["rider", "erase", "tg-7"]).await;
    assert_eq!(stored_files(&bot.rig), 0);
}

#[tokio::test]
async fn the_terminal_attaches_files_and_saves_them_without_overwriting() {
    let (rig, senses, folder) =
        (Rig::new().await, SenseApi::start().await, tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name).display().to_string();
    fs::write(path("my deck.png"), picture("a red deck")).unwrap();
    fs::write(path("picture.png"), "mine").unwrap();
    rig.model.will([draws("a blue deck")]);
    let (deck, taken, new) = (path("my deck.png"), path("picture.png"), path("blue.png"));
    let input = format!(
        "/save\n/attach {new}\n/attach \"{deck}\" in blue?\n/save {taken}\n/save {new}\n/save {}\n/help\n",
        path("")
    );
    let shown = rig.chat(&input, &senses.settings()).await.stdout;
    for words in ["no file to save", "[not sent: cannot read", "exists already", "/attach FILE"] {
        assert_has(&shown, words);
    }
    assert_eq!(said(&rig.model.last())[0], "[A picture, which shows: \"a red deck\"]\nin blue?");
    assert_eq!(fs::read_to_string(taken).unwrap(), "mine");
    for saved in [new, path("2-picture.png")] {
        assert_eq!(fs::read(saved).unwrap(), picture("a blue deck"));
    }
}
