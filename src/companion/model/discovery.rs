//! Asking a provider for the size of its model's context window. Each has its own way to say.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use crate::companion::web::url_under;

const TIMEOUT: Duration = Duration::from_secs(5);
/// Ollama's window on a machine with less than 24 GB of video memory.
const OLLAMA_DEFAULT_TOKENS: usize = 4_096;
/// The names that vLLM, OpenRouter, Groq and Mistral give it in their lists of models.
const LISTED_NAMES: [&str; 4] =
    ["max_model_len", "context_length", "context_window", "max_context_length"];

pub enum StatedWindow {
    /// From a provider's list of models.
    Listed(usize),
    /// From Ollama or llama.cpp.
    Local(usize),
    /// Ollama says only once the model is loaded. Until then, this much is safe.
    AtLeast(usize),
    Unstated,
    /// The provider is not running yet.
    Unreachable,
}

pub async fn ask_for_window(http: &reqwest::Client, base: &Url, model: &str) -> StatedWindow {
    // Ollama and llama.cpp have routes of their own beside `/v1`.
    let mut root = base.clone();
    root.set_path(base.path().trim_end_matches('/').trim_end_matches("/v1"));
    let (listing, ollama, llama_cpp) = tokio::join!(
        get_json(http, url_under(base, &["models"])),
        get_json(http, url_under(&root, &["api", "ps"])),
        get_json(http, url_under(&root, &["props"])),
    );
    let (Some(listing), Some(ollama), Some(llama_cpp)) = (listing, ollama, llama_cpp) else {
        return StatedWindow::Unreachable;
    };

    if let Some(loaded) = ollama.get("models").and_then(Value::as_array) {
        let entry = find_model(loaded, "name", model);
        let tokens = entry.and_then(|entry| as_tokens(entry.get("context_length")));
        return tokens.map_or(StatedWindow::AtLeast(OLLAMA_DEFAULT_TOKENS), StatedWindow::Local);
    }
    if let Some(tokens) = as_tokens(llama_cpp.pointer("/default_generation_settings/n_ctx")) {
        return StatedWindow::Local(tokens);
    }
    listed_tokens(&listing, model).map_or(StatedWindow::Unstated, StatedWindow::Listed)
}

/// `None` if there was no connection, and null for any answer that is not JSON.
async fn get_json(http: &reqwest::Client, url: Url) -> Option<Value> {
    match http.get(url).timeout(TIMEOUT).send().await {
        Ok(response) => Some(response.json().await.unwrap_or_default()),
        Err(error) if error.is_connect() => None,
        Err(_) => Some(Value::Null),
    }
}

fn listed_tokens(listing: &Value, model: &str) -> Option<usize> {
    let entry = find_model(listing.get("data")?.as_array()?, "id", model)?;
    LISTED_NAMES.iter().find_map(|name| as_tokens(entry.get(name)))
}

fn find_model<'a>(entries: &'a [Value], field: &str, model: &str) -> Option<&'a Value> {
    entries.iter().find(|entry| {
        let name = entry.get(field).and_then(Value::as_str).unwrap_or_default();
        name == model || name.strip_suffix(":latest") == Some(model)
    })
}

fn as_tokens(number: Option<&Value>) -> Option<usize> {
    let tokens = usize::try_from(number?.as_u64()?).ok()?;
    (tokens > 0).then_some(tokens)
}
