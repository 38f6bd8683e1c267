//! The settings that every channel shares.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::{Args, builder::NonEmptyStringValueParser, value_parser};
use url::Url;

use super::{
    Character, Companion, Model, Threads, address,
    servers::{Link, config},
};
use crate::client::Endpoint;

#[derive(Args)]
#[command(next_help_heading = "Companion")]
pub struct Settings {
    /// An OpenAI-compatible API, such as http://localhost:11434/v1
    #[arg(long, env = "OPENAI_BASE_URL", value_parser = address::parse)]
    base_url: Option<Url>,
    /// Its key, if it needs one
    #[arg(long, env = "OPENAI_API_KEY")]
    api_key: Option<String>,
    /// A model that can call tools [default: the character file's]
    #[arg(long, env = "COMPANION_MODEL", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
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
    /// Record messages, replies and tool arguments in traces
    #[arg(long, env = "COMPANION_TRACE_TEXT")]
    trace_text: bool,
    /// The folder that threads are kept in [default: the user's data folder]
    #[arg(long, env = "MCP_DATA_DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    pub endpoint: Endpoint,
}

impl Settings {
    /// `claim` names the conversations that this process is to have to itself. A dry run has none.
    pub(super) fn companion(&self, claim: Option<&str>) -> Result<Companion> {
        let character = Character::load(self.character.as_deref())?;
        let name = self.model.as_ref().or(character.model.as_ref());
        let (Some(base_url), Some(name)) = (&self.base_url, name) else {
            bail!(
                "the companion needs a model: set OPENAI_BASE_URL to an OpenAI-compatible API (Ollama's \
                 is http://localhost:11434/v1), COMPANION_MODEL to a model there that can call \
                 tools, and OPENAI_API_KEY if it needs a key"
            );
        };
        let patience = Duration::from_secs(self.timeout_seconds.into());
        let model = Model::new(base_url, self.api_key.as_deref(), name, patience)?;
        let threads = match claim {
            Some(claim) => Threads::open(&self.data_dir()?, claim)?,
            None => Threads::in_memory()?,
        };
        let Self { thread_chars, trace_text, .. } = *self;
        let dry_run = claim.is_none();
        Ok(Companion { character, model, threads, thread_chars, dry_run, trace_text })
    }

    pub(super) fn outside_servers(&self) -> Result<Vec<Link>> {
        let Some(file) = &self.mcp_config else { return Ok(Vec::new()) };
        config::read(file).with_context(|| format!("COMPANION_MCP_CONFIG ({})", file.display()))
    }

    pub(super) fn data_dir(&self) -> Result<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join(env!("CARGO_PKG_NAME")));
        self.data_dir.clone().or_else(usual).context("there is no data folder; set MCP_DATA_DIR")
    }
}
