//! The tools that the servers have just now, under names that cannot clash.

use futures_util::future::join_all;
use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    McpConnection, Servers,
    service::{COUNT_ARGUMENT, KEY_ARGUMENT},
};
use crate::companion::{live_event::LiveEvent, message::Audience, span::Span};

/// OpenAI's limit for the name of a function.
const MAX_NAME_CHARS: usize = 64;
/// llama.cpp cannot build its grammar from a `maxLength` of this or more.
const UNUSABLE_MAX_LENGTH: u64 = 2_000;

pub struct Toolbox<'a> {
    pub tools: Vec<AvailableTool<'a>>,
}

pub struct AvailableTool<'a> {
    /// The name that the model knows it by.
    pub name: String,
    /// `None` for a tool that the companion carries out itself.
    pub server: Option<&'a McpConnection>,
    pub listed: Tool,
    /// What the model is sent.
    pub definition: Value,
}

impl<'a> Toolbox<'a> {
    /// A server that is down costs only its own tools.
    pub async fn discover(servers: Servers<'a>, show: &dyn Fn(LiveEvent<'_>), span: &Span) -> Self {
        let listings =
            servers.with_tools().map(async |server| (server, server.list_tools(span).await));
        let mut tools = Vec::new();
        for (server, listing) in join_all(listings).await {
            match listing {
                Ok(listed) => {
                    tools.extend(
                        listed.into_iter().map(|tool| AvailableTool::new(Some(server), tool)),
                    );
                }
                Err(error) => {
                    let summary = format!("going on without the tools of {}", server.name());
                    show(LiveEvent::Warning { summary: &summary, detail: &error.to_string() });
                }
            }
        }
        if servers.audience == Audience::Public {
            tools.retain(AvailableTool::is_fit_for_public);
        }
        Self { tools }
    }

    pub fn add_host_tool(&mut self, tool: Tool) {
        self.tools.push(AvailableTool::new(None, tool));
    }

    pub fn remove_writes(&mut self) {
        self.tools.retain(|tool| !tool.is_write());
    }

    pub fn find(&self, name: &str) -> Option<&AvailableTool<'a>> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

impl<'a> AvailableTool<'a> {
    fn new(server: Option<&'a McpConnection>, listed: Tool) -> Self {
        let name = match server {
            Some(server) => public_name(server, &listed.name),
            None => listed.name.to_string(),
        };
        let mut schema = Value::from((*listed.input_schema).clone());
        remove_unusable_max_lengths(&mut schema);
        if server.is_some_and(McpConnection::is_service)
            && let Some(Value::Object(properties)) = schema.get_mut("properties")
        {
            remove_host_arguments(properties);
        }
        let description = listed.description.as_deref().unwrap_or_default();
        let function = json!({ "name": name, "description": description, "parameters": schema });
        let definition = json!({ "type": "function", "function": function });
        Self { name, server, listed, definition }
    }

    pub fn is_of_service(&self) -> bool {
        self.server.is_some_and(McpConnection::is_service)
    }

    pub fn is_write(&self) -> bool {
        let annotations = self.listed.annotations.as_ref();
        annotations.and_then(|annotations| annotations.read_only_hint) != Some(true)
    }

    pub fn needs_confirmation(&self) -> bool {
        let Some(server) = self.server else { return false };
        let is_safe = server.policy.safe.iter().any(|name| *name == self.listed.name);
        self.is_write() && !server.is_service() && !is_safe
    }

    /// A stranger's yes would protect nobody, so a tool that needs one is never fit.
    fn is_fit_for_public(&self) -> bool {
        let Some(server) = self.server.filter(|server| !server.is_service()) else { return true };
        let is_named = server.policy.public.iter().any(|name| *name == self.listed.name);
        is_named && !self.needs_confirmation()
    }

    /// The model's arguments, with the host's own in place of any that it made up.
    pub fn arguments_to_send(&self, mut arguments: JsonObject, key: &str) -> JsonObject {
        if self.is_of_service() {
            remove_host_arguments(&mut arguments);
            if self.is_write() {
                arguments.insert(KEY_ARGUMENT.into(), key.into());
            }
        }
        arguments
    }
}

fn remove_host_arguments(arguments: &mut JsonObject) {
    arguments.retain(|name, _| name != KEY_ARGUMENT && name != COUNT_ARGUMENT);
}

/// The server still checks the length.
fn remove_unusable_max_lengths(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            let max_length = fields.get("maxLength").and_then(Value::as_u64);
            if max_length.is_some_and(|length| length >= UNUSABLE_MAX_LENGTH) {
                fields.shift_remove("maxLength");
            }
            fields.values_mut().for_each(remove_unusable_max_lengths);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_unusable_max_lengths),
        _ => {}
    }
}

/// The service's tools keep their names, and others get `server__name`. The result never depends on
/// which servers are up, because a saved call must find the same tool after a restart.
pub fn public_name(server: &McpConnection, name: &str) -> String {
    let Some(server) = &server.outside_name else { return name.to_owned() };
    let joined = format!("{server}__{name}");
    let is_unambiguous = joined.find("__") == Some(server.len());
    if is_unambiguous && joined.len() <= MAX_NAME_CHARS && joined.chars().all(is_name_character) {
        return joined;
    }
    let digest = Sha256::digest(json!([server, name]).to_string());
    let suffix = format!("__{:.8}", data_encoding::HEXLOWER.encode(&digest));
    let plain = joined.replace(|character| !is_name_character(character), "_");
    let start: String = plain.chars().take(MAX_NAME_CHARS - suffix.len()).collect();
    start + &suffix
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
