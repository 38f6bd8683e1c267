//! One test's store, which starts with an empty catalogue and can be edited as the app would.

use std::{
    fs,
    io::ErrorKind,
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use bson::{Bson, Document, doc, oid::ObjectId};
use futures_util::TryStreamExt;
use rusqlite::params;
use tempfile::TempDir;

use super::{Mongod, Server};

/// Each collection's shard key, which on SQLite is the `owner` column.
const OWNERS: &[(&str, &str)] = &[
    ("tricklists", "user.$id"),
    ("tricks", "list_id"),
    ("spotlists", "userId"),
    ("companion_profiles", "userId"),
    ("mcp_trick_history", "rider"),
    ("mcp_sessions", "rider"),
    ("mcp_diary_index", "rider"),
    ("mcp_spots", "rider"),
    ("mcp_receipts", "rider"),
    ("mcp_tokens", "rider"),
    ("mcp_links", "rider"),
    ("mcp_link_codes", "rider"),
    ("mcp_link_guesses", "_id"),
    ("mcp_locks", "_id"),
    ("mcp_vectors", "_id"),
];

pub struct World {
    pub folder: TempDir,
    /// The URI and the database. `None` on SQLite.
    pub mongo: Option<(String, mongodb::Database)>,
}

pub struct Ran {
    pub ok: bool,
    pub stdout: String,
    pub stderr: String,
}

impl World {
    /// As a newcomer has it: no file yet.
    pub fn untouched() -> Self {
        Self { folder: TempDir::new().unwrap(), mongo: None }
    }

    pub async fn sqlite() -> Self {
        let world = Self::untouched();
        world.seed().await;
        world.file().execute("DELETE FROM documents WHERE collection != 'mcp_meta'", []).unwrap();
        world
    }

    pub async fn mongodb() -> Option<Self> {
        let world = Self::on(&Mongod::shared_uri().await?).await;
        if std::env::var("TRICKBOOK_TEST_SHARDED").is_ok() {
            let database = &world.mongo.as_ref()?.1;
            for &(collection, key) in OWNERS {
                let name = format!("{}.{collection}", database.name());
                let shard = doc! { "shardCollection": name, "key": { key: "hashed" } };
                database.client().database("admin").run_command(shard).await.unwrap();
            }
        }
        Some(world)
    }

    pub async fn on(uri: &str) -> Self {
        let client = mongodb::Client::with_uri_str(uri).await.unwrap();
        let database = client.database(&format!("test_{}", ObjectId::new()));
        Self { mongo: Some((uri.to_owned(), database)), ..Self::untouched() }
    }

    /// The binary, set to this store and to nothing from the developer's own shell.
    pub fn command(&self, settings: &[(&str, &str)]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trickbook-mcp"));
        let ours = [
            "MCP_",
            "MONGODB_",
            "ATLAS_",
            "JWT_",
            "OTEL_",
            "OPENAI_",
            "COMPANION_",
            "TELEGRAM_",
            "WHATSAPP_",
            "BLUESKY_",
            "RUST_LOG",
        ];
        for (name, _) in
            std::env::vars().filter(|(name, _)| ours.iter().any(|it| name.starts_with(it)))
        {
            command.env_remove(name);
        }
        command.env("MCP_DATA_DIR", self.folder.path()).env("MCP_EMBEDDINGS", "false");
        command.env("COMPANION_ADMIN_PORT", "0");
        command.env("MCP_PORT", "0").env("MCP_RATE_LIMIT", "0").stdin(Stdio::null());
        if let Some((uri, database)) = &self.mongo {
            command
                .env("MONGODB_URI", uri)
                .env("MONGODB_DATABASE", database.name())
                .env("MCP_AUTH", "header");
        }
        command.envs(settings.iter().copied());
        command
    }

    pub async fn run(&self, arguments: &[&str], settings: &[(&str, &str)]) -> Ran {
        let mut command = tokio::process::Command::from(self.command(settings));
        let output = command.args(arguments).kill_on_drop(true).output();
        let output = tokio::time::timeout(std::time::Duration::from_secs(300), output).await;
        let output = output.expect("the command did not end").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            ok: output.status.success(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Standard output of a command that must succeed.
    pub async fn run_ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments, &[]).await;
        assert!(ran.ok, "{arguments:?} failed: {}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    pub async fn seed(&self) -> &Self {
        self.run_ok(&["seed"]).await;
        self
    }

    pub async fn server(&self) -> Server {
        self.server_with(&[]).await
    }

    pub async fn server_with(&self, settings: &[(&str, &str)]) -> Server {
        Server::spawn(self.command(settings)).await.ready().await
    }

    pub fn file_path(&self) -> PathBuf {
        self.folder.path().join("trickbook.sqlite")
    }

    pub fn file(&self) -> rusqlite::Connection {
        let file = rusqlite::Connection::open(self.file_path()).unwrap();
        // Or the test's own edits would leave the traces that it looks for.
        file.execute_batch("PRAGMA secure_delete = ON").unwrap();
        file
    }

    /// A connection that stays in the file's present state until it commits.
    pub fn begin_reading(&self, file_name: &str) -> rusqlite::Connection {
        let reader = rusqlite::Connection::open(self.folder.path().join(file_name)).unwrap();
        reader.execute_batch("BEGIN; SELECT count(*) FROM documents").unwrap();
        reader
    }

    /// Reading a file here would drop this process's own locks on it, so another program does.
    pub fn files_hold(&self, text: &str) -> bool {
        let grep = Command::new("grep").args(["-rqsa", text]).arg(self.folder.path()).status();
        grep.unwrap().success()
    }

    /// Inserts or replaces a document, and returns its id. It gets one if it has none.
    pub async fn put(&self, collection: &str, mut document: Document) -> String {
        let id = document.entry("_id".to_owned()).or_insert_with(|| ObjectId::new().into()).clone();
        let field = OWNERS.iter().find(|it| it.0 == collection).map_or("_id", |it| it.1);
        let owner = match field.split_once('.') {
            Some((outer, inner)) => document.get_document(outer).ok().and_then(|it| it.get(inner)),
            None => document.get(field),
        };
        if let Some((_, database)) = &self.mongo {
            let collection = database.collection::<Document>(collection);
            let stored = collection.find_one(doc! { "_id": &id }).await.unwrap();
            match stored {
                Some(_) => drop(
                    collection
                        .replace_one(doc! { "_id": &id, field: owner }, &document)
                        .await
                        .unwrap(),
                ),
                None => drop(collection.insert_one(&document).await.unwrap()),
            }
        } else {
            let created = document.get_datetime("createdAt").ok().map(|at| at.timestamp_millis());
            let body = Bson::from(&document).into_relaxed_extjson().to_string();
            let values = params![collection, spelled(&id), owner.map(spelled), created, body];
            self.file()
                .execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", values)
                .unwrap();
        }
        spelled(&id)
    }

    pub async fn get(&self, collection: &str, id: &str) -> Document {
        let mut documents = self.documents(collection).await.into_iter();
        documents.find(|it| spelled(it.get("_id").unwrap()) == id).expect("no such document")
    }

    /// Sets top-level fields.
    pub async fn set(&self, collection: &str, id: &str, fields: Document) {
        let mut document = self.get(collection, id).await;
        document.extend(fields);
        self.put(collection, document).await;
    }

    pub async fn delete(&self, collection: &str, id: &str) {
        if let Some((_, database)) = &self.mongo {
            let filter = doc! { "_id": self.get(collection, id).await.get("_id") };
            database.collection::<Document>(collection).delete_many(filter).await.unwrap();
        } else {
            let delete = "DELETE FROM documents WHERE collection = ? AND id = ?";
            self.file().execute(delete, [collection, id]).unwrap();
        }
    }

    /// In the order of their ids.
    pub async fn documents(&self, collection: &str) -> Vec<Document> {
        let mut documents: Vec<Document> = match &self.mongo {
            Some((_, database)) => database
                .collection(collection)
                .find(doc! {})
                .await
                .unwrap()
                .try_collect()
                .await
                .unwrap(),
            None => {
                let file = self.file();
                let mut select =
                    file.prepare("SELECT body FROM documents WHERE collection = ?").unwrap();
                let bodies = select.query_map([collection], |row| row.get::<_, String>(0)).unwrap();
                let parse =
                    |body: String| serde_json::from_str::<serde_json::Map<_, _>>(&body).unwrap();
                bodies.map(|body| parse(body.unwrap()).try_into().unwrap()).collect()
            }
        };
        documents.sort_by_cached_key(|document| spelled(document.get("_id").unwrap()));
        documents
    }

    /// Every document of MongoDB, or every byte of SQLite's files.
    pub async fn dump(&self) -> String {
        let Some((_, database)) = &self.mongo else {
            return self.bytes_of_files().await;
        };
        let mut dump = String::new();
        for collection in database.list_collection_names().await.unwrap() {
            dump.extend(self.documents(&collection).await.iter().map(ToString::to_string));
        }
        dump
    }

    /// A running process first gets time to finish a wipe that a slow reader has held up.
    async fn bytes_of_files(&self) -> String {
        let files = || fs::read_dir(self.folder.path()).unwrap().map(|file| file.unwrap().path());
        let deadline = Instant::now() + Duration::from_secs(20);
        let is_marker = |file: PathBuf| file.extension().is_some_and(|ending| ending == "wipe");
        while files().any(is_marker) && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let read = |file| match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes.unwrap(),
        };
        files().map(|file| String::from_utf8_lossy(&read(file)).into_owned()).collect()
    }
}

fn spelled(id: &Bson) -> String {
    id.as_object_id().map_or_else(|| id.as_str().unwrap_or_default().into(), |id| id.to_hex())
}
