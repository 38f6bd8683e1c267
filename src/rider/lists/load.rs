//! Starts every read of a rider's lists, and keeps a large one within the replica's means.
//!
//! Decoding and matching thousands of tricks takes tens of milliseconds and megabytes. A call
//! finds that out once it has read the lists, which say how many tricks they have. It then reserves
//! the memory, and moves off the async workers. Calls of ordinary size pay for neither.

use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::Semaphore;

use super::{RiderLists, RiderTricks, TrackedTricks};
use crate::{
    domain::{Failure, Result},
    records::rider::{HistoryItem, RiderSession},
    rider::{
        Rider,
        workload::{MAX_TRICKS_IN_MEMORY, MAX_TRICKS_OF_LIGHT_CALL},
        write::{DecisionContext, Edits},
    },
    store::Change,
};

/// The rider's lists and history, as their next write would settle them. Nothing is stored.
pub struct SettledTricks {
    pub tricks: RiderTricks,
    pub tracked: TrackedTricks,
}

impl Rider {
    /// They are kept until the call ends, since a prompt consults several tools that need them.
    pub(in crate::rider) async fn settled_tricks(
        &self,
        session: &RiderSession,
    ) -> Result<Arc<SettledTricks>> {
        let read = async || self.read_settled_tricks(session).await.map(Arc::new);
        self.known_tricks.get_or_try_init(read).await.cloned()
    }

    /// Like [`Self::settled_tricks`], for a caller that changes them or needs them only briefly.
    pub(in crate::rider) async fn read_settled_tricks(
        &self,
        session: &RiderSession,
    ) -> Result<SettledTricks> {
        let lists = self.lists_for_read(session).await?;
        let mut tricks = self.with_tricks(lists, session.all().await?, session).await?;
        let tracked = tricks.settle(&self.decision_context(Timestamp::now()))?;
        Ok(SettledTricks { tricks, tracked })
    }

    /// Reads the rider's lists with all their tricks, and the history of those, in a transaction.
    pub(in crate::rider) async fn tricks_for_write(
        &self,
        session: &RiderSession,
    ) -> Result<RiderTricks> {
        let lists = self.lists_for_write(session).await?;
        self.with_tricks(lists, session.all().await?, session).await
    }

    /// The changes that copy the lists' landings into the history, for a rider who has no history
    /// yet. A write that does not itself read the lists makes them.
    pub(in crate::rider) async fn start_history(
        &self,
        session: &RiderSession,
        context: &DecisionContext<'_>,
    ) -> Result<Vec<Change>> {
        let history: Vec<HistoryItem> = session.all().await?;
        if !history.is_empty() {
            return Ok(Vec::new());
        }
        let lists = self.lists_for_write(session).await?;
        let mut tricks = self.with_tricks(lists, history, session).await?;
        tricks.catch_up(context)?;
        Ok(Edits::from(tricks).derived_changes)
    }

    async fn with_tricks(
        &self,
        mut lists: RiderLists,
        history: Vec<HistoryItem>,
        session: &RiderSession,
    ) -> Result<RiderTricks> {
        lists.load_all_tricks(session).await?;
        // Old data has tricks that point at their list and are not in its array.
        if lists.loaded_count().max(history.len()) > MAX_TRICKS_OF_LIGHT_CALL {
            self.workload.mark_heavy().await;
        }
        Ok(RiderTricks::new(lists, history))
    }

    /// Reads the rider's lists without their tricks, once there is memory for those too.
    pub(in crate::rider) async fn lists_for_read(
        &self,
        session: &RiderSession,
    ) -> Result<RiderLists> {
        self.lists_within(&self.shared.memory_budget.for_reads, session).await
    }

    async fn lists_for_write(&self, session: &RiderSession) -> Result<RiderLists> {
        self.lists_within(&self.shared.memory_budget.for_writes, session).await
    }

    async fn lists_within(
        &self,
        budget: &Arc<Semaphore>,
        session: &RiderSession,
    ) -> Result<RiderLists> {
        let mut lists = RiderLists::read(session).await?;
        let trick_count = lists.element_count();
        if trick_count <= MAX_TRICKS_OF_LIGHT_CALL || self.reserved_memory.get().is_some() {
            return Ok(lists);
        }
        self.workload.mark_heavy().await;

        // The app may have stored more than the whole budget. Such a call runs alone.
        let needed = trick_count.min(MAX_TRICKS_IN_MEMORY) as u32;
        let permit = match budget.clone().try_acquire_many_owned(needed) {
            Ok(permit) => permit,
            Err(_) => {
                // The lists alone can be megabytes, so they are not kept during the wait.
                drop(lists);
                let permit = budget.clone().acquire_many_owned(needed).await;
                lists = RiderLists::read(session).await?;
                permit.map_err(Failure::internal)?
            }
        };
        self.reserved_memory.get_or_init(|| permit);
        Ok(lists)
    }
}
