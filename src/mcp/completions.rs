//! Suggests values for the arguments of prompts and resource templates.
//!
//! An argument's name decides what is suggested, whichever prompt or template it belongs to.

use std::collections::HashSet;

use rmcp::model::{CompleteRequestParams, CompleteResult, CompletionInfo};
use serde_json::Value;

use super::{
    Access, Toolset,
    call::Call,
    pipeline::{Operation, Pipeline},
    reply_size::{ByteBudget, PAGE_BYTES},
};
use crate::domain::{
    Failure, Result, Sport, Vocabulary,
    limits::TEXT_CHARS,
    text::{title_key, trick_key},
};

const METHOD: &str = "completion/complete";

pub async fn complete(
    pipeline: Pipeline<'_>,
    request: CompleteRequestParams,
) -> Result<CompleteResult> {
    let typed = request.argument.value.as_str();
    let is_too_long = typed.chars().nth(TEXT_CHARS).is_some();
    let completion = match request.argument.name.as_str() {
        _ if is_too_long => nothing()?,
        "sport" => suggest(Sport::names(), typed, title_key)?,
        "day" => suggest(super::schedule::DAYS, typed, title_key)?,
        "trick" => {
            let context = request.context.as_ref();
            let sport = context.and_then(|given| Sport::parse(given.get_argument("sport")?));
            let operation = operation("trick", Toolset::Catalog, Access::Public);
            run(pipeline, operation, async |call| suggest_tricks(&call, sport, typed)).await?
        }
        "list_name" => {
            let operation = operation("list_name", Toolset::Lists, Access::Read);
            run(pipeline, operation, |call| suggest_lists(call, typed)).await?
        }
        _ => nothing()?,
    };
    Ok(CompleteResult::new(completion))
}

fn operation(name: &'static str, toolset: Toolset, access: Access) -> Operation {
    Operation { method: METHOD, name, toolset, access }
}

async fn run<F: Future<Output = Result<CompletionInfo>>>(
    pipeline: Pipeline<'_>,
    operation: Operation,
    handler: impl FnOnce(Call) -> F,
) -> Result<CompletionInfo> {
    // A host asks at every keystroke, and an error there helps nobody.
    let is_enabled = pipeline.caller.enabled_tools.includes(operation.toolset, operation.access);
    if !is_enabled || !pipeline.caller.can(operation.access) {
        return nothing();
    }
    let as_json = async |call| -> Result<Value> {
        serde_json::to_value(handler(call).await?).map_err(Failure::internal)
    };
    let reply = pipeline.run(operation, as_json).await?;
    serde_json::from_value(reply.value).map_err(Failure::internal)
}

fn suggest_tricks(call: &Call, sport: Option<Sport>, typed: &str) -> Result<CompletionInfo> {
    let all_tricks = call.catalog.tricks.all().iter();
    let tricks = all_tricks.filter(|trick| sport.is_none() || trick.sport == sport);
    let names = tricks.clone().map(|trick| trick.name.as_str());
    let aliases = tricks.flat_map(|trick| &trick.aliases).map(String::as_str);
    suggest(names.chain(aliases), typed, trick_key)
}

async fn suggest_lists(call: Call, typed: &str) -> Result<CompletionInfo> {
    let titles = call.rider().await?.list_titles().await?;
    suggest(titles.iter().map(String::as_str), typed, title_key)
}

fn nothing() -> Result<CompletionInfo> {
    suggest([], "", title_key)
}

/// Offers the names that start with what was typed, and then those that have it further in.
fn suggest<'a>(
    names: impl IntoIterator<Item = &'a str>,
    typed: &str,
    key_of: fn(&str) -> String,
) -> Result<CompletionInfo> {
    // Without hyphens, "505" is on its way to "50-50".
    let spelling = |name: &str| key_of(name).replace('-', "");
    let typed = spelling(typed);

    let mut seen = HashSet::new();
    let mut starting = Vec::new();
    let mut containing = Vec::new();
    for name in names.into_iter().filter(|name| seen.insert(*name)) {
        match spelling(name).find(&typed) {
            Some(0) => starting.push(name),
            Some(_) => containing.push(name),
            None => {}
        }
    }
    let total = starting.len() + containing.len();

    let mut budget = ByteBudget::new(PAGE_BYTES);
    let best = starting.into_iter().chain(containing).take(CompletionInfo::MAX_VALUES);
    let values: Vec<String> =
        best.take_while(|name| budget.try_add(name)).map(Into::into).collect();
    let has_more = values.len() < total;
    CompletionInfo::with_pagination(values, Some(total as u32), has_more).map_err(Failure::internal)
}
