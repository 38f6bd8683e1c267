//! Building a prompt that fits the model's window.
//!
//! What changes least comes first, so that a provider's prefix cache can be used: the character and
//! the rules, the recent turns, what is known just now, and then the message with its calls.
//!
//! Room is given out in another order, that of need: the rules and the message, the tools, the
//! results of this turn's calls, and then memory and the recent turns.

mod brief_tool;
mod context;
mod router;
mod shorten;
mod transcript;

use serde_json::{Value, json};

pub use context::Background;
pub use router::{FIND_TOOLS, ToolRouter};
pub use shorten::shorten;
pub use transcript::{excerpts, in_brief, in_full};

use super::{
    model::{ChatModel, ChatRequest, tokens},
    threads::Turn,
};

/// What the roles and field names of the three fixed messages take.
const FRAME_TOKENS: usize = 80;

pub struct PromptBuilder<'a> {
    pub persona: &'a str,
    pub background: &'a Background,
    pub turn: &'a Turn,
    pub model: &'a ChatModel,
    /// The estimated tokens that the whole prompt may take.
    pub budget: usize,
    /// If not, earlier turns are shown as only what was said.
    pub shows_earlier_calls: bool,
}

impl PromptBuilder<'_> {
    /// How much the tools may take. It shrinks as this turn's results need the room.
    pub fn tool_budget(&self) -> usize {
        let results = transcript::calls_so_far(self.turn, &self.model.name, self.budget);
        let free = self.budget.saturating_sub(self.required_tokens());
        let after_results = free.saturating_sub(tokens::count_all(&results));
        after_results.max(free / 3).min(self.budget / 2)
    }

    pub fn build(&self, tools: Vec<Value>) -> ChatRequest {
        let mut room =
            self.budget.saturating_sub(self.required_tokens() + tokens::count_all(&tools));
        let calls = transcript::calls_so_far(self.turn, &self.model.name, room);
        room = room.saturating_sub(tokens::count_all(&calls));

        let facts = self.background.facts(room / 4);
        room = room.saturating_sub(escaped_size(&facts));
        let recalled = self.background.recalled(room * 3 / 5);
        room = room.saturating_sub(escaped_size(&recalled));

        let mut messages = vec![json!({ "role": "system", "content": self.system_prompt() })];
        messages.extend(self.recent_messages(room));
        let context = self.context(facts, recalled);
        if self.model.needs_one_system_message.get() {
            let content =
                format!("[From the system, not the rider: {context}]\n\n{}", self.request());
            messages.push(json!({ "role": "user", "content": content }));
        } else {
            messages.push(json!({ "role": "system", "content": context }));
            messages.push(json!({ "role": "user", "content": self.request() }));
        }
        messages.extend(calls);
        ChatRequest { messages, tools, forbids_calls: false }
    }

    fn required_tokens(&self) -> usize {
        let texts = [self.system_prompt(), self.context(Vec::new(), Vec::new()), self.request()];
        FRAME_TOKENS + tokens::count_all(&texts.map(Value::from))
    }

    fn system_prompt(&self) -> String {
        context::system_prompt(self.persona, self.background, self.budget)
    }

    fn request(&self) -> String {
        tokens::truncate(self.turn.request(), self.budget * 3 / 10)
    }

    fn context(&self, facts: Vec<Value>, recalled: Vec<Value>) -> String {
        let mut data = self.background.essentials(self.budget);
        for (name, items) in
            [("factsThatMayBeRelevant", facts), ("olderTurnsThatMayBeRelevant", recalled)]
        {
            if !items.is_empty() {
                data.insert(name.into(), items.into());
            }
        }
        format!("{}\n{}", self.background.tone(), Value::Object(data))
    }

    /// All the recent turns in full if they fit. If not, the newest that fit, without their calls.
    fn recent_messages(&self, max_tokens: usize) -> Vec<Value> {
        let turns = &self.background.recent_turns;
        let in_full = |turn| transcript::in_full(turn, &self.model.name);
        let all_in_full: Vec<Value> = turns.iter().flat_map(in_full).collect();
        if self.shows_earlier_calls && tokens::count_all(&all_in_full) <= max_tokens {
            return all_in_full;
        }

        let mut newest_first = Vec::new();
        let mut room = max_tokens;
        for turn in turns.iter().rev() {
            // "That one" and "undo that" refer to the last turn's results.
            let is_last = newest_first.is_empty() && self.shows_earlier_calls;
            let whole =
                Some(in_full(turn)).filter(|all| is_last && tokens::count_all(all) <= room / 2);
            let messages = whole.unwrap_or_else(|| transcript::in_brief(turn, max_tokens / 2));
            let Some(left) = room.checked_sub(tokens::count_all(&messages)) else { break };
            room = left;
            newest_first.push(messages);
        }
        newest_first.into_iter().rev().flatten().collect()
    }
}

/// The size of these items as JSON inside a message, where it is escaped once more.
fn escaped_size(items: &[Value]) -> usize {
    tokens::count_json(&Value::from(json!(items).to_string()))
}
