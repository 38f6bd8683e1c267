//! Context that a host can put before a model without spending a tool call.
//!
//! Most resources are a tool's answer under a URI, so the two cannot drift apart.

use percent_encoding::percent_decode_str;
use rmcp::model::{
    CacheScope, JsonObject, ReadResourceResult, Resource, ResourceContents, ResourceTemplate,
};
use serde_json::{Value, json};

use super::{
    Access, EnabledTools, Toolset,
    call::Call,
    csv_export,
    facts::CautionsView,
    pipeline::{Operation, Pipeline},
    tools, view,
};
use crate::domain::{Failure, Result, Stage};

const METHOD: &str = "resources/read";
const JSON_MIME_TYPE: &str = "application/json";
/// This resource is not listed, because it is for a host's own use and tells a model nothing.
const IDENTITY_URI: &str = "trickbook://rider/identity";
const CSV_URI: &str = "trickbook://rider/tricks.csv";
const CSV_MIME_TYPE: &str = "text/csv";
const CSV_NAME: &str = "tricks-csv";
/// A change to the catalogue should show within about this long.
const CATALOG_TTL_MS: u64 = 5_000;
const VIEW_TTL_MS: u64 = 300_000;

struct ResourceSpec {
    /// A URI, in which a whole segment may be a `{variable}`.
    pattern: &'static str,
    name: &'static str,
    description: &'static str,
    toolset: Toolset,
    content: ResourceContent,
}

enum ResourceContent {
    Profile,
    CurrentActivity,
    DayOfWeek,
    ToolAnswer {
        tool: &'static str,
        /// The tool's argument for each variable of the pattern, in order.
        arguments: &'static [&'static str],
        /// A page size to ask for in place of the tool's default.
        limit: Option<usize>,
    },
}

const fn answer_of(tool: &'static str, arguments: &'static [&'static str]) -> ResourceContent {
    ResourceContent::ToolAnswer { tool, arguments, limit: None }
}

const RESOURCES: [ResourceSpec; 8] = [
    ResourceSpec {
        pattern: "trickbook://rider/profile",
        name: "profile",
        description: "The rider's name, sports, stance, home, time zone, injuries and relationship stage.",
        toolset: Toolset::Memory,
        content: ResourceContent::Profile,
    },
    ResourceSpec {
        pattern: "trickbook://rider/lists",
        name: "lists",
        description: "The rider's trick lists, with the status of each trick.",
        toolset: Toolset::Lists,
        content: answer_of("get_user_tricklists", &[]),
    },
    ResourceSpec {
        pattern: "trickbook://rider/lists/{list_name}",
        name: "list",
        description: "One of the rider's trick lists.",
        toolset: Toolset::Lists,
        content: answer_of("get_user_tricklists", &["list_name"]),
    },
    ResourceSpec {
        pattern: "trickbook://tricks/{sport}/{trick}",
        name: "trick",
        description: "How to do a trick, by its name, slug or id.",
        toolset: Toolset::Catalog,
        content: answer_of("get_trick", &["sport", "id_or_slug"]),
    },
    ResourceSpec {
        pattern: "trickbook://spots/{id}",
        name: "spot",
        description: "A place to ride.",
        toolset: Toolset::Catalog,
        content: answer_of("get_spot", &["id"]),
    },
    ResourceSpec {
        pattern: "trickbook://knowledge/{sport}",
        name: "knowledge",
        description: "A sport's culture, magazines, events, gear, safety and slang.",
        toolset: Toolset::Catalog,
        content: ResourceContent::ToolAnswer {
            tool: "lookup_boardsport_knowledge",
            arguments: &["sport"],
            limit: Some(50),
        },
    },
    ResourceSpec {
        pattern: "schedule://current-activity",
        name: "current-activity",
        description: "What the companion's character is doing just now.",
        toolset: Toolset::Memory,
        content: ResourceContent::CurrentActivity,
    },
    ResourceSpec {
        pattern: "schedule://{day}",
        name: "schedule",
        description: "What the companion's character does on a day of the week, such as monday.",
        toolset: Toolset::Memory,
        content: ResourceContent::DayOfWeek,
    },
];

/// The resources that have a fixed URI.
pub fn list(enabled_tools: &EnabledTools) -> Vec<Resource> {
    let mut resources = Vec::new();
    for spec in enabled(enabled_tools).filter(|spec| !spec.is_template()) {
        let resource = Resource::new(spec.pattern, spec.name);
        resources.push(resource.with_description(spec.description).with_mime_type(JSON_MIME_TYPE));
    }
    if enabled_tools.toolsets.contains(&Toolset::Lists) {
        let description = "All the rider's tricks, as a file for a spreadsheet. It can be large.";
        let resource = Resource::new(CSV_URI, CSV_NAME).with_description(description);
        resources.push(resource.with_mime_type(CSV_MIME_TYPE));
    }
    resources.push(view::resource());
    resources
}

pub fn list_templates(enabled_tools: &EnabledTools) -> Vec<ResourceTemplate> {
    let mut templates = Vec::new();
    for spec in enabled(enabled_tools).filter(|spec| spec.is_template()) {
        let template = ResourceTemplate::new(spec.pattern, spec.name);
        templates.push(template.with_description(spec.description).with_mime_type(JSON_MIME_TYPE));
    }
    templates
}

fn enabled(enabled_tools: &EnabledTools) -> impl Iterator<Item = &'static ResourceSpec> {
    RESOURCES.iter().filter(|spec| enabled_tools.toolsets.contains(&spec.toolset))
}

