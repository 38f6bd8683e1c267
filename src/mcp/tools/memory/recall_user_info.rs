//! `recall_user_info` shows what is remembered of a rider, with the facts that best fit a query.

use crate::{
    domain::{Stance, Zone, page::Cursors},
    embedding::MatchedBy,
    mcp::{
        facts::{CautionsView, FactView},
        reply_size::ByteBudget,
        tools::prelude::*,
    },
    rider::memory::{FactRank, RankedFact},
};

const DEFAULT_FACTS_PER_PAGE: usize = 10;

pub fn tool() -> Tool {
    ToolSpec {
        name: "recall_user_info",
        title: "Recall the rider",
        toolset: Toolset::Memory,
        description: "Use before personal advice, or when asked what you know of the rider: \
                      their profile, injuries, and the facts that best fit a query.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct RecallArguments {
    /// Matched by meaning. Default: newest first.
    query: Option<String>,
    /// Default 10.
    #[schemars(range(max = 50))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecallResult {
    user_name: Option<String>,
    sports: Vec<String>,
    stance: Option<Stance>,
    home: Option<String>,
    timezone: Option<Zone>,
    #[serde(flatten)]
    cautions: CautionsView,
    /// Best first, or newest first with no query. The last may not bear on the query at all.
    facts: Vec<FactView>,
    total: usize,
    next_cursor: Option<String>,
    /// "keywords" while the embedding model is absent, or has not yet read every fact.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched_by: Option<MatchedBy>,
}

async fn run(call: Call, arguments: RecallArguments) -> Result<RecallResult> {
    let RecallArguments { query, limit, cursor } = arguments;
    let cursors = Cursors::of(&query);
    let start: Option<FactRank> = cursors.read(cursor.as_deref())?;
    let recalled = call.rider().await?.recall(query.as_deref()).await?;
    let total = recalled.facts.len();

    let limit = limit.unwrap_or(DEFAULT_FACTS_PER_PAGE);
    let mut budget = ByteBudget::new(call.page_bytes);
    budget.reserve(&recalled.basics.user_name);
    let cautions = CautionsView::new(&recalled.cautions);
    budget.reserve(&cautions);
    let mut facts = Vec::new();
    let mut next_cursor = None;
    for RankedFact { fact, has_ended, rank } in recalled.facts {
        let was_on_earlier_page = start.is_some_and(|start| rank > start);
        if was_on_earlier_page {
            continue;
        }
        let view = FactView::new(fact, has_ended);
        if facts.len() == limit || !budget.try_add(&view) {
            next_cursor = Some(cursors.write(rank));
            break;
        }
        facts.push(view);
    }

    Ok(RecallResult {
        user_name: recalled.basics.user_name,
        sports: recalled.basics.sports,
        stance: recalled.basics.stance,
        home: recalled.basics.home,
        timezone: recalled.basics.zone,
        cautions,
        facts,
        total,
        next_cursor,
        matched_by: recalled.matched_by,
    })
}
