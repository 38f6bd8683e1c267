//! What happens around every call of a tool, resource, prompt or completion: the rate limit, the
//! access rules, the deadline, the panic guard, the limit on the reply's size, and telemetry.
//!
//! These are here and not in HTTP layers, because rmcp runs a handler as a task of its own. No
//! outer time-out stops that task, and if it panics no reply is sent.

use std::{
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{
    Access, Caller, Service, Toolset,
    call::Call,
    reply_size::{BoundedReply, PAGE_BYTES},
};
use crate::{
    domain::{Failure, Result},
    rider::Workload,
    telemetry::CallRecord,
};

/// Every call is answered within five seconds.
const CALL_TIMEOUT: Duration = Duration::from_millis(4_800);
/// After this a call neither waits for the store nor begins a commit, which leaves time for a
/// commit that has begun.
const STORE_TIMEOUT: Duration = Duration::from_millis(4_000);

/// The result fields that the pipeline adds to a catalogue tool's own.
pub const STALE_FIELD: &str = "stale";
pub const RIDER_UNAVAILABLE_FIELD: &str = "riderUnavailable";

/// What is being called, and what that needs.
pub struct Operation {
    /// The JSON-RPC method.
    pub method: &'static str,
    /// This is always a name of ours and never the caller's text, so it can label a metric.
    pub name: &'static str,
    pub toolset: Toolset,
    pub access: Access,
}

/// Runs operations for one caller.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub service: &'a Arc<Service>,
    pub caller: &'a Arc<Caller>,
    /// From the request's `_meta`. It wins over the HTTP header.
    pub traceparent: Option<&'a str>,
}

/// What a reply must say of how it was made.
struct ReplyFlags {
    is_stale: bool,
    rider_unavailable: bool,
}

impl Pipeline<'_> {
    pub async fn run<F: Future<Output = Result<Value>>>(
        self,
        operation: Operation,
        handler: impl FnOnce(Call) -> F,
    ) -> Result<BoundedReply> {
        let finish = |mut value, flags: ReplyFlags| {
            set_flag(&mut value, STALE_FIELD, flags.is_stale);
            set_flag(&mut value, RIDER_UNAVAILABLE_FIELD, flags.rider_unavailable);
            BoundedReply::new(value)
        };
        self.run_and_finish(operation, handler, finish).await
    }

    /// A file is useless once it is clipped, so its handler must bound its size.
    pub async fn run_for_file<F: Future<Output = Result<String>>>(
        self,
        operation: Operation,
        handler: impl FnOnce(Call) -> F,
    ) -> Result<String> {
        self.run_and_finish(operation, handler, |text, _| text).await
    }

    async fn run_and_finish<T, Reply, F: Future<Output = Result<T>>>(
        self,
        operation: Operation,
        handler: impl FnOnce(Call) -> F,
        finish: impl FnOnce(T, ReplyFlags) -> Reply,
    ) -> Result<Reply> {
        let _in_flight = self.service.track_call();
        let started = Instant::now();
        let traceparent = self.traceparent.or(self.caller.traceparent.as_deref());
        let record = CallRecord::start(operation.method, operation.name, traceparent);

        let workload = Workload::default();
        let handler_began = AtomicBool::new(false);
        let work = self.admit_and_handle(&operation, started, &workload, |call| {
            handler_began.store(true, Ordering::Relaxed);
            handler(call)
        });
        let work = work.map_ok(|(output, flags)| finish(output, flags));
        let work = pin!(AssertUnwindSafe(work).catch_unwind());

        let result = match timeout_at(started + CALL_TIMEOUT, workload.run(work)).await {
            Ok(Ok(result)) => result,
            Ok(Err(_panic)) => Err(Failure::internal("the handler panicked")),
            Err(elapsed) => {
                let is_write = operation.access == Access::Write;
                if is_write && handler_began.load(Ordering::Relaxed) {
                    Err(Failure::outcome_unknown(elapsed))
                } else {
                    Err(Failure::unavailable(elapsed))
                }
            }
        };
        record.finish(self.caller.request_id.as_deref(), result.as_ref().err());
        result
    }

    async fn admit_and_handle<T, F: Future<Output = Result<T>>>(
        self,
        operation: &Operation,
        started: Instant,
        workload: &Workload,
        handler: impl FnOnce(Call) -> F,
    ) -> Result<(T, ReplyFlags)> {
        self.service.admit(self.caller)?;
        self.caller.authorize(operation.toolset, operation.access)?;

        // The first load of the catalogue also means that the store is ready for use.
        let catalog = self.service.parts.catalog.loaded().await;
        let is_stale = operation.toolset == Toolset::Catalog && catalog.is_stale()?;
        let rider_unavailable = Arc::new(AtomicBool::new(false));
        let call = Call {
            service: self.service.clone(),
            caller: self.caller.clone(),
            store_seems_up: catalog.is_in_touch(),
            catalog: catalog.snapshot,
            page_bytes: PAGE_BYTES,
            store_deadline: started + STORE_TIMEOUT,
            workload: workload.clone(),
            rider_permit: Arc::default(),
            rider_unavailable: rider_unavailable.clone(),
        };

        let result = handler(call).await;
        let rider_unavailable = rider_unavailable.load(Ordering::Relaxed);
        match result {
            Ok(output) => Ok((output, ReplyFlags { is_stale, rider_unavailable })),
            // The rider's sports might have settled an ambiguous name.
            Err(mut failure) if rider_unavailable => {
                failure.message.push_str(" The rider's own data could not be read just now.");
                Err(failure)
            }
            Err(failure) => Err(failure),
        }
    }
}

/// A flag that is not set is left out of the result.
fn set_flag(result: &mut Value, field: &str, is_set: bool) {
    if is_set && let Some(fields) = result.as_object_mut() {
        fields.insert(field.into(), true.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        catalog::Catalog,
        domain::Code,
        embedding::Embedder,
        mcp::{EnabledTools, ServiceParts, Site},
        records::open_store,
        rider::Riders,
        store::Location,
    };

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panicking_handler_gets_an_internal_error_and_the_service_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let store = open_store(&Location::Sqlite { file: folder.path().join("db") }).await.unwrap();
        store.prepare().await.unwrap();
        let catalog = Catalog::default();
        tokio::spawn(catalog.clone().follow(store.clone()));
        catalog.loaded().await;

        let enabled_tools = EnabledTools { read_only: false, toolsets: vec![Toolset::Catalog] };
        let caller = Arc::new(Caller::new(None, enabled_tools.clone()));
        let service = Service::new(ServiceParts {
            catalog,
            riders: Arc::new(Riders::new(store, Embedder::default(), String::new(), false)),
            embedder: Embedder::default(),
            site: Site::default(),
            schedule: crate::mcp::Schedule::built_in(),
            enabled_tools,
            rate_limit: None,
        });

        let run = |panics: bool| {
            let operation = Operation {
                method: "tools/call",
                name: "test",
                toolset: Toolset::Catalog,
                access: Access::Public,
            };
            let pipeline = Pipeline { service: &service, caller: &caller, traceparent: None };
            pipeline.run(operation, async move |_| {
                assert!(!panics, "on purpose");
                Ok(Value::from("fine"))
            })
        };
        assert_eq!(run(true).await.unwrap_err().code, Code::Internal);
        assert_eq!(run(false).await.unwrap().value, "fine");
        assert_eq!(service.calls_in_flight(), 0);
    }
}
