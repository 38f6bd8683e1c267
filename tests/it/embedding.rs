//! Getting the embedding model, and never trusting a damaged one.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use axum::{
    http::{StatusCode, Uri, header::RETRY_AFTER},
    response::IntoResponse,
};
use bson::{Binary, doc, spec::BinarySubtype};
use tempfile::TempDir;

use crate::support::*;

on_both_stores!(vectors_that_an_unchecked_model_stored_are_made_again);

const WEIGHTS: &str = "onnx/model.onnx";
const TOKENIZER: &str = "tokenizer.json";

#[derive(Clone, Copy)]
enum HubFault {
    Status(StatusCode),
    CutShort,
}

/// A stand-in for the model hub, on loopback. It plays `faults` in order, and then serves the model.
async fn hub(model: &'static str, faults: Vec<HubFault>) -> String {
    let faults = Arc::new(Mutex::new(faults.into_iter()));
    let serve = async move |uri: Uri| {
        let file = if uri.path().ends_with(WEIGHTS) { WEIGHTS } else { TOKENIZER };
        match faults.lock().unwrap().next() {
            Some(HubFault::Status(status)) => (status, [(RETRY_AFTER, "1")]).into_response(),
            Some(HubFault::CutShort) => "{".into_response(),
            None => std::fs::read(Path::new(model).join(file)).unwrap().into_response(),
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(serve)).into_future());
    url
}

/// A copy of the model whose weights have been through `damage`, and the path of those weights.
fn damaged_copy(model: &str, damage: fn(&mut Vec<u8>)) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("onnx")).unwrap();
    std::fs::copy(Path::new(model).join(TOKENIZER), folder.path().join(TOKENIZER)).unwrap();
    let mut weights = std::fs::read(Path::new(model).join(WEIGHTS)).unwrap();
    damage(&mut weights);
    let path = folder.path().join(WEIGHTS);
    std::fs::write(&path, weights).unwrap();
    (folder, path)
}

fn truncate(weights: &mut Vec<u8>) {
    weights.truncate(1_000_000);
}

#[expect(clippy::ptr_arg, reason = "it has the same signature as `truncate`")]
fn overwrite(weights: &mut Vec<u8>) {
    weights[60_000_000..60_004_096].fill(0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn fetch_model_mends_a_damaged_model_or_fails() {
    let Some(model) = model_folder().await else { return };
    let world = World::untouched();
    let intact = std::fs::read(Path::new(model).join(WEIGHTS)).unwrap();
    for damage in [truncate, overwrite] {
        let (folder, weights) = damaged_copy(model, damage);
        let command = ["fetch-model", folder.path().to_str().unwrap()];
        let hub = hub(model, vec![HubFault::Status(StatusCode::NOT_FOUND)]).await;
        let settings = [("HF_ENDPOINT", hub.as_str()), ("HF_HUB_OFFLINE", "0")];

        let refused = world.run(&command, &settings).await;
        assert!(!refused.ok && refused.stderr.contains("404"), "{}", refused.stderr);
        assert!(world.run(&command, &settings).await.ok);
        assert!(std::fs::read(weights).unwrap() == intact);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_damaged_model_never_loads() {
    let Some(model) = model_folder().await else { return };
    let (folder, _) = damaged_copy(model, overwrite);
    let settings = [("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", folder.path().to_str().unwrap())];
    let world = World::untouched();
    let mut server = world.server_with(&settings).await;
    let line = server.until_logged("no embedding model, so recall goes by keywords").await;
    assert!(line["cause"].as_str().unwrap().contains("SHA-256"), "{line}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_server_gets_the_model_after_failures_that_pass() {
    let Some(model) = model_folder().await else { return };
    let faults = vec![HubFault::Status(StatusCode::TOO_MANY_REQUESTS), HubFault::CutShort];
    let hub = hub(model, faults).await;
    let world = World::untouched();
    let cache = world.folder.path().to_str().unwrap();
    let settings = [
        ("MCP_EMBEDDINGS", "true"),
        ("HF_ENDPOINT", &hub),
        ("HF_HUB_OFFLINE", "0"),
        ("XDG_CACHE_HOME", cache),
        ("HOME", cache),
    ];
    let mut server = world.server_with(&settings).await;
    server.until_logged("the embedding model is loaded").await;
    assert_eq!(server.log().matches("will be retried").count(), 2);
}

async fn vectors_that_an_unchecked_model_stored_are_made_again(world: &World) {
    let Some(model) = model_folder().await else { return };
    let without_model = world.server().await;
    let rider = without_model.rider("ana");
    for fact in ["Broke a wrist in May", "Works nights"] {
        rider.call_until_settled("remember_user_info", &json!({ "fact": fact })).await;
    }
    // With the same vector for every fact, the newer fact would always come first.
    let spoiled = Binary { subtype: BinarySubtype::Generic, bytes: vec![7; 384] };
    let mut vectors = doc! {};
    for id in column(&rider.call("recall_user_info", json!({})).await["facts"], "id") {
        vectors.insert(id, spoiled.clone());
    }
    world.put("mcp_vectors", doc! { "_id": "ana", "facts": vectors }).await;

    let server = world.server_with(&[("MCP_EMBEDDINGS", "true"), ("MCP_MODEL_DIR", model)]).await;
    let recalled = eventually("an answer by meaning", async || {
        let question = json!({ "query": "any injuries?" });
        let reply = server.rider("ana").call_until_settled("recall_user_info", &question).await;
        (reply["matchedBy"] == "meaning").then_some(reply)
    })
    .await;
    assert_eq!(recalled["facts"][0]["text"], "Broke a wrist in May");
    eventually("the spoiled vectors to be replaced", async || {
        let stored = world.get("mcp_vectors", "ana").await;
        let mut vectors = stored.get_document("facts").unwrap().values();
        vectors.all(|vector| *vector != spoiled.clone().into()).then_some(())
    })
    .await;
}
