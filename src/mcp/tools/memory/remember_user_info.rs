//! `remember_user_info` saves a rider's name, sports, stance, home, time zone or a fact.
//!
//! The stored reply names the fields and never repeats their text, because it is kept in a receipt
//! that outlives forgetting. Even a fact's id would confirm a guess at its text.

use crate::{
    domain::{
        Candidate, Day, FactKind, Stance, Zone,
        gazetteer::{self, KnownPlace},
        limits::{FACT_CHARS, NAME_CHARS},
    },
    mcp::tools::prelude::*,
    rider::memory::{FactOutcome, NewFact, Remember, Remembered, fact_id},
};

const MAX_HOME_CANDIDATES: usize = 10;

pub fn tool() -> Tool {
    ToolSpec {
        name: "remember_user_info",
        title: "Remember the rider",
        toolset: Toolset::Memory,
        description: "Use when the rider tells you something worth knowing later: their name, \
                      sports, stance, home, or a fact such as an injury. Not for landed tricks.",
    }
    .writes(WriteKind::Additive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct RememberArguments {
    #[schemars(length(max = NAME_CHARS))]
    user_name: Option<String>,
    /// Added to those known.
    #[serde(default)]
    sports: Vec<Sport>,
    stance: Option<Stance>,
    /// Town, with region or country. Sets timezone.
    home: Option<String>,
    timezone: Option<Zone>,
    /// One sentence that stands alone.
    #[schemars(length(max = FACT_CHARS))]
    fact: Option<String>,
    kind: Option<FactKind>,
    /// The fact's last day, YYYY-MM-DD.
    until: Option<Day>,
    /// The id of a fact that this one outdates.
    replaces: Option<String>,
    /// For chat hosts, not models.
    #[serde(default)]
    count_interaction: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RememberResult {
    /// The fields that were given, all of which are now remembered.
    saved: Vec<&'static str>,
    /// False if the fact, or with no fact all that was given, was known already.
    created: bool,
    // The rest is blank in the receipt, and is filled in after the commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    fact_id: Option<String>,
    /// The id of the fact that has gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced: Option<String>,
    /// The place that was understood.
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<String>,
}

async fn run(call: WriteCall, arguments: RememberArguments) -> Result<WriteResult<RememberResult>> {
    let write = arguments.into_write()?;
    if given_fields(&write).is_empty() && !write.count_interaction {
        return Err(Failure::invalid("Pass user_name, sports, stance, home, timezone or fact."));
    }
    if write.count_interaction && !call.has_idempotency_key() {
        let message = "count_interaction needs an idempotency_key, or a retry would count twice.";
        return Err(Failure::invalid(message));
    }

    let mut result = call.commit(&write, |remembered| describe(&write, remembered)).await?;
    if let Some(fact) = write.fact {
        result.fill_blank("factId", call.rider_id().map(|rider| fact_id(rider, &fact.text)));
        result.fill_blank("replaced", fact.replaces);
    }
    result.fill_blank("home", write.home.map(|home| home.label()));
    Ok(result)
}

impl RememberArguments {
    fn into_write(self) -> Result<Remember> {
        let Self { kind, until, replaces, .. } = self;
        if self.fact.is_none() && (kind.is_some() || until.is_some() || replaces.is_some()) {
            let message =
                "kind, until and replaces need fact. To change a known fact, repeat its text.";
            return Err(Failure::invalid(message));
        }
        let home = self.home.map(|text| find_home(&text, self.timezone.as_ref())).transpose()?;
        Ok(Remember {
            user_name: self.user_name,
            sports: self.sports,
            stance: self.stance,
            home,
            zone: self.timezone,
            fact: self.fact.map(|text| NewFact { text, kind, until, replaces }),
            count_interaction: self.count_interaction,
        })
    }
}

/// The one place that the text means. A time zone in the same call can tell namesakes apart.
fn find_home(text: &str, zone: Option<&Zone>) -> Result<KnownPlace> {
    let places = gazetteer::likely_readings(text);
    let is_in_zone =
        |place: &&KnownPlace| zone.is_some_and(|it| place.time_zone == Some(it.name()));
    let in_zone: Vec<_> = places.iter().filter(is_in_zone).collect();
    let candidate = |place: &KnownPlace| Candidate::new(&place.label(), &place.label());

    match (places.as_slice(), in_zone.as_slice()) {
        ([place], _) | (_, &[place]) => Ok(*place),
        ([], _) => Err(Failure::not_found(
            "home is no town, region or country that we know, so nothing was saved. \
             Pass the nearest town, such as \"Bend, Oregon\".",
            gazetteer::find_misspelled(text).iter().map(candidate).collect(),
        )),
        (several, _) => Err(Failure::ambiguous(
            "home fits several places, so nothing was saved. Pass the full name of the rider's.",
            several.iter().take(MAX_HOME_CANDIDATES).map(candidate).collect(),
        )),
    }
}

fn given_fields(write: &Remember) -> Vec<&'static str> {
    let fields = [
        ("user_name", write.user_name.is_some()),
        ("sports", !write.sports.is_empty()),
        ("stance", write.stance.is_some()),
        ("home", write.home.is_some()),
        ("timezone", write.zone.is_some()),
        ("fact", write.fact.is_some()),
    ];
    fields.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name).collect()
}

fn describe(write: &Remember, remembered: Remembered) -> WriteReply<RememberResult> {
    let Remembered { fact, replaced_another, basics_changed } = remembered;
    let saved = given_fields(write);
    let fact_changed = replaced_another || fact.is_some_and(|it| it != FactOutcome::AlreadyKnown);
    let mut message = if saved.is_empty() {
        "Counted one interaction.".to_owned()
    } else if fact_changed || basics_changed {
        format!("Remembered: {}.", saved.join(", "))
    } else {
        format!("Already remembered: {}.", saved.join(", "))
    };
    if replaced_another {
        message.push_str(" The fact that it replaces has gone.");
    }
    let result = RememberResult {
        saved,
        created: fact.map_or(basics_changed, |outcome| outcome == FactOutcome::Added),
        fact_id: fact.is_some().then(String::new),
        replaced: replaced_another.then(String::new),
        home: write.home.is_some().then(String::new),
    };
    WriteReply { message, result }
}
