//! OTLP traces over HTTP, set up by the standard `OTEL_*` variables. Unset, there is no tracer.

use std::{collections::HashMap, env, sync::OnceLock, time::Duration};

use anyhow::{Context as _, Result};
use opentelemetry::{Context, propagation::TextMapPropagator, trace::TracerProvider};
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    trace::{SdkTracer, SdkTracerProvider},
};
use tokio::task::block_in_place;

static TRACER: OnceLock<SdkTracer> = OnceLock::new();

/// Sends the last spans when it is dropped.
pub struct Exporting(Option<SdkTracerProvider>);

pub fn init(service_name: &'static str) -> Result<Exporting> {
    let is_set = |name| env::var(name).is_ok_and(|value| !value.is_empty());
    let wanted =
        is_set("OTEL_EXPORTER_OTLP_ENDPOINT") || is_set("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    if !wanted || env::var("OTEL_SDK_DISABLED").is_ok_and(|it| it.eq_ignore_ascii_case("true")) {
        return Ok(Exporting(None));
    }
    let exporter =
        block_in_place(|| opentelemetry_otlp::SpanExporter::builder().with_http().build());
    let exporter = exporter.context("the OTEL_EXPORTER_OTLP_* settings are malformed")?;
    let mut resource = Resource::builder();
    if !is_set("OTEL_SERVICE_NAME") {
        resource = resource.with_service_name(service_name);
    }
    let provider = SdkTracerProvider::builder().with_resource(resource.build());
    let provider = provider.with_batch_exporter(exporter).build();
    TRACER.get_or_init(|| provider.tracer(env!("CARGO_PKG_NAME")));
    Ok(Exporting(Some(provider)))
}

pub fn tracer() -> Option<&'static SdkTracer> {
    TRACER.get()
}

/// The caller's span, from a W3C `traceparent`. A missing or malformed one starts a new trace.
pub fn parent(traceparent: Option<&str>) -> Context {
    let carrier = traceparent.map(|value| ("traceparent".to_owned(), value.to_owned()));
    let carrier: HashMap<_, _> = carrier.into_iter().collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier)
}

impl Drop for Exporting {
    fn drop(&mut self) {
        if let Some(provider) = &self.0
            && block_in_place(|| provider.shutdown_with_timeout(Duration::from_secs(2))).is_err()
        {
            tracing::warn!("the last spans could not be exported");
        }
    }
}
