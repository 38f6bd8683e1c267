//! Finding tricks, by words or by a name that must be exact.

use std::{cmp::Reverse, collections::HashMap, sync::Arc};

use serde::Serialize;

use super::{
    facets,
    shelf::{Card, Indexed, Search, Shelf, by_score},
};
use crate::domain::{
    Candidate, Difficulty, Result, Sport, Vocabulary,
    page::{Page, Pager, Paging},
    records::{Edge, Trick},
    text::{name_key, near_misses, words},
};

impl Indexed for Trick {
    fn id(&self) -> &str {
        &self.id
    }

    fn card(&self) -> Card<'_> {
        let level = self.difficulty.map(Difficulty::name);
        let labels = self.category.as_deref().into_iter().chain(level).chain(["trick"]);
        let labels =
            labels.chain(self.difficulty.iter().flat_map(|it| it.other_names().first()).copied());
        let facets = self.sport.map(facets::sport).into_iter().chain(level.map(Into::into));
        // The easier first, then the shorter name, then the bigger sport.
        let standing = self.difficulty.map_or(4, |level| level as u16) << 12
            | (self.name.chars().count().min(255) as u16) << 4
            | self.sport.map_or(15, |sport| sport as u16);
        Card {
            name: &self.name,
            aliases: &self.aliases,
            labels: labels.chain(facets::sport_labels(self.sport.as_slice())).collect(),
            text: self.description.iter().map(String::as_str).collect(),
            numbers_in_names_only: true,
            facets: facets.collect(),
            standing,
            ..Card::default()
        }
    }
}

#[derive(Serialize)]
pub struct TrickSearch {
    pub text: Option<String>,
    pub sport: Option<Sport>,
    pub difficulty: Option<Difficulty>,
}

/// There are few tricks and every write looks them up, so they have maps beside the index.
pub struct Tricks {
    shelf: Shelf<Trick>,
    /// Easiest first, in an order that all replicas share.
    all: Vec<Arc<Trick>>,
    by_id: HashMap<String, Arc<Trick>>,
    by_name: HashMap<String, Vec<Arc<Trick>>>,
    /// From a trick's id to the tricks that have it as a prerequisite.
    dependents: HashMap<String, Vec<Arc<Trick>>>,
}

impl Tricks {
    pub(super) fn new(shelf: Shelf<Trick>) -> Self {
        let mut slots: Vec<_> = shelf.slots().collect();
        slots.sort_by_key(|slot| slot.tie);
        let all: Vec<_> = slots.into_iter().map(|slot| slot.record.clone()).collect();

        let mut by_name: HashMap<_, Vec<Arc<Trick>>> = HashMap::new();
        let mut dependents: HashMap<_, Vec<_>> = HashMap::new();
        let names = all.iter().map(|trick| (&trick.name, trick));
        let aliases = all.iter().flat_map(|trick| trick.aliases.iter().map(move |it| (it, trick)));
        for (name, trick) in names.chain(aliases) {
            let key = name_key(name);
            let holders = by_name.entry(key.clone()).or_default();
            // Within a sport, a name beats an alias, and the first of two duplicates stands for both.
            let hides = |holder: &Arc<Trick>| {
                is_same_sport(holder, trick)
                    && [&key, &name_key(&trick.name)].contains(&&name_key(&holder.name))
            };
            if !holders.iter().any(hides) {
                holders.push(trick.clone());
            }
        }
        for trick in &all {
            for edge in &trick.prerequisites {
                dependents.entry(edge.trick_id.clone()).or_default().push(trick.clone());
            }
        }
        let by_id = all.iter().map(|trick| (trick.id.clone(), trick.clone())).collect();
        Self { shelf, all, by_id, by_name, dependents }
    }

    pub(super) fn shelf(&self) -> &Shelf<Trick> {
        &self.shelf
    }

    pub fn all(&self) -> &[Arc<Trick>] {
        &self.all
    }

    pub fn largest_sport(&self) -> Option<Sport> {
        let count = |sport: &Sport| self.all.iter().filter(|it| it.sport == Some(*sport)).count();
        Sport::all().min_by_key(|sport| Reverse(count(sport)))
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Trick>> {
        self.by_id.get(id)
    }

    pub fn search(&self, wanted: &TrickSearch, paging: &Paging) -> Result<Page<Arc<Trick>>> {
        let facets = wanted.sport.map(facets::sport).into_iter();
        let facets = facets.chain(wanted.difficulty.map(|level| level.name().into())).collect();
        let search = Search { text: wanted.text.as_deref(), facets, among: None };
        self.shelf.page(&search, Pager::new(paging, wanted)?, |_, score| Some(by_score(score)))
    }

    /// The tricks that have this name or alias. Never a near miss.
    pub fn named(&self, name: &str, sport: Option<Sport>) -> Vec<&Arc<Trick>> {
        self.with_key(&name_key(name), sport).collect()
    }

    pub fn with_key<'a>(
        &'a self,
        key: &str,
        sport: Option<Sport>,
    ) -> impl Iterator<Item = &'a Arc<Trick>> + use<'a> {
        self.by_name.get(key).into_iter().flatten().filter(move |trick| fits(trick, sport))
    }

