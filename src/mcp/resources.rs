//! Context that a host can inject without spending a tool call. All but the profile are a tool's
//! answer under another address, so the two cannot drift apart.

use percent_encoding::percent_decode_str;
use rmcp::model::{
    CacheScope, JsonObject, ReadResourceResult, Resource, ResourceContents, ResourceTemplate,
};

use super::{
    Access, Offer, Toolset,
    pipeline::{Operation, Request},
    tools, view,
};
use crate::domain::{Failure, Result};

const JSON: &str = "application/json";
const PUBLIC_TTL_MS: u64 = 5_000;

struct Address {
    pattern: &'static str,
    name: &'static str,
    description: &'static str,
    toolset: Toolset,
    /// `None` for the profile.
    tool: Option<&'static str>,
    /// The tool's argument for each variable in the pattern.
    arguments: &'static [&'static str],
}

const ADDRESSES: [Address; 6] = [
    Address {
        pattern: "trickbook://rider/profile",
        name: "profile",
        description: "The rider's name, sports, stance and relationship stage.",
        toolset: Toolset::Memory,
        tool: None,
        arguments: &[],
    },
    Address {
        pattern: "trickbook://rider/lists",
        name: "lists",
        description: "The rider's trick lists, with the status of each trick.",
        toolset: Toolset::Lists,
        tool: Some("get_user_tricklists"),
        arguments: &[],
    },
    Address {
        pattern: "trickbook://rider/lists/{list_name}",
        name: "list",
        description: "One of the rider's trick lists.",
        toolset: Toolset::Lists,
        tool: Some("get_user_tricklists"),
        arguments: &["list_name"],
    },
    Address {
        pattern: "trickbook://tricks/{sport}/{trick}",
        name: "trick",
        description: "How to do a trick, by its name, slug or id.",
        toolset: Toolset::Catalog,
        tool: Some("get_trick"),
        arguments: &["sport", "id_or_slug"],
    },
    Address {
        pattern: "trickbook://spots/{id}",
        name: "spot",
        description: "A place to ride.",
        toolset: Toolset::Catalog,
        tool: Some("get_spot"),
        arguments: &["id"],
    },
    Address {
        pattern: "trickbook://knowledge/{sport}",
        name: "knowledge",
        description: "A sport's culture, magazines, events, gear, safety and slang.",
        toolset: Toolset::Catalog,
        tool: Some("lookup_boardsport_knowledge"),
        arguments: &["sport"],
    },
];

impl Address {
    /// The tool's arguments, if `uri` fits the pattern.
    fn bind(&self, uri: &str) -> Option<JsonObject> {
        let (mut names, mut arguments) = (self.arguments.iter(), JsonObject::new());
        let mut segments = uri.split('/');
        for expected in self.pattern.split('/') {
            let segment = segments.next()?;
            if expected.starts_with('{') && !segment.is_empty() {
                let value = percent_decode_str(segment).decode_utf8().ok()?;
                arguments.insert(names.next()?.to_string(), value.into());
            } else if expected != segment {
                return None;
            }
        }
        if self.name == "knowledge" {
            arguments.insert("limit".into(), 50.into());
        }
        segments.next().is_none().then_some(arguments)
    }
}

fn offered(offer: &Offer, templated: bool) -> impl Iterator<Item = &'static Address> {
    let addresses = ADDRESSES.iter().filter(move |it| it.arguments.is_empty() != templated);
    addresses.filter(|address| offer.toolsets.contains(&address.toolset))
}

pub fn fixed(offer: &Offer) -> Vec<Resource> {
    let describe = |it: &Address| {
        Resource::new(it.pattern, it.name).with_description(it.description).with_mime_type(JSON)
    };
    offered(offer, false).map(describe).chain([view::resource()]).collect()
}

pub fn templates(offer: &Offer) -> Vec<ResourceTemplate> {
    let describe = |it: &Address| {
        ResourceTemplate::new(it.pattern, it.name)
            .with_description(it.description)
            .with_mime_type(JSON)
    };
    offered(offer, true).map(describe).collect()
}

pub async fn read(request: Request<'_>, uri: &str) -> Result<ReadResourceResult> {
    let result = |contents, ttl_ms, scope| {
        ReadResourceResult::new(vec![contents]).with_ttl_ms(ttl_ms).with_cache_scope(scope)
    };
    if uri == view::URI {
        return Ok(result(view::contents(), 300_000, CacheScope::Public));
    }
    let Some((address, arguments)) = ADDRESSES.iter().find_map(|it| Some((it, it.bind(uri)?)))
    else {
        return Err(Failure::not_found("There is no such resource.", Vec::new()));
    };
    let (name, toolset) = (address.name, address.toolset);
    let access = if toolset == Toolset::Catalog { Access::Public } else { Access::Read };
    let operation = Operation { method: "resources/read", name, toolset, access };
    let value = request.run(operation, async |call| match address.tool {
        Some(tool) => tools::consult(&call, tool, arguments).await,
        None => serde_json::to_value(call.rider()?.summary().await?).map_err(Failure::internal),
    });
    let contents = ResourceContents::text(value.await?.to_string(), uri).with_mime_type(JSON);
    Ok(match access {
        Access::Public => result(contents, PUBLIC_TTL_MS, CacheScope::Public),
        _ => result(contents, 0, CacheScope::Private),
    })
}
