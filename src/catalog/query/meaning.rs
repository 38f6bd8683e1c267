//! Ranks records by the embedding model, for queries whose words are not those of the record.

use std::collections::HashMap;

use tokio::time::{Instant, timeout_at};

use super::{Found, QueryWord, SearchText, clauses::NAME_WORD_SCORE, forgiving::words_that_count};
use crate::{
    catalog::index::{Filter, IndexQuery, Indexed, IndexedRecord, SearchIndex},
    domain::{
        Vector,
        page::{Page, Pager, Rank, best_first},
    },
    embedding::{EMBEDDING_BUDGET, Embedder},
};

/// The model's time grows with the text, and a question is over by then.
const MAX_QUERY_CHARS: usize = 240;
/// What having every word of the query in its name adds to a record's cosine.
const WORDS_WEIGHT: f32 = 0.3;
/// Below this, a trick or a film has nothing to do with the query.
const MIN_FALLBACK_SIMILARITY: f32 = 0.3;
/// A query that holds a name and more other specific words than this describes something else.
const MAX_WORDS_BESIDE_NAME: usize = 2;

impl<R: Indexed> SearchIndex<R> {
    /// Gives each record its vector, if it has none yet. Returns `false` if there is no model.
    pub async fn embed_all(&self, embedder: &Embedder) -> bool {
        for IndexedRecord { record, vector, .. } in self.records() {
            let Some(vector) = vector else { continue };
            let embed = async || {
                let text = record.meaning_text().unwrap_or_default();
                embedder.embed(&text).await.ok_or(())
            };
            if vector.get_or_try_init(embed).await.is_err() {
                return false;
            }
        }
        true
    }

    /// The vector of `query`, if it and the records' vectors are ready within the budget.
    pub async fn meaning_of(&self, query: &str, embedder: &Embedder) -> Option<Vector> {
        // The records' vectors follow the model by a few seconds, which is worth a short wait.
        let deadline = Instant::now() + EMBEDDING_BUDGET;
        if !embedder.is_loaded() || timeout_at(deadline, self.embed_all(embedder)).await != Ok(true)
        {
            return None;
        }
        let start: String = query.chars().take(MAX_QUERY_CHARS).collect();
        embedder.embed_by(deadline, &start).await
    }

    /// One page of the records that are at least `min_similarity` like the query, by meaning and by
    /// the words that they share with it. With no `meaning`, it ranks those that share any word.
    pub fn page_by_similarity<'a>(
        &'a self,
        text: &SearchText,
        meaning: Option<&Vector>,
        min_similarity: f32,
        filter: &Filter<R>,
        mut pager: Pager<&'a R>,
    ) -> Page<&'a R> {
        let full_score = (NAME_WORD_SCORE as usize * words_that_count(text).max(1)) as f32;
        let mut word_bonuses: HashMap<&str, f32> = HashMap::new();
        for (indexed, score) in self.matches(&text.any_word_query::<R>(), filter).iter() {
            let bonus = (score as f32 / full_score).min(2.0) * WORDS_WEIGHT;
            word_bonuses.insert(indexed.record.id(), bonus);
        }

        for (indexed, _) in self.matches(&IndexQuery::default(), filter).iter() {
            let vector = indexed.vector.as_ref().and_then(|cell| cell.get());
            let cosine = meaning.zip(vector).map(|(query, record)| query.cosine(record));
            let bonus = word_bonuses.get(indexed.record.id()).copied();
            let similarity = cosine.unwrap_or(0.0) + bonus.unwrap_or(0.0);
            if cosine.or(bonus).is_some() && similarity >= min_similarity {
                let rank = Rank { order: best_first(similarity), ..indexed.rank(0) };
                pager.offer(rank, &indexed.record);
            }
        }
        pager.finish()
    }

    /// One page of `found`, unless words had to be dropped for it and the model can do better.
    pub async fn page_or_fall_back_on_meaning<'a>(
        &'a self,
        found: Found<'a, R>,
        query: &str,
        text: &SearchText,
        filter: &Filter<'_, R>,
        pager: Pager<&'a R>,
        embedder: &Embedder,
    ) -> Page<&'a R> {
        let dropped = found.ignored_words.iter().filter(|word| word.is_specific()).count();
        let words_suffice = if found.is_empty() {
            // The model cannot tell a 360 from a 361.
            !text.has_specific_word() || text.words.iter().any(QueryWord::is_in_digits)
        } else {
            dropped == 0 || (found.names_a_record() && dropped <= MAX_WORDS_BESIDE_NAME)
        };
        if !words_suffice && let Some(meaning) = self.meaning_of(query, embedder).await {
            let (meaning, pager) = (Some(&meaning), pager.clone());
            let mut page =
                self.page_by_similarity(text, meaning, MIN_FALLBACK_SIMILARITY, filter, pager);
            if page.total > 0 {
                page.approximate = true;
                return found.mark(page);
            }
        }
        found.page_by_score(pager)
    }
}
