use crate::{
    domain::{Day, Zone},
    mcp::tools::prelude::*,
    rider::progress::{Period, Progress},
};

pub fn tool() -> Tool {
    About {
        name: "get_progress",
        title: "Show progress",
        toolset: Toolset::Lists,
        effect: Effect::Reads,
        description: "Use for \"what did I land this month\" or \"how am I doing\": landings \
                      between two dates, totals, and recent changes that can be undone.",
    }
    .runs(run)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The first day, YYYY-MM-DD.
    from: Option<Day>,
    /// The last day, included.
    to: Option<Day>,
    sport: Option<Sport>,
    /// The rider's, such as America/Denver. Default UTC.
    #[serde(default)]
    timezone: Zone,
}

async fn run(call: Call, Arguments { from, to, sport, timezone }: Arguments) -> Result<Progress> {
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        return Err(Failure::invalid("from must not be after to."));
    }
    call.rider()?.progress(&Period { from, to, zone: timezone }, sport).await
}
