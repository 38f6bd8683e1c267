//! Letting replies go first at a provider that runs on one machine.
//!
//! Ollama answers one request at a time by default, and llama.cpp shares its compute among them, so
//! background work there would delay the next reply. Both stop work on a request that is dropped.

use std::cell::Cell;

use tokio::sync::watch;

#[derive(Default)]
pub struct ReplyPriority {
    /// A hosted provider has room for both, and there a dropped request would still be paid for.
    pub is_needed: Cell<bool>,
    calls_for_replies: watch::Sender<usize>,
}

/// Background work waits for as long as one of these exists.
pub struct ReplyCall<'a> {
    priority: &'a ReplyPriority,
}

impl ReplyPriority {
    pub fn start_call(&self) -> ReplyCall<'_> {
        self.calls_for_replies.send_modify(|count| *count += 1);
        ReplyCall { priority: self }
    }

    /// Runs `work` while no reply needs the model. If one comes to, it is dropped and begun again.
    pub async fn between_replies<T>(&self, work: impl AsyncFn() -> T) -> T {
        if !self.is_needed.get() {
            return work().await;
        }
        let mut calls = self.calls_for_replies.subscribe();
        loop {
            let _ = calls.wait_for(|count| *count == 0).await;
            tokio::select! {
                output = work() => return output,
                _ = calls.changed() => {}
            }
        }
    }
}

impl Drop for ReplyCall<'_> {
    fn drop(&mut self) {
        self.priority.calls_for_replies.send_modify(|count| *count -= 1);
    }
}
