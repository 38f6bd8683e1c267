//! What is different about a turn in public: its tools, and the rule for other people's posts.
//!
//! Anyone can put words in front of the model there. So from the moment that it is shown a post by
//! someone other than the rider, it has no tool that writes. A reaction is a form of reply, and not
//! such a tool: it takes no argument, and can concern only the post that tagged the companion.

use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::{Responder, TurnContext, reply_tools::host_tool};
use crate::companion::{
    live_event::LiveEvent,
    message::{Reaction, ReplyPart, has_others_posts},
    servers::Toolbox,
};

const MAX_QUERY_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum PublicTool {
    LikePost,
    RepostPost,
    FollowAuthor,
    IgnorePost,
    SearchPosts,
}

impl PublicTool {
    fn is_possible(self, context: TurnContext<'_>) -> bool {
        match self {
            Self::LikePost | Self::RepostPost | Self::FollowAuthor => {
                context.limits.media.sends_reactions
            }
            Self::IgnorePost => true,
            Self::SearchPosts => context.post_search.is_some(),
        }
    }

    fn definition(self) -> Tool {
        let description = match self {
            Self::LikePost => "Like the rider's post. You may reply too.",
            Self::RepostPost => {
                "Repost the rider's post to your followers. Only for riding that deserves it."
            }
            Self::FollowAuthor => "Follow the rider.",
            Self::IgnorePost => {
                "End without a reply: for spam, abuse, a bot, or a post that needs no answer."
            }
            Self::SearchPosts => {
                "Search everyone's recent posts by keywords. After it you can save nothing, so \
                 make any changes first."
            }
        };
        let (properties, required) = match self {
            Self::SearchPosts => (json!({ "query": { "type": "string" } }), json!(["query"])),
            _ => (json!({}), json!([])),
        };
        host_tool(self.into(), description, properties, required)
    }
}

impl Responder<'_> {
    /// Sets the tools of a public turn that begins, or is resumed.
    pub(super) fn begin_in_public(&mut self, toolbox: &mut Toolbox<'_>) {
        if !self.context.lease.job.thread.is_public() {
            return;
        }
        for tool in PublicTool::iter().filter(|tool| tool.is_possible(self.context)) {
            toolbox.add_host_tool(tool.definition());
        }
        if self.turn.progress.has_others_posts || has_others_posts(&self.turn.parts) {
            self.withdraw_writes(toolbox);
        }
    }

    /// It comes after a whole round of calls, as the model chose those before it saw any result.
    pub(super) fn follow_public_calls(&mut self, toolbox: &mut Toolbox<'_>) {
        let was_called = |tool: PublicTool| {
            let name: &str = tool.into();
            toolbox.find(name).is_some() && self.turn.steps().any(|step| step.call.name == name)
        };
        let has_searched = was_called(PublicTool::SearchPosts);
        if was_called(PublicTool::IgnorePost) {
            self.turn.end_in_silence();
        }
        if has_searched {
            self.withdraw_writes(toolbox);
        }
    }

    /// Returns what the model is to be told.
    pub(super) async fn run_public_tool(
        &mut self,
        tool: PublicTool,
        arguments: &JsonObject,
    ) -> String {
        let kind = match tool {
            PublicTool::LikePost => Reaction::Like,
            PublicTool::RepostPost => Reaction::Repost,
            PublicTool::FollowAuthor => Reaction::Follow,
            PublicTool::IgnorePost => return json!({ "ignored": true }).to_string(),
            PublicTool::SearchPosts => return self.search_posts(arguments).await.to_string(),
        };
        self.attach(ReplyPart::Reaction { kind });
        json!({ "done": "Now write a reply, or call ignore_post to add no words." }).to_string()
    }

    async fn search_posts(&self, arguments: &JsonObject) -> Value {
        let query = arguments.get("query").and_then(Value::as_str).unwrap_or_default().trim();
        let is_valid = (1..=MAX_QUERY_CHARS).contains(&query.chars().count());
        let Some(search) = self.context.post_search.filter(|_| is_valid) else {
            return json!({ "error": format!("query must be 1 to {MAX_QUERY_CHARS} characters.") });
        };
        (self.context.show)(LiveEvent::Tool(PublicTool::SearchPosts.into()));
        match search.search(query).await {
            Ok(posts) => json!({ "posts": posts }),
            Err(cause) => json!({ "error": format!("The search failed: {cause}") }),
        }
    }

    fn withdraw_writes(&mut self, toolbox: &mut Toolbox<'_>) {
        self.turn.progress.has_others_posts = true;
        toolbox.remove_writes();
    }
}
