//! One message and all that came of it. It is saved whole before each step that has an effect.

use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};

use crate::{
    companion::{
        message::{FileHandle, MessagePart, ReplyPart, ThreadKey, own_words},
        model::{Completion, ToolCall, json_text},
    },
    domain::Digest,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    /// It is unique, and every idempotency key of the turn starts with it.
    pub key: String,
    pub thread_id: String,
    /// Orders the turns of a thread.
    pub position: i64,
    /// In milliseconds since 1970. Format 1 kept no dates.
    pub received_at: Option<i64>,
    /// This and the next are as in the incoming message.
    pub sent_at: Option<i64>,
    pub alias: Option<String>,
    pub parts: Vec<MessagePart>,
    pub reply_to: Option<String>,
    pub progress: TurnProgress,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnProgress {
    /// What the model is asked. A turn that the host answers itself has none, and is not kept.
    pub request: Option<String>,
    /// The rider for whom it began. It is never finished for another.
    pub rider: Option<String>,
    /// It has been counted towards the relationship stage.
    pub is_counted: bool,
    pub rounds: Vec<ModelRound>,
    /// Tools that the model has asked to be offered.
    pub requested_tools: Vec<String>,
    /// It is waiting for the rider to allow the next call.
    pub question: Option<PendingQuestion>,
    /// The rider's answer, if it was a command that asked and not a call.
    pub is_command_confirmed: Option<bool>,
    /// The host's own words to the rider, which follow the model's.
    pub notices: Vec<String>,
    /// The model has chosen to have its words spoken.
    pub asked_for_voice: bool,
    /// What tools have returned, and the model may send.
    pub returned_files: Vec<FileHandle>,
    /// What follows the words of the reply.
    pub attachments: Vec<ReplyPart>,
    pub is_answered: bool,
    pub has_failed: bool,
    /// It had something forgotten, and so is not kept.
    pub is_forgotten: bool,
    /// It is public, and the model has been shown other people's posts. It is not kept, so that
    /// their words reach no later turn.
    pub has_others_posts: bool,
    /// The service could not say what had been forgotten, so it was answered without older turns.
    pub is_unchecked: bool,
    /// The facts that were picked out of it, so that it is forgotten with any of them.
    pub extracted_facts: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PendingQuestion {
    pub text: String,
    /// A yes at this position or before it was sent before the question, and does not answer it.
    pub asked_after: i64,
    /// In milliseconds since 1970.
    pub expires_at: i64,
}

/// One answer of the model. The last has no calls.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelRound {
    pub text: String,
    pub steps: Vec<CallStep>,
    /// The model that wrote it. No other is sent its extras.
    pub model: String,
    #[serde(with = "json_text")]
    pub extras: JsonObject,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CallStep {
    pub call: ToolCall,
    pub key: String,
    /// The rider's answer, for a call that needs one.
    pub is_allowed: Option<bool>,
    /// It is a write, and may have reached its server.
    pub is_sent: bool,
    pub result: Option<String>,
}

impl CallStep {
    pub fn arguments(&self) -> serde_json::Result<JsonObject> {
        match self.call.arguments.trim() {
            "" | "null" => Ok(JsonObject::new()),
            written => serde_json::from_str(written),
        }
    }
}

impl Turn {
    pub fn own_words(&self) -> String {
        own_words(&self.parts)
    }

    /// Every id by which the operator may have listed its sender.
    pub fn sender_ids<'a>(&'a self, thread: &'a ThreadKey) -> Vec<&'a str> {
        std::iter::once(thread.person.as_str()).chain(self.alias.as_deref()).collect()
    }

    /// Whether any of its work has been saved.
    pub fn has_begun(&self) -> bool {
        let progress = &self.progress;
        let has_asked = progress.question.is_some() || progress.is_command_confirmed.is_some();
        progress.request.is_some() || progress.rider.is_some() || progress.is_answered || has_asked
    }

    pub fn request(&self) -> &str {
        self.progress.request.as_deref().unwrap_or_default()
    }

    /// Adds the model's answer, and gives each of its calls a key.
    pub fn add_round(&mut self, model: &str, completion: Completion) {
        let round = self.progress.rounds.len();
        let mut steps: Vec<CallStep> = Vec::new();
        for (place, mut call) in completion.calls.into_iter().enumerate() {
            let key = format!("{}-{round}-{place}", self.key);
            if call.id.is_empty() || steps.iter().any(|step| step.call.id == call.id) {
                // Mistral takes only ids of exactly nine letters and digits.
                call.id = format!("c{}", Digest::of(&[&key]).hex(4));
            }
            steps.push(CallStep { call, key, is_allowed: None, is_sent: false, result: None });
        }
        let Completion { text, extras, .. } = completion;
        self.progress.rounds.push(ModelRound { text, steps, model: model.to_owned(), extras });
    }

    pub fn steps(&self) -> impl Iterator<Item = &CallStep> {
        self.progress.rounds.iter().flat_map(|round| &round.steps)
    }

    pub fn steps_mut(&mut self) -> impl Iterator<Item = &mut CallStep> {
        self.progress.rounds.iter_mut().flat_map(|round| &mut round.steps)
    }

    /// The first call with no result.
    pub fn next_step(&mut self) -> Option<&mut CallStep> {
        self.steps_mut().find(|step| step.result.is_none())
    }

    pub fn answer_question(&mut self, is_allowed: bool) {
        self.progress.question = None;
        match self.next_step() {
            Some(step) => step.is_allowed = Some(is_allowed),
            None => self.progress.is_command_confirmed = Some(is_allowed),
        }
    }

    pub fn end_with(&mut self, notice: impl Into<String>) {
        self.progress.notices.push(notice.into());
        self.progress.is_answered = true;
    }

    /// Ends the turn with nothing but this notice, so that none of it is kept.
    pub fn abandon(&mut self, notice: impl Into<String>) {
        self.progress = TurnProgress::default();
        self.end_with(notice);
    }

    /// Ends the turn so that nothing is posted. Its reactions still go.
    pub fn end_in_silence(&mut self) {
        let progress = &mut self.progress;
        progress.rounds.iter_mut().for_each(|round| round.text.clear());
        progress.notices.clear();
        progress.attachments.retain(|part| matches!(part, ReplyPart::Reaction { .. }));
        progress.is_answered = true;
    }

    pub fn is_worth_keeping(&self) -> bool {
        let TurnProgress { request, is_forgotten, has_others_posts, .. } = &self.progress;
        request.is_some() && !is_forgotten && !has_others_posts
    }

    /// All that the rider is to read.
    pub fn reply(&self) -> String {
        let of_model = self.progress.rounds.iter().map(|round| &round.text);
        join_paragraphs(of_model.chain(&self.progress.notices))
    }
}

pub fn join_paragraphs<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    let trimmed = texts.into_iter().map(|text| text.trim());
    let paragraphs: Vec<&str> = trimmed.filter(|text| !text.is_empty()).collect();
    paragraphs.join("\n\n")
}
