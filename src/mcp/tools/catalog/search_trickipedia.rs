use super::views::TrickView;
use crate::{catalog::tricks::TrickSearch, domain::Difficulty, mcp::tools::prelude::*};

pub fn tool() -> Tool {
    About {
        name: "search_trickipedia",
        title: "Search tricks",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Search the encyclopedia of tricks by name, slang or description, or browse \
                      it by sport and difficulty. Use for \"how do I do X\": results have the \
                      steps and tutorials. It is not the rider's own lists.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    search: Option<String>,
    sport: Option<Sport>,
    /// Another name for sport.
    #[schemars(with = "Option<String>")]
    category: Option<Sport>,
    difficulty: Option<Difficulty>,
    #[serde(flatten)]
    paging: Paging,
}

async fn run(call: Call, arguments: Arguments) -> Result<Page<TrickView>> {
    let Arguments { search, sport, category, difficulty, paging } = arguments;
    if sport.zip(category).is_some_and(|(sport, category)| sport != category) {
        return Err(Failure::invalid(
            "sport and category name different sports. Pass one of them.",
        ));
    }
    let search = TrickSearch { text: search, sport: sport.or(category), difficulty };
    Ok(call.catalog.tricks.search(&search, &paging)?.map(|trick| TrickView::new(&trick, &call)))
}
