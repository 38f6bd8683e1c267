//! Spans, named as OpenTelemetry's GenAI and MCP conventions ask. Each ends when it is dropped.

use opentelemetry::{
    Context, KeyValue, Value,
    propagation::TextMapPropagator,
    trace::{SpanKind, Status, TraceContextExt, Tracer},
};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use rmcp::model::RequestMetaObject;

use crate::telemetry::traces;

/// With no tracer the context holds no span, and every method does nothing.
#[derive(Default)]
pub struct Span {
    context: Context,
    records_text: bool,
}

impl Span {
    /// The root of one message's trace. `thread` must say nothing of who the rider is.
    pub fn message(agent: &str, thread: &str, records_text: bool) -> Self {
        let outside = Self { context: Context::new(), records_text };
        let span = outside.start(format!("invoke_agent {agent}"), SpanKind::Internal);
        span.set("gen_ai.operation.name", "invoke_agent");
        span.set("gen_ai.conversation.id", thread.to_owned());
        span.set("session.id", thread.to_owned());
        span
    }

    pub fn call(&self, name: String) -> Self {
        self.start(name, SpanKind::Client)
    }

    fn start(&self, name: String, kind: SpanKind) -> Self {
        let context = traces::tracer().map(|tracer| {
            let span = tracer.span_builder(name).with_kind(kind);
            Context::new().with_span(span.start_with_context(tracer, &self.context))
        });
        Self { context: context.unwrap_or_default(), records_text: self.records_text }
    }

    pub fn set(&self, key: &'static str, value: impl Into<Value>) {
        self.context.span().set_attribute(KeyValue::new(key, value));
    }

    /// For anything that a rider or the model wrote.
    pub fn set_text(&self, key: &'static str, text: &str) {
        if self.records_text {
            self.set(key, text.to_owned());
        }
    }

    pub fn fail(&self, kind: &'static str) {
        self.set("error.type", kind);
        self.context.span().set_status(Status::error(kind));
    }

    /// The `_meta` that makes a server's spans children of this one.
    pub fn meta(&self) -> Option<RequestMetaObject> {
        let mut carrier = std::collections::HashMap::new();
        TraceContextPropagator::new().inject_context(&self.context, &mut carrier);
        let mut meta = RequestMetaObject::default();
        meta.set_traceparent(carrier.remove("traceparent")?);
        Some(meta)
    }
}
