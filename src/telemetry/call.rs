//! The log line, metrics and span of one MCP call, named as OpenTelemetry's MCP conventions ask.

use std::{
    borrow::Cow,
    time::{Duration, Instant},
};

use metrics::{Counter, Histogram, counter, histogram};
use opentelemetry::{
    KeyValue,
    trace::{Span as _, SpanKind, Status, Tracer},
};
use opentelemetry_sdk::trace::Span;
use strum::VariantArray;

use super::{logs::new_request_id, traces};
use crate::domain::{Code, Failure};

const TOOLS_CALL: &str = "tools/call";
const PROMPTS_GET: &str = "prompts/get";

/// A call that has started. Its method and name are our own words, and never a caller's.
pub struct CallRecord {
    method: &'static str,
    /// The tool, prompt or resource.
    name: &'static str,
    started: Instant,
    /// `None` unless traces are exported.
    span: Option<Span>,
}

impl CallRecord {
    pub fn start(method: &'static str, name: &'static str, traceparent: Option<&str>) -> Self {
        let span = start_span(method, name, traceparent);
        Self { method, name, started: Instant::now(), span }
    }

    /// A call that came over stdio has no request id, and is given one here.
    pub fn finish(self, request_id: Option<&str>, failure: Option<&Failure>) {
        let elapsed = self.started.elapsed();
        let request_id = match request_id {
            Some(id) => Cow::Borrowed(id),
            None => Cow::Owned(new_request_id()),
        };
        self.record_metrics(elapsed, failure);
        self.log(&request_id, elapsed, failure);
        self.end_span(&request_id, failure);
    }

    fn record_metrics(&self, elapsed: Duration, failure: Option<&Failure>) {
        let is_tool_call = self.method == TOOLS_CALL;
        let tool = if is_tool_call { self.name } else { "" };
        if is_tool_call {
            calls(tool, outcome(failure)).increment(1);
        }
        durations(self.method, tool).record(elapsed);
    }

    /// Only a failure on our side has a cause, and only that is a warning.
    fn log(&self, request_id: &str, elapsed: Duration, failure: Option<&Failure>) {
        let Self { method, name: tool, .. } = *self;
        let outcome = outcome(failure);
        let duration_ms = elapsed.as_micros() as f64 / 1000.0;
        if let Some(cause) = failure.and_then(|failure| failure.cause.as_deref()) {
            tracing::warn!(request_id, method, tool, outcome, duration_ms, cause, "call");
        } else {
            tracing::info!(request_id, method, tool, outcome, duration_ms, "call");
        }
    }

    fn end_span(self, request_id: &str, failure: Option<&Failure>) {
        let Some(mut span) = self.span else { return };
        span.set_attribute(KeyValue::new("trickbook.request_id", request_id.to_owned()));
        if failure.is_some() {
            let outcome = outcome(failure);
            let error_type = if self.method == TOOLS_CALL { "tool_error" } else { outcome };
            span.set_attribute(KeyValue::new("error.type", error_type));
            span.set_status(Status::error(outcome));
        }
        span.end();
    }
}

/// Makes every series that a tool's calls can add to appear, empty.
pub(super) fn register_call_metrics(tool: &'static str) {
    calls(tool, outcome(None)).increment(0);
    for code in Code::VARIANTS {
        calls(tool, code.as_str()).increment(0);
    }
    drop(durations(TOOLS_CALL, tool));
}

fn calls(tool: &'static str, outcome: &'static str) -> Counter {
    counter!("trickbook_calls_total", "tool" => tool, "outcome" => outcome)
}

fn durations(method: &'static str, tool: &'static str) -> Histogram {
    histogram!(
        "mcp_server_operation_duration_seconds",
        "mcp_method_name" => method,
        "gen_ai_tool_name" => tool,
    )
}

fn outcome(failure: Option<&Failure>) -> &'static str {
    failure.map_or("ok", |failure| failure.code.as_str())
}

fn start_span(method: &'static str, name: &'static str, traceparent: Option<&str>) -> Option<Span> {
    let tracer = traces::tracer()?;
    let mut attributes = vec![KeyValue::new("mcp.method.name", method)];
    let title = match method {
        TOOLS_CALL => {
            attributes.push(KeyValue::new("gen_ai.tool.name", name));
            attributes.push(KeyValue::new("gen_ai.operation.name", "execute_tool"));
            format!("{method} {name}")
        }
        PROMPTS_GET => {
            attributes.push(KeyValue::new("gen_ai.prompt.name", name));
            format!("{method} {name}")
        }
        _ => method.to_owned(),
    };
    let span = tracer.span_builder(title).with_kind(SpanKind::Server).with_attributes(attributes);
    Some(span.start_with_context(tracer, &traces::parent(traceparent)))
}
