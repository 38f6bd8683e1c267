//! The tricks that `create_tricklist` and `add_trick_to_list` take: plain names, or entries.

use crate::{
    domain::{
        LandingDate, TrickStatus,
        limits::{NAME_CHARS, NOTES_CHARS},
    },
    mcp::tools::prelude::*,
    rider::lists::{NewTrick, TrickBatch},
};

// One row of a pasted list.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EntryArguments {
    #[schemars(length(max = NAME_CHARS))]
    name: String,
    status: Option<TrickStatus>,
    /// A day, month, year or "earlier".
    landed_on: Option<LandingDate>,
    #[schemars(length(max = NOTES_CHARS))]
    notes: Option<String>,
}

/// What the call says of all its tricks. An entry's own status and date win.
#[derive(Default)]
pub struct BatchDefaults {
    pub sport: Option<Sport>,
    pub status: Option<TrickStatus>,
    pub landed_on: Option<LandingDate>,
}

pub fn batch(names: Vec<String>, entries: Vec<EntryArguments>, all: &BatchDefaults) -> TrickBatch {
    let sport = all.sport;
    let mut tricks = Vec::new();
    for name in names {
        // A model that fills both arguments repeats the names, and the entry says more.
        if !entries.iter().any(|entry| entry.name == name) {
            let BatchDefaults { status, landed_on, .. } = *all;
            tricks.push(NewTrick { name, sport, status, landed_on, ..NewTrick::default() });
        }
    }
    for EntryArguments { name, status, landed_on, notes } in entries {
        let status = status.or(all.status.filter(|_| landed_on.is_none()));
        let landed_on = match status {
            // A tick on a pasted list is not a landing of today.
            Some(TrickStatus::Complete) => {
                landed_on.or(all.landed_on).or(Some(LandingDate::Unknown))
            }
            Some(_) => landed_on,
            None => landed_on.or(all.landed_on),
        };
        tricks.push(NewTrick { name, sport, status, landed_on, notes, ..NewTrick::default() });
    }
    TrickBatch { tricks }
}
