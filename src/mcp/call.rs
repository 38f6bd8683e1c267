//! What a tool is given.

use std::{ops::Deref, sync::Arc};

use tokio::{sync::OwnedSemaphorePermit, time::Instant};

use super::{Access, Caller, Service, Site};
use crate::{
    catalog::Snapshot,
    domain::{Failure, Result},
    embedding::Embedder,
    rider::{Attempt, Outcome, Rider, Write, progress::Background},
};

#[derive(Clone)]
pub struct Call {
    pub(super) service: Arc<Service>,
    pub(super) caller: Arc<Caller>,
    pub catalog: Arc<Snapshot>,
    /// After this a write no longer begins its commit.
    pub(super) deadline: Instant,
    pub(super) idempotency_key: Option<String>,
}

/// A rider, with a place among the calls that may wait on the store.
pub struct Visit {
    rider: Rider,
    _place: OwnedSemaphorePermit,
}

impl Deref for Visit {
    type Target = Rider;

    fn deref(&self) -> &Rider {
        &self.rider
    }
}

impl Call {
    /// The only way to a rider's data.
    pub fn rider(&self) -> Result<Visit> {
        self.caller.require(Access::Read)?;
        let id =
            self.caller.rider.clone().ok_or_else(|| Failure::internal("access without a rider"))?;
        let place = self.service.store_places.clone().try_acquire_owned();
        Ok(Visit {
            rider: self.service.parts.riders.rider(id, self.catalog.clone()),
            _place: place.map_err(|_| Failure::unavailable("too many calls wait on the store"))?,
        })
    }

    /// For a public answer that says more to someone who is known.
    pub fn rider_if_any(&self) -> Result<Option<Visit>> {
        self.caller.can(Access::Read).then(|| self.rider()).transpose()
    }

    pub async fn background(&self) -> Result<Background> {
        match self.rider_if_any()? {
            Some(rider) => rider.background().await,
            None => Ok(Background::default()),
        }
    }

    pub fn attempt(&self) -> Attempt<'_> {
        Attempt { key: self.idempotency_key.as_deref(), deadline: self.deadline }
    }

    pub async fn write<W: Write>(&self, write: W) -> Result<Outcome<W::Reply>> {
        self.rider()?.write(&write, self.attempt()).await
    }

    pub fn site(&self) -> &Site {
        &self.service.parts.site
    }

    pub fn embedder(&self) -> &Embedder {
        &self.service.parts.embedder
    }
}
