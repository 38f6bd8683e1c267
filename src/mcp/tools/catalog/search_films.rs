//! `search_films` finds films by words, sport and year.

use super::{search_reply::SearchReply, views::FilmView};
use crate::{
    catalog::films::FilmSearch,
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

const NOTHING_FOUND: &str = "No film in the catalogue fits. Try only a title, a rider or a \
                             producer, or pass only a sport to see its films.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "search_films",
        title: "Search films",
        toolset: Toolset::Catalog,
        description: "Find boardsport films and videos to watch, by title, rider, producer, \
                      sport or year.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct SearchFilmsArguments {
    query: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(min = 1800, max = 3000))]
    year: Option<i32>,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: SearchFilmsArguments) -> Result<SearchReply<FilmView>> {
    let SearchFilmsArguments { query, sport, year, paging } = arguments;
    let search = FilmSearch { text: query, sport, year };
    let page = call.catalog.films.search(&search, &paging, call.embedder()).await?;
    let budget = ByteBudget::new(call.page_bytes);
    let reply = SearchReply::new(page, budget, |found| FilmView::new(&found.film, call.site()));
    Ok(reply.with_hint_if_empty(NOTHING_FOUND))
}
