use crate::{
    catalog::knowledge::Question,
    domain::{Topic, records::Knowledge},
    embedding::MatchedBy,
    mcp::tools::prelude::*,
};

pub fn tool() -> Tool {
    About {
        name: "lookup_boardsport_knowledge",
        title: "Look up knowledge",
        toolset: Toolset::Catalog,
        effect: Effect::Reads,
        description: "Use for background on a sport: magazines, Instagram accounts, big \
                      contests, culture, gear, safety and slang. Pass a sport and topic, or a \
                      question as query.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    sport: Option<Sport>,
    topic: Option<Topic>,
    /// Matched by meaning as well as by words.
    query: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Answer {
    #[serde(flatten)]
    page: Page<Found>,
    /// How a query was matched. "keywords" while the embedding model is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_by: Option<MatchedBy>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    sport: Sport,
    topic: Topic,
    title: String,
    text: String,
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credit: Option<String>,
}

async fn run(call: Call, Arguments { sport, topic, query, paging }: Arguments) -> Result<Answer> {
    if sport.is_none() && query.is_none() {
        return Err(Failure::invalid("Pass a sport or a query."));
    }
    let question = Question::new(sport, topic, query);
    let (page, matched_by) =
        call.catalog.knowledge.look_up(&question, call.embedder(), &paging).await?;
    let page = page.map(|entry| {
        let Knowledge { sport, topic, title, text, url, credit, .. } = entry.knowledge.clone();
        Found { sport, topic, title, text, url, credit }
    });
    Ok(Answer { page, matched_by })
}
