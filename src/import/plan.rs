//! A draft set against the store: what would be written, and then writing it.

use std::{collections::HashMap, marker::PhantomData};

use bson::Document;

use super::{
    BATCH, Options, deadline,
    draft::Draft,
    identity::{Fate, Mark, Stored, assign, beside_namesakes},
    kinds::Kind,
    merge,
    summary::{Outcome, Summary},
};
use crate::{
    domain::{Result, text::counted},
    store::{
        Change, Fields, Session, Store, Work,
        shapes::{Shape, Writable},
    },
};

pub struct Plan<S> {
    pub summary: Summary,
    /// Of the rows that need no write.
    settled: Vec<Outcome>,
    pending: Vec<(Document, Outcome)>,
    shape: PhantomData<S>,
}

impl<S: Writable> Plan<S> {
    pub fn new<K: Kind<Record = S>>(
        draft: Draft<K>,
        documents: Vec<Document>,
        options: &Options,
    ) -> Self {
        let Draft { kind, mut rows, mut summary } = draft;
        let (mut records, mut stored, mut by_id) = (Vec::new(), Vec::new(), HashMap::new());
        for document in documents {
            let Some(id) = document.id("_id") else { continue };
            let record = S::read(&document).or_else(|| S::read(&as_if_public(&document, &id)));
            stored.push(Stored {
                id: id.clone(),
                likeness: record.as_ref().map(K::likeness).unwrap_or_default(),
                aliases: record.as_ref().map(K::aliases).unwrap_or_default(),
                mark: merge::mark_of(&document),
                is_turned_down: K::is_turned_down(&document),
            });
            records.extend(record);
            by_id.insert(id, document);
        }
        assign(&mut rows, &stored, K::PLURAL, options.source.as_deref());
        let beside = beside_namesakes(&rows, &stored);
        summary.notes.extend(beside.first().map(|line| {
            let count = counted(beside.len(), "row");
            format!("For {count}, from line {line} on, a namesake is stored nearby; both are kept.")
        }));
        kind.finish(&mut rows, &records, &mut summary);
        summary.dropped.sort_by_key(|it| it.0);

        let mut plan =
            Self { summary, settled: Vec::new(), pending: Vec::new(), shape: PhantomData };
        for row in rows {
            match row.fate {
                Fate::Theirs => plan.settled.push(Outcome::Theirs),
                Fate::TurnedDown => plan.settled.push(Outcome::Withdrawn),
                Fate::Ours => {
                    let mark =
                        Mark { source: options.source.clone(), own_id: row.own_id, key: row.key };
                    let new = merge::marked(row.record.write(), mark, options.credit.as_deref());
                    match by_id.remove(&row.id).map(|old| revise::<S>(old, &new)) {
                        None => plan.pending.push((new, Outcome::Added)),
                        Some((Some(_), outcome)) => plan.pending.push((new, outcome)),
                        Some((None, outcome)) => plan.settled.push(outcome),
                    }
                }
            }
        }
        // Ids are hashes. In any other order, each batch would rewrite pages all over each index.
        plan.pending.sort_by_cached_key(|(new, _)| new.id("_id"));
        plan
    }

    pub fn writes(&self) -> usize {
        self.pending.len()
    }

    pub fn expected(&self) -> Vec<Outcome> {
        self.pending.iter().map(|it| it.1).chain(self.settled.iter().copied()).collect()
    }

    /// Each batch is all or nothing, so after an interruption the same import finishes the rest.
    pub async fn write(self, store: &Store, progress: impl Fn(usize)) -> Result<Vec<Outcome>> {
        let mut outcomes = self.settled;
        store.create(S::COLLECTION).await;
        for batch in self.pending.chunks(BATCH) {
            outcomes.extend(
                store.transact("mcp:import", deadline(), &Batch::<S>(batch, PhantomData)).await?,
            );
            progress(batch.len());
        }
        Ok(outcomes)
    }
}

/// What is hidden still has a name, a place and a slug, which a new record must not take.
fn as_if_public(document: &Document, id: &str) -> Document {
    let mut public = document.clone();
    public.extend(bson::doc! { "approvalStatus": "approved", "isPublished": true, "type": "film" });
    for field in ["name", "title"].into_iter().filter(|it| document.text(it).is_none()) {
        public.insert(field, id);
    }
    public
}

fn revise<S: Shape>(before: Document, new: &Document) -> (Option<Change>, Outcome) {
    if S::read(&before).is_none() {
        return (None, Outcome::Withdrawn);
    }
    let (mut after, kept_an_edit) = merge::merged(&before, new);
    // Any change to a field changes the mark too.
    if after.get("mcpImport") == before.get("mcpImport") {
        return (None, Outcome::Unchanged);
    }
    after.insert("updatedAt", bson::DateTime::now());
    let outcome = if kept_an_edit { Outcome::UpdatedAroundEdits } else { Outcome::Updated };
    (Some(Change::Update { collection: S::COLLECTION, before, after }), outcome)
}

/// Decides again inside the transaction, as someone may have edited a record since the plan.
struct Batch<'a, S>(&'a [(Document, Outcome)], PhantomData<fn() -> S>);

impl<S: Shape> Work for Batch<'_, S> {
    type Output = Vec<Outcome>;

    async fn run(&self, session: &mut Session) -> Result<(Vec<Change>, Vec<Outcome>)> {
        let ids: Vec<_> = self.0.iter().filter_map(|(new, _)| new.id("_id")).collect();
        let mut stored = session.by_id(S::COLLECTION, &ids).await?;
        let (mut changes, mut outcomes) = (Vec::new(), Vec::new());
        for ((new, _), id) in self.0.iter().zip(&ids) {
            let (change, outcome) =
                stored.remove(id).map(|old| revise::<S>(old, new)).unwrap_or_else(|| {
                    let mut new = new.clone();
                    new.insert("createdAt", bson::DateTime::now());
                    (Some(Change::Insert(S::COLLECTION, new)), Outcome::Added)
                });
            changes.extend(change);
            outcomes.push(outcome);
        }
        // Inserts that are next to each other go in one command.
        changes.sort_by_key(|change| matches!(change, Change::Insert(..)));
        Ok((changes, outcomes))
    }
}