    /// By id, name, alias or slug.
    pub fn referred_to(&self, reference: &str, sport: Option<Sport>) -> Vec<&Arc<Trick>> {
        let mut found: Vec<_> = self.get(reference).into_iter().collect();
        if found.is_empty() {
            found = self.named(reference, sport);
        }
        if found.is_empty() {
            let has_slug = |trick: &&Arc<Trick>| trick.slug.as_deref() == Some(reference);
            found = self.all.iter().filter(has_slug).filter(|it| fits(it, sport)).collect();
        }
        found
    }

    /// What a name that is not in the catalogue may have been meant as.
    pub fn suggestions(&self, name: &str, sport: Option<Sport>) -> Result<Vec<Candidate>> {
        let search = TrickSearch { text: Some(name.into()), sport, difficulty: None };
        let found = self.search(&search, &Paging::default())?.results;
        let near = match found.as_slice() {
            [] => near_misses(name, self.all.iter().filter(|it| fits(it, sport)), |it| &it.name),
            found => found.iter().collect(),
        };
        Ok(near.into_iter().map(|trick| trick.candidate()).collect())
    }

    /// The tricks whose name is a slip of the finger away from `key`. Cheap enough for any write.
    pub fn one_typo_from(&self, key: &str, sport: Option<Sport>) -> Vec<Candidate> {
        let digits = |key: &str| key.chars().filter(char::is_ascii_digit).collect::<String>();
        let mut near: Vec<_> = (self.by_name.keys())
            .filter(|known| known.len().abs_diff(key.len()) <= 1 && known.get(..1) == key.get(..1))
            .filter(|known| strsim::osa_distance(known, key) == 1 && digits(known) == digits(key))
            .flat_map(|known| self.with_key(known, sport))
            .collect();
        near.sort_by_key(|trick| (trick.sport, &trick.id));
        near.dedup_by_key(|trick| &trick.id);
        near.into_iter().take(3).map(|trick| trick.candidate()).collect()
    }

    /// The other names of the tricks that `text` mentions. The embedding model knows no slang.
    pub fn synonyms_in(&self, text: &str) -> Vec<&str> {
        let words = words(text);
        let phrases = (1..=3).flat_map(|length| words.windows(length)).map(<[String]>::concat);
        let mut synonyms = Vec::new();
        for key in phrases {
            let names = self.with_key(&key, None).take(1).flat_map(|trick| trick.names().take(3));
            synonyms.extend(names.filter(|name| name_key(name) != key));
        }
        synonyms
    }

    /// The ends of `edges` that exist, are in the trick's sport, and are not the trick itself.
    pub fn follow<'a>(
        &'a self,
        trick: &'a Trick,
        edges: &'a [Edge],
    ) -> impl Iterator<Item = (&'a Arc<Trick>, &'a Edge)> {
        let ends = edges.iter().filter_map(|edge| Some((self.get(&edge.trick_id)?, edge)));
        ends.filter(move |(end, _)| end.id != trick.id && is_same_sport(end, trick))
    }

    /// The stated next steps, then whatever else builds on the trick.
    pub fn next_steps<'a>(&'a self, trick: &'a Trick) -> Vec<&'a Arc<Trick>> {
        let stated = self.follow(trick, &trick.next_steps).map(|(next, _)| next);
        let mut steps: Vec<&Arc<Trick>> = Vec::new();
        for next in stated.chain(self.dependents.get(&trick.id).into_iter().flatten()) {
            let is_new = next.id != trick.id && !steps.iter().any(|it| Arc::ptr_eq(it, next));
            if is_new && is_same_sport(next, trick) {
                steps.push(next);
            }
        }
        steps
    }
}

fn fits(trick: &Trick, sport: Option<Sport>) -> bool {
    sport.is_none() || trick.sport == sport
}

pub(super) fn is_same_sport(a: &Trick, b: &Trick) -> bool {
    a.sport == b.sport && (a.sport.is_some() || a.category == b.category)
}
