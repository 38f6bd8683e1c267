//! Finds tricks by words, sport and difficulty.

use std::borrow::Cow;

use serde::Serialize;

use super::{TrickCatalog, fits_sport};
use crate::{
    catalog::{
        facets,
        index::{Filter, Indexed, IndexedFields, Standing},
        query::{Found, SearchText, WordFields},
    },
    domain::{
        Candidate, Difficulty, Result, Sport, Vocabulary,
        page::{Page, Pager, Paging},
        records::Trick,
        text::near_misses,
    },
    embedding::Embedder,
};

const MAX_SUGGESTIONS: usize = 5;

impl Indexed for Trick {
    const NUMBERS_ARE_SPINS: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        let mut labels: Vec<Cow<str>> = vec!["trick".into()];
        labels.extend(self.category.as_deref().map(Cow::from));
        labels.extend(self.difficulty.map(|level| level.name().into()));
        labels.extend(facets::sport_labels(self.sport.as_slice()));
        IndexedFields {
            name: &self.name,
            aliases: &self.aliases,
            labels,
            description: self.description.as_deref(),
            facets: facets_of(self.sport, self.difficulty).collect(),
            ..IndexedFields::default()
        }
    }

    /// The easier comes first, then the shorter name, then the bigger sport.
    fn standing(&self) -> Standing {
        [
            self.difficulty.map_or(u8::MAX, |level| level as u8),
            u8::try_from(self.name.chars().count()).unwrap_or(u8::MAX),
            self.sport.map_or(u8::MAX, |sport| sport as u8),
            0,
        ]
    }

    fn meaning_text(&self) -> Option<String> {
        let sport = self.category.as_deref().unwrap_or_default();
        let description = self.description.as_deref().unwrap_or_default();
        Some(format!("{} ({sport}). {description}", self.name))
    }
}

fn facets_of(sport: Option<Sport>, difficulty: Option<Difficulty>) -> impl Iterator<Item = String> {
    let difficulty = difficulty.map(|level| format!("difficulty:{}", level.name()));
    sport.map(facets::sport).into_iter().chain(difficulty)
}

#[derive(Serialize)]
pub struct TrickSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub difficulty: Option<Difficulty>,
}

impl TrickCatalog {
    pub async fn search(
        &self,
        search: &TrickSearch,
        paging: &Paging,
        embedder: &Embedder,
    ) -> Result<Page<&Trick>> {
        let pager = Pager::new(paging, search)?;
        let filter = Filter::with_facets(facets_of(search.sport, search.difficulty));
        let query = search.text.as_deref();
        let text = SearchText::parse_for(&self.index, query, |_| false);
        let mut found = self.index.find(&text, &filter);
        found.approximate |= self.is_name_of_missing_trick(&text, &found, &filter);
        let query = query.unwrap_or_default();
        Ok(self
            .index
            .page_or_fall_back_on_meaning(found, query, &text, &filter, pager, embedder)
            .await)
    }

    /// "Switch hardflip" is made of words from names, so it is a name and not a description. If a
    /// trick matches only because its description has one of the words, it is not that trick.
    fn is_name_of_missing_trick(
        &self,
        text: &SearchText,
        found: &Found<Trick>,
        filter: &Filter<Trick>,
    ) -> bool {
        if found.is_empty() || found.approximate || found.names_a_record() {
            return false;
        }
        let mut name = text.filtered(|_, word| word.is_specific());
        name.fields = WordFields::NotInDescriptions;
        let is_in_some_name = |position| {
            self.index.has_match(&name.filtered(|other, _| other == position), &Filter::default())
        };
        !self.index.has_match(&name, filter) && (0..name.words.len()).all(is_in_some_name)
    }

    /// What a name that is not in the catalogue may have been meant as.
    pub fn suggestions(&self, name: &str, sport: Option<Sport>) -> Vec<Candidate> {
        let filter = Filter::with_facets(facets_of(sport, None));
        let found = self.index.find(&SearchText::parse(name), &filter);
        let mut tricks = found.matches.first(MAX_SUGGESTIONS);
        if tricks.is_empty() {
            let in_sport = self.all.iter().filter(|trick| fits_sport(trick, sport));
            tricks = near_misses(name, in_sport.map(|trick| &**trick), |trick| &trick.name);
        }
        tricks.into_iter().map(Trick::candidate).collect()
    }
}
