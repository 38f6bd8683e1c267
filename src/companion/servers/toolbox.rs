//! The tools that the servers have just now, under names that cannot clash.

use futures_util::future::join_all;
use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Link, Servers};
use crate::companion::{
    channel::{Channel, Event},
    span::Span,
};

pub const KEY: &str = "idempotency_key";
pub const COUNT: &str = "count_interaction";
/// OpenAI's limit for the name of a function.
const NAME_CHARS: usize = 64;

pub struct Toolbox<'a>(Vec<Ability<'a>>);

pub struct Ability<'a> {
    /// As the model knows it.
    name: String,
    pub link: &'a Link,
    pub tool: Tool,
}

impl<'a> Toolbox<'a> {
    pub async fn discover(servers: &Servers<'a>, channel: &impl Channel, span: &Span) -> Self {
        let listings = servers.all().map(async |link| (link, link.tools(span).await));
        let mut abilities = Vec::new();
        for (link, listing) in join_all(listings).await {
            let ability = |tool: Tool| Ability { name: public_name(link, &tool.name), link, tool };
            match listing {
                Ok(tools) => abilities.extend(tools.into_iter().map(ability)),
                Err(fault) => {
                    let what = format!("going on without the tools of {}", link.name());
                    channel.show(Event::Trouble { what: &what, detail: &fault.to_string() });
                }
            }
        }
        Self(abilities)
    }

    pub fn find(&self, name: &str) -> Option<&Ability<'a>> {
        self.0.iter().find(|ability| ability.name == name)
    }

    pub fn definitions(&self) -> Vec<Value> {
        self.0.iter().map(Ability::definition).collect()
    }
}

impl Ability<'_> {
    pub fn is_write(&self) -> bool {
        self.tool.annotations.as_ref().and_then(|it| it.read_only_hint) != Some(true)
    }

    /// The model's arguments, with the host's own in place of any that it made up.
    pub fn arguments(&self, mut arguments: JsonObject, key: &str) -> JsonObject {
        if self.link.is_ours() {
            drop_hosts_own(&mut arguments);
            if self.is_write() {
                arguments.insert(KEY.into(), key.into());
            }
        }
        arguments
    }

    fn definition(&self) -> Value {
        let mut schema = (*self.tool.input_schema).clone();
        if self.link.is_ours()
            && let Some(Value::Object(properties)) = schema.get_mut("properties")
        {
            drop_hosts_own(properties);
        }
        let description = self.tool.description.as_deref().unwrap_or_default();
        let function =
            json!({ "name": self.name, "description": description, "parameters": schema });
        json!({ "type": "function", "function": function })
    }
}

fn drop_hosts_own(fields: &mut JsonObject) {
    fields.retain(|name, _| name != KEY && name != COUNT);
}

/// Ours keep their names, and others get `server__name`. It never depends on which servers are
/// up, because a saved call must find the same tool after a restart.
pub fn public_name(link: &Link, name: &str) -> String {
    let Some(server) = &link.outside_name else { return name.into() };
    let joined = format!("{server}__{name}");
    let splits_one_way = joined.find("__") == Some(server.len());
    if splits_one_way && joined.len() <= NAME_CHARS && joined.chars().all(fits_a_name) {
        return joined;
    }
    let digest = Sha256::digest(json!([server, name]).to_string());
    let digest = format!("{:.8}", data_encoding::HEXLOWER.encode(&digest));
    let plain = joined.chars().map(|it| if fits_a_name(it) { it } else { '_' });
    format!("{}__{digest}", String::from_iter(plain.take(NAME_CHARS - digest.len() - 2)))
}

pub fn fits_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
