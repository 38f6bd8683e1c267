//! `get_progress` shows a rider's landings in a period, their totals, and their recent changes.

use jiff::Timestamp;

use crate::{
    domain::{Day, Zone, page::Cursors},
    mcp::{
        reply_size::{ByteBudget, clip_text},
        tools::{
            landings::{LandingView, LandingsPage},
            prelude::*,
        },
    },
    rider::{
        diary::Totals,
        landings::LandingPosition,
        lists::ListRef,
        progress::{Period, RecentChange, RiderProgress},
    },
};

/// A change's message only has to be recognised, and ten of them must leave room for the landings.
const CHANGE_MESSAGE_BYTES: usize = 500;

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_progress",
        title: "Show progress",
        toolset: Toolset::Lists,
        description: "Use for \"what did I land this month\" or \"how am I doing\": first \
                      landings between two dates, totals, and recent changes to undo.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct ProgressArguments {
    /// YYYY-MM-DD.
    from: Option<Day>,
    to: Option<Day>,
    sport: Option<Sport>,
    /// Go by this list alone, such as a student's.
    list_name: Option<String>,
    timezone: Option<Zone>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProgressResult {
    /// Newest first. Landings with no date are listed only when no dates were asked for.
    landed: Vec<LandingView>,
    /// More landings follow at nextCursor.
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    totals: ProgressTotals,
    /// The diary's sessions in the period. Absent with list_name.
    #[serde(skip_serializing_if = "Option::is_none")]
    riding: Option<RidingView>,
    /// Newest first, whatever the period.
    recent_changes: Vec<RecentChangeView>,
}

#[derive(Serialize, JsonSchema)]
struct RidingView {
    sessions: u64,
    days: u64,
    minutes: u64,
}

/// A trick counts once, however many lists and sessions have it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProgressTotals {
    tricks: usize,
    to_do: usize,
    learning: usize,
    landed: usize,
    landed_in_period: usize,
    landed_without_date: usize,
}

impl ProgressTotals {
    fn new(progress: &RiderProgress) -> Self {
        let counts = &progress.counts;
        Self {
            tricks: counts.to_do + counts.learning + counts.landed,
            to_do: counts.to_do,
            learning: counts.learning,
            landed: counts.landed,
            landed_in_period: progress.landed_in_period,
            landed_without_date: counts.landed_without_date,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecentChangeView {
    change_id: String,
    tool: String,
    message: String,
    #[schemars(with = "String")]
    at: Timestamp,
    undone: bool,
}

impl RecentChangeView {
    fn new(change: RecentChange) -> Self {
        let RecentChange { change_id, action, mut message, at, is_undone } = change;
        clip_text(&mut message, CHANGE_MESSAGE_BYTES);
        Self { change_id, tool: action, message, at, undone: is_undone }
    }
}

async fn run(call: Call, arguments: ProgressArguments) -> Result<ProgressResult> {
    let ProgressArguments { from, to, sport, list_name, timezone, cursor } = arguments;
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        return Err(Failure::invalid("from must not be after to."));
    }
    let cursors = Cursors::of(&(from, to, sport, &list_name));
    let start: Option<LandingPosition> = cursors.read(cursor.as_deref())?;

    let rider = call.rider().await?;
    let recent_changes = rider.recent_changes().await?;
    let zone = match timezone {
        Some(zone) => zone,
        None => rider.basics().await?.zone.unwrap_or_default(),
    };
    let period = Period { from, to, zone };
    let list = list_name.map(ListRef::Name);
    let mut riding = None;
    if list.is_none() {
        let Totals { sessions, days, minutes, .. } = rider.riding_totals(from, to, sport).await?;
        riding = Some(RidingView { sessions, days, minutes });
    }
    let progress = rider.progress(&period, sport, list.as_ref(), start.as_ref());
    let progress = progress.await.map_err(explain)?;

    let totals = ProgressTotals::new(&progress);
    let recent_changes: Vec<_> = recent_changes.into_iter().map(RecentChangeView::new).collect();
    let mut budget = ByteBudget::new(call.page_bytes);
    budget.reserve(&recent_changes);
    let page = LandingsPage::new(progress.landed, &period.zone, budget);
    Ok(ProgressResult {
        landed: page.landings,
        truncated: page.next.is_some(),
        next_cursor: page.next.map(|next| cursors.write(next)),
        totals,
        riding,
        recent_changes,
    })
}
