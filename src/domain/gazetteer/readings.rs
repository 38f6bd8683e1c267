//! Which places a text such as "Portland, ME" can mean, and which it most likely does.

use std::cmp::Reverse;

use rapidfuzz::distance::osa;

use super::{Area, KnownPlace, areas, towns};
use crate::domain::text::{place_key, place_words, words};

/// No name with its region and country is longer.
const MAX_WORDS: usize = 16;
/// A small town's own name is often a far city's nickname, so a nickname counts for less.
const OTHER_NAME_DISCOUNT: u64 = 20;
/// "ARE" is the code of the United Arab Emirates, and yet it means the small town of Åre.
const CODE_DISCOUNT: u64 = 10_000;
/// Americans write their states' codes all the time, so "CO" is Colorado and not Colombia.
const US_CODE_DISCOUNT: u64 = 500;
/// Nearly every word is one typo from some village, so only towns this large are guessed at.
const MIN_MISSPELLED_POPULATION: u32 = 50_000;
/// A place must outweigh a namesake this many times before the namesake is ruled out.
const DECISIVE_WEIGHT_RATIO: u64 = 10;

/// A place that a text can mean. Its weight is its population, less for a weaker kind of name.
struct WeightedPlace {
    place: KnownPlace,
    weight: u64,
}

/// The place that `text` most likely means.
pub fn find(text: &str) -> Option<KnownPlace> {
    readings(text).first().copied()
}

/// Every place that the whole of `text` names, most likely first. A name may be followed by its
/// region, its country or both, with or without commas.
pub fn readings(text: &str) -> Vec<KnownPlace> {
    ranked_places(text).into_iter().map(|reading| reading.place).collect()
}

/// The readings that someone might well have meant. A write may act only if there is just one.
pub fn likely_readings(text: &str) -> Vec<KnownPlace> {
    let ranked = ranked_places(text);
    let best_weight = ranked.first().map_or(0, |best| best.weight);
    let mut likely: Vec<KnownPlace> = Vec::new();
    for WeightedPlace { place, weight } in ranked {
        // No text could choose between namesakes in one region, so the larger stands for both.
        let is_repeat = likely.iter().any(|other| other.label() == place.label());
        if weight * DECISIVE_WEIGHT_RATIO >= best_weight && !is_repeat {
            likely.push(place);
        }
    }
    likely
}

fn ranked_places(text: &str) -> Vec<WeightedPlace> {
    let mut found = weighted_places(text);
    // We know no counties, so "Brighton, East Sussex, UK" is read without its middle.
    if found.is_empty()
        && let Some((name, rest)) = text.split_once(',')
        && let Some((_, country)) = rest.rsplit_once(',')
    {
        found = weighted_places(&format!("{name} {country}"));
    }
    found.sort_by_key(|reading| Reverse(reading.weight));
    found
}

/// The largest town whose name is one typo from `text`, and starts with the same two letters.
pub fn find_misspelled(text: &str) -> Option<KnownPlace> {
    let key = place_key(text);
    if !(5..30).contains(&key.chars().count()) {
        return None;
    }
    let start: String = key.chars().take(2).collect();
    let large_towns = towns::rows_from(&start)
        .filter_map(towns::TownRow::own_town)
        .filter(|town| town.population >= MIN_MISSPELLED_POPULATION);
    large_towns
        .take_while(|town| place_key(town.name).starts_with(&start))
        .filter(|town| osa::distance(place_key(town.name).chars(), key.chars()) <= 1)
        .max_by_key(|town| town.population)
}

fn weighted_places(text: &str) -> Vec<WeightedPlace> {
    let words = place_words(text);
    let mut found = Vec::new();
    if words.len() > MAX_WORDS {
        return found;
    }
    if ends_with_shortened_word(text, &words) {
        found = places_named(&words.concat());
        found.retain(|reading| reading.place.is_town);
        return found;
    }
    for name_length in 1..=words.len() {
        let (name, qualifier) = words.split_at(name_length);
        if qualifier.is_empty() {
            found.extend(places_named(&name.concat()));
            continue;
        }
        let allowed = areas_named_by(qualifier);
        if allowed.is_empty() {
            continue;
        }
        for WeightedPlace { place, weight } in places_named(&name.concat()) {
            // In "Salta, Salta" the first is the town, as a region is not inside itself.
            let is_inside =
                |area: &&Area| area.contains(place.area) && (place.is_town || *area != place.area);
            if allowed.iter().any(is_inside) {
                found.push(WeightedPlace { place, weight });
            }
        }
    }
    found
}

/// "Mount" has the key "mt", but it is not the code of Montana or of Malta.
fn ends_with_shortened_word(text: &str, place_words: &[String]) -> bool {
    let is_short = |last: &&String| matches!(last.as_str(), "mt" | "st" | "ste" | "ft");
    place_words.last().filter(is_short).is_some_and(|last| words(text).last() != Some(last))
}

/// The areas that these words name: a region, a country, or a region and then its country.
fn areas_named_by(words: &[String]) -> Vec<&'static Area> {
    let mut found = areas::with_key(&words.concat()).to_vec();
    for region_length in 1..words.len() {
        let (region, country) = words.split_at(region_length);
        let countries = areas::with_key(&country.concat());
        let regions = areas::with_key(&region.concat()).iter();
        found.extend(regions.filter(|region| countries.contains(&region.country())));
    }
    found
}

fn places_named(key: &str) -> Vec<WeightedPlace> {
    let mut found = Vec::new();
    for row in towns::rows_with_key(key) {
        if let Some(place) = row.own_town() {
            found.push(WeightedPlace { place, weight: u64::from(place.population) });
        } else if let Some(place) = row.aliased_town() {
            let weight = u64::from(place.population) / OTHER_NAME_DISCOUNT;
            found.push(WeightedPlace { place, weight });
        }
    }
    for area in areas::with_key(key) {
        let place = area.as_place();
        let is_code = area.short_codes().any(|code| code.eq_ignore_ascii_case(key));
        let weight = if found.iter().any(|town| gives_its_name_to(&town.place, &place)) {
            0
        } else if is_code && area.code.starts_with("US.") {
            u64::from(place.population) / US_CODE_DISCOUNT
        } else if is_code {
            u64::from(place.population) / CODE_DISCOUNT
        } else {
            u64::from(place.population)
        };
        found.push(WeightedPlace { place, weight });
    }
    found
}

/// Whether a region is named after this town, as Lisbon's is. The name then means the town.
fn gives_its_name_to(town: &KnownPlace, region: &KnownPlace) -> bool {
    let is_there = town.area == region.area || town.coordinates.km_to(region.coordinates) < 150.0;
    town.is_town && region.area.is_region() && is_there && town.population > region.population / 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_we_shorten_is_no_areas_code() {
        let areas_in = |text| readings(text).iter().filter(|place| !place.is_town).count();
        assert_eq!([areas_in("mount"), areas_in("Saint")], [0, 0]);
        assert!(areas_in("MT") > 0);
        assert!(find("Butte MT").is_some() && find("Butte Mount").is_none());
        assert_eq!(find("Rocky Mount").unwrap().name, "Rocky Mount");
    }
}
