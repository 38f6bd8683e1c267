//! Looking knowledge up by sport and topic, by words, and by meaning.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::{
    facets,
    matching::{Strictness, WORD_SCORE},
    shelf::{Card, Indexed, Search, Shelf},
};
use crate::{
    domain::{
        Result, Sport, Topic, Vector, Vocabulary,
        page::{Page, Pager, Paging, best_first},
        records::Knowledge,
        text::{is_filler, words},
    },
    embedding::{EMBEDDING_BUDGET, Embedder, MatchedBy},
};

/// What matching every word in a title adds to a cosine.
const WORDS_WEIGHT: f32 = 0.3;

pub struct Entry {
    pub knowledge: Knowledge,
    /// Built-in entries keep the order in which they were written.
    position: u16,
    vector: OnceLock<Vector>,
}

impl Entry {
    pub(super) fn built_in((knowledge, position): (Knowledge, u16)) -> Self {
        Self { knowledge, position, vector: OnceLock::new() }
    }

    pub(super) fn imported(knowledge: Knowledge) -> Self {
        Self::built_in((knowledge, u16::MAX))
    }
}

impl Indexed for Entry {
    fn id(&self) -> &str {
        &self.knowledge.id
    }

    fn card(&self) -> Card<'_> {
        let Knowledge { sport, topic, title, text, .. } = &self.knowledge;
        Card {
            name: title,
            labels: vec![topic.name()],
            text: vec![text],
            facets: vec![facets::sport(*sport), topic.name().into()],
            standing: (*topic as u16) << 12 | self.position.min(0xFFF),
            ..Card::default()
        }
    }
}

#[derive(Serialize)]
pub struct Question {
    sport: Option<Sport>,
    topic: Option<Topic>,
    /// `None` if the sport and the topic say it all.
    text: Option<String>,
}

impl Question {
    /// "which snowboard magazines are there" is a sport and a topic, and nothing more.
    pub fn new(sport: Option<Sport>, topic: Option<Topic>, text: Option<String>) -> Self {
        let topic = topic.filter(|topic| *topic != Topic::All);
        let mut words = words(text.as_deref().unwrap_or_default());
        let is_blank = words.is_empty();
        words.retain(|word| !is_filler(word) && word != "all");
        let mut named: Vec<_> = words.iter().filter_map(|word| Sport::parse(word)).collect();
        named.dedup();
        let sport = sport.or(named.first().copied().filter(|_| named.len() == 1));
        words.retain(|word| sport.is_none() || Sport::parse(word) != sport);
        let named_topic = words.first().and_then(|word| Topic::parse(word));
        match words.len() {
            0 if sport.is_some() && !is_blank => Self { sport, topic, text: None },
            1 if named_topic.is_some() && named_topic == topic.or(named_topic) => {
                Self { sport, topic: named_topic, text: None }
            }
            _ => Self { sport, topic, text },
        }
    }
}

impl Shelf<Entry> {
    /// Whether every entry now has its vector.
    pub async fn embed_all(&self, embedder: &Embedder) -> bool {
        for entry in self.slots().map(|slot| &slot.record) {
            if entry.vector.get().is_none() {
                let Knowledge { title, text, .. } = &entry.knowledge;
                let Some(vector) = embedder.embed(&format!("{title}. {text}")).await else {
                    return false;
                };
                entry.vector.get_or_init(|| vector);
            }
        }
        true
    }

    pub async fn look_up(
        &self,
        question: &Question,
        embedder: &Embedder,
        paging: &Paging,
    ) -> Result<(Page<Arc<Entry>>, Option<MatchedBy>)> {
        let Some(text) = &question.text else {
            return Ok((self.ranked(question, None, paging)?, None));
        };
        // The entries' vectors follow the model by a few seconds, which is worth a short wait.
        let until = Instant::now() + EMBEDDING_BUDGET;
        let ready = timeout_at(until, self.embed_all(embedder)).await.unwrap_or(false);
        let meaning = if ready { embedder.embed_by(until, text).await } else { None };
        let matched_by = if meaning.is_some() { MatchedBy::Meaning } else { MatchedBy::Keywords };
        Ok((self.ranked(question, meaning.as_ref(), paging)?, Some(matched_by)))
    }

    /// With a `meaning`, every entry is ranked: no similarity separates hits from misses.
    fn ranked(
        &self,
        question: &Question,
        meaning: Option<&Vector>,
        paging: &Paging,
    ) -> Result<Page<Arc<Entry>>> {
        let facets = question.sport.map(facets::sport).into_iter();
        let facets = facets.chain(question.topic.map(|topic| topic.name().into())).collect();
        let mut search = Search { text: question.text.as_deref(), facets, among: None };
        let mut pager = Pager::new(paging, question)?;
        let Some(text) = search.text else { return self.page(&search, pager, |_, _| Some(0)) };

        let full_score = WORD_SCORE * words(text).iter().filter(|it| !is_filler(it)).count() as f32;
        let mut by_words = HashMap::new();
        self.matches(&search, Strictness::AnyWord, |slot, score| {
            by_words.insert(slot.tie, (score / full_score).min(2.0) * WORDS_WEIGHT);
        })?;
        if by_words.is_empty() && meaning.is_none() {
            return self.page(&search, pager, |_, score| Some(best_first(score / WORD_SCORE)));
        }
        search.text = None;
        self.matches(&search, Strictness::EveryWord, |slot, _| {
            let cosine = meaning.zip(slot.record.vector.get()).map(|(a, b)| a.cosine(b));
            let scores = [cosine, by_words.get(&slot.tie).copied()];
            if let Some(score) = scores.into_iter().flatten().reduce(|a, b| a + b) {
                pager.offer((best_first(score), slot.tie), &slot.record);
            }
        })?;
        Ok(pager.finish().map(Arc::clone))
    }
}
