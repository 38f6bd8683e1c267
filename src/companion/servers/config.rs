//! `.mcp.json`: the outside servers that a user has chosen.

use std::{collections::BTreeMap, env, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::link::{Launch, Link, Route};
use crate::companion::address;

/// All that a server inherits: what a program needs to be found and to run.
const INHERITED: [&str; 15] = [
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
const OUR_SECRETS: [&str; 8] = [
    "OPENAI_API_KEY",
    "TELEGRAM_BOT_TOKEN",
    "MCP_TOKEN",
    "JWT_SECRET",
    "MONGODB_URI",
    "ATLAS_URI",
    "OTEL_EXPORTER_OTLP_HEADERS",
    "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
];

#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers")]
    servers: BTreeMap<String, Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    r#type: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
}

pub fn read(file: &Path) -> Result<Vec<Link>> {
    let File { servers } = serde_json::from_str(&fs::read_to_string(file)?)?;
    let link = |(name, entry): (String, Entry)| {
        let route = entry.route().with_context(|| format!("server {name:?}"))?;
        Ok(Link::outside(name, route))
    };
    servers.into_iter().filter(|(_, entry)| !entry.disabled).map(link).collect()
}

impl Entry {
    fn route(self) -> Result<Route> {
        ensure!(self.r#type.as_deref() != Some("sse"), "type sse is not supported; use http");
        match (self.command, self.url) {
            (Some(command), None) => {
                let inherited =
                    INHERITED.iter().filter_map(|it| Some((it.into(), env::var_os(it)?)));
                let mut variables: Vec<_> = inherited.collect();
                for (name, value) in self.env {
                    variables.push((name.into(), expand(&value)?.into()));
                }
                let arguments = self.args.iter().map(|it| expand(it)).collect::<Result<_>>()?;
                Ok(Route::Child(Launch { program: expand(&command)?.into(), arguments, variables }))
            }
            (None, Some(url)) => {
                let url =
                    address::parse(&expand(&url)?).map_err(anyhow::Error::msg).context("url")?;
                let header = |(name, value): (String, String)| {
                    Ok((name.try_into()?, expand(&value)?.try_into()?))
                };
                let headers = self.headers.into_iter().map(header).collect::<Result<_>>();
                Ok(Route::Http { url, headers: headers.context("headers")? })
            }
            _ => bail!("it needs either a command or a url"),
        }
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`.
fn expand(mut text: &str) -> Result<String> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        let (inside, after) = rest.split_once('}').context("a ${ is not closed")?;
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |it| (it.0, Some(it.1)));
        ensure!(
            !OUR_SECRETS.iter().any(|secret| secret.eq_ignore_ascii_case(name)),
            "{name} is not given to outside servers; give this one a variable of its own"
        );
        let value = env::var(name).ok().or(default.map(String::from));
        expanded.extend([before, &value.with_context(|| format!("{name} is not set"))?]);
        text = after;
    }
    Ok(expanded + text)
}
