//! The state that all requests to one replica share, and the limits on how many it takes.

use std::{net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use super::{Caller, EnabledTools, Site, store_queue::StoreQueue};
use crate::{
    catalog::Catalog,
    domain::{Code, Failure, Result, RiderId},
    embedding::Embedder,
    rider::Riders,
};

const MAX_CALLS_IN_FLIGHT: usize = 2_048;
/// A caller who has been quiet may make this many calls at once, whatever the rate limit.
const MIN_BURST: NonZeroU32 = NonZeroU32::new(200).unwrap();
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(5);

/// What a [`Service`] is made from.
pub struct ServiceParts {
    pub catalog: Catalog,
    pub riders: Arc<Riders>,
    pub embedder: Embedder,
    pub site: Site,
    pub schedule: super::Schedule,
    pub enabled_tools: EnabledTools,
    /// Calls a second for each rider.
    pub rate_limit: Option<NonZeroU32>,
}

pub struct Service {
    pub parts: ServiceParts,
    pub(super) store_queue: StoreQueue,
    rate_limiter: Option<DefaultKeyedRateLimiter<RateLimitKey>>,
    calls: TaskTracker,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum RateLimitKey {
    Rider(RiderId),
    Anonymous(Option<IpAddr>),
}

impl Service {
    pub fn new(parts: ServiceParts) -> Arc<Self> {
        let quota = |rate| Quota::per_second(rate).allow_burst(rate.max(MIN_BURST));
        let rate_limiter = parts.rate_limit.map(quota).map(RateLimiter::keyed);
        Arc::new(Self {
            parts,
            store_queue: StoreQueue::default(),
            rate_limiter,
            calls: TaskTracker::new(),
        })
    }

    pub fn calls_in_flight(&self) -> usize {
        self.calls.len()
    }

    /// Waits for the calls in flight, including those whose clients have gone.
    pub async fn finish(&self) {
        self.calls.close();
        self.calls.wait().await;
    }

    /// Keeps dropping what is held for riders who have stopped calling. Never returns.
    pub async fn run_maintenance(self: Arc<Self>) {
        loop {
            tokio::time::sleep(MAINTENANCE_INTERVAL).await;
            self.store_queue.remove_idle_riders();
            if let Some(rate_limiter) = &self.rate_limiter {
                rate_limiter.retain_recent();
                rate_limiter.shrink_to_fit();
            }
        }
    }

    /// Counts a call as in flight until the token is dropped.
    pub(super) fn track_call(&self) -> TaskTrackerToken {
        self.calls.token()
    }

    /// Fails if the replica is full, or the caller is past the rate limit.
    pub fn admit(&self, caller: &Caller) -> Result<()> {
        if self.calls.len() > MAX_CALLS_IN_FLIGHT {
            return Err(Failure::unavailable("too many calls are in flight"));
        }
        self.count_calls(caller, NonZeroU32::MIN)
    }

    /// Fails, and counts none of them, if so many calls would pass the caller's rate limit.
    pub(super) fn count_calls(&self, caller: &Caller, calls: NonZeroU32) -> Result<()> {
        let Some(rate_limiter) = &self.rate_limiter else { return Ok(()) };
        let key = match &caller.rider {
            Some(rider) => RateLimitKey::Rider(rider.clone()),
            None => RateLimitKey::Anonymous(caller.address),
        };
        let verdict = rate_limiter.check_key_n(&key, calls).map_err(Failure::internal)?;
        verdict.map_err(|not_until| {
            let wait = not_until.wait_time_from(rate_limiter.clock().now());
            let seconds = wait.as_secs_f32().max(0.01);
            let message = format!("Too many calls. Try again in {seconds:.2} seconds.");
            Failure::new(Code::RateLimited, message)
        })
    }
}
