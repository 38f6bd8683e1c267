//! Reading and changing credentials.

use std::time::Duration;

use tokio::time::Instant;

use super::journal::Journal;
use crate::{
    domain::{Result, RiderId},
    records::record::{Record, RecordKind},
    store::{Query, Session, Staged, Store},
};

const WRITE_TIMEOUT: Duration = Duration::from_secs(4);

/// A kind of record that may be read without knowing its owner.
pub trait CredentialKind: RecordKind {}

pub struct CredentialSession {
    session: Session,
}

impl CredentialSession {
    /// For reads outside a transaction.
    pub fn open(store: &Store) -> Self {
        Self { session: store.session() }
    }

    /// As [`Store::transact`], and also keeps the [`Journal`].
    pub async fn transact<T, F>(store: &Store, lock: &str, work: impl Fn(Self) -> F) -> Result<T>
    where
        F: Future<Output = Result<Staged<T>>>,
    {
        let journaled_work = |session| async {
            let staged = work(Self { session }).await?;
            Journal::of(store).record(&staged.changes)?;
            Ok(staged)
        };
        store.transact(lock, Instant::now() + WRITE_TIMEOUT, journaled_work).await
    }

    /// Everybody's records of one kind, oldest first.
    pub async fn everyones<K: CredentialKind>(store: &Store) -> Result<Vec<Record<K>>> {
        let documents = store.all_documents(&K::COLLECTION.spec()).await?;
        let mut records: Vec<_> = documents.into_iter().map(Record::stored).collect();
        Record::sort_oldest_first(&mut records);
        Ok(records)
    }

    pub async fn by_id<K: CredentialKind>(&self, id: &str) -> Result<Option<Record<K>>> {
        Ok(self.find(Query::Ids(&[id.to_owned()])).await?.pop())
    }

    /// Oldest first.
    pub async fn owned_by<K: CredentialKind>(&self, rider: &RiderId) -> Result<Vec<Record<K>>> {
        let mut records = self.find(Query::Owners(&[rider.as_str()])).await?;
        Record::sort_oldest_first(&mut records);
        Ok(records)
    }

    async fn find<K: CredentialKind>(&self, query: Query<'_>) -> Result<Vec<Record<K>>> {
        let documents = self.session.find(&K::COLLECTION.spec(), query).await?;
        Ok(documents.into_iter().map(Record::stored).collect())
    }
}
