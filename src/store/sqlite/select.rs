//! The store's queries, as SQL.

use jiff::Timestamp;
use rusqlite::{Connection, Params, named_params};

use super::{body_of, json};
use crate::store::{
    document::DocumentBuf,
    keys::KeyQuery,
    query::{DatePage, OwnedQuery},
};

pub fn find(
    db: &Connection,
    collection: &str,
    query: &OwnedQuery,
) -> rusqlite::Result<Vec<DocumentBuf>> {
    match query {
        OwnedQuery::Keys(keys) => find_by_keys(db, collection, keys),
        OwnedQuery::Page { owner, page } => select_page(db, collection, owner, page),
    }
}

pub fn find_by_keys(
    db: &Connection,
    collection: &str,
    query: &KeyQuery,
) -> rusqlite::Result<Vec<DocumentBuf>> {
    let mut found = Vec::new();
    match (&query.owners, &query.ids) {
        (Some(owners), Some(ids)) => {
            let sql = "SELECT body FROM documents WHERE collection = ? AND id = ? AND owner = ?";
            for id in ids {
                for owner in owners {
                    found.extend(select(db, sql, [collection, id, owner])?);
                }
            }
        }
        (Some(owners), None) => {
            let sql = "SELECT body FROM documents WHERE collection = ? AND owner = ?";
            for owner in owners {
                found.extend(select(db, sql, [collection, owner])?);
            }
        }
        (None, ids) => {
            let sql = "SELECT body FROM documents WHERE collection = ? AND id = ?";
            for id in ids.iter().flatten() {
                found.extend(select(db, sql, [collection, id])?);
            }
        }
    }
    Ok(found)
}

fn select_page(
    db: &Connection,
    collection: &str,
    owner: &str,
    page: &DatePage,
) -> rusqlite::Result<Vec<DocumentBuf>> {
    let mut from = page.from.map_or(i64::MIN, Timestamp::as_millisecond);
    let mut until = page.until.map_or(i64::MAX, Timestamp::as_millisecond);
    // Narrowing the range lets the index skip the earlier pages.
    let after_date = page.after.as_ref().map(|after| after.date.as_millisecond());
    match after_date {
        Some(date) if page.oldest_first => from = from.max(date),
        Some(date) => until = until.min(date),
        None => {}
    }

    let (order, comes_after) = if page.oldest_first { ("ASC", ">") } else { ("DESC", "<") };
    let left_out: String = page.unneeded_fields.iter().map(|it| format!(", '$.{it}'")).collect();
    let sql = format!(
        "SELECT json_remove(body{left_out}) FROM documents
         WHERE collection = :collection AND owner = :owner AND created BETWEEN :from AND :until
           AND json_valid(body)
           AND (created IS NOT :after_date OR id {comes_after} :after_id)
           AND (:required IS NULL OR json_type(body, '$.' || :required) IS NOT NULL)
         ORDER BY created {order}, id {order} LIMIT :limit"
    );
    let values = named_params! {
        ":collection": collection,
        ":owner": owner,
        ":from": from,
        ":until": until,
        ":after_date": after_date,
        ":after_id": page.after.as_ref().map(|after| &after.id),
        ":required": page.required_field,
        ":limit": page.limit,
    };
    select(db, &sql, values)
}

fn select(db: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<Vec<DocumentBuf>> {
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query(values)?;
    let mut documents = Vec::new();
    while let Some(row) = rows.next()? {
        documents.extend(body_of(row).and_then(json::read_packed));
    }
    Ok(documents)
}
