//! Searches for a text as it is written, and then ever more loosely until something matches.
//!
//! 1. Every word as written.
//! 2. Without noise such as "tips". The result is still exact, and lists the words left out.
//! 3. With typos forgiven. From here on the result is approximate.
//! 4. With only the words that the closest record has.
//!
//! A looser step runs only if those before it found nothing, so it never crowds a true match.

use super::{NAMED_SCORE, QueryWord, SearchText, WordFields, WordRole};
use crate::{
    catalog::{
        index::{Filter, Indexed, Matches, SearchIndex},
        words::{self, SearchWord},
    },
    domain::page::{Page, Pager},
};

/// Each typo costs a pass over the dictionary, so only this many words are forgiven one.
const MAX_TYPO_WORDS: usize = 6;
/// The last step weighs only this many words, and drops any after them.
const MAX_WEIGHED_WORDS: usize = 12;

/// The matches of a text, and what had to be forgiven to find them.
pub struct Found<'a, R> {
    pub matches: Matches<'a, R>,
    pub approximate: bool,
    pub ignored_words: Vec<QueryWord>,
}

impl<'a, R: Indexed> Found<'a, R> {
    fn exact(matches: Matches<'a, R>) -> Self {
        Self { matches, approximate: false, ignored_words: Vec::new() }
    }

    pub fn nothing() -> Self {
        Self::exact(Matches::default())
    }

    pub fn is_empty(&self) -> bool {
        self.matches.is_empty()
    }

    /// Whether the words that were used hold the whole name of the best match.
    pub fn names_a_record(&self) -> bool {
        self.matches.best_score() >= NAMED_SCORE
    }

    /// One page, with the best match first.
    pub fn page_by_score(&self, pager: Pager<&'a R>) -> Page<&'a R> {
        self.mark(self.matches.page_by_score(pager))
    }

    /// Notes on a page of these matches what was forgiven.
    pub fn mark<T>(&self, mut page: Page<T>) -> Page<T> {
        if !self.is_empty() {
            page.approximate |= self.approximate;
            // The "s" of "90s" is not worth a mention, nor are all 2,000 letters of a long word.
            let ignored = self.ignored_words.iter().map(QueryWord::written).filter(|it| *it != "s");
            page.ignored_words = ignored.map(|word| format!("{word:.40}")).collect();
        }
        page
    }
}

impl<R: Indexed> SearchIndex<R> {
    /// Takes all four steps.
    pub fn find(&self, text: &SearchText, filter: &Filter<R>) -> Found<'_, R> {
        let found = self.find_exactly(text, filter);
        if found.is_empty() { self.find_approximately(text, filter) } else { found }
    }

