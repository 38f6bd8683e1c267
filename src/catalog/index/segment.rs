//! A fixed set of records, numbered in their default order, with a dictionary of their terms.

use std::borrow::Cow;

use ahash::{HashMap, HashMapExt};
use fixedbitset::FixedBitSet;

use super::{
    IndexField, Indexed, IndexedRecord,
    dictionary::{TermDictionary, TermLists},
    fields::for_each_term,
};

pub struct Segment<R> {
    /// A record's position here is its number in every bit set of this segment.
    records: Vec<IndexedRecord<R>>,
    /// The records' numbers, in the order of their ids.
    numbers_by_id: Vec<u32>,
    pub dictionary: TermDictionary,
}

impl<R: Indexed> Segment<R> {
    pub fn new(mut records: Vec<IndexedRecord<R>>) -> Self {
        records.sort_unstable_by_key(|indexed| indexed.rank(0));
        records.shrink_to_fit();
        let mut numbers_by_id: Vec<u32> = (0..).take(records.len()).collect();
        numbers_by_id.sort_by_cached_key(|number| id_at(&records, *number));
        let dictionary = TermDictionary::new(term_lists(&records), records.len());
        Self { records, numbers_by_id, dictionary }
    }

    pub fn records(&self) -> &[IndexedRecord<R>] {
        &self.records
    }

    pub fn records_in<'a, 'b>(
        &'a self,
        numbers: &'b FixedBitSet,
    ) -> impl Iterator<Item = &'a IndexedRecord<R>> + use<'a, 'b, R> {
        numbers.ones().filter_map(|number| self.records.get(number))
    }

    pub fn number_of(&self, id: &str) -> Option<usize> {
        let id_of = |number: &u32| id_at(&self.records, *number);
        let position = self.numbers_by_id.binary_search_by_key(&Some(id), id_of).ok()?;
        self.numbers_by_id.get(position).map(|number| *number as usize)
    }

    /// The set of no records.
    pub fn none(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.records.len())
    }

    /// The set of all records.
    pub fn all(&self) -> FixedBitSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    pub fn with_term(&self, field: IndexField, term: &str) -> FixedBitSet {
        let mut found = self.none();
        for entry in self.dictionary.entries(term).filter(|entry| entry.field == field) {
            entry.add_records_to(&mut found);
        }
        found
    }
}

fn id_at<R: Indexed>(records: &[IndexedRecord<R>], number: u32) -> Option<&str> {
    records.get(number as usize).map(|indexed| indexed.record.id())
}

fn term_lists<R: Indexed>(records: &[IndexedRecord<R>]) -> TermLists {
    let mut terms = TermLists::new();
    // Thousands of records share a label or a country, so each text is split into terms only once.
    let mut texts: HashMap<(IndexField, Cow<str>), Vec<u32>> = HashMap::new();
    for (indexed, number) in records.iter().zip(0..) {
        let fields = indexed.record.fields();
        let mut add_text = |field, text| texts.entry((field, text)).or_default().push(number);
        add_text(IndexField::Name, fields.name.into());
        for alias in fields.aliases {
            add_text(IndexField::Alias, alias.into());
        }
        for label in fields.labels {
            add_text(IndexField::Label, label);
        }
        for place in fields.places {
            add_text(IndexField::Place, place.into());
        }
        if let Some(description) = fields.description {
            add_text(IndexField::Description, description.into());
        }
        for facet in fields.facets {
            terms.entry((facet.into(), IndexField::Facet)).or_default().push(number);
        }
    }
    for ((field, text), numbers) in texts {
        for_each_term::<R>(field, &text, &mut |field, term| {
            terms.entry((term.into(), field)).or_default().extend_from_slice(&numbers);
        });
    }
    terms
}
