//! Threads in SQLite. A message is stored before anything is done about it, and stays waiting
//! until its reply has been delivered, so a new process takes up where a killed one stopped.

mod archive;
mod turn;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, Params, Transaction, TransactionBehavior, params};
use sha2::{Digest, Sha256};

pub use archive::Archive;
pub use turn::{Step, Turn};

const FILE: &str = "companion.sqlite";
const FORMAT: i32 = 1;
/// Telegram offers an unconfirmed update for a day at most.
const ARRIVAL_SECONDS: i64 = 2 * 24 * 60 * 60;

pub struct Threads {
    db: Connection,
    _claim: Option<fs::File>,
}

pub struct Thread {
    pub label: String,
    pub summary: String,
}

impl Threads {
    /// Two processes with one `claim` would each take the other's turn for a crashed one.
    pub fn open(folder: &Path, claim: &str) -> Result<Self> {
        let file = folder.join(FILE);
        let cannot = || format!("cannot use {}; see MCP_DATA_DIR", file.display());
        let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(claim));
        let lock = folder.join(format!("companion-{digest:.16}.lock"));
        let lock = create_privately(&lock).with_context(cannot)?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => bail!("{claim} is open in another process"),
            other => other.with_context(cannot)?,
        }
        create_privately(&file).with_context(cannot)?;
        let db = Connection::open(&file).with_context(cannot)?;
        Self::prepare(db, Some(lock)).with_context(cannot)
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?, None)
    }

    fn prepare(db: Connection, claim: Option<fs::File>) -> Result<Self> {
        db.pragma_update(None, "secure_delete", true)?;
        let threads = Self { db, _claim: claim };
        let setup = threads.begin()?;
        let format: i32 = setup.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(format <= FORMAT, "a newer release wrote it");
        setup.execute_batch(include_str!("schema.sql"))?;
        setup.commit()?;
        Ok(threads)
    }

    fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?)
    }

    /// Stores a message, unless one with this `origin` has been stored before.
    pub fn receive(&self, thread: &str, origin: Option<&str>, text: &str) -> Result<()> {
        let db = self.begin()?;
        if let Some(origin) = origin {
            db.execute("DELETE FROM arrivals WHERE at < unixepoch() - ?", [ARRIVAL_SECONDS])?;
            if db.execute("INSERT OR IGNORE INTO arrivals (origin) VALUES (?)", [origin])? == 0 {
                return Ok(());
            }
        }
        db.execute("INSERT INTO turns (thread, text) VALUES (?, ?)", [thread, text])?;
        Ok(db.commit()?)
    }

    pub fn thread(&self, name: &str) -> Result<Thread> {
        self.db.execute("INSERT OR IGNORE INTO threads (name) VALUES (?)", [name])?;
        let select = "SELECT label, summary FROM threads WHERE name = ?";
        let read = |row: &rusqlite::Row| Ok(Thread { label: row.get(0)?, summary: row.get(1)? });
        Ok(self.db.query_row(select, [name], read)?)
    }

    pub fn with_waiting_turns(&self) -> Result<Vec<String>> {
        let mut select =
            self.db.prepare("SELECT DISTINCT thread FROM turns WHERE NOT delivered")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The oldest turn whose reply has not been delivered, of those with an id above `after`.
    pub fn waiting(&self, thread: &str, after: i64) -> Result<Option<Turn>> {
        let rest = "delivered = 0 AND id > ? ORDER BY id LIMIT 1";
        Ok(self.turns(rest, params![thread, after])?.pop())
    }

    pub fn newest_id(&self) -> Result<i64> {
        Ok(self.db.query_row("SELECT coalesce(max(id), 0) FROM turns", [], |row| row.get(0))?)
    }

    pub fn history(&self, thread: &str) -> Result<Vec<Turn>> {
        self.turns("delivered = 1 ORDER BY id", [thread])
    }

    fn turns(&self, rest: &str, values: impl Params) -> Result<Vec<Turn>> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT id, thread, key, text, progress FROM turns WHERE thread = ? AND {rest}"
        ))?;
        let turns = select.query_and_then(values, |row| {
            let (id, thread, key, text, progress): (_, _, _, _, String) = row.try_into()?;
            Ok(Turn { id, thread, key, text, progress: serde_json::from_str(&progress)? })
        })?;
        turns.collect()
    }

    pub fn save(&self, turn: &Turn) -> Result<()> {
        let values = params![serde_json::to_string(&turn.progress)?, turn.id];
        self.db.execute("UPDATE turns SET progress = ? WHERE id = ?", values)?;
        Ok(())
    }

    /// The turn waits no longer. It joins the history if the model saw it.
    pub fn close(&self, turn: &Turn) -> Result<()> {
        let statement = match turn.progress.request {
            Some(_) => "UPDATE turns SET delivered = 1 WHERE id = ?",
            None => "DELETE FROM turns WHERE id = ?",
        };
        self.db.execute(statement, [turn.id])?;
        Ok(())
    }

    /// Puts `summary` in the place of the turns before the one with this id.
    pub fn replace_before(&self, thread: &str, id: i64, summary: &str) -> Result<()> {
        let db = self.begin()?;
        db.execute("DELETE FROM turns WHERE thread = ? AND id < ?", params![thread, id])?;
        db.execute("UPDATE threads SET summary = ? WHERE name = ?", [summary, thread])?;
        Ok(db.commit()?)
    }
}

fn create_privately(file: &Path) -> std::io::Result<fs::File> {
    let (mut folders, mut options) = (fs::DirBuilder::new(), fs::File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        options.mode(0o600);
    }
    file.parent().map(|folder| folders.recursive(true).create(folder)).transpose()?;
    options.create(true).append(true).open(file)
}
