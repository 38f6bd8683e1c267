//! Finding films, by words or by a trick that they show.

use std::sync::Arc;

use serde::Serialize;

use super::{
    Snapshot, facets,
    shelf::{Card, Indexed, Search, by_score},
};
use crate::domain::{
    Result, Sport,
    page::{Page, Pager, Paging},
    records::Film,
    text::{name_key, words},
};

impl Indexed for Film {
    fn id(&self) -> &str {
        &self.id
    }

    fn card(&self) -> Card<'_> {
        let credits =
            self.riders.iter().chain(&self.produced_by).chain(&self.tags).map(String::as_str);
        let sports = self.sports.iter().copied().map(facets::sport);
        Card {
            name: &self.title,
            labels: credits
                .chain(facets::sport_labels(&self.sports))
                .chain(["film", "video"])
                .collect(),
            text: self.description.iter().map(String::as_str).collect(),
            facets: sports.chain(self.release_year.map(|year| year.to_string())).collect(),
            // Newest first.
            standing: (3000 - self.release_year.unwrap_or(0).clamp(0, 3000)) as u16,
            ..Card::default()
        }
    }
}

#[derive(Serialize)]
pub struct FilmSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub year: Option<i32>,
}

impl Snapshot {
    pub fn search_films(&self, wanted: &FilmSearch, paging: &Paging) -> Result<Page<Arc<Film>>> {
        let facets = wanted.sport.map(facets::sport).into_iter();
        let facets = facets.chain(wanted.year.map(|year| year.to_string())).collect();
        let search = Search { text: wanted.text.as_deref(), facets, among: None };
        self.films.page(&search, Pager::new(paging, wanted)?, |_, score| Some(by_score(score)))
    }

    /// Films of any of `sports` that hold one of `names` as whole words, and where they do.
    pub fn films_naming(
        &self,
        names: &[&str],
        sports: &[Sport],
        paging: &Paging,
    ) -> Result<Page<(Arc<Film>, String)>> {
        let keys: Vec<_> = names.iter().map(|name| name_key(name)).collect();
        let mut pager = Pager::new(paging, &(&keys, sports))?;
        for slot in self.films.slots() {
            let film = &slot.record;
            let unsure = sports.is_empty() || film.sports.is_empty();
            if !unsure && !film.sports.iter().any(|sport| sports.contains(sport)) {
                continue;
            }
            let sentences = film.description.iter().flat_map(|text| text.split_inclusive(". "));
            let mut places = std::iter::once((0, "title", film.title.as_str()))
                .chain(film.tags.iter().map(|tag| (1, "tag", tag.as_str())))
                .chain(sentences.map(|sentence| (2, "description", sentence.trim())));
            if let Some((order, field, text)) = places.find(|place| holds_any(place.2, &keys)) {
                pager.offer((order, slot.tie), (film.clone(), format!("{field}: {text}")));
            }
        }
        Ok(pager.finish())
    }
}

/// Whether some run of whole words spells one of `keys`.
fn holds_any(text: &str, keys: &[String]) -> bool {
    let words = words(text);
    let spells = |start: usize, key: &String| {
        let mut rests = words.iter().skip(start).scan(key.as_str(), |rest, word| {
            *rest = rest.strip_prefix(word.as_str())?;
            Some(*rest)
        });
        rests.any(str::is_empty)
    };
    (0..words.len()).any(|start| keys.iter().any(|key| spells(start, key)))
}
