//! `get_sessions` reads the diary: its sessions, how much they add up to, and one trick's figures.

use crate::{
    domain::{Day, LandingDate, Zone, page::Cursors},
    mcp::{reply_size::ByteBudget, tools::prelude::*},
    rider::diary::{
        LoggedSession, SessionPosition, SessionQuery, SessionTrick, Totals, Trend, TrickFigures,
        WeekFigures, rate_of,
    },
};

const DEFAULT_LIMIT: usize = 20;

pub fn tool() -> Tool {
    ToolSpec {
        name: "get_sessions",
        title: "Show the diary",
        toolset: Toolset::Lists,
        description: "The rider's diary, newest first, and how much they rode. With trick_name: \
                      its consistency by week, trend, first landing and last day ridden.",
    }
    .reads(run)
    .with_view()
}

#[derive(Deserialize, JsonSchema)]
struct GetSessionsArguments {
    /// YYYY-MM-DD.
    from: Option<Day>,
    to: Option<Day>,
    trick_name: Option<String>,
    spot: Option<String>,
    sport: Option<Sport>,
    #[schemars(range(max = 50))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetSessionsResult {
    results: Vec<SessionView>,
    /// The sessions on all pages.
    total: u64,
    next_cursor: Option<String>,
    totals: TotalsView,
    #[serde(skip_serializing_if = "Option::is_none")]
    trick: Option<TrickFiguresView>,
}

/// Over all pages. With trick_name, landed and attempts are that trick's.
#[derive(Serialize, JsonSchema)]
struct TotalsView {
    sessions: u64,
    days: u64,
    /// Of the sessions that gave theirs.
    minutes: u64,
    landed: u64,
    attempts: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SessionView {
    id: String,
    date: Day,
    sport: Option<Sport>,
    spot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot_id: Option<String>,
    minutes: Option<u32>,
    notes: Option<String>,
    tricks: Vec<SessionTrickView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SessionTrickView {
    name: String,
    landed: Option<u32>,
    attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    obstacle: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TrickFiguresView {
    name: String,
    sport: Option<Sport>,
    landed: u64,
    attempts: u64,
    /// From 0 to 1, over the sessions that counted attempts.
    rate: Option<f64>,
    /// improving, steady or declining: the later half of weeks against the earlier half.
    trend: Option<&'static str>,
    /// Over all time, and from lists too. It may be a month, a year or "earlier". Null is never.
    first_landed_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_landed_spot: Option<String>,
    /// Over all time.
    last_ridden_on: Option<Day>,
    /// The latest weeks in which it was ridden, oldest first.
    weeks: Vec<WeekView>,
    /// For earlier weeks, pass from and to.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    weeks_truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct WeekView {
    /// Its Monday.
    week: Day,
    sessions: u64,
    landed: u64,
    attempts: u64,
    rate: Option<f64>,
}

async fn run(call: Call, arguments: GetSessionsArguments) -> Result<GetSessionsResult> {
    let GetSessionsArguments { from, to, trick_name, spot, sport, limit, cursor } = arguments;
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        return Err(Failure::invalid("from must not be after to."));
    }
    let cursors = Cursors::of(&(from, to, &trick_name, &spot, sport));
    let before: Option<SessionPosition> = cursors.read(cursor.as_deref())?;
    let limit = limit.unwrap_or(DEFAULT_LIMIT);
    let shown_bytes = call.page_bytes;
    let query = SessionQuery { from, to, sport, spot, trick_name, before, limit, shown_bytes };
    let found = call.rider().await?.sessions(&query).await.map_err(explain)?;

    let trick = found.trick.map(|figures| TrickFiguresView::new(figures, &found.totals));
    let mut budget = ByteBudget::new(call.page_bytes);
    budget.reserve(&trick);
    let mut results = Vec::new();
    let mut last_shown = None;
    let mut has_more = found.has_more;
    for session in found.sessions {
        let position = session.position();
        let view = SessionView::new(session);
        if !budget.try_add(&view) {
            has_more = true;
            break;
        }
        results.push(view);
        last_shown = Some(position);
    }

    let Totals { sessions, days, minutes, landed, attempts, .. } = found.totals;
    Ok(GetSessionsResult {
        results,
        total: sessions,
        next_cursor: last_shown.filter(|_| has_more).map(|position| cursors.write(position)),
        totals: TotalsView { sessions, days, minutes, landed, attempts },
        trick,
    })
}

impl SessionView {
    fn new(session: LoggedSession) -> Self {
        let LoggedSession { id, day, sport, spot, minutes, notes, tricks, .. } = session;
        let (spot, spot_id) = spot.map_or((None, None), |spot| (spot.name, spot.id));
        let tricks = tricks.into_iter().map(SessionTrickView::new).collect();
        Self { id, date: day, sport, spot, spot_id, minutes, notes, tricks }
    }
}

impl SessionTrickView {
    fn new(tried: SessionTrick) -> Self {
        let SessionTrick { trick, landed, attempts, obstacle, clip_url, notes } = tried;
        Self { name: trick.name, landed, attempts, obstacle, clip_url, notes }
    }
}

impl TrickFiguresView {
    fn new(figures: TrickFigures, totals: &Totals) -> Self {
        let trend = figures.trend().map(|trend| match trend {
            Trend::Improving => "improving",
            Trend::Steady => "steady",
            Trend::Declining => "declining",
        });
        // A tick with no date was made before any session that landed the trick was logged.
        let first_landed_on = figures.first_landed_on.and_then(|date| match date {
            LandingDate::Unknown => LandingDate::Earlier.text(&Zone::default()),
            date => date.text(&Zone::default()),
        });
        Self {
            name: figures.name,
            sport: figures.sport,
            landed: totals.landed,
            attempts: totals.attempts,
            rate: rounded_rate(totals),
            trend,
            first_landed_on,
            first_landed_spot: figures.first_landed_spot,
            last_ridden_on: figures.last_ridden_on,
            weeks: figures.weeks.iter().map(WeekView::new).collect(),
            weeks_truncated: figures.has_earlier_weeks,
        }
    }
}

impl WeekView {
    fn new(week: &WeekFigures) -> Self {
        let Totals { sessions, landed, attempts, .. } = week.totals;
        Self { week: week.monday, sessions, landed, attempts, rate: rounded_rate(&week.totals) }
    }
}

fn rounded_rate(totals: &Totals) -> Option<f64> {
    rate_of(totals).map(|rate| (rate * 1_000.0).round() / 1_000.0)
}
