//! Who the rider is, by header and by token.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};

use crate::support::*;

const SECRET: &str = "a secret that is thirty-two bytes";
const AUDIENCE: &str = "https://mcp.example.com/mcp";

fn in_seconds(seconds: i64) -> i64 {
    jiff::Timestamp::now().as_second() + seconds
}

pub fn app_token(secret: &str, claims: &Value) -> String {
    jsonwebtoken::encode(
        &Header::default(),
        claims,
        &EncodingKey::from_secret(secret.as_bytes()).unwrap(),
    )
    .unwrap()
}

/// The status of a write, and its challenge.
async fn try_to_write(client: &Client) -> (u16, String) {
    let write = json!({ "name": "create_tricklist", "arguments": { "title": "Mine" } });
    let response = client.send("tools/call", write).await;
    let challenge =
        response.headers().get("www-authenticate").map(|it| it.to_str().unwrap().to_owned());
    (response.status().as_u16(), challenge.unwrap_or_default())
}

/// Serves a key set on loopback, as a provider does. An empty set stands for an outage.
struct Provider {
    issuer: String,
    keys: Arc<Mutex<Vec<Jwk>>>,
    fetches: Arc<AtomicUsize>,
}

impl Provider {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let provider = Self { issuer, keys: Arc::default(), fetches: Arc::default() };
        let (keys, fetches) = (provider.keys.clone(), provider.fetches.clone());
        let key_set = async move |headers: axum::http::HeaderMap| {
            assert!(headers["user-agent"].as_bytes().starts_with(b"trickbook-mcp/"));
            fetches.fetch_add(1, Ordering::Relaxed);
            let keys = keys.lock().unwrap().clone();
            (!keys.is_empty())
                .then(|| axum::Json(json!({ "keys": keys })))
                .ok_or(axum::http::StatusCode::BAD_GATEWAY)
        };
        let metadata = axum::Json(json!({ "jwks_uri": format!("{}/keys", provider.issuer) }));
        let routes = axum::Router::new().route("/keys", axum::routing::get(key_set));
        let routes =
            routes.route("/.well-known/openid-configuration", axum::routing::get(metadata));
        tokio::spawn(axum::serve(listener, routes).into_future());
        provider.publish(&[1]);
        provider
    }

    /// An Ed25519 key in PKCS #8 is a fixed prefix and any 32 bytes.
    fn key(id: u8) -> EncodingKey {
        let prefix = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
        EncodingKey::from_ed_der(&[&prefix[..], &[id; 32]].concat())
    }

    fn publish(&self, ids: &[u8]) {
        let public = |id: &u8| {
            let mut jwk = Jwk::from_encoding_key(&Self::key(*id), Algorithm::EdDSA).unwrap();
            jwk.common.key_id = Some(id.to_string());
            jwk
        };
        *self.keys.lock().unwrap() = ids.iter().map(public).collect();
    }

    fn claims(&self, changes: &Value) -> Value {
        let mut claims = json!({ "sub": "ana", "iss": self.issuer, "aud": AUDIENCE, "exp": in_seconds(600), "scope": "openid trickbook:read trickbook:write" });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }

    fn token(&self, named_key: u8, signing_key: u8, changes: Value) -> String {
        let mut header = Header::new(Algorithm::EdDSA);
        header.kid = Some(named_key.to_string());
        jsonwebtoken::encode(&header, &self.claims(&changes), &Self::key(signing_key)).unwrap()
    }

    async fn server(&self, world: &World, more: &[(&str, &str)]) -> Server {
        let settings =
            [("JWT_ISSUER", self.issuer.as_str()), ("MCP_PUBLIC_URL", "https://mcp.example.com")];
        world.server_with(&[&settings, more].concat()).await
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn by_default_one_header_names_the_rider_and_a_proxy_is_refused() {
    let world = World::untouched();
    let server = world
        .server_with(&[("MCP_USER_HEADER", "x-trickbook-user-id"), ("MCP_DEV_USER_ID", "dev")])
        .await;
    let ana = server.nobody().with("x-trickbook-user-id", "ana");
    try_to_write(&ana).await;
    assert_eq!([ana.book().await.len(), server.rider("ana").book().await.len()], [1, 0]);
    try_to_write(&server.nobody()).await;
    assert_eq!(ana.with("x-trickbook-user-id", "dev").book().await, ["Mine: "]);

    let repeated = ana.request("ping", json!({})).header("x-trickbook-user-id", "bo");
    assert_eq!(repeated.send().await.unwrap().status(), 400);
    assert_eq!(try_to_write(&ana.with("x-trickbook-user-id", &"é".repeat(128))).await.0, 200);
    assert_eq!(try_to_write(&ana.with("x-trickbook-user-id", &"x".repeat(129))).await.0, 400);
    let behind_a_gateway =
        world.server_with(&[("MCP_AUTH", "header"), ("MCP_DEV_USER_ID", "dev")]).await;
    for header in ["forwarded", "x-forwarded-for", "x-forwarded-proto"] {
        assert_eq!(try_to_write(&ana.with(header, "x")).await.0, 403);
        assert_eq!(behind_a_gateway.rider("ana").with(header, "x").book().await, ["Mine: "]);
        behind_a_gateway
            .nobody()
            .with(header, "x")
            .fail("unauthenticated", "get_user_tricklists", json!({}))
            .await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn under_jwt_only_the_token_names_the_rider() {
    let world = World::untouched();
    let server = world.server_with(&[("JWT_SECRET", SECRET), ("MCP_DEV_USER_ID", "ana")]).await;
    let token =
        |rider: &str| app_token(SECRET, &json!({ "userId": rider, "exp": in_seconds(600) }));
    assert_eq!(try_to_write(&server.bearer(&token("ana")).with("x-user-id", "bo")).await.0, 200);
    assert_eq!(server.nobody().with("x-auth-token", &token("ana")).book().await, ["Mine: "]);
    assert_eq!(server.bearer(&token("bo")).with("x-user-id", "ana").book().await, [""; 0]);
    assert_eq!(server.rider("ana").send("tools/list", json!({})).await.status(), 401);
    assert_eq!(server.get("/.well-known/oauth-protected-resource").await.0, 404);

    let public = world.server_with(&[("JWT_SECRET", SECRET), ("MCP_PUBLIC_CATALOG", "true")]).await;
    public.rider("ana").call("search_spots", json!({})).await;
    public.rider("ana").fail("unauthenticated", "get_user_tricklists", json!({})).await;
    public.rider("ana").fail("unauthenticated", "search_spots", json!({ "saved": true })).await;
    assert_eq!(public.bearer("nonsense").send("tools/list", json!({})).await.status(), 401);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_bad_token_gets_401_and_the_way_to_sign_in() {
    let (world, provider) = (World::untouched(), Provider::start().await);
    let server = provider
        .server(
            &world,
            &[("JWT_SECRET", SECRET), ("MCP_PUBLIC_CATALOG", "true"), ("RUST_LOG", "trace")],
        )
        .await;
    let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let public_key = serde_json::to_value(&provider.keys.lock().unwrap()[0]).unwrap()["x"]
        .as_str()
        .unwrap()
        .to_owned();
    let app = |claims| app_token(SECRET, &claims);
    let bad = [
        provider.token(1, 1, json!({ "exp": in_seconds(-2) })),
        provider.token(1, 1, json!({ "exp": null })),
        provider.token(1, 1, json!({ "nbf": in_seconds(300) })),
        provider.token(1, 1, json!({ "aud": "https://other.example" })),
        provider.token(1, 1, json!({ "aud": null })),
        provider.token(1, 1, json!({ "iss": "https://other.example" })),
        provider.token(1, 1, json!({ "sub": "null" })),
        provider.token(1, 2, json!({})),
        format!(
            "{}.{}.",
            encode(json!({ "alg": "none" })),
            encode(provider.claims(&json!({ "userId": "ana" })))
        ),
        app_token(&public_key, &provider.claims(&json!({ "userId": "ana" }))),
        app(json!({ "userId": "ana" })),
        app(json!({ "userId": "ana", "exp": in_seconds(-2) })),
        app(json!({ "userId": "ana", "exp": in_seconds(600), "nbf": in_seconds(300) })),
        app(json!({ "userId": "ana", "exp": in_seconds(600), "aud": "another service" })),
        app(json!({ "userId": { "$ne": null }, "sub": "ana", "exp": in_seconds(600) })),
    ];
    let metadata =
        "resource_metadata=\"https://mcp.example.com/.well-known/oauth-protected-resource/mcp\"";
    for (nth, token) in bad.iter().enumerate() {
        let (status, challenge) = try_to_write(&server.bearer(token)).await;
        assert!(
            status == 401
                && challenge.contains("error=\"invalid_token\"")
                && challenge.contains(metadata),
            "token {nth}: {status} {challenge}"
        );
    }
    let (status, challenge) = try_to_write(&server.nobody()).await;
    assert!(
        status == 401 && challenge.contains(metadata) && !challenge.contains("error="),
        "{challenge}"
    );
    for path in
        ["/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"]
    {
        let metadata = server.get(path).await.1;
        assert_eq!(
            [&metadata["resource"], &metadata["authorization_servers"][0]],
            [AUDIENCE, &provider.issuer]
        );
    }
    let good =
        [provider.token(1, 1, json!({})), app(json!({ "userId": "ana", "exp": in_seconds(600) }))];
    for token in &good {
        assert_eq!(try_to_write(&server.bearer(token)).await.0, 200);
    }
    let log = server.log();
    assert!(
        bad.iter().chain(&good).all(|token| !log.contains(token.as_str())) && !log.contains(SECRET)
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn too_little_scope_gets_403_with_the_scope_that_is_needed() {
    let (world, provider) = (World::untouched(), Provider::start().await);
    let server = provider.server(&world, &[]).await;
    let with = |claims| server.bearer(&provider.token(1, 1, claims));
    with(json!({}))
        .call("add_trick_to_list", json!({ "trick_name": "Kickflip", "status": "Complete" }))
        .await;

    let reader = with(json!({ "scope": null, "scp": ["trickbook:read"] }));
    assert_eq!(reader.book().await, ["My Tricks: Kickflip (Complete)"]);
    // The Mcp-Name header is not checked on this revision, so it must not decide.
    let (status, challenge) = try_to_write(&reader.with("mcp-name", "get_user_tricklists")).await;
    assert!(
        status == 403
            && challenge.contains("insufficient_scope")
            && challenge.contains("trickbook:write"),
        "{challenge}"
    );

    let stranger = with(json!({ "scope": "openid" }));
    assert_eq!(
        stranger.call("recommend_next_trick", json!({})).await["basis"]["landed"],
        json!([])
    );
    for (method, params) in [
        ("tools/call", json!({ "name": "get_user_tricklists" })),
        ("resources/read", json!({ "uri": "trickbook://rider/lists" })),
        ("resources/read", json!({ "uri": "trickbook://rider/tricks.csv" })),
        ("prompts/get", json!({ "name": "plan_session" })),
    ] {
        assert_eq!(stranger.send(method, params).await.status(), 403);
    }
    assert_eq!(world.documents("tricklists").await.len(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn keys_follow_a_rotation_outlast_an_outage_and_are_not_fetched_for_every_stranger() {
    let (world, provider) = (World::untouched(), Provider::start().await);
    provider.publish(&[]);
    let server = provider.server(&world, &[]).await;
    let status =
        async |key| try_to_write(&server.bearer(&provider.token(key, key, json!({})))).await.0;
    assert_eq!(status(1).await, 503);
    for key in [1, 2] {
        provider.publish(&[key]);
        eventually("the new key", async || (status(key).await == 200).then_some(())).await;
    }
    assert_eq!(status(1).await, 401);

    provider.publish(&[]);
    let (fetched, began) = (provider.fetches.load(Ordering::Relaxed), std::time::Instant::now());
    for unknown in 10..110 {
        assert_eq!(status(unknown).await, 401);
    }
    let allowed = 3 + began.elapsed().as_secs() as usize / 5;
    assert!(provider.fetches.load(Ordering::Relaxed) - fetched <= allowed);
    assert_eq!(status(2).await, 200);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_chosen_claim_names_the_rider_and_scopes_are_taken_with_or_without_their_prefix() {
    const CLAIM: &str = "https://trickbook.example/user_id";
    let (world, provider) = (World::untouched(), Provider::start().await);
    let settings =
        [("JWT_RIDER_CLAIM", CLAIM), ("JWT_SCOPE_PREFIX", AUDIENCE), ("JWT_SECRET", SECRET)];
    let server = provider.server(&world, &settings).await;
    let with = |claims| server.bearer(&provider.token(1, 1, claims));
    let app = app_token(SECRET, &json!({ "userId": "app-id", "exp": in_seconds(600) }));
    server.bearer(&app).add_list("From the app").await;

    let [read, write] = ["read", "write"].map(|scope| format!("{AUDIENCE}/trickbook:{scope}"));
    let cognito =
        json!({ CLAIM: "app-id", "token_use": "access", "scope": format!("openid {write}") });
    let entra = json!({ CLAIM: "app-id", "scope": null, "scp": "trickbook:read trickbook:write" });
    for claims in [cognito, entra] {
        assert_eq!(try_to_write(&with(claims.clone())).await.0, 200);
        assert_eq!(with(claims).book().await, ["From the app: ", "Mine: "]);
    }
    assert_eq!(try_to_write(&with(json!({ "sub": "app-id" }))).await.0, 401);
    for scope in [read.as_str(), "https://other.example/trickbook:write"] {
        let (status, challenge) = try_to_write(&with(json!({ CLAIM: "a", "scope": scope }))).await;
        assert!(status == 403 && challenge.contains(&format!("{read} {write}")), "{challenge}");
    }
    let metadata = server.get("/.well-known/oauth-protected-resource").await.1;
    assert_eq!(metadata["scopes_supported"], json!([read, write]));

    let make_code =
        async |claims| with(claims).route(reqwest::Method::POST, "/links/codes", Value::Null).await;
    assert_eq!(make_code(json!({ CLAIM: "a", "scope": read })).await.1["scope"], "read");
    assert_eq!(make_code(json!({ CLAIM: "a", "scope": "openid" })).await.0, 403);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn only_the_apps_tokens_get_grace_and_only_past_their_expiry() {
    const DAY: i64 = 86_400;
    let (world, provider) = (World::untouched(), Provider::start().await);
    let server =
        provider.server(&world, &[("JWT_SECRET", SECRET), ("JWT_APP_GRACE_DAYS", "30")]).await;
    let app = |times: Value| {
        let mut claims = times;
        claims["userId"] = "ana".into();
        app_token(SECRET, &claims)
    };
    for (token, expected) in [
        (app(json!({ "exp": in_seconds(-29 * DAY) })), 200),
        (app(json!({ "exp": in_seconds(-30 * DAY - 2) })), 401),
        (app(json!({ "exp": in_seconds(DAY), "nbf": in_seconds(300) })), 401),
        (app(json!({})), 401),
        (provider.token(1, 1, json!({ "exp": in_seconds(-2) })), 401),
    ] {
        assert_eq!(server.bearer(&token).status().await, expected);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn without_a_public_url_no_host_is_sent_to_loopback() {
    let (world, provider) = (World::untouched(), Provider::start().await);
    for (audience, is_address) in [(AUDIENCE, true), ("api://trickbook", false)] {
        let settings = [("JWT_ISSUER", provider.issuer.as_str()), ("JWT_AUDIENCE", audience)];
        let server = world.server_with(&settings).await;
        let token = provider.token(1, 1, json!({ "aud": audience }));
        assert_eq!(server.bearer(&token).status().await, 200);

        let challenge = try_to_write(&server.nobody()).await.1;
        let metadata = server.get("/.well-known/oauth-protected-resource").await.1;
        assert!(!challenge.contains("127.0.0.1"), "{challenge}");
        assert_eq!(challenge.contains("https://mcp.example.com/.well-known"), is_address);
        assert_eq!(metadata["resource"].as_str(), is_address.then_some(AUDIENCE));
        assert_eq!(server.log().contains("MCP_PUBLIC_URL"), !is_address);
    }
}
