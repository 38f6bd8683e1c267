//! Finding spots by words, place and distance.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use serde::Serialize;

use super::{
    Area, Snapshot, facets,
    matching::WHOLE_ALIAS_SCORE,
    shelf::{Card, Indexed, Search, by_score},
    terms,
};
use crate::domain::{
    Coordinates, Direction, Failure, Result, Sport,
    page::{Page, Pager, Paging},
    records::{Spot, SpotTrick},
    text::{is_filler, name_key},
};

/// Words for a kind of place. A name or a search made only of these names no place in particular.
const KINDS_OF_PLACE: &str = "area bike bmx bowl diy ledge park plaza pumptrack rail ramp resort \
    skate skatepark ski snowpark spot street surf unnamed";

fn is_generic(text: &str) -> bool {
    static KINDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KINDS_OF_PLACE.split(' ').collect());
    terms::split(text).iter().all(|word| KINDS.contains(&*word.term) || is_filler(&word.written))
}

fn is_same_place(a: &Spot, b: &Spot) -> bool {
    let points = a.place.coordinates.zip(b.place.coordinates);
    let is_near = points.is_some_and(|(a, b)| a.km_to(b) < 0.5);
    a.id == b.id || (is_near && name_key(&a.name) == name_key(&b.name))
}

impl Indexed for Spot {
    fn id(&self) -> &str {
        &self.id
    }

    fn card(&self) -> Card<'_> {
        let kinds =
            self.tags.iter().chain(&self.category).chain(&self.park_type).map(String::as_str);
        let labels = kinds.chain(facets::place_labels(&self.place)).chain(["spot"]);
        let sports = self.sports.iter().copied();
        // Real names first, then the better rated, the described, and the shorter.
        let standing = u16::from(is_generic(&self.name)) << 15
            | (50 - (self.rating.unwrap_or(0.0) * 10.0) as u16) << 9
            | u16::from(self.description.is_none()) << 8
            | self.name.chars().count().min(255) as u16;
        Card {
            name: &self.name,
            labels: labels.chain(facets::sport_labels(&self.sports)).collect(),
            text: self.description.iter().map(String::as_str).collect(),
            facets: sports.map(facets::sport).chain(facets::place(&self.place)).collect(),
            standing,
            direction: self.place.coordinates.map(Coordinates::direction),
            ..Card::default()
        }
    }
}

impl Indexed for SpotTrick {
    fn id(&self) -> &str {
        &self.id
    }

    fn card(&self) -> Card<'_> {
        // Newest first, and those with no year last.
        let standing = (3000 - self.year.unwrap_or(0).clamp(0, 3000)) as u16;
        Card { facets: vec![self.spot_id.clone()], standing, ..Card::default() }
    }
}

#[derive(Default, Serialize)]
pub struct SpotSearch {
    pub text: Option<String>,
    pub area: Area,
    pub sport: Option<Sport>,
    pub near: Option<Coordinates>,
    pub radius_km: Option<f64>,
    /// Left out of the cursor, which must outlive the saving of another spot.
    #[serde(skip)]
    pub among: Option<Vec<String>>,
}

impl Snapshot {
    pub fn search_spots(&self, wanted: &SpotSearch, paging: &Paging) -> Result<Page<Arc<Spot>>> {
        let search = Search {
            text: wanted.text.as_deref(),
            facets: wanted.area.facets().chain(wanted.sport.map(facets::sport)).collect(),
            among: wanted.among.as_deref(),
        };
        let pager = Pager::new(paging, wanted)?;
        let Some(origin) = wanted.near.map(Coordinates::direction) else {
            return self.spots.page(&search, pager, |_, score| Some(by_score(score)));
        };
        let reach = wanted.radius_km.map_or(f64::INFINITY, Direction::chord_of_km);
        // A far spot that is called just "skatepark" must not beat a near one with a real name.
        let names_a_spot = search.text.is_some_and(|text| !is_generic(text));
        self.spots.page(&search, pager, |slot, score| {
            let chord = slot.direction.map_or(f64::INFINITY, |it| it.chord_to(origin));
            let is_the_spot = names_a_spot && score >= WHOLE_ALIAS_SCORE;
            // The bits of a float that is not negative sort as it does.
            (chord <= reach).then(|| u64::from(!is_the_spot) << 63 | chord.to_bits())
        })
    }

    pub fn spot(&self, id: &str) -> Result<Arc<Spot>> {
        match self.spots.get(id)? {
            Some(spot) => Ok(spot.clone()),
            None => Err(Failure::not_found(
                "No spot has that id. Take the id from search_spots.",
                self.spots_like(id)?.iter().take(5).map(|spot| spot.candidate()).collect(),
            )),
        }
    }

    /// By id, by its whole name, or by words that fit only it. With it come the ids of all the
    /// records of that place, as two data sets may each have one.
    pub fn spot_named(&self, name: &str) -> Result<(Arc<Spot>, Vec<String>)> {
        let mut spots: Vec<_> = self.spots.get(name)?.into_iter().cloned().collect();
        if spots.is_empty() {
            spots = self.spots.named(name)?.into_iter().cloned().collect();
        }
        if spots.is_empty() {
            spots = self.spots_like(name)?;
        }
        // Among namesakes, the one with a history is the one that is asked about.
        let has_history = |spot: &&Arc<Spot>| {
            self.spot_tricks.with_facet(&spot.id).is_ok_and(|it| !it.is_empty())
        };
        let storied: Vec<_> = spots.iter().take(50).filter(has_history).cloned().collect();
        let with_twins = |spot: &Arc<Spot>| {
            let twins = spots.iter().filter(|other| is_same_place(spot, other));
            (spot.clone(), twins.map(|twin| twin.id.clone()).collect())
        };
        match (spots.as_slice(), storied.as_slice()) {
            (_, [spot]) => Ok(with_twins(spot)),
            ([spot, ..], []) if spots.iter().all(|other| is_same_place(spot, other)) => {
                Ok(with_twins(spot))
            }
            ([], _) => Err(Failure::not_found("No spot has that name. Try search_spots.", vec![])),
            (all, []) | (_, all) => Err(Failure::ambiguous(
                "Several spots fit that name. Pass the id of one as spot_name.",
                all.iter().take(10).map(|spot| spot.candidate()).collect(),
            )),
        }
    }

    /// Newest first.
    pub fn history_of(&self, spot: &Spot, paging: &Paging) -> Result<Page<Arc<SpotTrick>>> {
        let search = Search { facets: vec![spot.id.clone()], ..Search::default() };
        self.spot_tricks.page(&search, Pager::new(paging, &spot.id)?, |_, _| Some(0))
    }

    fn spots_like(&self, text: &str) -> Result<Vec<Arc<Spot>>> {
        let search = SpotSearch { text: Some(text.into()), ..SpotSearch::default() };
        Ok(self.search_spots(&search, &Paging { limit: Some(50), cursor: None })?.results)
    }
}
