//! Spans, named as OpenTelemetry's GenAI and MCP conventions ask. Each ends when it is dropped.

use std::collections::HashMap;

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
    /// The root of one message's trace.
    pub fn for_message(agent: &str, records_text: bool) -> Self {
        let outside = Self { context: Context::new(), records_text };
        let span = outside.step(format!("invoke_agent {agent}"));
        span.set("gen_ai.operation.name", "invoke_agent");
        span
    }

    /// Stands for a span that has ended, so that later work can join its trace.
    pub fn ended(traceparent: Option<&str>, records_text: bool) -> Self {
        Self { context: traces::parent(traceparent), records_text }
    }

    /// A child for work that is done in this process.
    pub fn step(&self, name: impl Into<String>) -> Self {
        self.start_child(name.into(), SpanKind::Internal)
    }

    /// A child for a request to another program.
    pub fn call(&self, name: String) -> Self {
        self.start_child(name, SpanKind::Client)
    }

    fn start_child(&self, name: String, kind: SpanKind) -> Self {
        let context = traces::tracer().map(|tracer| {
            let builder = tracer.span_builder(name).with_kind(kind);
            Context::new().with_span(builder.start_with_context(tracer, &self.context))
        });
        Self { context: context.unwrap_or_default(), records_text: self.records_text }
    }

    pub fn set(&self, key: &'static str, value: impl Into<Value>) {
        self.context.span().set_attribute(KeyValue::new(key, value));
    }

    pub fn set_count(&self, key: &'static str, count: usize) {
        self.set(key, i64::try_from(count).unwrap_or(i64::MAX));
    }

    /// For anything that a rider or the model wrote.
    pub fn set_text(&self, key: &'static str, text: &str) {
        if self.records_text {
            self.set(key, text.to_owned());
        }
    }

    /// `label` must say nothing of who the rider is.
    pub fn set_conversation(&self, label: &str) {
        self.set("gen_ai.conversation.id", label.to_owned());
        self.set("session.id", label.to_owned());
    }

    /// The tokens that a model read and wrote, or that a step added to the prompt.
    pub fn set_tokens(&self, input: usize, output: Option<usize>) {
        self.set_count("gen_ai.usage.input_tokens", input);
        if let Some(output) = output {
            self.set_count("gen_ai.usage.output_tokens", output);
        }
    }

    pub fn fail(&self, kind: &'static str) {
        self.set("error.type", kind);
        self.context.span().set_status(Status::error(kind));
    }

    pub fn traceparent(&self) -> Option<String> {
        let mut headers = HashMap::new();
        TraceContextPropagator::new().inject_context(&self.context, &mut headers);
        headers.remove("traceparent")
    }

    /// The `_meta` that makes a server's spans children of this one.
    pub fn request_meta(&self) -> Option<RequestMetaObject> {
        let mut meta = RequestMetaObject::default();
        meta.set_traceparent(self.traceparent()?);
        Some(meta)
    }
}
