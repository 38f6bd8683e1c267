//! Catalogue changes, from a table that triggers keep.

use super::Sqlite;
use crate::{
    domain::Result,
    store::{Collection, News},
};

pub struct Feed {
    sqlite: Sqlite,
    position: Option<i64>,
}

impl Sqlite {
    pub fn feed(&self) -> Feed {
        Feed { sqlite: self.clone(), position: None }
    }
}

impl Feed {
    pub fn poll(&mut self) -> Result<News> {
        let Some(position) = self.position else {
            let last = "SELECT coalesce(max(position), 0) FROM catalog_changes";
            self.position = Some(self.sqlite.with(|db| db.query_row(last, [], |row| row.get(0)))?);
            return Ok(News::Reload);
        };
        let changes: Vec<(i64, String, String)> = self.sqlite.with(|db| {
            db.prepare_cached("SELECT * FROM catalog_changes WHERE position > ? ORDER BY position")?
                .query_map([position], |row| row.try_into())?
                .collect()
        })?;
        self.position = changes.last().map(|change| change.0).or(self.position);
        let named =
            changes.into_iter().filter_map(|(_, it, id)| Some((Collection::named(&it)?, id)));
        Ok(News::Changed(named.collect()))
    }
}

pub(super) fn triggers() -> String {
    let catalog = Collection::CATALOG.map(Collection::name).join("', '");
    let trigger = |(event, row): (&str, &str)| {
        format!(
            "CREATE TRIGGER IF NOT EXISTS catalog_{event} AFTER {event} ON documents
             WHEN {row}.collection IN ('{catalog}') BEGIN
               DELETE FROM catalog_changes WHERE collection = {row}.collection AND id = {row}.id;
               INSERT INTO catalog_changes (collection, id) VALUES ({row}.collection, {row}.id);
             END;"
        )
    };
    [("insert", "new"), ("update", "new"), ("delete", "old")].map(trigger).concat()
}
