//! Finding the facts that bear on a question.
//!
//! Every fact is ranked and none is cut off, because no similarity separates hits from misses.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use super::{Basics, Fact, Memory};
use crate::{
    domain::{
        Result, Vector,
        page::{Pager, Paging, best_first},
        text::{is_filler, is_unspaced, singular, words},
    },
    embedding::{EMBEDDING_BUDGET, MatchedBy},
    rider::Rider,
    store::owned::Vectors,
};

const DEFAULT_LIMIT: usize = 10;
/// What holding all of a question's words adds to a cosine.
const WORDS_WEIGHT: f32 = 0.2;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recalled {
    #[serde(flatten)]
    basics: Basics,
    /// Best first, or newest first with no query. The last may not bear on the query at all.
    facts: Vec<Fact>,
    total: usize,
    next_cursor: Option<String>,
    /// "keywords" while the embedding model is absent, or has not yet read every fact.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_by: Option<MatchedBy>,
}

impl Rider {
    pub async fn recall(&self, query: Option<&str>, paging: Paging) -> Result<Recalled> {
        let paging = Paging { limit: paging.limit.or(Some(DEFAULT_LIMIT)), ..paging };
        let mut pager = Pager::new(&paging, &query)?;
        let until = Instant::now() + EMBEDDING_BUDGET;
        let mut session = self.shared.store.session().await?;
        let memory = Memory::read(&mut session, self).await?;
        let facts = memory.facts(&self.id);

        let (mut scores, mut matched_by) = (vec![0.0; facts.len()], None);
        if let Some(query) = query {
            let query =
                [&[query], self.catalog.tricks.synonyms_in(query).as_slice()].concat().join(" ");
            scores = shared_words(&query, &facts);
            matched_by = Some(MatchedBy::Keywords);
            if let Some(meaning) = self.shared.embedder.embed_by(until, &query).await {
                let stored = session.owned(&self.id).await?.pop();
                let vectors = self.vectors_of(&facts, stored, until).await;
                for (score, vector) in scores.iter_mut().zip(&vectors) {
                    let cosine = vector.as_ref().map(|vector| vector.cosine(&meaning));
                    *score = cosine.map_or(*score, |cosine| cosine + WORDS_WEIGHT * *score);
                }
                if vectors.iter().all(Option::is_some) {
                    matched_by = Some(MatchedBy::Meaning);
                }
            }
        }
        for ((fact, score), age) in facts.into_iter().zip(scores).zip(0..) {
            pager.offer((best_first(score), u64::MAX - age), fact);
        }
        let page = pager.finish();
        let (facts, total, next_cursor) = (page.results, page.total, page.next_cursor);
        Ok(Recalled { basics: memory.basics(), facts, total, next_cursor, matched_by })
    }

    async fn vectors_of(
        &self,
        facts: &[Fact],
        stored: Option<Vectors>,
        until: Instant,
    ) -> Vec<Option<Vector>> {
        let (mut vectors, mut made) = (Vec::new(), Vec::new());
        for fact in facts {
            let mut vector = stored.as_ref().and_then(|stored| stored.get(&fact.id));
            if vector.is_none() {
                vector = self.shared.embedder.embed_by(until, &fact.text).await;
                made.extend(vector.clone().map(|vector| (fact.id.clone(), vector)));
            }
            vectors.push(vector);
        }
        if !made.is_empty() {
            self.catch_up_vectors(made);
        }
        vectors
    }
}

/// For each fact, the share of the query's words that it holds, with rare words counting more.
fn shared_words(query: &str, facts: &[Fact]) -> Vec<f32> {
    let terms = |text: &str| -> HashSet<String> {
        let words = words(text).into_iter().filter(|word| !is_filler(word));
        words.map(|word| singular(&word).to_owned()).collect()
    };
    let facts: Vec<_> = facts.iter().map(|fact| terms(&fact.text)).collect();
    let mut query = Vec::from_iter(terms(query));
    // Sums of floats depend on their order, and a cursor depends on the sums.
    query.sort();
    let (mut scores, mut full_score) = (vec![0.0; facts.len()], f32::MIN_POSITIVE);
    for word in query {
        // Text with no spaces comes as one long word.
        let unspaced = word.starts_with(is_unspaced);
        let holds = |fact: &HashSet<String>| {
            fact.contains(&word) || (unspaced && fact.iter().any(|run| run.contains(&word)))
        };
        let holders = facts.iter().filter(|fact| holds(fact)).count();
        let rarity = (1.0 + facts.len() as f32 / holders.max(1) as f32).ln();
        full_score += rarity;
        for (score, _) in scores.iter_mut().zip(&facts).filter(|(_, fact)| holds(fact)) {
            *score += rarity;
        }
    }
    scores.into_iter().map(|score| score / full_score).collect()
}
