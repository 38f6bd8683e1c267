//! `log_session` adds a session to the diary, or replaces one.

use super::sentences::{describe_effects, name_session};
use crate::{
    domain::{
        Candidate, Day,
        limits::{ATTEMPTS_PER_TRICK, NAME_CHARS, NOTES_CHARS, SESSION_MINUTES},
    },
    mcp::tools::{
        prelude::*,
        unlinked::UnlinkedView,
        wording::{check_clip_url, join_names},
    },
    rider::diary::{LogSession, LoggedSession, SessionLogged, TrickTried},
};

pub fn tool() -> Tool {
    ToolSpec {
        name: "log_session",
        title: "Log a session",
        toolset: Toolset::Lists,
        description: "Use whenever the rider tells of their own riding, or of a trick landed or \
                      tried: adds it to their diary. A first landing ticks their lists.",
    }
    // It removes a session only when it is asked to replace one, and that can be undone.
    .writes(WriteKind::Additive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct LogSessionArguments {
    /// YYYY-MM-DD. Default today.
    date: Option<Day>,
    sport: Option<Sport>,
    /// Any name, or an id.
    #[schemars(length(max = NAME_CHARS))]
    spot: Option<String>,
    #[schemars(range(max = SESSION_MINUTES))]
    minutes: Option<u32>,
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
    #[serde(default)]
    tricks: Vec<TrickArguments>,
    /// Id of a session to correct. Send it whole.
    replaces: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct TrickArguments {
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    /// Times landed; 1 if landed but not counted.
    #[schemars(range(max = ATTEMPTS_PER_TRICK))]
    landed: Option<u32>,
    #[schemars(range(max = ATTEMPTS_PER_TRICK))]
    attempts: Option<u32>,
    #[schemars(length(max = NAME_CHARS))]
    obstacle: Option<String>,
    clip_url: Option<String>,
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LogSessionResult {
    session_id: String,
    /// False if the diary had the very same session already.
    created: bool,
    date: Day,
    sport: Option<Sport>,
    spot: Option<String>,
    /// Null if the place was kept as the rider's words.
    spot_id: Option<String>,
    /// The spots that those words may mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spot_candidates: Vec<Candidate>,
    /// The tricks that were landed for the first time.
    first_landings: Vec<String>,
    unlinked: Vec<UnlinkedView>,
}

async fn run(
    call: WriteCall,
    arguments: LogSessionArguments,
) -> Result<WriteResult<LogSessionResult>> {
    let LogSessionArguments { date, sport, spot, minutes, notes, tricks, replaces } = arguments;
    let says_something = date.is_some() || sport.is_some() || spot.is_some() || minutes.is_some();
    if replaces.is_some() && !says_something && notes.is_none() && tricks.is_empty() {
        return Err(Failure::invalid(
            "replaces needs the whole corrected session. To remove one, use delete_session.",
        ));
    }
    let tricks = tricks.into_iter().enumerate().map(check_trick).collect::<Result<_>>()?;
    let write = LogSession { day: date, sport, spot, minutes, notes, tricks, replaces };
    call.commit(&write, describe).await
}

fn check_trick((position, given): (usize, TrickArguments)) -> Result<TrickTried> {
    let TrickArguments { name, landed, attempts, obstacle, clip_url, notes } = given;
    // No landings is a result, but no attempts is only how a model leaves the argument out.
    let attempts = attempts.filter(|attempts| *attempts > 0);
    if landed.zip(attempts).is_some_and(|(landed, attempts)| landed > attempts) {
        let message = format!("tricks[{position}].landed must not be more than its attempts.");
        return Err(Failure::invalid(message));
    }
    check_clip_url(&format!("tricks[{position}].clip_url"), clip_url.as_deref())?;
    Ok(TrickTried { name, landed, attempts, obstacle, clip_url, notes })
}

fn describe(logged: SessionLogged) -> WriteReply<LogSessionResult> {
    let message = sentences(&logged).join(" ");
    let SessionLogged { session, is_new, effects, unlinked, spot_candidates, .. } = logged;
    let (spot, spot_id) = session.spot.map_or((None, None), |spot| (spot.name, spot.id));
    let unlinked = unlinked.into_iter().map(|it| (it.trick.name, it.candidates));
    let result = LogSessionResult {
        session_id: session.id,
        created: is_new,
        date: session.day,
        sport: session.sport,
        spot,
        spot_id,
        spot_candidates,
        first_landings: effects.first_landings,
        unlinked: UnlinkedView::all(unlinked),
    };
    WriteReply { message, result }
}

fn sentences(logged: &SessionLogged) -> Vec<String> {
    let name = name_session(&logged.session);
    let mut sentences = vec![if logged.is_new {
        format!("Logged the {name}.")
    } else {
        format!("The diary has this {name} already. To log a second one like it, add a note.")
    }];
    if let Some(old) = &logged.replaced {
        sentences.push(format!("It replaces the {}.", name_session(old)));
        let dropped = parts_left_out(old, &logged.session);
        if !dropped.is_empty() {
            sentences.push(format!("That one's {} did not carry over.", join_names(&dropped)));
        }
    }
    sentences.extend(describe_effects(&logged.effects));

    let uncounted = logged.session.tricks.iter().filter(|tried| tried.landed.is_none());
    let uncounted: Vec<_> = uncounted.map(|tried| &tried.trick.name).collect();
    if !uncounted.is_empty() {
        let names = join_names(&uncounted);
        sentences.push(format!("With no count in landed, {names} counts as ridden, not landed."));
    }
    if !logged.spot_candidates.is_empty() {
        sentences.push("Several spots have that name, so it is kept as written.".into());
    }
    sentences
}

/// A model that corrects one figure may send only that, and should learn what it has dropped.
fn parts_left_out(old: &LoggedSession, new: &LoggedSession) -> Vec<&'static str> {
    let parts_of = |session: &LoggedSession| {
        let tricks = || session.tricks.iter();
        [
            ("spot", session.spot.is_some()),
            ("minutes", session.minutes.is_some()),
            ("notes", session.notes.is_some() || tricks().any(|it| it.notes.is_some())),
            ("clip", tricks().any(|it| it.clip_url.is_some())),
            ("tricks", !session.tricks.is_empty()),
        ]
    };
    let pairs = parts_of(old).into_iter().zip(parts_of(new));
    pairs.filter(|((_, had), (_, has))| *had && !has).map(|((name, _), _)| name).collect()
}
