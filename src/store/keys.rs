//! Merging several callers' queries into one, and parting its documents among them again.
//!
//! Every query by owner or id that MongoDB answers goes through [`KeyQuery::part`], shared or not.
//! So this is the one place that decides whose a document is.

use ahash::HashMap;

use super::{fields::Fields, schema::CollectionSpec};

/// A query by owners, by ids or by both. `None` leaves that key open.
#[derive(Clone, Debug)]
pub struct KeyQuery {
    pub owners: Option<Vec<String>>,
    pub ids: Option<Vec<String>>,
}

/// Queries can be merged only if they go by the same keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyShape {
    by_owner: bool,
    by_id: bool,
}

impl KeyQuery {
    pub fn shape(&self) -> KeyShape {
        KeyShape { by_owner: self.owners.is_some(), by_id: self.ids.is_some() }
    }

    pub fn key_count(&self) -> usize {
        self.owners.iter().chain(&self.ids).map(Vec::len).sum()
    }

    /// A query that finds all that any of `queries` would, and perhaps more. They have one shape.
    pub fn merge(queries: &[Self]) -> Self {
        let union = |keys_of: fn(&Self) -> &Option<Vec<String>>| {
            let mut all = Vec::new();
            for query in queries {
                all.extend_from_slice(keys_of(query).as_ref()?);
            }
            all.sort_unstable();
            all.dedup();
            Some(all)
        };
        Self { owners: union(|query| &query.owners), ids: union(|query| &query.ids) }
    }

    /// For each of `queries`, the documents that it asked for, in the order in which they came.
    pub fn part<D: Fields + Clone>(
        collection: &CollectionSpec,
        queries: &[Self],
        mut documents: Vec<D>,
    ) -> Vec<Vec<D>> {
        // A document is looked up by its id if the queries have ids, and otherwise by its owner.
        let by_id = queries.iter().all(|query| query.ids.is_some());
        let mut askers_by_key: HashMap<&str, Vec<usize>> = HashMap::default();
        for (position, query) in queries.iter().enumerate() {
            let keys = if by_id { &query.ids } else { &query.owners };
            for key in keys.iter().flatten() {
                let askers = askers_by_key.entry(key).or_default();
                if askers.last() != Some(&position) {
                    askers.push(position);
                }
            }
        }

        let askers_of = |document: &D| {
            let owner = document.compact_id(collection.owner_field);
            let key = if by_id { document.compact_id("_id") } else { owner.clone() };
            let askers = key.and_then(|key| askers_by_key.get(key.as_str()));
            askers.into_iter().flatten().copied().filter(move |position| {
                !by_id || queries.get(*position).is_some_and(|it| it.allows(owner.as_deref()))
            })
        };

        // The first query keeps the vector, because a large one comes alone.
        let mut parts: Vec<Vec<D>> = queries.iter().map(|_| Vec::new()).collect();
        documents.retain(|document| {
            let mut is_for_first = false;
            for position in askers_of(document) {
                match parts.get_mut(position) {
                    Some(part) if position > 0 => part.push(document.clone()),
                    _ => is_for_first = true,
                }
            }
            is_for_first
        });
        if let Some(first) = parts.first_mut() {
            *first = documents;
        }
        parts
    }

    fn allows(&self, owner: Option<&str>) -> bool {
        self.owners.as_ref().is_none_or(|owners| owners.iter().any(|it| Some(&**it) == owner))
    }
}

#[cfg(test)]
mod tests {
    use bson::{Bson, Document, doc, oid::ObjectId};
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;
    use crate::store::schema::Retention;

    const HEX: &str = "5f00000000000000000000ab";
    const KEYS: &[&str] = &["ana", "Ana", "ana ", "ben", "5", HEX, "5F00000000000000000000AB"];
    const LISTS: CollectionSpec = CollectionSpec {
        name: "lists",
        owner_field: "user.id",
        date_field: None,
        retention: Retention::UntilDeleted,
        is_watched: false,
        obsolete_indexes: &[],
    };

    /// A stored value, and the one key that may find it.
    fn stored_key() -> impl Strategy<Value = (Bson, Option<&'static str>)> {
        let mut values: Vec<_> = KEYS.iter().map(|key| (Bson::from(*key), Some(*key))).collect();
        values.push((ObjectId::parse_str(HEX).unwrap().into(), Some(HEX)));
        values.extend([(Bson::Null, None), (5.into(), None), (vec!["ana", "ben"].into(), None)]);
        select(values)
    }

    fn keys() -> impl Strategy<Value = Vec<String>> {
        vec(select(KEYS).prop_map(String::from), 1..4)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_caller_gets_exactly_what_it_asked_for_whoever_shares_the_query(
            (by_owner, by_id) in select(&[(true, false), (false, true), (true, true)]),
            asked in vec((keys(), keys()), 1..6),
            stored in vec((stored_key(), stored_key()), 0..20),
        ) {
            let query = |(owners, ids)| KeyQuery {
                owners: by_owner.then_some(owners),
                ids: by_id.then_some(ids),
            };
            let queries: Vec<_> = asked.into_iter().map(query).collect();
            let mut documents = Vec::new();
            for (number, ((owner, _), (id, _))) in stored.iter().enumerate() {
                documents.push(doc! { "_id": id, "user": { "id": owner }, "n": number as i32 });
            }
            let found_by = |query: &KeyQuery| -> Vec<Document> {
                let fits = |keys: &Option<Vec<String>>, key: &Option<&str>| {
                    keys.as_ref().is_none_or(|keys| keys.iter().any(|it| Some(&**it) == *key))
                };
                let all = stored.iter().zip(&documents);
                let found = all.filter(|(((_, owner), (_, id)), _)| {
                    fits(&query.owners, owner) && fits(&query.ids, id)
                });
                found.map(|(_, document)| document.clone()).collect()
            };

            let expected: Vec<_> = queries.iter().map(found_by).collect();
            let merged = found_by(&KeyQuery::merge(&queries));
            prop_assert_eq!(&KeyQuery::part(&LISTS, &queries, merged), &expected);
            // Nor does a server that answers with too much leak anything.
            prop_assert_eq!(&KeyQuery::part(&LISTS, &queries, documents.clone()), &expected);
        }
    }
}
