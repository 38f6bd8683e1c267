//! The part of a search that is about where: shared by spots and events.
//!
//! | File | Its job |
//! |---|---|
//! | `area_filter` | The `city`, `state` and `country` arguments, and the facets that they match |
//! | `mention` | Finds a place, or "near me", among the words of a query |
//! | `centre` | Decides which place a name means |
//! | `search` | Searches around that place, or by words alone if there is none |
//! | `matches` | Sorts what was found by its distance |

mod area_filter;
mod centre;
mod matches;
mod mention;
mod search;

use serde::Serialize;

pub use area_filter::{AreaFilter, area_facets, place_facets, place_names, point_of};
pub use centre::Centre;

use super::index::{Filter, SearchIndex};
use crate::domain::{Coordinates, gazetteer::KnownPlace, page::Page, records::Spot};

/// One search of one index. [`Self::run`] makes it.
pub struct PlaceSearch<'a, 'b, R> {
    pub index: &'a SearchIndex<R>,
    /// A spot can be the centre of a search for anything.
    pub spots: &'b SearchIndex<Spot>,
    pub filter: &'b Filter<'b, R>,
    pub arguments: &'b PlaceArguments,
}

/// What a caller said about where to search, apart from the words of the query.
#[derive(Default, Serialize)]
pub struct PlaceArguments {
    pub area: AreaFilter,
    /// The name of a town, a region or a spot.
    pub near: Option<String>,
    /// It wins over `near`.
    pub point: Option<Coordinates>,
    pub radius_km: Option<f64>,
    /// The rider's home. Reading it costs a query, so it is set only after a search has ended in
    /// [`PlaceProblem::HomeNeeded`].
    #[serde(skip)]
    pub home: Option<KnownPlace>,
}

/// Why a search could not be made. It finds nothing then, because it must not guess.
#[derive(Clone, Copy, PartialEq)]
pub enum PlaceProblem {
    HomeNeeded,
    UnknownPlace,
}

/// A page of results, and the place that they were searched around.
pub struct PlacedPage<T> {
    pub page: Page<T>,
    pub centre: Option<Centre>,
    /// The centre's coordinates, if the page is sorted by distance.
    pub measured_from: Option<Coordinates>,
    /// How far the nearest match is, on whichever page it is. Inside an area it is `None`.
    pub nearest_km: Option<f64>,
    pub problem: Option<PlaceProblem>,
}
