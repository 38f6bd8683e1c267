//! All that is held on one rider, to hand over or to remove.
//!
//! Both go through every collection that is declared as riders' data, so neither can miss one.

use std::{collections::HashSet, time::Duration};

use bson::{Bson, Document, doc};
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::{ERASED_OWNER, list::List, receipt::Receipt, session::RiderSession};
use crate::{
    domain::{Result, RiderId},
    records::{
        collections::{Collection, Declaration, Erasure, Owner, RiderData},
        credentials::Journal,
        edit::value_at,
    },
    store::{Change, CollectionSpec, Fields, Query, Staged, Store},
};

const ERASE_TIMEOUT: Duration = Duration::from_secs(60);

/// What an erasure did. Nothing is listed with a count of zero.
#[derive(Default)]
pub struct ErasureReport {
    /// Each collection's name, and how many documents were removed from it.
    pub removed: Vec<(&'static str, usize)>,
    /// What is left for the app to manage, as a noun and a count.
    pub kept: Vec<(&'static str, usize)>,
}

/// The rider's documents as relaxed Extended JSON, under their collections' names.
pub async fn export(store: &Store, rider: &RiderId) -> Result<Map<String, Value>> {
    let session = RiderSession::open(store, rider);
    let mut export = Map::new();
    for collection in Collection::all() {
        let Some(data) = collection.rider_data() else { continue };
        let mut documents = documents_in(&session, &collection.spec(), &data).await?;
        if let Declaration::Credentials(credentials) = collection.declaration() {
            for document in &mut documents {
                for field in credentials.secret_fields {
                    document.remove(field);
                }
            }
        }
        export.insert(data.name.to_owned(), Bson::from(documents).into_relaxed_extjson());
    }
    Ok(export)
}

pub async fn erase(store: &Store, rider: &RiderId) -> Result<ErasureReport> {
    let deadline = Instant::now() + ERASE_TIMEOUT;
    let work = |session| async {
        let staged = stage_erasure(session).await?;
        Journal::of(store).record(&staged.changes)?;
        Ok(staged)
    };
    let report = RiderSession::transact(store, rider, deadline, work).await?;
    store.wipe_deleted().await;
    store.finish_wipe().await;
    Ok(report)
}

async fn stage_erasure(session: RiderSession) -> Result<Staged<ErasureReport>> {
    let mut report = ErasureReport::default();
    let mut changes = Vec::new();
    for of in Collection::all() {
        let Some(data) = of.rider_data() else { continue };
        let collection = of.spec();
        let mut documents = documents_in(&session, &collection, &data).await?;

        let mut stubs = Vec::new();
        match data.erasure {
            Erasure::Delete => {}
            Erasure::DeleteOnlyIf { flag, kept } => {
                let count = documents.extract_if(.., |document| !document.is_true(flag)).count();
                report.kept.push((kept, count));
            }
            Erasure::KeepIdAndDate => {
                stubs.extend(documents.iter().map(|document| stub_of(&collection, document)));
            }
        }
        report.removed.push((data.name, documents.len()));
        // A stub is inserted anew and not made by an update, because its shard key differs.
        changes.extend(documents.into_iter().map(|document| Change::delete(collection, document)));
        changes.extend(stubs.into_iter().map(|document| Change::insert(collection, document)));
    }
    // The lock that this very transaction holds is named after the rider.
    let lock = doc! { "_id": session.rider.as_str() };
    changes.push(Change::delete(Collection::Locks.spec(), lock));

    report.removed.retain(|(_, count)| *count > 0);
    report.kept.retain(|(_, count)| *count > 0);
    Ok(Staged { changes, output: report })
}

fn stub_of(collection: &CollectionSpec, document: &Document) -> Document {
    let date_field = collection.age_field();
    let mut stub = doc! { "_id": document.get("_id"), date_field: document.get(date_field) };
    *value_at(&mut stub, collection.owner_field) = ERASED_OWNER.into();
    stub
}

async fn documents_in(
    session: &RiderSession,
    collection: &CollectionSpec,
    data: &RiderData,
) -> Result<Vec<Document>> {
    let rider = session.rider.as_str();
    match data.owner {
        Owner::Rider(_) => session.session.find(collection, Query::Owners(&[rider])).await,
        Owner::TwoRiders(_) => {
            let mut documents = session.session.find(collection, Query::Owners(&[rider])).await?;
            let ids = [rider.to_owned()];
            documents.extend(session.session.find(collection, Query::Ids(&ids)).await?);
            Ok(documents)
        }
        Owner::List => all_list_entries(session).await,
    }
}

/// The entries on the rider's lists, and those that the rider's receipts name. The app can delete a
/// list and leave its entries behind, and then a receipt is the only proof of whose they are.
async fn all_list_entries(session: &RiderSession) -> Result<Vec<Document>> {
    let lists: Vec<List> = session.all().await?;
    let mut entries = session.entries_of(&lists, |_| true).await?;

    let receipts: Vec<Receipt> = session.all().await?;
    let mut named_ids = HashSet::new();
    // A receipt with no undo data, or with damaged data, names nothing.
    for undo in receipts.iter().filter_map(|receipt| receipt.undo_data().ok()) {
        named_ids.extend(undo.steps_in(Collection::ListEntries).map(|step| step.id.clone()));
    }
    for entry in &entries {
        named_ids.remove(entry.id());
    }
    entries.extend(session.unclaimed_entries(&lists, &Vec::from_iter(named_ids)).await?);

    entries.sort_by(|a, b| a.id().cmp(b.id()));
    Ok(entries.iter().map(|entry| entry.document().clone()).collect())
}
