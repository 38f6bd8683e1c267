//! Shares the store fairly between riders.
//!
//! Only a few calls of one rider use the store at once, and the rest wait their turn in order. So a
//! burst waits behind itself, holds little memory while it does, and delays nobody else.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use crate::domain::{Failure, Result, RiderId};

/// Enough for a host that calls a few tools in parallel.
const MAX_RUNNING_PER_RIDER: usize = 3;
const MAX_CALLS_PER_RIDER: usize = 512;
/// These two add up to fewer calls than a replica takes, so that a frozen database leaves room for
/// catalogue searches.
const MAX_RUNNING: usize = 512;
const MAX_WAITING: usize = 1_024;

pub struct StoreQueue {
    running: Arc<Semaphore>,
    waiting: Semaphore,
    running_by_rider: Mutex<HashMap<RiderId, Arc<Semaphore>>>,
}

/// The right to use the store, until it is dropped.
pub struct StorePermit {
    /// The call waited behind others of its rider, so it is part of a burst.
    pub had_to_wait: bool,
    _among_riders_calls: OwnedSemaphorePermit,
    _among_all_calls: OwnedSemaphorePermit,
}

impl Default for StoreQueue {
    fn default() -> Self {
        Self {
            running: Arc::new(Semaphore::new(MAX_RUNNING)),
            waiting: Semaphore::new(MAX_WAITING),
            running_by_rider: Mutex::default(),
        }
    }
}

impl StoreQueue {
    /// Waits behind the rider's own calls, but never behind another rider's. If the replica as a
    /// whole is full, it fails at once.
    pub async fn enter(&self, rider: &RiderId, deadline: Instant) -> Result<StorePermit> {
        let turns = self.turns_of(rider);
        let free_turn = turns.clone().try_acquire_owned();
        let had_to_wait = free_turn.is_err();
        let riders_permit = match free_turn {
            Ok(permit) => permit,
            Err(_) => self.wait_for_turn(turns, deadline).await?,
        };
        let shared_permit = self.running.clone().try_acquire_owned().map_err(|_| overloaded())?;
        Ok(StorePermit {
            had_to_wait,
            _among_riders_calls: riders_permit,
            _among_all_calls: shared_permit,
        })
    }

    async fn wait_for_turn(
        &self,
        turns: Arc<Semaphore>,
        deadline: Instant,
    ) -> Result<OwnedSemaphorePermit> {
        if call_count(&turns) > MAX_CALLS_PER_RIDER {
            return Err(overloaded());
        }
        let _waiting = self.waiting.try_acquire().map_err(|_| overloaded())?;
        match timeout_at(deadline, turns.acquire_owned()).await {
            Ok(permit) => permit.map_err(Failure::internal),
            Err(_) => {
                Err(Failure::unavailable("the call waited too long behind its rider's others"))
            }
        }
    }

    fn turns_of(&self, rider: &RiderId) -> Arc<Semaphore> {
        let new_turns = || Arc::new(Semaphore::new(MAX_RUNNING_PER_RIDER));
        self.riders().entry(rider.clone()).or_insert_with(new_turns).clone()
    }

    /// Frees the memory of riders who have no call in flight.
    pub fn remove_idle_riders(&self) {
        let mut riders = self.riders();
        riders.retain(|_, turns| call_count(turns) > 0);
        riders.shrink_to_fit();
    }

    fn riders(&self) -> MutexGuard<'_, HashMap<RiderId, Arc<Semaphore>>> {
        self.running_by_rider.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each running or waiting call holds one reference to its rider's semaphore, and so does the map.
fn call_count(turns: &Arc<Semaphore>) -> usize {
    Arc::strong_count(turns) - 1
}

fn overloaded() -> Failure {
    Failure::unavailable("too many calls wait on the store")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_riders_burst_waits_behind_itself_and_another_rider_goes_straight_in() {
        let [eager, calm] = ["eager", "calm"].map(|id| RiderId::parse(id).unwrap().unwrap());
        let queue = StoreQueue::default();
        let deadline = Instant::now() + Duration::from_secs(600);
        let mut running = Vec::new();
        for _ in 0..MAX_RUNNING_PER_RIDER {
            running.push(queue.enter(&eager, deadline).await.unwrap());
        }
        queue.remove_idle_riders();

        let mut next = Box::pin(queue.enter(&eager, deadline));
        assert!((&mut next).now_or_never().is_none());
        assert!(queue.enter(&eager, Instant::now()).await.is_err());
        assert!(
            queue.enter(&calm, deadline).now_or_never().unwrap().is_ok_and(|it| !it.had_to_wait)
        );

        running.clear();
        assert!(next.await.is_ok_and(|permit| permit.had_to_wait));
        queue.remove_idle_riders();
        assert!(queue.riders().is_empty());
    }
}
