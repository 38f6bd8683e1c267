//! Finds spots by words, place and distance, or by a name that must mean one spot.

use std::{borrow::Cow, sync::Arc};

use serde::Serialize;

use super::{
    facets,
    index::{Filter, IndexField, Indexed, IndexedFields, SearchIndex, Standing},
    places::{self, PlaceArguments, PlaceSearch, PlacedPage},
    query::{self, NAMED_SCORE, SearchText},
    twins::SpotTwins,
};
use crate::domain::{
    Coordinates, Direction, Failure, Result, Sport,
    page::{Page, Pager, Paging, Rank},
    records::{Spot, SpotTrick},
    text::{title_key, trick_key},
};

/// Namesakes that are closer than this are two records of one place.
const SAME_PLACE_KM: f64 = 0.5;
/// A name that fits more spots than this is ambiguous, whichever they are.
const MAX_NAMESAKES: usize = 50;
const MAX_CANDIDATES: usize = 10;

/// The spots, and the tricks that are known to have been done at them.
#[derive(Default)]
pub struct SpotCatalog {
    pub(super) index: SearchIndex<Spot>,
    pub(super) history: SearchIndex<SpotTrick>,
    pub(super) twins: Arc<SpotTwins>,
}

impl Indexed for Spot {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        let stated = self.tags.iter().chain(&self.category).chain(&self.park_type);
        let mut labels: Vec<Cow<str>> = stated.map(Cow::from).collect();
        labels.extend(facets::sport_labels(&self.sports));
        labels.extend(kinds_of(self).map(Cow::Borrowed));
        if self.sports.is_empty() {
            // Only its name can say what such a spot is.
            labels.push(self.name.as_str().into());
        }

        let mut facets = places::place_facets(&self.place);
        facets.extend(self.sports.iter().copied().map(facets::sport));
        IndexedFields {
            name: &self.name,
            aliases: &self.aliases,
            labels,
            places: places::place_names(&self.place),
            description: self.description.as_deref(),
            facets,
        }
    }

    /// A real name comes first, then the better rated, the described, and the shorter name.
    fn standing(&self) -> Standing {
        let has_real_name = self.description.is_some() || query::is_specific(&self.name);
        let tenths_below_best = 50.0 - self.rating.unwrap_or(0.0) * 10.0;
        [
            u8::from(!has_real_name),
            tenths_below_best as u8,
            u8::from(self.description.is_none()),
            u8::try_from(self.name.chars().count()).unwrap_or(u8::MAX),
        ]
    }

    fn direction(&self) -> Option<Direction> {
        places::point_of(&self.place).map(Coordinates::direction)
    }
}

/// What riders call a spot of this category and these sports.
fn kinds_of(spot: &Spot) -> impl Iterator<Item = &str> {
    let is_for = |sports: &[Sport]| spot.sports.iter().any(|sport| sports.contains(sport));
    let category = spot.category.as_deref();
    let is_built = matches!(category, None | Some("park" | "indoor" | "diy"));
    let is_skatepark = is_for(&[Sport::Skateboarding, Sport::Scooter, Sport::Rollerblading]);
    let is_bike_park =
        is_for(&[Sport::Mtb, Sport::Bmx]) && (is_built || category == Some("resort"));
    let is_resort = is_for(&[Sport::Skiing, Sport::Snowboarding]) && category.is_none();
    let kinds = [
        Some("spot"),
        (is_built && is_skatepark).then_some("skatepark"),
        is_bike_park.then_some("bikepark"),
        is_resort.then_some("resort"),
    ];
    kinds.into_iter().flatten()
}

impl Indexed for SpotTrick {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        IndexedFields { facets: vec![self.spot_id.clone()], ..IndexedFields::default() }
    }

    fn standing(&self) -> Standing {
        facets::newest_first(self.year)
    }
}

#[derive(Default, Serialize)]
pub struct SpotSearch {
    pub text: Option<String>,
    pub place: PlaceArguments,
    pub sport: Option<Sport>,
    /// Only the spots with these ids. A cursor leaves them out, so that it outlives saving a spot.
    #[serde(skip)]
    pub among: Option<Vec<String>>,
}

/// The one spot that a name means.
pub struct NamedSpot<'a> {
    pub spot: &'a Spot,
    /// The ids of all the records of that place, since two data sets may each have one.
    pub ids: Vec<String>,
}

impl SpotCatalog {
    /// For one rider's search, which finds their own spots too.
    pub fn including(&self, own_spots: Vec<Spot>) -> Self {
        let index = self.index.including(own_spots);
        Self { index, history: self.history.clone(), twins: self.twins.clone() }
    }

