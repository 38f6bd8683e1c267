//! `update_trick_status` changes the status, date, notes, spot or clip of a trick.

use jiff::Timestamp;

use super::ListArguments;
use crate::{
    domain::{LandingDate, TrickDetail, TrickStatus, Vocabulary, Zone, limits::NOTES_CHARS},
    mcp::tools::{
        prelude::*,
        wording::{check_clip_url, join_names},
    },
    rider::lists::{LandingAfterUpdate, RowDetails, TrickRef, TrickUpdated, UpdateTrick},
};

/// A model that wants a note gone first tries `""` or `null`, which hosts also send for arguments
/// that are not in use. So a call that changes nothing says what does work.
const HOW_TO_CLEAR: &str = "A blank argument changes nothing: to remove the notes, spot or clip, \
                            pass clear, such as [\"notes\"].";

pub fn tool() -> Tool {
    ToolSpec {
        name: "update_trick_status",
        title: "Update a trick",
        toolset: Toolset::Lists,
        description: "Change a listed trick's status, first landing, notes or clip, on all the \
                      rider's own lists unless one is named. Complete is landed; Learning keeps a \
                      landing, To Do withdraws it.",
    }
    .writes(WriteKind::Destructive, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct UpdateTrickArguments {
    trick_name: Option<String>,
    trick_id: Option<String>,
    #[serde(flatten)]
    list: ListArguments,
    sport: Option<Sport>,
    status: Option<TrickStatus>,
    /// Replaces the notes.
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
    clip_url: Option<String>,
    /// Or its name.
    spot_id: Option<String>,
    /// YYYY-MM-DD, YYYY-MM, YYYY or "earlier". With no status, corrects the date.
    landed_on: Option<LandingDate>,
    #[serde(default)]
    clear: Vec<TrickDetail>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateTrickResult {
    /// The row that got the notes, if there were any. Null for a trick that is on no list.
    trick_id: Option<String>,
    trick_name: String,
    new_status: TrickStatus,
    /// The names of the lists on which it was updated.
    lists: Vec<String>,
    /// Whatever was replaced or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous: Option<PreviousValues>,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PreviousValues {
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TrickStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landed_on: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    landed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip_url: Option<String>,
}

impl PreviousValues {
    fn new(before: RowDetails, after: &RowDetails) -> Self {
        fn if_replaced<T: PartialEq>(old: Option<T>, new: &Option<T>) -> Option<T> {
            if old == *new { None } else { old }
        }
        let date = if_replaced(before.landed_on, &after.landed_on);
        Self {
            status: if_replaced(Some(before.status), &Some(after.status)),
            landed_on: date.and_then(|date| date.text(&Zone::default())),
            landed_at: date.and_then(LandingDate::instant),
            spot_id: if_replaced(before.spot_id, &after.spot_id),
            notes: if_replaced(before.notes, &after.notes),
            clip_url: if_replaced(before.clip_url, &after.clip_url),
        }
    }

    fn has(&self, detail: TrickDetail) -> bool {
        match detail {
            TrickDetail::Notes => self.notes.is_some(),
            TrickDetail::Spot => self.spot_id.is_some(),
            TrickDetail::Clip => self.clip_url.is_some(),
        }
    }
}

async fn run(
    call: WriteCall,
    arguments: UpdateTrickArguments,
) -> Result<WriteResult<UpdateTrickResult>> {
    let by_id = arguments.trick_id.map(TrickRef::Id);
    let by_name = arguments.trick_name.map(TrickRef::Name);
    let write = UpdateTrick {
        trick: by_id.or(by_name).ok_or_else(|| Failure::invalid("Pass trick_name or trick_id."))?,
        list: arguments.list.optional(),
        sport: arguments.sport,
        status: arguments.status,
        landed_on: arguments.landed_on,
        spot_id: arguments.spot_id,
        notes: arguments.notes,
        clip_url: arguments.clip_url,
        clear: arguments.clear,
    };
    check_arguments(&write)?;
    call.commit(&write, |updated| describe(&write, updated)).await
}

fn check_arguments(write: &UpdateTrick) -> Result<()> {
    if write.landed_on.is_some() && write.status.is_some_and(|it| it != TrickStatus::Complete) {
        return Err(Failure::invalid("landed_on goes with status Complete, or with no status."));
    }
    check_clip_url("clip_url", write.clip_url.as_deref())?;

    let details = [
        (TrickDetail::Notes, "notes", &write.notes),
        (TrickDetail::Spot, "spot_id", &write.spot_id),
        (TrickDetail::Clip, "clip_url", &write.clip_url),
    ];
    for (detail, argument, value) in details {
        if value.is_some() && write.clear.contains(&detail) {
            let name = detail.name();
            let message =
                format!("clear has {name}, and {argument} is given too. Pass one of them.");
            return Err(Failure::invalid(message));
        }
    }
    let sets_detail = details.iter().any(|(_, _, value)| value.is_some());
    if write.status.is_none() && write.landed_on.is_none() && !sets_detail && write.clear.is_empty()
    {
        let message = format!("Pass status, notes, clip_url, spot_id or landed_on. {HOW_TO_CLEAR}");
        return Err(Failure::invalid(message));
    }
    Ok(())
}

fn describe(write: &UpdateTrick, updated: TrickUpdated) -> WriteReply<UpdateTrickResult> {
    let mut sentences = vec![headline(write, &updated)];
    sentences.extend(describe_landing(write, &updated));

    let TrickUpdated { id, name, list_titles, before, after, changed, .. } = updated;
    let previous = PreviousValues::new(before, &after);
    let (mut removed, mut replaced) = (Vec::new(), Vec::new());
    for detail in TrickDetail::all().filter(|detail| previous.has(*detail)) {
        let names = if write.clear.contains(&detail) { &mut removed } else { &mut replaced };
        names.push(detail.name());
    }
    if previous.landed_on.is_some() && after.landed_on.is_some() {
        replaced.push("date");
    }
    if !replaced.is_empty() {
        sentences.push(format!("Replaced its {}; see previous.", join_names(&replaced)));
    }
    if !removed.is_empty() {
        sentences.push(format!("Removed its {}.", join_names(&removed)));
    } else if !changed && !write.clear.is_empty() {
        sentences.push("It had nothing of that kind to remove.".into());
    } else if !changed && write.landed_on.is_none() {
        sentences.push(HOW_TO_CLEAR.into());
    }

    let result = UpdateTrickResult {
        trick_id: id,
        trick_name: name,
        new_status: after.status,
        lists: list_titles,
        previous: Some(previous).filter(|previous| *previous != PreviousValues::default()),
    };
    WriteReply { message: sentences.join(" "), result }
}

fn headline(write: &UpdateTrick, updated: &TrickUpdated) -> String {
    let TrickUpdated { name, list_titles, person, before, after, changed, .. } = updated;
    if list_titles.is_empty() {
        return format!("{name} is on none of the rider's lists, but was in their history.");
    }
    let mut lists = join_names(list_titles);
    if let Some(person) = person {
        lists.push_str(&format!(" ({person}'s list)"));
    }
    let status = after.status.name();
    match (write.status.is_some() || before.status != after.status, changed) {
        (true, true) => format!("{name} is now {status} on {lists}."),
        (true, false) => format!("{name} was already {status} on {lists}."),
        (false, true) => format!("Updated {name} on {lists}."),
        (false, false) => format!("Nothing about {name} on {lists} has changed."),
    }
}

fn describe_landing(write: &UpdateTrick, updated: &TrickUpdated) -> Option<String> {
    let date = updated.after.landed_on.and_then(|date| date.text(&Zone::default()));
    let date = date.unwrap_or_else(|| "no date".into());
    Some(match updated.landing? {
        LandingAfterUpdate::Kept if write.landed_on.is_some() => format!(
            "It keeps its first landing ({date}). To correct that date, pass landed_on with no \
             status. To record a later landing, use log_session."
        ),
        LandingAfterUpdate::Kept => format!("It keeps its first landing ({date})."),
        LandingAfterUpdate::ShownBySession => format!(
            "It still counts as landed on {date}, since a session shows that. If that is wrong, \
             replace or delete the session."
        ),
        LandingAfterUpdate::TickedElsewhere => {
            "It still counts as landed, since it is Complete on another of the rider's lists."
                .into()
        }
        LandingAfterUpdate::Withdrawn => "It no longer counts as landed.".into(),
    })
}
