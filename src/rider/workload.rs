//! Keeps a rider with a great deal of data from slowing or crowding out the others.
//!
//! Most calls take a fraction of a millisecond, and run on tokio's few worker threads. One that
//! finds it has thousands of records to work through marks its [`Workload`] as heavy, and so stops
//! holding up a worker. Its memory comes out of a [`MemoryBudget`] that all riders share.

use std::{
    future::poll_fn,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use tokio::{
    sync::Semaphore,
    task::{block_in_place, yield_now},
};

/// Up to this many tricks, a call takes a few milliseconds at most.
pub const MAX_TRICKS_OF_LIGHT_CALL: usize = 250;
/// A loaded trick takes up to about 10 kB with its history, so this is 120 MB at most.
pub const MAX_TRICKS_IN_MEMORY: usize = 12_000;

/// Tells the task that runs a call whether the call has turned out to be heavy.
#[derive(Clone, Default)]
pub struct Workload {
    is_heavy: Arc<AtomicBool>,
}

impl Workload {
    /// Runs a call. From the moment that it is marked heavy, its thread hands all other tasks to
    /// another thread whenever it works on the call.
    pub async fn run<T>(&self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        poll_fn(|context| {
            if self.is_heavy() {
                block_in_place(|| call.as_mut().poll(context))
            } else {
                call.as_mut().poll(context)
            }
        })
        .await
    }

    pub(super) fn is_heavy(&self) -> bool {
        self.is_heavy.load(Ordering::Relaxed)
    }

    pub async fn mark_heavy(&self) {
        let was_heavy = self.is_heavy.swap(true, Ordering::Relaxed);
        if !was_heavy {
            // `run` sees the mark at its next poll.
            yield_now().await;
        }
    }
}

/// Limits the tricks that the heavy calls of all riders hold in memory together. Each permit
/// stands for one trick.
pub(super) struct MemoryBudget {
    pub for_reads: Arc<Semaphore>,
    /// A write waits while it holds a lock in the store, so it must never wait behind reads.
    pub for_writes: Arc<Semaphore>,
}

impl Default for MemoryBudget {
    fn default() -> Self {
        Self {
            for_reads: Arc::new(Semaphore::new(MAX_TRICKS_IN_MEMORY)),
            for_writes: Arc::new(Semaphore::new(MAX_TRICKS_IN_MEMORY)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_a_heavy_call_occupies_the_only_worker() {
        let heavy_call = tokio::spawn(async {
            let workload = Workload::default();
            let call = async {
                workload.mark_heavy().await;
                let (sender, receiver) = mpsc::channel();
                tokio::spawn(async move { sender.send("ran") });
                receiver.recv_timeout(Duration::from_secs(60))
            };
            workload.run(call).await
        });
        assert_eq!(heavy_call.await.unwrap(), Ok("ran"));
    }
}
