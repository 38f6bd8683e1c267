//! Forgetting in a history what the service has forgotten, whichever host asked it to.
//!
//! The service keeps no forgotten text, only marks. So the words are first found among the turns by
//! their marks, and then every turn that holds them is deleted.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;
use tokio::task::block_in_place;

use crate::{
    companion::{
        ranking::stems,
        servers::service::{ConfirmedRider, FORGET_TOOL},
        threads::{ForgettingCheckpoint, History, Lease, Turn},
    },
    domain::{
        forgetting::{Mark, plain_words},
        text::is_filler,
    },
};

const REMOVED_RESULT: &str = r#"{"forgotten":"The rider has had this result forgotten."}"#;
const ALL_CLEARED: &str = "I have cleared our conversation too. Your lists stay as they are.";
const TURN_DROPPED: &str =
    "I dropped your last message, as you have had something in it forgotten.";

/// What the service has forgotten since a checkpoint.
pub enum MissedForgetting<'a> {
    Nothing,
    Marks(&'a [Mark]),
    Everything,
}

enum ForgottenWords {
    Everything,
    Some { fields: Vec<String>, phrases: Vec<Vec<String>> },
}

pub fn missed_forgetting<'a>(history: &History, rider: &'a ConfirmedRider) -> MissedForgetting<'a> {
    let seen = history.checkpoint.clone().unwrap_or_default();
    let was_erased = seen.memory_id.is_some() && seen.memory_id != rider.memory_id;
    match rider.forgotten.marks_since(seen.count) {
        Some([]) if !was_erased => MissedForgetting::Nothing,
        Some(marks) if !was_erased => MissedForgetting::Marks(marks),
        _ => MissedForgetting::Everything,
    }
}

/// Brings a history up to date, and the turn that has `begun`, if there is one. Returns whether
/// anything had been forgotten.
pub async fn follow_forgetting(
    lease: &Lease<'_>,
    history: &mut History,
    begun: Option<&mut Turn>,
    rider: &ConfirmedRider,
) -> Result<bool> {
    let checkpoint = Some(ForgettingCheckpoint {
        memory_id: rider.memory_id.clone(),
        count: rider.forgotten.count,
    });
    let missed = missed_forgetting(history, rider);
    if matches!(missed, MissedForgetting::Nothing) {
        if history.checkpoint != checkpoint {
            lease
                .update_history(history, |history| history.checkpoint = checkpoint.clone())
                .await?;
        }
        return Ok(false);
    }

    let past_turns = lease.all_past_turns(history).await?;
    let mut turns: Vec<&Turn> = past_turns.iter().map(|past| &past.turn).collect();
    turns.extend(begun.as_deref());
    let (forgotten, doomed_keys) = block_in_place(|| {
        let forgotten = match missed {
            MissedForgetting::Marks(marks) => identify(marks, &turns, &history.extracted_facts),
            _ => ForgottenWords::Everything,
        };
        let doomed = past_turns.iter().filter(|past| forgotten.are_in(&past.turn));
        let doomed_keys: Vec<String> = doomed.map(|past| past.turn.key.clone()).collect();
        (forgotten, doomed_keys)
    });

    if let Some(turn) = begun {
        forgotten.remove_from_unfinished(turn);
        lease.save_turn(turn).await?;
    }
    let deleted = lease.delete_past_turns(history, &doomed_keys, |history| {
        history.checkpoint = checkpoint.clone();
        history.extracted_facts.retain(|fact| !forgotten.are_quoted_in(fact));
        // Extraction from anything said before now could bring the words back.
        history.unread.clear();
        history.planned_facts.clear();
    });
    deleted.await?;
    Ok(true)
}

/// Whether `text` holds, word for word, a fact that one of the marks stands for.
pub fn holds_marked_fact(marks: &[Mark], text: &str) -> bool {
    let words = plain_words(text);
    marks.iter().any(|mark| matches!(mark, Mark::Fact(fact) if fact.find_in(&words).is_some()))
}

/// People do not repeat a fact word for word, so two thirds of its main words count as quoting it.
pub fn quotes(text: &str, fact: &str) -> bool {
    let fact_words = plain_words(fact);
    if plain_words(text).windows(fact_words.len().max(1)).any(|run| run == fact_words) {
        return true;
    }
    let wanted = main_stems(fact);
    let shared = main_stems(text).intersection(&wanted).count();
    shared >= 2 && shared * 3 >= wanted.len() * 2
}