pub async fn read(pipeline: Pipeline<'_>, uri: &str) -> Result<ReadResourceResult> {
    if uri == view::URI {
        let result = ReadResourceResult::new(vec![view::contents()]);
        return Ok(result.with_ttl_ms(VIEW_TTL_MS).with_cache_scope(CacheScope::Public));
    }
    if uri == IDENTITY_URI {
        // A host must know whose conversation it holds, whichever toolsets it has been given.
        let toolsets = &pipeline.caller.enabled_tools.toolsets;
        let toolset = toolsets.last().copied().unwrap_or(Toolset::Memory);
        let access = Access::Read;
        let operation = Operation { method: METHOD, name: "identity", toolset, access };
        let reply = pipeline.run(operation, read_identity).await?;
        return Ok(text_result(uri, reply.text, JSON_MIME_TYPE, access));
    }
    if uri == CSV_URI {
        let (toolset, access) = (Toolset::Lists, Access::Read);
        let operation = Operation { method: METHOD, name: CSV_NAME, toolset, access };
        let csv = pipeline.run_for_file(operation, csv_export::read).await?;
        return Ok(text_result(uri, csv, CSV_MIME_TYPE, access));
    }

    let matched = RESOURCES.iter().find_map(|spec| Some((spec, spec.match_uri(uri)?)));
    let Some((spec, variables)) = matched else {
        return Err(Failure::not_found("There is no such resource.", Vec::new()));
    };
    let is_public = spec.toolset == Toolset::Catalog || spec.pattern.starts_with("schedule:");
    let access = if is_public { Access::Public } else { Access::Read };
    let operation = Operation { method: METHOD, name: spec.name, toolset: spec.toolset, access };
    let reply = pipeline.run(operation, |call| spec.content.read(call, variables)).await?;
    Ok(text_result(uri, reply.text, JSON_MIME_TYPE, access))
}

fn text_result(uri: &str, text: String, mime_type: &str, access: Access) -> ReadResourceResult {
    let contents = ResourceContents::text(text, uri).with_mime_type(mime_type);
    let result = ReadResourceResult::new(vec![contents]);
    if access == Access::Public {
        result.with_ttl_ms(CATALOG_TTL_MS).with_cache_scope(CacheScope::Public)
    } else {
        result.with_ttl_ms(0).with_cache_scope(CacheScope::Private)
    }
}

impl ResourceSpec {
    fn is_template(&self) -> bool {
        self.pattern.contains('{')
    }

    /// The decoded values of the pattern's variables, if `uri` fits the pattern.
    fn match_uri(&self, uri: &str) -> Option<Vec<String>> {
        let mut variables = Vec::new();
        let mut segments = uri.split('/');
        for expected in self.pattern.split('/') {
            let segment = segments.next()?;
            if expected.starts_with('{') && !segment.is_empty() {
                variables.push(percent_decode_str(segment).decode_utf8().ok()?.into_owned());
            } else if segment != expected {
                return None;
            }
        }
        segments.next().is_none().then_some(variables)
    }
}

impl ResourceContent {
    async fn read(&self, call: Call, variables: Vec<String>) -> Result<Value> {
        let schedule = &call.service.parts.schedule;
        let (tool, arguments, limit) = match self {
            Self::Profile => return read_profile(call).await,
            Self::CurrentActivity => return Ok(schedule.current_activity(jiff::Timestamp::now())),
            Self::DayOfWeek => return schedule.day(&variables.concat()),
            Self::ToolAnswer { tool, arguments, limit } => (tool, arguments, limit),
        };
        let mut given = JsonObject::new();
        for (&name, value) in arguments.iter().zip(variables) {
            given.insert(name.into(), value.into());
        }
        if let Some(limit) = *limit {
            given.insert("limit".into(), limit.into());
        }
        tools::consult(&call, tools::require(tool)?, given).await
    }
}

async fn read_profile(call: Call) -> Result<Value> {
    let profile = call.rider().await?.profile_summary().await?;
    let mut fields = json!({
        "userName": profile.basics.user_name,
        "sports": profile.basics.sports,
        "stance": profile.basics.stance,
        "home": profile.basics.home,
        "timezone": profile.basics.zone,
        "factCount": profile.fact_count,
        "interactionCount": profile.interaction_count,
        "relationshipStage": Stage::after(profile.interaction_count),
    });
    CautionsView::new(&profile.cautions).add_to(&mut fields);
    Ok(fields)
}

async fn read_identity(call: Call) -> Result<Value> {
    let identity = call.rider().await?.identity().await?;
    Ok(json!({
        "riderId": identity.rider_id.as_str(),
        "memoryId": identity.memory_id,
        "forgotten": identity.forgotten,
    }))
}
