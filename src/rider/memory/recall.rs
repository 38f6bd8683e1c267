//! Ranks a rider's facts by how well they fit a query.
//!
//! Every fact is ranked and none is cut off, because no similarity separates hits from misses.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{
    Caution, Fact, Memory, ProfileBasics, cautions::cautions_among, keywords::keyword_scores,
    vectors::FactVector,
};
use crate::{
    domain::{Result, Vector},
    embedding::{EMBEDDING_BUDGET, MatchedBy},
    records::rider::{RiderSession, Vectors},
    rider::Rider,
};

/// What having all of the query's words adds to a fact's cosine with the query.
const KEYWORD_WEIGHT: f32 = 0.2;

pub struct Recalled {
    pub basics: ProfileBasics,
    pub cautions: Vec<Caution>,
    /// Best first. With no query, that is newest first.
    pub facts: Vec<RankedFact>,
    /// `None` if there was no query.
    pub matched_by: Option<MatchedBy>,
}

pub struct RankedFact {
    pub fact: Fact,
    pub has_ended: bool,
    pub rank: FactRank,
}

/// A greater rank is better. No two facts of a rider have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FactRank {
    /// In millionths, because floats have no total order.
    score: i32,
    /// Among facts of equal score, the one that was saved later wins.
    position: usize,
}

impl Rider {
    pub async fn recall(&self, query: Option<&str>) -> Result<Recalled> {
        let embedding_deadline = Instant::now() + EMBEDDING_BUDGET;
        let session = self.session();
        let memory = Memory::read_for_facts(&session, self).await?;
        let facts = memory.facts(&self.id);

        let today = memory.today();
        let cautions = self.known_cautions.get_or_init(|| cautions_among(&facts, today)).clone();

        let mut scores = vec![0.0; facts.len()];
        let mut matched_by = None;
        if let Some(query) = query {
            let query = self.with_trick_synonyms(query);
            scores = keyword_scores(&query, &facts);
            let cosines = self.cosines(&session, &query, &facts, embedding_deadline).await?;
            matched_by = Some(add_cosines(&mut scores, cosines));
        }

        let mut ranked = Vec::with_capacity(facts.len());
        for (position, (fact, score)) in facts.into_iter().zip(scores).enumerate() {
            let rank = FactRank { score: (score * 1e6) as i32, position };
            ranked.push(RankedFact { has_ended: fact.details.has_ended(today), fact, rank });
        }
        ranked.sort_unstable_by_key(|fact| Reverse(fact.rank));
        Ok(Recalled { basics: memory.basics(), cautions, facts: ranked, matched_by })
    }

    /// The embedding model knows no slang, so "tre flip" has to bring "360 Flip" along.
    fn with_trick_synonyms(&self, query: &str) -> String {
        let mut parts = vec![query];
        parts.extend(self.catalog.tricks.synonyms_in(query));
        parts.join(" ")
    }

    /// Each fact's cosine with the query, or `None` for a fact that could not be embedded by the
    /// deadline. There are no cosines at all if the query could not be.
    async fn cosines(
        &self,
        session: &RiderSession,
        query: &str,
        facts: &[Fact],
        deadline: Instant,
    ) -> Result<Option<Vec<Option<f32>>>> {
        let embedder = &self.shared.embedder;
        let Some(query_vector) = embedder.embed_by(deadline, query).await else { return Ok(None) };
        let stored: Option<Vectors> = session.all().await?.pop();

        let mut cosines = Vec::with_capacity(facts.len());
        let mut new_vectors = Vec::new();
        for fact in facts {
            let mut vector: Option<Vector> =
                stored.as_ref().and_then(|stored| stored.get(&fact.id));
            if vector.is_none()
                && let Some(new) = embedder.embed_by(deadline, &fact.text).await
            {
                new_vectors.push(FactVector { fact_id: fact.id.clone(), vector: new.clone() });
                vector = Some(new);
            }
            cosines.push(vector.map(|vector| vector.cosine(&query_vector)));
        }
        if !new_vectors.is_empty() {
            self.update_vectors_in_background(new_vectors);
        }
        Ok(Some(cosines))
    }
}

/// Turns keyword scores into scores by meaning, for the facts that have a cosine.
fn add_cosines(scores: &mut [f32], cosines: Option<Vec<Option<f32>>>) -> MatchedBy {
    let Some(cosines) = cosines else { return MatchedBy::Keywords };
    let mut matched_by = MatchedBy::Meaning;
    for (score, cosine) in scores.iter_mut().zip(cosines) {
        match cosine {
            Some(cosine) => *score = cosine + KEYWORD_WEIGHT * *score,
            None => matched_by = MatchedBy::Keywords,
        }
    }
    matched_by
}
