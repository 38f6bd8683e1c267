//! Life behind a proxy or a load balancer, and what an operator sees of refused requests.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_refusal_is_logged_with_its_reason_and_counted_from_zero() {
    let world = World::sqlite().await;
    let server = world.server_with(&[("JWT_SECRET", "not the app's secret")]).await;
    for series in [
        r#"trickbook_http_rejections_total{status="401"}"#,
        r#"trickbook_http_rejections_total{status="closed"}"#,
        r#"trickbook_refusals_total{reason="bad_signature"}"#,
        r#"trickbook_calls_total{tool="get_spot",outcome="ok"}"#,
        r#"trickbook_calls_total{tool="save_spot",outcome="outcome_unknown"}"#,
        r#"trickbook_replays_total{tool="save_spot"}"#,
        r#"trickbook_idempotency_conflicts_total{tool="save_spot"}"#,
        r#"mcp_server_operation_duration_seconds_count{mcp_method_name="tools/call",gen_ai_tool_name="get_spot"}"#,
    ] {
        assert_eq!(server.metric(series).await, Some(0.0), "{series}");
    }

    let token = crate::identity::app_token("the app's secret", &json!({ "userId": "zebra" }));
    // By default nginx sends the name of its upstream.
    let through_nginx = server.nobody().with("host", "zebra_backend");
    let body = through_nginx.send("ping", json!({})).await.text().await.unwrap();
    assert!(body.contains("MCP_ALLOWED_HOSTS") && body.contains("proxy_set_header"), "{body}");
    for client in [server.bearer(&token), server.bearer("zebra"), server.nobody()] {
        assert_eq!(client.status().await, 401);
    }
    let refusals = eventually("the log", async || {
        let lines = server.log_lines().into_iter();
        let refusals: Value = lines.filter(|line| line["message"] == "refused").collect();
        refusals.get(3).is_some().then_some(refusals)
    })
    .await;
    let reasons = ["host_not_allowed", "bad_signature", "malformed_token", "no_token"];
    assert_eq!(column(&refusals, "reason"), reasons);
    assert!(column(&refusals, "detail")[0].contains("MCP_ALLOWED_HOSTS"));
    assert!(column(&refusals, "cause")[1].contains("JWT_SECRET"));
    assert!(!server.log().contains("zebra") && !server.log().contains(&token));
    for reason in reasons {
        let series = format!(r#"trickbook_refusals_total{{reason="{reason}"}}"#);
        assert_eq!(server.metric(&series).await, Some(1.0));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn behind_a_trusted_proxy_one_anonymous_caller_does_not_starve_the_rest() {
    let world = World::sqlite().await;
    for (proxies, is_trusted) in [("10.0.0.0/8, 127.0.0.1", true), ("10.0.0.0/8", false)] {
        let public = [TOKEN_MODE, ("MCP_PUBLIC_CATALOG", "true"), ("MCP_RATE_LIMIT", "1")];
        let server =
            world.server_with(&[&public[..], &[("MCP_TRUSTED_PROXIES", proxies)]].concat()).await;
        let client = server.nobody();
        let is_served = async |forwarded_for: &str| {
            let caller = client.with("x-forwarded-for", forwarded_for);
            caller.attempt("search_films", &json!({})).await.unwrap().is_ok()
        };
        // What the caller writes in front of its own address earns it nothing.
        let mut calls = 0;
        while is_served(&format!("198.51.100.{}, 192.0.2.1, 10.1.1.1", calls % 250)).await {
            calls += 1;
            assert!(calls < 2_000, "the limit never applied");
        }
        let mut served = 0;
        for _ in 0..100 {
            served += usize::from(is_served("192.0.2.2, 10.1.1.1").await);
        }
        assert_eq!(served == 100, is_trusted, "{served} were served");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_root_answers_as_the_readiness_probe_and_idle_connections_last_as_long_as_is_set() {
    let world = World::sqlite().await;
    let settings = [TOKEN_MODE, ("MCP_IDLE_SECONDS", "1"), ("MCP_DRAIN_SECONDS", "600")];
    let mut server = world.server_with(&settings).await;
    let mut connection = server.connect().await;
    connection.write_all(b"GET / HTTP/1.1\r\nhost: 10.1.2.3\r\n\r\n").await.unwrap();
    let mut reply = String::new();
    let closed = connection.read_to_string(&mut reply);
    tokio::time::timeout(std::time::Duration::from_secs(90), closed).await.unwrap().unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && !reply.contains("connection: close"), "{reply}");

    server.terminate();
    server.until_logged("draining").await;
    eventually("503", async || (server.get("/").await.0 == 503).then_some(())).await;
}
