use super::views::FilmView;
use crate::mcp::tools::prelude::*;

pub fn tool() -> Tool {
    About {
        name: "films_featuring_trick",
        title: "Films with a trick",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for \"where can I see this trick\": films whose title, description or \
                      tags name it.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    trick_name: String,
    sport: Option<Sport>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    trick: Subject,
    #[serde(flatten)]
    films: Page<Featuring>,
}

#[derive(Serialize, JsonSchema)]
struct Subject {
    /// Null unless the name is that of exactly one trick in the catalogue.
    id: Option<String>,
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Featuring {
    #[serde(flatten)]
    film: FilmView,
    /// The words that name the trick.
    evidence: String,
}

async fn run(call: Call, Arguments { trick_name, sport, paging }: Arguments) -> Result<Answer> {
    let tricks = call.catalog.tricks.referred_to(&trick_name, sport);
    let names: Vec<_> =
        tricks.iter().flat_map(|trick| trick.names()).chain([&*trick_name]).collect();
    let sports: Vec<_> = tricks.iter().filter_map(|trick| trick.sport).chain(sport).collect();
    let films = call.catalog.films_naming(&names, &sports, &paging)?;
    let films = films
        .map(|(film, evidence)| Featuring { film: FilmView::new(&film, call.site()), evidence });
    let trick = match tricks.as_slice() {
        [trick] => Subject { id: Some(trick.id.clone()), name: trick.name.clone() },
        _ => Subject { id: None, name: trick_name },
    };
    Ok(Answer { trick, films })
}
