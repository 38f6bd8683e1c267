//! What an operator sees, and what they must never see.

use axum::{Router, body::Bytes, routing::post};
use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest, common::v1::any_value, trace::v1::Span,
};
use prost::Message;

use crate::support::*;

on_both_stores!(metrics_and_logs_count_each_call_and_hold_nothing_of_the_rider);

async fn metrics_and_logs_count_each_call_and_hold_nothing_of_the_rider(world: &World) {
    let server = world.server_with(&[("RUST_LOG", "trace,rmcp=trace")]).await;
    let rider = server.rider("zebra").with("idempotency-key", "zebra key");
    let named = rider.with("x-request-id", "from-the-ingress");
    named.call("create_tricklist", json!({ "title": "zebra" })).await;
    rider
        .with("x-request-id", "zebra \"id\"")
        .call("create_tricklist", json!({ "title": "zebra" }))
        .await;
    rider.fail("idempotency_conflict", "create_tricklist", json!({ "title": "zebra 2" })).await;
    rider.rpc("tools/call", json!({ "name": "zebra" })).await;
    rider.rpc("resources/read", json!({ "uri": "trickbook://rider/lists/zebras" })).await;
    rider.with("origin", "https://zebra.example").send("zebra", json!({})).await;

    for (series, value) in [
        (r#"trickbook_calls_total{tool="create_tricklist",outcome="ok"}"#, 2.0),
        (r#"trickbook_calls_total{tool="create_tricklist",outcome="idempotency_conflict"}"#, 1.0),
        (
            r#"mcp_server_operation_duration_seconds_count{mcp_method_name="tools/call",gen_ai_tool_name="create_tricklist"}"#,
            3.0,
        ),
        (r#"trickbook_replays_total{tool="create_tricklist"}"#, 1.0),
        (r#"trickbook_idempotency_conflicts_total{tool="create_tricklist"}"#, 1.0),
        (r#"trickbook_http_rejections_total{status="403"}"#, 1.0),
        ("trickbook_calls_in_flight", 0.0),
    ] {
        assert_eq!(server.metric(series).await, Some(value), "{series}");
    }
    // The probe of SQLite's write lock commits too.
    let commits = r#"trickbook_store_duration_seconds_count{operation="commit"}"#;
    assert!(server.metric(commits).await >= Some(2.0));
    for series in ["trickbook_catalog_age_seconds", "trickbook_transaction_retries_total"] {
        assert!(server.metric(series).await.is_some(), "{series}");
    }
    let calls = eventually("the log", async || {
        let calls: Value =
            server.log_lines().into_iter().filter(|line| line["message"] == "call").collect();
        calls.get(3).is_some().then_some(calls)
    })
    .await;
    assert_eq!(column(&calls, "outcome"), ["ok", "ok", "idempotency_conflict", "not_found"]);
    assert_eq!(column(&calls, "request_id")[0], "from-the-ingress");

    let page = async |path| {
        reqwest::get(format!("{}{path}", server.admin_url)).await.unwrap().text().await.unwrap()
    };
    assert!(page("/status").await.contains("<td>ready"));
    assert!(!(page("/metrics").await + &page("/status").await + &server.log()).contains("zebra"));
    assert_eq!([server.get("/metrics").await.0, server.get("/status").await.0], [404, 404]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn spans_follow_the_mcp_conventions_and_continue_the_callers_trace() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (sink, exports) = std::sync::mpsc::channel();
    let collect = async move |body: Bytes| sink.send(body).unwrap();
    tokio::spawn(
        axum::serve(listener, Router::new().route("/v1/traces", post(collect))).into_future(),
    );

    let world = World::sqlite().await;
    let mut server = world.server_with(&[("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint)]).await;
    let parent = |digit: &str| format!("00-{}-{}-01", digit.repeat(32), digit.repeat(16));
    let rider = server.rider("zebra").with("traceparent", &parent("2"));
    let call = json!({ "name": "get_spot", "arguments": { "id": "zebra" }, "_meta": { "traceparent": parent("1") } });
    rider.modern().rpc("tools/call", call).await;
    rider.call("search_spots", json!({ "query": "zebra" })).await;
    server.terminate();
    assert!(server.exit().await.success());

    let exports: Vec<Bytes> = exports.try_iter().collect();
    assert!(!String::from_utf8_lossy(&exports.concat()).contains("zebra"));
    let resources = exports
        .into_iter()
        .flat_map(|body| ExportTraceServiceRequest::decode(body).unwrap().resource_spans);
    let spans: Vec<Span> =
        resources.flat_map(|it| it.scope_spans).flat_map(|it| it.spans).collect();
    let attribute = |span: &Span, key: &str| match span
        .attributes
        .iter()
        .find(|it| it.key == key)?
        .value
        .clone()?
        .value?
    {
        any_value::Value::StringValue(text) => Some(text),
        _ => None,
    };
    assert_eq!(
        spans.iter().map(|span| &span.name).collect::<Vec<_>>(),
        ["tools/call get_spot", "tools/call search_spots"]
    );
    assert_eq!(
        [&spans[0].trace_id, &spans[0].parent_span_id, &spans[1].trace_id],
        [&vec![0x11; 16], &vec![0x11; 8], &vec![0x22; 16]]
    );
    let attributes = ["mcp.method.name", "gen_ai.tool.name", "error.type"]
        .map(|key| attribute(&spans[0], key).unwrap());
    assert_eq!(attributes, ["tools/call", "get_spot", "tool_error"]);
    assert_eq!(attribute(&spans[1], "error.type"), None);
}
