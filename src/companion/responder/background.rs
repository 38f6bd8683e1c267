//! Looking up what the model should know before it answers. Whatever fails is left out.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio::time::timeout;

use super::{Responder, TurnContext};
use crate::companion::{
    prompt::Background,
    servers::{
        Toolbox,
        service::{ACTIVITY_URI, PROFILE_URI, RECALL_TOOL},
    },
    threads::PastTurn,
};

const ACTIVITY_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_UNCHECKED_TURNS: u32 = 50;

impl Responder<'_> {
    pub(super) async fn look_up_background(&mut self, toolbox: &Toolbox<'_>) -> Result<Background> {
        let TurnContext { companion, lease, show, span, .. } = self.context;
        let allows_markdown = self.context.limits.shows_formatting;
        let is_public = lease.job.thread.is_public();
        let mut background = Background { allows_markdown, is_public, ..Background::default() };
        let message = self.turn.own_words();

        let recent = if self.turn.progress.is_unchecked {
            self.turns_since_last_check().await?
        } else {
            let recent = companion.fold_if_long(lease, &mut self.history, show, span).await?;
            background.summary = self.history.summary.clone();
            recent
        };
        background.recent_turns = recent.into_iter().map(|past| past.turn).collect();

        let recall_turns = async {
            if self.turn.progress.is_unchecked {
                return Ok(Vec::new());
            }
            companion.recall_turns(lease, &self.history, &message, span).await
        };
        let (recalled_turns, (profile, memory), activity) =
            tokio::join!(recall_turns, self.read_memory(toolbox, &message), self.read_activity());
        Ok(Background { recalled_turns: recalled_turns?, profile, memory, activity, ..background })
    }

    /// While the service cannot say what has been forgotten, anything older might have been.
    async fn turns_since_last_check(&self) -> Result<Vec<PastTurn>> {
        let mut turns = self.context.lease.recent_turns(&self.history, MAX_UNCHECKED_TURNS).await?;
        let last_checked = turns.iter().rposition(|past| !past.turn.progress.is_unchecked);
        Ok(turns.split_off(last_checked.map_or(0, |place| place + 1)))
    }

    /// The rider's profile, and what the service recalls for the message.
    async fn read_memory(&self, toolbox: &Toolbox<'_>, message: &str) -> (Value, Value) {
        if toolbox.find(RECALL_TOOL).is_none() {
            return (Value::Null, Value::Null);
        }
        let TurnContext { servers, span, .. } = self.context;
        let (profile, memory) = tokio::join!(
            servers.service.read_json(PROFILE_URI, span),
            servers.service.recall_facts(message, span),
        );
        let profile = profile.unwrap_or_else(|error| {
            self.warn("the rider's profile could not be read", &error.to_string());
            Value::Null
        });
        (profile, memory.unwrap_or_default())
    }

    pub(super) async fn read_activity(&self) -> Value {
        let TurnContext { servers, span, .. } = self.context;
        match timeout(ACTIVITY_TIMEOUT, servers.service.read_json_once(ACTIVITY_URI, span)).await {
            Ok(Ok(current)) => current.get("activity").cloned().unwrap_or_default(),
            _ => Value::Null,
        }
    }
}
