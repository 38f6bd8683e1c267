use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest, common::v1::any_value::Value, trace::v1::Span,
};
use prost::Message;

use super::rig::*;
use crate::support::{eventually, json};

fn attribute<'a>(span: &'a Span, key: &str) -> &'a Value {
    let found = span.attributes.iter().find(|it| it.key == key).expect(key);
    found.value.as_ref().unwrap().value.as_ref().unwrap()
}

#[tokio::test]
async fn each_message_is_one_trace_that_the_service_joins_and_text_is_kept_only_on_request() {
    let collected = Arc::<Mutex<Vec<Span>>>::default();
    let sink = collected.clone();
    let collect = move |body: Bytes| async move {
        let batches = ExportTraceServiceRequest::decode(body).unwrap().resource_spans.into_iter();
        sink.lock().unwrap().extend(batches.flat_map(|it| it.scope_spans).flat_map(|it| it.spans));
    };
    let collector = serve(Router::new().route("/v1/traces", post(collect))).await;
    let otlp =
        [("OTEL_EXPORTER_OTLP_ENDPOINT", collector.as_str()), ("OTEL_BSP_SCHEDULE_DELAY", "100")];
    let named = async |name: &str, count: usize| {
        let spans = || {
            Vec::from_iter(collected.lock().unwrap().iter().filter(|it| it.name == name).cloned())
        };
        eventually(name, async || Some(spans()).filter(|it| it.len() >= count)).await
    };

    let rig = Rig::with(&otlp).await;
    rig.model
        .will([calls([("create_tricklist", json!({ "title": "Hush list" }))]), says("Hush reply")]);
    rig.chat("Hush words\nagain\n", &otlp).await;
    let roots = named("invoke_agent Pivot", 2).await;
    assert_ne!(roots[0].trace_id, roots[1].trace_id);
    let thread = |span| attribute(span, "gen_ai.conversation.id");
    assert_eq!(thread(&roots[0]), thread(&roots[1]));

    let model_calls = named("chat scripted", 4).await;
    assert_eq!(model_calls.iter().filter(|it| it.parent_span_id == roots[0].span_id).count(), 2);
    assert_eq!(attribute(&model_calls[0], "gen_ai.usage.input_tokens"), &Value::IntValue(11));
    assert_eq!(attribute(&model_calls[0], "gen_ai.usage.output_tokens"), &Value::IntValue(7));
    for (name, count) in [("tools/call create_tricklist", 2), ("resources/read", 4)] {
        let spans = named(name, count).await;
        let ours = spans.iter().find(|it| it.parent_span_id == roots[0].span_id).unwrap();
        let theirs = spans.iter().find(|it| it.parent_span_id == ours.span_id).unwrap();
        assert_eq!(theirs.trace_id, roots[0].trace_id);
    }
    for name in ["route tools", "recall turns", "extract facts"] {
        let span = named(name, 1).await.remove(0);
        assert_eq!(span.parent_span_id, roots[0].span_id);
        assert!(matches!(attribute(&span, "gen_ai.usage.input_tokens"), Value::IntValue(_)));
    }
    let everything = format!("{:?}", collected.lock().unwrap());
    assert_lacks(&everything, "Hush");
    assert_lacks(&everything, "chat:ana");

    rig.chat("Loud words\n", &[otlp[0], otlp[1], ("COMPANION_TRACE_TEXT", "true")]).await;
    let root = &named("invoke_agent Pivot", 3).await[2];
    assert_eq!(attribute(root, "trickbook.message"), &Value::StringValue("Loud words".into()));
    assert_eq!(thread(root), thread(&roots[0]));

    let senses = SenseApi::start().await;
    let mut input = String::new();
    for (name, bytes) in [("a.ogg", voice_note("Quiet talk", 1)), ("a.png", picture("Quiet view"))]
    {
        let path = rig.world.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        input += &format!("/attach {}\n", path.display());
    }
    rig.model.will([calls([("send_picture", json!({ "description": "Quiet art" }))])]);
    rig.chat(&input, &[&otlp[..], &senses.settings()].concat()).await;
    let roots = named("invoke_agent Pivot", 5).await;
    for (name, root) in
        [("hear whisper-1", 3), ("draw gpt-image-1", 3), ("speak tts-1", 3), ("see eyes", 4)]
    {
        assert_eq!(named(name, 1).await[0].parent_span_id, roots[root].span_id);
    }
    assert_lacks(format!("{:?}", collected.lock().unwrap()), "Quiet");
}
