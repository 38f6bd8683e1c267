//! All that is held on one rider, to hand over or to remove.

use std::time::Duration;

use bson::Document;
use tokio::time::Instant;

use super::book::Book;
use crate::{
    domain::{Result, RiderId},
    store::{Change, Collection, Fields, Query, Session, Store, Work},
};

pub type Holdings = Vec<(Collection, Vec<Document>)>;

pub struct Erased {
    pub removed: Holdings,
    /// The app's own feature, which this service never writes.
    pub named_spot_lists: usize,
}

pub async fn export(store: &Store, rider: &RiderId) -> Result<Holdings> {
    holdings(&mut store.session().await?, rider).await
}

pub async fn erase(store: &Store, rider: &RiderId) -> Result<Erased> {
    let deadline = Instant::now() + Duration::from_secs(60);
    let erased = store.transact(rider.as_str(), deadline, &Erase(rider)).await?;
    store.scrub();
    Ok(erased)
}

async fn holdings(session: &mut Session, rider: &RiderId) -> Result<Holdings> {
    let mut holdings = Vec::new();
    for collection in Collection::RIDERS {
        let documents = match collection {
            Collection::Rows => Book::read_whole(session, rider).await?.row_documents(),
            _ => session.find(Query::Owned(collection, &[rider.as_str()])).await?,
        };
        holdings.push((collection, documents));
    }
    Ok(holdings)
}

struct Erase<'a>(&'a RiderId);

impl Work for Erase<'_> {
    type Output = Erased;

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, Erased)> {
        let mut erased = Erased { removed: holdings(session, self.0).await?, named_spot_lists: 0 };
        let mut changes = Vec::new();
        for (collection, documents) in &mut erased.removed {
            if *collection == Collection::SpotLists {
                let named = documents.extract_if(.., |list| !list.is_true("isDefaultSaved"));
                erased.named_spot_lists = named.count();
            }
            changes.extend(documents.iter().map(|it| Change::Delete(*collection, it.clone())));
        }
        // The lock that this very transaction holds is named after the rider.
        changes.push(Change::Delete(Collection::Locks, bson::doc! { "_id": self.0.as_str() }));
        Ok((changes, erased))
    }
}
