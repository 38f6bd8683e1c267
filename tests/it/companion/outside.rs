use std::{fs, path::Path};

use super::{providers::has_long_max_length, rig::*};
use crate::support::{Value, json, skip};

const CONFIG: &str = "COMPANION_MCP_CONFIG";
const FILESYSTEM_VERSION: &str = "2026.8.31";

static INSTALLING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// The path of its program, or `None` without npm.
pub async fn filesystem_server() -> Option<String> {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("filesystem-{FILESYSTEM_VERSION}"));
    let program = folder.join("node_modules/.bin/mcp-server-filesystem");
    let _one_test_at_a_time = INSTALLING.lock().await;
    if !program.exists() {
        let mut npm = tokio::process::Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"])
            .arg(&folder);
        npm.arg(format!("@modelcontextprotocol/server-filesystem@{FILESYSTEM_VERSION}"));
        let Ok(installed) = npm.output().await else {
            skip("npm is absent, so no real outside server is tried");
            return None;
        };
        assert!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));
    }
    Some(program.display().to_string())
}

#[tokio::test]
async fn the_filesystem_server_works_by_configuration_and_writes_only_when_allowed() {
    let Some(program) = filesystem_server().await else { return };
    let (rig, notes) = (Rig::new().await, tempfile::tempdir().unwrap());
    let path = |name: &str| notes.path().join(name);
    fs::write(path("plan.txt"), "Saturday: the bowl").unwrap();
    let config = rig.mcp_json(json!({ "files": { "command": program, "args": ["${NOTES}"] } }));
    let write = |name| ("files__write_file", json!({ "path": path(name), "content": "landed" }));
    rig.model.will([calls([
        ("files__read_text_file", json!({ "path": path("plan.txt") })),
        write("yes.txt"),
        write("no.txt"),
        write("unanswered.txt"),
    ])]);
    let settings = [(CONFIG, config.as_str()), ("NOTES", notes.path().to_str().unwrap())];
    let ran = rig.chat("log it\nyes\nno\nanother thing\n", &settings).await;

    assert_eq!(ran.stdout.matches("Run files__write_file").count(), 3, "{}", ran.stderr);
    assert_lacks(ran.stdout, "Run files__read_text_file");
    assert_eq!(fs::read_to_string(path("yes.txt")).unwrap(), "landed");
    assert!(!path("no.txt").exists() && !path("unanswered.txt").exists());
    let request = rig.model.last();
    assert_eq!(result_of(&request, 0), "Saturday: the bowl");
    assert_has(result_of(&request, 2), "did not allow");
    assert_eq!(request["messages"].as_array().unwrap().last().unwrap()["content"], "another thing");
}

#[tokio::test]
async fn clashing_names_are_kept_apart_and_an_http_server_gets_nothing_of_ours() {
    let rig = Rig::new().await;
    let relay = Relay::to(&rig.server.url).await;
    let twin =
        json!({ "type": "http", "url": relay.url, "headers": { "x-user-id": "${WHO:-club}" } });
    let long = "x".repeat(70);
    let config = rig.mcp_json(json!({ "club": twin, "a b": twin, "a.b": twin, &long: twin }));
    rig.model.will([calls([
        ("club__create_tricklist", json!({ "title": "Shared" })),
        ("create_tricklist", json!({ "title": "Mine" })),
    ])]);
    let ran = rig.chat("go\ny\n/help\n", &[(CONFIG, &config), ("MCP_TOKEN", "rider-secret")]).await;
    assert_has(ran.stdout, "/club__learn_trick");
    assert_eq!(rig.server.rider("club").book().await, ["Shared: "]);
    assert_eq!(rig.server.rider("ana").book().await, ["Mine: "]);
    assert_eq!(relay.calls_to("create_tricklist"), [json!({ "title": "Shared" })]);
    assert_lacks(relay.everything(), "secret");
    assert_lacks(relay.everything(), "\"ana\"");

    let request = rig.model.last();
    let names: std::collections::HashSet<_> =
        tool_names(&request).into_iter().filter(|name| !name.starts_with("send_")).collect();
    assert_eq!(names.len(), 5 * rig.server.nobody().tools().await.len());
    let fits = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    assert!(names.iter().all(|name| name.len() <= 64 && name.chars().all(fits)));
}

