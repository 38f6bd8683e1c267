//! Slash commands: the host's own, and every server's prompts.

use anyhow::Result;
use futures_util::future::join_all;
use rmcp::model::{JsonObject, Prompt, PromptArgument};

use super::{
    Companion,
    servers::{
        Link, Servers,
        toolbox::{fits_a_name, public_name},
    },
    span::Span,
    threads::Turn,
};

const CLEARED: &str = "This conversation is cleared. Your lists and my long-term memory of you are \
    not: to clear that memory too, tell me \"forget everything about me\".";

struct Offered<'a> {
    command: String,
    link: &'a Link,
    prompt: Prompt,
}

impl Companion {
    /// Sets what the model is to be asked, or else answers the turn.
    pub(super) async fn interpret(
        &self,
        turn: &mut Turn,
        servers: &Servers<'_>,
        span: &Span,
    ) -> Result<()> {
        let text = turn.text.trim().to_owned();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
        // A message may well start with a path.
        let Some(command) = word.strip_prefix('/').filter(|it| it.chars().all(fits_a_name)) else {
            turn.progress.request = Some(text);
            return Ok(());
        };
        if command == "reset" {
            self.threads.replace_before(&turn.thread, turn.id, "")?;
            turn.end_with(CLEARED);
            return Ok(());
        }
        let offered = offered(servers, span).await;
        match offered.iter().find(|it| it.command == command) {
            Some(found) => match found.fill(rest, span).await {
                Ok(request) => turn.progress.request = Some(request),
                Err(why) => turn.end_with(format!("{why}\n{}", found.usage())),
            },
            None => {
                let opening = match command {
                    "help" | "start" => {
                        format!("I am {}. Just talk to me, or use:", self.character.name)
                    }
                    _ => format!("There is no /{command}. The commands are:"),
                };
                let own = [
                    opening,
                    "/help - This list.".into(),
                    "/reset - Clear this conversation.".into(),
                ];
                let lines: Vec<_> =
                    own.into_iter().chain(offered.iter().map(Offered::usage)).collect();
                turn.end_with(lines.join("\n"));
            }
        }
        Ok(())
    }
}

/// A server that is down, or has no prompts, adds none.
async fn offered<'a>(servers: &Servers<'a>, span: &Span) -> Vec<Offered<'a>> {
    let listings = servers.all().map(async |link| {
        let prompts = link.prompts(span).await.unwrap_or_default().into_iter();
        prompts.map(move |prompt| Offered {
            command: public_name(link, &prompt.name),
            link,
            prompt,
        })
    });
    join_all(listings).await.into_iter().flatten().collect()
}

impl Offered<'_> {
    fn declared(&self) -> &[PromptArgument] {
        self.prompt.arguments.as_deref().unwrap_or_default()
    }

    fn usage(&self) -> String {
        let arguments = self.declared().iter().map(|it| match it.required {
            Some(true) => format!(" {}=…", it.name),
            _ => format!(" [{}=…]", it.name),
        });
        let description = self.prompt.description.as_deref().unwrap_or_default();
        format!("/{}{} - {description}", self.command, String::from_iter(arguments))
    }

    /// `name=` starts an argument, and the words before any go to the first.
    async fn fill(&self, words: &str, span: &Span) -> Result<String, String> {
        let mut values: Vec<(&str, Vec<&str>)> = Vec::new();
        for word in words.split_whitespace() {
            let named = word.split_once('=');
            let named = named.filter(|(name, _)| self.declared().iter().any(|it| it.name == *name));
            match (named, values.last_mut(), self.declared().first()) {
                (Some((name, value)), ..) => values.push((name, vec![value])),
                (None, Some((_, value)), _) => value.push(word),
                (None, None, Some(first)) => values.push((&first.name, vec![word])),
                (None, None, None) => return Err("This command takes no arguments.".into()),
            }
        }
        let arguments = values.into_iter().map(|(name, it)| (name.to_owned(), it.join(" ").into()));
        let filled = self.link.prompt(&self.prompt.name, JsonObject::from_iter(arguments), span);
        filled.await.map_err(|fault| fault.to_string())
    }
}
