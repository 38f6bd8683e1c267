//! Keeps a rider's stored vectors in step with their facts.
//!
//! Embedding is slow, so it runs in the background after the call that noticed a fact without a
//! vector. If it is skipped or fails, the rider's next recall notices again.

use std::{
    collections::HashSet,
    sync::{MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, timeout};

use super::{Fact, Memory};
use crate::{
    domain::{Result, RiderId, Vector},
    records::rider::{RiderSession, Vectors},
    rider::{Rider, Riders, Workload},
    store::Staged,
};

const MAX_RIDERS_AT_ONCE: usize = 16;
const FACTS_PER_SAVE: usize = 100;
const SAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// Without a limit, a frozen database would keep the rider among those being embedded for ever.
const TASK_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct FactVector {
    pub fact_id: String,
    pub vector: Vector,
}

impl Riders {
    fn being_embedded(&self) -> MutexGuard<'_, HashSet<RiderId>> {
        self.riders_being_embedded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Rider {
    /// Starts a task that stores `new_vectors`, and then embeds whatever else is missing.
    pub(super) fn update_vectors_in_background(&self, new_vectors: Vec<FactVector>) {
        if self.shared.read_only || !self.shared.embedder.is_loaded() {
            return;
        }
        let mut being_embedded = self.shared.being_embedded();
        if being_embedded.len() >= MAX_RIDERS_AT_ONCE || !being_embedded.insert(self.id.clone()) {
            return;
        }

        let workload = Workload::default();
        let rider = self.shared.rider(self.id.clone(), self.catalog.clone(), workload.clone());
        tokio::spawn(async move {
            let update = workload.run(rider.update_vectors(new_vectors));
            if let Ok(Err(failure)) = timeout(TASK_TIMEOUT, update).await {
                tracing::warn!(cause = failure.cause, "could not store vectors");
            }
            rider.shared.being_embedded().remove(&rider.id);
        });
    }

    async fn update_vectors(&self, mut new_vectors: Vec<FactVector>) -> Result<()> {
        if new_vectors.is_empty() {
            new_vectors = self.embed_next_facts().await?;
        }
        while !new_vectors.is_empty() {
            let save = |session| self.stage_vectors(session, &new_vectors);
            let deadline = Instant::now() + SAVE_TIMEOUT;
            RiderSession::transact(&self.shared.store, &self.id, deadline, save).await?;
            new_vectors = self.embed_next_facts().await?;
        }
        Ok(())
    }

    async fn embed_next_facts(&self) -> Result<Vec<FactVector>> {
        let mut new_vectors = Vec::new();
        for fact in self.facts_without_vectors().await?.into_iter().take(FACTS_PER_SAVE) {
            if let Some(vector) = self.shared.embedder.embed(&fact.text).await {
                new_vectors.push(FactVector { fact_id: fact.id, vector });
            }
        }
        Ok(new_vectors)
    }

    async fn facts_without_vectors(&self) -> Result<Vec<Fact>> {
        let session = self.session();
        let mut facts = Memory::read_for_facts(&session, self).await?.facts(&self.id);
        let stored: Option<Vectors> = session.all().await?.pop();
        if let Some(stored) = stored {
            facts.retain(|fact| stored.get(&fact.id).is_none());
        }
        Ok(facts)
    }

    /// Reads the facts again under the rider's lock, so that a fact which was forgotten meanwhile
    /// leaves no vector behind.
    async fn stage_vectors(
        &self,
        session: RiderSession,
        new_vectors: &[FactVector],
    ) -> Result<Staged<()>> {
        let rider_id = &self.id;
        let facts = Memory::read_for_facts(&session, self).await?.facts(rider_id);
        let stored: Option<Vectors> = session.all().await?.pop();

        let mut vectors = stored.unwrap_or_else(|| Vectors::new(rider_id));
        for new in new_vectors {
            vectors.set(&new.fact_id, &new.vector);
        }
        let fact_ids: HashSet<&str> = facts.iter().map(|fact| fact.id.as_str()).collect();
        vectors.keep_only(|id| fact_ids.contains(id));
        if facts.is_empty() {
            vectors.delete();
        }
        Ok(Staged { changes: Vec::from_iter(vectors.into_change()), output: () })
    }
}
