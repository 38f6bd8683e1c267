//! The sorted terms of one segment, each with the records that have it.

use compact_str::CompactString;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::{
    IndexField,
    spelling::{Misspelling, SpellingSummary},
};

/// For each term in each field, the numbers of the records that have it, in any order.
pub type TermLists = ahash::HashMap<(CompactString, IndexField), RecordNumbers>;
/// Most terms are in very few records, and then need no allocation.
type RecordNumbers = SmallVec<[u32; 2]>;

pub struct TermDictionary {
    /// Sorted by term, so the entries of one term are together, and so are those of one prefix.
    entries: Vec<DictionaryEntry>,
    /// The entries that a typo may be matched to. The list is compact because it is read whole.
    spellings: Vec<SpelledEntry>,
}

pub struct DictionaryEntry {
    term: CompactString,
    pub field: IndexField,
    records: RecordSet,
}

struct SpelledEntry {
    summary: SpellingSummary,
    position: u32,
}

/// Whichever form takes less memory.
enum RecordSet {
    Numbers(RecordNumbers),
    Bits(Box<FixedBitSet>),
}

impl RecordSet {
    fn new(mut numbers: RecordNumbers, record_count: usize) -> Self {
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.len() * (u32::BITS as usize) < record_count {
            numbers.shrink_to_fit();
            return Self::Numbers(numbers);
        }
        let mut bits = FixedBitSet::with_capacity(record_count);
        bits.extend(numbers.into_iter().map(|number| number as usize));
        Self::Bits(Box::new(bits))
    }
}

impl DictionaryEntry {
    pub fn add_records_to(&self, set: &mut FixedBitSet) {
        match &self.records {
            RecordSet::Numbers(numbers) => set.extend(numbers.iter().map(|it| *it as usize)),
            RecordSet::Bits(bits) => set.union_with(bits),
        }
    }
}

impl TermDictionary {
    pub fn new(terms: TermLists, record_count: usize) -> Self {
        let mut entries = Vec::with_capacity(terms.len());
        for ((term, field), numbers) in terms {
            let records = RecordSet::new(numbers, record_count);
            entries.push(DictionaryEntry { term, field, records });
        }
        entries.sort_unstable_by(|a, b| a.term.cmp(&b.term));

        let mut spellings = Vec::new();
        for (entry, position) in entries.iter().zip(0..) {
            if !matches!(entry.field, IndexField::Description | IndexField::Facet) {
                let summary = SpellingSummary::of(&entry.term);
                spellings.extend(summary.map(|summary| SpelledEntry { summary, position }));
            }
        }
        spellings.shrink_to_fit();
        Self { entries, spellings }
    }

    /// The entries of exactly this term, one for each field that has it.
    pub fn entries(&self, term: &str) -> impl Iterator<Item = &DictionaryEntry> {
        self.entries_from(term).take_while(move |entry| *entry.term == *term)
    }

    pub fn contains(&self, term: &str) -> bool {
        self.entries(term).next().is_some()
    }

    pub fn entries_starting_with(&self, prefix: &str) -> impl Iterator<Item = &DictionaryEntry> {
        self.entries_from(prefix).take_while(move |entry| entry.term.starts_with(prefix))
    }

    /// The entries that `word` may be a misspelling of, each with how likely that is in percent.
    pub fn entries_like(&self, word: &str) -> Vec<(&DictionaryEntry, u32)> {
        let Some(misspelling) = Misspelling::new(word) else { return Vec::new() };
        let mut found = Vec::new();
        for SpelledEntry { summary, position } in &self.spellings {
            if misspelling.could_be_of(summary)
                && let Some(entry) = self.entries.get(*position as usize)
                && let Some(percent) = misspelling.likelihood(&entry.term, summary)
            {
                found.push((entry, percent));
            }
        }
        found
    }

    fn entries_from(&self, term: &str) -> impl Iterator<Item = &DictionaryEntry> + use<'_> {
        let start = self.entries.partition_point(|entry| *entry.term < *term);
        self.entries.iter().skip(start)
    }
}
