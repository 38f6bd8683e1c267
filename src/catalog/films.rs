//! Finds films by words, or by a trick that they show.

use std::borrow::Cow;

use serde::Serialize;

use super::{
    facets,
    index::{Filter, Indexed, IndexedFields, SearchIndex, Standing},
    query::{Found, LEXICON, SearchText},
};
use crate::{
    domain::{
        Result, Sport,
        page::{Page, Pager, Paging, Rank},
        records::Film,
        text::words,
    },
    embedding::Embedder,
};

/// Each name costs a pass over the text of every film.
const MAX_TRICK_NAMES: usize = 24;

/// A film, with its text prepared for finding the names of tricks in it.
pub struct SearchableFilm {
    pub film: Film,
    /// The title, then each tag, then each sentence of the description.
    passages: Vec<JoinedWords>,
}

/// A part of a film's record. A trick's name in an earlier part is better evidence.
#[derive(Clone, Copy)]
pub enum FilmPart {
    Title,
    Tag,
    Description,
}

/// A film, and the passage of its record that names a trick.
pub struct TrickInFilm<'a> {
    pub film: &'a Film,
    pub part: FilmPart,
    pub passage: &'a str,
}

/// The words of a text run together, so that "kick flip" and "kickflip" are found alike.
struct JoinedWords {
    letters: String,
    /// The offsets in `letters` at which a word starts or ends, in order.
    boundaries: Vec<usize>,
}

impl JoinedWords {
    fn new(text: &str) -> Self {
        let mut joined = Self { letters: String::new(), boundaries: vec![0] };
        for word in words(text) {
            // Numbers stay apart, or "5-0" would spell "50".
            if word.starts_with(char::is_numeric) && joined.letters.ends_with(char::is_numeric) {
                joined.letters.push('-');
                joined.boundaries.push(joined.letters.len());
            }
            joined.letters.push_str(&word);
            joined.boundaries.push(joined.letters.len());
        }
        joined
    }

    /// Whether some run of whole words spells `name`.
    fn contains(&self, name: &str) -> bool {
        let is_boundary = |offset| self.boundaries.binary_search(&offset).is_ok();
        let mut starts = self.letters.match_indices(name).map(|(start, _)| start);
        starts.any(|start| is_boundary(start) && is_boundary(start + name.len()))
    }
}

impl SearchableFilm {
    pub(super) fn new(film: Film) -> Self {
        let passages = passages_of(&film).map(|(_, passage)| JoinedWords::new(passage)).collect();
        Self { film, passages }
    }

    /// The first passage that has one of `names`, which are words run together.
    fn find_any(&self, names: &[String]) -> Option<TrickInFilm<'_>> {
        // `contains` on a string is much the quicker, and nearly always says no.
        let has_name = |passage: &JoinedWords| {
            names.iter().any(|name| passage.letters.contains(name) && passage.contains(name))
        };
        let position = self.passages.iter().position(has_name)?;
        let (part, passage) = passages_of(&self.film).nth(position)?;
        Some(TrickInFilm { film: &self.film, part, passage })
    }
}

fn passages_of(film: &Film) -> impl Iterator<Item = (FilmPart, &str)> {
    let tags = film.tags.iter().map(|tag| (FilmPart::Tag, tag.as_str()));
    let sentences = film.description.iter().flat_map(|text| text.split_inclusive(". "));
    let sentences = sentences.map(|sentence| (FilmPart::Description, sentence.trim()));
    [(FilmPart::Title, film.title.as_str())].into_iter().chain(tags).chain(sentences)
}

impl Indexed for SearchableFilm {
    fn id(&self) -> &str {
        &self.film.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        let film = &self.film;
        let credits = film.riders.iter().chain(&film.produced_by).chain(&film.tags);
        let mut labels: Vec<Cow<str>> = credits.map(Cow::from).collect();
        labels.extend(facets::sport_labels(&film.sports));
        labels.push("film video".into());
        if let Some(year) = film.release_year {
            // A film of 1996 is found by "1996", by "1990s" and by "90s".
            let decade = year / 10 * 10;
            labels.push(format!("{year} {decade} {:02}", decade % 100).into());
        }

        let mut facets: Vec<_> = film.sports.iter().copied().map(facets::sport).collect();
        facets.extend(film.release_year.map(year_facet));
        let description = film.description.as_deref();
        IndexedFields { name: &film.title, labels, description, facets, ..IndexedFields::default() }
    }

    fn standing(&self) -> Standing {
        facets::newest_first(self.film.release_year)
    }

    fn meaning_text(&self) -> Option<String> {
        let Film { title, description, sports, .. } = &self.film;
        let sports: Vec<_> = facets::sport_labels(sports).collect();
        let description = description.as_deref().unwrap_or_default();
        Some(format!("{title}, a {} film. {description}", sports.join(" ")))
    }
}

fn year_facet(year: i32) -> String {
    format!("year:{year}")
}

#[derive(Serialize)]
pub struct FilmSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub year: Option<i32>,
}

impl SearchIndex<SearchableFilm> {
    pub async fn search(
        &self,
        search: &FilmSearch,
        paging: &Paging,
        embedder: &Embedder,
    ) -> Result<Page<&SearchableFilm>> {
        let pager = Pager::new(paging, search)?;
        let facets = [search.sport.map(facets::sport), search.year.map(year_facet)];
        let filter = Filter::with_facets(facets.into_iter().flatten());
        let query = search.text.as_deref();
        let text = SearchText::parse_for(self, query, |_| false);
        let mut found = self.find(&text, &filter);
        found.approximate |= self.may_be_another_title(&text, &found);
        let query = query.unwrap_or_default();
        Ok(self.page_or_fall_back_on_meaning(found, query, &text, &filter, pager, embedder).await)
    }

    /// A sequel's title is often the first film's and one more word. "Really Sorry" is not "Sorry"
    /// with noise, nor is "Endless Summer 2" the film whose description has "two surfers".
    fn may_be_another_title(&self, text: &SearchText, found: &Found<SearchableFilm>) -> bool {
        let asks_for_film = text.words.iter().any(|word| LEXICON.is_film_word(&word.word));
        let has_word_beside_title = found.names_a_record() && !found.ignored_words.is_empty();
        (has_word_beside_title && !asks_for_film)
            || self.has_number_only_in_description(text, found)
    }

    /// The films that have one of `names` as whole words. If both the film and the caller name
    /// sports, they must have one in common.
    pub fn naming_trick(
        &self,
        names: &[&str],
        sports: &[Sport],
        paging: &Paging,
    ) -> Result<Page<TrickInFilm<'_>>> {
        let mut joined_names: Vec<String> = Vec::new();
        for JoinedWords { letters, .. } in names.iter().map(|name| JoinedWords::new(name)) {
            if !letters.is_empty() && !joined_names.contains(&letters) {
                joined_names.push(letters);
            }
        }
        joined_names.truncate(MAX_TRICK_NAMES);

        let mut pager = Pager::new(paging, &(&joined_names, sports))?;
        for indexed in self.records() {
            let film_sports = &indexed.record.film.sports;
            let is_unknown = sports.is_empty() || film_sports.is_empty();
            let sports_fit = is_unknown || film_sports.iter().any(|sport| sports.contains(sport));
            if sports_fit && let Some(found) = indexed.record.find_any(&joined_names) {
                pager.offer(Rank { order: found.part as u64, ..indexed.rank(0) }, found);
            }
        }
        Ok(pager.finish())
    }
}
