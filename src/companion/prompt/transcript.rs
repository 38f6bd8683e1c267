//! Turns, as the messages that a model is shown.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::shorten::shorten;
use crate::companion::{
    model::tokens,
    threads::{CallStep, ModelRound, Turn, join_paragraphs},
};

/// The least that a call takes, with a result that says little more than that it was too long.
const MIN_STEP_TOKENS: usize = 130;
/// What the two messages of a call take besides its arguments and its result.
const STEP_FRAME_TOKENS: usize = 75;

/// A finished turn with all its calls. Only the `model` that wrote a round is sent its extras.
pub fn in_full(turn: &Turn, model: &str) -> Vec<Value> {
    let mut messages = vec![json!({ "role": "user", "content": turn.request() })];
    let mut closing = ModelRound::default();
    for round in &turn.progress.rounds {
        if round.steps.is_empty() {
            closing = round.clone();
        } else {
            messages.extend(round_messages(round, model));
        }
    }
    closing.text = join_paragraphs(std::iter::once(&closing.text).chain(&turn.progress.notices));
    if closing.text.is_empty() {
        closing.text = "(nothing more)".into();
    }
    messages.extend(round_messages(&closing, model));
    messages
}

/// A finished turn as only what was said, in about `max_tokens`.
pub fn in_brief(turn: &Turn, max_tokens: usize) -> Vec<Value> {
    let (request, reply) = excerpts(turn.request(), &turn.reply(), max_tokens);
    let reply = if reply.is_empty() { "(nothing more)" } else { &reply };
    vec![
        json!({ "role": "user", "content": request }),
        json!({ "role": "assistant", "content": reply }),
    ]
}

/// The starts of two texts. Each has half of `max_tokens`, and whatever the other does not need.
pub fn excerpts(first: &str, second: &str, max_tokens: usize) -> (String, String) {
    let share = fair_share(vec![tokens::count(first), tokens::count(second)], max_tokens);
    (tokens::truncate(first, share), tokens::truncate(second, share))
}

/// The calls of the turn that is being answered, with their results, in at most `max_tokens`.
pub fn calls_so_far(turn: &Turn, model: &str, max_tokens: usize) -> Vec<Value> {
    let render = |rounds: &[ModelRound]| -> Vec<Value> {
        rounds.iter().flat_map(|round| round_messages(round, model)).collect()
    };
    let whole = render(&turn.progress.rounds);
    if tokens::count_all(&whole) <= max_tokens {
        return whole;
    }

    let mut rounds = latest_rounds(&turn.progress.rounds, (max_tokens / MIN_STEP_TOKENS).max(1));
    if size_of_extras(&rounds) > max_tokens / 2 {
        // The providers that insist on their extras have large windows, and never get here.
        for round in &mut rounds {
            round.model.clear();
        }
    }
    let step_count: usize = rounds.iter().map(|round| round.steps.len()).sum();
    let mut room =
        max_tokens.saturating_sub(step_count * STEP_FRAME_TOKENS + size_of_extras(&rounds));
    loop {
        let messages = render(&with_texts_shortened(&rounds, room));
        // JSON inside a message is escaped, and so is a little longer than it was measured.
        let excess = tokens::count_all(&messages).saturating_sub(max_tokens);
        if excess == 0 || room == 0 {
            return messages;
        }
        room = room.saturating_sub(excess.max(room / 20));
    }
}

fn latest_rounds(rounds: &[ModelRound], max_steps: usize) -> Vec<ModelRound> {
    let mut kept = Vec::new();
    let mut steps_left = max_steps;
    for round in rounds.iter().rev() {
        if steps_left == 0 {
            break;
        }
        let mut round = round.clone();
        round.steps.truncate(steps_left);
        steps_left -= round.steps.len();
        kept.push(round);
    }
    kept.reverse();
    kept
}

fn size_of_extras(rounds: &[ModelRound]) -> usize {
    let size = |extras: &JsonObject| extras.values().map(tokens::count_json).sum::<usize>();
    let mut total = 0;
    for round in rounds.iter().filter(|round| !round.model.is_empty()) {
        total += size(&round.extras);
        total += round.steps.iter().map(|step| size(&step.call.extras)).sum::<usize>();
    }
    total
}

/// Shortens the longest of the rounds' texts, arguments and results, until all fit in `room`.
fn with_texts_shortened(rounds: &[ModelRound], room: usize) -> Vec<ModelRound> {
    let mut rounds = rounds.to_vec();
    let mut texts: Vec<&mut String> = Vec::new();
    for round in &mut rounds {
        texts.push(&mut round.text);
        for step in &mut round.steps {
            texts.push(&mut step.call.arguments);
            texts.extend(step.result.as_mut());
        }
    }
    let share = fair_share(texts.iter().map(|text| tokens::count(text)).collect(), room);
    for text in texts {
        *text = shorten(text, share);
    }
    rounds
}

/// The largest cap under which the sizes add up to no more than `total`.
fn fair_share(mut sizes: Vec<usize>, total: usize) -> usize {
    sizes.sort_unstable();
    let mut left = total;
    for (place, size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - place);
        if *size > share {
            return share;
        }
        left -= size;
    }
    total
}

fn round_messages(round: &ModelRound, model: &str) -> Vec<Value> {
    let sends_extras = round.model == model;
    let mut message = if sends_extras { round.extras.clone() } else { JsonObject::new() };
    message.insert("role".into(), "assistant".into());
    message.insert("content".into(), round.text.as_str().into());
    if !round.steps.is_empty() {
        let calls = round.steps.iter().map(|step| call_object(step, sends_extras));
        message.insert("tool_calls".into(), calls.collect());
    }

    let mut messages = vec![Value::Object(message)];
    for step in &round.steps {
        messages
            .push(json!({ "role": "tool", "tool_call_id": step.call.id, "content": step.result }));
    }
    messages
}

fn call_object(step: &CallStep, sends_extras: bool) -> Value {
    // Servers reject a history that holds malformed arguments. The result quotes them.
    let arguments = Value::from(step.arguments().unwrap_or_default()).to_string();
    let mut call = if sends_extras { step.call.extras.clone() } else { JsonObject::new() };
    call.insert("id".into(), step.call.id.as_str().into());
    call.insert("type".into(), "function".into());
    call.insert("function".into(), json!({ "name": step.call.name, "arguments": arguments }));
    Value::Object(call)
}
