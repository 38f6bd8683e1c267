//! Suggestions for the arguments of prompts and resource templates, which share their names.

use rmcp::model::{CompleteRequestParams, CompleteResult, CompletionInfo};

use super::{
    Access, Toolset,
    pipeline::{Operation, Request},
};
use crate::domain::{Failure, Result, Sport, Vocabulary, text::name_key};

pub async fn complete(
    request: Request<'_>,
    wanted: CompleteRequestParams,
) -> Result<CompleteResult> {
    let argument = wanted.argument.name.as_str();
    let (name, toolset, access) = match argument {
        "trick" => ("trick", Toolset::Catalog, Access::Public),
        "list_name" => ("list_name", Toolset::Lists, Access::Read),
        "sport" => return suggest(Sport::names(), &wanted.argument.value),
        _ => return suggest([], ""),
    };
    // A host asks at each keystroke, and an error there helps nobody.
    if !request.caller.offer.includes(toolset, access) || !request.caller.can(access) {
        return suggest([], "");
    }
    let sport = wanted.context.as_ref().and_then(|it| Sport::parse(it.get_argument("sport")?));
    let operation = Operation { method: "completion/complete", name, toolset, access };
    let names = request.run(operation, async |call| {
        Ok(match toolset {
            Toolset::Lists => call.rider()?.list_names().await?.into(),
            _ => {
                let tricks = call.catalog.tricks.all().iter();
                let tricks = tricks.filter(|trick| sport.is_none() || trick.sport == sport);
                let aliases = tricks.clone().flat_map(|trick| &trick.aliases);
                tricks.map(|trick| &trick.name).chain(aliases).map(String::as_str).collect()
            }
        })
    });
    let names = names.await?;
    let names = names.as_array().into_iter().flatten().filter_map(|name| name.as_str());
    suggest(names, &wanted.argument.value)
}

/// Names that start with what was typed, then names that hold it.
fn suggest<'a>(names: impl IntoIterator<Item = &'a str>, typed: &str) -> Result<CompleteResult> {
    let typed = name_key(typed);
    let mut seen = std::collections::HashSet::new();
    let place = |name| Some((name_key(name).find(&typed)? > 0, name));
    let mut fitting: Vec<_> =
        names.into_iter().filter(|it| seen.insert(*it)).filter_map(place).collect();
    fitting.sort_by_key(|(inside, _)| *inside);
    let values = fitting.iter().take(CompletionInfo::MAX_VALUES).map(|(_, name)| name.to_string());
    let more = fitting.len() > CompletionInfo::MAX_VALUES;
    let info = CompletionInfo::with_pagination(values.collect(), Some(fitting.len() as u32), more);
    Ok(CompleteResult::new(info.map_err(Failure::internal)?))
}
