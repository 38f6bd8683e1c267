//! What a store has been given of the starter catalogue. A store that was never seeded has no log.

use std::collections::BTreeSet;

use bson::{Document, doc};

use super::imported::{LOCK, batch_deadline};
use crate::{
    domain::Result,
    records::collections::Collection,
    store::{Change, Fields, Query, Session, Staged, Store, is_same_document},
};

const LOG_ID: &str = "starter";

#[derive(Default)]
pub struct StarterLog {
    /// Each edition is applied once, so an older replica that restarts does not bring its own back.
    pub editions: BTreeSet<String>,
    /// A record that was offered and is now absent has been deleted, and is not added again.
    pub offered_ids: BTreeSet<String>,
}

impl StarterLog {
    pub async fn read(store: &Store) -> Result<Option<Self>> {
        let document = find_log(&store.session()).await?;
        Ok(document.as_ref().map(Self::from_document))
    }

    /// Adds what this log holds to the store's.
    pub async fn add_to(&self, store: &Store) -> Result<()> {
        store.transact(LOCK, batch_deadline(), |session| self.stage(session)).await
    }

    async fn stage(&self, session: Session) -> Result<Staged<()>> {
        let stored = find_log(&session).await?;
        let mut log = stored.as_ref().map(Self::from_document).unwrap_or_default();
        log.editions.extend(self.editions.iter().cloned());
        log.offered_ids.extend(self.offered_ids.iter().cloned());
        let document = doc! {
            "_id": LOG_ID,
            "editions": Vec::from_iter(log.editions),
            "offeredIds": Vec::from_iter(log.offered_ids),
        };

        let collection = Collection::Meta.spec();
        let changes = match stored {
            None => vec![Change::insert(collection, document)],
            Some(before) if is_same_document(&before, &document) => Vec::new(),
            Some(before) => vec![Change::update(collection, before, document)],
        };
        Ok(Staged { changes, output: () })
    }

    fn from_document(document: &Document) -> Self {
        Self {
            editions: document.strings("editions").into_iter().collect(),
            offered_ids: document.strings("offeredIds").into_iter().collect(),
        }
    }
}

async fn find_log(session: &Session) -> Result<Option<Document>> {
    let mut found = session.find(&Collection::Meta.spec(), Query::Ids(&[LOG_ID.into()])).await?;
    Ok(found.pop())
}
