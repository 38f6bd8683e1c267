use super::views::FilmView;
use crate::{catalog::films::FilmSearch, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    About {
        name: "search_films",
        title: "Search films",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Find boardsport films and videos to watch, by title, rider, producer, \
                      sport or year.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(min = 1800, max = 3000))]
    year: Option<i32>,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(
    call: Call,
    Arguments { query, sport, year, paging }: Arguments,
) -> Result<Page<FilmView>> {
    let page = call.catalog.search_films(&FilmSearch { text: query, sport, year }, &paging)?;
    Ok(page.map(|film| FilmView::new(&film, call.site())))
}
