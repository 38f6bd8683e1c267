//! Records of one kind, with a tantivy index over them that is updated in place.

use std::sync::Arc;

use tantivy::{
    Index, ReloadPolicy, Searcher, TantivyDocument, Term,
    columnar::Column,
    indexer::IndexWriterOptions,
    query::{AllQuery, BooleanQuery, ConstScoreQuery, EnableScoring, Query, TermSetQuery},
    schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use super::{
    matching::{self, ALIAS, FACET, ID, LABEL, NAME, Strictness, TEXT, WHOLE_ALIAS, WHOLE_NAME},
    terms,
};
use crate::domain::{
    Digest, Direction, Failure, Result,
    page::{Page, Pager},
    text::name_key,
};

const SLOT: Field = Field::from_field_id(8);
/// With a fixed buffer, a large catalogue loads as many segments, which then have to be merged.
const BUFFER_PER_RECORD: usize = 512;
/// Tantivy takes no less.
const LEAST_BUFFER: usize = 15_000_000;
const MOST_BUFFER: usize = 1 << 30;

pub trait Indexed: Send + Sync + 'static {
    fn id(&self) -> &str;
    fn card(&self) -> Card<'_>;
}

/// What is indexed of a record.
#[derive(Default)]
pub struct Card<'a> {
    pub name: &'a str,
    pub aliases: &'a [String],
    pub labels: Vec<&'a str>,
    pub text: Vec<&'a str>,
    /// Whether a number counts only in a name. A 180's description may well mention a 360.
    pub numbers_in_names_only: bool,
    /// Exact values to filter by.
    pub facets: Vec<String>,
    /// The order among records that rank alike. Lower comes first.
    pub standing: u16,
    pub direction: Option<Direction>,
}

/// Holds what ranking needs, so that ranking thousands of matches reads no record.
pub struct Slot<R> {
    pub record: Arc<R>,
    pub direction: Option<Direction>,
    /// The standing, then a hash of the id.
    pub tie: u64,
}

impl<R> Clone for Slot<R> {
    fn clone(&self) -> Self {
        Self { record: self.record.clone(), ..*self }
    }
}

#[derive(Default)]
pub struct Search<'a> {
    pub text: Option<&'a str>,
    /// All must hold.
    pub facets: Vec<String>,
    pub among: Option<&'a [String]>,
}

pub struct Shelf<R>(Arc<Contents<R>>);

struct Contents<R> {
    searcher: Searcher,
    /// For each segment, the slot of each of its documents.
    slot_columns: Vec<Column<u64>>,
    slots: Vec<Option<Slot<R>>>,
}