    /// Takes the first two steps.
    pub fn find_exactly(&self, text: &SearchText, filter: &Filter<R>) -> Found<'_, R> {
        let mut as_written = Found::exact(self.matches(&text.every_word_query::<R>(), filter));
        let has_noise = text.words.iter().any(|word| word.role == WordRole::Noise);
        if !has_noise || as_written.names_a_record() {
            return as_written;
        }
        let essential = with_noise_optional(text);
        // If the whole query is noise then everything matches, which is hardly what was asked.
        let approximate = text.exact_key.is_some() && words_that_count(&essential) == 0;
        // Nor is such a query, like "Higher", answered by a description that happens to have it.
        as_written.approximate = approximate
            && !self
                .words_missing_from_best(&as_written.matches, text, QueryWord::is_noise)
                .is_empty();
        let matches = self.matches(&essential.every_word_query::<R>(), filter);
        let ignored_words = self.words_missing_from_best(&matches, text, QueryWord::is_noise);
        let quiet = Found { matches, approximate, ignored_words };
        // "ollie higher" means the Ollie, and "places to ride" means any spot, even if some
        // record's description happens to have all the words.
        let is_only_a_kind = text.fields == WordFields::KindOnly && !approximate;
        let prefers_quiet = as_written.is_empty() || quiet.names_a_record() || is_only_a_kind;
        if prefers_quiet { quiet } else { as_written }
    }

    /// Takes the last two steps.
    pub fn find_approximately(&self, text: &SearchText, filter: &Filter<R>) -> Found<'_, R> {
        let with_typos = self.find_with_typos(text, filter);
        if with_typos.names_a_record() {
            return with_typos;
        }
        // Any sentence is a few typos away from some record, so a name in it is better evidence.
        let by_some_words = self.find_by_some_words(text, filter);
        let has_true_name = by_some_words.names_a_record()
            && by_some_words
                .ignored_words
                .iter()
                .all(|word| self.has_word(word) || !word.is_specific());
        if with_typos.is_empty() || has_true_name { by_some_words } else { with_typos }
    }

    /// Takes the third step.
    pub fn find_with_typos(&self, text: &SearchText, filter: &Filter<R>) -> Found<'_, R> {
        let mut essential = with_noise_optional(text);
        if !essential.has_specific_word() || words_that_count(&essential) > MAX_TYPO_WORDS {
            return Found::nothing();
        }
        for word in &mut essential.words {
            word.forgives_typos = word.is_specific();
        }
        let matches = self.matches(&essential.every_word_query::<R>(), filter);
        let ignored_words = self.words_missing_from_best(&matches, text, QueryWord::is_noise);
        Found { matches, approximate: true, ignored_words }
    }

    /// Whether any record has every word, as it is written.
    pub fn has_match(&self, text: &SearchText, filter: &Filter<R>) -> bool {
        !self.matches(&text.every_word_query::<R>(), filter).is_empty()
    }

    /// Whether `text` reads like a name, and its best match only has the words here and there in its
    /// description. "Desert Point" is not the point break that lies beside a desert.
    pub fn is_accidental_match(&self, text: &SearchText, found: &Found<R>) -> bool {
        let reads_like_a_name =
            text.words.len() > 1 && text.words.iter().all(QueryWord::is_specific);
        let Some(best) = found.matches.best().filter(|_| reads_like_a_name) else { return false };
        if found.names_a_record() {
            return false;
        }
        let outside_description =
            self.words_missing_from_best(&found.matches, text, |_| true).len() < text.words.len();
        let description = words::split(best.record.fields().description.unwrap_or_default());
        let is_the_text = |phrase: &[SearchWord]| {
            phrase.iter().zip(&text.words).all(|(found, wanted)| found.term == wanted.word.term)
        };
        !outside_description && !description.windows(text.words.len()).any(is_the_text)
    }

    /// Whether the best match has some number of `text` in no field but its description.
    pub fn has_number_only_in_description(&self, text: &SearchText, found: &Found<R>) -> bool {
        let is_number = |word: &QueryWord| word.word.is_number();
        !found.is_empty()
            && !self.words_missing_from_best(&found.matches, text, is_number).is_empty()
    }

    /// Whether the word is spelled as some record spells it, and so is no typo.
    fn has_word(&self, word: &QueryWord) -> bool {
        let text = SearchText { words: vec![word.clone()], ..SearchText::default() };
        !self.matches(&text.one_word_query::<R>(0), &Filter::default()).is_empty()
    }

    /// Finds the record that has the weightiest words, and searches for just the words that it has.
    fn find_by_some_words(&self, text: &SearchText, filter: &Filter<R>) -> Found<'_, R> {
        let weighed = self.weighed_by_rarity(text);
        if words_that_count(&weighed) == 0 {
            return Found::nothing();
        }
        let closest = self.matches(&weighed.any_word_query::<R>(), filter);
        let mut kept = weighed.filtered(|position, word| {
            word.role == WordRole::Filler || self.best_has_word(&closest, &weighed, position)
        });
        if words_that_count(&kept) == 0 {
            return Found::nothing();
        }
        // Rarity has chosen the words, but must not rank the matches, or cursors would not hold.
        for word in &mut kept.words {
            word.percent = 100;
        }

        let matches = self.matches(&kept.every_word_query::<R>(), filter);
        let is_kept = |word: &QueryWord| kept.words.iter().any(|it| it.written() == word.written());
        let ignored_words = self.words_missing_from_best(&matches, text, |word| {
            word.is_noise() || (word.role > WordRole::Noise && !is_kept(word))
        });
        let found = Found { matches, approximate: true, ignored_words };
        // "backside 361" must not turn into every backside trick.
        let drops_digits = found.ignored_words.iter().any(QueryWord::is_in_digits);
        if drops_digits && kept.has_specific_word() && !found.names_a_record() {
            return Found::nothing();
        }
        found
    }

    /// Of the words that did not have to match, those that the best match indeed lacks. The "no" of
    /// "no comply tips" is noise in Portuguese, and yet it was not ignored.
    fn words_missing_from_best(
        &self,
        matches: &Matches<R>,
        text: &SearchText,
        was_optional: impl Fn(&QueryWord) -> bool,
    ) -> Vec<QueryWord> {
        let text = SearchText { fields: WordFields::NotInDescriptions, ..text.clone() };
        let is_missing = |position| !self.best_has_word(matches, &text, position);
        text.filtered(|position, word| was_optional(word) && is_missing(position)).words
    }

    fn best_has_word(&self, matches: &Matches<R>, text: &SearchText, position: usize) -> bool {
        let Some(best) = matches.best() else { return false };
        let ids = [best.record.id().to_owned()];
        let only_best = Filter { ids: Some(&ids), ..Filter::default() };
        !self.matches(&text.one_word_query::<R>(position), &only_best).is_empty()
    }

    /// Weighs each word by how few records have it. A word that none has is taken for a typo.
    fn weighed_by_rarity(&self, text: &SearchText) -> SearchText {
        let mut weighed = with_noise_optional(text);
        while words_that_count(&weighed) > MAX_WEIGHED_WORDS {
            weighed.words.pop();
        }

        let record_count = self.count() as f64;
        let counts: Vec<usize> = (0..weighed.words.len())
            .map(|position| weighed.one_word_query::<R>(position))
            .map(|query| self.matches(&query, &Filter::default()).count())
            .collect();
        let mut typos_left = MAX_TYPO_WORDS;
        for (word, count) in weighed.words.iter_mut().zip(counts) {
            if count == 0 && word.is_specific() && typos_left > 0 {
                word.forgives_typos = true;
                typos_left -= 1;
            }
            // This is 1 for a word that one record has, and falls towards 0 as more have it.
            let rarity =
                (1.0 + record_count / count.max(1) as f64).ln() / (2.0 + record_count).ln();
            let importance = if word.is_specific() && !word.forgives_typos { 1.0 } else { 0.6 };
            // Steps of ten keep the number of different scores, and so the work, small.
            word.percent = 10 * (10.0 * rarity * importance).ceil() as u32;
        }
        weighed
    }
}

/// Noise is kept as filler, not removed, because it may be part of a name such as "Pop-Up".
fn with_noise_optional(text: &SearchText) -> SearchText {
    let mut essential = SearchText { exact_key: None, ..text.clone() };
    for word in essential.words.iter_mut().filter(|word| word.is_noise()) {
        word.role = WordRole::Filler;
    }
    essential
}

pub(super) fn words_that_count(text: &SearchText) -> usize {
    text.words.iter().filter(|word| word.role > WordRole::Filler).count()
}
