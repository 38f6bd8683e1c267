//! `backup` and `restore` of a SQLite store.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use tempfile::TempDir;

use crate::support::*;

/// A folder apart from the store's, and the name of a backup in it.
pub fn backup_file() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("monday.sqlite").display().to_string();
    (folder, file)
}

fn files_named(world: &World, part: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(world.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_str().unwrap().contains(part)).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_backup_from_a_running_server_is_restored_after_a_crash_and_the_restore_can_be_undone() {
    let (world, (_folder, backup)) = (World::untouched(), backup_file());
    let server = world.server().await;
    let ana = server.rider("ana");
    let keyed = json!({ "title": "Before", "idempotency_key": "a" });
    ana.call("create_tricklist", keyed.clone()).await;
    let busy = async {
        for nth in 0..20 {
            let list = json!({ "title": format!("List {nth}"), "tricks": ["Ollie"] });
            server.rider("ben").call("create_tricklist", list).await;
        }
    };
    let back_up = ["backup", &backup];
    tokio::join!(world.run_ok(&back_up), busy);
    assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(world.run(&back_up, &[]).await.stderr.contains("exists"));
    ana.add_list("After").await;

    let refused = world.run(&["restore", &backup, "--yes"], &[]).await;
    assert!(!refused.ok && refused.stderr.contains("running"), "{}", refused.stderr);
    assert_eq!(ana.book().await, ["Before: ", "After: "]);
    drop(server);
    assert!(fs::metadata(&files_named(&world, "sqlite-wal")[0]).unwrap().len() > 0);
    world.run_ok(&["restore", &backup, "--yes"]).await;

    assert_eq!(fs::metadata(world.file_path()).unwrap().permissions().mode() & 0o777, 0o600);
    let pragma = |name| world.file().pragma_query_value(None, name, |row| row.get::<_, String>(0));
    assert_eq!(
        [pragma("integrity_check").unwrap(), pragma("journal_mode").unwrap()],
        ["ok", "wal"]
    );
    let server = world.server().await;
    assert_eq!(server.rider("ana").book().await, ["Before: "]);
    assert_eq!(server.rider("ana").call("create_tricklist", keyed).await["replayed"], true);
    assert!(server.rider("ben").book().await.iter().all(|list| list.ends_with(": Ollie")));
    drop(server);

    let kept = files_named(&world, "before-restore").remove(0);
    world.run_ok(&["restore", kept.to_str().unwrap()]).await;
    assert_eq!(world.server().await.rider("ana").book().await, ["Before: ", "After: "]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_restore_revives_nothing_that_ended_even_if_the_store_is_damaged_or_gone() {
    let (world, (_folder, backup)) = (World::untouched(), backup_file());
    let (kept, revoked) = (world.token(&["ana"]).await, world.token(&["ana"]).await);
    let (erased, bot) = (world.token(&["ben"]).await, world.token(&["--service", "bot"]).await);
    let server = world.server_with(&[TOKEN_MODE]).await;
    for (chat, token) in [("tg-1", &kept), ("tg-2", &kept), ("tg-3", &revoked), ("tg-4", &erased)] {
        server.bearer(token).add_list("Account").await;
        server.chat(&bot, chat).link(&server.bearer(token).new_code().await).await;
    }
    let code = server.bearer(&kept).new_code().await;
    world.run_ok(&["backup", &backup]).await;
    server.chat(&bot, "tg-2").route(reqwest::Method::DELETE, "/chat-link", Value::Null).await;
    world.run_ok(&["token", "revoke", &revoked]).await;
    world.run_ok(&["rider", "erase", "ben"]).await;

    fs::remove_file(world.file_path()).unwrap();
    assert!(world.run(&["restore", &backup], &[]).await.stderr.contains("running"));
    drop(server);
    for (state, flags) in [("gone", &[][..]), ("sound", &["--keep-tokens"]), ("damaged", &[])] {
        if state == "damaged" {
            fs::write(world.file_path(), [b'x'; 8192]).unwrap();
            files_named(&world, "sqlite-").iter().for_each(|log| fs::remove_file(log).unwrap());
        }
        world.run_ok(&[&["restore", &backup], flags].concat()).await;
        let server = world.server_with(&[TOKEN_MODE]).await;
        let mut statuses = Vec::new();
        for token in [&kept, &revoked, &erased] {
            statuses.push(server.bearer(token).status().await);
        }
        let mut list_counts = Vec::new();
        for chat in ["tg-1", "tg-2", "tg-3", "tg-4"] {
            list_counts.push(server.chat(&bot, chat).book().await.len());
        }
        assert_eq!((statuses, list_counts), (vec![200, 401, 401], vec![1, 0, 0, 0]), "{state}");
        assert_eq!(server.chat(&bot, "tg-5").try_link(&code).await, 404);
    }
    for file in files_named(&world, "trickbook") {
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
    let set_aside = files_named(&world, ".replaced-");
    assert!(set_aside.iter().any(|file| fs::read(file).unwrap() == [b'x'; 8192]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn where_nothing_shows_what_was_revoked_tokens_are_restored_only_on_request() {
    let (old, new, (_folder, backup)) = (World::untouched(), World::untouched(), backup_file());
    let token = old.token(&["ana"]).await;
    old.run_ok(&["backup", &backup]).await;
    let journal = old.folder.path().join("trickbook.credentials");
    fs::write(&journal, fs::read_to_string(&journal).unwrap() + "ende\0\0\0\0\n").unwrap();

    for world in [&old, &new] {
        assert!(world.run_ok(&["restore", &backup]).await.contains("--keep-tokens"));
        assert_eq!(world.documents("mcp_tokens").await, []);
    }
    new.run_ok(&["restore", &backup, "--keep-tokens"]).await;
    new.run_ok(&["restore", &backup]).await;
    assert_eq!(new.server_with(&[TOKEN_MODE]).await.bearer(&token).status().await, 200);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_file_that_is_not_a_sound_backup_is_refused_and_nothing_changes() {
    let (world, (folder, backup)) = (World::untouched(), backup_file());
    assert!(world.run(&["backup", &backup], &[]).await.stderr.contains("there is no SQLite file"));
    let token = world.seed().await.token(&["ana"]).await;
    world.run_ok(&["backup", &backup]).await;
    let sound = fs::read(&backup).unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let run_sql = |name, sql| rusqlite::Connection::open(path(name)).unwrap().execute_batch(sql);
    fs::write(path("text"), "not a database at all").unwrap();
    fs::write(path("empty"), "").unwrap();
    fs::write(path("cut"), &sound[..sound.len() / 2]).unwrap();
    fs::write(path("newer"), &sound).unwrap();
    run_sql("newer", "PRAGMA user_version = 99").unwrap();
    run_sql("foreign", "CREATE TABLE documents (body); PRAGMA user_version = 1").unwrap();

    let before = fs::read(world.file_path()).unwrap();
    for (name, expected) in [
        ("absent", "there is no file"),
        ("text", "not a database"),
        ("empty", "not a backup"),
        ("cut", "malformed"),
        ("newer", "format version 99"),
        ("foreign", "not a backup"),
    ] {
        let ran = world.run(&["restore", &path(name), "--yes"], &[]).await;
        assert!(!ran.ok && ran.stderr.contains(expected), "{name}: {}", ran.stderr);
    }
    for command in ["backup", "restore"] {
        let ran = world.run(&[command, &backup], &[("MONGODB_URI", "mongodb://127.0.0.1:1")]).await;
        assert!(!ran.ok && ran.stderr.contains("mongodump"), "{}", ran.stderr);
    }
    assert!(fs::read(world.file_path()).unwrap() == before);
    assert_eq!(files_named(&world, ".tmp"), Vec::<PathBuf>::new());
    assert_eq!(world.server_with(&[TOKEN_MODE]).await.bearer(&token).status().await, 200);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_plain_copy_of_the_first_releases_store_is_restored_and_migrated() {
    let (world, (_folder, backup)) = (World::untouched(), backup_file());
    let sql = fs::read_to_string(in_project("tests/fixtures/format-1/sqlite.sql")).unwrap();
    rusqlite::Connection::open(&backup).unwrap().execute_batch(&sql).unwrap();
    world.run_ok(&["restore", &backup]).await;
    let lists = world.documents("tricklists").await;
    let rider = lists[0].get_document("user").unwrap().get_str("$id").unwrap();
    assert!(!world.server().await.rider(rider).book().await.is_empty());
}
