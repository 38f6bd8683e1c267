//! What a tool, resource or prompt is given to work with: the catalogue, and a way to the rider.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::OnceCell,
    time::{Instant, timeout},
};

use super::{Access, Caller, Service, Site, Toolset, advice::explain, store_queue::StorePermit};
use crate::{
    catalog::Snapshot,
    domain::{Code, Failure, Result},
    embedding::Embedder,
    rider::{
        Rider, Workload,
        background::RiderBackground,
        lists::ListRef,
        memory::{Caution, first_names},
    },
};

/// How long a public answer waits for the rider's part of it.
const OPTIONAL_READ_TIMEOUT: Duration = Duration::from_millis(1_500);
/// The same wait, once the catalogue has noticed that the store does not answer.
const OPTIONAL_READ_TIMEOUT_IN_OUTAGE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Call {
    pub catalog: Arc<Snapshot>,
    /// How many bytes of JSON a paged reply may fill. The tools that a prompt consults get less
    /// than a whole reply each.
    pub page_bytes: usize,
    pub(super) service: Arc<Service>,
    pub(super) caller: Arc<Caller>,
    /// After this the call neither waits for its turn at the store nor begins a commit.
    pub(super) store_deadline: Instant,
    pub(super) store_seems_up: bool,
    pub(super) workload: Workload,
    /// The tools that a prompt consults share it, and so read the rider's data once.
    pub(super) rider_permit: Arc<OnceCell<RiderPermit>>,
    /// Set once the call has gone on without the rider's data. The pipeline says so in the reply.
    pub(super) rider_unavailable: Arc<AtomicBool>,
}

/// A [`Rider`] whose turn at the store lasts until this is dropped.
pub(super) struct RiderPermit {
    rider: Rider,
    _store_permit: StorePermit,
}

impl Call {
    /// The only way to a rider's data. It waits behind the rider's other calls, and then keeps its
    /// turn until this call ends.
    pub async fn rider(&self) -> Result<&Rider> {
        let permit = self.rider_permit.get_or_try_init(|| self.wait_for_turn()).await?;
        Ok(&permit.rider)
    }

    async fn wait_for_turn(&self) -> Result<RiderPermit> {
        self.caller.require(Access::Read)?;
        let Some(id) = self.caller.rider.clone() else {
            return Err(Failure::internal("a caller has access but no rider"));
        };
        let store_permit = self.service.store_queue.enter(&id, self.store_deadline).await?;
        // A call learns that it is heavy only from its first query, which it decodes on a worker.
        // Over a whole burst, those first queries alone could keep the workers from other riders.
        if store_permit.had_to_wait {
            self.workload.mark_heavy().await;
        }
        let rider =
            self.service.parts.riders.rider(id, self.catalog.clone(), self.workload.clone());
        Ok(RiderPermit { rider, _store_permit: store_permit })
    }

    /// Runs a read of rider data that a public answer can do without.
    ///
    /// A caller with no rider gets the default. So does a rider whose data does not come promptly,
    /// and the reply then says that their part is missing.
    pub async fn optional_rider_data<T: Default>(
        &self,
        read: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        // A prompt consults several tools, and must not wait out an outage once for each.
        let has_given_up = self.rider_unavailable.load(Ordering::Relaxed);
        if has_given_up || !self.caller.can(Access::Read) {
            return Ok(T::default());
        }
        let wait = if self.store_seems_up {
            OPTIONAL_READ_TIMEOUT
        } else {
            OPTIONAL_READ_TIMEOUT_IN_OUTAGE
        };
        match timeout(wait, read).await {
            Ok(Ok(data)) => Ok(data),
            Ok(Err(failure)) if failure.code != Code::Unavailable => Err(failure),
            _ => {
                self.rider_unavailable.store(true, Ordering::Relaxed);
                Ok(T::default())
            }
        }
    }

    /// The rider's sports and tricks, or else a stranger's.
    pub async fn background(&self) -> Result<RiderBackground> {
        let read = async { self.rider().await?.background(None).await.map_err(explain) };
        self.optional_rider_data(read).await
    }

    /// With a list's name, it is that list's alone. A stranger's answer would then be wrong, so
    /// the rider and their data are needed.
    pub async fn background_by(&self, list_name: Option<String>) -> Result<RiderBackground> {
        let Some(name) = list_name else { return self.background().await };
        self.caller.authorize(Toolset::Lists, Access::Read)?;
        self.rider().await?.background(Some(&ListRef::Name(name))).await.map_err(explain)
    }

    /// Cautions are facts, so with the memory toolset off there are none.
    pub fn shows_cautions(&self) -> bool {
        self.caller.enabled_tools.includes(Toolset::Memory, Access::Read)
    }

    /// The rider's current injuries.
    pub async fn cautions(&self) -> Result<Vec<Caution>> {
        if !self.shows_cautions() {
            return Ok(Vec::new());
        }
        self.optional_rider_data(async { self.rider().await?.cautions().await }).await
    }

    /// The cautions for advice that goes by `background`. The rider's injuries are not a student's.
    pub async fn cautions_for(&self, background: &RiderBackground) -> Result<Vec<Caution>> {
        let mut cautions = self.cautions().await?;
        if let Some(person) = &background.person {
            let names = first_names([person]);
            cautions.retain(|caution| caution.is_about(&names));
        }
        Ok(cautions)
    }

    pub fn site(&self) -> &Site {
        &self.service.parts.site
    }

    pub fn embedder(&self) -> &Embedder {
        &self.service.parts.embedder
    }
}
