//! Keeping a rider's vectors in step with their facts, behind the call that noticed a gap.

use std::{collections::HashSet, sync::PoisonError, time::Duration};

use tokio::time::Instant;

use super::Memory;
use crate::{
    domain::{Result, Vector},
    rider::Rider,
    store::{Change, Session, Work, owned::Vectors},
};

/// Past this, a gap waits for the rider's next recall.
const MOST_RIDERS_AT_ONCE: usize = 16;
const FACTS_PER_SAVE: usize = 100;

impl Rider {
    /// Stores `made`, and then whatever else is missing. Returns at once.
    pub(super) fn catch_up_vectors(&self, made: Vec<(String, Vector)>) {
        let mut busy = self.shared.embedding.lock().unwrap_or_else(PoisonError::into_inner);
        let can = self.shared.embedder.is_loaded() && !self.shared.read_only;
        if !can || busy.len() >= MOST_RIDERS_AT_ONCE || !busy.insert(self.id.clone()) {
            return;
        }
        let rider = self.clone();
        tokio::spawn(async move {
            // A frozen database must not keep the rider's place for ever.
            let work = tokio::time::timeout(Duration::from_secs(300), rider.embed_missing(made));
            if let Ok(Err(failure)) = work.await {
                tracing::warn!(cause = failure.cause, "could not store vectors");
            }
            rider.shared.embedding.lock().unwrap_or_else(PoisonError::into_inner).remove(&rider.id);
        });
    }

    async fn embed_missing(&self, mut made: Vec<(String, Vector)>) -> Result<()> {
        let store = &self.shared.store;
        loop {
            if !made.is_empty() {
                let deadline = Instant::now() + Duration::from_secs(5);
                store.transact(self.id.as_str(), deadline, &Save(self, &made)).await?;
                made.clear();
            }
            let mut session = store.session().await?;
            let facts = Memory::read(&mut session, self).await?.facts(&self.id);
            let stored: Option<Vectors> = session.owned(&self.id).await?.pop();
            drop(session);
            let is_stored =
                |id: &str| stored.as_ref().is_some_and(|stored| stored.get(id).is_some());
            for fact in facts.into_iter().filter(|fact| !is_stored(&fact.id)).take(FACTS_PER_SAVE) {
                made.extend(self.shared.embedder.embed(&fact.text).await.map(|it| (fact.id, it)));
            }
            if made.is_empty() {
                return Ok(());
            }
        }
    }
}

/// Under the rider's lock, so that a fact forgotten meanwhile leaves no vector behind.
struct Save<'a>(&'a Rider, &'a [(String, Vector)]);

impl Work for Save<'_> {
    type Output = ();

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, ())> {
        let Self(rider, made) = self;
        let facts = Memory::read(session, rider).await?.facts(&rider.id);
        let known: HashSet<_> = facts.iter().map(|fact| fact.id.as_str()).collect();
        let mut vectors =
            session.owned(&rider.id).await?.pop().unwrap_or_else(|| Vectors::new(&rider.id));
        made.iter().for_each(|(id, vector)| vectors.set(id, vector));
        vectors.keep_only(|id| known.contains(id));
        if known.is_empty() {
            vectors.delete();
        }
        Ok((vectors.into_change().into_iter().collect(), ()))
    }
}