impl<R: Indexed> Shelf<R> {
    pub fn new() -> Result<Self> {
        let terms = TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false);
        let terms = terms.set_index_option(IndexRecordOption::Basic);
        let mut schema = Schema::builder();
        for name in ["name", "alias", "label", "text", "whole_name", "whole_alias", "facet", "id"] {
            schema.add_text_field(name, TextOptions::default().set_indexing_options(terms.clone()));
        }
        schema.add_u64_field("slot", FAST);
        Self::over(&Index::create_in_ram(schema.build()), Vec::new()).map_err(Failure::internal)
    }

    fn over(index: &Index, slots: Vec<Option<Slot<R>>>) -> tantivy::Result<Self> {
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let searcher = reader.searcher();
        let segments = searcher.segment_readers().iter();
        let slot_columns =
            segments.map(|it| it.fast_fields().u64("slot")).collect::<Result<_, _>>()?;
        Ok(Self(Arc::new(Contents { searcher, slot_columns, slots })))
    }

    /// A shelf without the ids in `gone` and with `added`. This one goes on answering as before.
    pub fn updated(&self, gone: &[String], added: Vec<R>) -> Result<Self> {
        if gone.is_empty() && added.is_empty() {
            return Ok(Self(self.0.clone()));
        }
        self.rewrite(gone, added).map_err(Failure::internal)
    }

    fn rewrite(&self, gone: &[String], added: Vec<R>) -> tantivy::Result<Self> {
        let index = self.0.searcher.index();
        let budget = (added.len() * BUFFER_PER_RECORD).clamp(LEAST_BUFFER, MOST_BUFFER);
        let options = IndexWriterOptions::builder().memory_budget_per_thread(budget);
        let mut writer = index.writer_with_options(options.num_merge_threads(1).build())?;
        let mut slots = self.0.slots.clone();
        self.each_slot(&any_id(gone), |slot, _| drop(slots.get_mut(slot).map(Option::take)))?;
        if !gone.is_empty() {
            writer.delete_query(Box::new(any_id(gone)))?;
        }
        let free = slots.iter().filter(|slot| slot.is_none()).count();
        slots.resize_with(slots.len() + added.len().saturating_sub(free), || None);
        let free = (0..).zip(&mut slots).filter(|(_, slot)| slot.is_none());
        for ((position, slot), record) in free.zip(added) {
            let card = record.card();
            writer.add_document(document(record.id(), position, &card))?;
            let tie = u64::from(card.standing) << 48 | Digest::of(&[record.id()]).number() >> 16;
            *slot = Some(Slot { direction: card.direction, tie, record: Arc::new(record) });
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        Self::over(index, slots)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn count(&self) -> usize {
        self.0.searcher.num_docs() as usize
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot<R>> {
        self.0.slots.iter().flatten()
    }

    pub fn get(&self, id: &str) -> Result<Option<&Arc<R>>> {
        Ok(self.holding(ID, id)?.pop())
    }

    pub fn named(&self, name: &str) -> Result<Vec<&Arc<R>>> {
        self.holding(WHOLE_NAME, &name_key(name))
    }

    pub fn with_facet(&self, facet: &str) -> Result<Vec<&Arc<R>>> {
        self.holding(FACET, facet)
    }

    fn holding(&self, field: Field, term: &str) -> Result<Vec<&Arc<R>>> {
        let mut found = Vec::new();
        self.each(&*matching::exact(field, term, 0.0), |slot, _| found.push(slot))?;
        found.sort_by_key(|slot| slot.tie);
        Ok(found.into_iter().map(|slot| &slot.record).collect())
    }

    /// One page of matches. `rank` gets each with its score, and leaves it out with `None`.
    /// Typos are forgiven only if nothing matches as written, so they never crowd a true match.
    pub fn page<'a>(
        &'a self,
        search: &Search,
        mut pager: Pager<&'a Arc<R>>,
        rank: impl Fn(&Slot<R>, f32) -> Option<u64>,
    ) -> Result<Page<Arc<R>>> {
        let mut approximate = false;
        for strictness in [Strictness::EveryWord, Strictness::ForgiveTypos] {
            self.matches(search, strictness, |slot, score| {
                if let Some(rank) = rank(slot, score) {
                    pager.offer((rank, slot.tie), &slot.record);
                }
            })?;
            if !pager.is_empty() || search.text.is_none() {
                approximate = strictness == Strictness::ForgiveTypos;
                break;
            }
        }
        Ok(Page { approximate, ..pager.finish().map(Arc::clone) })
    }

    pub fn matches<'a>(
        &'a self,
        search: &Search,
        strictness: Strictness,
        visit: impl FnMut(&'a Slot<R>, f32),
    ) -> Result<()> {
        let unscored = |query| Box::new(ConstScoreQuery::new(query, 0.0)) as Box<dyn Query>;
        let mut all: Vec<_> =
            search.facets.iter().map(|it| matching::exact(FACET, it, 0.0)).collect();
        all.extend(search.among.map(|ids| unscored(Box::new(any_id(ids)))));
        all.extend(search.text.map(|text| matching::query(text, strictness, &self.0.searcher)));
        if all.is_empty() {
            all.push(unscored(Box::new(AllQuery)));
        }
        self.each(&BooleanQuery::intersection(all), visit)
    }

    fn each<'a>(
        &'a self,
        query: &dyn Query,
        mut visit: impl FnMut(&'a Slot<R>, f32),
    ) -> Result<()> {
        let found = self.each_slot(query, |slot, score| {
            if let Some(Some(slot)) = self.0.slots.get(slot) {
                visit(slot, score);
            }
        });
        found.map_err(Failure::internal)
    }

    fn each_slot(
        &self,
        query: &dyn Query,
        mut visit: impl FnMut(usize, f32),
    ) -> tantivy::Result<()> {
        let weight = query.weight(EnableScoring::enabled_from_searcher(&self.0.searcher))?;
        for (segment, slots) in self.0.searcher.segment_readers().iter().zip(&self.0.slot_columns) {
            weight.for_each(segment, &mut |document, score| {
                if !segment.is_deleted(document) {
                    visit(slots.values.get_val(document) as usize, score);
                }
            })?;
        }
        Ok(())
    }
}

/// The first part of a rank that puts the highest score first. It fits in 24 bits.
pub fn by_score(score: f32) -> u64 {
    (1 << 24) - 1 - (score * 8.0) as u64
}

fn any_id(ids: &[String]) -> TermSetQuery {
    TermSetQuery::new(ids.iter().map(|id| Term::from_field_text(ID, id)))
}

fn document(id: &str, slot: u64, card: &Card) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    document.add_u64(SLOT, slot);
    document.add_text(ID, id);
    card.facets.iter().for_each(|facet| document.add_text(FACET, facet));

    let mut add_name = |field, whole, name: &str| {
        document.add_text(whole, name_key(name));
        let words = terms::split(name);
        terms::of_name(&words).for_each(|term| document.add_text(field, term));
        let parts = words.iter().filter_map(terms::Word::compound_parts).flatten();
        parts.for_each(|part| document.add_text(LABEL, part));
        words
    };
    let respelled = terms::respelled(&add_name(NAME, WHOLE_NAME, card.name));
    for alias in card.aliases.iter().chain(&respelled) {
        add_name(ALIAS, WHOLE_ALIAS, alias);
    }
    // "野沢温泉スキー場, Nozawa Onsen" and "360 Flip (Tre Flip)" are each two names.
    if card.name.contains([',', '(']) {
        let names = card.name.split([',', '(', ')']).filter(|name| !name.trim().is_empty());
        names.for_each(|name| document.add_text(WHOLE_ALIAS, name_key(name)));
    }

    let labels = card.labels.iter().map(|label| (LABEL, label));
    for (field, text) in labels.chain(card.text.iter().map(|text| (TEXT, text))) {
        let mut words = terms::split(text);
        words.retain(|word| !(card.numbers_in_names_only && word.is_number()));
        if field == LABEL {
            terms::of_name(&words).for_each(|term| document.add_text(field, term));
        } else {
            words.iter().for_each(|word| document.add_text(field, &word.term));
        }
        let parts = words.iter().filter_map(terms::Word::compound_parts).flatten();
        parts.for_each(|part| document.add_text(field, part));
    }
    document
}