    /// With a place, the nearest come first, after any spot that the query names.
    pub fn search(&self, search: &SpotSearch, paging: &Paging) -> Result<PlacedPage<&Spot>> {
        let pager = Pager::new(paging, search)?;
        let mut filter = Filter::with_facets(search.sport.map(facets::sport));
        filter.facets.extend(search.place.area.facets());
        let shown_ids =
            |ids: &Vec<String>| ids.iter().map(|id| self.twins.shown_id(id).into()).collect();
        let among: Option<Vec<String>> = search.among.as_ref().map(shown_ids);
        filter.ids = among.as_deref();

        let spots = &self.index;
        let place_search =
            PlaceSearch { index: spots, spots, filter: &filter, arguments: &search.place };
        let matches = place_search.run(search.text.as_deref());
        if !matches.is_by_distance {
            return Ok(matches.page_by_score(pager));
        }
        // A far spot that is called just "bowl" must not beat a near one with a real name.
        let may_name_a_spot = search.text.as_deref().is_some_and(query::is_specific);
        let is_nearest_first = true;
        Ok(matches.page_by(pager, is_nearest_first, |indexed, score, chord| {
            let is_named = may_name_a_spot && score >= NAMED_SCORE;
            // The bits of a float that is not negative sort as the float does.
            Rank { tier: u32::from(!is_named), order: chord.to_bits(), ..indexed.rank(0) }
        }))
    }

    pub fn get(&self, id: &str) -> Option<&Spot> {
        self.index.get(self.twins.shown_id(id)).map(Arc::as_ref)
    }

    /// Every id that a spot may be stored under. A starter spot and its imported twin have two.
    pub fn all_ids(&self, id: &str) -> Vec<String> {
        self.twins.all_ids(id)
    }

    pub fn with_id(&self, id: &str) -> Result<&Arc<Spot>> {
        self.index.get(self.twins.shown_id(id)).ok_or_else(|| {
            let candidates = self.with_words(id).into_iter().take(5).map(Spot::candidate);
            let message = "No spot has that id. Take the id from search_spots.";
            Failure::not_found(message, candidates.collect())
        })
    }

    /// The spots that have this id, or else this whole name, or else this alias. It never guesses,
    /// so a write may rely on it.
    pub fn named(&self, name: &str) -> Vec<&Spot> {
        if let Some(spot) = self.get(name) {
            return vec![spot];
        }
        // The index spells out slang in every name, which suits a search but not an exact look-up.
        let (indexed_key, key) = (trick_key(name), title_key(name));
        let mut spots = self.index.with_term(IndexField::WholeName, &indexed_key, MAX_NAMESAKES);
        spots.retain(|spot| title_key(&spot.name) == key);
        if spots.is_empty() {
            spots = self.index.with_term(IndexField::WholeAlias, &indexed_key, MAX_NAMESAKES);
        }
        spots.into_iter().map(Arc::as_ref).collect()
    }

    /// The spot with this id or name, or else the only one that these words fit. It forgives typos,
    /// so it is for reads only.
    pub fn resolve(&self, name: &str) -> Result<NamedSpot<'_>> {
        let mut spots = self.named(name);
        if spots.is_empty() {
            spots = self.with_words(name);
        }
        let Some(&first) = spots.first() else {
            return Err(Failure::not_found("No spot has that name. Try search_spots.", Vec::new()));
        };

        // Among namesakes, the one with a history is the one that people ask about.
        let with_history: Vec<&Spot> =
            spots.iter().copied().filter(|it| self.has_history(it)).collect();
        let spot = match with_history.as_slice() {
            [only] => *only,
            [] if spots.iter().all(|other| is_same_place(first, other)) => first,
            _ => {
                let fitting = if with_history.is_empty() { spots } else { with_history };
                let candidates = fitting.into_iter().take(MAX_CANDIDATES).map(Spot::candidate);
                let message = "Several spots fit that name. Pass the id of one as spot_name.";
                return Err(Failure::ambiguous(message, candidates.collect()));
            }
        };
        let mut ids = self.all_ids(&spot.id);
        for namesake in self.named(&spot.name) {
            if namesake.id != spot.id && is_same_place(spot, namesake) {
                ids.push(namesake.id.clone());
            }
        }
        Ok(NamedSpot { spot, ids })
    }

    /// The tricks that are known to have been done at a spot, newest first.
    pub fn history_of(&self, spot: &Spot, paging: &Paging) -> Result<Page<&SpotTrick>> {
        let filter = Filter { facets: vec![self.all_ids(&spot.id)], ..Filter::default() };
        let found = self.history.find(&SearchText::default(), &filter);
        Ok(found.page_by_score(Pager::new(paging, &spot.id)?))
    }

    fn has_history(&self, spot: &Spot) -> bool {
        let has_entries =
            |id: &String| !self.history.with_term(IndexField::Facet, id, 1).is_empty();
        self.all_ids(&spot.id).iter().any(has_entries)
    }

    /// The spots that have all these words, allowing for typos.
    pub fn with_words(&self, words: &str) -> Vec<&Spot> {
        let (text, filter) = (SearchText::parse(words), Filter::default());
        let mut found = self.index.find_exactly(&text, &filter);
        if found.is_empty() || found.approximate {
            found = self.index.find_with_typos(&text, &filter);
        }
        found.matches.first(MAX_NAMESAKES)
    }
}

pub fn is_same_place(a: &Spot, b: &Spot) -> bool {
    let points = a.place.coordinates.zip(b.place.coordinates);
    let is_near = points.is_some_and(|(a, b)| a.km_to(b) < SAME_PLACE_KM);
    a.id == b.id || (is_near && title_key(&a.name) == title_key(&b.name))
}
