//! What a record gives the index, and the terms that are made of it.

use std::{borrow::Cow, sync::Arc};

use tokio::sync::OnceCell;

use crate::{
    catalog::words::{self, SearchWord},
    domain::{
        Digest, Direction, Vector,
        page::Rank,
        text::{is_unspaced, trick_key},
    },
};

/// The order among records that match equally well. The bytes are compared one after another, and
/// lower comes first.
pub type Standing = [u8; 4];

/// A record that can be searched.
pub trait Indexed: Send + Sync + 'static {
    /// Whether the numbers in these records are spins. If so, "3" also finds "360", and numbers in a
    /// description are not searched, because that of a 180 may well mention a 360.
    const NUMBERS_ARE_SPINS: bool = false;

    fn id(&self) -> &str;

    fn fields(&self) -> IndexedFields<'_>;

    fn standing(&self) -> Standing {
        Standing::default()
    }

    /// Where the record is, if it can be searched by distance.
    fn direction(&self) -> Option<Direction> {
        None
    }

    /// The text for the embedding model, if the record can be searched by meaning.
    fn meaning_text(&self) -> Option<String> {
        None
    }
}

/// The parts of a record that a search looks at.
#[derive(Default)]
pub struct IndexedFields<'a> {
    pub name: &'a str,
    pub aliases: &'a [String],
    /// Short words that say what the record is: its sports, category and tags.
    pub labels: Vec<Cow<'a, str>>,
    /// The names of its town, region and country.
    pub places: Vec<&'a str>,
    pub description: Option<&'a str>,
    /// Exact values to filter by.
    pub facets: Vec<String>,
}

/// Where in a record a term comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IndexField {
    Name,
    Alias,
    Label,
    Place,
    Description,
    /// The key of the whole name, as one term.
    WholeName,
    WholeAlias,
    /// The stemmed key of a whole name or alias, where that differs from its exact key.
    WholeStem,
    Facet,
}

/// A record with what ranking needs beside it, so that ranking never has to read the record.
pub struct IndexedRecord<R> {
    pub record: Arc<R>,
    pub direction: Option<Direction>,
    /// It is filled in the background. The cell is shared, so the vector outlives a merge.
    pub vector: Option<Arc<OnceCell<Vector>>>,
    standing: u32,
    id_hash: u64,
}

impl<R> Clone for IndexedRecord<R> {
    fn clone(&self) -> Self {
        Self { record: self.record.clone(), vector: self.vector.clone(), ..*self }
    }
}

impl<R: Indexed> IndexedRecord<R> {
    pub(super) fn new(record: R) -> Self {
        Self {
            direction: record.direction(),
            vector: record.meaning_text().map(|_| Arc::default()),
            standing: u32::from_be_bytes(record.standing()),
            id_hash: Digest::of(&[record.id()]).number(),
            record: Arc::new(record),
        }
    }

    /// The record's place among others, when a higher score comes first.
    pub fn rank(&self, score: u32) -> Rank {
        Rank { tier: u32::MAX - score, order: 0, standing: self.standing, unique: self.id_hash }
    }
}

/// Calls `add` with every term under which `text` is found, given the field that it is in.
pub(super) fn for_each_term<R: Indexed>(
    field: IndexField,
    text: &str,
    add: &mut impl FnMut(IndexField, String),
) {
    let mut words = words::split(text);
    match field {
        IndexField::Name => add_whole_names(IndexField::WholeName, text, &words, add),
        IndexField::Alias => add_whole_names(IndexField::WholeAlias, text, &words, add),
        _ if R::NUMBERS_ARE_SPINS => words.retain(|word| !word.is_number()),
        _ => {}
    }

    let is_description = field == IndexField::Description;
    for word in &words {
        for term in word.terms() {
            add(field, term);
        }
        // Half of a compound is weaker evidence than a word of the name, so it counts as a label.
        let field_of_parts =
            if is_description || field == IndexField::Place { field } else { IndexField::Label };
        for part in word.compound_parts().into_iter().flatten() {
            add(field_of_parts, part);
        }
    }
    if is_description {
        return;
    }

    for word in &words {
        if word.is_spelled() && word.written != word.term {
            // A typo is closer to the word as it is written than to its stem.
            add(field, word.written.clone());
        }
        for letter in word.term.chars().filter(|letter| is_unspaced(*letter)) {
            add(field, letter.into());
        }
    }
    for (word, next) in words.iter().zip(words.iter().skip(1)) {
        if let Some(joined) = word.joined_with(next) {
            add(field, joined);
        }
    }
}

fn add_whole_names(
    field: IndexField,
    name: &str,
    words: &[SearchWord],
    add: &mut impl FnMut(IndexField, String),
) {
    let exact_key = trick_key(name);
    let stemmed_key = words::stemmed_key(words);
    if stemmed_key != exact_key && !stemmed_key.is_empty() {
        add(IndexField::WholeStem, stemmed_key);
    }
    add(field, exact_key);

    // "野沢温泉スキー場, Nozawa Onsen" and "360 Flip (Tre Flip)" are each two names.
    if field == IndexField::WholeName && name.contains([',', '(']) {
        for part in name.split([',', '(', ')']).filter(|part| !part.trim().is_empty()) {
            add_whole_names(IndexField::WholeAlias, part, &words::split(part), add);
        }
    }
}
