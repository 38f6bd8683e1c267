//! `.mcp.json`: the outside servers that an operator has chosen.

use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::{ChildCommand, McpConnection, ServerAddress, ToolPolicy};
use crate::companion::web::parse_url;

/// All that a server inherits: what a program needs to be found and to run.
const INHERITED_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM",
    "LANG",
    "TZ",
    "TMPDIR",
    "APPDATA",
    "LOCALAPPDATA",
    "PATHEXT",
    "SYSTEMROOT",
    "TEMP",
    "USERPROFILE",
];
/// A file copied from elsewhere must not be able to ask for these.
const OUR_SECRETS: &[&str] = &[
    "OPENAI_API_KEY",
    "COMPANION_STT_KEY",
    "COMPANION_TTS_KEY",
    "COMPANION_VISION_KEY",
    "COMPANION_IMAGE_KEY",
    "ELEVENLABS_API_KEY",
    "TELEGRAM_BOT_TOKEN",
    "WHATSAPP_TOKEN",
    "WHATSAPP_APP_SECRET",
    "WHATSAPP_VERIFY_TOKEN",
    "BLUESKY_APP_PASSWORD",
    "MCP_TOKEN",
    "JWT_SECRET",
    "MONGODB_URI",
    "ATLAS_URI",
    "COMPANION_MONGODB_URI",
    "COMPANION_EXTRA_BODY",
    "OTEL_EXPORTER_OTLP_HEADERS",
    "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct McpConfig {
    mcp_servers: BTreeMap<String, ServerConfig>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ServerConfig {
    r#type: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    safe_tools: Vec<String>,
    public_tools: Vec<String>,
    disabled: bool,
}

pub fn read(file: &Path) -> Result<Vec<McpConnection>> {
    let text = fs::read_to_string(file)?;
    let config: McpConfig = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))?;
    let mut connections = Vec::new();
    for (name, server) in config.mcp_servers {
        if !server.disabled {
            let address = server.address().with_context(|| format!("server {name:?}"))?;
            let policy = ToolPolicy { safe: server.safe_tools, public: server.public_tools };
            connections.push(McpConnection::to_outside_server(name, address, policy));
        }
    }
    Ok(connections)
}

impl ServerConfig {
    fn address(&self) -> Result<ServerAddress> {
        ensure!(self.r#type.as_deref() != Some("sse"), "type sse is not supported; use http");
        match (&self.command, &self.url) {
            (Some(program), None) => self.child_address(program),
            (None, Some(url)) => self.http_address(url),
            _ => bail!("it needs either a command or a url"),
        }
    }

    fn child_address(&self, program: &str) -> Result<ServerAddress> {
        let mut variables = Vec::new();
        for name in INHERITED_VARIABLES {
            variables.extend(env::var_os(name).map(|value| (name.into(), value)));
        }
        for (name, value) in &self.env {
            variables.push((name.into(), expand_variables(value)?.into()));
        }
        let arguments = self.args.iter().map(|argument| expand_variables(argument));
        Ok(ServerAddress::Child(ChildCommand {
            program: expand_variables(program)?.into(),
            arguments: arguments.collect::<Result<_>>()?,
            variables,
        }))
    }

    fn http_address(&self, url: &str) -> Result<ServerAddress> {
        let url = parse_url(&expand_variables(url)?).map_err(|rule| anyhow!("url: {rule}"))?;
        let mut headers = HashMap::new();
        for (name, value) in &self.headers {
            let value = expand_variables(value)?.try_into().context("headers")?;
            headers.insert(name.try_into().context("headers")?, value);
        }
        Ok(ServerAddress::Http { url, headers })
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`.
fn expand_variables(mut text: &str) -> Result<String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        let (reference, after) = rest.split_once('}').context("a ${ is not closed")?;
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default.to_owned())),
            None => (reference, None),
        };
        ensure!(
            !OUR_SECRETS.iter().any(|secret| secret.eq_ignore_ascii_case(name)),
            "{name} is not given to outside servers; give this one a variable of its own"
        );
        let value =
            env::var(name).ok().or(default).with_context(|| format!("{name} is not set"))?;
        expanded.push_str(before);
        expanded.push_str(&value);
        text = after;
    }
    Ok(expanded + text)
}
