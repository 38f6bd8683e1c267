//! A [`World`] is one store. It starts [`Server`]s, which give [`Client`]s.

mod client;
mod credentials;
mod mongod;
mod proxy;
mod schema;
mod server;
mod world;

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

pub use client::Client;
pub use credentials::TOKEN_MODE;
pub use mongod::Mongod;
pub use proxy::Proxy;
pub use serde_json::{Value, json};
pub use server::Server;
pub use world::{Ran, World};

/// Makes each `async fn name(world: &World)` a test on SQLite and a test on MongoDB.
macro_rules! on_both_stores {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$test(&crate::support::World::sqlite().await).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn mongodb() {
                if let Some(world) = crate::support::World::mongodb().await {
                    super::$test(&world).await;
                    // Thousands of files make mongod's checkpoints stall the other tests' commits.
                    world.mongo.unwrap().1.drop().await.unwrap();
                }
            }
        }
    )+};
}

/// Says that a test is being passed over, past the capture of its output. In CI that is a failure.
pub fn skip(why: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{why}");
    let _ = writeln!(std::io::stderr(), "SKIPPED: {why}");
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A public data set, which is not ours to ship.
pub fn shared_data(name: &str) -> Option<String> {
    let path = in_project("../shared/data").join(name);
    if !path.exists() {
        skip(&format!("../shared/data/{name} is absent"));
    }
    path.exists().then(|| path.display().to_string())
}

/// The probe's first `Some`. The wait is generous because it proves nothing about speed.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = std::time::Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(std::time::Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// One field of each element of an array.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    let rows = rows.as_array().unwrap_or_else(|| panic!("not an array: {rows}"));
    rows.iter().map(|row| row[field].as_str().unwrap_or("")).collect()
}

/// The embedding model, downloaded once for all tests and all runs.
pub async fn model_folder() -> Option<&'static str> {
    static FOLDER: tokio::sync::OnceCell<Option<String>> = tokio::sync::OnceCell::const_new();
    let fetch = async || {
        let folder = format!("{}/model", env!("CARGO_TARGET_TMPDIR"));
        World::untouched().run(&["fetch-model", &folder], &[]).await.ok.then_some(folder)
    };
    let folder = FOLDER.get_or_init(fetch).await.as_deref();
    if folder.is_none() {
        skip("the embedding model could not be downloaded");
    }
    folder
}
