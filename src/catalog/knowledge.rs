//! Looks up background knowledge by sport and topic, by words, and by meaning.

use serde::Serialize;

use super::{
    facets,
    index::{Filter, Indexed, IndexedFields, SearchIndex, Standing},
    query::SearchText,
};
use crate::{
    domain::{
        Result, Sport, Topic, Vocabulary,
        page::{Page, Pager, Paging},
        records::Knowledge,
        text::{is_filler, words},
    },
    embedding::{Embedder, MatchedBy},
};

/// A piece of knowledge, with its place among those on the same topic.
pub struct KnowledgeEntry {
    pub knowledge: Knowledge,
    position: u16,
}

impl KnowledgeEntry {
    /// Built-in entries keep the order in which they were written.
    pub(super) fn built_in(knowledge: Knowledge, position: u16) -> Self {
        Self { knowledge, position }
    }

    /// Imported entries come after the built-in ones.
    pub(super) fn imported(knowledge: Knowledge) -> Self {
        Self { knowledge, position: u16::MAX }
    }
}

impl Indexed for KnowledgeEntry {
    fn id(&self) -> &str {
        &self.knowledge.id
    }

    fn fields(&self) -> IndexedFields<'_> {
        let Knowledge { sport, topic, title, text, .. } = &self.knowledge;
        IndexedFields {
            name: title,
            labels: vec![topic.name().into()],
            description: Some(text),
            facets: vec![facets::sport(*sport), topic_facet(*topic)],
            ..IndexedFields::default()
        }
    }

    fn standing(&self) -> Standing {
        let [high_byte, low_byte] = self.position.to_be_bytes();
        [self.knowledge.topic as u8, high_byte, low_byte, 0]
    }

    fn meaning_text(&self) -> Option<String> {
        Some(format!("{}. {}", self.knowledge.title, self.knowledge.text))
    }
}

fn topic_facet(topic: Topic) -> String {
    format!("topic:{}", topic.name())
}

#[derive(Serialize)]
pub struct KnowledgeQuestion {
    sport: Option<Sport>,
    topic: Option<Topic>,
    /// It is `None` if the sport and the topic say it all.
    text: Option<String>,
}

impl KnowledgeQuestion {
    /// Takes the sport and the topic from the text where the caller gave none. "Which snowboard
    /// magazines are there" is a sport and a topic, and nothing more.
    pub fn new(sport: Option<Sport>, topic: Option<Topic>, text: Option<String>) -> Self {
        let topic = topic.filter(|topic| *topic != Topic::All);
        let mut words = words(text.as_deref().unwrap_or_default());
        let has_words = !words.is_empty();
        words.retain(|word| !is_filler(word) && word != "all");

        let sport = sport.or_else(|| only_sport_in(&words));
        if sport.is_some() {
            words.retain(|word| Sport::parse(word) != sport);
        }
        match words.as_slice() {
            [] if sport.is_some() && has_words => Self { sport, topic, text: None },
            [word] => match Topic::parse(word) {
                Some(named) if topic.is_none_or(|given| given == named) => {
                    Self { sport, topic: Some(named), text: None }
                }
                _ => Self { sport, topic, text },
            },
            _ => Self { sport, topic, text },
        }
    }
}

fn only_sport_in(words: &[String]) -> Option<Sport> {
    let mut sports = words.iter().filter_map(|word| Sport::parse(word));
    let first = sports.next()?;
    sports.all(|other| other == first).then_some(first)
}

pub struct KnowledgeAnswer<'a> {
    pub page: Page<&'a KnowledgeEntry>,
    /// It is `None` if there was no text to match.
    pub matched_by: Option<MatchedBy>,
}

impl SearchIndex<KnowledgeEntry> {
    /// With the model, every entry is ranked, because no similarity separates hits from misses.
    pub async fn look_up(
        &self,
        question: &KnowledgeQuestion,
        paging: &Paging,
        embedder: &Embedder,
    ) -> Result<KnowledgeAnswer<'_>> {
        let pager = Pager::new(paging, question)?;
        let facets = [question.sport.map(facets::sport), question.topic.map(topic_facet)];
        let filter = Filter::with_facets(facets.into_iter().flatten());
        let Some(query) = &question.text else {
            let page = self.find(&SearchText::default(), &filter).page_by_score(pager);
            return Ok(KnowledgeAnswer { page, matched_by: None });
        };

        let text = SearchText::parse(query);
        let meaning = self.meaning_of(query, embedder).await;
        let mut page =
            self.page_by_similarity(&text, meaning.as_ref(), f32::MIN, &filter, pager.clone());
        if page.total == 0 {
            page = self.find_with_typos(&text, &filter).page_by_score(pager);
        } else {
            // An entry need not name its own sport, so the sport's word does not have to match.
            let is_sport =
                |word: &str| question.sport.is_some() && Sport::parse(word) == question.sport;
            let subject = text.filtered(|_, word| !is_sport(word.written()));
            page.approximate = self.find_exactly(&subject, &filter).is_empty();
        }
        let matched_by = if meaning.is_some() { MatchedBy::Meaning } else { MatchedBy::Keywords };
        Ok(KnowledgeAnswer { page, matched_by: Some(matched_by) })
    }
}
