//! Ranking texts for a query by words and meaning together. Tools and old turns are both found so.
//!
//! Words are scored by BM25 over stems, and meaning by the cosine of sentence vectors. The two have
//! unrelated scales, so each is turned into standard scores before they are added.

use std::collections::HashMap;

use crate::domain::{Vector, forgetting::plain_words, text::stem};

/// BM25's usual parameters: how soon repeats stop counting, and how much length counts against.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

#[derive(Default)]
pub struct RankingIndex {
    postings: HashMap<String, Vec<StemCount>>,
    texts: Vec<RankedText>,
}

struct StemCount {
    text: u32,
    count: f32,
}

struct RankedText {
    stem_count: f32,
    vectors: Vec<Vector>,
}

impl RankingIndex {
    /// A text's meaning matches a query as well as the best of its `vectors` does.
    pub fn add(&mut self, text: &str, vectors: Vec<Vector>) {
        let number = self.texts.len() as u32;
        let stems = stems(text);
        self.texts.push(RankedText { stem_count: stems.len() as f32, vectors });
        for stem in stems {
            let postings = self.postings.entry(stem).or_default();
            match postings.last_mut() {
                Some(last) if last.text == number => last.count += 1.0,
                _ => postings.push(StemCount { text: number, count: 1.0 }),
            }
        }
    }

    /// A score for each text, in the order in which they were added. Zero is average.
    pub fn scores(&self, query: &str, meaning: Option<&Vector>) -> Vec<f32> {
        let by_words = standardize(self.word_scores(query).into_iter().map(Some).collect());
        let cosines = self.texts.iter().map(|text| {
            let meaning = meaning?;
            text.vectors.iter().map(|vector| vector.cosine(meaning)).reduce(f32::max)
        });
        let by_meaning = standardize(cosines.collect());
        by_words.iter().zip(by_meaning).map(|(words, meaning)| words + meaning).collect()
    }

    fn word_scores(&self, query: &str) -> Vec<f32> {
        let text_count = self.texts.len() as f32;
        let mean_length = self.texts.iter().map(|text| text.stem_count).sum::<f32>() / text_count;
        let mut query = stems(query);
        query.sort();
        query.dedup();

        let mut scores = vec![0.0; self.texts.len()];
        for postings in query.iter().filter_map(|stem| self.postings.get(stem)) {
            let holders = postings.len() as f32;
            let rarity = (1.0 + (text_count - holders + 0.5) / (holders + 0.5)).ln();
            for posting in postings {
                let number = posting.text as usize;
                let (Some(text), Some(score)) = (self.texts.get(number), scores.get_mut(number))
                else {
                    continue;
                };
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * text.stem_count / mean_length;
                *score += rarity * posting.count / (posting.count + SATURATION * length);
            }
        }
        scores
    }
}

/// The places of the scores, highest first. Of two that are equal, the later comes first.
pub fn best_first(scores: &[f32]) -> Vec<usize> {
    let mut ranked: Vec<(usize, f32)> = scores.iter().copied().enumerate().rev().collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranked.into_iter().map(|(place, _)| place).collect()
}

pub fn stems(text: &str) -> Vec<String> {
    plain_words(text).iter().map(|word| stem(word).into_owned()).collect()
}

/// How many standard deviations each value is above the mean. A missing one counts as average.
fn standardize(values: Vec<Option<f32>>) -> Vec<f32> {
    let present = || values.iter().flatten();
    let count = present().count().max(1) as f32;
    let mean = present().sum::<f32>() / count;
    let variance = present().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
    let deviation = variance.sqrt().max(1e-6);
    values.iter().map(|value| value.map_or(0.0, |value| (value - mean) / deviation)).collect()
}
