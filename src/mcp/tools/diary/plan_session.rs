//! `plan_session` says what to practise, for how long, and why.

use crate::{
    domain::{
        Day, Terrain, TerrainMention, TrickStatus, Vocabulary,
        injury::BodyArea,
        limits::{NAME_CHARS, SESSION_MINUTES},
    },
    mcp::{
        facts::CautionsView,
        tools::{prelude::*, wording::join_names},
    },
    rider::{
        lists::ListRef,
        plan::{Plan, PlanItem, PlanRequest, Purpose},
    },
};

const DEFAULT_MINUTES: u32 = 60;

pub fn tool() -> Tool {
    ToolSpec {
        name: "plan_session",
        title: "Plan a session",
        toolset: Toolset::Lists,
        description: "Use for \"what should I practise today\": tricks for the time and terrain, \
                      by recent consistency and injuries, each with a reason. Saves nothing.",
    }
    .reads(run)
}

#[derive(Deserialize, JsonSchema)]
struct PlanSessionArguments {
    /// Default 60.
    #[schemars(range(max = SESSION_MINUTES))]
    minutes: Option<u32>,
    /// Any of flat, ledge, rail, transition, jump, slope, powder, wave, wake, trail.
    #[schemars(length(max = NAME_CHARS))]
    terrain: Option<String>,
    #[schemars(length(max = NAME_CHARS))]
    spot: Option<String>,
    sport: Option<Sport>,
    /// Only this list's tricks, such as a student's.
    list_name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct PlanSessionResult {
    /// As asked, or else the one that the rider rode last, of those that suit the spot and terrain.
    sport: Sport,
    minutes: u32,
    /// Empty means any.
    terrain: Vec<Terrain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot: Option<String>,
    /// Whom it is for, if not the rider.
    #[serde(skip_serializing_if = "Option::is_none")]
    person: Option<String>,
    /// In the order in which to ride them.
    plan: Vec<PlanItemView>,
    /// What was assumed or left out.
    notes: Vec<String>,
    #[serde(flatten)]
    cautions: CautionsView,
}

#[derive(Serialize, JsonSchema)]
struct PlanItemView {
    name: String,
    /// warm_up, refresh, practice or new.
    purpose: &'static str,
    minutes: u32,
    reason: String,
}

async fn run(call: Call, arguments: PlanSessionArguments) -> Result<PlanSessionResult> {
    let PlanSessionArguments { minutes, terrain, spot, sport, list_name } = arguments;
    let minutes = minutes.unwrap_or(DEFAULT_MINUTES);
    let request = PlanRequest {
        minutes,
        terrain: terrain.as_deref().map(parse_terrain).transpose()?.unwrap_or_default(),
        spot,
        sport,
        list: list_name.map(ListRef::Name),
        reads_cautions: call.shows_cautions(),
    };
    let plan = call.rider().await?.plan(&request).await.map_err(explain)?;
    Ok(PlanSessionResult {
        notes: notes_on(&plan),
        sport: plan.setting.sport,
        minutes,
        terrain: plan.setting.terrain,
        spot: plan.setting.spot_name,
        person: plan.person,
        plan: plan.items.iter().map(PlanItemView::new).collect(),
        cautions: CautionsView::new(&plan.cautions),
    })
}

/// A word that is not understood may turn the meaning round, as in "no rails".
fn parse_terrain(text: &str) -> Result<Vec<Terrain>> {
    let mention = TerrainMention::read(text);
    if mention.is_whole {
        return Ok(mention.terrain);
    }
    let choices = Terrain::names().join(", ");
    Err(Failure::invalid(format!("terrain must be one or more of: {choices}, park, street.")))
}

fn notes_on(plan: &Plan) -> Vec<String> {
    let Plan { setting, items, left_out, cautions, .. } = plan;
    let mut notes = Vec::new();
    if setting.is_unfamiliar_sport {
        notes.push("The sport is a guess. Pass sport to correct it.".into());
    }
    if setting.is_terrain_inferred {
        notes.push("The terrain is a guess from the spot. Pass terrain to correct it.".into());
    } else if setting.spot_name.is_some() && setting.terrain.is_empty() {
        notes.push("The spot's terrain is not known. Pass terrain to narrow the plan.".into());
    }
    if cautions.iter().any(|caution| caution.areas.contains(&BodyArea::Head)) {
        let note = "No riding is planned with a head injury. Once a doctor has cleared it, replace \
                    or forget that fact.";
        return vec![note.into()];
    }
    if !cautions.is_empty() {
        let note = "For the injuries in cautions, this has nothing new, and only easier tricks. \
                    It cannot tell whether riding is safe at all: stop at any pain.";
        notes.push(note.into());
    }
    if !left_out.for_injury.is_empty() {
        notes.push(format!("Left out until it has healed: {}.", join_names(&left_out.for_injury)));
    }
    if !left_out.for_unknown_terrain.is_empty() {
        let names = join_names(&left_out.for_unknown_terrain);
        notes.push(format!("Left out, since the terrain for it is not known: {names}."));
    }
    if items.is_empty() {
        notes.push(format!("No {} trick fits all of this.", setting.sport.name()));
    }
    notes
}

impl PlanItemView {
    fn new(item: &PlanItem) -> Self {
        let purpose = match item.purpose {
            Purpose::WarmUp => "warm_up",
            Purpose::Refresh => "refresh",
            Purpose::Practice => "practice",
            Purpose::New => "new",
        };
        Self { name: item.name.clone(), purpose, minutes: item.minutes, reason: reason_for(item) }
    }
}

fn reason_for(item: &PlanItem) -> String {
    let form = item.form;
    let standing = match (item.purpose, item.listed_status) {
        (Purpose::WarmUp, _) if item.is_implied => "Tricks that have been landed build on it.",
        (Purpose::WarmUp, _) => "Already landed, so it is an easy start.",
        (Purpose::Refresh, _) => "Landed, but not ridden for a while.",
        (Purpose::Practice, Some(TrickStatus::Learning)) if form.rate().is_none() => {
            if item.is_landed { "Being relearnt." } else { "Being learned." }
        }
        (Purpose::Practice, _) if item.is_landed => "Landed, but still being worked on.",
        (Purpose::Practice, _) => "Tried, but not landed yet.",
        (Purpose::New, Some(_)) => "On a list, and not begun.",
        (Purpose::New, None) => {
            item.recommendation.as_deref().unwrap_or("The easiest trick for this terrain.")
        }
    };

    let mut sentences = vec![standing.to_owned()];
    if form.rate().is_some() {
        let sessions = match form.sessions {
            1 => "session".to_owned(),
            count => format!("{count} sessions"),
        };
        sentences
            .push(format!("Made {} of {} in its last {sessions}.", form.landed, form.attempts));
    }
    if let Some(Day(last)) = form.last_ridden_on {
        sentences.push(format!("Last ridden on {last}."));
    }
    if !item.missing.is_empty() {
        sentences.push(format!(
            "It builds on {}, with no landing on record.",
            join_names(&item.missing)
        ));
    }
    sentences.join(" ")
}
