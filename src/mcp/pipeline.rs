//! What happens once, around every call: access, rate limit, deadline, panic guard and telemetry.
//!
//! It is here and not in HTTP layers because rmcp runs a handler as a task of its own, which no
//! outer time-out stops and whose panic sends no reply.

use std::{net::IpAddr, num::NonZeroU32, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use serde_json::Value;
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};
use tokio_util::task::TaskTracker;

use super::{Access, Caller, Offer, Site, Toolset, call::Call};
use crate::{
    catalog::Catalog,
    domain::{Code, Failure, Result, RiderId},
    embedding::Embedder,
    rider::Riders,
    telemetry::CallRecord,
};

/// A write that has not begun its commit by now gives up, leaving time for the commit.
const WRITE_DEADLINE: Duration = Duration::from_millis(4_000);
/// Every call is answered within five seconds.
const DEADLINE: Duration = Duration::from_millis(4_800);
const MOST_CALLS: usize = 2_048;
/// Fewer than all, so that a frozen database leaves room for catalogue searches.
const MOST_STORE_CALLS: usize = 512;
const BURST: NonZeroU32 = NonZeroU32::new(200).unwrap();

pub struct Parts {
    pub catalog: Catalog,
    pub riders: Arc<Riders>,
    pub embedder: Embedder,
    pub site: Site,
    pub offer: Offer,
    /// Calls a second for each rider.
    pub rate_limit: Option<NonZeroU32>,
}

/// All that the servers of one process share.
pub struct Service {
    pub parts: Parts,
    limiter: Option<DefaultKeyedRateLimiter<Bucket>>,
    pub(super) store_places: Arc<Semaphore>,
    calls: TaskTracker,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Bucket {
    Rider(RiderId),
    Nobody(Option<IpAddr>),
}

pub(super) struct Operation {
    pub method: &'static str,
    /// Always one of ours, so that it can label a metric.
    pub name: &'static str,
    pub toolset: Toolset,
    pub access: Access,
}

impl Service {
    pub fn new(parts: Parts) -> Arc<Self> {
        let quota =
            parts.rate_limit.map(|rate| Quota::per_second(rate).allow_burst(rate.max(BURST)));
        Arc::new(Self {
            parts,
            limiter: quota.map(RateLimiter::keyed),
            store_places: Arc::new(Semaphore::new(MOST_STORE_CALLS)),
            calls: TaskTracker::new(),
        })
    }

    pub fn tool_count(&self) -> usize {
        super::tools::offered(&self.parts.offer).count()
    }

    pub fn calls_in_flight(&self) -> usize {
        self.calls.len()
    }

    /// Waits for the calls in flight, including those whose clients have gone.
    pub async fn finish(&self) {
        self.calls.close();
        self.calls.wait().await;
    }

    /// Bounds the limiter's memory by dropping riders whose allowance is full again. Never returns.
    pub async fn forget_idle_riders(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            if let Some(limiter) = &self.limiter {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
        }
    }

    fn admit(&self, operation: &Operation, caller: &Caller) -> Result<()> {
        if self.calls.len() > MOST_CALLS {
            return Err(Failure::unavailable("too many calls are in flight"));
        }
        if let Some(limiter) = &self.limiter {
            let bucket = caller.rider.clone().map_or(Bucket::Nobody(caller.address), Bucket::Rider);
            limiter.check_key(&bucket).map_err(|until| {
                let seconds = until.wait_time_from(limiter.clock().now()).as_secs_f32().max(0.01);
                let message = format!("Too many calls. Try again in {seconds:.2} seconds.");
                Failure::new(Code::RateLimited, message)
            })?;
        }
        caller.admit(operation.toolset, operation.access)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub service: &'a Arc<Service>,
    pub caller: &'a Arc<Caller>,
    pub traceparent: Option<&'a str>,
}

impl Request<'_> {
    pub async fn run<F: Future<Output = Result<Value>>>(
        self,
        operation: Operation,
        handler: impl FnOnce(Call) -> F,
    ) -> Result<Value> {
        let Self { service, caller, traceparent } = self;
        let _in_flight = service.calls.token();
        let started = Instant::now();
        let traceparent = traceparent.or(caller.traceparent.as_deref());
        let record = CallRecord::start(operation.method, operation.name, traceparent);
        let mut began = false;
        let work = async {
            service.admit(&operation, caller)?;
            // The store has been checked by the time that there is a catalogue.
            let edition = service.parts.catalog.loaded().await;
            let stale = operation.toolset == Toolset::Catalog && edition.is_stale()?;
            began = true;
            let call = Call {
                service: service.clone(),
                caller: caller.clone(),
                catalog: edition.snapshot,
                deadline: started + WRITE_DEADLINE,
                idempotency_key: None,
            };
            let mut result = handler(call).await?;
            if let Some(fields) = result.as_object_mut().filter(|_| stale) {
                fields.insert("stale".into(), true.into());
            }
            Ok(result)
        };
        let result =
            match timeout_at(started + DEADLINE, AssertUnwindSafe(work).catch_unwind()).await {
                Ok(Ok(result)) => result,
                Ok(Err(_)) => Err(Failure::internal("the handler panicked")),
                Err(late) if began && operation.access == Access::Write => {
                    Err(Failure::outcome_unknown(late))
                }
                Err(late) => Err(Failure::unavailable(late)),
            };
        record.finish(caller.request_id.as_deref(), result.as_ref().err());
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Location, Store};

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panicking_handler_gets_an_internal_error_and_the_service_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(&Location::Sqlite { file: folder.path().join("db") }).await.unwrap();
        store.prepare().await.unwrap();
        let (catalog, embedder) = (Catalog::default(), Embedder::default());
        tokio::spawn(catalog.clone().follow(store.clone()));
        catalog.loaded().await;
        let offer = Offer { read_only: false, toolsets: vec![Toolset::Catalog] };
        let caller = Arc::new(Caller::new(None, offer.clone()));
        let riders = Arc::new(Riders::new(store, embedder.clone(), String::new(), false));
        let site = Site::default();
        let service =
            Service::new(Parts { catalog, riders, embedder, site, offer, rate_limit: None });

        let run = |panics: bool| {
            let (toolset, access) = (Toolset::Catalog, Access::Public);
            let operation = Operation { method: "tools/call", name: "test", toolset, access };
            let request = Request { service: &service, caller: &caller, traceparent: None };
            request.run(operation, async move |_| {
                assert!(!panics, "on purpose");
                Ok(Value::from("fine"))
            })
        };
        assert_eq!(run(true).await.unwrap_err().code, Code::Internal);
        assert_eq!(run(false).await.unwrap(), "fine");
        assert_eq!(service.calls_in_flight(), 0);
    }
}
