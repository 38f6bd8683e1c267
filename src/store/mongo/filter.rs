//! The store's queries, as MongoDB filters and options.

use bson::{Bson, Document, doc};
use mongodb::options::{FindOptions, Hint};

use crate::store::{
    document::DocumentRef,
    fields::{date_value, id_value, object_id},
    keys::KeyQuery,
    query::DatePage,
    schema::CollectionSpec,
};

/// This spares all but the largest riders a second round trip.
const FIND_BATCH: u32 = 2_000;

/// It may match more than was asked for, which [`KeyQuery::part`] then leaves out.
pub fn for_keys(collection: &CollectionSpec, query: &KeyQuery) -> Document {
    let mut filter = Document::new();
    if let Some(owners) = &query.owners {
        filter.insert(collection.owner_field, any_spelling(owners));
    }
    if let Some(ids) = &query.ids {
        filter.insert("_id", any_spelling(ids));
    }
    filter
}

pub fn key_options(query: &KeyQuery) -> FindOptions {
    let has_two_indexes = query.owners.is_some() && query.ids.is_some();
    FindOptions::builder().batch_size(FIND_BATCH).hint(has_two_indexes.then(id_index)).build()
}

pub fn page_options(collection: &CollectionSpec, page: &DatePage) -> FindOptions {
    let direction = if page.oldest_first { 1 } else { -1 };
    let left_out = page.unneeded_fields.iter().map(|field| (field.to_string(), 0.into()));
    FindOptions::builder()
        .batch_size(FIND_BATCH)
        .sort(doc! { collection.age_field(): direction, "_id": direction })
        .limit(i64::from(page.limit))
        .projection(left_out.collect::<Document>())
        .build()
}

pub fn for_page(collection: &CollectionSpec, owner: &str, page: &DatePage) -> Document {
    let date_field = collection.age_field();
    let mut conditions = vec![doc! { collection.owner_field: owner }];
    if let Some(from) = page.from {
        conditions.push(doc! { date_field: { "$gte": date_value(from) } });
    }
    if let Some(until) = page.until {
        conditions.push(doc! { date_field: { "$lte": date_value(until) } });
    }
    if let Some(after) = &page.after {
        let (not_before, beyond) =
            if page.oldest_first { ("$gte", "$gt") } else { ("$lte", "$lt") };
        let date = date_value(after.date);
        // The first condition bounds the index scan, and the second settles ties.
        conditions.push(doc! { date_field: { not_before: &date } });
        conditions.push(doc! { "$or": [
            { date_field: { beyond: &date } },
            { "_id": { beyond: id_value(&after.id) } },
        ] });
    }
    if let Some(field) = page.required_field {
        conditions.push(doc! { field: { "$exists": true } });
    }
    doc! { "$and": conditions }
}

/// Matches these documents by id and by owner. The owner also routes the command to its shard.
pub fn for_documents(collection: &CollectionSpec, documents: &[DocumentRef]) -> Document {
    let mut filter = Document::new();
    for field in ["_id", collection.owner_field] {
        let value_in = |document: &DocumentRef| document.value(field).unwrap_or_default();
        let mut values: Vec<_> = documents.iter().map(value_in).collect();
        values.dedup();
        filter.insert(field, one_of(values));
    }
    filter
}

/// Spares the planner from trying the owner's index too.
pub fn id_index() -> Hint {
    Hint::Name("_id_".into())
}

/// Another program may have stored an id as a string or as an ObjectId.
fn any_spelling(ids: &[String]) -> Document {
    let mut spellings = Vec::new();
    for id in ids {
        spellings.push(Bson::from(id));
        spellings.extend(object_id(id).map(Bson::from));
    }
    one_of(spellings)
}

fn one_of(values: Vec<Bson>) -> Document {
    match <[Bson; 1]>::try_from(values) {
        Ok([only]) => doc! { "$eq": only },
        Err(values) => doc! { "$in": values },
    }
}
