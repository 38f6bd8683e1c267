//! Starting, or refusing to with a message that says why.

use std::os::unix::fs::PermissionsExt;

use bson::doc;

use crate::support::*;

on_both_stores!(a_format_newer_than_this_builds_is_refused);

async fn refusal(world: &World, command: &str, settings: &[(&str, &str)]) -> String {
    let ran = world.run(&[command], settings).await;
    assert!(!ran.ok && !ran.stderr.contains("hunter2"), "{settings:?}: {}", ran.stderr);
    ran.stderr
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_first_run_serves_the_starter_data_from_a_private_file_and_call_reaches_it() {
    let world = World::untouched();
    let (server, _racing) = tokio::join!(world.server(), world.server());
    assert_eq!(std::fs::metadata(world.file_path()).unwrap().permissions().mode() & 0o777, 0o600);
    let found = world
        .run_ok(&["call", "search_spots", r#"{"query": "burnside"}"#, "--url", &server.url])
        .await;
    assert_eq!(serde_json::from_str::<Value>(&found).unwrap()["total"], 1);
    world
        .run_ok(&[
            "call",
            "create_tricklist",
            r#"{"title": "A"}"#,
            "--url",
            &server.url,
            "--user",
            "ana",
        ])
        .await;
    assert_eq!(server.rider("ana").book().await, ["A: "]);
    let nobody = world.run(&["call", "get_progress", "--url", &server.url], &[]).await;
    assert!(!nobody.ok && nobody.stdout.contains("--user"));

    // Only a new file is seeded by itself.
    world.file().execute("DELETE FROM documents WHERE collection = 'spots'", []).unwrap();
    assert_eq!(world.server().await.nobody().call("search_spots", json!({})).await["total"], 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_malformed_or_unsafe_setting_stops_start_up_and_is_named() {
    let world = World::untouched();
    for (name, value) in [
        ("MCP_PORT", "http"),
        ("MCP_HOST", "not an address"),
        ("MCP_AUTH", "none"),
        ("MCP_AUTH", "jwt"),
        ("MCP_READ_ONLY", "maybe"),
        ("MCP_TOOLSETS", "lists,admin"),
        ("MCP_RATE_LIMIT", "-1"),
        ("MCP_USER_HEADER", "two words"),
        ("MCP_DEV_USER_ID", "null"),
        ("MCP_PUBLIC_URL", "mcp.example.com"),
        ("MCP_ALLOWED_HOSTS", "https://mcp.example.com"),
        ("MCP_ALLOWED_ORIGINS", "*"),
        ("JWT_SECRET", ""),
        ("JWT_ISSUER", "https://issuer.invalid"),
        ("JWT_AUDIENCE", "alone"),
        ("JWT_RIDER_CLAIM", "alone"),
        ("JWT_SCOPE_PREFIX", "two words/"),
        ("JWT_APP_GRACE_DAYS", "30"),
        ("MCP_TRUSTED_PROXIES", "10.0.0.0/33"),
        ("MCP_IDLE_SECONDS", "0"),
        ("MONGODB_URI", "mongodb://user:a?hunter2=b@127.0.0.1:1"),
        ("MONGODB_URI", ""),
        ("ATLAS_URI", " "),
        ("MONGODB_URI", "mongodb://user:hunter2@@/?x"),
        ("MONGODB_URI", "user:hunter2@host"),
        ("MONGODB_DATABASE", "a.b"),
        ("MCP_DATA_DIR", "/dev/null/folder"),
    ] {
        let message = refusal(&world, "serve", &[(name, value)]).await;
        assert!(message.contains(name), "{name}={value}: {message}");
    }
    for exposed in [("MCP_HOST", "0.0.0.0"), ("ATLAS_URI", "mongodb://127.0.0.1:1")] {
        let message = refusal(&world, "serve", &[exposed]).await;
        assert!(
            message.contains("MCP_AUTH=jwt") && message.contains("MCP_AUTH=header"),
            "{message}"
        );
    }
    let everyone_is_dev =
        [("MCP_HOST", "0.0.0.0"), ("MCP_AUTH", "header"), ("MCP_DEV_USER_ID", "dev")];
    assert!(refusal(&world, "serve", &everyone_is_dev).await.contains("MCP_DEV_USER_ID"));
    assert!(!world.file_path().exists());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_mongodb_that_cannot_be_used_gets_a_clear_message_and_no_fallback() {
    let Some(standalone) = Mongod::standalone().await else { return };
    let (world, cut_off) = (World::on(&standalone.uri()).await, Proxy::to(standalone.port).await);
    cut_off.cut();
    let with_password = |uri: String| uri.replace("//", "//user:hunter2@");
    for (command, uri, expected) in [
        ("serve", standalone.uri(), "--replSet"),
        ("seed", with_password(standalone.uri()), "authentication failed"),
        ("seed", with_password(standalone.uri()), "authSource"),
        ("seed", with_password(standalone.uri() + "&useNewUrlParser=1&w=1"), "useNewUrlParser"),
        ("seed", with_password(cut_off.mongodb_uri()), "cannot be reached"),
    ] {
        let message = refusal(&world, command, &[("MONGODB_URI", &uri)]).await;
        assert!(message.contains(expected), "{message}");
    }
    assert!(!world.file_path().exists());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_uri_shared_with_a_node_service_works_and_mongodb_is_never_seeded_unasked() {
    let Some(world) = World::mongodb().await else { return };
    let uri = &world.mongo.as_ref().unwrap().0;
    let options = "timeoutMS=5&socketTimeoutMS=5&appName=app&w=0&readPreference=secondary\
                   &compressors=zstd,zlib&zlibCompressionLevel=6";
    let uri = format!("{uri}{}{options}", if uri.contains('?') { "&" } else { "?" });
    let server = world.server_with(&[("MONGODB_URI", &uri)]).await;
    server.rider("ana").call("create_tricklist", json!({ "title": "A" })).await;
    assert_eq!(server.rider("ana").book().await, ["A: "]);
    assert_eq!(world.documents("spots").await, []);
}

async fn a_format_newer_than_this_builds_is_refused(world: &World) {
    drop(world.server().await);
    if world.mongo.is_some() {
        assert_eq!(world.get("mcp_meta", "format").await.get_i32("version").unwrap(), 2);
        world.set("mcp_meta", "format", doc! { "version": 3 }).await;
    } else {
        assert_eq!(world.file().query_row("PRAGMA user_version", [], |row| row.get(0)), Ok(2));
        world.file().execute_batch("PRAGMA user_version = 3").unwrap();
    }
    for command in ["serve", "seed"] {
        assert!(refusal(world, command, &[]).await.contains("format version 3"));
    }
}
