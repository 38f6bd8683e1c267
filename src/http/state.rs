//! What every HTTP handler shares.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{addressing::Addressing, auth::Auth, proxies::TrustedProxies};
use crate::{mcp::Service, store::Store};

pub struct HttpState {
    pub service: Arc<Service>,
    pub store: Store,
    pub auth: Auth,
    pub addressing: Addressing,
    pub proxies: TrustedProxies,
    /// Set once the process has been told to stop. It still answers, but is no longer ready.
    pub draining: AtomicBool,
}

impl HttpState {
    /// Whether the store has lately answered reads, and takes writes.
    pub fn is_store_up(&self) -> bool {
        let catalog = self.service.parts.catalog.current();
        catalog.is_some_and(|catalog| catalog.is_in_touch()) && self.store.takes_writes()
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    pub fn start_draining(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }
}
