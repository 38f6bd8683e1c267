//! mongod for tests: one shared replica set, and private ones for tests that break theirs.

use std::{
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use bson::doc;
use tokio::sync::OnceCell;

use super::{eventually, skip};

/// The shell ends mongod and removes its files when its input closes, however the tests end.
const KEEPER: &str = r#"data=$1; shift; "$@" --dbpath "$data" >"$data/log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$data""#;

pub struct Mongod {
    pub port: u16,
    keeper: Child,
}

static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let runs = |program: &Path| Command::new(program).arg("--version").output().is_ok();
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mongodb");
    let installed = prefix.join("bin/mongod");
    let install = || {
        let mut micromamba = Command::new("micromamba");
        micromamba.args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            "mongodb=8",
            "--prefix",
        ]);
        micromamba.arg(&prefix).status().is_ok_and(|status| status.success())
    };
    if runs("mongod".as_ref()) {
        return Some("mongod".into());
    }
    (runs(&installed) || install()).then_some(installed)
});

impl Mongod {
    pub async fn standalone() -> Option<Self> {
        Self::start(&[]).await
    }

    pub async fn replica_set() -> Option<Self> {
        let mongod =
            Self::start(&["--replSet", "rs0", "--setParameter", "enableTestCommands=1"]).await?;
        let admin = mongod.admin().await;
        let members = [doc! { "_id": 0, "host": format!("127.0.0.1:{}", mongod.port) }];
        let initiate = doc! { "replSetInitiate": { "_id": "rs0", "members": members.to_vec() } };
        admin.run_command(initiate).await.unwrap();
        eventually("a primary", async || {
            let hello = admin.run_command(doc! { "hello": 1 }).await.ok()?;
            hello.get_bool("isWritablePrimary").ok()?.then_some(())
        })
        .await;
        Some(mongod)
    }

    /// The URI of the cluster that all tests share, each with a database of its own.
    pub async fn shared_uri() -> Option<String> {
        static SHARED: OnceCell<Option<Mongod>> = OnceCell::const_new();
        match std::env::var("TRICKBOOK_TEST_MONGODB_URI") {
            Ok(uri) => Some(uri),
            Err(_) if PROGRAM.is_none() => Self::missing(),
            Err(_) => SHARED.get_or_init(Self::replica_set).await.as_ref().map(Self::uri),
        }
    }

    /// Direct, so that a proxy can stand in for the address.
    pub fn uri(&self) -> String {
        format!("mongodb://127.0.0.1:{}/?directConnection=true", self.port)
    }

    pub async fn admin(&self) -> mongodb::Database {
        mongodb::Client::with_uri_str(self.uri()).await.unwrap().database("admin")
    }

    fn missing<T>() -> Option<T> {
        skip("a MongoDB test needs mongod or micromamba on PATH");
        None
    }

    async fn start(options: &[&str]) -> Option<Self> {
        let Some(program) = PROGRAM.as_ref() else { return Self::missing() };
        // Below the ports that the system hands out, so that nothing takes it meanwhile.
        let mut ports = std::iter::repeat_with(|| fastrand::u16(12_000..32_000));
        let port = ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
        let data = tempfile::Builder::new().prefix("trickbook-mongod").tempdir().unwrap().keep();
        let keeper = Command::new("sh")
            .args([
                "-c",
                &format!("trap '' INT; ulimit -n \"$(ulimit -Hn)\" 2>/dev/null; {KEEPER}"),
                "sh",
            ])
            .args([&data, program])
            .args(["--bind_ip", "127.0.0.1", "--nounixsocket", "--port", &port.to_string()])
            .args(["--wiredTigerCacheSizeGB", "1"])
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mongod = Self { port, keeper };
        eventually("mongod to listen", async || {
            std::net::TcpStream::connect(("127.0.0.1", port)).ok()
        })
        .await;
        Some(mongod)
    }
}

impl Drop for Mongod {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        let _ = self.keeper.wait();
    }
}
