//! A rider's threads in every channel, for whoever exports or erases that rider.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::{FILE, Threads};

/// A thread is named after its channel and the rider, who on Telegram is `tg-` and their id.
const OF_RIDER: &str =
    "IN ('chat:' || ?1, iif(?1 GLOB 'tg-*', 'telegram:' || substr(?1, 4), NULL))";

pub struct Archive(Threads);

impl Archive {
    /// `None` if the companion has never kept a thread in this folder.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(FILE);
        file.exists()
            .then(|| Ok(Self(Threads::prepare(Connection::open(&file)?, None)?)))
            .transpose()
    }

    pub fn export(&self, rider: &str) -> Result<Vec<Value>> {
        let mut names = self.0.db.prepare(&format!(
            "SELECT name FROM threads WHERE name {OF_RIDER}
             UNION SELECT thread FROM turns WHERE thread {OF_RIDER}"
        ))?;
        let threads = names.query_and_then([rider], |row| {
            let name: String = row.get(0)?;
            let turns = self.0.turns("true ORDER BY id", [&name])?;
            let turns: Value = turns
                .iter()
                .map(|it| json!({ "text": it.text, "progress": it.progress }))
                .collect();
            Ok(json!({ "name": name, "summary": self.0.thread(&name)?.summary, "turns": turns }))
        })?;
        threads.collect()
    }

    /// Returns how many threads there were.
    pub fn erase(&self, rider: &str) -> Result<usize> {
        let db = self.0.begin()?;
        db.execute(&format!("DELETE FROM turns WHERE thread {OF_RIDER}"), [rider])?;
        let threads = db.execute(&format!("DELETE FROM threads WHERE name {OF_RIDER}"), [rider])?;
        db.commit()?;
        Ok(threads)
    }
}
