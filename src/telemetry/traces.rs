//! Traces, exported by OTLP over HTTP. The standard `OTEL_*` variables set them up, and without
//! those there is no tracer.

use std::{collections::HashMap, env, sync::OnceLock, time::Duration};

use anyhow::{Context as _, Result};
use opentelemetry::{Context, propagation::TextMapPropagator, trace::TracerProvider};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    trace::{SdkTracer, SdkTracerProvider},
};
use tokio::task::block_in_place;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

static TRACER: OnceLock<SdkTracer> = OnceLock::new();

/// Sends the last spans when it is dropped, so keep it until the command ends.
pub struct TraceGuard {
    provider: Option<SdkTracerProvider>,
}

pub fn init(default_service_name: &'static str) -> Result<TraceGuard> {
    if !is_enabled() {
        return Ok(TraceGuard { provider: None });
    }
    // The exporter's HTTP client is a blocking one, which must not be built in async code.
    let exporter = block_in_place(|| SpanExporter::builder().with_http().build())
        .context("the OTEL_EXPORTER_OTLP_* settings are malformed")?;
    let mut resource = Resource::builder();
    if !is_set("OTEL_SERVICE_NAME") {
        resource = resource.with_service_name(default_service_name);
    }
    let provider = SdkTracerProvider::builder()
        .with_resource(resource.build())
        .with_batch_exporter(exporter)
        .build();
    TRACER.get_or_init(|| provider.tracer(env!("CARGO_PKG_NAME")));
    Ok(TraceGuard { provider: Some(provider) })
}

fn is_enabled() -> bool {
    let has_endpoint =
        is_set("OTEL_EXPORTER_OTLP_ENDPOINT") || is_set("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    let disabled = env::var("OTEL_SDK_DISABLED").unwrap_or_default();
    has_endpoint && !disabled.eq_ignore_ascii_case("true")
}

fn is_set(variable: &str) -> bool {
    env::var(variable).is_ok_and(|value| !value.is_empty())
}

pub fn tracer() -> Option<&'static SdkTracer> {
    TRACER.get()
}

/// The caller's span, from a W3C `traceparent`. A missing or malformed one starts a new trace.
pub fn parent(traceparent: Option<&str>) -> Context {
    let mut headers = HashMap::new();
    if let Some(traceparent) = traceparent {
        headers.insert("traceparent".to_owned(), traceparent.to_owned());
    }
    TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)
}

impl Drop for TraceGuard {
    fn drop(&mut self) {
        let Some(provider) = &self.provider else { return };
        let flushed = block_in_place(|| provider.shutdown_with_timeout(FLUSH_TIMEOUT));
        if flushed.is_err() {
            tracing::warn!("the last spans could not be exported");
        }
    }
}
