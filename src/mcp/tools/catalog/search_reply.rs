//! The reply of every catalogue search: a page that fits its byte budget, the place that was
//! understood, and a hint for a model that has found nothing useful.

use crate::{
    catalog::places::{Centre, PlaceProblem, PlacedPage},
    domain::{gazetteer, page::Page},
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchReply<T> {
    results: Vec<T>,
    /// All matches, on every page.
    total: usize,
    next_cursor: Option<String>,
    /// Nothing matched as asked, so these are only the closest. Tell the rider so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    approximate: bool,
    /// Words of the query that were dropped in order to find anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored_words: Vec<String>,
    /// What to try next.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

impl<T: Serialize> SearchReply<T> {
    /// Shows the page's rows until the budget is spent. The cursor continues after the last shown.
    pub fn new<R>(page: Page<R>, mut budget: ByteBudget, show: impl Fn(&R) -> T) -> Self {
        budget.reserve(&page.ignored_words);
        let mut results = Vec::new();
        let mut last_rank = None;
        for (rank, row) in &page.rows {
            let view = show(row);
            if !budget.try_add(&view) {
                break;
            }
            results.push(view);
            last_rank = Some(*rank);
        }
        let has_more = page.has_more || results.len() < page.rows.len();
        Self {
            results,
            total: page.total,
            next_cursor: last_rank.filter(|_| has_more).map(|rank| page.cursor_after(rank)),
            approximate: page.approximate,
            ignored_words: page.ignored_words,
            hint: None,
        }
    }

    pub fn with_hint_if_empty(mut self, hint: &str) -> Self {
        if self.total == 0 {
            self.hint = Some(hint.to_owned());
        }
        self
    }
}

// The reply of a search that can be made around a place.
#[derive(Serialize, JsonSchema)]
pub struct PlacedReply<T> {
    #[serde(flatten)]
    search: SearchReply<T>,
    /// The place that was understood, and that distances are from.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<PlaceView>,
}

impl<T: Serialize> PlacedReply<T> {
    /// A problem with the place has a hint of its own, which wins over `hint`.
    pub fn new<R>(
        placed: PlacedPage<R>,
        hint: Option<String>,
        call: &Call,
        show: impl Fn(&R) -> T,
    ) -> Self {
        let place = placed.centre.as_ref().and_then(PlaceView::new);
        let mut budget = ByteBudget::new(call.page_bytes);
        budget.reserve(&place);
        let mut search = SearchReply::new(placed.page, budget, show);
        search.hint = placed.problem.map(|problem| hint_for(problem).to_owned()).or(hint);
        Self { search, place }
    }
}

fn hint_for(problem: PlaceProblem) -> &'static str {
    match problem {
        PlaceProblem::HomeNeeded => {
            "The rider's home is not known. Ask where they are, and pass that as near. \
             remember_user_info can save it as home."
        }
        PlaceProblem::UnknownPlace => {
            "No town, region or country has the name given as near. Check its spelling, name a \
             larger town close to it, or ask the rider where it is."
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct PlaceView {
    name: String,
    region: Option<String>,
    country: Option<String>,
    latitude: f64,
    longitude: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit: Option<String>,
}

impl PlaceView {
    /// Coordinates that the caller gave need no explaining, so they have no view.
    fn new(centre: &Centre) -> Option<Self> {
        let latitude = centre.coordinates().latitude();
        let longitude = centre.coordinates().longitude();
        match centre {
            Centre::Point(_) => None,
            Centre::Place(place) => Some(Self {
                name: place.name.to_owned(),
                region: place.region().map(String::from),
                country: Some(place.country().to_owned()),
                latitude,
                longitude,
                credit: Some(gazetteer::CREDIT.to_owned()),
            }),
            Centre::Spot { spot, .. } => Some(Self {
                name: spot.name.clone(),
                region: spot.place.state.clone(),
                country: spot.place.country.clone(),
                latitude,
                longitude,
                credit: spot.credit.clone(),
            }),
        }
    }
}
