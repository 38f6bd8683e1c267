//! The matches of a search by place, and how they become a page.

use super::{Centre, PlaceProblem, PlacedPage};
use crate::{
    catalog::{
        index::{Indexed, IndexedRecord},
        query::Found,
    },
    domain::{
        Coordinates, Direction,
        page::{Pager, Rank},
    },
};

/// The matches of a search, and the centre that they are to be sorted around.
pub struct PlacedMatches<'a, R> {
    pub(super) found: Found<'a, R>,
    pub(super) centre: Option<Centre>,
    /// If the nearest match is further away than this, the result is only approximate.
    pub(super) exact_within_km: f64,
    /// Whether the centre is that of a region or a country, and every match lies in it.
    pub(super) is_inside_area: bool,
    /// Whether the matches are to be sorted by their distance from the centre.
    pub is_by_distance: bool,
    pub(super) problem: Option<PlaceProblem>,
}

impl<'a, R: Indexed> PlacedMatches<'a, R> {
    pub(super) fn new(found: Found<'a, R>, centre: Option<Centre>) -> Self {
        Self {
            is_by_distance: centre.is_some(),
            found,
            centre,
            exact_within_km: f64::INFINITY,
            is_inside_area: false,
            problem: None,
        }
    }

    pub(super) fn inside(found: Found<'a, R>, area: Centre) -> Self {
        Self { is_inside_area: true, ..Self::new(found, Some(area)) }
    }

    pub(super) fn failed(problem: PlaceProblem) -> Self {
        Self { problem: Some(problem), ..Self::new(Found::nothing(), None) }
    }

    /// One page, with the best match first.
    pub fn page_by_score(self, pager: Pager<&'a R>) -> PlacedPage<&'a R> {
        let page = self.found.page_by_score(pager);
        let Self { centre, problem, .. } = self;
        PlacedPage { page, centre, measured_from: None, nearest_km: None, problem }
    }

    /// One page, as [`crate::catalog::index::Matches::page_by`] gives it around our centre.
    pub fn page_by(
        self,
        pager: Pager<&'a R>,
        is_nearest_first: bool,
        rank_of: impl Fn(&IndexedRecord<R>, u32, f64) -> Rank,
    ) -> PlacedPage<&'a R> {
        let measured_from =
            self.centre.as_ref().map(Centre::coordinates).filter(|_| self.is_by_distance);
        let centre = measured_from.map(Coordinates::direction);
        let mut shortest_chord = f64::INFINITY;
        let page =
            self.found.matches.page_by(pager, centre, is_nearest_first, |indexed, score, chord| {
                shortest_chord = shortest_chord.min(chord);
                rank_of(indexed, score, chord)
            });
        let has_distance = centre.is_some() && shortest_chord.is_finite() && !self.is_inside_area;
        let nearest_km = has_distance.then(|| Direction::km_of_chord(shortest_chord));
        let mut page = self.found.mark(page);
        page.approximate |= page.total > 0 && nearest_km.unwrap_or(f64::MAX) > self.exact_within_km;
        PlacedPage { page, centre: self.centre, measured_from, nearest_km, problem: self.problem }
    }
}