#[tokio::test]
async fn a_child_gets_no_secrets_and_servers_that_are_down_cost_only_their_tools() {
    let rig = Rig::new().await;
    let (seen, (_held, port)) = (rig.file("environment", ""), closed_port());
    let config = rig.mcp_json(json!({
        "quits": { "command": "sh", "args": ["-c", "env > \"$0\"", seen], "env": { "OWN": "given" } },
        "absent": { "command": "no-such-program" },
        "down": { "url": format!("http://127.0.0.1:{port}/mcp?key=url-secret") },
    }));
    let settings =
        [(CONFIG, config.as_str()), ("MCP_TOKEN", "rider-secret"), ("OTHER", "a-secret")];
    let ran = rig.chat("hi\n", &settings).await;
    assert_eq!(ran.stdout, "ok\n");
    assert_eq!(ran.stderr.matches("going on without").count(), 3, "{}", ran.stderr);
    assert_lacks(ran.stderr, "secret");
    assert!(tool_names(&rig.model.last()).contains(&"search_spots"));
    let environment = fs::read_to_string(seen).unwrap();
    assert_has(&environment, "OWN=given");
    assert_lacks(&environment, "secret");
}

#[tokio::test]
async fn a_bad_configuration_stops_start_up() {
    let rig = Rig::new().await;
    for (entry, complaint) in [
        (json!({ "command": "true", "env": { "K": "${OPENAI_API_KEY}" } }), "not given to outside"),
        (json!({ "command": "${COMPANION_UNSET}" }), "COMPANION_UNSET is not set"),
        (json!({ "args": [] }), "either a command or a url"),
    ] {
        let config = rig.mcp_json(json!({ "odd": entry }));
        let refusal = rig.start(&["chat"], "", &[(CONFIG, &config)]).await.refusal().await;
        assert_has(&refusal, "server \"odd\"");
        assert_has(&refusal, complaint);
    }
}

#[tokio::test]
async fn an_outside_write_with_an_unknown_outcome_is_not_repeated() {
    for hold in [Hold::Response, Hold::Spoil] {
        let rig = Rig::new().await;
        let relay = Relay::to(&rig.server.url).await;
        relay.trap("create_tricklist", hold);
        let config = rig
            .mcp_json(json!({ "club": { "url": relay.url, "headers": { "x-user-id": "club" } } }));
        let write = || calls([("club__create_tricklist", json!({ "title": "Shared" }))]);
        rig.model.will([write(), write()]);
        let mut chat = rig.start(&["chat"], "go\nyes\nyes\n", &[(CONFIG, &config)]).await;
        if hold == Hold::Response {
            relay.until_holding().await;
            chat.kill().await;
            chat = rig.start(&["chat"], "yes\n", &[(CONFIG, &config)]).await;
        }
        assert_has(chat.finish().await.stdout, "may or may not have taken effect");
        assert_eq!(relay.calls_to("create_tricklist").len(), 1);
    }
}

#[tokio::test]
async fn a_tool_that_the_operator_names_as_safe_needs_no_yes_but_is_still_a_write() {
    let rig = Rig::new().await;
    let headers = json!({ "x-user-id": "club" });
    let club =
        json!({ "url": rig.server.url, "headers": headers, "safeTools": ["create_tricklist"] });
    let config = rig.mcp_json(json!({ "club": club }));
    let create = |title| ("club__create_tricklist", json!({ "title": title }));
    rig.model.will([calls([create("Dry")])]);
    rig.chat("go\n", &[(CONFIG, &config), ("COMPANION_DRY_RUN", "true")]).await;
    rig.model.will([calls([
        create("Safe"),
        ("club__delete_tricklist", json!({ "list_name": "Safe" })),
    ])]);
    let ran = rig.chat("go\n", &[(CONFIG, &config)]).await;
    assert_eq!(ran.stdout.matches("[y/N]").count(), 1);
    assert_eq!(rig.server.rider("club").book().await, ["Safe: "]);
}

