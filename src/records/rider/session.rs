//! Reads on behalf of one rider. Every query that it makes names that rider as the owner.

use tokio::time::Instant;

use crate::{
    domain::{Result, RiderId},
    records::record::{Record, RecordKind},
    store::{DatePage, DocumentBuf, Query, Session, Staged, Store},
};

/// A kind of record that names its rider in a field of its own.
pub trait OwnedByRider: RecordKind {}

pub struct RiderSession {
    pub(super) session: Session,
    pub(super) rider: RiderId,
}

impl RiderSession {
    /// For reads outside a transaction.
    pub fn open(store: &Store, rider: &RiderId) -> Self {
        Self { session: store.session(), rider: rider.clone() }
    }

    /// Like [`Self::open`], but no query is shared with other callers.
    pub fn open_unshared(store: &Store, rider: &RiderId) -> Self {
        Self { session: store.unshared_session(), rider: rider.clone() }
    }

    /// Runs `work` in a transaction under the rider's lock. See [`Store::transact`].
    pub async fn transact<T, F>(
        store: &Store,
        rider: &RiderId,
        deadline: Instant,
        work: impl Fn(Self) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Staged<T>>>,
    {
        let work = |session| work(Self { session, rider: rider.clone() });
        store.transact(rider.as_str(), deadline, work).await
    }

    /// All the rider's records of one kind, oldest first.
    pub async fn all<K: OwnedByRider>(&self) -> Result<Vec<Record<K>>> {
        let mut records = self.find(Query::Owners(&[self.rider.as_str()])).await?;
        Record::sort_oldest_first(&mut records);
        Ok(records)
    }

    /// Those of the rider's records that have one of these ids, in no order.
    pub async fn with_ids<K: OwnedByRider>(&self, ids: &[String]) -> Result<Vec<Record<K>>> {
        self.find(Query::OwnersAndIds { owners: &[self.rider.as_str()], ids }).await
    }

    /// Some of the rider's records of a kind that is indexed by owner and date.
    pub async fn page<K: OwnedByRider>(&self, page: &DatePage) -> Result<Vec<Record<K>>> {
        self.find(Query::Page { owner: self.rider.as_str(), page }).await
    }

    /// Like [`Self::find`], where hundreds of records are expected.
    pub(super) async fn find_many<K: RecordKind>(
        &self,
        query: Query<'_>,
    ) -> Result<Vec<Record<K>>> {
        let documents = self.session.find_many(&K::COLLECTION.spec(), query).await?;
        Ok(records_of(documents))
    }

    pub(super) async fn find<K: RecordKind>(&self, query: Query<'_>) -> Result<Vec<Record<K>>> {
        let documents = self.session.find_packed(&K::COLLECTION.spec(), query).await?;
        Ok(records_of(documents))
    }
}

/// A write adds to these, and a full vector would be copied for that.
fn records_of<K: RecordKind>(documents: Vec<DocumentBuf>) -> Vec<Record<K>> {
    let mut records = Vec::with_capacity(documents.len() * 2);
    records.extend(documents.into_iter().map(Record::stored));
    records
}
