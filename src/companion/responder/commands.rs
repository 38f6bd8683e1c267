//! Slash commands: the companion's own, and every server's prompts.

use anyhow::Result;
use futures_util::future::join_all;
use rmcp::model::{JsonObject, Prompt, PromptArgument};

use super::{
    Responder, TurnContext,
    linking::{self, LinkingRequest},
    slash_command::SlashCommand,
};
use crate::companion::{
    servers::{McpConnection, public_name},
    span::Span,
};

const BUILT_IN_USAGE: [&str; 2] = ["/help - This list.", "/reset - Clear this conversation."];
const CLEARED: &str = "This conversation is cleared. Your lists and my long-term memory of you are \
    not: to clear that memory too, tell me \"forget everything about me\".";

/// A server's prompt, offered as a command.
struct PromptCommand<'a> {
    name: String,
    server: &'a McpConnection,
    prompt: Prompt,
}

/// These are answered without the model, so they cost nothing of an allowance.
pub fn is_built_in_command(text: &str) -> bool {
    let name = SlashCommand::parse(text).map(|command| command.name);
    matches!(name, Some("help" | "start" | "reset")) || LinkingRequest::parse(text).is_some()
}

impl Responder<'_> {
    /// Sets what the model is to be asked, or else answers the turn.
    pub(super) async fn interpret(&mut self, message: &str) -> Result<()> {
        let words = self.turn.own_words();
        let Some(command) = SlashCommand::parse(&words) else {
            self.turn.progress.request = Some(message.to_owned());
            return Ok(());
        };
        if command.name == "reset" {
            return self.reset().await;
        }

        let prompts = prompt_commands(self.context).await;
        let prompt = prompts.iter().find(|prompt| prompt.name == command.name);
        let Some(prompt) = prompt.filter(|_| !is_built_in_command(&words)) else {
            self.turn.end_with(self.help(command.name, &prompts));
            return Ok(());
        };
        match prompt.fill(command.arguments, self.context.span).await {
            Ok(request) => self.turn.progress.request = Some(request),
            Err(why) => self.turn.end_with(format!("{why}\n{}", prompt.usage())),
        }
        Ok(())
    }

    async fn reset(&mut self) -> Result<()> {
        self.context.clear_history(&mut self.history).await?;
        self.turn.end_with(CLEARED);
        Ok(())
    }

    fn help(&self, typed: &str, prompts: &[PromptCommand<'_>]) -> String {
        let name = &self.context.companion.character.name;
        let mut lines = vec![match typed {
            "help" | "start" => format!("I am {name}. Just talk to me, or use:"),
            _ => format!("There is no /{typed}. The commands are:"),
        }];
        lines.extend(BUILT_IN_USAGE.map(String::from));
        if linking::route_of(self.context).is_some() {
            lines.extend(linking::USAGE.map(String::from));
        }
        lines.extend(prompts.iter().map(PromptCommand::usage));
        lines.join("\n")
    }
}

/// A server that is down, or has no prompts, adds none.
async fn prompt_commands(context: TurnContext<'_>) -> Vec<PromptCommand<'_>> {
    let listings = context
        .servers
        .with_prompts()
        .map(async |server| (server, server.list_prompts(context.span).await.unwrap_or_default()));
    let mut commands = Vec::new();
    for (server, prompts) in join_all(listings).await {
        for prompt in prompts {
            commands.push(PromptCommand {
                name: public_name(server, &prompt.name),
                server,
                prompt,
            });
        }
    }
    commands
}

impl PromptCommand<'_> {
    fn declared_arguments(&self) -> &[PromptArgument] {
        self.prompt.arguments.as_deref().unwrap_or_default()
    }

    fn usage(&self) -> String {
        let mut usage = format!("/{}", self.name);
        for argument in self.declared_arguments() {
            usage += &match argument.required {
                Some(true) => format!(" {}=…", argument.name),
                _ => format!(" [{}=…]", argument.name),
            };
        }
        format!("{usage} - {}", self.prompt.description.as_deref().unwrap_or_default())
    }

    async fn fill(&self, words: &str, span: &Span) -> Result<String, String> {
        let arguments = self.parse_arguments(words)?;
        let filled = self.server.get_prompt(&self.prompt.name, arguments, span).await;
        filled.map_err(|error| error.to_string())
    }

    /// `name=` starts an argument, and the words before any such go to the first argument.
    fn parse_arguments(&self, words: &str) -> Result<JsonObject, String> {
        let declared = self.declared_arguments();
        let is_declared = |name: &str| declared.iter().any(|argument| argument.name == name);
        let mut current = declared.first().map(|argument| argument.name.as_str());
        let mut arguments = JsonObject::new();
        for word in words.split_whitespace() {
            if let Some((name, value)) = word.split_once('=').filter(|(name, _)| is_declared(name))
            {
                current = Some(name);
                arguments.insert(name.to_owned(), value.into());
                continue;
            }
            let name = current.ok_or("This command takes no arguments.")?;
            let value = match arguments.get(name).and_then(|value| value.as_str()) {
                Some(earlier_words) => format!("{earlier_words} {word}"),
                None => word.to_owned(),
            };
            arguments.insert(name.to_owned(), value.into());
        }
        Ok(arguments)
    }
}
