//! Logs, metrics and traces. None of them ever holds a rider's id, a rider's text or a secret.

pub mod logs;
pub mod metrics;
pub mod traces;

use std::time::Instant;

use opentelemetry::{
    KeyValue,
    trace::{Span as _, SpanKind, Status, Tracer},
};
use opentelemetry_sdk::trace::Span;

use crate::domain::{Code, Failure};

/// One call's log line, metrics and span, named as OpenTelemetry's MCP conventions ask.
pub struct CallRecord {
    method: &'static str,
    name: &'static str,
    started: Instant,
    span: Option<Span>,
}

const TOOLS_CALL: &str = "tools/call";

impl CallRecord {
    pub fn start(method: &'static str, name: &'static str, traceparent: Option<&str>) -> Self {
        let span = traces::tracer().map(|tracer| {
            let target = match method {
                TOOLS_CALL => Some(KeyValue::new("gen_ai.tool.name", name)),
                "prompts/get" => Some(KeyValue::new("gen_ai.prompt.name", name)),
                _ => None,
            };
            let title = if target.is_some() { format!("{method} {name}") } else { method.into() };
            let operation = (method == TOOLS_CALL)
                .then(|| KeyValue::new("gen_ai.operation.name", "execute_tool"));
            let attributes = [Some(KeyValue::new("mcp.method.name", method)), target, operation];
            let span = tracer.span_builder(title).with_kind(SpanKind::Server);
            let span = span.with_attributes(attributes.into_iter().flatten());
            span.start_with_context(tracer, &traces::parent(traceparent))
        });
        Self { method, name, started: Instant::now(), span }
    }

    pub fn finish(self, request_id: Option<&str>, failure: Option<&Failure>) {
        let Self { method, name, started, span } = self;
        let (elapsed, code) = (started.elapsed(), failure.map(|failure| failure.code));
        let outcome = code.map_or("ok", Code::as_str);
        let tool = if method == TOOLS_CALL { name } else { "" };
        if method == TOOLS_CALL {
            ::metrics::counter!("trickbook_calls_total", "tool" => tool, "outcome" => outcome)
                .increment(1);
        }
        ::metrics::histogram!(
            "mcp_server_operation_duration_seconds",
            "mcp_method_name" => method,
            "gen_ai_tool_name" => tool,
        )
        .record(elapsed);

        let request_id =
            request_id.map_or_else(|| logs::new_request_id().into(), std::borrow::Cow::from);
        let (request_id, duration_ms) = (&*request_id, elapsed.as_micros() as f64 / 1000.0);
        match failure.and_then(|failure| failure.cause.as_deref()) {
            None => tracing::info!(request_id, method, tool = name, outcome, duration_ms, "call"),
            Some(cause) => {
                tracing::warn!(
                    request_id,
                    method,
                    tool = name,
                    outcome,
                    duration_ms,
                    cause,
                    "call"
                );
            }
        }

        if let Some(mut span) = span {
            span.set_attribute(KeyValue::new("trickbook.request_id", request_id.to_owned()));
            if code.is_some() {
                let kind = if method == TOOLS_CALL { "tool_error" } else { outcome };
                span.set_attribute(KeyValue::new("error.type", kind));
                span.set_status(Status::error(outcome));
            }
            span.end();
        }
    }
}