pub fn main_stems(text: &str) -> HashSet<String> {
    let mut words = plain_words(text);
    words.retain(|word| !is_filler(word));
    stems(&words.join(" ")).into_iter().collect()
}

fn identify(marks: &[Mark], turns: &[&Turn], extracted_facts: &[String]) -> ForgottenWords {
    let of_turns = turns.iter().flat_map(|turn| texts_of(turn));
    let texts = extracted_facts.iter().cloned().chain(of_turns);
    let texts: Vec<Vec<String>> = texts.map(|text| plain_words(&text)).collect();

    let mut fields = Vec::new();
    let mut phrases = Vec::new();
    for mark in marks {
        match mark {
            Mark::Fact(fact) => {
                let found = texts.iter().find_map(|words| fact.find_in(words));
                phrases.extend(found.map(<[String]>::to_vec));
            }
            Mark::Field { field } => {
                let values = turns.iter().flat_map(|turn| values_of_field(turn, field));
                phrases.extend(values.map(|value| plain_words(&value)));
                fields.push(field.clone());
            }
        }
    }
    phrases.sort();
    phrases.dedup();
    ForgottenWords::Some { fields, phrases }
}

impl ForgottenWords {
    fn are_in(&self, turn: &Turn) -> bool {
        let Self::Some { fields, .. } = self else { return true };
        let has_field = fields.iter().any(|field| !values_of_field(turn, field).is_empty());
        has_field || texts_of(turn).iter().any(|text| self.are_quoted_in(text))
    }

    fn are_quoted_in(&self, text: &str) -> bool {
        let Self::Some { phrases, .. } = self else { return true };
        phrases.iter().any(|phrase| quotes(text, &phrase.join(" ")))
    }

    /// A turn that did the forgetting is finished without what it had read, and is not kept. Any
    /// other is given up if it holds the words, as it could save them again.
    fn remove_from_unfinished(&self, turn: &mut Turn) {
        let did_forget = turn.steps().any(|step| step.call.name == FORGET_TOOL && step.is_sent);
        if !did_forget {
            if self.are_in(turn) {
                turn.abandon(TURN_DROPPED);
            }
            return;
        }
        turn.progress.is_forgotten = true;
        for step in turn.steps_mut().filter(|step| step.call.name != FORGET_TOOL) {
            let Some(result) = &mut step.result else { continue };
            if strings_in(result).iter().any(|text| self.are_quoted_in(text)) {
                *result = REMOVED_RESULT.into();
            }
        }
        let notices = &mut turn.progress.notices;
        if matches!(self, Self::Everything) && !notices.iter().any(|notice| notice == ALL_CLEARED) {
            notices.push(ALL_CLEARED.into());
        }
    }
}

/// Everything that was said, sent or read in a turn.
fn texts_of(turn: &Turn) -> Vec<String> {
    // A prompt that a command filled in may hold remembered facts, as JSON among its words.
    let request = turn.request().replace("\\n", " ");
    let mut texts = vec![turn.own_words(), request, turn.reply()];
    texts.extend(turn.progress.extracted_facts.clone());
    for round in &turn.progress.rounds {
        round.extras.values().for_each(|value| collect_strings(value, &mut texts));
    }
    for step in turn.steps() {
        texts.extend(strings_in(&step.call.arguments));
        texts.extend(step.result.iter().flat_map(|result| strings_in(result)));
    }
    texts
}

/// What a turn saved or recalled of one of the profile's fields.
fn values_of_field(turn: &Turn, field: &str) -> Vec<String> {
    let name_in_results = if field == "user_name" { "userName" } else { field };
    let mut values = Vec::new();
    for step in turn.steps().filter(|step| step.call.name.ends_with("_user_info")) {
        let result = step.result.as_deref().unwrap_or_default();
        for (json, name) in [(step.call.arguments.as_str(), field), (result, name_in_results)] {
            let object: Value = serde_json::from_str(json).unwrap_or_default();
            collect_strings(object.get(name).unwrap_or(&Value::Null), &mut values);
        }
    }
    values
}

/// The strings in a JSON text, without their escapes, or else the text itself.
fn strings_in(text: &str) -> Vec<String> {
    let Ok(value) = serde_json::from_str(text) else { return vec![text.to_owned()] };
    let mut strings = Vec::new();
    collect_strings(&value, &mut strings);
    strings
}

fn collect_strings(value: &Value, strings: &mut Vec<String>) {
    match value {
        Value::String(text) => strings.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(fields) => fields.values().for_each(|item| collect_strings(item, strings)),
        _ => {}
    }
}
