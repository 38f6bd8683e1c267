//! The settings that every channel shares.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::{Args, builder::NonEmptyStringValueParser, value_parser};
use rmcp::model::JsonObject;
use url::Url;

use super::{
    Companion,
    character::Character,
    embeddings::Embeddings,
    model::{ChatModel, ModelProvider},
    senses::SenseFlags,
    servers::{McpConnection, config},
    threads::ThreadStoreFlags,
    web::parse_url,
    worker::DailyLimits,
};
use crate::{client::Endpoint, serving::parse_listen_address};

#[derive(Args)]
#[command(next_help_heading = "Companion")]
pub struct CompanionFlags {
    /// An OpenAI-compatible API, such as http://localhost:11434/v1
    #[arg(long, env = "OPENAI_BASE_URL", value_parser = parse_url)]
    base_url: Option<Url>,
    /// Its key, if it needs one
    #[arg(long, env = "OPENAI_API_KEY")]
    api_key: Option<String>,
    /// A model that can call tools [default: the character file's]
    #[arg(long, env = "COMPANION_MODEL", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// The model for summaries and for picking out facts [default: the same one]
    #[arg(long, env = "COMPANION_FAST_MODEL", value_parser = NonEmptyStringValueParser::new())]
    fast_model: Option<String>,
    /// The model's context window [default: learned from the provider]
    #[arg(long, env = "COMPANION_CONTEXT_TOKENS", value_parser = value_parser!(u32).range(1_024..))]
    context_tokens: Option<u32>,
    /// A JSON object to merge into each request to the model
    #[arg(long, env = "COMPANION_EXTRA_BODY", value_parser = parse_extra_body)]
    extra_body: Option<JsonObject>,
    /// How long the model may stay silent before the call is retried
    #[arg(long, env = "COMPANION_TIMEOUT_SECONDS", default_value_t = 120, value_parser = value_parser!(u32).range(1..))]
    timeout_seconds: u32,
    /// A TrickBook character (.json) or a Markdown persona [default: Pivot, built in]
    #[arg(long, env = "COMPANION_CHARACTER")]
    character: Option<PathBuf>,
    /// An .mcp.json that names more servers
    #[arg(long, env = "COMPANION_MCP_CONFIG")]
    mcp_config: Option<PathBuf>,
    /// The length, in characters, past which a thread is folded into a summary
    #[arg(long, env = "COMPANION_THREAD_CHARS", default_value_t = 24_000)]
    thread_chars: usize,
    /// Pick lasting facts out of what riders say, and save them
    #[arg(long, env = "COMPANION_EXTRACT_FACTS", default_value = "true")]
    extract_facts: bool,
    /// Messages a day for one person of a bot; 0 is no limit [default: 50 for strangers]
    #[arg(long, env = "COMPANION_DAILY_MESSAGES")]
    daily_messages: Option<u32>,
    /// Messages a day for a whole bot; 0 is no limit [default: 1000 for strangers]
    #[arg(long, env = "COMPANION_DAILY_BOT_MESSAGES")]
    daily_bot_messages: Option<u32>,
    /// Record messages, replies and tool arguments in traces
    #[arg(long, env = "COMPANION_TRACE_TEXT")]
    trace_text: bool,
    /// Choose tools and old turns by meaning too; false downloads nothing
    #[arg(long, env = "MCP_EMBEDDINGS", default_value = "true")]
    embeddings: bool,
    /// A folder from fetch-model [default: downloaded to the user's cache folder]
    #[arg(long, env = "MCP_MODEL_DIR")]
    model_dir: Option<PathBuf>,
    /// The folder that threads are kept in [default: the user's data folder]
    #[arg(long, env = "MCP_DATA_DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    thread_store: ThreadStoreFlags,
    #[command(flatten)]
    pub endpoint: Endpoint,
    #[command(flatten)]
    senses: SenseFlags,
}

/// What only a bot has, and a terminal does not.
#[derive(Args)]
pub struct BotFlags {
    /// The address to listen on
    #[arg(long, env = "MCP_HOST", default_value = "127.0.0.1", value_parser = parse_listen_address)]
    pub host: IpAddr,
    /// For /health, /ready, /metrics and /status [default: 9104, or a free port if that is taken]
    #[arg(long, env = "COMPANION_ADMIN_PORT")]
    pub admin_port: Option<u16>,
    /// After SIGTERM, how long to go on working while an ingress learns that we are not ready
    #[arg(long, env = "COMPANION_DRAIN_SECONDS", default_value_t = 0)]
    pub drain_seconds: u16,
    #[command(flatten)]
    pub companion: CompanionFlags,
}

impl CompanionFlags {
    pub(super) fn companion(&self, is_dry_run: bool) -> Result<Companion> {
        let character = Character::load(self.character.as_deref())?;
        let model_name = self.model.as_ref().or(character.model.as_ref());
        let (Some(base_url), Some(model_name)) = (&self.base_url, model_name) else {
            bail!(
                "the companion needs a model: set OPENAI_BASE_URL to an OpenAI-compatible API \
                 (Ollama's is http://localhost:11434/v1), COMPANION_MODEL to a model there that \
                 can call tools, and OPENAI_API_KEY if it needs a key"
            );
        };
        let provider = ModelProvider {
            base_url: base_url.clone(),
            api_key: self.api_key.clone(),
            max_silence: Duration::from_secs(self.timeout_seconds.into()),
            context_tokens: self.context_tokens.map(|tokens| tokens as usize),
            extra_body: self.extra_body.clone().unwrap_or_default(),
        };
        let fast_name = self.fast_model.as_ref().filter(|name| *name != model_name);
        Ok(Companion {
            model: ChatModel::new(&provider, model_name)?,
            separate_fast_model: fast_name
                .map(|name| ChatModel::new(&provider, name))
                .transpose()?,
            character,
            senses: self.senses.senses(&provider)?,
            embeddings: Embeddings::start(self.embeddings, self.model_dir.clone()),
            router: Default::default(),
            recall_cache: Default::default(),
            max_thread_chars: self.thread_chars,
            extracts_facts: self.extract_facts,
            is_dry_run,
            traces_text: self.trace_text,
        })
    }

    pub(super) fn outside_servers(&self) -> Result<Vec<McpConnection>> {
        let Some(file) = &self.mcp_config else { return Ok(Vec::new()) };
        config::read(file).with_context(|| format!("COMPANION_MCP_CONFIG ({})", file.display()))
    }

    pub(super) fn daily_limits(&self) -> DailyLimits {
        DailyLimits { for_person: self.daily_messages, for_channel: self.daily_bot_messages }
    }

    pub(super) fn thread_store(&self) -> ThreadStoreFlags {
        self.thread_store.in_folder(self.data_dir())
    }

    pub(super) fn data_dir(&self) -> Option<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join(env!("CARGO_PKG_NAME")));
        self.data_dir.clone().or_else(usual)
    }
}

fn parse_extra_body(text: &str) -> Result<JsonObject, String> {
    let body: JsonObject =
        serde_json::from_str(text).map_err(|error| format!("it must be a JSON object: {error}"))?;
    match ["model", "messages", "tools"].into_iter().find(|name| body.contains_key(*name)) {
        Some(name) => Err(format!("it may not set {name}, which the companion does")),
        None => Ok(body),
    }
}
