//! Choosing which tools to offer when they do not all fit.
//!
//! Tools are ranked for the message by their own descriptions, and by example requests for those
//! of the TrickBook service. The best are offered whole, and the next best in brief. The model can
//! ask for the rest with one more tool, `find_tools`.

use std::{cell::RefCell, collections::HashMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::{Value, json};

use super::brief_tool::brief_definition;
use crate::{
    companion::{
        embeddings::Embeddings,
        model::tokens,
        ranking::{RankingIndex, best_first},
        servers::{AvailableTool, Toolbox},
        span::Span,
        threads::Turn,
    },
    domain::Vector,
};

pub const FIND_TOOLS: &str = "find_tools";
/// So many of the best tools are offered whole, besides those that the model has asked for or tried.
const WHOLE_TOOLS: usize = 2;
const TOOLS_PER_SEARCH: usize = 3;
/// "Yes, do that" says nothing by itself, so the turn before it counts too, at this weight.
const PREVIOUS_TURN_WEIGHT: f32 = 0.35;

static HINTS: LazyLock<HashMap<String, ToolHints>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/tool-hints.toml")).unwrap_or_default()
});

#[derive(Deserialize)]
struct ToolHints {
    #[serde(default)]
    boost: f32,
    words: String,
    requests: Vec<String>,
}

#[derive(Default)]
pub struct ToolRouter {
    /// The vector of each description and example request that has been needed so far.
    vectors: RefCell<HashMap<String, Vector>>,
}

impl ToolRouter {
    /// The definitions to send, in the servers' own order.
    pub async fn choose(
        &self,
        toolbox: &Toolbox<'_>,
        turn: &Turn,
        previous: Option<&Turn>,
        max_tokens: usize,
        embeddings: &Embeddings,
        parent: &Span,
    ) -> Vec<Value> {
        let span = parent.step("route tools");
        let mut definitions =
            Vec::from_iter(toolbox.tools.iter().map(|tool| tool.definition.clone()));
        if tokens::count_all(&definitions) > max_tokens {
            let index = self.index(toolbox, embeddings).await;
            let mut scores = scores_for(&index, &turn.own_words(), embeddings).await;
            if let Some(previous) = previous {
                let said = format!("{}\n{}", previous.own_words(), previous.reply());
                let earlier_scores = scores_for(&index, &said, embeddings).await;
                for (score, earlier) in scores.iter_mut().zip(earlier_scores) {
                    *score += PREVIOUS_TURN_WEIGHT * earlier.max(0.0);
                }
            }
            for (score, tool) in scores.iter_mut().zip(&toolbox.tools) {
                *score += HINTS.get(&tool.name).map_or(0.0, |hints| hints.boost);
            }
            definitions = fit(toolbox, turn, &scores, max_tokens);
        }
        span.set_count("trickbook.tools.available", toolbox.tools.len());
        span.set_count("trickbook.tools.offered", definitions.len());
        span.set_tokens(tokens::count_all(&definitions), None);
        definitions
    }

    /// The names of the tools that the model means by `query`, best first.
    pub async fn search(
        &self,
        toolbox: &Toolbox<'_>,
        query: &str,
        embeddings: &Embeddings,
    ) -> Vec<String> {
        let names = || toolbox.tools.iter().map(|tool| tool.name.clone());
        let words: Vec<&str> = query.split([' ', ',', '"']).collect();
        let named: Vec<String> = names().filter(|name| words.contains(&name.as_str())).collect();
        if !named.is_empty() {
            return named;
        }
        let index = self.index(toolbox, embeddings).await;
        let ranked = best_first(&scores_for(&index, query, embeddings).await);
        ranked.into_iter().take(TOOLS_PER_SEARCH).filter_map(|place| names().nth(place)).collect()
    }

    async fn index(&self, toolbox: &Toolbox<'_>, embeddings: &Embeddings) -> RankingIndex {
        let mut index = RankingIndex::default();
        for tool in &toolbox.tools {
            let description = tool.listed.description.as_deref().unwrap_or_default();
            let mut sentences =
                vec![format!("{}. {description}", tool.name.replace(['_', '-'], " "))];
            let hints = HINTS.get(&tool.name);
            sentences.extend(hints.into_iter().flat_map(|hints| hints.requests.clone()));

            let mut vectors = Vec::new();
            for sentence in &sentences {
                vectors.extend(self.vector_of(sentence, embeddings).await);
            }
            sentences.extend(hints.map(|hints| hints.words.clone()));
            index.add(&sentences.join("\n"), vectors);
        }
        index
    }

    async fn vector_of(&self, sentence: &str, embeddings: &Embeddings) -> Option<Vector> {
        if let Some(vector) = self.vectors.borrow().get(sentence) {
            return Some(vector.clone());
        }
        let vector = embeddings.embed(sentence).await?;
        self.vectors.borrow_mut().insert(sentence.to_owned(), vector.clone());
        Some(vector)
    }
}

async fn scores_for(index: &RankingIndex, text: &str, embeddings: &Embeddings) -> Vec<f32> {
    index.scores(text, embeddings.embed(text).await.as_ref())
}

/// As many tools as fit: those that the model asked for or has just tried, and then the rest by score.
fn fit(toolbox: &Toolbox<'_>, turn: &Turn, scores: &[f32], max_tokens: usize) -> Vec<Value> {
    let last_steps = turn.progress.rounds.last().into_iter().flat_map(|round| &round.steps);
    let named = turn.progress.requested_tools.iter().chain(last_steps.map(|step| &step.call.name));
    let mut wanted: Vec<&AvailableTool<'_>> = named.filter_map(|name| toolbox.find(name)).collect();
    let whole_count = wanted.len() + WHOLE_TOOLS;
    wanted.extend(best_first(scores).into_iter().filter_map(|place| toolbox.tools.get(place)));

    let name_tokens = max_tokens / 16;
    let finder_tokens = tokens::count_json(&finder_definition("")) + name_tokens;
    let Some(mut room) = max_tokens.checked_sub(finder_tokens) else { return Vec::new() };
    let mut chosen: HashMap<&str, Value> = HashMap::new();
    let mut left_out: Vec<&str> = Vec::new();
    for (place, tool) in wanted.into_iter().enumerate() {
        if chosen.contains_key(tool.name.as_str()) {
            continue;
        }
        let is_whole = place < whole_count && tokens::count_json(&tool.definition) <= room;
        let definition = if is_whole { tool.definition.clone() } else { brief_definition(tool) };
        match room.checked_sub(tokens::count_json(&definition)) {
            Some(left) => {
                room = left;
                chosen.insert(&tool.name, definition);
            }
            None => left_out.push(&tool.name),
        }
    }

    let finder = finder_definition(&tokens::truncate(&left_out.join(", "), name_tokens + room));
    let offered = toolbox.tools.iter().filter_map(|tool| chosen.remove(tool.name.as_str()));
    offered.chain([finder]).collect()
}

fn finder_definition(other_names: &str) -> Value {
    let description = format!("Get another tool, by name or purpose: {other_names}");
    let parameters = json!({
        "type": "object",
        "properties": { "query": { "type": "string" } },
        "required": ["query"],
    });
    let function =
        json!({ "name": FIND_TOOLS, "description": description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hints_are_well_formed() {
        assert!(super::HINTS.contains_key("search_spots"));
    }
}
