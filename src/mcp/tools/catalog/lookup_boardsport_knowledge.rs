//! `lookup_boardsport_knowledge` gives background on a sport, by topic or by question.

use super::search_reply::SearchReply;
use crate::{
    catalog::knowledge::{KnowledgeAnswer, KnowledgeQuestion},
    domain::{Topic, records::Knowledge},
    embedding::MatchedBy,
    mcp::{reply_size::ByteBudget, tools::prelude::*},
};

const NOTHING_FOUND: &str =
    "No entry fits. Try other words in English, or pass only a sport and a topic.";

pub fn tool() -> Tool {
    ToolSpec {
        name: "lookup_boardsport_knowledge",
        title: "Look up knowledge",
        toolset: Toolset::Catalog,
        description: "Use for background on a sport: magazines, Instagram accounts, big \
                      contests, culture, gear, safety and slang. Pass a sport and topic, or a \
                      question as query.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct KnowledgeArguments {
    sport: Option<Sport>,
    topic: Option<Topic>,
    /// Matched by meaning as well as by words.
    query: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct KnowledgeResult {
    #[serde(flatten)]
    page: SearchReply<KnowledgeView>,
    /// How a query was matched. "keywords" while the embedding model is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_by: Option<MatchedBy>,
}

#[derive(Serialize, JsonSchema)]
struct KnowledgeView {
    sport: Sport,
    topic: Topic,
    title: String,
    text: String,
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit: Option<String>,
}

async fn run(call: Call, arguments: KnowledgeArguments) -> Result<KnowledgeResult> {
    let KnowledgeArguments { sport, topic, query, paging } = arguments;
    if sport.is_none() && query.is_none() {
        return Err(Failure::invalid("Pass a sport or a query."));
    }
    let question = KnowledgeQuestion::new(sport, topic, query);
    let KnowledgeAnswer { page, matched_by } =
        call.catalog.knowledge.look_up(&question, &paging, call.embedder()).await?;
    let page = SearchReply::new(page, ByteBudget::new(call.page_bytes), |entry| {
        let Knowledge { sport, topic, title, text, url, credit, .. } = entry.knowledge.clone();
        KnowledgeView { sport, topic, title, text, url, credit }
    });
    Ok(KnowledgeResult { page: page.with_hint_if_empty(NOTHING_FOUND), matched_by })
}
