//! Changes to the watched collections, from a table that triggers keep.

use super::Sqlite;
use crate::{
    domain::Result,
    store::change::{ChangedDocument, FeedEvent},
};

pub struct SqliteFeed {
    sqlite: Sqlite,
    /// The last change that was reported. It is `None` before the first poll.
    position: Option<i64>,
}

impl SqliteFeed {
    pub fn new(sqlite: Sqlite) -> Self {
        Self { sqlite, position: None }
    }

    pub fn poll(&mut self) -> Result<FeedEvent> {
        let Some(mut position) = self.position else {
            let sql = "SELECT coalesce(max(position), 0) FROM catalog_changes";
            let latest =
                self.sqlite.with_connection(|db| db.query_row(sql, [], |row| row.get(0)))?;
            self.position = Some(latest);
            return Ok(FeedEvent::Reload);
        };

        let mut changed = Vec::new();
        self.sqlite.with_connection(|db| {
            let mut select = db.prepare_cached(
                "SELECT position, collection, id FROM catalog_changes
                 WHERE position > ? ORDER BY position",
            )?;
            let mut rows = select.query([position])?;
            while let Some(row) = rows.next()? {
                position = row.get("position")?;
                changed.push(ChangedDocument {
                    collection: row.get("collection")?,
                    id: row.get("id")?,
                });
            }
            Ok(())
        })?;
        self.position = Some(position);
        Ok(FeedEvent::Changed(changed))
    }
}
