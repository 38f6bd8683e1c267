//! Format 1 kept threads in three SQLite tables. They become documents in the same file.

use std::{collections::BTreeMap, path::Path};

use bson::doc;
use rusqlite::Connection;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::{
    companion::{
        message::{MessagePart, ReplyPart, ThreadKey},
        split::{TextLimit, split_text},
        threads::{
            History, Job, JobTask, Turn,
            arrivals::Arrival,
            documents::{META, Writes},
            outbox::add_to_outbox,
            write_deadline,
        },
    },
    domain::{Failure, Result},
    store::{Change, Store},
};

/// It is stored with the documents, so that tables which outlive a crash are not converted twice.
const DONE_MARKER: &str = "format-1-converted";
/// Format 1 counted the parts of a reply that it had sent, at Telegram's length.
const PART_LIMIT: TextLimit = TextLimit::Utf16Units(4_096);

#[derive(Default)]
struct OldTables {
    histories: BTreeMap<String, History>,
    turns: Vec<OldTurn>,
    arrivals: Vec<Arrival>,
}

struct OldTurn {
    id: i64,
    thread: String,
    key: String,
    text: String,
    progress: String,
    is_delivered: bool,
}

#[derive(Deserialize)]
struct OldDelivery {
    #[serde(default)]
    parts_sent: usize,
}

pub async fn convert_tables(store: &Store) -> Result<()> {
    let Some(file) = store.sqlite_file() else { return Ok(()) };
    let Some(tables) = &block_in_place(|| read_tables(file)).map_err(Failure::internal)? else {
        return Ok(());
    };
    let convert = store.transact(DONE_MARKER, write_deadline(), |session| async move {
        if !session.find_by_id(&META, &[DONE_MARKER.to_owned()]).await?.is_empty() {
            return Ok(Writes::default().stage(()));
        }
        let mut staged = tables.to_documents()?.stage(());
        staged.changes.push(Change::insert(META, doc! { "_id": DONE_MARKER }));
        Ok(staged)
    });
    convert.await?;
    block_in_place(|| drop_tables(file)).map_err(Failure::internal)?;
    store.wipe_deleted().await;
    Ok(())
}

/// `None` if the file is new, or another process has converted it.
fn read_tables(file: &Path) -> rusqlite::Result<Option<OldTables>> {
    let mut connection = Connection::open(file)?;
    let db = connection.transaction()?;
    if !db.table_exists(None, "turns")? {
        return Ok(None);
    }
    let mut tables = OldTables::default();

    let mut select = db.prepare("SELECT name, label, summary FROM threads")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let name: String = row.get("name")?;
        let mut history = empty_history(&name);
        history.label = row.get("label")?;
        history.summary = row.get("summary")?;
        tables.histories.insert(name, history);
    }

    let mut select = db.prepare("SELECT * FROM turns ORDER BY id")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        tables.turns.push(OldTurn {
            id: row.get("id")?,
            thread: row.get("thread")?,
            key: row.get("key")?,
            text: row.get("text")?,
            progress: row.get("progress")?,
            is_delivered: row.get("delivered")?,
        });
    }

    let mut select = db.prepare("SELECT origin, at * 1000 AS at FROM arrivals")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        tables.arrivals.push(Arrival {
            delivery: row.get("origin")?,
            received_at: row.get("at")?,
            ..Default::default()
        });
    }
    Ok(Some(tables))
}

fn drop_tables(file: &Path) -> rusqlite::Result<()> {
    Connection::open(file)?.execute_batch(
        "PRAGMA secure_delete = ON;
         BEGIN IMMEDIATE;
         DROP TABLE IF EXISTS threads;
         DROP TABLE IF EXISTS turns;
         DROP TABLE IF EXISTS arrivals;
         COMMIT;",
    )
}

/// A thread was named `chat:` and the rider, or `telegram:` and the person.
fn empty_history(name: &str) -> History {
    let (channel, person) = name.split_once(':').unwrap_or(("chat", name));
    let rider = if channel == "telegram" { format!("tg-{person}") } else { person.to_owned() };
    History::new(&ThreadKey::private(channel, person), &rider)
}

impl OldTables {
    fn to_documents(&self) -> Result<Writes> {
        let mut writes = Writes::default();
        let mut histories = self.histories.clone();
        let mut jobs = BTreeMap::new();
        for old in &self.turns {
            let history =
                histories.entry(old.thread.clone()).or_insert_with(|| empty_history(&old.thread));
            let turn = old.to_turn()?;
            if !old.is_delivered {
                let mut job = Job::new(&history.thread, &history.rider, JobTask::Answer);
                job.last_position = turn.position;
                jobs.insert(old.thread.clone(), job);
            }

            if !old.is_delivered && !turn.progress.is_answered {
                writes.insert(&turn)?;
                continue;
            }
            if !old.is_delivered {
                add_to_outbox(&mut writes, &turn, &old.unsent_parts(&turn)?)?;
            }
            if turn.is_worth_keeping() {
                writes.insert(&history.append(&turn))?;
            }
        }
        histories.values().try_for_each(|history| writes.insert(history))?;
        jobs.values().try_for_each(|job| writes.insert(job))?;
        self.arrivals.iter().try_for_each(|arrival| writes.insert(arrival))?;
        Ok(writes)
    }
}

impl OldTurn {
    fn to_turn(&self) -> Result<Turn> {
        Ok(Turn {
            key: self.key.clone(),
            thread_id: self.thread.clone(),
            position: self.id,
            received_at: None,
            sent_at: None,
            alias: None,
            parts: vec![MessagePart::text(&self.text)],
            reply_to: None,
            progress: serde_json::from_str(&self.progress).map_err(damaged)?,
        })
    }

    fn unsent_parts(&self, turn: &Turn) -> Result<Vec<ReplyPart>> {
        let delivery: OldDelivery = serde_json::from_str(&self.progress).map_err(damaged)?;
        let reply = turn.reply();
        let unsent = split_text(&reply, PART_LIMIT).into_iter().skip(delivery.parts_sent);
        Ok(unsent.map(ReplyPart::text).collect())
    }
}

fn damaged(_: serde_json::Error) -> Failure {
    Failure::internal("a row of the table turns is damaged")
}
