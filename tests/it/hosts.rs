//! What real hosts send, and what they choke on.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

async fn server_with(settings: &[(&str, &str)]) -> (World, Server) {
    let world = World::untouched();
    let server = world.server_with(settings).await;
    (world, server)
}

async fn status(client: &Client) -> u16 {
    client.send("tools/list", json!({})).await.status().as_u16()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_revision_is_answered_in_plain_json_with_no_session() {
    let (_world, server) = server_with(&[]).await;
    for version in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
        let response = server.nobody().send("initialize", hello).await;
        assert!(response.headers().get("mcp-session-id").is_none());
        assert_eq!(response.json::<Value>().await.unwrap()["result"]["protocolVersion"], version);
    }
    let discovered = server.nobody().modern().rpc("server/discover", json!({})).await;
    assert!(
        discovered["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&json!("2026-07-28"))
    );

    for client in [
        server.nobody().with("accept", "application/json"),
        server.nobody().with("accept", "*/*"),
        server.nobody().with("mcp-session-id", "from-last-week"),
        Client::new(&server.at("/mcp/")),
    ] {
        let response = client.send("tools/list", json!({})).await;
        assert_eq!(
            (response.status().as_u16(), response.headers()["content-type"].to_str().unwrap()),
            (200, "application/json")
        );
    }
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let no_accept = format!(
        "POST /mcp HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{ping}",
        ping.len()
    );
    let (mut socket, mut answer) = (server.connect().await, String::new());
    socket.write_all(no_accept.as_bytes()).await.unwrap();
    socket.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.0 200"), "{answer}");

    let http = reqwest::Client::new();
    for request in [http.get(&server.url), http.delete(&server.url)] {
        assert_eq!(request.send().await.unwrap().status(), 405);
    }
    assert_eq!(
        server.nobody().send("ping", json!({ "pad": "x".repeat(256 * 1024) })).await.status(),
        413
    );
    assert_eq!(server.get("/health").await.1["tools"], server.nobody().tools().await.len());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_batch_is_served_for_the_one_revision_that_has_them() {
    let (_world, server) = server_with(&[]).await;
    let call = |id: u8, name: &str, arguments: Value| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    let batch = json!([
        call(1, "create_tricklist", json!({ "title": "A" })),
        { "jsonrpc": "2.0", "method": "notifications/initialized" },
        call(2, "get_user_tricklists", json!({})),
    ]);
    let replies: Value =
        server.rider("ana").post().json(&batch).send().await.unwrap().json().await.unwrap();
    assert_eq!(
        [&replies[1]["id"], &replies[1]["result"]["structuredContent"]["totalListCount"]],
        [2, 1]
    );
    let later = server.rider("ana").with("mcp-protocol-version", "2025-06-18");
    assert_eq!(later.post().json(&batch).send().await.unwrap().status(), 400);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn hosts_and_origins_pass_only_when_configured_and_probes_always() {
    let (_default_world, default) = server_with(&[]).await;
    let (_world, configured) = server_with(&[
        ("MCP_PUBLIC_URL", "https://mcp.example.com"),
        ("MCP_ALLOWED_HOSTS", "trickbook.apps.svc:9101, other.example"),
        ("MCP_ALLOWED_ORIGINS", "https://app.example"),
    ])
    .await;
    for (header, value, expected) in [
        ("host", "localhost:9101", [200, 200]),
        ("host", "mcp.example.com", [403, 200]),
        ("host", "trickbook.apps.svc:9101", [403, 200]),
        ("host", "evil.example", [403, 403]),
        ("origin", "http://localhost:6274", [200, 200]),
        ("origin", "https://app.example", [403, 200]),
        ("origin", "https://app.example:8443", [403, 403]),
        ("origin", "http://localhost.evil.example", [403, 403]),
        ("origin", "null", [403, 403]),
    ] {
        let statuses = [
            status(&default.nobody().with(header, value)).await,
            status(&configured.nobody().with(header, value)).await,
        ];
        assert_eq!(statuses, expected, "{header}: {value}");
    }
    for probe in ["/health", "/ready"] {
        let request = reqwest::Client::new().get(default.at(probe)).header("host", "10.1.2.3:9101");
        assert_eq!(request.send().await.unwrap().status(), 200);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn cors_wraps_auth_and_admits_only_configured_origins() {
    let secret = "a secret that is thirty-two bytes";
    let (_world, server) =
        server_with(&[("MCP_ALLOWED_ORIGINS", "https://app.example"), ("JWT_SECRET", secret)])
            .await;
    for (origin, admitted) in [
        ("https://app.example", true),
        ("https://evil.example", false),
        ("http://localhost:3000", false),
    ] {
        let preflight = reqwest::Client::new()
            .request(reqwest::Method::OPTIONS, &server.url)
            .header("origin", origin);
        let preflight = preflight
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "authorization");
        let answer = preflight.send().await.unwrap();
        assert!(answer.status().is_success());
        assert_eq!(answer.headers().contains_key("access-control-allow-origin"), admitted);
    }
    let refused =
        server.nobody().with("origin", "https://app.example").send("tools/list", json!({})).await;
    assert_eq!(refused.status(), 401);
    assert!(
        refused.headers()["access-control-expose-headers"]
            .to_str()
            .unwrap()
            .contains("www-authenticate")
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn schemas_keep_to_what_every_models_api_accepts() {
    fn check(schema: &Value, is_input: bool, tool: &str) {
        let keywords = schema.as_object().unwrap_or_else(|| panic!("{tool} has a boolean schema"));
        let plain = [
            "type",
            "description",
            "properties",
            "required",
            "items",
            "enum",
            "minimum",
            "maximum",
            "maxLength",
            "maxItems",
        ];
        assert!(
            keywords.keys().all(|keyword| plain.contains(&keyword.as_str())),
            "{tool}: {schema}"
        );
        assert!(
            !is_input || (schema["type"].is_string() && schema["type"] != "null"),
            "{tool}: {schema}"
        );
        assert!(
            !is_input || schema["enum"].as_array().is_none_or(|it| it.iter().all(Value::is_string))
        );
        assert_eq!(
            schema["properties"].is_object(),
            schema["type"].to_string().contains("object"),
            "{tool}"
        );
        let inner = schema["properties"].as_object().into_iter().flat_map(|it| it.values());
        inner.chain(schema.get("items")).for_each(|inner| check(inner, is_input, tool));
    }
    let (_world, server) = server_with(&[]).await;
    for tool in server.nobody().tools().await {
        let name = tool["name"].as_str().unwrap();
        check(&tool["inputSchema"], true, name);
        check(&tool["outputSchema"], false, name);
        let key = &tool["inputSchema"]["properties"]["idempotency_key"];
        assert_eq!(tool["annotations"]["readOnlyHint"], key.is_null());
        assert!(
            tool["title"].is_string()
                && (key.is_null()
                    || key["description"].as_str().unwrap().contains("the same on a retry"))
        );
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn listings_and_resources_say_how_they_may_be_cached() {
    let (_world, server) = server_with(&[]).await;
    let rider = server.rider("ana").modern();
    let scope = async |client: &Client, method, params| {
        let result = client.rpc(method, params).await["result"].take();
        assert!(result["ttlMs"].is_u64(), "{method}: {result:.200}");
        result["cacheScope"].clone()
    };
    for method in ["tools/list", "resources/list", "resources/templates/list", "prompts/list"] {
        assert_eq!(scope(&rider, method, json!({})).await, "public");
        assert_eq!(
            scope(&rider.with("x-mcp-readonly", "true"), method, json!({})).await,
            "private"
        );
    }
    assert_eq!(
        scope(&rider, "resources/read", json!({ "uri": "trickbook://rider/lists" })).await,
        "private"
    );
    assert_eq!(
        scope(&rider, "resources/read", json!({ "uri": "trickbook://knowledge/bmx" })).await,
        "public"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sloppy_arguments_are_coerced_by_their_declared_type() {
    let (_world, server) = server_with(&[]).await;
    let rider = server.rider("ana");
    let sloppy = json!({ "limit": "2", "latitude": "45.5", "longitude": -122, "saved": "False", "query": "", "sport": null, "toolCallId": "n8n" });
    assert_eq!(column(&rider.call("search_spots", sloppy).await["results"], "id").len(), 2);
    rider.call("create_tricklist", json!({ "title": 2026, "tricks": "[\"Kickflip\", 540]" })).await;
    rider
        .call(
            "add_trick_to_list",
            json!({ "list_name": 2026, "trick_name": 360, "trick_names": [], "sport": "bmx" }),
        )
        .await;
    assert_eq!(rider.book().await, ["2026: Kickflip, 540, 360"]);
    let unknown = rider.fail("invalid_argument", "create_tricklist", json!({ "name": "x" })).await
        ["error"]
        .to_string();
    assert!(unknown.contains("name is not") && unknown.contains("title, tricks"), "{unknown}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn read_only_mode_and_toolsets_hold_everywhere_and_headers_only_narrow() {
    let (_world, server) =
        server_with(&[("MCP_READ_ONLY", "1"), ("MCP_TOOLSETS", "catalog,lists")]).await;
    let wide = server.rider("ana").with("x-mcp-readonly", "false").with("x-mcp-toolsets", "all");
    assert_eq!(
        [wide.tools().await.len() as u64, server.get("/health").await.1["tools"].as_u64().unwrap()],
        [17, 17]
    );
    wide.fail("invalid_argument", "create_tricklist", json!({ "title": "x" })).await;
    wide.fail("invalid_argument", "recall_user_info", json!({})).await;
    assert!(
        wide.rpc("resources/read", json!({ "uri": "trickbook://rider/profile" })).await["error"]
            .is_object()
    );
    let plan =
        wide.rpc("prompts/get", json!({ "name": "plan_session" })).await["result"].to_string();
    assert!(plan.contains("get_user_tricklists") && !plan.contains("recall_user_info"));

    let narrow = wide.with("x-mcp-toolsets", "catalog, memory");
    assert_eq!(narrow.tools().await.len(), 13);
    assert_eq!(
        column(&narrow.rpc("prompts/list", json!({})).await["result"]["prompts"], "name"),
        ["learn_trick"]
    );
    assert_eq!(
        column(&narrow.rpc("resources/list", json!({})).await["result"]["resources"], "name"),
        ["view"]
    );
    assert!(
        narrow.rpc("prompts/get", json!({ "name": "review_progress" })).await["error"].is_object()
    );
    assert!(
        narrow.rpc("resources/read", json!({ "uri": "trickbook://rider/lists" })).await["error"]
            .is_object()
    );
    assert_eq!(
        [
            status(&wide.with("x-mcp-toolsets", "admin")).await,
            status(&wide.with("x-mcp-readonly", "maybe")).await
        ],
        [400, 400]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_rider_past_the_rate_limit_is_told_when_to_come_back_and_others_go_on() {
    let (_world, server) = server_with(&[("MCP_RATE_LIMIT", "1")]).await;
    let (eager, search) = (server.rider("eager"), json!({ "year": 1800 }));
    let mut served = 0;
    let refusal = loop {
        match eager.attempt("search_films", &search).await.unwrap() {
            Ok(_) => served += 1,
            Err(refusal) => break refusal,
        }
        assert!(served < 1_000);
    };
    assert!(
        served >= 200
            && refusal["code"] == "rate_limited"
            && refusal["error"].as_str().unwrap().contains("seconds")
    );
    server.rider("calm").call("search_films", search).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn resources_prompts_and_completions_give_the_riders_own_context() {
    let (_world, server) = server_with(&[]).await;
    let rider = server.rider("ana");
    rider
        .call("create_tricklist", json!({ "title": "Street / Park", "tricks": ["Kickflip"] }))
        .await;
    let read = async |uri: &str| -> Value {
        let read = rider.rpc("resources/read", json!({ "uri": uri })).await;
        read["result"]["contents"][0]["text"]
            .as_str()
            .map_or(read.clone(), |text| serde_json::from_str(text).unwrap())
    };
    assert_eq!(
        read("trickbook://rider/lists/street%20%2F%20park").await,
        rider.call("get_user_tricklists", json!({})).await
    );
    assert_eq!(
        read("trickbook://tricks/skateboarding/tre%20flip").await["trick"]["name"],
        "360 Flip"
    );
    let knowledge = read("trickbook://knowledge/skateboarding").await;
    assert_eq!(knowledge["total"], column(&knowledge["results"], "title").len());
    assert_eq!(
        [
            &read("trickbook://spots/none").await["error"]["code"],
            &read("trickbook://else").await["error"]["code"]
        ],
        [-32002; 2]
    );

    for (name, arguments) in [
        ("plan_session", json!({ "minutes": "90" })),
        ("review_progress", json!({})),
        ("learn_trick", json!({ "trick": "tre flip" })),
    ] {
        let prompt =
            rider.rpc("prompts/get", json!({ "name": name, "arguments": arguments })).await;
        let text = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        assert!(
            text.contains(if name == "learn_trick" { "commonMistakes" } else { "Street / Park" }),
            "{text}"
        );
    }
    assert_eq!(
        rider.rpc("prompts/get", json!({ "name": "learn_trick" })).await["error"]["code"],
        -32602
    );

    for (argument, typed, first) in [
        ("sport", "sno", "snowboarding"),
        ("trick", "kickf", "Kickflip"),
        ("list_name", "park", "Street / Park"),
    ] {
        let wanted = json!({ "ref": { "type": "ref/prompt", "name": "learn_trick" }, "argument": { "name": argument, "value": typed } });
        assert_eq!(
            rider.rpc("completion/complete", wanted).await["result"]["completion"]["values"][0],
            first
        );
    }
}
