//! `search_trickipedia` finds the catalogue's tricks by words, sport and difficulty.

use super::{search_reply::SearchReply, views::TrickView};
use crate::{
    catalog::tricks::TrickSearch,
    domain::Difficulty,
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

const NOTHING_FOUND: &str = "No trick in the catalogue fits. Try the base trick's English name \
                             alone, or no sport and difficulty. A rider's list takes any name.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "search_trickipedia",
        title: "Search tricks",
        toolset: Toolset::Catalog,
        description: "Search the encyclopedia of tricks by name, slang or description, or browse \
                      it by sport and difficulty. Use for \"how do I do X\": results have the \
                      steps. It is not the rider's own lists.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct SearchTricksArguments {
    search: Option<String>,
    sport: Option<Sport>,
    /// Another name for sport.
    #[schemars(with = "Option<String>")]
    category: Option<Sport>,
    difficulty: Option<Difficulty>,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: SearchTricksArguments) -> Result<SearchReply<TrickView>> {
    let SearchTricksArguments { search, sport, category, difficulty, paging } = arguments;
    if sport.zip(category).is_some_and(|(sport, category)| sport != category) {
        return Err(Failure::invalid(
            "sport and category name different sports. Pass one of them.",
        ));
    }
    let search = TrickSearch { text: search, sport: sport.or(category), difficulty };
    let page = call.catalog.tricks.search(&search, &paging, call.embedder()).await?;
    let budget = ByteBudget::new(call.page_bytes);
    let reply = SearchReply::new(page, budget, |trick| TrickView::new(trick, &call));
    Ok(reply.with_hint_if_empty(NOTHING_FOUND))
}
