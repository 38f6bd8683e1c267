//! `films_featuring_trick` finds the films that name a trick.

use super::{search_reply::SearchReply, views::FilmView};
use crate::{
    catalog::{
        films::{FilmPart, TrickInFilm},
        tricks::Reading,
    },
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

const NOTHING_FOUND: &str = "No film's title, tags or description names this trick, though a film \
                             may still show it. search_films with a sport lists its films.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "films_featuring_trick",
        title: "Films with a trick",
        toolset: Toolset::Catalog,
        description: "Use for \"where can I see this trick\": films whose title, description or \
                      tags name it.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct FilmsWithTrickArguments {
    trick_name: String,
    sport: Option<Sport>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct FilmsWithTrickResult {
    trick: SoughtTrick,
    #[serde(flatten)]
    films: SearchReply<FilmWithEvidence>,
}

#[derive(Serialize, JsonSchema)]
struct SoughtTrick {
    /// Null unless the name is that of exactly one trick in the catalogue.
    id: Option<String>,
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct FilmWithEvidence {
    #[serde(flatten)]
    film: FilmView,
    /// The words that name the trick.
    evidence: String,
}

async fn run(call: Call, arguments: FilmsWithTrickArguments) -> Result<FilmsWithTrickResult> {
    let FilmsWithTrickArguments { trick_name, sport, paging } = arguments;
    let readings = Reading::narrow(call.catalog.tricks.referred_to(&trick_name, sport), &[]);
    let tricks: Vec<_> = readings.iter().map(|it| call.catalog.tricks.lesson(it)).collect();
    let mut names = vec![trick_name.as_str()];
    names.extend(tricks.iter().flat_map(|trick| trick.names()));
    let sports: Vec<_> = tricks.iter().filter_map(|trick| trick.sport).chain(sport).collect();
    let page = call.catalog.films.naming_trick(&names, &sports, &paging)?;

    let trick = match tricks.as_slice() {
        [trick] => SoughtTrick { id: Some(trick.id.clone()), name: trick.name.clone() },
        _ => SoughtTrick { id: None, name: trick_name },
    };
    let mut budget = ByteBudget::new(call.page_bytes);
    budget.reserve(&trick);
    let films = SearchReply::new(page, budget, |found| FilmWithEvidence {
        film: FilmView::new(found.film, call.site()),
        evidence: evidence(found),
    });
    Ok(FilmsWithTrickResult { trick, films: films.with_hint_if_empty(NOTHING_FOUND) })
}

fn evidence(found: &TrickInFilm) -> String {
    let part = match found.part {
        FilmPart::Title => "title",
        FilmPart::Tag => "tag",
        FilmPart::Description => "description",
    };
    format!("{part}: {}", found.passage)
}