#[tokio::test]
async fn a_server_that_exits_at_the_probe_is_started_again_with_initialize() {
    let rig = Rig::new().await;
    // It passes its input on to a real server, unless the first line is the probe.
    let script = r#"read -r first; case "$first" in *server/discover*) exit 1;; esac
        { printf '%s\n' "$first"; cat; } | "$0" stdio"#;
    let folder = tempfile::tempdir().unwrap();
    let config = rig.mcp_json(json!({ "old": {
        "command": "sh",
        "args": ["-c", script, env!("CARGO_BIN_EXE_trickbook-mcp")],
        "env": { "MCP_DATA_DIR": folder.path(), "MCP_EMBEDDINGS": "false" },
    } }));
    rig.chat("hi\n", &[(CONFIG, &config)]).await;
    assert!(tool_names(&rig.model.last()).contains(&"old__search_spots"));
}

/// A server of revision 2026-07-28 whose tools need input, need a second trip, and return a picture.
async fn unusual_server(axum::Json(request): axum::Json<Value>) -> axum::Json<Value> {
    let tool = |name| {
        let schema = json!({ "type": "object", "properties": { "a": { "maxLength": 5_000 } } });
        json!({ "name": name, "inputSchema": schema })
    };
    let parameters = &request["params"];
    let mut result = match (request["method"].as_str().unwrap(), parameters["name"].as_str()) {
        ("server/discover", _) => {
            json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} } })
        }
        ("tools/list", _) => json!({ "tools": (["ask", "slow"].map(tool)) }),
        (_, Some("ask")) => {
            let schema = json!({ "type": "object", "properties": {} });
            let form =
                json!({ "mode": "form", "message": "Which calendar?", "requestedSchema": schema });
            let question = json!({ "method": "elicitation/create", "params": form });
            json!({ "resultType": "input_required", "inputRequests": { "which": question } })
        }
        _ if parameters["requestState"] != "half" => {
            json!({ "resultType": "input_required", "requestState": "half" })
        }
        _ => json!({ "content": [{ "type": "image", "mimeType": "image/png", "data": "AAAA" }] }),
    };
    let fields = result.as_object_mut().unwrap();
    fields.entry("resultType").or_insert("complete".into());
    fields.extend([("ttlMs".to_owned(), 0.into()), ("cacheScope".to_owned(), "private".into())]);
    axum::Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }))
}

#[tokio::test]
async fn a_request_for_input_is_no_lost_write_and_a_file_is_described() {
    let rig = Rig::new().await;
    let url = serve(axum::Router::new().route("/mcp", axum::routing::post(unusual_server))).await
        + "/mcp";
    let config = rig.mcp_json(json!({ "odd": { "url": url, "safeTools": ["ask", "slow"] } }));
    rig.model.enforces(|request| {
        has_long_max_length(&request["tools"]).then_some("failed to parse grammar")
    });
    rig.model.will([calls([("odd__ask", json!({})), ("odd__slow", json!({}))])]);
    let ran = rig.chat("go\n", &[(CONFIG, &config)]).await;
    assert_eq!(ran.stdout, "[odd__ask]\n[odd__slow]\nok\n", "{}", ran.stderr);
    let request = rig.model.last();
    assert_has(result_of(&request, 0), "Nothing was done");
    assert_has(result_of(&request, 0), "Which calendar?");
    assert_has(result_of(&request, 1), "image/png, 3 bytes");
}
